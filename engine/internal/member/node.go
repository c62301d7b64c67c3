package member

import (
	"hash/crc32"
	"time"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"

	"raftarium/engine/internal/record"
	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

const (
	maxAppendBytes     = 1 << 20
	maxAppendsInFlight = 512
	// A store batches its writes, and commits this long after the first.
	storeCommitDelay = 100 * time.Millisecond
)

// Image is a state machine's data at one moment. It is never modified.
type Image any

// Machine is a product's state machine, for one life of a member.
type Machine interface {
	// Open is called once the store is loaded and before Raft starts, and Start after it has.
	Open()
	Start()
	// Describe labels an entry's data for the trace.
	Describe(data []byte) trace.Entry
	// Apply carries out a committed entry and fills in the report. It says whether the store changed.
	Apply(data []byte, report *trace.Applied) (changed bool)
	// Settle is called after each batch of work, so that waiting requests can move on.
	Settle()
	// ReadIndex answers Node.ReadIndex.
	ReadIndex(context []byte, index uint64)
	Image() Image
	Restore(Image)
	// Summary and Keys report the store for the trace.
	Summary() trace.Store
	Keys() []trace.Key
}

// Node is one life of a member's process.
type Node struct {
	*Member
	Machine Machine

	process  *sim.Process
	raft     *raft.RawNode
	status   raft.BasicStatus // as last observed
	election election
	writing  bool // a Ready is waiting for the disk
	shape    trace.Log
	reported []trace.Progress

	applied, appliedTerm uint64
	reconfigured         uint64        // the index of the last membership entry that it holds
	lastContact          time.Duration // from a leader; 0 if there has been none
	adopted              Config        // what the library has
	pending              []*pb.Entry   // membership entries held and not applied
	snapshotIndex        uint64
	commitTimer          *sim.Timer

	offered      map[uint64]checkpoint    // snapshots received and not yet installed, by index
	refusals     map[uint64]string        // why each candidate's last request would be refused
	lastRefused  map[uint64]refusal       // by leader
	lastSnapshot map[uint64]time.Duration // by follower
	acknowledged uint64
	calls        []*Call
}

func newNode(m *Member) *Node {
	return &Node{
		Member: m, process: sim.NewProcess(m.world.Loop, m.guard),
		offered: map[uint64]checkpoint{}, refusals: map[uint64]string{},
		lastRefused: map[uint64]refusal{}, lastSnapshot: map[uint64]time.Duration{},
	}
}

func (n *Node) boot() {
	n.Machine = n.Group.NewMachine(n)
	n.keys = func() trace.Keys {
		return trace.Keys{Member: n.Name, Index: n.applied, Store: n.Machine.Summary(), Keys: n.Machine.Keys()}
	}
	n.shape, n.snapshotIndex = n.durable.shape(n.Name), n.durable.snapshotIndex
	n.restore(n.durable.store)
	n.Machine.Open()
	n.adopted = n.Config()
	n.notePending(n.unapplied())

	var err error
	n.raft, err = raft.NewRawNode(&raft.Config{
		ID: n.ID, ElectionTick: n.electionTicks(), HeartbeatTick: 1, Applied: n.applied,
		Storage: storage{n.durable.log, n}, MaxSizePerMsg: maxAppendBytes, MaxInflightMsgs: maxAppendsInFlight,
		CheckQuorum: n.Settings.CheckQuorum, PreVote: n.Settings.PreVote, StepDownOnRemoval: true,
		Logger: logger{n.Member},
	})
	must(err)
	n.startClock()
	n.Machine.Start()
}

// Bus is where the run's events go.
func (n *Node) Bus() *record.Bus { return n.world.Bus }

// Now is the simulated time.
func (n *Node) Now() time.Duration { return n.world.Loop.Now() }

// After runs work later, as part of this process.
func (n *Node) After(d time.Duration, work func()) *sim.Timer { return n.process.After(d, work) }

// Do runs work now, as part of this process.
func (n *Node) Do(work func()) { n.process.Do(work) }

// Alive reports whether this life of the member goes on.
func (n *Node) Alive() bool { return n.node == n }

// World is where it lives.
func (n *Node) World() *World { return n.world }

// LastContact is how long ago it heard from a leader or was one, if it ever has in this life.
func (n *Node) LastContact() (ago time.Duration, ever bool) {
	return n.Now() - n.lastContact, n.lastContact > 0
}

// Term is its current term.
func (n *Node) Term() uint64 { return n.status.GetTerm() }

// IsLeader reports whether it believes that it leads.
func (n *Node) IsLeader() bool { return n.status.RaftState == raft.StateLeader }

// Leader is the member that it believes leads, or nil.
func (n *Node) Leader() *Member { return n.Group.ByID(n.status.Lead) }

// Commit is the last index that it knows to be committed.
func (n *Node) Commit() uint64 { return n.status.GetCommit() }

// Applied is the last index applied, and that entry's term.
func (n *Node) Applied() (index, term uint64) { return n.applied, n.appliedTerm }

// Propose offers an entry. No error promises nothing: the entry can still be lost.
func (n *Node) Propose(data []byte) error { return n.raft.Propose(data) }

// ReadIndex asks the leader how far a linearizable read must wait. No answer may come.
func (n *Node) ReadIndex(context []byte) { n.raft.ReadIndex(context) }

// pump carries out the library's pending work, in the order its contract sets.
func (n *Node) pump() {
	for n.observe(); !n.writing; n.observe() {
		if !n.raft.HasReady() {
			if n.Settings.EagerConfig {
				n.adoptConfig()
			}
			if n.Machine.Settle(); !n.raft.HasReady() {
				return
			}
		}
		n.handle(n.raft.Ready())
	}
}

func (n *Node) handle(ready raft.Ready) {
	var snapshot *checkpoint
	if !raft.IsEmptySnap(ready.Snapshot) {
		snapshot = new(n.offered[ready.Snapshot.GetMetadata().GetIndex()])
		n.shape.First, n.shape.Last, n.shape.Terms = snapshot.index+1, snapshot.index, nil
		n.pending = nil
	}
	n.hold(ready.Entries)
	n.notePending(ready.Entries)
	// As in etcd, a leader's followers write at the same time as it does.
	if n.IsLeader() {
		n.sendAll(ready.Messages)
		ready.Messages = nil
	}
	disk := n.durable
	if snapshot != nil || len(ready.Entries) > 0 || !raft.IsEmptyHardState(ready.HardState) {
		n.disk.Write(func() { disk.save(&ready, snapshot) })
	}
	if !ready.MustSync && snapshot == nil {
		n.finish(&ready, nil)
		return
	}
	n.writing = true
	n.disk.Sync(func() {
		n.process.Do(func() {
			n.writing, n.shape.Synced = false, n.shape.Last
			n.reportLog()
			n.finish(&ready, snapshot)
		})
	})
}

// hold notes entries that are now in memory.
func (n *Node) hold(entries []*pb.Entry) {
	if len(entries) == 0 {
		return
	}
	n.shape.Synced = min(n.shape.Synced, entries[0].GetIndex()-1)
	n.shape.Last = entries[len(entries)-1].GetIndex()
	n.shape.Terms = termRuns(n.shape.Terms).with(entries)
	n.reconfigured = min(n.reconfigured, n.shape.Last)
	for _, entry := range entries {
		// A leader's entry is new even at a known index and term, as after disks are wiped.
		if n.Bus().Detailed && (n.IsLeader() || entry.GetIndex() > n.Group.described[entry.GetTerm()]) {
			n.Group.described[entry.GetTerm()] = entry.GetIndex()
			n.Bus().Emit(n.describe(entry))
		}
	}
	n.reportLog()
}

func (n *Node) describe(entry *pb.Entry) trace.Entry {
	var event trace.Entry
	switch {
	case entry.GetType() == pb.EntryConfChange:
		change := n.readChange(entry)
		event = trace.Entry{Kind: "membership change", Label: change.Label, Text: change.Text}
	case len(entry.Data) == 0:
		event = trace.Entry{Kind: "empty entry", Label: "no-op", Text: "A new leader adds an empty entry. Committing it commits all that came before."}
	default:
		event = n.Machine.Describe(entry.Data)
	}
	event.Cluster, event.Index, event.Term = n.Group.Name, entry.GetIndex(), entry.GetTerm()
	return event
}

// finish does the part of a Ready that must wait for the disk.
func (n *Node) finish(ready *raft.Ready, snapshot *checkpoint) {
	n.sendAll(ready.Messages)
	if snapshot != nil {
		for index := range n.offered {
			if index <= snapshot.index {
				delete(n.offered, index)
			}
		}
		n.snapshotIndex = snapshot.index
		n.restore(*snapshot)
		n.adopted = n.Config()
	}
	for _, entry := range ready.CommittedEntries {
		n.apply(entry)
	}
	for _, read := range ready.ReadStates {
		n.Machine.ReadIndex(read.RequestCtx, read.Index)
	}
	n.raft.Advance(*ready)
	n.maybeSnapshot()
}

func (n *Node) apply(entry *pb.Entry) {
	n.applied, n.appliedTerm = entry.GetIndex(), entry.GetTerm()
	report := trace.Applied{Member: n.Name, Index: n.applied, Term: n.appliedTerm, Checksum: crc32.ChecksumIEEE(entry.Data)}
	changed := false
	switch {
	case entry.GetType() == pb.EntryConfChange:
		n.applyChange(entry, &report)
		changed = true
	case len(entry.Data) > 0:
		changed = n.Machine.Apply(entry.Data, &report)
	}
	report.Store = n.Machine.Summary()
	n.Bus().Emit(report)
	if changed && n.commitTimer == nil {
		n.commitTimer = n.After(storeCommitDelay, func() { n.checkpoint(func() {}) })
	}
}

func (n *Node) position() checkpoint {
	return checkpoint{index: n.applied, term: n.appliedTerm, config: n.config}
}

func (n *Node) capture() checkpoint {
	now := n.position()
	now.image = n.Machine.Image()
	return now
}

func (n *Node) restore(from checkpoint) {
	n.applied, n.appliedTerm = from.index, from.term
	n.setConfig(from.config)
	if from.image != nil {
		n.Machine.Restore(from.image)
	}
	n.Bus().Emit(n.keys())
}

// CommitStore makes a change to the store that no entry made durable, then calls done.
func (n *Node) CommitStore(done func()) { n.checkpoint(done) }

// checkpoint commits the store, then calls done.
func (n *Node) checkpoint(done func()) {
	n.commitTimer.Cancel()
	n.commitTimer = nil
	disk, now := n.durable, n.capture()
	n.disk.Write(func() {
		// A snapshot from the leader may have overtaken it.
		if now.index >= disk.store.index {
			disk.store = now
		}
	})
	n.disk.Sync(func() { n.process.Do(done) })
}

// maybeSnapshot commits the store and cuts the log behind it, keeping a tail for slow followers.
func (n *Node) maybeSnapshot() {
	index := n.applied
	large := n.Settings.SnapshotInstall > 0 && n.snapshotIndex == 0 && n.appliedTerm > 1
	if index-n.snapshotIndex <= n.Settings.SnapshotCount && !large {
		return
	}
	n.snapshotIndex = index
	n.checkpoint(func() {
		n.Logf("INFO", "saved snapshot at index %d", index)
		n.durable.snapshotIndex = max(n.durable.snapshotIndex, index)
		if cut := index - min(index-1, n.Settings.CatchUpEntries); cut >= n.shape.First && (large || cut > 1) {
			n.durable.truncate(cut)
			n.shape.First, n.shape.Terms = cut+1, termRuns(n.shape.Terms).from(cut+1)
		}
	})
}

// observe reports what the last call into the library changed.
func (n *Node) observe() {
	before := n.status
	n.status = n.raft.BasicStatus()
	state := n.status.RaftState
	if state == raft.StateLeader {
		n.lastContact = n.Now()
	}
	if n.Term() != before.GetTerm() && !n.keepsTimer(before) || state != before.RaftState && state != raft.StatePreCandidate {
		n.restartTimer(true)
	}
	n.setRole(trace.Role{
		Member: n.Name, Role: roleName(state), Term: n.Term(),
		Leader: n.Group.nameOf(n.status.Lead), Vote: n.Group.nameOf(n.status.GetVote()),
	})
	n.reportLog()
	n.reportProgress()
}

func (n *Node) reportLog() {
	n.shape.Commit, n.shape.Applied = min(n.Commit(), n.shape.Last), n.applied
	n.setLog(n.shape)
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
