package observe

import (
	"cmp"
	"slices"

	consul "github.com/hashicorp/consul/api"

	"raftarium/engine/trace"
)

func (o *Observer) publishConsul() {
	for _, d := range o.datacenters {
		d.publish()
	}
	for _, a := range o.agents {
		var clusters []string
		problem := a.problem
		for _, d := range o.datacenters {
			if !slices.Contains(a.reaches, d.id) {
				continue
			}
			if trouble := cmp.Or(d.problem, d.keysProblem); problem == "" && trouble != "" {
				problem = d.name + ": " + trouble
			}
			if len(d.roster()) > 0 {
				clusters = append(clusters, d.name)
			}
		}
		if a.report != nil {
			a.report(clusters, problem)
		}
	}
}

func (d *datacenter) publish() {
	servers, roster, peers := d.roster(), trace.Cluster{Name: d.name, Product: "consul"}, trace.Peers{}
	var leader trace.Role
	for _, server := range servers {
		name := d.nameOf(server.Node)
		if roster.Members = append(roster.Members, name); server.Voter {
			peers.Voters = append(peers.Voters, name)
		} else if server.ID != "" {
			peers.Learners = append(peers.Learners, name)
		}
		if server.Leader && d.problem == "" {
			if leader.Leader = name; d.reportOn(server) != nil {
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
			d.publishDialled(server, a, leader.Leader)
		} else {
			d.publishReported(server, leader)
		}
		if len(d.servers) > 0 {
			d.board.Post(peers.Member, peers)
		}
	}
}

// publishDialled posts what a server says of itself.
func (d *datacenter) publishDialled(server consul.RaftServer, a *agent, leader string) {
	name, raft := d.nameOf(server.Node), a.self.Stats.Raft
	process := trace.Member{Member: name, Cluster: d.name, Address: hostPort(a.address), ID: server.ID, Version: a.self.Config.Version, Status: "running"}
	health := d.healthOf(server)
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
	case leader != name:
		role.Leader = leader
	}
	d.board.Post(name, role)
	d.board.Post(name, trace.Log{Member: name, Last: raft.Last, Commit: raft.Commit, Applied: raft.Applied})
}

// publishReported posts what the leader says of a server that is not dialled.
func (d *datacenter) publishReported(server consul.RaftServer, leader trace.Role) {
	name, report := d.nameOf(server.Node), d.reportOn(server)
	process := trace.Member{Member: name, Cluster: d.name, Address: server.Address, ID: server.ID, Status: "unknown"}
	health := d.healthOf(server)
	if report != nil {
		if process.Version, process.Status = report.Version, "unreachable"; report.SerfStatus == "alive" {
			process.Status = "running"
		}
	}
	if health.State == "healthy" {
		health.Why = "not dialled: this is the leader's report"
	}
	d.board.Post(name, process)
	d.board.Post(name, health)
	switch leader.Member = name; {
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
	case !slices.ContainsFunc(d.servers, func(s *consul.RaftServer) bool { return s.Leader }):
		if health.Why = "no leader"; d.agentOf(server.Node) == nil {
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
