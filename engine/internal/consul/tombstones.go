package consul

import (
	"time"

	"raftarium/engine/internal/consuldb"
)

// These are Consul's own: a tombstone lasts for the TTL, and those of one interval are reaped together.
const (
	tombstoneTTL      = 15 * time.Minute
	tombstoneInterval = 30 * time.Second
)

// tombstoneBatch is the tombstones that were made before a time, up to an index.
type tombstoneBatch struct {
	until time.Duration
	index uint64
}

// scheduleReaping takes what an entry did at a leader. Only a run that has no end needs the memory back, and every
// other is spared the entries.
func (s *server) scheduleReaping(effects consuldb.Effects) {
	if !effects.HasBuried() || !s.node.World().IsEndless {
		return
	}
	l, now := s.leadership, s.node.Now()
	if l.burials == nil || now >= l.burials.until {
		batch := &tombstoneBatch{until: now + tombstoneInterval}
		l.burials = batch
		s.node.After(tombstoneInterval+tombstoneTTL, func() {
			if s.isEstablished() && s.leadership == l {
				s.proposeOwn(fromLeader, consuldb.Command{ReapTombstones: batch.index}, nil)
			}
		})
	}
	l.burials.index = s.store.Indexes().Keys
}
