package member

import (
	"time"

	"go.etcd.io/raft/v3"

	"raftarium/engine/internal/sim"
	"raftarium/engine/internal/trap"
)

// readyLoop carries out the library's work, one Ready at a time. While a Ready waits for the disk or at
// a trap, the process still takes in messages and runs its timers.
type readyLoop struct {
	*Node
	routine     *sim.Routine
	snapshotter *snapshotter
	// ready is the latest Ready, and began is when it was taken.
	ready raft.Ready
	began time.Duration
	// tickPending is true if a tick fired while the loop was stuck.
	tickPending bool
	// slow is true if the latest Ready was taken while the disk was faulty.
	slow bool
}

func newReadyLoop(n *Node) *readyLoop {
	l := &readyLoop{Node: n, snapshotter: newSnapshotter(n)}
	l.routine = n.process.NewRoutine(l.handleReady)
	return l
}

// handleReady takes the steps that the library's contract sets, in its order.
func (l *readyLoop) handleReady() {
	ready := &l.ready
	snapshot := l.Backend.takeReceived(ready.Snapshot)
	l.Raft.noteAppended(snapshot, ready.Entries)
	l.Membership.noteAppended(snapshot, ready.Entries)

	// A leader's followers write at the same time as it does. Anyone else's messages are promises
	// about its disk, so they wait for the sync.
	leading := l.Raft.IsLeader()
	if leading {
		l.Transport.send(ready.Messages)
	}
	l.save(ready, snapshot)
	if snapshot != nil {
		l.handOver(snapshot.index)
	}
	if !leading {
		l.Transport.send(ready.Messages)
	}

	l.Applier.enqueue(snapshot, ready.CommittedEntries)
	for _, read := range ready.ReadStates {
		l.Machine.ReadIndex(read.RequestCtx, read.Index)
	}
	l.Raft.library.Advance(*ready)
	l.snapshotter.compactLog(snapshot)
}

// handOver follows the saving of a leader's snapshot. As in etcd, the loop does not tell the leader until the applier
// is free to take it.
func (l *readyLoop) handOver(index uint64) {
	l.Backend.tidySnapshots(index)
	if l.Hooks.SnapshotSaved != nil {
		l.Hooks.SnapshotSaved(index)
	}
	l.waits.until(l.routine, func() bool { return !l.Applier.routine.Busy() })
}

// needsSync is false for a Ready that has only messages, or a new commit index.
func needsSync(ready *raft.Ready) bool { return ready.MustSync || !raft.IsEmptySnap(ready.Snapshot) }

// save puts a Ready's snapshot, entries and hard state on disk.
func (l *readyLoop) save(ready *raft.Ready, snapshot *checkpoint) {
	if snapshot != nil {
		l.traps.await(l.routine, trap.BeforeSnapshot, nil)
	} else if l.Hooks.BeforeSave != nil && len(ready.Entries) > 0 {
		l.Hooks.BeforeSave(ready.CommittedEntries, ready.Entries)
	}
	if !needsSync(ready) {
		l.wal.writeHardState(ready.HardState)
		return
	}
	l.traps.await(l.routine, trap.BeforeSync, ready.Entries)
	l.wal.write(snapshot, ready.Entries, ready.HardState)
	began := l.Now()
	l.wal.sync(l.routine)
	if l.Hooks.Synced != nil {
		l.Hooks.Synced(l.Now() - began)
	}
	if (l.slow || l.diskIsFaulty()) && l.Hooks.SlowSync != nil {
		l.Hooks.SlowSync(l.Now() - began)
	}
	l.Raft.reportLog()
	l.traps.await(l.routine, trap.AfterSync, ready.Entries)
}

// poll follows each piece of the process's work.
func (l *readyLoop) poll() {
	l.handleAvailable()
	for l.waits.resumeOne() {
		if !l.Alive() {
			return
		}
		l.handleAvailable()
	}
	l.Raft.reportLog()
}

// handleAvailable handles every Ready that can be handled now.
func (l *readyLoop) handleAvailable() {
	for l.Raft.observe(); !l.routine.Busy() && !l.awaitsMembership(); l.Raft.observe() {
		if l.tickPending {
			l.tickPending = false
			l.Raft.countTick()
			l.Raft.observe()
		}
		// Behind a slow disk there may always be another Ready, and waiting requests must not starve.
		if l.slow || !l.Raft.library.HasReady() {
			l.slow = false
			l.Membership.adoptAppended()
			l.Machine.Settle()
			if !l.Raft.library.HasReady() {
				return
			}
		}
		l.began = l.Now()
		l.slow = l.diskIsFaulty()
		l.ready = l.Raft.library.Ready()
		l.routine.Start(needsSync(&l.ready))
	}
}

// awaitsMembership is the one case in which the loop waits for the applier, as etcd's does. The library
// counts a change as applied once its Ready is advanced, and could campaign among the wrong voters.
func (l *readyLoop) awaitsMembership() bool {
	return l.Applier.hasMembershipChange() && !l.Raft.IsLeader()
}

// tick is the loop's share of the clock. As in etcd, one tick waits for a stuck loop and the rest are lost.
func (l *readyLoop) tick() {
	if _, stuck := l.stuck(); stuck {
		l.tickPending = true
		l.Raft.reportTimer()
		return
	}
	l.Raft.countTick()
}

// stuck is true while the loop waits for more than an ordinary sync.
func (l *readyLoop) stuck() (since time.Duration, stuck bool) {
	onlySyncing := l.wal.syncing && !l.diskIsFaulty()
	if l.routine.Suspended() && !onlySyncing || l.awaitsMembership() {
		return l.Now() - l.began, true
	}
	return 0, false
}
