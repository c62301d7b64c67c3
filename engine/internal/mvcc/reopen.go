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
		opened.revision = r.ModRevision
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

	// A compaction may have removed the newest rows, so the marks count too.
	opened.revision = max(opened.revision, s.marks.Finished)
	if !bugs[bug.IgnoreScheduledMark] {
		opened.revision = max(opened.revision, s.marks.Scheduled)
	}
	return opened
}
