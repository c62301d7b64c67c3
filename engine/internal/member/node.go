package member

import (
	"slices"
	"time"

	"raftarium/engine/internal/record"
	"raftarium/engine/internal/sim"
	"raftarium/engine/internal/trap"
	"raftarium/engine/trace"
)

// Node is one life of a member's process. It only puts the parts together.
type Node struct {
	*Member
	Machine Machine
	Hooks   Hooks

	Raft       *Raft
	Membership *Membership
	Transport  *Transport
	Applier    *Applier
	Backend    *Backend

	process *sim.Process
	wal     *wal
	traps   *trapPoints
	loop    *readyLoop
	calls   openCalls
	waits   waits
	// compaction is the last that was reported of this store.
	compaction trace.Compaction
}

func newNode(m *Member) *Node {
	n := &Node{Member: m, process: sim.NewProcess(m.world.Loop, m.guard)}
	n.calls = openCalls{name: m.Name, world: m.world, process: n.process, node: n}
	n.wal = openWAL(m.Name, m.disk, m.durable)
	n.traps = &trapPoints{set: m.Traps, process: n.process}
	n.Raft = newRaft(m, n.process, n.wal)
	n.Membership = &Membership{member: m, raft: n.Raft}
	n.Backend = newBackend(n)
	n.Applier = newApplier(n)
	n.Transport = newTransport(n)
	n.Backend.source = n.Applier
	n.Raft.applier = n.Applier
	return n
}

// boot opens the store, starts Raft from the log behind it, and starts the product's server.
func (n *Node) boot() {
	n.Machine = n.Group.NewMachine(n)
	n.Applier.machine = n.Machine
	n.traps.machine = n.Machine
	n.keys = n.Applier.keys

	n.Backend.recoverFiles()
	n.openStore()
	n.describeMountedLog()
	n.Machine.Open()
	applied, _ := n.Applier.Applied()
	n.Membership.start(n.wal.entriesAfter(applied))

	n.loop = newReadyLoop(n)
	n.Raft.start(n.loop.tick, applied < n.Membership.replayUntil)
	n.Machine.Start()
}

func (n *Node) openStore() {
	from := n.durable.store
	if n.Hooks.VolatileStore {
		// The configuration is in the log, so it is not forgotten along with the store.
		n.Membership.replayUntil = from.index
		from = n.durable.snapshot
		from.config = n.durable.store.config
	}
	n.Applier.restore(from, "disk")
}

// describeMountedLog reports the entries of a log that came with another disk. Other entries may have had
// their indexes and terms since.
func (n *Node) describeMountedLog() {
	if !n.remounted {
		return
	}
	n.remounted = false
	isAlone := !slices.ContainsFunc(n.Group.Members, func(m *Member) bool { return m != n.Member && m.StoredTerm() > 0 })
	if isAlone && n.Bus().Detailed {
		n.Group.uncommitted.startHistory()
		for _, entry := range n.wal.entriesAfter(n.wal.shape.First - 1) {
			n.reportEntry(n.Applier.describe(entry))
		}
	}
}

// Bus is where the run's events go.
func (n *Node) Bus() *record.Bus { return n.world.Bus }

// World is where the member lives.
func (n *Node) World() *World { return n.world }

// Now is the simulated time.
func (n *Node) Now() time.Duration { return n.world.Loop.Now() }

// After runs work later, as part of this process.
func (n *Node) After(d time.Duration, work func()) *sim.Timer { return n.process.After(d, work) }

// Do runs work now, as part of this process.
func (n *Node) Do(work func()) { n.process.Do(work) }

// NewRoutine makes a routine of this process.
func (n *Node) NewRoutine(steps func()) *sim.Routine { return n.process.NewRoutine(steps) }

// Await is a point in one of its routines. It returns once no trap stops the routine there.
func (n *Node) Await(routine *sim.Routine, point trap.Point) { n.traps.await(routine, point, nil) }

// ReportCompaction emits the progress of a compaction, and keeps it for the trace's keyframes. The zero value
// emits nothing, and says that a new store has ended it.
func (n *Node) ReportCompaction(progress trace.Compaction) {
	n.compaction = progress
	if progress.Member != "" {
		n.Bus().Emit(progress)
	}
}

// Alive reports whether this life of the member goes on.
func (n *Node) Alive() bool { return n.process.Alive() }

// Exit commits the store, calls lastly, and ends the process cleanly.
func (n *Node) Exit(lastly func()) {
	n.Do(func() {
		n.Backend.Commit(func() {
			lastly()
			n.halt(Stopped, "")
		})
	})
}

// Stuck is how long the Ready loop has been kept from its ticks, if it is now.
func (n *Node) Stuck() (since time.Duration, stuck bool) { return n.loop.stuck() }

// Steady reports whether the member leads, has applied an entry of its own term, and has no change of
// membership under way.
func (n *Node) Steady() bool {
	index, term := n.Applier.Applied()
	return n.Raft.IsLeader() && term == n.Raft.Term() && index >= n.Membership.lastProposed
}

// state returns the events that rebuild what only a live process has.
func (n *Node) state() []trace.Event {
	events := []trace.Event{n.Raft.timerEvent()}
	if n.compaction.Member != "" {
		events = append(events, n.compaction)
	}
	for _, progress := range n.Raft.shown.progress {
		events = append(events, progress)
	}
	return events
}
