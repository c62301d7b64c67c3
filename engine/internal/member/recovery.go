package member

import (
	pb "go.etcd.io/raft/v3/raftpb"
	"google.golang.org/protobuf/proto"

	"raftarium/engine/trace"
)

// These rewrite a member's disk from Machine.Open, before Raft starts. They are outside Raft, and can
// lose or invent history.

// Recover forces a configuration on the member. Its whole log is applied, committed or not, and becomes
// a snapshot.
func (n *Node) Recover(config Config) {
	applier := n.Applier
	for _, entry := range n.wal.entriesAfter(applier.index) {
		applier.index, applier.term = entry.GetIndex(), entry.GetTerm()
		if IsCommand(entry) {
			n.Machine.Apply(entry.Data, &trace.Applied{})
		}
	}
	n.setConfig(&pb.ConfState{Voters: config.Voters, Learners: config.Learners})
	n.durable.store = applier.capture()
	n.durable.snapshot = n.durable.store
	n.durable.truncate(applier.index)
	n.wal.reload()
	applier.reportStore("recovery")
}

// Seed gives a member with an empty disk a log that starts after its founders, as if its store were a
// snapshot. Anyone who joins later must be sent that store.
func (n *Node) Seed(config Config) {
	applier := n.Applier
	applier.index, applier.term = uint64(len(config.Voters)), 1
	n.setConfig(Config{Voters: config.Voters}.sorted())
	hard := &pb.HardState{Term: new(applier.term), Commit: new(applier.index)}
	n.durable.save(new(applier.capture()), nil, hard)
	n.wal.reload()
	n.Group.uncommitted.startHistory()
	applier.reportStore("")
}

// KnownCommitted is the last entry that the member's disk shows to be committed.
func (n *Node) KnownCommitted() uint64 { return max(n.durable.hard.GetCommit(), n.Applier.index) }

// ForceAlone makes the member the only voter. What was not committed is dropped, and an entry that
// removes the others is written as if it had been committed. The rest of the log stays.
func (n *Node) ForceAlone(data []byte) {
	hard, index := n.durable.hard, n.KnownCommitted()+1
	alone := change{Config{Voters: []uint64{n.ID}}, "force", n.Name + " is forced to be a cluster of one.", data}
	encoded, err := proto.Marshal(alone.encode())
	must(err)
	entry := &pb.Entry{Type: pb.EntryConfChange.Enum(), Index: new(index), Term: hard.Term, Data: encoded}
	n.durable.save(nil, []*pb.Entry{entry}, &pb.HardState{Term: hard.Term, Vote: hard.Vote, Commit: new(index)})
	n.wal.reload()
	if n.Bus().Detailed {
		n.Group.uncommitted.startHistory()
		n.reportEntry(n.Applier.describe(entry))
	}
}
