package etcd

import (
	"slices"
	"time"

	pb "go.etcd.io/raft/v3/raftpb"

	"raftarium/engine/internal/bug"
	"raftarium/engine/internal/member"
)

// hooks are what etcd logs of its work, and the faults that some releases had in its order. Each fault asks for its
// switch every time, because a switch can be turned while the member runs.
func (s *server) hooks() member.Hooks {
	return member.Hooks{
		BeforeSave: s.applyBeforeSync, BeforeApply: s.advanceIndexEarly, ApplyTime: s.applyTime,
		SnapshotSaved: s.deletePendingSnapshots, SideFilesChanged: s.launch.showSideFiles,
		Halted: s.launch.halted, LibraryLog: s.log.library, SlowSync: s.noteSlowSync, LateTick: s.noteLateHeartbeat,
		Snapshotted: s.noteSnapshot, Installed: s.noteInstalled, SendFailed: s.meters.countSendFailure,
		Synced: s.meters.walSyncs.observe, Committed: s.meters.backendCommits.observe,
	}
}

// applyBeforeSync is etcd-14370. A sole voter needs nobody else's word, so it took its new commands as
// committed, and applied them while they were still on their way to the disk.
func (s *server) applyBeforeSync(committed, appended []*pb.Entry) {
	node := s.node
	if len(node.Config().Voters) != 1 || !node.Raft.IsLeader() || !node.Bugs[bug.AnswerBeforeSync] {
		return
	}
	last, _ := node.Applier.Applied()
	if len(committed) > 0 {
		last = max(last, committed[len(committed)-1].GetIndex())
	}
	all := slices.Concat(committed, appended)
	onlyCommands := !slices.ContainsFunc(all, func(entry *pb.Entry) bool { return !member.IsCommand(entry) })
	if onlyCommands && appended[0].GetIndex() == last+1 {
		node.Applier.Enqueue(all)
	}
}

// advanceIndexEarly is etcd-13766. The consistent index moved before the entry was applied.
func (s *server) advanceIndexEarly(entry *pb.Entry) {
	if s.node.Bugs[bug.AdvanceIndexEarly] {
		s.node.Backend.AdvanceIndex(entry)
	}
}

// deletePendingSnapshots is etcd-18055. The cleanup after a snapshot took every older file for an orphan.
func (s *server) deletePendingSnapshots(newest uint64) {
	if s.node.Bugs[bug.DeletePendingSnapshot] {
		s.node.Backend.DeleteSnapshots(func(index uint64) bool { return index < newest })
	}
}

// applyTime is none, except that etcd-13766 needs a gap for a commit to fall into.
func (s *server) applyTime() time.Duration {
	if s.node.Bugs[bug.AdvanceIndexEarly] {
		return time.Millisecond
	}
	return 0
}
