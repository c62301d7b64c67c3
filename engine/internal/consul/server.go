package consul

import (
	"time"

	"raftarium/engine/internal/consul/local"
	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/sim"
)

// A server gossips, and a leader looks after the configuration, this often.
const tickInterval = time.Second

// server is one life of a Consul server.
type server struct {
	node       *member.Node
	datacenter *datacenter
	options    Options
	store      *consuldb.Store
	// lockDelays has the time until which each key may not be locked.
	lockDelays map[string]time.Duration
	local      *local.State
	lan, wan   pool
	pilot      *autopilot  // while it leads
	leadership *leadership // once it leads, and is up to date
	lastLeader *member.Member
	departure  departure
	routes     map[string]int // how many times the route to each datacenter has failed
	forwards   []*forward
	// waiters look at the server after each batch of work, until they say that they are done.
	waiters     []func() (done bool)
	proposals   []*proposal
	readIndexes map[uint64]uint64 // by request
	// reloads counts the times that the whole store was replaced.
	reloads int
}

func newServer(node *member.Node, d *datacenter) *server {
	// Consul keeps its store in memory, and has only its last snapshot until a leader says what is committed.
	node.Hooks.VolatileStore = true
	s := &server{
		node: node, datacenter: d, options: node.Options.(Options), store: consuldb.New(), lockDelays: map[string]time.Duration{},
		lan: pool{}, wan: pool{}, routes: map[string]int{}, readIndexes: map[uint64]uint64{},
	}
	m := node.Member
	s.local = local.New(local.Agent{
		Node:  local.DescribeNode(d.nodeIDs[m.ID], m.Name, m.Group.Name, host(m), host(m), nil),
		Files: d.files, DataDir: m.DataPath(""), Random: node.World().Random.Stream("anti-entropy " + m.Name),
		Now: node.Now, After: node.After, Logf: m.Logf, AskServers: s.askServers,
	})
	return s
}

func (s *server) random() *sim.Stream { return s.node.World().Random.Stream("consul " + s.node.Name) }

func (s *server) Open() {
	d, m := s.datacenter, s.node.Member
	if config, asked := d.recovery[m]; asked {
		delete(d.recovery, m)
		s.node.Recover(config)
		_ = d.files.Remove(m.DataPath("raft/peers.json"), false) // it was read a moment ago
		m.Logf("INFO", "deleted peers.json file after successful recovery")
	} else if s.options.Legacy && s.options.Bootstrap && m.StoredTerm() > 0 && !m.Config().Has(m.ID) {
		s.node.Recover(m.Config().With(m.ID, true))
	}
}

func (s *server) Start() {
	switch {
	case s.node.Raft.Blank() && s.options.Bootstrap:
		s.node.Raft.Bootstrap([]uint64{s.node.ID})
	case !s.node.Raft.Blank() && s.options.BootstrapExpect > 0:
		s.node.Logf("INFO", "Raft data found, disabling bootstrap mode")
		s.options.BootstrapExpect = 0
	}
	s.gossip()
	_ = s.local.Start(nil, nil) // Only a configuration can be refused.
	// Servers started together must all be up before any counts the others.
	s.node.After(0, s.tick)
}

func (s *server) tick() {
	s.node.After(tickInterval, s.tick)
	s.gossip()
	s.maybeBootstrap()
	s.watchForwards()
	if s.pilot != nil {
		s.pilot.tick()
	}
	if s.leadership != nil {
		s.leadership.members.reconcile()
	}
}

// maybeBootstrap forms a cluster once enough servers have met, unless one of them already has peers.
func (s *server) maybeBootstrap() {
	var met []*member.Member
	for _, m := range s.node.Group.Members {
		if s.lan.status(m) == alive && serverOf(m) != nil {
			met = append(met, m)
		}
	}
	if s.options.BootstrapExpect == 0 || len(met) < s.options.BootstrapExpect || !s.node.Raft.Blank() {
		return
	}
	s.options.BootstrapExpect = 0
	for _, m := range met {
		if len(m.Config().Voters) > 0 || serverOf(m).options.Bootstrap {
			s.node.Logf("INFO", "Existing Raft peers reported by server, disabling bootstrap mode: server=%s", m.Name)
			return
		}
	}
	s.node.Logf("INFO", "Found expected number of peers, attempting bootstrap")
	s.node.Raft.Bootstrap(member.IDs(met))
}

// await runs check after each batch of work until it is done, starting now.
func (s *server) await(check func() (done bool)) {
	if !check() {
		s.waiters = append(s.waiters, check)
	}
}

func (s *server) Settle() {
	switch leads := s.node.Raft.IsLeader(); {
	case leads && (s.pilot == nil || s.pilot.term != s.node.Raft.Term()):
		s.pilot = newAutopilot(s)
		s.startLease()
	case !leads:
		s.pilot = nil
	}
	s.failLostProposals()
	s.followLeadership()
	if leader := s.node.Raft.Leader(); leader != s.lastLeader {
		s.lastLeader = leader
		if leader != nil {
			s.local.ServerUp()
		}
	}
	waiters := s.waiters
	s.waiters = nil
	for _, check := range waiters {
		s.await(check)
	}
	if s.pilot != nil {
		s.pilot.reconcile()
	}
}
