package observe

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"time"

	consul "github.com/hashicorp/consul/api"

	"raftarium/server/internal/bridge/board"
)

const (
	maxDatacenters = 32
	// An agent is asked this often which servers are its own, and far less often about other datacenters.
	surveyEvery       = 2 * time.Second
	surveyOthersEvery = 30 * time.Second
)

// agent is one Consul address, and the last that was heard from it.
type agent struct {
	address string
	report  func(board.Standing) // nil if it was discovered
	client  *consul.Client

	self agentSelf
	up   bool
	// behind counts the committed entries that it is known not to have applied.
	behind uint64
	// problem is why it does not answer, and keysProblem why it cannot read its own datacenter's keys.
	problem, keysProblem string

	// names are the datacenters that it lists. Unrelated datacenters can have one name, so reaches
	// says which each name has proved to be, and troubles says why the last attempt at that failed.
	names    []string
	reaches  map[string]*datacenter
	troubles map[string]string
	// gossipRead is true once the list of all nodes, which can be long, has been read. Only survey uses it.
	gossipRead bool
}

// agentSelf is the part of /v1/agent/self that is used. The rest includes the agent's configuration.
type agentSelf struct {
	Config struct {
		Datacenter, NodeName, NodeID, Version string
		Server                                bool
	}
	Stats struct {
		Consul struct {
			LeaderAddress string `json:"leader_addr"`
		} `json:"consul"`
		Raft struct {
			State   string `json:"state"`
			Term    uint64 `json:"term,string"`
			Last    uint64 `json:"last_log_index,string"`
			Commit  uint64 `json:"commit_index,string"`
			Applied uint64 `json:"applied_index,string"`
		} `json:"raft"`
	}
}

// home is the agent's own datacenter, or nil until that is known.
func (a *agent) home() *datacenter { return a.reaches[a.self.Config.Datacenter] }

// knownNames are the datacenters that the agent lists, and those that it has reached before.
func (a *agent) knownNames() []string {
	names := slices.AppendSeq(slices.Clone(a.names), maps.Keys(a.reaches))
	slices.Sort(names)
	return slices.Compact(names)
}

func (o *Observer) addAgent(ctx context.Context, address string, report func(board.Standing)) {
	a := &agent{address: address, report: report, reaches: map[string]*datacenter{}, troubles: map[string]string{}}
	o.agents = append(o.agents, a)
	client, err := o.options.Targets.DialConsul(address)
	if err != nil {
		a.problem = o.explain(address, err)
		o.publishConsul()
		return
	}
	a.client = client
	o.work.Go(func() { o.followAgent(ctx, a) })
	o.work.Go(func() { o.survey(ctx, a) })
}

// followAgent polls what an agent says of itself. No other server has a part in that answer.
func (o *Observer) followAgent(ctx context.Context, a *agent) {
	for more := true; more; more = pause(ctx, pollEvery) {
		committed := o.committedAt(a)
		self, err := a.poll(ctx)
		if ctx.Err() != nil {
			return
		}
		problem := o.explain(a.address, err)
		o.mutex.Lock()
		a.up, a.problem = err == nil, problem
		if a.up {
			a.self, a.behind = self, shortOf(committed, self.Stats.Raft.Applied)
		}
		o.publishConsul()
		o.mutex.Unlock()
	}
}

// committedAt is the highest commit index of the servers that answer in an agent's datacenter.
func (o *Observer) committedAt(a *agent) (committed uint64) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for _, other := range o.agents {
		if a.home() != nil && other.up && other.home() == a.home() {
			committed = max(committed, other.self.Stats.Raft.Commit)
		}
	}
	return committed
}

func (a *agent) poll(ctx context.Context) (self agentSelf, err error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	_, err = a.client.Raw().Query("/v1/agent/self", &self, new(consul.QueryOptions).WithContext(ctx))
	if err != nil && statusCode(err) != http.StatusNotFound {
		return self, err
	}
	if self.Config.Datacenter == "" {
		return self, errors.New("it answers, but not as Consul does")
	}
	return self, nil
}

// statusCode is that of a refusal by Consul, or 0.
func statusCode(err error) int {
	status, _ := errors.AsType[consul.StatusError](err)
	return status.Code
}

// survey keeps track of which datacenters an agent reaches. It is apart from followAgent, since a
// question about a dead datacenter can hang.
func (o *Observer) survey(ctx context.Context, a *agent) {
	var othersAt time.Time
	for wait := gatherFor; pause(ctx, wait); {
		o.mutex.Lock()
		self, up := a.self, a.up
		o.mutex.Unlock()
		if !up {
			continue
		}
		wait = surveyEvery
		o.identify(ctx, a, self, self.Config.Datacenter)
		names, err := a.listDatacenters(ctx)
		if err != nil {
			continue // a client agent with no server cannot list them, which identify has reported
		}
		again := time.Since(othersAt) >= surveyOthersEvery
		if again {
			othersAt = time.Now()
		}
		o.mutex.Lock()
		a.names = names
		others := slices.DeleteFunc(slices.Clone(names[:min(len(names), maxDatacenters)]), func(name string) bool {
			return name == self.Config.Datacenter || a.reaches[name] != nil && !again
		})
		o.mutex.Unlock()
		atOnce(others, func(name string) (any, error) {
			o.identify(ctx, a, self, name)
			return nil, nil
		})
	}
}

func (a *agent) listDatacenters(ctx context.Context) (names []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	_, err = a.client.Raw().Query("/v1/catalog/datacenters", &names, new(consul.QueryOptions).WithContext(ctx))
	slices.Sort(names)
	return names, err
}

// identify finds out which datacenter an agent means by a name, from the IDs of the servers in it.
func (o *Observer) identify(ctx context.Context, a *agent, self agentSelf, name string) {
	ids, err := a.serverIDs(ctx, self, name)
	if ctx.Err() != nil {
		return
	}
	trouble := o.explain(a.address, err)
	o.mutex.Lock()
	defer o.mutex.Unlock()
	a.troubles[name] = trouble
	// A failure says nothing against an earlier answer.
	if len(ids) > 0 && (err == nil || a.reaches[name] == nil) {
		o.place(ctx, a, name, ids)
	}
	o.publishConsul()
}

// serverIDs reads a datacenter's Raft configuration. For the agent's own it also has gossip and the
// agent's own ID, which are all there is before a bootstrap, so it may return IDs with an error.
func (a *agent) serverIDs(ctx context.Context, self agentSelf, name string) (ids []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	configuration, err := a.client.Operator().RaftGetConfiguration(route{datacenter: name, stale: true}.query(ctx))
	if err == nil {
		for _, server := range configuration.Servers {
			ids = append(ids, server.ID)
		}
	}
	if name != self.Config.Datacenter {
		return ids, err
	}
	if len(ids) == 0 && (err == nil || !a.gossipRead) {
		a.gossipRead = true
		var members []*consul.AgentMember
		_, _ = a.client.Raw().Query("/v1/agent/members", &members, new(consul.QueryOptions).WithContext(ctx)) // it only adds evidence
		for _, member := range members {
			if member.IsConsulServer() && member.Tags["id"] != "" {
				ids = append(ids, member.Tags["id"])
			}
		}
	}
	if self.Config.Server && self.Config.NodeID != "" {
		ids = append(ids, self.Config.NodeID)
	}
	return ids, err
}

// place records that an agent's datacenter of some name has these servers. The mutex is held.
func (o *Observer) place(ctx context.Context, a *agent, name string, ids []string) {
	before := a.reaches[name]
	d := o.datacenterWith(name, ids)
	switch {
	case d != nil:
	case before != nil && !slices.ContainsFunc(o.agents, func(other *agent) bool { return other != a && other.up && other.home() == before }):
		// One that was made afresh at the same address keeps its name.
		d, before.serverIDs, before.servers = before, map[string]bool{}, nil
	case len(o.datacenters) < maxDatacenters:
		d = o.addDatacenter(ctx, name)
	default:
		return
	}
	for _, id := range ids {
		d.serverIDs[id] = true
	}
	if before != nil && before != d && before == a.home() {
		clear(a.reaches) // its new servers may be joined to other datacenters
	}
	a.reaches[name] = d
	o.datacenters = slices.DeleteFunc(o.datacenters, func(d *datacenter) bool {
		if slices.ContainsFunc(o.agents, func(a *agent) bool { return a.reaches[d.id] == d }) {
			return false
		}
		d.stop()
		return true
	})
}

// datacenterWith finds the oldest datacenter of a name that has had any of some servers.
func (o *Observer) datacenterWith(name string, ids []string) *datacenter {
	for _, d := range o.datacenters {
		if d.id == name && slices.ContainsFunc(ids, func(id string) bool { return d.serverIDs[id] }) {
			return d
		}
	}
	return nil
}
