package observe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"

	consul "github.com/hashicorp/consul/api"

	"raftarium/engine/trace"
	"raftarium/server/internal/bridge/board"
	"raftarium/server/internal/bridge/target"
)

// datacenter is one Raft cluster of Consul servers.
type datacenter struct {
	*Observer
	// id is Consul's name for it, and name the trace's.
	id, name string
	// serverIDs are those of every server that it has had. They tell it from another of the same name.
	serverIDs map[string]bool
	stop      context.CancelFunc
	servers   []*consul.RaftServer
	// reports are the leader's on each server, or nil if no leader answers.
	reports []consul.ServerHealth
	// polled is true once the servers have been asked for, and problem is why that last failed.
	polled  bool
	problem string
	// copiedFrom is true once it has been found to be a replica's source.
	copiedFrom bool

	// checking is held through a review of the replicas, and guards them.
	checking sync.Mutex
	replicas map[string]*replica // by status key
}

func (d *datacenter) Name() string { return d.name }

// addDatacenter follows a datacenter until no agent reaches it. The mutex is held.
func (o *Observer) addDatacenter(ctx context.Context, id string) *datacenter {
	own, stop := context.WithCancel(ctx)
	name := o.board.Name(fmt.Sprint("consul ", o.board.NextID()), id)
	d := &datacenter{Observer: o, id: id, name: name, serverIDs: map[string]bool{}, stop: stop, replicas: map[string]*replica{}}
	o.datacenters = append(o.datacenters, d)
	o.work.Go(func() {
		var replicas sync.WaitGroup
		replicas.Go(func() { d.followReplicas(own) })
		d.follow(ctx, own)
		replicas.Wait()
		d.retire()
	})
	return d
}

// retire takes a datacenter off the board, and frees its names.
func (d *datacenter) retire() {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	roster, posted := board.Last[trace.Cluster](d.board, d.name)
	if posted {
		d.board.Post(d.name, trace.Cluster{Name: d.name, Product: "consul", Members: []string{}})
	}
	for _, name := range roster.Members {
		d.board.Release(name)
	}
	d.board.Release(d.name)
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
		if a.home() == d {
			rank = 2
			if a.self.Stats.Raft.State == "Leader" {
				rank = 3
			}
		}
		if a.up && a.reaches[d.id] == d && rank > bestRank {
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
// It lives in ctx, and what it discovers lives in outer.
func (d *datacenter) follow(outer, ctx context.Context) {
	watches := &keyWatches{datacenter: d, running: map[string]*keyWatch{}}
	defer watches.keep(ctx, nil)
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
		d.reports, d.polled, d.problem = reports, true, ""
		if err != nil {
			d.problem = err.Error()
		} else {
			d.servers = servers
		}
		if d.options.Discover {
			d.discover(outer)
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
		if own := a.self.Config; own.Server && a.home() == d {
			servers = append(servers, consul.RaftServer{Node: own.NodeName})
		}
	}
	slices.SortStableFunc(servers, func(a, b consul.RaftServer) int { return cmp.Compare(a.Node, b.Node) })
	return slices.CompactFunc(servers, func(a, b consul.RaftServer) bool { return a.Node == b.Node })
}

func (d *datacenter) nameOf(node string) string { return d.board.Name(d.name+" "+node, node) }

func (d *datacenter) agentOf(node string) (found *agent) {
	for _, a := range d.agents {
		if own := a.self.Config; own.Server && a.home() == d && own.NodeName == node && (found == nil || !found.up) {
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
	// An agent that has answered and is not yet placed may be any of the servers.
	if slices.ContainsFunc(d.agents, func(a *agent) bool { return a.up && a.home() == nil && len(a.troubles) == 0 }) {
		return
	}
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
