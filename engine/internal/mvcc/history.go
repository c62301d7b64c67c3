package mvcc

import "maps"

// Since returns the changes to a span from a revision on, covering at most so many revisions that
// have any. Next is the revision from which to go on. Before is nil where compaction has taken it.
func (s *Store) Since(span Span, from int64, revisions int) (changes []Change, next int64, err error) {
	if from < s.compacted {
		return nil, from, ErrCompacted
	}
	next = max(from, s.revision+1)
	s.byRevision.AscendGreaterOrEqual(&row{KeyValue: KeyValue{ModRevision: from}}, func(r *row) bool {
		if !span.contains(r.Key) {
			return true
		}
		if len(changes) == 0 || changes[len(changes)-1].ModRevision != r.ModRevision {
			if revisions--; revisions < 0 {
				next = r.ModRevision
				return false
			}
		}
		change := Change{KeyValue: r.KeyValue, Deleted: r.deleted}
		// A key that is deleted and put in one revision is new, whatever the revision before held.
		created := r.CreateRevision == r.ModRevision
		if before := s.rowAt(r.Key, r.ModRevision-1); before != nil && !before.deleted && !created && r.ModRevision > s.compacted {
			change.Before = &before.KeyValue
		}
		changes = append(changes, change)
		return true
	})
	return changes, next, nil
}

// Dump is all that a store holds, as plain data for a backup.
type Dump struct {
	Revision, Compacted int64
	Rows                []DumpRow
	Leases              map[int64]int64
}

// DumpRow is one change.
type DumpRow struct {
	KeyValue
	Position int64 `json:",omitempty"`
	Deleted  bool  `json:",omitempty"`
}

// Dump copies the store out.
func (s *Store) Dump() Dump {
	dump := Dump{Revision: s.revision, Compacted: s.compacted, Leases: maps.Clone(s.leases)}
	s.byRevision.Ascend(func(r *row) bool {
		dump.Rows = append(dump.Rows, DumpRow{r.KeyValue, r.position, r.deleted})
		return true
	})
	return dump
}

// Load makes a store from a dump.
func Load(dump Dump) *Store {
	s := New()
	s.revision, s.compacted = dump.Revision, dump.Compacted
	maps.Copy(s.leases, dump.Leases)
	for _, dumped := range dump.Rows {
		s.insert(&row{dumped.KeyValue, dumped.Position, dumped.Deleted})
	}
	for _, kv := range s.Live() {
		s.liveSum += kv.fingerprint()
	}
	return s
}
