// Package mvcc is etcd's data model on btrees: every change is a row with a revision, kept until a
// compaction removes it.
package mvcc

import (
	"encoding/base64"
	"errors"
	"maps"
	"math"

	"github.com/google/btree"
)

// The texts are etcd's.
var (
	ErrCompacted      = errors.New("etcdserver: mvcc: required revision has been compacted")
	ErrFutureRevision = errors.New("etcdserver: mvcc: required revision is a future revision")
	ErrKeyNotFound    = errors.New("etcdserver: key not found")
	ErrLeaseNotFound  = errors.New("etcdserver: requested lease not found")
)

// Bytes is immutable binary data. In JSON it is base64.
type Bytes string

// MarshalText implements encoding.TextMarshaler.
func (b Bytes) MarshalText() ([]byte, error) {
	return base64.StdEncoding.AppendEncode(nil, []byte(b)), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (b *Bytes) UnmarshalText(text []byte) error {
	decoded, err := base64.StdEncoding.AppendDecode(nil, text)
	*b = Bytes(decoded)
	return err
}

// KeyValue is a key at one revision. Its JSON is etcd's.
type KeyValue struct {
	Key            Bytes `json:"key,omitempty"`
	CreateRevision int64 `json:"create_revision,omitempty"`
	ModRevision    int64 `json:"mod_revision,omitempty"`
	Version        int64 `json:"version,omitempty"`
	Value          Bytes `json:"value,omitempty"`
	Lease          int64 `json:"lease,omitempty"`
}

// row is one change. Rows are never modified, so clones share them.
type row struct {
	KeyValue
	position int64 // among the changes of its revision
	deleted  bool
}

// Store holds the rows. Its first revision is 1.
type Store struct {
	byKey       *btree.BTreeG[*row]
	byRevision  *btree.BTreeG[*row]
	revision    int64
	compacted   int64 // -1 before the first compaction, as in etcd
	liveSum     uint64
	size        int64
	leases      map[int64]int64 // TTLs by ID
	pastHashes  []Hash
	uncommitted []Change // of the transaction under way, which will be revision+1
}

// Change is one key written or deleted. Before is nil for a new key.
type Change struct {
	KeyValue
	Deleted bool
	Before  *KeyValue
}

const treeDegree = 16

// New makes an empty store.
func New() *Store {
	earlier := func(a, b *row) bool {
		if a.ModRevision != b.ModRevision {
			return a.ModRevision < b.ModRevision
		}
		return a.position < b.position
	}
	byKey := func(a, b *row) bool {
		if a.Key != b.Key {
			return a.Key < b.Key
		}
		return earlier(a, b)
	}
	return &Store{
		byKey:      btree.NewG(treeDegree, byKey),
		byRevision: btree.NewG(treeDegree, earlier),
		revision:   1,
		compacted:  -1,
		leases:     map[int64]int64{},
	}
}

// Clone returns what a copy of the database file would hold, in constant time.
func (s *Store) Clone() *Store {
	clone := *s
	clone.byKey, clone.byRevision, clone.pastHashes = s.byKey.Clone(), s.byRevision.Clone(), nil
	clone.leases = maps.Clone(s.leases)
	return &clone
}

// Revision is that of the latest change.
func (s *Store) Revision() int64 {
	if len(s.uncommitted) > 0 {
		return s.revision + 1
	}
	return s.revision
}

// Compacted is the revision of the last compaction, or -1.
func (s *Store) Compacted() int64 { return s.compacted }

// Rows counts the changes still held.
func (s *Store) Rows() int { return s.byRevision.Len() }

// Size is the encoded size of all rows, in bytes.
func (s *Store) Size() int64 { return s.size }

// Live returns every current key, in order.
func (s *Store) Live() []KeyValue { return s.collect(Span{Key: "\x00", End: Unbounded}, s.revision) }

// rowAt is a key's newest row at or before a revision, which may be its deletion.
func (s *Store) rowAt(key Bytes, revision int64) *row {
	var found *row
	pivot := &row{KeyValue: KeyValue{Key: key, ModRevision: revision}, position: math.MaxInt64}
	s.byKey.DescendLessOrEqual(pivot, func(r *row) bool {
		if r.Key == key {
			found = r
		}
		return false
	})
	return found
}

func (s *Store) current(key Bytes) *KeyValue {
	if r := s.rowAt(key, s.Revision()); r != nil && !r.deleted {
		return &r.KeyValue
	}
	return nil
}

// eachKey visits each key of a span that has any row, seeking past its versions.
func (s *Store) eachKey(span Span, visit func(key Bytes)) {
	for from := span.Key; ; {
		var next *row
		s.byKey.AscendGreaterOrEqual(&row{KeyValue: KeyValue{Key: from}}, func(r *row) bool {
			next = r
			return false
		})
		if next == nil || !span.contains(next.Key) {
			return
		}
		visit(next.Key)
		from = next.Key + "\x00"
	}
}

// collect returns the keys of a span that were live at a revision.
func (s *Store) collect(span Span, revision int64) []KeyValue {
	var found []KeyValue
	s.eachKey(span, func(key Bytes) {
		if r := s.rowAt(key, revision); r != nil && !r.deleted {
			found = append(found, r.KeyValue)
		}
	})
	return found
}

// write adds a row to the transaction under way.
func (s *Store) write(kv KeyValue, deleted bool, before *KeyValue) {
	kv.ModRevision = s.revision + 1
	s.insert(&row{KeyValue: kv, position: int64(len(s.uncommitted)), deleted: deleted})
	if before != nil {
		s.liveSum -= before.fingerprint()
	}
	if !deleted {
		s.liveSum += kv.fingerprint()
	}
	s.uncommitted = append(s.uncommitted, Change{KeyValue: kv, Deleted: deleted, Before: before})
}

func (s *Store) insert(r *row) {
	s.byKey.ReplaceOrInsert(r)
	s.byRevision.ReplaceOrInsert(r)
	s.size += r.size()
}

// commit ends the transaction under way and returns its changes.
func (s *Store) commit() []Change {
	changes := s.uncommitted
	s.revision, s.uncommitted = s.Revision(), nil
	return changes
}

// Compact forgets all history before a revision. That revision itself stays readable.
func (s *Store) Compact(revision int64) error { return s.compact(revision, true) }

// CompactDroppingDeletions is Compact as older releases did it. They forget the deletions at the
// revision itself, which no read can tell, but a watch from there can.
func (s *Store) CompactDroppingDeletions(revision int64) error { return s.compact(revision, false) }

func (s *Store) compact(revision int64, keepDeletions bool) error {
	if revision <= s.compacted {
		return ErrCompacted
	}
	if revision > s.revision {
		return ErrFutureRevision
	}
	kept := s.newestRows(revision, func(deletion *row) bool { return keepDeletions && deletion.ModRevision == revision })
	s.rememberHash(s.hash(revision, kept))

	var doomed []*row
	s.byRevision.Ascend(func(r *row) bool {
		if r.ModRevision <= revision && !kept[r] {
			doomed = append(doomed, r)
		}
		return r.ModRevision <= revision
	})
	for _, r := range doomed {
		s.byKey.Delete(r)
		s.byRevision.Delete(r)
		s.size -= r.size()
	}
	s.compacted = revision
	return nil
}

// newestRows is each key's newest row at a revision. Deletions count only if keepDeletion says so.
func (s *Store) newestRows(revision int64, keepDeletion func(*row) bool) map[*row]bool {
	newest := map[*row]bool{}
	s.eachKey(Span{End: Unbounded}, func(key Bytes) {
		if r := s.rowAt(key, revision); r != nil && (!r.deleted || keepDeletion(r)) {
			newest[r] = true
		}
	})
	return newest
}
