package member

import (
	"maps"
	"slices"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"

	"raftarium/engine/internal/sim"
	"raftarium/engine/internal/trap"
)

// This file follows a leader's snapshot through the backend. It waits as a file that is named after its index,
// until the applier renames that over the database.

const missingSnapshot = "failed to open snapshot backend: failed to find database snapshot file " +
	"(snap: snapshot file doesn't exist)"

// receive saves a snapshot, before the library decides whether to install it.
func (b *Backend) receive(snapshot checkpoint) {
	b.received[snapshot.index] = snapshot
	files := b.wal.durable.side
	if !slices.Contains(files.Snapshots, snapshot.index) {
		files.Snapshots = append(slices.Clip(files.Snapshots), snapshot.index)
		b.setSideFiles(files)
	}
}

// takeReceived returns the content of a Ready's snapshot, or nil if it has none. It is pending until it is opened.
func (b *Backend) takeReceived(chosen *pb.Snapshot) *checkpoint {
	if raft.IsEmptySnap(chosen) {
		return nil
	}
	snapshot := b.received[chosen.GetMetadata().GetIndex()]
	maps.DeleteFunc(b.received, func(index uint64, _ checkpoint) bool { return index <= snapshot.index })
	b.pending = append(b.pending, snapshot.index)
	return &snapshot
}

// tidySnapshots deletes the files that a newer snapshot has outdated, unless the applier is still to open them.
func (b *Backend) tidySnapshots(newest uint64) {
	b.DeleteSnapshots(func(index uint64) bool { return index < newest && !slices.Contains(b.pending, index) })
}

// DeleteSnapshots deletes the files of the received snapshots that match.
func (b *Backend) DeleteSnapshots(matches func(index uint64) bool) {
	if files := b.wal.durable.side; slices.ContainsFunc(files.Snapshots, matches) {
		files.Snapshots = slices.DeleteFunc(slices.Clone(files.Snapshots), matches)
		b.setSideFiles(files)
	}
}

// openSnapshot renames a snapshot's file over the database. The process uses the old one until swap.
func (b *Backend) openSnapshot(applier *sim.Routine, index uint64) (opened *database) {
	b.waits.until(applier, func() bool { return !b.isGuarded })
	b.isGuarded = true
	b.traps.await(applier, trap.BeforeOpenSnapshot, nil)
	if !slices.Contains(b.wal.durable.side.Snapshots, index) {
		panic(RealPanic(missingSnapshot))
	}
	b.pending = b.pending[1:]
	opened = &database{}
	b.named = opened
	b.DeleteSnapshots(func(other uint64) bool { return other == index })
	b.traps.await(applier, trap.AfterOpenSnapshot, nil)
	return opened
}

// swap makes the process use the database that it has opened from a snapshot, and closes the old one.
func (b *Backend) swap(opened *database) {
	old := b.open
	b.open, b.isGuarded = opened, false
	b.close(old)
}

// close commits a database for the last time, with the process's consistent index. That is lost with the file,
// unless a defragmentation has given it the name back. One that is under way delays this.
func (b *Backend) close(old *database) {
	if durable := b.wal.durable; old == b.named && !old.isLocked && len(b.pending) == 0 {
		durable.store = durable.store.stampedWith(b.source.position())
	}
}

// recoverFiles is a start's look at the files. The newest snapshot becomes the database, if a crash came before
// the applier had opened it, and the copy of an unfinished defragmentation is deleted.
func (b *Backend) recoverFiles() {
	files := b.wal.durable.side
	files.HasCopy = false
	files.Snapshots = slices.DeleteFunc(slices.Clone(files.Snapshots), func(index uint64) bool {
		return index == b.wal.durable.snapshot.index
	})
	b.setSideFiles(files)
}

func (b *Backend) setSideFiles(files SideFiles) {
	b.wal.durable.side = files
	if b.hooks.SideFilesChanged != nil {
		b.hooks.SideFilesChanged(files)
	}
}
