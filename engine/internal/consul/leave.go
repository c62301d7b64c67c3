package consul

import (
	"time"

	"raftarium/engine/internal/bug"
	"raftarium/engine/trace"
)

// Consul's waits, which make a leave take 11 to 17 seconds.
const (
	propagation = 3 * time.Second // after each gossip pool is told
	drainTime   = 5 * time.Second
	removeGrace = 5 * time.Second
)

// departure is how far a server has got with leaving.
type departure struct {
	begun, leftLAN bool
	// draining turns away every request that would need the leader.
	draining bool
	waiting  []func()
}

// leave takes the server out of the quorum if it can, calls done, and ends the process. A leader
// removes itself. A follower can only tell gossip, and hope that a leader removes it.
func (s *server) leave(done func()) {
	s.departure.waiting = append(s.departure.waiting, done)
	if s.departure.begun {
		return
	}
	n, self := s.node, s.node.Member
	s.departure.begun = true
	n.Logf("INFO", "server starting leave")
	n.Bus().Emit(trace.Gossip{Member: n.Name, Status: string(leaving)})
	wasLeader := n.Raft.IsLeader()
	s.await(func() bool {
		if n.Steady() && len(n.Config().Voters) > 1 && wasLeader {
			s.remove(n.ID, "it is the leader, and is leaving")
		}
		return !n.Raft.IsLeader() || len(n.Config().Voters) == 1 || !wasLeader
	})
	s.announceWAN(self, false)
	n.After(propagation, func() {
		s.departure.leftLAN = true
		s.announceLAN(self, false)
	})
	n.After(2*propagation, func() { s.departure.draining = true })
	n.After(2*propagation+drainTime, func() {
		if wasLeader || !n.Config().Has(n.ID) {
			s.finishLeaving()
			return
		}
		n.After(removeGrace, func() {
			if n.Config().Has(n.ID) {
				n.Logf("WARN", "failed to leave raft configuration gracefully, timeout")
			}
			s.finishLeaving()
		})
	})
}

func (s *server) finishLeaving() {
	n := s.node
	n.Exit(func() {
		for _, done := range s.departure.waiting {
			done()
		}
		n.Bus().Emit(trace.Gossip{Member: n.Name, Status: string(left)})
		if n.Bugs[bug.ForgetPeersOnLeave] {
			n.ForgetPeers()
		}
	})
}
