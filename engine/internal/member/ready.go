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
	for n.observe(); !n.busy; n.observe() {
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
		n.handle(n.raft.Ready())
	}
}

func (n *Node) handle(ready raft.Ready) {
	n.busy, n.busySince, n.lagged = true, n.Now(), n.diskIsFaulty()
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
	save := func() { n.save(&ready, snapshot) }
	switch {
	case snapshot != nil:
		n.reachInLoop(BeforeSnapshot, nil, save)
	case n.Bugs[bug.AnswerBeforeSync] && n.takesAsCommitted(&ready):
		n.applyAll(slices.Concat(ready.CommittedEntries, ready.Entries), save)
	default:
		save()
	}
}

// takesAsCommitted holds for the new commands of a sole voter, which need nobody else's word.
func (n *Node) takesAsCommitted(ready *raft.Ready) bool {
	next := n.applied + 1
	if count := len(ready.CommittedEntries); count > 0 {
		next = max(next, ready.CommittedEntries[count-1].GetIndex()+1)
	}
	all := slices.Concat(ready.CommittedEntries, ready.Entries)
	return n.IsLeader() && len(n.adopted.Voters) == 1 && len(ready.Entries) > 0 && ready.Entries[0].GetIndex() == next &&
		!slices.ContainsFunc(all, func(entry *pb.Entry) bool { return !isCommand(entry) })
}

// save puts a Ready on disk, and then finishes it.
func (n *Node) save(ready *raft.Ready, snapshot *checkpoint) {
	disk := n.durable
	write := func() { n.disk.Write(func() { disk.save(ready, snapshot) }) }
	if !ready.MustSync && snapshot == nil {
		if !raft.IsEmptyHardState(ready.HardState) {
			write()
		}
		n.finish(ready, nil)
		return
	}
	n.reachInLoop(BeforeSync, ready.Entries, func() {
		write()
		n.written = n.shape.Last
		n.disk.Sync(func() {
			n.process.Do(func() {
				n.shape.Synced = n.shape.Last
				n.reportLog()
				n.reachInLoop(AfterSync, ready.Entries, func() { n.finish(ready, snapshot) })
			})
		})
	})
}

// finish does the part of a Ready that must wait for the disk.
func (n *Node) finish(ready *raft.Ready, snapshot *checkpoint) {
	n.sendAll(ready.Messages)
	rest := func() {
		n.applyAll(ready.CommittedEntries, func() {
			for _, read := range ready.ReadStates {
				n.Machine.ReadIndex(read.RequestCtx, read.Index)
			}
			n.raft.Advance(*ready)
			n.busy = false
			n.maybeSnapshot()
		})
	}
	if snapshot == nil {
		rest()
		return
	}
	for index := range n.offered {
		if index <= snapshot.index {
			delete(n.offered, index)
		}
	}
	n.snapshotIndex = snapshot.index
	n.restore(*snapshot)
	n.adopted = n.Config()
	n.reachInLoop(AfterSnapshot, nil, rest)
}

// applyAll applies those of the entries that it has not yet, in order, and then calls done.
func (n *Node) applyAll(entries []*pb.Entry, done func()) {
	for i, entry := range entries {
		if entry.GetIndex() <= n.applied {
			continue
		}
		current := entries[i : i+1]
		rest := func() { n.applyAll(entries[i+1:], done) }
		apply := func() {
			n.apply(current)
			n.reachInLoop(AfterApply, current, rest)
		}
		if n.Bugs[bug.AdvanceIndexEarly] && isCommand(entry) {
			n.claimed, n.lagged = entry, true
			n.commitSoon()
			n.reachInLoop(BeforeApply, current, func() { n.After(applyGap, apply) })
			return
		}
		if n.stopsLoop(BeforeApply, current, apply) {
			return
		}
		if n.apply(current); n.stopsLoop(AfterApply, current, rest) {
			return
		}
	}
	done()
}

// apply takes one entry.
func (n *Node) apply(current []*pb.Entry) {
	entry := current[0]
	n.applied, n.appliedTerm, n.claimed, n.applying = entry.GetIndex(), entry.GetTerm(), nil, current
	report := trace.Applied{Member: n.Name, Index: n.applied, Term: n.appliedTerm, Checksum: crc32.ChecksumIEEE(entry.Data)}
	changed := false
	switch {
	case entry.GetType() == pb.EntryConfChange:
		n.applyChange(entry, &report)
		changed = true
	case isCommand(entry):
		changed = n.Machine.Apply(entry.Data, &report)
	}
	n.applying, report.Store = nil, n.Machine.Summary()
	n.Bus().Emit(report)
	if changed {
		n.commitSoon()
	}
}

// isCommand reports whether an entry is for the state machine.
func isCommand(entry *pb.Entry) bool { return entry.GetType() == pb.EntryNormal && len(entry.Data) > 0 }
