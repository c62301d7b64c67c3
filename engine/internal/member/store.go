package member

import (
	"time"

	"raftarium/engine/internal/bug"
	"raftarium/engine/trace"
)

// A store batches its writes, and commits this long after the first.
const storeCommitDelay = 100 * time.Millisecond

func (n *Node) position() checkpoint {
	return checkpoint{index: n.applied, term: n.appliedTerm, config: n.config}
}

func (n *Node) capture() checkpoint {
	now := n.position()
	now.image = n.Machine.Image()
	return now
}

func (n *Node) restore(from checkpoint, source string) {
	n.applied, n.appliedTerm = from.index, from.term
	n.setConfig(from.config)
	if from.image != nil {
		n.Machine.Restore(from.image)
	}
	n.reportStore(source)
	if from.unapplied {
		n.Bus().Emit(trace.Skipped{Member: n.Name, Index: from.index, Term: from.term})
	}
}

// reportStore reports a store that has been replaced whole. The source is one that trace.Keys lists.
func (n *Node) reportStore(source string) {
	keys := n.keys()
	keys.Source = source
	n.Bus().Emit(keys)
}

// openStore loads what a starting member has of its store.
func (n *Node) openStore() {
	from := n.durable.store
	// Real Consul keeps its store in memory, and has only its last snapshot until a leader says what
	// is committed. Clients can tell only if it answers them before that.
	if n.Bugs[bug.ServeStaleAtOnce] {
		from, n.replayUntil = n.durable.snapshot, from.index
		from.config = n.durable.store.config
	}
	n.restore(from, "disk")
}

// commitSoon has the store committed on a timer of its own, whatever the Ready loop is doing then.
func (n *Node) commitSoon() {
	if n.commitTimer != nil {
		return
	}
	n.commitTimer = n.After(storeCommitDelay, func() {
		n.commitStore(func(now *checkpoint) {
			if n.claimed != nil {
				now.index, now.term = n.claimed.GetIndex(), n.claimed.GetTerm()
				now.unapplied = true
			}
		}, func(checkpoint) {})
	})
}

// CommitStore makes the store durable as it is, then calls done.
func (n *Node) CommitStore(done func()) {
	n.commitStore(func(*checkpoint) {}, func(checkpoint) { done() })
}

// commitStore writes the store, with the position that mark leaves on it, and tells done what it wrote.
func (n *Node) commitStore(mark func(*checkpoint), done func(checkpoint)) {
	n.reach(BeforeCommit, nil, func() {
		disk, now := n.durable, n.capture()
		// A store that reached the disk ahead of its log could not be opened.
		if mark(&now); now.index > max(n.written, n.shape.Synced) {
			n.After(storeCommitDelay, func() { n.commitStore(mark, done) })
			return
		}
		n.commitTimer.Cancel()
		n.commitTimer = nil
		n.disk.Write(func() {
			// A snapshot from the leader may have overtaken it.
			if now.index >= disk.store.index {
				disk.store = now
			}
		})
		n.disk.Sync(func() {
			n.process.Do(func() { n.reach(AfterCommit, nil, func() { done(now) }) })
		})
	})
}

// maybeSnapshot commits the store and cuts the log behind it, keeping a tail for slow followers.
func (n *Node) maybeSnapshot() {
	index := min(n.applied, n.raft.BasicStatus().Applied)
	large := n.Settings.SnapshotInstall > 0 && n.snapshotIndex == 0 && n.appliedTerm > 1
	if index <= n.snapshotIndex || index-n.snapshotIndex <= n.Settings.SnapshotCount && !large {
		n.maybeTrim(index)
		return
	}
	n.snapshotIndex = index
	n.commitStore(func(*checkpoint) {}, func(saved checkpoint) {
		n.Logf("INFO", "saved snapshot at index %d", index)
		if saved.index >= n.durable.snapshot.index {
			n.durable.snapshot = saved
		}
		if cut := index - min(index-1, n.Settings.CatchUpEntries); cut >= n.shape.First && (large || cut > 1) {
			n.cutLog(cut)
		}
	})
}

// maybeTrim cuts the log between snapshots. It keeps all that the store has not committed.
func (n *Node) maybeTrim(applied uint64) {
	cut := min(applied-min(applied, n.Settings.CatchUpEntries), n.durable.store.index)
	if every := n.Settings.TrimEvery; every > 0 && cut >= n.shape.First+every {
		n.cutLog(cut)
	}
}

// cutLog forgets the entries up to an index.
func (n *Node) cutLog(index uint64) {
	n.durable.truncate(index)
	n.shape.First, n.shape.Terms = index+1, termRuns(n.shape.Terms).from(index+1)
}
