package observe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync"

	consul "github.com/hashicorp/consul/api"

	"raftarium/server/internal/bridge/target"
)

const maxDatacenters = 32

// agent is one Consul address, and the last that was heard from it.
type agent struct {
	address string
	report  func(clusters []string, problem string) // nil if it was discovered
	client  *consul.Client

	self agentSelf
	// reaches lists the datacenters that it can forward to, its own included.
	reaches []string
	up      bool
	problem string
}

// agentSelf is the part of /v1/agent/self that is used. The rest includes the agent's configuration.
type agentSelf struct {
	Config struct {
		Datacenter, NodeName, Version string
		Server                        bool
	}
	Stats struct {
		Raft struct {
			State   string `json:"state"`
			Term    uint64 `json:"term,string"`
			Last    uint64 `json:"last_log_index,string"`
			Commit  uint64 `json:"commit_index,string"`
			Applied uint64 `json:"applied_index,string"`
		} `json:"raft"`
	}
}

// datacenter is one Raft cluster of Consul servers.
type datacenter struct {
	*Observer
	// id is Consul's name for it, and name the trace's.
	id, name string
	servers  []*consul.RaftServer
	// reports are the leader's on each server, or nil if no leader answers.
	reports              []consul.ServerHealth
	problem, keysProblem string
	replicas             map[string]*replica // by status key
	checking             sync.Mutex
}

func (d *datacenter) Name() string { return d.name }

func (o *Observer) addAgent(ctx context.Context, address string, report func([]string, string)) {
	a := &agent{address: address, report: report}
	o.agents = append(o.agents, a)
	client, err := o.options.Targets.DialConsul(address)
	if a.client = client; err != nil {
		a.problem = o.explain(address, err)
		o.publishConsul()
		return
	}
	o.work.Go(func() {
		for more := true; more; more = pause(ctx, pollEvery) {
			self, reaches, err := a.poll(ctx)
			if ctx.Err() != nil {
				return
			}
			problem := ""
			if err != nil {
				problem = o.explain(address, err)
			}
			o.mutex.Lock()
			if a.up, a.problem = err == nil, problem; a.up {
				a.self, a.reaches = self, reaches
				o.addDatacenters(ctx, reaches)
			}
			o.publishConsul()
			o.mutex.Unlock()
		}
	})
}

func (a *agent) poll(ctx context.Context) (self agentSelf, reaches []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	query := new(consul.QueryOptions).WithContext(ctx)
	_, err = a.client.Raw().Query("/v1/agent/self", &self, query)
	if status, _ := errors.AsType[consul.StatusError](err); err != nil && status.Code != http.StatusNotFound {
		return self, nil, err
	}
	if self.Config.Datacenter == "" {
		return self, nil, errors.New("it answers, but not as Consul does")
	}
	_, err = a.client.Raw().Query("/v1/catalog/datacenters", &reaches, query)
	slices.Sort(reaches)
	return self, append([]string{self.Config.Datacenter}, reaches...), err
}

func (o *Observer) addDatacenters(ctx context.Context, ids []string) {
	for _, id := range ids {
		if len(o.datacenters) < maxDatacenters && !slices.ContainsFunc(o.datacenters, func(d *datacenter) bool { return d.id == id }) {
			d := &datacenter{Observer: o, id: id, name: o.board.Name("consul "+id, id), replicas: map[string]*replica{}}
			o.datacenters = append(o.datacenters, d)
			o.work.Go(func() { d.follow(ctx) })
			o.work.Go(func() { d.followReplicas(ctx) })
		}
	}
}

// route is how to ask a datacenter: through one agent, which forwards if it has to.
type route struct {
	agent      *agent
	datacenter string
	// stale lets the first server answer from its own state.
	stale bool
}

func (r route) query(ctx context.Context) *consul.QueryOptions {
	return (&consul.QueryOptions{Datacenter: r.datacenter, AllowStale: r.stale}).WithContext(ctx)
}

// route prefers the datacenter's own leader, and then any agent of its own. The mutex is held.
func (d *datacenter) route() (route, error) {
	best, bestRank := route{datacenter: d.id}, 0
	for _, a := range d.agents {
		rank := 1
		if a.self.Config.Datacenter == d.id {
			if rank = 2; a.self.Stats.Raft.State == "Leader" {
				rank = 3
			}
		}
		if a.up && slices.Contains(a.reaches, d.id) && rank > bestRank {
			best.agent, bestRank = a, rank
		}
	}
	if best.agent == nil {
		return best, fmt.Errorf("no agent that answers can reach %s", d.name)
	}
	return best, nil
}

// ask runs requests on the datacenter's route, and puts any failure into words.
func (d *datacenter) ask(requests func(route) error) error {
	d.mutex.Lock()
	via, err := d.route()
	d.mutex.Unlock()
	if err != nil {
		return err
	}
	if err := requests(via); err != nil {
		return errors.New(d.explain(via.agent.address, err))
	}
	return nil
}

// follow polls the datacenter's servers, and keeps a watch on the keys of those that can be read.
func (d *datacenter) follow(ctx context.Context) {
	watches := &keyWatches{datacenter: d, running: map[string]*keyWatch{}}
	for more := true; more; more = pause(ctx, retryEvery) {
		var servers []*consul.RaftServer
		var reports []consul.ServerHealth
		err := d.ask(func(via route) (err error) {
			servers, reports, err = readServers(ctx, via)
			return err
		})
		if ctx.Err() != nil {
			return
		}
		d.mutex.Lock()
		if d.reports, d.problem = reports, ""; err != nil {
			d.problem = err.Error()
		} else {
			d.servers = servers
		}
		if d.options.Discover {
			d.discover(ctx)
		}
		d.publishConsul()
		wanted := d.readable()
		d.mutex.Unlock()
		watches.keep(ctx, wanted)
	}
}

func readServers(ctx context.Context, via route) ([]*consul.RaftServer, []consul.ServerHealth, error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	via.stale = true // it then works with no leader
	configuration, err := via.agent.client.Operator().RaftGetConfiguration(via.query(ctx))
	if err != nil {
		return nil, nil, err
	}
	if !slices.ContainsFunc(configuration.Servers, func(s *consul.RaftServer) bool { return s.Leader }) {
		return configuration.Servers, nil, nil
	}
	via.stale = false
	var reports []consul.ServerHealth
	if health, err := via.agent.client.Operator().AutopilotServerHealth(via.query(ctx)); err == nil { // else health is unknown
		reports = health.Servers
	}
	return configuration.Servers, reports, nil
}

// roster is the Raft configuration by name, with any dialled server that is outside it.
func (d *datacenter) roster() []consul.RaftServer {
	var servers []consul.RaftServer
	for _, s := range d.servers {
		server := *s
		if server.Node == "(unknown)" { // gossip has forgotten it
			server.Node = server.Address
		}
		servers = append(servers, server)
	}
	for _, a := range d.agents {
		if own := a.self.Config; own.Server && own.Datacenter == d.id {
			servers = append(servers, consul.RaftServer{Node: own.NodeName})
		}
	}
	slices.SortStableFunc(servers, func(a, b consul.RaftServer) int { return cmp.Compare(a.Node, b.Node) })
	return slices.CompactFunc(servers, func(a, b consul.RaftServer) bool { return a.Node == b.Node })
}

func (d *datacenter) nameOf(node string) string { return d.board.Name(d.name+" "+node, node) }

func (d *datacenter) agentOf(node string) (found *agent) {
	for _, a := range d.agents {
		if own := a.self.Config; own.Server && own.Datacenter == d.id && own.NodeName == node && (found == nil || !found.up) {
			found = a
		}
	}
	return found
}

func (d *datacenter) reportOn(server consul.RaftServer) *consul.ServerHealth {
	if at := slices.IndexFunc(d.reports, func(r consul.ServerHealth) bool { return r.ID == server.ID }); at >= 0 {
		return &d.reports[at]
	}
	return nil
}

// discover dials the servers that no agent stands for. Consul does not advertise a server's HTTP
// port, so it tries that of the first address given.
func (d *datacenter) discover(ctx context.Context) {
	targets := d.options.Targets
	_, port, _ := net.SplitHostPort(hostPort(targets.Consul[0]))
	for _, server := range d.servers {
		host, _, err := net.SplitHostPort(server.Address)
		address := net.JoinHostPort(host, port)
		_, known := target.Match(targets.AllConsul(), address)
		if err != nil || known || d.agentOf(server.Node) != nil || len(d.agents) >= len(targets.Consul)+maxDiscovered {
			continue
		}
		if address, err := targets.AdmitConsul(address); err == nil {
			d.addAgent(ctx, address, nil)
		}
	}
}
