package observe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"

	"raftarium/engine/outside"
	"raftarium/engine/trace"
	"raftarium/server/internal/bridge/board"
	"raftarium/server/internal/bridge/target"
)

func (o *Observer) publishEndpoint(e *endpoint) {
	for _, c := range o.etcds {
		c.publish()
	}
	known := o.options.Targets.Recall(e.address)
	known.Silent = e.link == nil
	o.options.Targets.Remember(e.address, known)
	var clusters []string
	if e.cluster != nil {
		clusters = []string{e.cluster.name}
	}
	if e.report != nil {
		e.report(board.Standing{Clusters: clusters, Problem: cmp.Or(e.problem, e.refusal, e.keysProblem)})
	}
}

func (c *etcdCluster) publish() {
	members, roster, peers := c.roster(), trace.Cluster{Name: c.name, Product: "etcd"}, trace.Peers{}
	for _, m := range members {
		name := c.nameOf(m.ID)
		roster.Members = append(roster.Members, name)
		if m.IsLearner {
			peers.Learners = append(peers.Learners, name)
		} else if len(c.members) > 0 { // those that have answered may not be all
			peers.Voters = append(peers.Voters, name)
		}
	}
	if len(members) == 0 {
		return
	}
	c.postRoster(roster)
	for i, m := range members {
		peers.Member = roster.Members[i]
		c.publishMember(m, peers.Member)
		c.board.Post(peers.Member, peers)
	}
}

func (c *etcdCluster) publishMember(m *pb.Member, name string) {
	process := trace.Member{Member: name, Cluster: c.name, ID: fmt.Sprintf("%x", m.ID), Status: "unknown"}
	if len(m.ClientURLs) > 0 {
		process.Address = hostPort(m.ClientURLs[0])
	}
	health, e := trace.Health{Member: name, State: "unknown"}, c.endpointOf(m)
	if e != nil {
		process.Address, process.Version = hostPort(e.address), e.status.GetVersion()
		c.options.Targets.Remember(e.address, target.Identity{Name: name, Cluster: c.name, Learner: m.IsLearner, Silent: e.link == nil})
	}
	switch {
	case e != nil && e.link != nil:
		process.Status, health = "running", e.health(name)
	case e != nil && e.problem != "":
		process.Status, health.Why = "unreachable", e.problem
	case e != nil:
		health.Why = "waiting for its first answer"
	case len(m.ClientURLs) == 0:
		health.Why = "it was added, and has not started yet"
	case c.options.Discover:
		health.Why = "not dialled: the address that it advertises cannot be used"
	default:
		health.Why = "not dialled: name it with --etcd, or allow --discover"
	}
	c.board.Post(name, process)
	c.board.Post(name, health)
	switch process.Status {
	case "running":
		c.board.Post(name, c.roleOf(m.ID, e.status))
		commit := max(e.status.RaftIndex, e.status.RaftAppliedIndex) // it was read first
		c.board.Post(name, trace.Log{Member: name, Last: commit, Commit: commit, Applied: e.status.RaftAppliedIndex})
	case "unknown":
		c.publishHearsay(m.ID, name)
	}
}

// publishHearsay says that a member leads if the others do, and takes it back when they stop.
func (c *etcdCluster) publishHearsay(id uint64, name string) {
	var newest *pb.StatusResponse
	for _, e := range c.endpoints {
		if e.cluster != c || e.link == nil {
			continue
		}
		// A learner holds no election, so it goes on naming a leader that has died.
		if term := e.status.RaftTerm; term > newest.GetRaftTerm() || term == newest.GetRaftTerm() && !e.status.IsLearner {
			newest = e.status
		}
	}
	if newest.GetLeader() == id {
		c.board.Post(name, c.roleOf(id, newest))
	} else {
		c.retractLead(name)
	}
}

func (c *etcdCluster) roleOf(id uint64, status *pb.StatusResponse) trace.Role {
	role := trace.Role{Member: c.nameOf(id), Role: "follower", Term: status.RaftTerm}
	if status.Leader != 0 {
		role.Leader = c.nameOf(status.Leader)
	}
	if status.Leader == id {
		role.Role = "leader"
	}
	return role
}

func (e *endpoint) health(name string) trace.Health {
	health := trace.Health{Member: name, State: "healthy", Bytes: e.status.DbSize, Behind: e.behind}
	if e.refusal != "" {
		health.State, health.Why = "unknown", "it withholds its status, so these figures are from its metrics ("+e.refusal+")"
		return health
	}
	alarms, troubles := target.Alarms(e.status)
	for _, alarm := range alarms {
		health.Alarms = append(health.Alarms, alarm.Alarm.String())
	}
	health.Alarms = slices.Compact(slices.Sorted(slices.Values(health.Alarms)))
	if len(health.Alarms) > 0 {
		troubles = append(troubles, "the cluster has raised "+outside.List(health.Alarms))
	}
	if len(troubles) > 0 {
		health.State, health.Why = "unhealthy", strings.Join(troubles, "; ")
	}
	return health
}
