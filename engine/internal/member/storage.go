package member

import (
	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"
)

// storage is the library's view of the disk.
type storage struct {
	*entryLog
	member  *Member
	applier *Applier
	// behindDisk is true if the member starts from a snapshot that is older than its store.
	behindDisk bool
}

// InitialState resumes from the store's last commit, which may be ahead of an unsynced commit index.
func (s storage) InitialState() (*pb.HardState, *pb.ConfState, error) {
	disk := s.member.durable
	commit := max(disk.hard.GetCommit(), disk.store.index)
	if s.behindDisk {
		commit = s.applier.index
	}
	hard := &pb.HardState{Term: new(disk.hard.GetTerm()), Vote: new(disk.hard.GetVote()), Commit: &commit}
	return hard, pb.EnsureConfState(disk.store.config), nil
}

// Entries gives the library no more than fit in one append, so that its flow control counts each.
func (s storage) Entries(from, to, maxBytes uint64) ([]*pb.Entry, error) {
	if limit := uint64(s.member.Settings.MaxEntriesPerAppend); limit > 0 {
		to = from + min(to-from, limit)
	}
	return s.entryLog.Entries(from, to, maxBytes)
}

// Snapshot is of the present, as in etcd, so it always names a newly added member.
func (s storage) Snapshot() (*pb.Snapshot, error) {
	if first, _ := s.FirstIndex(); s.applier.index+1 < first {
		// The applier has yet to install the snapshot that the log starts after.
		return nil, raft.ErrSnapshotTemporarilyUnavailable
	}
	return s.applier.position().snapshot(), nil
}
