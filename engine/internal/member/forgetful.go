package member

import (
	"math"
	"slices"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"
	"go.etcd.io/raft/v3/tracker"
)

// The library trusts a follower to keep what it has acknowledged, and panics if it has not.
// hashicorp/raft sends the entries again. This file gives that effect to Settings.ForgetfulFollowers.

// placeholderID is a voter that exists only while a leader resets a follower's progress.
const placeholderID = math.MaxUint64 - 2

// allowForLostLog comes before the library sees a message.
func (n *Node) allowForLostLog(message *pb.Message) {
	switch kind := message.GetType(); {
	case kind == pb.MsgHeartbeat && message.GetCommit() > n.shape.Last:
		// As an empty append, the heartbeat is refused, which tells the leader where the log ends.
		message.Type, message.Index, message.LogTerm, message.Context = pb.MsgApp.Enum(), message.Commit, message.Term, nil
	case kind == pb.MsgAppResp && message.GetReject() && n.IsLeader() && message.GetTerm() == n.Term():
		lost := false
		n.raft.WithProgress(func(id uint64, _ raft.ProgressType, progress tracker.Progress) {
			lost = lost || id == message.GetFrom() && message.GetRejectHint() < progress.Match
		})
		if lost {
			n.resetProgress(message.GetFrom())
		}
	}
}

// resetProgress has the library drop a follower and add it again, with no entry in the log. A
// placeholder stands in meanwhile, so that the quorum never shrinks.
func (n *Node) resetProgress(id uint64) {
	add := pb.ConfChangeAddNode
	if slices.Contains(n.adopted.Learners, id) {
		add = pb.ConfChangeAddLearnerNode
	}
	n.applyToLibrary(add, placeholderID)
	n.applyToLibrary(pb.ConfChangeRemoveNode, id)
	n.applyToLibrary(add, id)
	n.applyToLibrary(pb.ConfChangeRemoveNode, placeholderID)
}
