package member

import (
	"go.etcd.io/raft/v3"

	"raftarium/engine/trace"
)

// status is the library's BasicStatus without its pointers, which would each be an allocation.
type status struct {
	standing
	commit uint64
}

// standing is its part in the election.
type standing struct {
	state              raft.StateType
	term, vote, leader uint64
}

// shown is the standing that was last reported, with the members that it names.
type shown struct {
	standing
	voted, led *Member
}

func (n *Node) readStatus() {
	s := n.raft.BasicStatus()
	n.status = status{standing{s.RaftState, s.GetTerm(), s.GetVote(), s.Lead}, s.GetCommit()}
}

// observe reports what the last call into the library changed.
func (n *Node) observe() {
	before, now := n.status, &n.status
	if n.readStatus(); n.IsLeader() {
		n.lastContact = n.Now()
	}
	if now.term != before.term && !n.keepsTimer(before) || now.state != before.state && now.state != raft.StatePreCandidate {
		n.restartTimer(true)
	}
	// A name changes when its member takes a new ID.
	if now.standing != n.shown.standing || !n.shown.voted.has(now.vote) || !n.shown.led.has(now.leader) {
		n.shown = shown{now.standing, n.Group.ByID(now.vote), n.Group.ByID(now.leader)}
		n.setRole(trace.Role{
			Member: n.Name, Role: roleName(now.state), Term: now.term, Leader: n.Group.nameOf(now.leader), Vote: n.Group.nameOf(now.vote),
		})
	}
	if n.reportLog(); n.Bus().Detailed {
		n.reportProgress()
	}
}

// has reports whether an ID is its present one. A nil member has none.
func (m *Member) has(id uint64) bool { return m == nil && id == raft.None || m != nil && m.ID == id }

func (n *Node) reportLog() {
	n.shape.Commit, n.shape.Applied = min(max(n.Commit(), n.applied), n.shape.Last), n.applied
	n.setLog(&n.shape)
}

func roleName(state raft.StateType) string {
	switch state {
	case raft.StateLeader:
		return "leader"
	case raft.StateCandidate:
		return "candidate"
	case raft.StatePreCandidate:
		return "pre-candidate"
	default:
		return "follower"
	}
}
