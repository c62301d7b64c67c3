package member

import (
	"math"

	pb "go.etcd.io/raft/v3/raftpb"
)

// The library trusts a follower to keep what it has acknowledged, and panics if it has not.
// hashicorp/raft sends the entries again. This file gives that effect to Settings.ForgetfulFollowers.

// placeholderID is a voter that exists only while a leader resets a follower's progress.
const placeholderID = math.MaxUint64 - 2

// allowForLostLog comes before the library sees a message.
func (r *Raft) allowForLostLog(message *pb.Message) {
	switch kind := message.GetType(); {
	case kind == pb.MsgHeartbeat && message.GetCommit() > r.wal.shape.Last:
		// As an empty append, the heartbeat is refused, which tells the leader where the log ends.
		message.Type = pb.MsgApp.Enum()
		message.Index, message.LogTerm = message.Commit, message.Term
		message.Context = nil
	case kind == pb.MsgAppResp && message.GetReject() && r.IsLeader() && message.GetTerm() == r.Term():
		if progress, _ := r.progressOf(message.GetFrom()); message.GetRejectHint() < progress.Match {
			r.resetProgress(message.GetFrom(), progress.IsLearner)
		}
	}
}

// resetProgress has the library drop a follower and add it again, with no entry in the log. A
// placeholder stands in meanwhile, so that the quorum never shrinks.
func (r *Raft) resetProgress(id uint64, isLearner bool) {
	add := pb.ConfChangeAddNode
	if isLearner {
		add = pb.ConfChangeAddLearnerNode
	}
	r.changeConfig(add, placeholderID)
	r.changeConfig(pb.ConfChangeRemoveNode, id)
	r.changeConfig(add, id)
	r.changeConfig(pb.ConfChangeRemoveNode, placeholderID)
}
