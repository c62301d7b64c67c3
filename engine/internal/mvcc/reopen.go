package mvcc

import (
	"maps"
	"slices"

	"raftarium/engine/internal/bug"
)

// Reopen returns the store that etcd makes of this one's file, at a start or from a leader's snapshot. The file has
// only rows, leases and marks, so the index and the revision are worked out from those. If the marks differ, the
// caller must schedule that compaction again.
func (s *Store) Reopen(bugs bug.Set) *Store {
	opened := New()
	opened.byRevision, opened.size, opened.leases = s.rowsFrom(0), s.size, maps.Clone(s.leases)
	opened.marks, opened.compacted, opened.shared = s.marks, s.marks.Finished, s.shared

	byKey := map[Bytes]rows{}
	for _, r := range opened.byRevision {
		if r.deleted && byKey[r.Key] == nil && bugs[bug.SkipLoneTombstone] {
			continue
		}
		byKey[r.Key] = append(byKey[r.Key], r)
	}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		all := byKey[key]
		opened.byKey.ReplaceOrInsert(versions{key, all})
		opened.liveSum += all[len(all)-1].print
	}

	opened.revision = s.StoredRevision()
	if !bugs[bug.IgnoreScheduledMark] {
		opened.revision = max(opened.revision, s.marks.Scheduled)
	}
	return opened
}

// StoredRevision is that of the newest row, or of the last finished compaction if that has removed the newest.
// A compaction that is under way may have removed more.
func (s *Store) StoredRevision() int64 {
	revision := max(1, s.marks.Finished)
	for _, part := range []rows{s.swept, s.byRevision} {
		if len(part) > 0 {
			revision = max(revision, part[len(part)-1].ModRevision)
		}
	}
	return revision
}
