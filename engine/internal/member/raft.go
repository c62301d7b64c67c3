package member

import (
	"time"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"
	"go.etcd.io/raft/v3/tracker"

	"raftarium/engine/internal/sim"
)

const (
	maxAppendBytes     = 1 << 20
	maxAppendsInFlight = 512
	entryOverheadBytes = 256
)

// Raft is the library's node for one life of a member, with its election timer.
type Raft struct {
	member  *Member
	process *sim.Process
	wal     *wal
	applier *Applier
	library *raft.RawNode // nil while the member is opening
	status  status        // as last observed
	shown   shown
	timer   electionTimer
	reads   readRounds
	// taken is the message that the library has been given since it was last observed, if any.
	taken messageHeader
	// lastContact is when the member last heard from a leader or was one, or 0 if it has not.
	lastContact time.Duration
}

// status is the library's BasicStatus without its pointers, which would each be an allocation.
type status struct {
	electionState
	commit uint64
}

type electionState struct {
	state              raft.StateType
	term, vote, leader uint64
}

type messageHeader struct {
	kind       pb.MessageType
	from, term uint64
}

func newRaft(m *Member, process *sim.Process, wal *wal) *Raft {
	r := &Raft{member: m, process: process, wal: wal}
	r.timer.random = m.world.Random.Stream("election " + m.Name)
	return r
}

// start makes the library's node from the disk, and has tick called at each heartbeat interval. A member
// that is behind its own disk is not told what that shows to be committed, and learns it from a leader.
func (r *Raft) start(tick func(), behindDisk bool) {
	m := r.member
	library, err := raft.NewRawNode(&raft.Config{
		ID: m.ID, Applied: r.applier.index, Storage: storage{m.durable.log, m, r.applier, behindDisk},
		ElectionTick: r.electionTicks(), HeartbeatTick: 1,
		MaxSizePerMsg: maxAppendBytes, MaxInflightMsgs: maxAppendsInFlight,
		CheckQuorum: m.Settings.CheckQuorum, PreVote: m.Settings.PreVote, StepDownOnRemoval: true,
		Logger: logger{m},
	})
	must(err)
	r.library = library
	r.readStatus()
	r.startTimer(tick)
}

func (r *Raft) now() time.Duration { return r.member.world.Loop.Now() }

func (r *Raft) readStatus() {
	s := r.library.BasicStatus()
	r.status = status{electionState{s.RaftState, s.GetTerm(), s.GetVote(), s.Lead}, s.GetCommit()}
}

// Term is the member's current term.
func (r *Raft) Term() uint64 { return r.status.term }

// IsLeader reports whether the member believes that it leads.
func (r *Raft) IsLeader() bool { return r.status.state == raft.StateLeader }

// IsCandidate reports whether the member is asking for votes.
func (r *Raft) IsCandidate() bool { return r.status.state == raft.StateCandidate }

// Leader is the member that this one believes leads, or nil.
func (r *Raft) Leader() *Member {
	if r.shown.leader.has(r.status.leader) {
		return r.shown.leader
	}
	return r.member.Group.ByID(r.status.leader)
}

// Commit is the last index that the member knows to be committed.
func (r *Raft) Commit() uint64 { return r.status.commit }

// LastEntry is the index and term of the last entry in the log.
func (r *Raft) LastEntry() (index, term uint64) { return r.wal.lastEntry() }

// LastContact is how long ago the member heard from a leader or was one, if it ever has in this life.
func (r *Raft) LastContact() (ago time.Duration, ever bool) {
	return r.now() - r.lastContact, r.lastContact > 0
}

// Blank reports whether the member has no Raft state at all, and so may Bootstrap.
func (r *Raft) Blank() bool { return r.Term() == 0 && r.wal.shape.Last == 0 }

// Bootstrap writes the first configuration. Founders must be given in the same order everywhere.
func (r *Raft) Bootstrap(founders []uint64) {
	var peers []raft.Peer
	for _, id := range founders {
		peers = append(peers, raft.Peer{ID: id})
	}
	must(r.library.Bootstrap(peers))
	r.readStatus()
}

// Propose offers an entry. Even with no error, the entry can still be lost.
func (r *Raft) Propose(data []byte) error {
	r.member.world.Proposed += len(data) + entryOverheadBytes
	return r.library.Propose(data)
}

// ReadIndex asks the leader how far a linearizable read must wait. No answer may come. The context is
// the ID of the client's request, in eight big-endian bytes.
func (r *Raft) ReadIndex(context []byte) {
	r.noteRead(context)
	r.library.ReadIndex(context)
}

// progressOf is a leader's view of a follower. It is false for an ID that is not in the configuration.
func (r *Raft) progressOf(id uint64) (progress tracker.Progress, known bool) {
	r.library.WithProgress(func(peer uint64, _ raft.ProgressType, p tracker.Progress) {
		if peer == id {
			progress, known = p, true
		}
	})
	return progress, known
}

// Lag is how many entries a follower is known to lack. Only a leader can tell.
func (r *Raft) Lag(id uint64) (entries uint64, receiving bool) {
	progress, known := r.progressOf(id)
	if !known {
		return 0, false
	}
	last := r.wal.shape.Last
	return last - min(progress.Match, last), progress.State == tracker.StateReplicate
}

// Heir is the reachable follower that a stopping leader hands over to, or nil.
func (r *Raft) Heir() *Member {
	if !r.IsLeader() {
		return nil
	}
	m := r.member
	var best *Member
	var bestMatch uint64
	r.library.WithProgress(func(id uint64, _ raft.ProgressType, progress tracker.Progress) {
		peer := m.Group.ByID(id)
		reachable := peer != m && peer.Running() && m.Connected(peer)
		if reachable && !progress.IsLearner && progress.Match > bestMatch {
			best, bestMatch = peer, progress.Match
		}
	})
	return best
}

// TransferLeader asks a leader to hand over to another member.
func (r *Raft) TransferLeader(to *Member) { r.process.Do(func() { r.library.TransferLeader(to.ID) }) }

// StepDown makes a leader a follower in the same term. The library has no call for that, so it is
// given its own quorum check twice: the first forgets who was active, and the second finds nobody.
func (r *Raft) StepDown() {
	for range 2 {
		must(r.library.Step(&pb.Message{Type: pb.MsgCheckQuorum.Enum(), From: new(raft.LocalApplyThread)}))
	}
}

// step gives the library a message from a peer. An error is a message that the library refused.
func (r *Raft) step(message *pb.Message) error {
	// The library changes the message.
	r.taken = messageHeader{message.GetType(), message.GetFrom(), message.GetTerm()}
	return r.library.Step(message)
}

// changeConfig changes the library's configuration by one member, with no entry in the log.
func (r *Raft) changeConfig(kind pb.ConfChangeType, id uint64) {
	r.library.ApplyConfChange(&pb.ConfChange{Type: kind.Enum(), NodeId: new(id)})
}

// config is the configuration that the library has.
func (r *Raft) config() (config Config) {
	r.library.WithProgress(func(id uint64, _ raft.ProgressType, progress tracker.Progress) {
		config = config.With(id, !progress.IsLearner)
	})
	return config
}
