package member

import (
	"slices"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"
	"go.etcd.io/raft/v3/tracker"

	"raftarium/engine/trace"
)

// shown is what the trace was last told about the library's state.
type shown struct {
	election electionState
	// vote and leader are the members that the election state names.
	vote, leader *Member
	timer        trace.Timer
	// progress and spare take turns, so that comparing one with the next allocates nothing.
	progress, spare []trace.Progress
}

var (
	roleNames = [...]string{
		raft.StateFollower: "follower", raft.StatePreCandidate: "pre-candidate",
		raft.StateCandidate: "candidate", raft.StateLeader: "leader",
	}
	modeNames = [...]string{
		tracker.StateProbe: "probe", tracker.StateReplicate: "replicate", tracker.StateSnapshot: "snapshot",
	}
)

// observe reads what the calls into the library have changed, and reports it. Only a picture needs to see
// an entry committed before it is applied, so the checks get the log once, when the work is over.
func (r *Raft) observe() {
	before := r.status.electionState
	r.readStatus()
	if r.IsLeader() {
		r.lastContact = r.now()
	}
	if r.status.electionState != before {
		r.followElection(before)
	}
	r.reportRole()
	if r.taken.from != raft.None {
		r.followMessage(r.taken)
		r.taken = messageHeader{}
	}
	if r.member.world.Bus.Detailed {
		r.reportLog()
		r.reportProgress()
	}
}

func (r *Raft) reportRole() {
	now, shown, group := r.status.electionState, &r.shown, r.member.Group
	// A name in the trace also changes when its member takes a new ID.
	if now == shown.election && shown.vote.has(now.vote) && shown.leader.has(now.leader) {
		return
	}
	role := trace.Role{
		Member: r.member.Name, Role: roleNames[now.state], Term: now.term,
		Leader: group.nameOf(now.leader), Vote: group.nameOf(now.vote),
	}
	if shown.election.state == raft.StateLeader && now.state == raft.StateFollower {
		role.Deposed, role.DeposedBy = r.whyDeposed(shown.election.term)
	}
	shown.election = now
	shown.vote = group.ByID(now.vote)
	shown.leader = group.ByID(now.leader)
	r.member.setRole(role)
}

// whyDeposed words for trace.Role why the member has stopped leading a term.
func (r *Raft) whyDeposed(ledTerm uint64) (why, by string) {
	m := r.member
	switch {
	case r.Term() > ledTerm:
		return "newer-term", m.Group.nameOf(r.taken.from)
	case slices.Contains(m.config.GetVoters(), m.ID):
		return "no-quorum", ""
	default:
		return "removed", ""
	}
}

// has reports whether an ID is the member's present one. A nil member has none.
func (m *Member) has(id uint64) bool { return m == nil && id == raft.None || m != nil && m.ID == id }

func (r *Raft) reportLog() {
	log := &r.wal.shape
	log.Applied = r.applier.index
	log.Commit = min(max(r.Commit(), log.Applied), log.Last)
	r.member.setLog(log)
}

// reportProgress reports a leader's view of each follower, where that has changed.
func (r *Raft) reportProgress() {
	m, before := r.member, r.shown.progress
	r.shown.progress, r.shown.spare = r.shown.spare[:0], before
	if !r.IsLeader() {
		return
	}
	r.library.WithProgress(func(id uint64, _ raft.ProgressType, p tracker.Progress) {
		if id != m.ID {
			r.shown.progress = append(r.shown.progress, trace.Progress{
				Member: m.Name, Follower: m.Group.nameOf(id), Match: p.Match, Next: p.Next, Mode: modeNames[p.State],
			})
		}
	})
	for i := range r.shown.progress {
		if now := &r.shown.progress[i]; i >= len(before) || before[i] != *now {
			m.world.Bus.Emit(now)
			r.reportUncommitted(now, before)
		}
	}
}

// noteAppended reports the snapshot and the entries that a Ready has put in the log in memory.
func (r *Raft) noteAppended(snapshot *checkpoint, entries []*pb.Entry) {
	if snapshot != nil {
		r.wal.noteSnapshot(snapshot.index)
	}
	if len(entries) == 0 {
		return
	}
	r.wal.noteAppended(entries)
	if r.member.world.Bus.Detailed {
		for _, entry := range entries {
			r.reportIfNew(entry)
		}
	}
	r.reportLog()
}

// reportIfNew describes an entry if this member is the first to hold it.
func (r *Raft) reportIfNew(entry *pb.Entry) {
	described := r.member.Group.described
	// A leader's entry is new even at a known index and term, as after disks are wiped.
	if !r.IsLeader() && entry.GetIndex() <= described[entry.GetTerm()] {
		return
	}
	described[entry.GetTerm()] = entry.GetIndex()
	event := r.applier.describe(entry)
	if r.IsLeader() && entry.GetTerm() == r.Term() {
		event.Leader = r.member.Name
	}
	r.member.reportEntry(event)
}

// reportUncommitted reports an entry of an earlier term, if a follower's progress has just put it on a majority.
func (r *Raft) reportUncommitted(now *trace.Progress, before []trace.Progress) {
	m, index := r.member, now.Match
	if index <= m.log.Commit {
		return
	}
	term := termAt(&m.log, index)
	matches := func(all []trace.Progress, name string) bool {
		return slices.ContainsFunc(all, func(p trace.Progress) bool { return p.Follower == name && p.Match >= index })
	}
	if term == 0 || term >= r.Term() || matches(before, now.Follower) {
		return
	}
	holders := slices.DeleteFunc(m.peersEvent().Voters, func(name string) bool {
		return name != m.Name && !matches(r.shown.progress, name)
	})
	if len(holders) == m.Quorum() && slices.Contains(holders, now.Follower) {
		m.world.Bus.Emit(trace.Uncommitted{Member: m.Name, Index: index, Term: term, Holders: holders})
	}
}
