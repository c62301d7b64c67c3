package member

// snapshotter keeps the log short. It commits the store and cuts the log behind it, but for a tail that
// spares slow followers a snapshot.
type snapshotter struct {
	*Node
	// index is that of the last snapshot that was begun or received.
	index uint64
}

func newSnapshotter(n *Node) *snapshotter {
	return &snapshotter{Node: n, index: n.durable.snapshot.index}
}

// compactLog follows each Ready. It is given the snapshot that the Ready brought, if any.
func (s *snapshotter) compactLog(received *checkpoint) {
	if received != nil {
		s.index = received.index
	}
	applied, term := s.Applier.Applied()
	applied = min(applied, s.Raft.library.BasicStatus().Applied)
	// A large store is modelled as one whose log is cut as soon as there is a leader.
	large := s.Settings.SnapshotInstall > 0 && s.index == 0 && term > 1
	if applied > s.index && (large || applied-s.index > s.Settings.SnapshotCount) {
		s.snapshot(applied, large)
	} else {
		s.trim(applied)
	}
}

func (s *snapshotter) snapshot(index uint64, large bool) {
	s.index = index
	s.Backend.commit(s.Applier.capture, func(saved checkpoint) {
		s.Logf("INFO", "saved snapshot at index %d", index)
		if saved.index >= s.durable.snapshot.index {
			s.durable.snapshot = saved
		}
		s.Backend.tidySnapshots(index)
		cut := index - min(index-1, s.Settings.CatchUpEntries)
		if cut >= s.wal.shape.First && (large || cut > 1) {
			s.wal.cut(cut)
		} else {
			cut = 0
		}
		if s.Hooks.Snapshotted != nil {
			s.Hooks.Snapshotted(index, cut)
		}
	})
}

// trim cuts the log between snapshots. It keeps every entry that the store has not committed.
func (s *snapshotter) trim(applied uint64) {
	cut := min(applied-min(applied, s.Settings.CatchUpEntries), s.durable.store.index)
	if every := s.Settings.TrimEvery; every > 0 && cut >= s.wal.shape.First+every {
		s.wal.cut(cut)
	}
}
