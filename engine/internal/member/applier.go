package member

import (
	"hash/crc32"
	"slices"
	"time"

	pb "go.etcd.io/raft/v3/raftpb"

	"raftarium/engine/internal/sim"
	"raftarium/engine/internal/trap"
	"raftarium/engine/trace"
)

// Applier gives committed entries and snapshots to the state machine, in order. As in etcd it stands apart
// from the Ready loop, so heartbeats go on while it is held. Unless it is held, it takes no time.
type Applier struct {
	member     *Member
	machine    Machine
	hooks      *Hooks
	backend    *Backend
	membership *Membership
	traps      *trapPoints
	routine    *sim.Routine

	queue []applyTask
	// lastChange is the index of the last membership entry that was queued.
	lastChange uint64
	// index and term are those of the last entry applied.
	index, term uint64
	// current holds the entry that the machine is working on, and is otherwise empty.
	current []*pb.Entry
	report  trace.Applied
}

// applyTask is what one Ready gives the applier. The snapshot, if any, comes before the entries.
type applyTask struct {
	snapshot *checkpoint
	entries  []*pb.Entry
}

func newApplier(n *Node) *Applier {
	a := &Applier{member: n.Member, hooks: &n.Hooks, backend: n.Backend, membership: n.Membership, traps: n.traps}
	a.routine = n.process.NewRoutine(a.drain)
	return a
}

// Applied is the index and term of the last entry applied. While the machine applies one, it is that one.
func (a *Applier) Applied() (index, term uint64) { return a.index, a.term }

// Receipt names the entry that is being applied.
func (a *Applier) Receipt() Receipt { return Receipt{a.member.Group.Name, a.index, a.term} }

// Enqueue has entries applied that the library has not yet given out as committed. When it does, they
// are passed over.
func (a *Applier) Enqueue(entries []*pb.Entry) { a.enqueue(nil, entries) }

func (a *Applier) enqueue(snapshot *checkpoint, entries []*pb.Entry) {
	if snapshot == nil && len(entries) == 0 {
		return
	}
	for _, entry := range entries {
		if isMembershipChange(entry) {
			a.lastChange = entry.GetIndex()
		}
	}
	a.queue = append(a.queue, applyTask{snapshot, entries})
	if !a.routine.Busy() {
		a.routine.Start(a.traps.set.Armed() || a.applyTime() > 0 || snapshot != nil || a.backend.Locked())
	}
}

func (a *Applier) applyTime() time.Duration {
	if a.hooks.ApplyTime == nil {
		return 0
	}
	return a.hooks.ApplyTime()
}

func (a *Applier) hasMembershipChange() bool { return a.index < a.lastChange }

// drain works through the queue, which may grow while it waits.
func (a *Applier) drain() {
	for len(a.queue) > 0 {
		task := a.dequeue()
		if task.snapshot != nil {
			a.install(*task.snapshot)
		}
		for i, entry := range task.entries {
			if entry.GetIndex() > a.index {
				a.applyInTurn(task.entries[i : i+1])
			}
		}
	}
}

func (a *Applier) install(snapshot checkpoint) {
	opened := a.backend.openSnapshot(a.routine, snapshot.index)
	a.restore(snapshot, "snapshot")
	a.backend.swap(opened)
	a.membership.noteInstalled()
	if a.hooks.Installed != nil {
		a.hooks.Installed(a.index, a.term)
	}
	a.traps.await(a.routine, trap.AfterSnapshot, nil)
}

func (a *Applier) dequeue() applyTask {
	task := a.queue[0]
	if len(a.queue) == 1 {
		// This is the usual case, and it keeps the queue's memory for the next task.
		a.queue = slices.Delete(a.queue, 0, 1)
	} else {
		a.queue = a.queue[1:]
	}
	return task
}

// applyInTurn takes one entry past its traps. The entry is in a slice because that is what a trap looks at.
func (a *Applier) applyInTurn(one []*pb.Entry) {
	entry := one[0]
	var takes time.Duration
	if IsCommand(entry) {
		takes = a.applyTime()
		if a.hooks.BeforeApply != nil {
			a.hooks.BeforeApply(entry)
		}
	}
	a.traps.await(a.routine, trap.BeforeApply, one)
	if takes > 0 {
		a.routine.Sleep(takes)
	}
	if a.backend.Locked() {
		a.backend.AwaitUnlocked(a.routine)
	}
	a.current = one
	a.apply(entry)
	a.current = nil
	a.traps.await(a.routine, trap.AfterApply, one)
}

func (a *Applier) apply(entry *pb.Entry) {
	a.index, a.term = entry.GetIndex(), entry.GetTerm()
	a.report = trace.Applied{Member: a.member.Name, Index: a.index, Term: a.term, Checksum: crc32.ChecksumIEEE(entry.Data)}
	changed := false
	switch {
	case isMembershipChange(entry):
		change := a.membership.decode(entry)
		if len(change.Data) > 0 {
			a.machine.Apply(change.Data, &a.report)
		}
		a.membership.apply(a.index, change.Config)
		changed = true
	case IsCommand(entry):
		changed = a.machine.Apply(entry.Data, &a.report)
	}
	a.report.Store = a.machine.Summary()
	a.member.world.Bus.Emit(&a.report)
	if changed {
		a.backend.CommitSoon()
	}
}

// position is a checkpoint of the present without the machine's data.
func (a *Applier) position() checkpoint {
	return checkpoint{index: a.index, term: a.term, config: a.member.config}
}

func (a *Applier) capture() checkpoint {
	now := a.position()
	now.image = a.machine.Image()
	return now
}

// restore replaces the whole store. The source is one that trace.Keys lists.
func (a *Applier) restore(from checkpoint, source string) {
	a.index, a.term = from.index, from.term
	a.member.setConfig(from.config)
	a.backend.indexed = a.position()
	if from.image != nil {
		a.machine.Restore(from.image)
	}
	a.reportStore(source)
	if from.unapplied {
		a.member.world.Bus.Emit(trace.Skipped{Member: a.member.Name, Index: from.index, Term: from.term})
	}
}

func (a *Applier) reportStore(source string) {
	keys := a.keys()
	keys.Source = source
	a.member.world.Bus.Emit(keys)
}

func (a *Applier) keys() trace.Keys {
	return trace.Keys{Member: a.member.Name, Index: a.index, Store: a.machine.Summary(), Keys: a.machine.Keys()}
}

// describe says for the trace what applying an entry will do.
func (a *Applier) describe(entry *pb.Entry) trace.Entry {
	var event trace.Entry
	switch {
	case isMembershipChange(entry):
		change := a.membership.decode(entry)
		event = trace.Entry{Kind: "membership change", Label: change.Label, Text: change.Text}
	case IsCommand(entry):
		event = a.machine.Describe(entry.Data)
	default:
		const text = "A new leader adds an empty entry. Committing it commits all that came before."
		event = trace.Entry{Kind: "empty entry", Label: "no-op", Text: text}
	}
	event.Cluster, event.Index, event.Term = a.member.Group.Name, entry.GetIndex(), entry.GetTerm()
	return event
}
