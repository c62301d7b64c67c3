package mvcc

import (
	"encoding/binary"
	"hash/crc32"
	"hash/fnv"
	"maps"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"raftarium/engine/internal/rpcerr"
)

// Hash is the answer to `etcdctl endpoint hashkv`.
type Hash struct {
	Sum       uint32
	Revision  int64
	Compacted int64
}

// etcd keeps the hashes of this many compactions in memory, and answers from them first.
const pastHashesKept = 10

// Hash computes etcd's number for the history up to a revision; 0 means the latest.
func (s *Store) Hash(revision int64) (Hash, error) {
	for _, past := range s.pastHashes {
		if past.Revision == revision {
			return past, nil
		}
	}
	switch {
	case revision == 0:
		revision = s.revision
	case revision > s.revision:
		return Hash{}, rpcerr.ErrFutureRev
	case revision > 0 && revision < s.compacted:
		return Hash{}, rpcerr.ErrCompacted
	}
	if revision == s.revision && s.running.rows > 0 {
		s.running = runningHash{len(s.byRevision), sumRows(s.running.sum, s.byRevision[s.running.rows:], s.compacted, nil)}
		return Hash{Sum: s.running.sum, Revision: revision, Compacted: s.compacted}, nil
	}
	var live map[*row]bool
	if s.compacted > 0 {
		live = s.newestRows(revision, func(*row) bool { return false })
		// For a key deleted and put again at this very revision, etcd's index finds the deletion.
		maps.DeleteFunc(live, func(r *row, _ bool) bool { return r.ModRevision == revision && s.followsDeletion(r) })
	}
	hash := s.hash(revision, s.compacted, live)
	if revision == s.revision && (s.compacted <= 0 || len(live) > 0 && revision > s.compacted) {
		s.running = runningHash{len(s.byRevision), hash.Sum}
	}
	return hash, nil
}

// runningHash is the hash of the first rows, which later ones extend. The trace asks after every entry.
// It is dropped whenever a change could take a row from before the compaction out of the hash.
type runningHash struct {
	rows int
	sum  uint32
}

// followsDeletion reports whether a row's key was deleted earlier in the same revision.
func (s *Store) followsDeletion(r *row) bool {
	all := s.rowsOf(r.Key)
	sameRevision := all[all.upTo(r.ModRevision-1):slices.Index(all, r)]
	return slices.ContainsFunc(sameRevision, func(earlier *row) bool { return earlier.deleted })
}

func (s *Store) hash(revision, compacted int64, kept map[*row]bool) Hash {
	bucket := crc32.Update(0, castagnoli, []byte("key"))
	all := s.rowsFrom(0)
	return Hash{Sum: sumRows(bucket, all[:all.upTo(revision)], compacted, kept), Revision: revision, Compacted: compacted}
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// sumRows runs over rows as etcd's database file lays them out. Of the rows up to the last
// compaction only those in kept count, unless kept is empty.
func sumRows(sum uint32, over rows, compacted int64, kept map[*row]bool) uint32 {
	buffer := make([]byte, 0, usualRowBytes)
	for _, r := range over {
		superseded := r.ModRevision <= compacted && len(kept) > 0 && !kept[r]
		deletedAtCompaction := r.ModRevision == compacted && r.deleted
		if !superseded && !deletedAtCompaction {
			buffer = r.appendTo(buffer[:0])
			sum = crc32.Update(sum, castagnoli, buffer)
		}
	}
	return sum
}

func (s *Store) rememberHash(hash Hash) {
	s.pastHashes = append(s.pastHashes, hash)
	if len(s.pastHashes) > pastHashesKept {
		s.pastHashes = s.pastHashes[1:]
	}
}

// Fingerprint is equal for stores with the same live keys, revision and compaction. Unlike Hash it
// costs nothing to read.
func (s *Store) Fingerprint() uint64 {
	position := KeyValue{CreateRevision: s.compacted, ModRevision: s.revision}
	return s.liveSum + position.fingerprint()
}

// A buffer of this size stays on the stack, and holds most rows.
const usualRowBytes = 64

func (kv *KeyValue) fingerprint() uint64 {
	sum := fnv.New64a()
	_, _ = sum.Write(kv.appendTo(make([]byte, 0, usualRowBytes)))
	// FNV is nearly linear in its last bytes, so sums of it would collide without this mixing.
	mixed := sum.Sum64()
	mixed = (mixed ^ mixed>>32) * 0x9e3779b97f4a7c15
	return mixed ^ mixed>>29
}

// size is the length of what appendTo writes.
func (r *row) size() int64 {
	size := revisionBytes + textBytes(r.Key)
	if r.deleted {
		return int64(size + len("t"))
	}
	size += numberBytes(r.CreateRevision) + numberBytes(r.ModRevision) + numberBytes(r.Version) + numberBytes(r.Lease)
	return int64(size + textBytes(r.Value))
}

const revisionBytes = 8 + len("_") + 8

func textBytes(value Bytes) int { return numberBytes(int64(len(value))) + len(value) }

func numberBytes(value int64) int {
	if value == 0 {
		return 0
	}
	return 1 + protowire.SizeVarint(uint64(value))
}

func (r *row) appendTo(b []byte) []byte {
	b = binary.BigEndian.AppendUint64(b, uint64(r.ModRevision))
	b = binary.BigEndian.AppendUint64(append(b, '_'), uint64(r.position))
	if r.deleted {
		return appendText(append(b, 't'), 1, r.Key)
	}
	return r.KeyValue.appendTo(b)
}

// appendTo writes etcd's protobuf KeyValue.
func (kv *KeyValue) appendTo(b []byte) []byte {
	b = appendText(b, 1, kv.Key)
	b = appendNumber(b, 2, kv.CreateRevision)
	b = appendNumber(b, 3, kv.ModRevision)
	b = appendNumber(b, 4, kv.Version)
	b = appendText(b, 5, kv.Value)
	return appendNumber(b, 6, kv.Lease)
}

func appendText(b []byte, field byte, value Bytes) []byte {
	if value == "" {
		return b
	}
	return append(binary.AppendUvarint(append(b, field<<3|byte(protowire.BytesType)), uint64(len(value))), value...)
}

func appendNumber(b []byte, field byte, value int64) []byte {
	if value == 0 {
		return b
	}
	return binary.AppendUvarint(append(b, field<<3|byte(protowire.VarintType)), uint64(value))
}
