package mvcc

import (
	"encoding/binary"
	"hash/crc32"
	"hash/fnv"
	"maps"

	"google.golang.org/protobuf/encoding/protowire"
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
		return Hash{}, ErrFutureRevision
	case revision > 0 && revision < s.compacted:
		return Hash{}, ErrCompacted
	}
	var live map[*row]bool
	if s.compacted > 0 {
		live = s.newestRows(revision, func(*row) bool { return false })
		// For a key deleted and put again at this very revision, etcd's index finds the deletion.
		maps.DeleteFunc(live, func(r *row, _ bool) bool { return r.ModRevision == revision && s.followsDeletion(r) })
	}
	return s.hash(revision, live), nil
}

// followsDeletion reports whether a row's key was deleted earlier in the same revision.
func (s *Store) followsDeletion(r *row) (follows bool) {
	s.byKey.AscendRange(&row{KeyValue: KeyValue{Key: r.Key, ModRevision: r.ModRevision}}, r, func(earlier *row) bool {
		follows = earlier.deleted
		return !follows
	})
	return follows
}

// hash runs over the rows as etcd's database file lays them out. Of the rows up to the last
// compaction only those in kept count, unless kept is empty.
func (s *Store) hash(revision int64, kept map[*row]bool) Hash {
	table := crc32.MakeTable(crc32.Castagnoli)
	sum := crc32.Update(0, table, []byte("key"))
	var buffer []byte
	s.byRevision.Ascend(func(r *row) bool {
		if r.ModRevision > revision {
			return false
		}
		superseded := r.ModRevision <= s.compacted && len(kept) > 0 && !kept[r]
		deletedAtCompaction := r.ModRevision == s.compacted && r.deleted
		if !superseded && !deletedAtCompaction {
			buffer = r.appendTo(buffer[:0])
			sum = crc32.Update(sum, table, buffer)
		}
		return true
	})
	return Hash{Sum: sum, Revision: revision, Compacted: s.compacted}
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
	return s.liveSum + KeyValue{CreateRevision: s.compacted, ModRevision: s.revision}.fingerprint()
}

func (kv KeyValue) fingerprint() uint64 {
	sum := fnv.New64a()
	_, _ = sum.Write(kv.appendTo(nil))
	// FNV is nearly linear in its last bytes, so sums of it would collide without this mixing.
	mixed := sum.Sum64()
	mixed = (mixed ^ mixed>>32) * 0x9e3779b97f4a7c15
	return mixed ^ mixed>>29
}

func (r *row) size() int64 { return int64(len(r.appendTo(nil))) }

func (r *row) appendTo(b []byte) []byte {
	b = binary.BigEndian.AppendUint64(b, uint64(r.ModRevision))
	b = binary.BigEndian.AppendUint64(append(b, '_'), uint64(r.position))
	if r.deleted {
		return KeyValue{Key: r.Key}.appendTo(append(b, 't'))
	}
	return r.KeyValue.appendTo(b)
}

// appendTo writes etcd's protobuf KeyValue.
func (kv KeyValue) appendTo(b []byte) []byte {
	text := func(field protowire.Number, value Bytes) {
		if value != "" {
			b = protowire.AppendString(protowire.AppendTag(b, field, protowire.BytesType), string(value))
		}
	}
	number := func(field protowire.Number, value int64) {
		if value != 0 {
			b = protowire.AppendVarint(protowire.AppendTag(b, field, protowire.VarintType), uint64(value))
		}
	}
	text(1, kv.Key)
	number(2, kv.CreateRevision)
	number(3, kv.ModRevision)
	number(4, kv.Version)
	text(5, kv.Value)
	number(6, kv.Lease)
	return b
}
