package member

import (
	"time"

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
	waits   *waits
	source  interface {
		capture() checkpoint
		position() checkpoint
	}
	// open is the database that the process uses, and named the one that a restart would find. They differ while
	// a snapshot is being installed.
	open, named *database
	// isGuarded is true while a snapshot is being installed, or a defragmentation keeps that from beginning.
	isGuarded bool
	// indexed has the consistent index that was last written to the open database.
	indexed checkpoint
	// batch is the timer of the next commit, or nil if nothing has changed since the last.
	batch *sim.Timer
	// claimed is the entry given to AdvanceIndex, if any.
	claimed *pb.Entry
	// received holds the snapshots that the library has not yet handed back, by index.
	received map[uint64]checkpoint
	// pending has the indexes of those that the applier is still to open, oldest first.
	pending []uint64
	// defragmenter is made when it is first needed. The first of the defragmentations is under way.
	defragmenter     *sim.Routine
	defragmentations []Defragmentation
}

// database is a database file that the process has opened.
type database struct {
	// isLocked is true while it is being defragmented.
	isLocked bool
}

func newBackend(n *Node) *Backend {
	opened := &database{}
	return &Backend{
		process: n.process, wal: n.wal, traps: n.traps, hooks: &n.Hooks, now: n.Now, waits: &n.waits,
		open: opened, named: opened, received: map[uint64]checkpoint{},
	}
}

// isUnlinked is true if another file has taken the name of the open database for good.
func (b *Backend) isUnlinked() bool { return b.open != b.named && !b.isGuarded }

// AwaitUnlocked suspends a routine while the store is Locked.
func (b *Backend) AwaitUnlocked(routine *sim.Routine) {
	b.waits.until(routine, func() bool { return !b.Locked() })
}

// AwaitCommit suspends a routine until the store is durable as it is now.
func (b *Backend) AwaitCommit(routine *sim.Routine) { b.awaitCommit(routine, b.source.capture) }

func (b *Backend) awaitCommit(routine *sim.Routine, capture func() checkpoint) (saved checkpoint) {
	b.commit(capture, func(committed checkpoint) {
		saved = committed
		routine.Run()
	})
	routine.Suspend()
	return saved
}

// Commit makes the store durable as it is between two entries, and then calls done.
func (b *Backend) Commit(done func()) {
	b.commit(b.source.capture, func(checkpoint) { done() })
}

// AdvanceIndex moves the consistent index to an entry that is not yet applied. If the batch is committed
// before it is, and the member then crashes, the restart skips that entry.
func (b *Backend) AdvanceIndex(entry *pb.Entry) {
	b.claimed = entry
	b.CommitSoon()
}

// CommitSoon has the batch committed on a timer of its own, whatever the applier is doing then.
func (b *Backend) CommitSoon() {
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
		b.indexed = checkpoint{index: now.index, term: now.term, config: now.config}
		disk, durable, target := b.wal.disk, b.wal.durable, b.open
		disk.Write(func() {
			// A snapshot from the leader may have overtaken this commit.
			if target == b.named && now.index >= durable.store.index {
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
