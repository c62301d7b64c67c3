package mvcc

import (
	"cmp"
	"maps"
	"slices"

	"raftarium/engine/internal/rpcerr"
)

// Since returns the changes to a span from a revision on, covering at most so many revisions that
// have any. Next is the revision from which to go on. Before is nil where compaction has taken it.
func (s *Store) Since(span Span, from int64, revisions int) (changes []Change, next int64, err error) {
	if from < s.compacted {
		return nil, from, rpcerr.ErrCompacted
	}
	next = max(from, s.revision+1)
	for _, r := range s.rowsFrom(from) {
		if !span.contains(r.Key) {
			continue
		}
		if len(changes) == 0 || changes[len(changes)-1].ModRevision != r.ModRevision {
			revisions--
			if revisions < 0 {
				return changes, r.ModRevision, nil
			}
		}
		change := Change{KeyValue: r.KeyValue, Deleted: r.deleted}
		// A key that is deleted and put in one revision is new, whatever the revision before held.
		created := r.CreateRevision == r.ModRevision
		if !created && r.ModRevision > s.compacted {
			change.Before = live(s.rowsOf(r.Key).at(r.ModRevision - 1))
		}
		changes = append(changes, change)
	}
	return changes, next, nil
}

// Dump is all that a store holds, as plain data for a backup.
type Dump struct {
	Revision, Compacted int64
	// Unfinished is true if the compaction had rows left to remove.
	Unfinished bool `json:",omitempty"`
	Rows       []DumpRow
	Leases     map[int64]int64
}

// DumpRow is one change.
type DumpRow struct {
	KeyValue
	Position int32 `json:",omitempty"`
	Deleted  bool  `json:",omitempty"`
}

// Dump copies the store out.
func (s *Store) Dump() Dump {
	dump := Dump{Revision: s.revision, Compacted: s.compacted, Leases: maps.Clone(s.leases)}
	dump.Unfinished = s.marks.Finished < s.compacted
	for _, r := range s.rowsFrom(0) {
		dump.Rows = append(dump.Rows, DumpRow{r.KeyValue, r.position, r.deleted})
	}
	return dump
}

// Load makes a store from a dump.
func Load(dump Dump) *Store {
	s := New()
	s.revision, s.compacted = dump.Revision, dump.Compacted
	s.marks.Scheduled = dump.Compacted
	if !dump.Unfinished {
		s.marks.Finished = dump.Compacted
	}
	maps.Copy(s.leases, dump.Leases)
	// A backup is a file, which anyone may have edited.
	order := func(a, b DumpRow) int {
		return cmp.Or(cmp.Compare(a.ModRevision, b.ModRevision), cmp.Compare(a.Position, b.Position))
	}
	for _, dumped := range slices.SortedStableFunc(slices.Values(dump.Rows), order) {
		s.revision = max(s.revision, dumped.ModRevision)
		loaded := &row{KeyValue: dumped.KeyValue, position: dumped.Position, deleted: dumped.Deleted}
		s.insert(loaded, s.rowsOf(dumped.Key))
	}
	return s
}
