package member

import (
	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/tracker"

	"raftarium/engine/trace"
)

// appendProgress adds a leader's view of each of its followers. Any other member has none.
func (n *Node) appendProgress(all []trace.Progress) []trace.Progress {
	if n.IsLeader() {
		n.raft.WithProgress(func(id uint64, _ raft.ProgressType, p tracker.Progress) {
			if id != n.ID {
				mode := [...]string{tracker.StateProbe: "probe", tracker.StateReplicate: "replicate", tracker.StateSnapshot: "snapshot"}[p.State]
				all = append(all, trace.Progress{Member: n.Name, Follower: n.Group.nameOf(id), Match: p.Match, Next: p.Next, Mode: mode})
			}
		})
	}
	return all
}

func (n *Node) reportProgress() {
	before := n.reported
	n.reported, n.spareProgress = n.appendProgress(n.spareProgress[:0]), before
	for i := range n.reported {
		if now := &n.reported[i]; i >= len(before) || before[i] != *now {
			n.Bus().Emit(now)
		}
	}
}
