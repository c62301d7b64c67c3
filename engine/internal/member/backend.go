package member

import (
	"maps"
	"time"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"

	"raftarium/engine/internal/sim"
	"raftarium/engine/internal/trap"
)

// The backend batches the store's writes, and commits them this long after the first.
const commitDelay = 100 * time.Millisecond

// Backend makes the state machine durable, apart from the log. Each commit saves the consistent index with
// the data: the last entry whose effect it has, and after which a restart replays.
type Backend struct {
	process *sim.Process
	wal     *wal
	traps   *trapPoints
	hooks   *Hooks
	now     func() time.Duration
	source  interface{ capture() checkpoint }
	// batch is the timer of the next commit, or nil if nothing has changed since the last.
	batch *sim.Timer
	// claimed is the entry given to AdvanceIndex, if any.
	claimed *pb.Entry
	// received holds the snapshots that the library has not yet handed back, by index.
	received map[uint64]checkpoint
}

func newBackend(n *Node) *Backend {
	return &Backend{
		process: n.process, wal: n.wal, traps: n.traps, hooks: &n.Hooks, now: n.Now, received: map[uint64]checkpoint{},
	}
}

// Commit makes the store durable as it is between two entries, and then calls done.
func (b *Backend) Commit(done func()) {
	b.commit(b.source.capture, func(checkpoint) { done() })
}

// AdvanceIndex moves the consistent index to an entry that is not yet applied. If the batch is committed
// before it is, and the member then crashes, the restart skips that entry.
func (b *Backend) AdvanceIndex(entry *pb.Entry) {
	b.claimed = entry
	b.commitSoon()
}

// commitSoon has the batch committed on a timer of its own, whatever the applier is doing then.
func (b *Backend) commitSoon() {
	if b.batch == nil {
		b.batch = b.process.After(commitDelay, func() { b.commit(b.captureBatch, func(checkpoint) {}) })
	}
}

func (b *Backend) captureBatch() checkpoint {
	now := b.source.capture()
	if b.claimed.GetIndex() > now.index {
		now.index, now.term = b.claimed.GetIndex(), b.claimed.GetTerm()
		now.unapplied = true
	}
	return now
}

// commit writes what capture returns to the disk, and tells done what that was.
func (b *Backend) commit(capture func() checkpoint, done func(checkpoint)) {
	b.traps.pass(trap.BeforeCommit, nil, func() {
		now := capture()
		if now.index > b.wal.lastWritten() {
			// A store that reached the disk ahead of its log could not be opened.
			b.process.After(commitDelay, func() { b.commit(capture, done) })
			return
		}
		b.batch.Cancel()
		b.batch = nil
		disk, durable := b.wal.disk, b.wal.durable
		disk.Write(func() {
			// A snapshot from the leader may have overtaken this commit.
			if now.index >= durable.store.index {
				durable.store = now
			}
		})
		began := b.now()
		disk.Sync(func() {
			if b.hooks.Committed != nil {
				b.hooks.Committed(b.now() - began)
			}
			b.process.Do(func() { b.traps.pass(trap.AfterCommit, nil, func() { done(now) }) })
		})
	})
}

// receive keeps a snapshot's content while the library decides whether to install it.
func (b *Backend) receive(snapshot checkpoint) { b.received[snapshot.index] = snapshot }

// takeReceived returns the content of a Ready's snapshot, or nil if it has none. Older ones are deleted.
func (b *Backend) takeReceived(chosen *pb.Snapshot) *checkpoint {
	if raft.IsEmptySnap(chosen) {
		return nil
	}
	snapshot := b.received[chosen.GetMetadata().GetIndex()]
	maps.DeleteFunc(b.received, func(index uint64, _ checkpoint) bool { return index <= snapshot.index })
	return &snapshot
}
