package etcd

import (
	"cmp"
	"time"

	"raftarium/engine/internal/member"
)

const (
	// By revision, etcd compacts this often. By age, once in each retention, or in this long if that is less.
	revisionCompactionInterval = 5 * time.Minute
	longestCompactionInterval  = time.Hour
	// It notes the revision this many times between two compactions.
	samplesPerCompaction = 10
)

func (s *server) startCompactor() {
	switch keep, _ := s.options.Retention(); { // it was vetted
	case keep.Revisions > 0:
		every(s.node, revisionCompactionInterval, func() { s.compactUpTo(s.store.Revision() - keep.Revisions) })
	case keep.Age > 0:
		interval := min(keep.Age, longestCompactionInterval)
		step, due := interval/samplesPerCompaction, s.node.Now()+keep.Age
		samples := []int64{s.store.Revision()}
		every(s.node, step, func() {
			if s.node.Now() >= due && s.compactUpTo(samples[0]) {
				due = s.node.Now() + interval
			}
			samples = append(samples, s.store.Revision())
			if time.Duration(len(samples)-1) > keep.Age/step {
				samples = samples[1:]
			}
		})
	}
}

func (s *server) compactUpTo(revision int64) (proposed bool) {
	if !s.node.Raft.IsLeader() || revision <= max(s.store.Compacted(), 0) {
		return false
	}
	s.node.Logf("INFO", "starting auto compaction at revision %d", revision)
	s.log.info("starting auto "+cmp.Or(s.options.CompactionMode, "periodic")+" compaction", "revision", revision)
	return s.node.Raft.Propose(encode(command{Compact: &revision})) == nil
}

func every(node *member.Node, period time.Duration, work func()) {
	node.After(period, func() {
		every(node, period, work)
		work()
	})
}
