package consul

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

// HTTP status codes.
const (
	badRequest  = 400
	forbidden   = 403
	notFound    = 404
	tooLarge    = 413
	serverError = 500
)

const maxValueBytes = 512 << 10

type connection struct {
	caller  member.Caller
	agent   *member.Member // nil if no machine has the address
	address string
	token   string
}

// Dial connects a client to an agent. With no address, it talks to the first server of the run.
func Dial(world *member.World, caller member.Caller, address, token string) (client.Consul, error) {
	if strings.HasPrefix(address, "https://") {
		return nil, refusal.Errorf("%s needs TLS, which Raftarium does not model; use http://", address)
	}
	servers := world.MembersOf(Product)
	c := &connection{caller, servers[0], strings.TrimSuffix(strings.TrimPrefix(address, "http://"), "/"), token}
	if c.address != "" {
		c.agent = lookup(servers, c.address)
	}
	switch hasPort := strings.Contains(c.address, ":"); {
	case c.agent == nil && !hasPort:
		return nil, refusal.Errorf("%q is neither HOST:PORT nor the name of a Consul server", address)
	case hasPort && !strings.HasSuffix(c.address, portHTTP):
		c.agent = nil
	case c.agent != nil:
		c.address = c.agent.Address
	}
	return c, nil
}

func (c *connection) Agent() client.Agent {
	if c.agent == nil {
		return client.Agent{}
	}
	return client.Agent{Name: c.agent.Name, Datacenter: c.agent.Group.Name}
}

func statusCode(err error) int {
	if errors.Is(err, errDenied) || errors.Is(err, errUnknownToken) {
		return forbidden
	}
	return serverError
}

// call makes one HTTP request, given as a method and a path. Serve runs at the agent.
func call[T any](c *connection, endpoint string, question member.Question, serve func(*server, uint64, responder)) (result T, err error) {
	method, path, _ := strings.Cut(endpoint, " ")
	failure := fmt.Sprintf("%s http://%s%s", method, c.address, (&url.URL{Path: path}).EscapedPath())
	if c.agent == nil || c.agent.Node() == nil {
		return result, fmt.Errorf("%s: dial tcp %s: connect: connection refused", failure, c.address)
	}
	s := serverOf(c.agent)
	question.Background = c.caller.Name != commandLine
	value, err := c.agent.Call(c.caller, question, sim.Forever, func(call *member.Call) {
		serve(s, call.ID, func(value any, err error) {
			if w, ok := value.(written); ok {
				call.Acknowledge(w.receipt)
			}
			call.Answer(value, err)
		})
	})
	switch {
	case errors.Is(err, member.ErrConnectionLost):
		return result, fmt.Errorf("%s: EOF", failure)
	case err != nil:
		return result, client.StatusError{Code: statusCode(err), Body: err.Error()}
	}
	result, _ = value.(T) // some answers have no content
	return result, nil
}

// rpc is a request that may go on to the leader, or to another datacenter.
func rpc[T any](c *connection, endpoint string, r request) (T, error) {
	r.May.Cluster = r.Datacenter
	return call[T](c, endpoint, r.Question, func(s *server, id uint64, respond responder) {
		r.id, r.token = id, c.token
		s.handle(r, respond)
	})
}

// guarded lets only the right token through to serve.
func guarded(serve func(*server, request, responder)) func(*server, request, responder) {
	return func(s *server, r request, respond responder) {
		if err := s.authorize(r.token); err != nil {
			respond(nil, err)
		} else {
			serve(s, r, respond)
		}
	}
}

// local is a request about the agent itself, which needs the right token.
func (c *connection) local(endpoint, label string, serve func(*server, responder)) error {
	_, err := call[any](c, endpoint, about(member.Change, label), func(s *server, _ uint64, respond responder) {
		guarded(func(s *server, _ request, respond responder) { serve(s, respond) })(s, request{token: c.token}, respond)
	})
	return err
}

func (c *connection) Get(query client.Query, key string) ([]client.Pair, client.Meta, error) {
	return c.read(query, key, false)
}

func (c *connection) List(query client.Query, prefix string) ([]client.Pair, client.Meta, error) {
	return c.read(query, prefix, true)
}

func (c *connection) read(query client.Query, key string, recurse bool) ([]client.Pair, client.Meta, error) {
	if query.Stale && query.Consistent {
		return nil, client.Meta{}, client.StatusError{Code: badRequest}
	}
	key = strings.TrimPrefix(key, "/")
	answer, err := rpc[listing](c, "Get /v1/kv/"+key, request{
		Question: withReadEffects(readQuestion(query, key, recurse), query, key, recurse), Query: query,
		serve: func(s *server, r request, respond responder) { s.readKeys(r, key, recurse, respond) },
	})
	// Consul's client leaves out the body when a read of keys fails.
	if status := (client.StatusError{}); errors.As(err, &status) {
		err = client.StatusError{Code: status.Code}
	}
	return answer.pairs, answer.meta, err
}

func (c *connection) Write(datacenter string, w client.Write) (bool, error) {
	method := "Put"
	if w.Delete {
		method, w.Key = "Delete", strings.TrimPrefix(w.Key, "/")
	}
	switch {
	case strings.HasPrefix(w.Key, "/") && !w.Delete:
		return false, fmt.Errorf("Invalid key. Key must not begin with a '/': %s", w.Key) //nolint:staticcheck // Consul's text.
	case w.Key == "" && !w.Recurse:
		return false, client.StatusError{Code: badRequest, Body: "Missing key name"}
	case isUnclean(w.Key): // it is redirected, and the client does not follow as a write
		return false, fmt.Errorf("%w ()", client.StatusError{Code: notFound})
	case len(w.Value) > maxValueBytes:
		return false, client.StatusError{Code: tooLarge, Body: fmt.Sprintf("Request body(%d bytes) too large, max size: %d bytes. "+
			"See https://www.consul.io/docs/agent/options.html#kv_max_value_size.", len(w.Value), maxValueBytes)}
	}
	answer, err := rpc[written](c, method+" /v1/kv/"+w.Key, request{
		Question: withWriteEffects(writeQuestion(w), w), Query: client.Query{Datacenter: datacenter},
		serve: guarded(func(s *server, r request, respond responder) { s.propose(command{Request: r.id, Write: &w}, respond) }),
	})
	return answer.ok, err
}

// isUnclean reports whether Go's HTTP server would redirect a key's URL to a tidier one.
func isUnclean(key string) bool {
	return strings.Contains(key, "//") || slices.ContainsFunc(strings.Split(key, "/"), func(part string) bool { return part == "." || part == ".." })
}

func (c *connection) Datacenters() ([]string, error) {
	return call[[]string](c, "Get /v1/catalog/datacenters", about(member.Read, "datacenters"), func(s *server, _ uint64, respond responder) {
		respond(s.datacenters(), nil)
	})
}

func (c *connection) Members(wan bool) ([]client.GossipMember, error) {
	return call[[]client.GossipMember](c, "Get /v1/agent/members", about(member.Read, "members"), func(s *server, _ uint64, respond responder) {
		switch err := s.authorize(c.token); {
		case err == nil:
			respond(s.members(wan), nil)
		case errors.Is(err, errDenied): // filtered, like any listing
			respond(nil, nil)
		default:
			respond(nil, err)
		}
	})
}

func (c *connection) Join(address string, wan bool) error {
	return c.local("Put /v1/agent/join/"+address, "join", func(s *server, respond responder) { respond(nil, s.join(address, wan)) })
}

func (c *connection) Leave() error {
	return c.local("Put /v1/agent/leave", "leave", func(s *server, respond responder) { s.leave(func() { respond(nil, nil) }) })
}

func (c *connection) ForceLeave(node string, prune bool) error {
	return c.local("Put /v1/agent/force-leave/"+node, "force-leave", func(s *server, respond responder) {
		respond(nil, s.forceLeave(node, prune))
	})
}

func (c *connection) Peers(query client.Query) ([]client.Peer, error) {
	return rpc[[]client.Peer](c, "Get /v1/operator/raft/configuration", request{
		Question: about(member.Read, "list-peers"), Query: query,
		serve: guarded(func(s *server, _ request, respond responder) { respond(s.peers(), nil) }),
	})
}

func (c *connection) RemovePeer(datacenter, id, address string) error {
	_, err := rpc[any](c, "Delete /v1/operator/raft/peer", request{
		Question: about(member.Change, "remove-peer"), Query: client.Query{Datacenter: datacenter},
		serve: guarded(func(s *server, _ request, respond responder) { s.removePeer(id, address, respond) }),
	})
	return err
}

func (c *connection) Save(query client.Query) (client.Backup, error) {
	return rpc[client.Backup](c, "Get /v1/snapshot", request{
		Question: about(member.Read, "snapshot"), Query: query,
		serve: guarded(func(s *server, r request, respond responder) {
			index, term := s.node.Applier.Applied()
			s.node.Bus().Emit(trace.Backup{Cluster: s.node.Group.Name, ID: r.id, Index: index})
			respond(s.store.backup(index, term), nil)
		}),
	})
}

func (c *connection) Restore(datacenter string, backup client.Backup) error {
	question := about(member.Write, "restore")
	question.May.Restores = true
	_, err := rpc[written](c, "Put /v1/snapshot", request{
		Question: question, Query: client.Query{Datacenter: datacenter},
		serve: guarded(func(s *server, r request, respond responder) {
			s.propose(command{Request: r.id, Restore: &backup}, respond)
		}),
	})
	return err
}
