package mvcc

import (
	"slices"

	"raftarium/engine/internal/bug"
	"raftarium/engine/internal/rpcerr"
)

// Marks are what the database file says of compaction. Each is a revision, or -1.
type Marks struct {
	// Scheduled is that of the last compaction that was applied, and Finished of the last whose rows are all gone.
	Scheduled, Finished int64
}

// Marks returns the marks of compaction.
func (s *Store) Marks() Marks { return s.marks }

// scheduled is a compaction that has yet to remove its rows.
type scheduled struct {
	revision, previous int64
	// followsFinished is false if the one before it was still under way. Its hash would then lack some rows.
	followsFinished bool
}

// ScheduleCompaction refuses all history before a revision from now on. That revision itself stays readable.
// The rows stay until a Sweep removes them.
func (s *Store) ScheduleCompaction(revision int64) error {
	if revision <= s.compacted {
		return rpcerr.ErrCompacted
	}
	if revision > s.revision {
		return rpcerr.ErrFutureRev
	}
	s.scheduled = append(s.scheduled, scheduled{revision, s.compacted, s.marks.Scheduled == s.marks.Finished})
	s.compacted, s.marks.Scheduled, s.running = revision, revision, runningHash{}
	return nil
}

// Compact schedules a compaction, and removes its rows at once.
func (s *Store) Compact(revision int64) error {
	err := s.ScheduleCompaction(revision)
	for sweep := s.NextSweep(nil); sweep != nil; sweep = s.NextSweep(nil) {
		sweep.Finish()
	}
	return err
}

// Sweep is one compaction's pass over the rows up to its revision, oldest first.
type Sweep struct {
	Revision int64
	// Rows is how many it must look at. It has looked at Scanned of them, and Removed some.
	Rows, Scanned, Removed int

	store *Store
	kept  map[*row]bool
	hash  *Hash
}

// NextSweep prunes the index for the oldest scheduled compaction, or returns nil if there is none. The sweep
// before it must have finished.
func (s *Store) NextSweep(bugs bug.Set) *Sweep {
	if len(s.scheduled) == 0 {
		return nil
	}
	next := s.scheduled[0]
	s.scheduled = s.scheduled[1:]
	// No read needs a deletion at the revision itself, but a watch from there does.
	isKept := func(deletion *row) bool {
		return deletion.ModRevision == next.revision && !bugs[bug.DropBoundaryTombstone]
	}
	sweep := &Sweep{
		Revision: next.revision, Rows: s.byRevision.upTo(next.revision), store: s, kept: s.newestRows(next.revision, isKept),
	}
	if next.followsFinished {
		sweep.hash = new(s.hash(next.revision, next.previous, sweep.kept))
	}
	s.pruneIndex(next.revision, sweep.kept)
	return sweep
}

func (s *Store) pruneIndex(revision int64, kept map[*row]bool) {
	s.byKey.Clone().Ascend(func(v versions) bool {
		gone := v.rows.upTo(revision)
		if gone > 0 && kept[v.rows[gone-1]] {
			gone--
		}
		if gone == len(v.rows) {
			s.byKey.Delete(v)
		} else if gone > 0 {
			s.byKey.ReplaceOrInsert(versions{v.key, slices.Clone(v.rows[gone:])})
		}
		return true
	})
	s.running = runningHash{}
}

// Left is how many rows it has yet to look at.
func (w *Sweep) Left() int { return w.Rows - w.Scanned }

// Batch looks at the next rows, and removes those that the index has not kept. So many must be left.
func (w *Sweep) Batch(count int) {
	s := w.store
	for _, r := range s.byRevision[:count] {
		if w.kept[r] {
			s.swept = s.swept.with(r)
		} else {
			s.size -= r.size()
			w.Removed++
		}
	}
	s.byRevision, s.running = s.byRevision[count:], runningHash{}
	w.Scanned += count
}

// Finish takes the rows that are left as the last batch, and sets the finished mark. etcd does both under one lock,
// so no commit has the one without the other.
func (w *Sweep) Finish() {
	w.Batch(w.Left())
	s := w.store
	s.byRevision, s.swept, s.running = slices.Concat(s.swept, s.byRevision), nil, runningHash{}
	s.marks.Finished = w.Revision
	if w.hash != nil {
		s.rememberHash(*w.hash)
	}
}

// newestRows is each key's newest row at a revision. Deletions count only if keepDeletion says so.
func (s *Store) newestRows(revision int64, keepDeletion func(*row) bool) map[*row]bool {
	newest := map[*row]bool{}
	s.eachKey(Span{End: Unbounded}, func(v versions) {
		if r := v.rows.at(revision); r != nil && (!r.deleted || keepDeletion(r)) {
			newest[r] = true
		}
	})
	return newest
}
