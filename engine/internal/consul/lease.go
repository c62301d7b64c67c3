package consul

import (
	"slices"
	"time"

	"raftarium/engine/internal/member"
)

// A real leader sends each follower an append about this often, even when it is idle.
const contactInterval = 100 * time.Millisecond

// leaderLease is hashicorp/raft's rule for one term: a leader steps down once it has been out of
// contact with a quorum for half an election timeout. etcd's library would take up to four times as long.
type leaderLease struct {
	*server
	term    uint64
	began   time.Duration
	contact map[*member.Member]time.Duration
}

func (s *server) startLease() {
	if s.node.Settings.CheckQuorum {
		lease := &leaderLease{server: s, term: s.node.Raft.Term(), began: s.node.Now(), contact: map[*member.Member]time.Duration{}}
		lease.check()
	}
}

// check runs outside the server's process, so that a lease that holds has no effect on the run.
func (l *leaderLease) check() {
	if !l.leads() {
		return
	}
	n := l.node
	left := l.quorumContact() + n.Settings.ElectionTimeout/2 - n.Now()
	if left > 0 {
		n.World().Loop.Later(min(left, contactInterval), l.check)
		return
	}
	// A paused server does this when it runs again, unless it has heard of a later term by then.
	n.Do(func() {
		if l.leads() {
			l.log("WARN", ".server.raft", "failed to contact quorum of nodes, stepping down")
			n.Raft.StepDown()
		}
	})
}

func (l *leaderLease) leads() bool {
	return l.node.Alive() && l.node.Raft.IsLeader() && l.node.Raft.Term() == l.term
}

// quorumContact is the latest time since which a quorum of the voters has been in contact.
func (l *leaderLease) quorumContact() time.Duration {
	var times []time.Duration
	for _, id := range l.node.Config().Voters {
		m := l.node.Group.ByID(id)
		if m.ID == id {
			l.noteContact(m)
			times = append(times, max(l.contact[m], l.began))
		} else {
			times = append(times, l.began) // Nothing answers to a retired ID.
		}
	}
	if len(times) == 0 {
		return l.began
	}
	slices.Sort(times)
	return times[len(times)-l.node.Quorum()]
}

// noteContact counts a follower's answer until the next is due, for as long as the two can reach each
// other, because real ones talk far more often than our heartbeats do. Real heartbeats wait for no disk either.
func (l *leaderLease) noteContact(m *member.Member) {
	n := l.node
	answered := m.LinkTo(n.Member).LastAnswer()
	l.contact[m] = max(l.contact[m], answered)
	peer := l.reach(m)
	if peer == nil {
		return
	}
	_, stuck := n.Stuck()
	_, peerStuck := peer.node.Stuck()
	if peer == l.server || stuck || peerStuck || n.Now()-answered <= n.Settings.Heartbeat {
		l.contact[m] = n.Now()
	}
}
