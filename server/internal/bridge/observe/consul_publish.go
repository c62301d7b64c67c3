package observe

import (
	"cmp"
	"fmt"
	"slices"

	consul "github.com/hashicorp/consul/api"

	"raftarium/engine/trace"
	"raftarium/server/internal/bridge/board"
	"raftarium/server/internal/bridge/target"
)

func (o *Observer) publishConsul() {
	for _, d := range o.datacenters {
		d.publish()
	}
	for _, a := range o.agents {
		o.options.Targets.Remember(a.address, a.identity())
		if a.report != nil {
			a.report(a.standing())
		}
	}
}

func (a *agent) identity() target.Identity {
	identity := target.Identity{Name: a.self.Config.NodeName, Silent: !a.up}
	if home := a.home(); home != nil {
		identity.Cluster = home.name
		if a.self.Config.Server {
			identity.Name = home.nameOf(identity.Name)
		}
	}
	return identity
}

// standing has a problem only for the agent's own failures. Another datacenter's failure is a note.
func (a *agent) standing() board.Standing {
	own := a.self.Config.Datacenter
	standing := board.Standing{Problem: cmp.Or(a.problem, a.troubles[own], a.keysProblem)}
	if home := a.home(); home != nil && len(home.roster()) > 0 {
		standing.Clusters = []string{home.name}
	}
	for _, name := range a.knownNames() {
		if name == own {
			continue
		}
		trouble := a.troubles[name]
		if d := a.reaches[name]; d != nil {
			name, trouble = d.name, d.problem
			if trouble == "" && len(d.roster()) > 0 {
				standing.Clusters = append(standing.Clusters, name)
			}
		}
		if trouble != "" && a.up {
			standing.Notes = append(standing.Notes, fmt.Sprintf("%s cannot be read: %s", displayBriefly(name), trouble))
		}
	}
	return standing
}

func (d *datacenter) publish() {
	servers, roster, peers := d.roster(), trace.Cluster{Name: d.name, Product: "consul"}, trace.Peers{}
	var leader trace.Role
	for _, server := range servers {
		name := d.nameOf(server.Node)
		roster.Members = append(roster.Members, name)
		if server.Voter {
			peers.Voters = append(peers.Voters, name)
		} else if server.ID != "" {
			peers.Learners = append(peers.Learners, name)
		}
		if server.Leader && d.problem == "" {
			leader.Leader = name
			if d.reportOn(server) != nil {
				leader.Term = d.reportOn(server).LastTerm // a leader's last entry is of its own term
			}
		}
	}
	if len(servers) == 0 {
		return
	}
	d.postRoster(roster)
	for i, server := range servers {
		peers.Member = roster.Members[i]
		if a := d.agentOf(server.Node); a != nil {
			d.publishDialled(server, a)
		} else {
			d.publishReported(server, leader)
		}
		if len(d.servers) > 0 {
			d.board.Post(peers.Member, peers)
		}
	}
}

// publishDialled posts what a server says of itself.
func (d *datacenter) publishDialled(server consul.RaftServer, a *agent) {
	name, raft := d.nameOf(server.Node), a.self.Stats.Raft
	process := trace.Member{Member: name, Cluster: d.name, Address: hostPort(a.address), ID: server.ID, Version: a.self.Config.Version, Status: "running"}
	health := d.healthOf(server)
	health.Behind = a.behind
	if !a.up {
		process.Status, health = "unreachable", trace.Health{Member: name, State: "unknown", Why: a.problem}
	}
	d.board.Post(name, process)
	d.board.Post(name, health)
	role := trace.Role{Member: name, Role: "follower", Term: raft.Term}
	switch {
	case !a.up:
		return
	case raft.State == "Leader":
		role.Role, role.Leader = "leader", name
	case raft.State == "Candidate":
		role.Role = "candidate"
	default:
		role.Leader = d.serverAt(a.self.Stats.Consul.LeaderAddress)
	}
	d.board.Post(name, role)
	d.board.Post(name, trace.Log{Member: name, Last: raft.Last, Commit: raft.Commit, Applied: raft.Applied})
}

// serverAt names the server with a Raft address. With none in the configuration, the address is the name.
func (d *datacenter) serverAt(address string) string {
	for _, server := range d.roster() {
		if address != "" && server.Address == address {
			return d.nameOf(server.Node)
		}
	}
	return board.Display([]byte(address))
}

// publishReported posts what the leader says of a server that is not dialled.
func (d *datacenter) publishReported(server consul.RaftServer, leader trace.Role) {
	name, report := d.nameOf(server.Node), d.reportOn(server)
	process := trace.Member{Member: name, Cluster: d.name, Address: server.Address, ID: server.ID, Status: "unknown"}
	health := d.healthOf(server)
	if report != nil {
		process.Version, process.Status = report.Version, "unreachable"
		if report.SerfStatus == "alive" {
			process.Status = "running"
		}
	}
	if health.State == "healthy" {
		health.Why = "not dialled: this is the leader's report"
	}
	d.board.Post(name, process)
	d.board.Post(name, health)
	leader.Member = name
	switch {
	case leader.Leader == name:
		leader.Role = "leader"
		d.board.Post(name, leader)
	case health.State == "healthy": // which means that it is in the leader's term
		leader.Role = "follower"
		d.board.Post(name, leader)
	default:
		d.retractLead(name)
	}
}

func (d *datacenter) healthOf(server consul.RaftServer) trace.Health {
	health, report := trace.Health{Member: d.nameOf(server.Node), State: "unhealthy"}, d.reportOn(server)
	switch {
	case d.problem != "":
		health.State, health.Why = "unknown", d.problem
	case !d.polled:
		health.State, health.Why = "unknown", "the Raft configuration has not been read yet"
	case !slices.ContainsFunc(d.servers, func(s *consul.RaftServer) bool { return s.Leader }):
		health.Why = "no leader"
		if d.agentOf(server.Node) == nil {
			health.State, health.Why = "unknown", "not dialled, and there is no leader to report on it"
		}
	case server.ID == "":
		health.Why = "it is not in the Raft configuration of " + d.name
	case report == nil:
		health.State, health.Why = "unknown", "the leader has not reported on it"
	case report.SerfStatus != "alive":
		health.Why = "gossip lists it as " + report.SerfStatus
	case !report.Healthy:
		health.Why = "the leader finds it behind or out of touch"
	default:
		health.State = "healthy"
	}
	return health
}
