package remote

import (
	"cmp"
	"context"
	"net"
	"slices"
	"strconv"
	"strings"

	consul "github.com/hashicorp/consul/api"

	"raftarium/engine/outside"
)

type consulConnection struct {
	session *session
	task    *outside.Task
	address string
	token   string // typed in the shell, to use instead of the command line's
	agent   outside.Agent
	// unnamed is true if the command named no agent, so that another may stand in.
	unnamed bool
	standIn *standIn
}

// ask is the only way to an agent, so that every request meets the allow-list.
func ask[T any](c *consulConnection, method string, request func(context.Context, *consul.Client) (T, error)) (none T, err error) {
	s := c.session
	if err := s.permit(method); err != nil {
		return none, err
	}
	// The agent may have died under a long command.
	if known := s.targets.Recall(c.address); c.unnamed && known.Silent && known.Cluster != "" {
		c.address, c.standIn = s.pick(c.task, s.targets.AllConsul(), s.consulAnswers)
	}
	if err := c.standIn.permit(method); err != nil {
		return none, err
	}
	return await(s, c.task, outside.Forever, method == "Watch", func(ctx context.Context) (answer T, err error) {
		client, err := s.targets.DialConsulAs(ctx, c.address, c.token)
		if err == nil {
			answer, err = request(ctx, client)
		}
		return answer, s.consulError(c.address, err)
	})
}

func (c *consulConnection) tell(method string, request func(context.Context, *consul.Client) error) error {
	_, err := ask(c, method, func(ctx context.Context, client *consul.Client) (any, error) { return nil, request(ctx, client) })
	return err
}

func queryOptions(ctx context.Context, q outside.Query) *consul.QueryOptions {
	return (&consul.QueryOptions{Datacenter: q.Datacenter, AllowStale: q.Stale, RequireConsistent: q.Consistent, WaitIndex: q.WaitIndex, WaitTime: q.Wait}).WithContext(ctx)
}

func writeOptions(ctx context.Context, datacenter string) *consul.WriteOptions {
	return (&consul.WriteOptions{Datacenter: datacenter}).WithContext(ctx)
}

func (c *consulConnection) Agent() outside.Agent { return c.agent }

type listing struct {
	pairs consul.KVPairs
	meta  *consul.QueryMeta
}

func decodeListing(l listing, err error) ([]outside.Pair, outside.Meta, error) {
	if err != nil {
		return nil, outside.Meta{}, err
	}
	return each(l.pairs, func(p *consul.KVPair) outside.Pair {
		return outside.Pair{
			Key: p.Key, Value: p.Value, Flags: p.Flags, Session: p.Session,
			LockIndex: p.LockIndex, CreateIndex: p.CreateIndex, ModifyIndex: p.ModifyIndex,
		}
	}), outside.Meta{Index: l.meta.LastIndex, LastContact: l.meta.LastContact, KnownLeader: l.meta.KnownLeader}, nil
}

// methodFor calls a blocking query a watch.
func methodFor(read string, query outside.Query) string {
	if query.WaitIndex > 0 {
		return "Watch"
	}
	return read
}

func (c *consulConnection) Get(query outside.Query, key string) ([]outside.Pair, outside.Meta, error) {
	return decodeListing(ask(c, methodFor("Get", query), func(ctx context.Context, client *consul.Client) (listing, error) {
		pair, meta, err := client.KV().Get(key, queryOptions(ctx, query))
		if pair == nil {
			return listing{nil, meta}, err
		}
		return listing{consul.KVPairs{pair}, meta}, err
	}))
}

func (c *consulConnection) List(query outside.Query, prefix string) ([]outside.Pair, outside.Meta, error) {
	return decodeListing(ask(c, methodFor("List", query), func(ctx context.Context, client *consul.Client) (listing, error) {
		pairs, meta, err := client.KV().List(prefix, queryOptions(ctx, query))
		return listing{pairs, meta}, err
	}))
}

func (c *consulConnection) Write(datacenter string, write outside.Write) (bool, error) {
	return ask(c, "Write", func(ctx context.Context, client *consul.Client) (done bool, err error) {
		kv, options := client.KV(), writeOptions(ctx, datacenter)
		pair := &consul.KVPair{Key: write.Key, Value: write.Value, Flags: write.Flags}
		done = true
		if write.CAS != nil {
			pair.ModifyIndex = *write.CAS
		}
		switch {
		case write.Delete && write.Recurse:
			_, err = kv.DeleteTree(write.Key, options)
		case write.Delete && write.CAS != nil:
			done, _, err = kv.DeleteCAS(pair, options)
		case write.Delete:
			_, err = kv.Delete(write.Key, options)
		case write.Acquire != "":
			pair.Session = write.Acquire
			done, _, err = kv.Acquire(pair, options)
		case write.Release != "":
			pair.Session = write.Release
			done, _, err = kv.Release(pair, options)
		case write.CAS != nil:
			done, _, err = kv.CAS(pair, options)
		default:
			_, err = kv.Put(pair, options)
		}
		return done && err == nil, err
	})
}

func (c *consulConnection) Datacenters() ([]string, error) {
	return ask(c, "Datacenters", datacenters)
}

func datacenters(ctx context.Context, client *consul.Client) (names []string, err error) {
	_, err = client.Raw().Query("/v1/catalog/datacenters", &names, queryOptions(ctx, outside.Query{}))
	return names, err
}

// Members leaves out agents that are not servers, since `consul members` here would call them so.
func (c *consulConnection) Members(wan bool) ([]outside.GossipMember, error) {
	members, err := ask(c, "Members", func(_ context.Context, client *consul.Client) ([]*consul.AgentMember, error) {
		return client.Agent().Members(wan)
	})
	members = slices.DeleteFunc(members, func(m *consul.AgentMember) bool { return !m.IsConsulServer() })
	slices.SortFunc(members, func(a, b *consul.AgentMember) int { return strings.Compare(a.Name, b.Name) })
	return each(members, func(m *consul.AgentMember) outside.GossipMember {
		version, _, _ := strings.Cut(m.Tags["build"], ":")
		return outside.GossipMember{
			Name: m.Name, Address: net.JoinHostPort(m.Addr, strconv.Itoa(int(m.Port))), Version: version, Datacenter: m.Tags["dc"],
			Status: cmp.Or(map[int]string{1: "alive", 2: "leaving", 3: "left", 4: "failed"}[m.Status], "none"),
		}
	}), err
}

func (c *consulConnection) Join(address string, wan bool) error {
	return c.tell("Join", func(_ context.Context, client *consul.Client) error { return client.Agent().Join(address, wan) })
}

func (c *consulConnection) Leave() error {
	return c.tell("Leave", func(_ context.Context, client *consul.Client) error { return client.Agent().Leave() })
}

func (c *consulConnection) ForceLeave(node string, prune bool) error {
	return c.tell("ForceLeave", func(ctx context.Context, client *consul.Client) error {
		return client.Agent().ForceLeaveOptions(node, consul.ForceLeaveOpts{Prune: prune}, queryOptions(ctx, outside.Query{}))
	})
}

func (c *consulConnection) Peers(query outside.Query) ([]outside.Peer, error) {
	return ask(c, "Peers", func(ctx context.Context, client *consul.Client) ([]outside.Peer, error) {
		configuration, err := client.Operator().RaftGetConfiguration(queryOptions(ctx, query))
		if err != nil {
			return nil, err
		}
		return each(configuration.Servers, func(s *consul.RaftServer) outside.Peer {
			return outside.Peer{Node: s.Node, ID: s.ID, Address: s.Address, Protocol: s.ProtocolVersion, Leader: s.Leader, Voter: s.Voter}
		}), nil
	})
}

func (c *consulConnection) RemovePeer(datacenter, id, address string) error {
	return c.tell("RemovePeer", func(ctx context.Context, client *consul.Client) error {
		if id != "" {
			return client.Operator().RaftRemovePeerByID(id, writeOptions(ctx, datacenter))
		}
		return client.Operator().RaftRemovePeerByAddress(address, writeOptions(ctx, datacenter))
	})
}

func (c *consulConnection) Save(outside.Query) (outside.Backup, error) {
	return outside.Backup{}, errSnapshot
}

func (c *consulConnection) Restore(string, outside.Backup) error {
	return cmp.Or(c.session.permit("Restore"), errSnapshot)
}

// Call is the door to sessions, the catalog and autopilot, none of which the bridge passes on.
func (c *consulConnection) Call(outside.ConsulRequest) (any, error) { return nil, errNotBridged }

var errNotBridged = outside.Refusal("refused: on a real Consul, the bridge passes on only requests about keys and servers")
