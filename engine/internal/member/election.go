package member

import (
	"slices"
	"time"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"

	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

// etcd skips all but this many ticks of the first timeout after a start.
const ticksLeftAtStart = 2

// electionTimer is our own copy of the library's. The library draws its timeout from crypto/rand, so it
// is never allowed to reach it: only a leader gets a real Tick.
type electionTimer struct {
	random           *sim.Stream
	elapsed, timeout int // in ticks
	nextTick         time.Duration
	lastCounted      time.Duration
}

func (r *Raft) electionTicks() int {
	return int(r.member.Settings.ElectionTimeout / r.member.Settings.Heartbeat)
}

func (r *Raft) startTimer(tick func()) {
	r.timer.lastCounted = r.now()
	var fire func()
	schedule := func(in time.Duration) {
		r.timer.nextTick = r.now() + in
		r.process.After(in, fire)
	}
	fire = func() {
		schedule(r.member.Settings.Heartbeat)
		tick()
	}
	schedule(r.timer.random.Between(time.Microsecond, r.member.Settings.Heartbeat))
	r.redrawTimer()
	if r.member.Settings.HeadStart {
		r.timer.elapsed = r.electionTicks() - ticksLeftAtStart
		r.reportTimer()
	}
}

func (r *Raft) countTick() {
	gap := r.now() - r.timer.lastCounted
	r.timer.lastCounted = r.now()
	if r.IsLeader() {
		if late := r.member.node.Hooks.LateTick; gap > 2*r.member.Settings.Heartbeat && late != nil {
			late(gap)
		}
		r.library.Tick()
		return
	}
	// This only ages the lease under which a follower ignores candidates. It is deprecated, which is
	// why go.mod pins the library.
	r.library.TickQuiesced()
	r.timer.elapsed++
	if r.timer.elapsed >= r.timer.timeout {
		r.campaign()
	}
}

// Timeout fires the election timer now.
func (r *Raft) Timeout() { r.process.Do(r.campaign) }

func (r *Raft) campaign() {
	r.restartTimer()
	must(r.library.Campaign())
}

// followElection mirrors the library, which draws a new timeout on a change of term or role.
func (r *Raft) followElection(before electionState) {
	now := r.status
	stillFollows := before.state == raft.StateFollower && now.state == raft.StateFollower
	newTerm := now.term != before.term && (!stillFollows || !r.member.Settings.SteadyTimer)
	newRole := now.state != before.state && now.state != raft.StatePreCandidate
	if newTerm || newRole {
		r.redrawTimer()
	}
}

// followMessage mirrors the library, which restarts its timer when it hears from a leader or gives a vote.
func (r *Raft) followMessage(m messageHeader) {
	switch {
	case m.term != r.Term():
	case m.kind == pb.MsgApp || m.kind == pb.MsgHeartbeat || m.kind == pb.MsgSnap:
		r.lastContact = r.now()
		r.restartTimer()
	case m.kind == pb.MsgVote && r.status.vote == m.from:
		r.restartTimer()
	}
}

func (r *Raft) redrawTimer() {
	r.timer.timeout = r.electionTicks() + r.timer.random.Below(r.electionTicks())
	r.restartTimer()
}

func (r *Raft) restartTimer() {
	r.timer.elapsed = 0
	r.reportTimer()
}

func (r *Raft) reportTimer() {
	if bus := r.member.world.Bus; bus.Detailed {
		r.shown.timer = r.timerEvent()
		bus.Emit(&r.shown.timer)
	}
}

func (r *Raft) timerEvent() trace.Timer {
	m := r.member
	if r.IsLeader() || !m.Running() || !slices.Contains(m.config.GetVoters(), m.ID) {
		return trace.Timer{Member: m.Name}
	}
	timer, tick := r.timer, m.Settings.Heartbeat
	timeout := time.Duration(timer.timeout) * tick
	remaining := timer.nextTick - r.now() + time.Duration(timer.timeout-timer.elapsed-1)*tick
	return trace.Timer{Member: m.Name, Timeout: timeout.Microseconds(), Remaining: remaining.Microseconds()}
}
