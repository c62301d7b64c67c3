package member

import (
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
	entryOverheadBytes = 256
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
	// MayWrite reports whether an entry names a key among those that it could put or delete.
	MayWrite(data []byte, key string) bool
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

	process                 *sim.Process
	raft                    *raft.RawNode
	status                  status // as last observed
	shown                   shown
	observed                bool // already, by the work under way
	election                election
	shape                   trace.Log
	reported, spareProgress []trace.Progress

	batch         batch
	onSynced      func()
	outcome       trace.Applied // of the entry being applied
	busy, trapped bool          // with a Ready, and stopped in it by a trap
	busySince     time.Duration
	lagged        bool        // the last Ready may have been slow
	tickOwed      bool        // one came while it was stuck
	written       uint64      // the last entry handed to the disk
	applying      []*pb.Entry // the one that the state machine is working on
	claimed       *pb.Entry   // one that the store's index counts before it is applied
	replayUntil   uint64      // its configuration is already that of this entry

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
	unanswered   []*Call // closed, with their answers stopped by a trap
}

func newNode(m *Member) *Node {
	n := &Node{
		Member: m, process: sim.NewProcess(m.world.Loop, m.guard),
		offered: map[uint64]checkpoint{}, refusals: map[uint64]string{},
		lastRefused: map[uint64]refusal{}, lastSnapshot: map[uint64]time.Duration{},
	}
	synced := n.synced
	n.onSynced = func() { n.process.Do(synced) }
	return n
}

func (n *Node) boot() {
	n.Machine = n.Group.NewMachine(n)
	n.keys = func() trace.Keys {
		return trace.Keys{Member: n.Name, Index: n.applied, Store: n.Machine.Summary(), Keys: n.Machine.Keys()}
	}
	n.shape, n.snapshotIndex = n.durable.shape(n.Name), n.durable.snapshot.index
	n.openStore()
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
func (n *Node) Term() uint64 { return n.status.term }

// IsLeader reports whether it believes that it leads.
func (n *Node) IsLeader() bool { return n.status.state == raft.StateLeader }

// Leader is the member that it believes leads, or nil.
func (n *Node) Leader() *Member {
	if n.shown.led.has(n.status.leader) {
		return n.shown.led
	}
	return n.Group.ByID(n.status.leader)
}

// Commit is the last index that it knows to be committed.
func (n *Node) Commit() uint64 { return n.status.commit }

// Applied is the last index applied, and that entry's term.
func (n *Node) Applied() (index, term uint64) { return n.applied, n.appliedTerm }

// Propose offers an entry. No error promises nothing: the entry can still be lost.
func (n *Node) Propose(data []byte) error {
	n.world.Proposed += len(data) + entryOverheadBytes
	return n.raft.Propose(data)
}

// ReadIndex asks the leader how far a linearizable read must wait. No answer may come.
func (n *Node) ReadIndex(context []byte) { n.raft.ReadIndex(context) }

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
