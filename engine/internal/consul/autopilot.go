package consul

import (
	"slices"
	"time"

	"raftarium/engine/internal/member"
	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

const autopilotInterval = 10 * time.Second

// autopilot is a leader's care of the configuration, for one term. It makes one change at a time.
type autopilot struct {
	*server
	term, ticks uint64
	handled     map[*member.Member]belief // as last acted on
	due         []uint64                  // non-voters to promote
	stale       []uint64                  // peers that gossip does not know, to remove
}

// belief is what gossip says of one process of a server.
type belief struct {
	life   *agent
	status status
}

func newAutopilot(s *server) *autopilot {
	return &autopilot{server: s, term: s.node.Raft.Term(), handled: map[*member.Member]belief{}}
}

func (a *autopilot) tick() {
	a.ticks++
	if a.ticks%uint64(reconcileInterval/tickInterval) == 0 {
		for m, known := range a.handled {
			a.handled[m] = belief{status: known.status}
		}
	}
	config := a.node.Config()
	if a.ticks%uint64(autopilotInterval/tickInterval) != 0 || a.departure.begun || a.leadership == nil {
		return
	}
	limits := a.autopilotConfig()
	a.due = slices.DeleteFunc(slices.Clone(config.Learners), func(id uint64) bool {
		health := a.leadership.health.lastOf(a.datacenter.nodeIDs[id])
		now := sim.Epoch.Add(a.node.Now())
		return health == nil || !health.Healthy || now.Sub(health.StableSince) < limits.ServerStabilizationTime
	})
	if limits.CleanupDeadServers {
		a.pruneDeadServers(config, int(limits.MinQuorum))
	}
}

// pruneDeadServers marks failed servers as left, but only while they are a minority of the voters, and leave
// at least minQuorum.
func (a *autopilot) pruneDeadServers(config member.Config, minQuorum int) {
	var dead []*member.Member
	forceLeave := func(m *member.Member) {
		node := a.datacenter.servers[m].node
		a.log("INFO", ".server.autopilot", "Attempting removal of failed server node: name=%s", node)
		a.dismiss(node, false)
	}
	for _, m := range a.node.Group.Members {
		if a.statusOf(m) == failed && slices.Contains(config.Learners, m.ID) {
			forceLeave(m)
		} else if a.statusOf(m) == failed {
			dead = append(dead, m)
		}
	}
	stale := slices.DeleteFunc(slices.Concat(config.Voters, config.Learners), func(id uint64) bool {
		return a.sightingOf(a.node.Group.ByID(id)) != nil
	})
	if lost := len(dead) + len(stale); lost <= (len(config.Voters)-1)/2 && len(config.Voters)-lost >= minQuorum {
		a.stale = stale
		for _, m := range dead {
			forceLeave(m)
		}
	}
}

// reconcile brings the configuration into line with gossip, a step each time it is called.
func (a *autopilot) reconcile() {
	if !a.node.Steady() || a.departure.begun {
		return
	}
	config := a.node.Config()
	for _, m := range a.node.Group.Members {
		seen := a.sightingOf(m)
		if seen == nil || m == a.node.Member {
			continue
		}
		known := belief{seen.of.agent, seen.status}
		if known == a.handled[m] {
			continue
		}
		if a.changeFor(m, known, config) {
			return
		}
		if was, ok := a.handled[m]; ok && was.status != known.status && known.status != leaving {
			a.node.Bus().Emit(trace.Gossip{Member: m.Name, Status: string(known.status)})
		}
		a.handled[m] = known
	}
	for ; len(a.due) > 0; a.due = a.due[1:] {
		if id := a.due[0]; slices.Contains(config.Learners, id) {
			m := a.node.Group.ByID(id)
			const format = `Promoting server to voter: server="Server (ID: %q Address: %q)"`
			a.log("INFO", ".server.autopilot", format, a.datacenter.nodeIDs[id], a.datacenter.raftAddressOf(m))
			a.logReconfiguration("AddStaging", id)
			text := m.Name + " has been healthy for long enough, and becomes a voter."
			a.node.Membership.Propose(config.With(id, true), m.Name+" votes", text)
			return
		}
	}
	for ; len(a.stale) > 0; a.stale = a.stale[1:] {
		if config.Has(a.stale[0]) {
			a.remove(a.stale[0], "gossip does not know it")
			return
		}
	}
}

// changeFor proposes the next change that one server's status calls for, if any.
func (a *autopilot) changeFor(m *member.Member, known belief, config member.Config) bool {
	isUp := known.status == alive && known.life.life.Alive()
	for _, id := range slices.Concat(config.Voters, config.Learners) {
		switch other := a.node.Group.ByID(id); {
		case other != m && isUp && other.Node() == nil && a.datacenter.servers[other].raft == known.life.seat.raft:
			a.remove(id, m.Name+" has taken its address")
			return true
		case other != m:
		case known.status == left:
			a.remove(id, "it has left")
			return true
		case isUp && id != m.ID:
			a.remove(id, "it has come back with an empty disk")
			return true
		}
	}
	if !isUp || config.Has(m.ID) || known.life.departure.begun {
		return false
	}
	if rival := a.otherBootstrapper(known.life); rival != nil {
		const format = "Two nodes are in bootstrap mode. Only one node should be in bootstrap mode, " +
			"not adding Raft peer.: node_to_add=%s other=%s"
		a.logf("ERROR", format, known.life.lan.name, rival.of.name)
		return false
	}
	command, text := "AddStaging", m.Name+" joins as a voter."
	if a.options.Autopilot {
		command = "AddNonvoter"
		text = m.Name + " joins as a non-voter. It gets the log, and does not count towards the quorum."
	}
	a.logReconfiguration(command, m.ID)
	a.node.Membership.Propose(config.With(m.ID, !a.options.Autopilot), "add "+m.Name, text)
	return true
}

// otherBootstrapper is nil unless a newcomer and another live server were both started with -bootstrap.
func (a *autopilot) otherBootstrapper(newcomer *agent) *sighting {
	return find(a.lan.members, func(known *sighting) bool {
		other := known.of.agent
		return newcomer.options.Bootstrap && other != newcomer && other.options.Bootstrap && known.status == alive
	})
}

func (s *server) remove(id uint64, why string) {
	name := s.node.Group.ByID(id).Name
	s.logf("INFO", "removing server by ID: id=%s", s.datacenter.nodeIDs[id])
	s.logReconfiguration("RemoveServer", id)
	text := name + " is removed from the configuration: " + why + "."
	s.node.Membership.Propose(s.node.Config().Without(id), "drop "+name, text)
}
