package consul

import (
	"slices"
	"strings"
	"time"

	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/member"
)

// A server in dev mode elects itself after this long.
const devElectionTimeout = 50 * time.Millisecond

// server is what one life of a Consul server has besides its agent.
type server struct {
	*agent
	node  *member.Node
	store *consuldb.Store
	// lockDelays has the time until which each key may not be locked.
	lockDelays map[string]time.Duration
	pilot      *autopilot  // while it leads
	leadership *leadership // once it leads, and is up to date
	// founders are the servers that it has formed a cluster with, if it has in this life.
	founders []uint64
	// lastState and lastLeader are as they were after the last batch of work.
	lastState  raftState
	lastLeader *member.Member
	// lastComplaints has when each peer was last logged as out of reach. isOutsider is true once it has logged
	// that it cannot stand for election.
	lastComplaints map[uint64]time.Duration
	isOutsider     bool
	// waiters look at the server after each batch of work, until they say that they are done.
	waiters     []func() (done bool)
	proposals   []*proposal
	readIndexes map[uint64]uint64 // by request
	// reloads counts the times that the whole store was replaced.
	reloads int
}

func newServer(node *member.Node, a *agent) *server {
	// Consul keeps its store in memory, and has only its last snapshot until a leader says what is committed.
	node.Hooks.VolatileStore = true
	node.Hooks.Halted = func(status member.Status, _ string) { a.halted(status) }
	node.Hooks.SendFailed = func(to uint64) { a.server.logSendFailure(to) }
	a.life = node
	a.server = &server{
		agent: a, node: node, store: consuldb.New(), lockDelays: map[string]time.Duration{},
		readIndexes: map[uint64]uint64{}, lastComplaints: map[uint64]time.Duration{},
	}
	return a.server
}

func (s *server) Open() {
	m := s.node.Member
	if s.recovery != nil {
		s.node.Recover(*s.recovery)
		_ = s.disk.Remove(s.pathOf(peersFile), false) // It was read a moment ago.
		s.logf("INFO", "deleted peers.json file after successful recovery")
	} else if s.options.Legacy && s.options.Bootstrap && m.StoredTerm() > 0 && !m.Config().Has(m.ID) {
		s.node.Recover(m.Config().With(m.ID, true))
	}
}

func (s *server) Start() {
	raft := s.node.Raft
	s.logInitialConfiguration()
	s.followRaft()
	switch {
	case s.config.Dev:
		raft.Bootstrap([]uint64{s.node.ID})
		s.node.After(devElectionTimeout, raft.Timeout)
	case raft.Blank() && s.options.Bootstrap:
		raft.Bootstrap([]uint64{s.node.ID})
	case !raft.Blank() && s.options.BootstrapExpect > 0:
		s.logf("INFO", "Raft data found, disabling bootstrap mode")
		s.options.BootstrapExpect = 0
	}
	s.start()
}

func (s *server) tick() {
	s.logOutsider()
	if s.pilot != nil {
		s.pilot.tick()
	}
}

// followGossip acts on a change in what the server believes of the other agents.
func (s *server) followGossip() {
	s.maybeBootstrap()
	if s.leadership != nil {
		s.leadership.members.reconcile()
	}
	s.reportClients()
}

// reportClients gives the trace a leader's view of the client agents.
func (s *server) reportClients() {
	if !s.node.Raft.IsLeader() {
		return
	}
	for _, client := range s.datacenter.seats {
		if known := s.lan.sightingOf(client); client.relay != nil && known != nil && known.status != client.believed {
			client.believed = known.status
			client.relay.Report()
		}
	}
}

// maybeBootstrap forms a cluster once enough servers have met, unless one of them already has peers.
func (s *server) maybeBootstrap() {
	expected := s.options.BootstrapExpect
	if expected == 0 || !s.node.Raft.Blank() {
		return
	}
	var met []*member.Member
	var addresses []string
	for _, m := range s.node.Group.Members {
		peer := serverOf(m)
		if s.statusOf(m) != alive || peer == nil {
			continue
		}
		if theirs := peer.config.BootstrapExpect; theirs != 0 && s.config.BootstrapExpect != 0 && theirs != expected {
			const format = "Member has a conflicting expect value. All nodes should expect the same number.: member=%s"
			s.logf("ERROR", format, peer.seat.node)
			return
		}
		if peer.options.Bootstrap {
			s.logf("ERROR", "Member has bootstrap mode. Expect disabled.: member=%s", peer.seat.node)
			return
		}
		met, addresses = append(met, m), append(addresses, peer.seat.raft.String())
	}
	if len(met) < expected {
		return
	}
	s.options.BootstrapExpect = 0
	founders := member.IDs(met)
	for _, m := range met {
		// One that has only just formed another cluster has not yet applied its configuration.
		peer := serverOf(m)
		if len(m.Config().Voters) > 0 || peer.founders != nil && !slices.Equal(peer.founders, founders) {
			s.logf("INFO", "Existing Raft peers reported by server, disabling bootstrap mode: server=%s", peer.seat.node)
			return
		}
	}
	s.logf("INFO", "Found expected number of peers, attempting bootstrap: peers=%s", strings.Join(addresses, ","))
	s.founders = founders
	s.node.Raft.Bootstrap(founders)
}

// await runs check after each batch of work until it is done, starting now.
func (s *server) await(check func() (done bool)) {
	if !check() {
		s.waiters = append(s.waiters, check)
	}
}

func (s *server) Settle() {
	s.followRaft()
	switch leads := s.node.Raft.IsLeader(); {
	case leads && (s.pilot == nil || s.pilot.term != s.node.Raft.Term()):
		s.pilot = newAutopilot(s)
		s.startLease()
		s.announceLeadership()
	case !leads:
		s.pilot = nil
	}
	s.failLostProposals()
	s.followLeadership()
	waiters := s.waiters
	s.waiters = nil
	for _, check := range waiters {
		s.await(check)
	}
	if s.pilot != nil {
		s.pilot.reconcile()
	}
}

// followRaft acts on a change of role, term or leader.
func (s *server) followRaft() {
	raft := s.node.Raft
	leader := raft.Leader()
	if leader == s.lastLeader && raft.Term() == s.lastState.term && s.raftRole() == s.lastState.role {
		return
	}
	state := s.raftState()
	s.logRaft(s.lastState, state)
	if leader != s.lastLeader && leader != nil {
		s.syncOnceCaughtUp(raft.Term())
	}
	s.lastState, s.lastLeader = state, leader
}

// syncOnceCaughtUp holds anti-entropy back until the store has been rebuilt from the log, which a real agent's
// random delay all but ensures.
func (s *server) syncOnceCaughtUp(term uint64) {
	s.await(func() bool {
		_, appliedTerm := s.node.Applier.Applied()
		if appliedTerm == term {
			s.local.ServerUp()
		}
		return appliedTerm == term || s.node.Raft.Term() != term
	})
}

func (s *server) announceLeadership() {
	for _, neighbour := range s.lan.neighbours() {
		a := neighbour.agent
		a.life.After(0, func() { a.hearOfLeader(s.seat.node) })
	}
	s.reportClients()
}

// reach returns a peer's server if the two could talk now.
func (s *server) reach(m *member.Member) *server {
	if m == s.node.Member {
		return s
	}
	if m.Running() && s.node.World().Network.Connected(s.node.Name, m.Name) {
		return serverOf(m)
	}
	return nil
}
