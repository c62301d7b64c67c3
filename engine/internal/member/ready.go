package member

import (
	"hash/crc32"
	"slices"
	"time"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"

	"raftarium/engine/internal/bug"
	"raftarium/engine/trace"
)

// Applying takes no simulated time, except that etcd-13766 needs a gap for a commit to fall into.
const applyGap = time.Millisecond

// pump carries out the library's pending work, in the order its contract sets. While one Ready waits
// for the disk or at a trap, the member still takes in messages and runs its timers.
func (n *Node) pump() {
	if !n.observed {
		n.observe()
	}
	for n.observed = false; !n.busy; n.observe() {
		if n.tickOwed {
			n.tickOwed = false
			n.countTick()
			n.observe()
		}
		// Behind a slow loop there may always be another Ready, and waiting requests must not starve.
		if n.lagged || !n.raft.HasReady() {
			if n.lagged = false; n.Settings.EagerConfig {
				n.adoptConfig()
			}
			if n.Machine.Settle(); !n.raft.HasReady() {
				return
			}
		}
		n.takeReady()
	}
}

// batch is the one Ready that a member is working through. Its stages are methods of the Node, and
// not closures, so that a Ready allocates next to nothing.
type batch struct {
	raft.Ready
	snapshot *checkpoint // the content of the Ready's
	// toApply is what is left to apply, and thenDo the stage after that.
	toApply []*pb.Entry
	thenDo  stage
}

type stage func(*Node)

func (n *Node) takeReady() {
	n.busy, n.busySince, n.lagged = true, n.Now(), n.diskIsFaulty()
	b := &n.batch
	if b.Ready, b.snapshot = n.raft.Ready(), nil; !raft.IsEmptySnap(b.Snapshot) {
		b.snapshot = new(n.offered[b.Snapshot.GetMetadata().GetIndex()])
		n.shape.First, n.shape.Last, n.shape.Terms = b.snapshot.index+1, b.snapshot.index, nil
		n.pending = nil
	}
	n.hold(b.Entries)
	n.notePending(b.Entries)
	// As in etcd, a leader's followers write at the same time as it does.
	if n.IsLeader() {
		n.sendAll(b.Messages)
		b.Messages = nil
	}
	switch {
	case b.snapshot != nil:
		n.reachInLoop(BeforeSnapshot, nil, (*Node).save)
	case len(b.Entries) > 0 && n.IsLeader() && n.Bugs[bug.AnswerBeforeSync] && n.takesAsCommitted(&b.Ready):
		b.toApply, b.thenDo = slices.Concat(b.CommittedEntries, b.Entries), (*Node).save
		n.applyRest()
	default:
		n.save()
	}
}

// takesAsCommitted holds for the new commands of a sole voter, which need nobody else's word.
func (n *Node) takesAsCommitted(ready *raft.Ready) bool {
	next := n.applied + 1
	if count := len(ready.CommittedEntries); count > 0 {
		next = max(next, ready.CommittedEntries[count-1].GetIndex()+1)
	}
	all := slices.Concat(ready.CommittedEntries, ready.Entries)
	return len(n.adopted.Voters) == 1 && ready.Entries[0].GetIndex() == next &&
		!slices.ContainsFunc(all, func(entry *pb.Entry) bool { return !isCommand(entry) })
}

// save puts the Ready on disk, and then finishes it.
func (n *Node) save() {
	b := &n.batch
	if b.MustSync || b.snapshot != nil {
		n.reachInLoop(BeforeSync, b.Entries, (*Node).writeAndSync)
		return
	}
	if disk, hard := n.durable, b.HardState; !raft.IsEmptyHardState(hard) {
		n.disk.Write(func() { disk.hard = hard })
	}
	n.finish()
}

func (n *Node) writeAndSync() {
	disk, b := n.durable, &n.batch
	snapshot, entries, hard := b.snapshot, b.Entries, b.HardState
	n.disk.Write(func() { disk.save(snapshot, entries, hard) })
	n.written = n.shape.Last
	n.disk.Sync(n.onSynced)
}

func (n *Node) synced() {
	n.shape.Synced = n.shape.Last
	n.reportLog()
	n.reachInLoop(AfterSync, n.batch.Entries, (*Node).finish)
}

// finish does the part of a Ready that must wait for the disk.
func (n *Node) finish() {
	b := &n.batch
	n.sendAll(b.Messages)
	if b.toApply, b.thenDo = b.CommittedEntries, (*Node).advance; b.snapshot == nil {
		n.applyRest()
		return
	}
	for index := range n.offered {
		if index <= b.snapshot.index {
			delete(n.offered, index)
		}
	}
	n.snapshotIndex = b.snapshot.index
	n.restore(*b.snapshot, "snapshot")
	n.adopted = n.Config()
	n.reachInLoop(AfterSnapshot, nil, (*Node).applyRest)
}

func (n *Node) advance() {
	for _, read := range n.batch.ReadStates {
		n.Machine.ReadIndex(read.RequestCtx, read.Index)
	}
	n.raft.Advance(n.batch.Ready)
	n.busy = false
	n.maybeSnapshot()
}

// applyRest applies those of the batch's entries that it has not yet, in order, and goes on to the next stage.
func (n *Node) applyRest() {
	b := &n.batch
	for len(b.toApply) > 0 {
		current := b.toApply[:1]
		if current[0].GetIndex() <= n.applied {
			b.toApply = b.toApply[1:]
			continue
		}
		if n.Bugs[bug.AdvanceIndexEarly] && isCommand(current[0]) {
			n.claimed, n.lagged = current[0], true
			n.commitSoon()
			n.reachInLoop(BeforeApply, current, func(n *Node) { n.After(applyGap, n.applyNext) })
			return
		}
		if n.stopsLoop(BeforeApply, current, (*Node).applyNext) {
			return
		}
		if n.apply(current); n.stopsLoop(AfterApply, current, (*Node).applyRest) {
			return
		}
	}
	b.thenDo(n)
}

// applyNext is where applying goes on after a wait before an entry.
func (n *Node) applyNext() {
	current := n.batch.toApply[:1]
	n.apply(current)
	n.reachInLoop(AfterApply, current, (*Node).applyRest)
}

// apply takes one entry.
func (n *Node) apply(current []*pb.Entry) {
	entry := current[0]
	n.applied, n.appliedTerm, n.claimed, n.applying = entry.GetIndex(), entry.GetTerm(), nil, current
	report := &n.outcome
	*report = trace.Applied{Member: n.Name, Index: n.applied, Term: n.appliedTerm, Checksum: crc32.ChecksumIEEE(entry.Data)}
	changed := false
	switch {
	case entry.GetType() == pb.EntryConfChange:
		n.applyChange(entry, report)
		changed = true
	case isCommand(entry):
		changed = n.Machine.Apply(entry.Data, report)
	}
	n.applying, report.Store = nil, n.Machine.Summary()
	n.Bus().Emit(report)
	if changed {
		n.commitSoon()
	}
}

// isCommand reports whether an entry is for the state machine.
func isCommand(entry *pb.Entry) bool { return entry.GetType() == pb.EntryNormal && len(entry.Data) > 0 }
