package member

import (
	"encoding/json"
	"math"
	"slices"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"
	"go.etcd.io/raft/v3/tracker"
	"google.golang.org/protobuf/proto"

	"raftarium/engine/trace"
)

// Config is a Raft configuration, by ID.
type Config struct {
	Voters, Learners []uint64
}

// Has reports whether an ID is a voter or a learner.
func (c Config) Has(id uint64) bool {
	return slices.Contains(c.Voters, id) || slices.Contains(c.Learners, id)
}

// Without returns the configuration less one ID.
func (c Config) Without(id uint64) Config {
	is := func(other uint64) bool { return other == id }
	return Config{slices.DeleteFunc(slices.Clone(c.Voters), is), slices.DeleteFunc(slices.Clone(c.Learners), is)}
}

// With returns the configuration with one ID as a voter, or else as a learner.
func (c Config) With(id uint64, voter bool) Config {
	c = c.Without(id)
	if voter {
		c.Voters = append(c.Voters, id)
	} else {
		c.Learners = append(c.Learners, id)
	}
	return c
}

// reconfiguration is the content of a membership entry. It names the whole new configuration, so
// that a member which has lost its own can still apply it.
type reconfiguration struct {
	Config
	Label, Text string
	// Data, if any, is applied to the state machine along with it.
	Data []byte `json:",omitempty"`
}

// Config is the last configuration that the member applied.
func (m *Member) Config() Config { return Config{m.config.GetVoters(), m.config.GetLearners()} }

// Voters are the members whose votes count, as far as this one knows.
func (m *Member) Voters() []*Member {
	return slices.DeleteFunc(slices.Clone(m.Group.Members), func(peer *Member) bool {
		return !slices.Contains(m.config.GetVoters(), peer.ID)
	})
}

// Quorum is how many votes make a majority, as far as this member knows.
func (m *Member) Quorum() int { return len(m.config.GetVoters())/2 + 1 }

// Renumber gives a member with an empty disk a new Raft ID. The old one may live on in the others'
// configurations, where nothing answers to it.
func (m *Member) Renumber(id uint64) {
	if m.ID != raft.None {
		m.Group.Retire(m.ID, m)
	}
	m.ID = id
	for _, peer := range m.Group.Members {
		peer.reportPeers()
	}
}

func (m *Member) setConfig(config *pb.ConfState) {
	m.config = config
	m.reportPeers()
}

func (m *Member) reportPeers() { m.world.Bus.Emit(m.peersEvent()) }

func (m *Member) peersEvent() trace.Peers {
	names := func(ids []uint64) (names []string) {
		for _, id := range ids {
			names = append(names, m.Group.nameOf(id))
		}
		slices.Sort(names)
		return names
	}
	return trace.Peers{Member: m.Name, Voters: names(m.config.GetVoters()), Learners: names(m.config.GetLearners())}
}

// Blank reports whether it has no Raft state at all, and so may Bootstrap.
func (n *Node) Blank() bool { return n.Term() == 0 && n.shape.Last == 0 }

// Bootstrap writes the first configuration. Founders must be given in the same order everywhere.
func (n *Node) Bootstrap(founders []*Member) {
	var peers []raft.Peer
	for _, founder := range founders {
		peers = append(peers, raft.Peer{ID: founder.ID})
	}
	must(n.raft.Bootstrap(peers))
	n.readStatus()
}

// Reconfigure proposes a configuration that differs by one member. The library quietly turns it
// into an empty entry unless Steady holds.
func (n *Node) Reconfigure(to Config, label, text string, data ...byte) {
	content, err := json.Marshal(reconfiguration{to, label, text, data})
	must(err)
	if n.raft.ProposeConfChange(&pb.ConfChange{Context: content}) == nil {
		n.reconfigured = math.MaxUint64 // until the entry is in the log, where its index is known
	}
}

// Steady reports whether it leads, has committed in its own term, and has no change under way.
func (n *Node) Steady() bool {
	return n.IsLeader() && n.appliedTerm == n.Term() && n.applied >= n.reconfigured
}

// Lag is how many entries a follower is known to lack. Only a leader can tell.
func (n *Node) Lag(id uint64) (entries uint64, receiving bool) {
	n.raft.WithProgress(func(peer uint64, _ raft.ProgressType, progress tracker.Progress) {
		if peer == id {
			entries, receiving = n.shape.Last-min(progress.Match, n.shape.Last), progress.State == tracker.StateReplicate
		}
	})
	return entries, receiving
}

// readChange returns a membership entry. A founder's names only the voter that it adds.
func (n *Node) readChange(entry *pb.Entry) reconfiguration {
	change := &pb.ConfChange{}
	must(proto.Unmarshal(entry.Data, change))
	if id := change.GetNodeId(); id != raft.None {
		name := n.Group.nameOf(id)
		return reconfiguration{Config: n.Config().With(id, true), Label: "add " + name, Text: name + " is a founding voter."}
	}
	var content reconfiguration
	must(json.Unmarshal(change.Context, &content))
	return content
}

func (n *Node) applyChange(entry *pb.Entry, report *trace.Applied) {
	to := n.readChange(entry)
	if len(to.Data) > 0 {
		n.Machine.Apply(to.Data, report)
	}
	if entry.GetIndex() <= n.replayUntil {
		return
	}
	n.setConfig(&pb.ConfState{Voters: slices.Sorted(slices.Values(to.Voters)), Learners: slices.Sorted(slices.Values(to.Learners))})
	n.adoptConfig()
	n.reportTimer()
}

// notePending keeps track of the membership entries that a follower holds, with EagerConfig.
func (n *Node) notePending(entries []*pb.Entry) {
	if !n.Settings.EagerConfig || len(entries) == 0 {
		return
	}
	n.pending = slices.DeleteFunc(n.pending, func(entry *pb.Entry) bool { return entry.GetIndex() >= entries[0].GetIndex() })
	for _, entry := range entries {
		if entry.GetType() == pb.EntryConfChange && entry.GetTerm() > 1 && !n.IsLeader() {
			n.pending = append(n.pending, entry)
		}
	}
}

// adoptConfig gives the library the configuration that is in force. It adds before it removes,
// because the library panics if it is ever left with no voter.
func (n *Node) adoptConfig() {
	n.pending = slices.DeleteFunc(n.pending, func(entry *pb.Entry) bool { return entry.GetIndex() <= max(n.applied, n.replayUntil) })
	from, to := n.adopted, n.Config()
	for _, entry := range n.pending {
		// A member that is being removed may have to lead until that is committed.
		if next := n.readChange(entry).Config; next.Has(n.ID) {
			to = next
		}
	}
	if len(to.Voters) == 0 {
		return
	}
	step := func(kind pb.ConfChangeType, ids []uint64, needed func(uint64) bool) {
		for _, id := range ids {
			if needed(id) {
				n.applyToLibrary(kind, id)
			}
		}
	}
	step(pb.ConfChangeAddNode, to.Voters, func(id uint64) bool { return !slices.Contains(from.Voters, id) })
	step(pb.ConfChangeAddLearnerNode, to.Learners, func(id uint64) bool { return !slices.Contains(from.Learners, id) })
	step(pb.ConfChangeRemoveNode, slices.Concat(from.Voters, from.Learners), func(id uint64) bool { return !to.Has(id) })
	n.adopted = to
}

func (n *Node) applyToLibrary(kind pb.ConfChangeType, id uint64) {
	n.raft.ApplyConfChange(&pb.ConfChange{Type: kind.Enum(), NodeId: new(id)})
}

// unapplied returns the entries on disk that are beyond the store.
func (n *Node) unapplied() []*pb.Entry {
	if n.applied >= n.shape.Last {
		return nil
	}
	entries, err := n.durable.log.Entries(n.applied+1, n.shape.Last+1, math.MaxUint64)
	must(err)
	return entries
}

// Recover forces a configuration on a member that is opening. Its whole log is applied, committed
// or not, and becomes a snapshot. This is outside Raft, and can lose or invent history.
func (n *Node) Recover(config Config) {
	disk := n.durable
	for _, entry := range n.unapplied() {
		n.applied, n.appliedTerm = entry.GetIndex(), entry.GetTerm()
		if isCommand(entry) {
			n.Machine.Apply(entry.Data, &trace.Applied{})
		}
	}
	n.setConfig(&pb.ConfState{Voters: config.Voters, Learners: config.Learners})
	disk.store = n.capture()
	disk.snapshot = disk.store
	disk.truncate(n.applied)
	n.shape, n.snapshotIndex = disk.shape(n.Name), n.applied
	n.reportStore("recovery")
}

// Seed gives an opening member with an empty disk a log that starts after its founders, as if its
// store were a snapshot. Anyone who joins later must be sent that store.
func (n *Node) Seed(config Config) {
	n.applied, n.appliedTerm = uint64(len(config.Voters)), 1
	n.setConfig(&pb.ConfState{Voters: slices.Sorted(slices.Values(config.Voters))})
	hard := &pb.HardState{Term: new(n.appliedTerm), Commit: new(n.applied)}
	n.durable.save(new(n.capture()), nil, hard)
	n.shape, n.snapshotIndex = n.durable.shape(n.Name), n.applied
	n.Bus().Emit(n.keys())
}

// KnownCommitted is the last entry that an opening member's disk shows to be committed.
func (n *Node) KnownCommitted() uint64 { return max(n.durable.hard.GetCommit(), n.applied) }

// ForceAlone makes an opening member the only voter. What was not committed is dropped, and an entry
// that removes the others is written as if it had been. The rest of the log stays.
func (n *Node) ForceAlone(data []byte) {
	disk, index := n.durable, n.KnownCommitted()+1
	content, err := json.Marshal(reconfiguration{Config{Voters: []uint64{n.ID}}, "force", n.Name + " is forced to be a cluster of one.", data})
	must(err)
	change, err := proto.Marshal(&pb.ConfChange{Context: content})
	must(err)
	entries := []*pb.Entry{{Type: pb.EntryConfChange.Enum(), Index: new(index), Term: disk.hard.Term, Data: change}}
	disk.save(nil, entries, &pb.HardState{Term: disk.hard.Term, Vote: disk.hard.Vote, Commit: new(index)})
	n.shape = disk.shape(n.Name)
	if n.Bus().Detailed {
		n.Bus().Emit(n.describe(entries[0]))
	}
}

// ForgetPeers blanks the stored configuration of a member that is down, and leaves its log.
func (m *Member) ForgetPeers() {
	m.durable.store.config = nil
	m.setConfig(nil)
}
