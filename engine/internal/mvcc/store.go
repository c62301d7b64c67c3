// Package mvcc is etcd's data model on a btree: every change is a row with a revision, kept until a
// compaction removes it.
package mvcc

import (
	"encoding/base64"
	"maps"
	"slices"

	"github.com/google/btree"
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

// Store holds the rows. Its first revision is 1.
type Store struct {
	// byKey is the index, which etcd has only in memory.
	byKey *btree.BTreeG[versions]
	// The file's rows are swept and then byRevision. Swept has those that a compaction under way has kept so far.
	swept, byRevision rows
	marks             Marks
	scheduled         []scheduled
	revision          int64
	compacted         int64 // -1 before the first compaction, as in etcd
	liveSum           uint64
	size              int64
	leases            map[int64]int64 // TTLs by ID
	pastHashes        []Hash
	running           runningHash
	shared            *SharedRows
	report            Report   // of the last op
	uncommitted       []Change // of the transaction under way, which will be revision+1
}

// Change is one key written or deleted. Before is nil for a new key.
type Change struct {
	KeyValue
	Deleted bool
	Before  *KeyValue
}

const treeDegree = 8

// New makes an empty store.
func New() *Store {
	byKey := btree.NewG(treeDegree, func(a, b versions) bool { return a.key < b.key })
	return &Store{byKey: byKey, revision: 1, compacted: -1, marks: Marks{-1, -1}, leases: map[int64]int64{}}
}

// Clone returns what a copy of the database file would hold, without copying any row.
func (s *Store) Clone() *Store {
	clone := *s
	clone.byKey, clone.pastHashes, clone.scheduled, clone.report = s.byKey.Clone(), nil, nil, Report{}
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
func (s *Store) Rows() int { return len(s.swept) + len(s.byRevision) }

// Size is the encoded size of all rows, in bytes.
func (s *Store) Size() int64 { return s.size }

// Live returns every current key, in order.
func (s *Store) Live() []KeyValue { return s.collect(Span{Key: "\x00", End: Unbounded}, s.revision) }

// rowsFrom returns the file's rows from a revision on.
func (s *Store) rowsFrom(revision int64) rows {
	later := s.byRevision[s.byRevision.upTo(revision-1):]
	if earlier := s.swept[s.swept.upTo(revision-1):]; len(earlier) > 0 {
		return slices.Concat(earlier, later)
	}
	return later
}

func (s *Store) rowsOf(key Bytes) rows {
	found, _ := s.byKey.Get(versions{key: key})
	return found.rows
}

func (s *Store) current(key Bytes) *KeyValue { return live(s.rowsOf(key).at(s.Revision())) }

func live(r *row) *KeyValue {
	if r == nil || r.deleted {
		return nil
	}
	return &r.KeyValue
}

// eachKey visits each key of a span that has any row.
func (s *Store) eachKey(span Span, visit func(versions)) {
	s.byKey.AscendGreaterOrEqual(versions{key: span.Key}, func(next versions) bool {
		inside := span.contains(next.key)
		if inside {
			visit(next)
		}
		return inside
	})
}

// collect returns the keys of a span that were live at a revision.
func (s *Store) collect(span Span, revision int64) []KeyValue {
	var found []KeyValue
	s.eachKey(span, func(v versions) {
		if kv := live(v.rows.at(revision)); kv != nil {
			found = append(found, *kv)
		}
	})
	return found
}

// write adds a row to the transaction under way, after the earlier ones of its key.
func (s *Store) write(kv KeyValue, deleted bool, earlier rows) {
	kv.ModRevision = s.revision + 1
	s.insert(s.shared.intern(row{KeyValue: kv, position: int32(len(s.uncommitted)), deleted: deleted}), earlier)
	change := Change{KeyValue: kv, Deleted: deleted, Before: live(earlier.at(kv.ModRevision))}
	s.uncommitted = append(s.uncommitted, change)
}

func (s *Store) erase(key Bytes) { s.write(KeyValue{Key: key}, true, s.rowsOf(key)) }

func (s *Store) insert(r *row, earlier rows) {
	// A shared row has its print from the first store that took it.
	if !r.deleted && r.print == 0 {
		r.print = r.fingerprint()
	}
	replaced := earlier.at(r.ModRevision)
	s.liveSum += r.print
	if replaced != nil {
		s.liveSum -= replaced.print
	}
	if r.deleted && s.compacted > 0 || replaced != nil && replaced.ModRevision <= s.compacted {
		s.running = runningHash{}
	}
	s.byKey.ReplaceOrInsert(versions{r.Key, earlier.with(r)})
	s.byRevision = s.byRevision.with(r)
	s.size += r.size()
}

// commit ends the transaction under way and returns its changes.
func (s *Store) commit() []Change {
	changes := s.uncommitted
	s.revision, s.uncommitted = s.Revision(), nil
	return changes
}
