package member

import (
	"slices"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"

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

func (c Config) sorted() *pb.ConfState {
	return &pb.ConfState{Voters: slices.Sorted(slices.Values(c.Voters)), Learners: slices.Sorted(slices.Values(c.Learners))}
}

// IDs lists the members' Raft IDs, in order.
func IDs(members []*Member) []uint64 {
	ids := make([]uint64, len(members))
	for i, m := range members {
		ids[i] = m.ID
	}
	return ids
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

// Renumber gives a member that is down a new Raft ID. The old one may live on in the others'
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

func (m *Member) reportPeers() {
	m.world.Bus.Emit(m.peersEvent())
	m.Group.quorumChanged()
}

func (m *Member) peersEvent() trace.Peers {
	names := func(ids []uint64) (names []string) {
		for _, id := range ids {
			names = append(names, m.Group.nameOf(id))
		}
		slices.Sort(names)
		return names
	}
	return trace.Peers{
		Member: m.Name, Voters: names(m.config.GetVoters()), Learners: names(m.config.GetLearners()), Quorum: m.Quorum(),
	}
}

// ForgetPeers blanks the stored configuration of a member that is down, and leaves its log.
func (m *Member) ForgetPeers() {
	m.durable.store.config = nil
	m.setConfig(nil)
}
