package member

import (
	"slices"
	"time"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"
	"go.etcd.io/raft/v3/tracker"

	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

// election is our own copy of the library's election timer. The library draws its timeout from
// crypto/rand, so it is never allowed to reach it: only a leader gets a real Tick.
type election struct {
	elapsed, timeout int // in ticks
	nextTick         time.Duration
	shown            trace.Timer
}

// etcd skips all but this many ticks of the first timeout after a start.
const ticksLeftAtStart = 2

func (n *Node) electionTicks() int { return int(n.Settings.ElectionTimeout / n.Settings.Heartbeat) }

func (n *Node) random() *sim.Stream { return n.world.Random.Stream("election " + n.Name) }

func (n *Node) startClock() {
	n.scheduleTick(n.random().Between(time.Microsecond, n.Settings.Heartbeat))
	n.readStatus()
	n.restartTimer(true)
	if n.Settings.HeadStart {
		n.election.elapsed = n.electionTicks() - ticksLeftAtStart
		n.reportTimer()
	}
}

// keepsTimer reports whether a new term leaves the timer running. Hearing from a leader or granting
// a vote restarts it all the same.
func (n *Node) keepsTimer(before status) bool {
	return n.Settings.SteadyTimer && before.state == raft.StateFollower && n.status.state == raft.StateFollower
}

func (n *Node) scheduleTick(in time.Duration) {
	n.election.nextTick = n.Now() + in
	n.After(in, n.tick)
}

func (n *Node) tick() {
	n.scheduleTick(n.Settings.Heartbeat)
	// As in etcd, the Ready loop takes the ticks. While it is stuck, one waits and the rest are lost.
	if _, stuck := n.Stuck(); stuck {
		n.tickOwed = true
		n.reportTimer()
		return
	}
	n.countTick()
}

func (n *Node) countTick() {
	if n.IsLeader() {
		n.raft.Tick()
		return
	}
	// This only ages the lease under which a follower ignores candidates. It is deprecated, which is
	// why go.mod pins the library.
	n.raft.TickQuiesced()
	if n.election.elapsed++; n.election.elapsed >= n.election.timeout {
		n.campaign()
	}
}

func (n *Node) campaign() {
	n.restartTimer(false)
	must(n.raft.Campaign())
}

// restartTimer mirrors the library, which draws a new timeout only on a change of term or role.
func (n *Node) restartTimer(redraw bool) {
	n.election.elapsed = 0
	if redraw {
		n.election.timeout = n.electionTicks() + n.random().Below(n.electionTicks())
	}
	n.reportTimer()
}

func (n *Node) reportTimer() {
	if n.Bus().Detailed {
		n.election.shown = n.timerEvent()
		n.Bus().Emit(&n.election.shown)
	}
}

func (n *Node) timerEvent() trace.Timer {
	if n.IsLeader() || !n.Running() || !slices.Contains(n.config.GetVoters(), n.ID) {
		return trace.Timer{Member: n.Name}
	}
	e, tick := n.election, n.Settings.Heartbeat
	remaining := e.nextTick - n.Now() + time.Duration(e.timeout-e.elapsed-1)*tick
	return trace.Timer{Member: n.Name, Timeout: (time.Duration(e.timeout) * tick).Microseconds(), Remaining: remaining.Microseconds()}
}

// Timeout fires the election timer now.
func (n *Node) Timeout() { n.process.Do(n.campaign) }

// StepDown makes a leader a follower in the same term. The library has no call for that, so it is
// given its own quorum check twice: the first forgets who was active, and the second finds nobody.
func (n *Node) StepDown() {
	for range 2 {
		must(n.raft.Step(&pb.Message{Type: pb.MsgCheckQuorum.Enum(), From: new(raft.LocalApplyThread)}))
	}
}

// TransferLeader asks a leader to hand over to another member.
func (n *Node) TransferLeader(to *Member) { n.process.Do(func() { n.raft.TransferLeader(to.ID) }) }

// LastEntry is the index and term of the last entry in its log.
func (n *Node) LastEntry() (index, term uint64) {
	if runs := n.shape.Terms; len(runs) > 0 {
		return n.shape.Last, runs[len(runs)-1].Term
	}
	term, _ = n.durable.log.Term(n.shape.Last) // the log is empty, or all in a snapshot
	return n.shape.Last, term
}

// Heir is the reachable follower that a stopping leader hands over to, or nil.
func (n *Node) Heir() *Member {
	var best *Member
	var bestMatch uint64
	if n.IsLeader() {
		n.raft.WithProgress(func(id uint64, _ raft.ProgressType, progress tracker.Progress) {
			peer := n.Group.ByID(id)
			if peer != n.Member && peer.Running() && n.world.Network.Connected(n.Name, peer.Name) && !progress.IsLearner && progress.Match > bestMatch {
				best, bestMatch = peer, progress.Match
			}
		})
	}
	return best
}
