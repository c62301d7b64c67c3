package etcd

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/mvcc"
)

// gRPC waits this long before it dials again, and 1.6 times longer after each failure.
const (
	firstRedial = time.Second
	lastRedial  = 2 * time.Minute
)

var errConnectionLost = errors.New("rpc error: code = Unavailable desc = error reading from server: EOF")

type connection struct {
	caller    member.Caller
	endpoints []string
	members   []*member.Member // those of the endpoints at which a machine exists
}

// Dial connects a client to endpoints. With none, it talks to the first etcd member of the run.
func Dial(world *member.World, caller member.Caller, endpoints []string) (client.Etcd, error) {
	all, c := world.MembersOf(Product), &connection{caller: caller}
	if len(endpoints) == 0 {
		endpoints = []string{all[0].Address}
	}
	for _, endpoint := range endpoints {
		if strings.HasPrefix(endpoint, "https://") {
			return nil, fmt.Errorf("endpoint %s needs TLS, which Raftarium does not model; use http://", endpoint)
		}
		address := strings.TrimSuffix(strings.TrimPrefix(endpoint, "http://"), "/")
		host, port, _ := strings.Cut(address, ":")
		if host == "localhost" || host == "" || host == "0.0.0.0" {
			address = "127.0.0.1:" + port
		}
		at := slices.IndexFunc(all, func(m *member.Member) bool {
			return m.Address == address || m.Name == host && (port == "" || strings.HasSuffix(m.Address, ":"+port))
		})
		if _, err := strconv.ParseUint(port, 10, 16); err != nil {
			if at < 0 {
				return nil, fmt.Errorf("endpoint %q is neither HOST:PORT nor the name of an etcd member", endpoint)
			}
			endpoint = all[at].Address
		}
		c.endpoints = append(c.endpoints, endpoint)
		if at >= 0 {
			c.members = append(c.members, all[at])
		}
	}
	return c, nil
}

func (c *connection) Endpoints() []string { return c.endpoints }

// request is one RPC. A repeatable one goes again if its connection breaks.
type request struct {
	label      string
	repeatable bool
	serve      func(*server, *member.Call)
}

func send[T any](c *connection, deadline time.Duration, r request) (T, error) {
	var none T
	for {
		s := c.connect(deadline)
		if s == nil {
			return none, member.ErrDeadline
		}
		value, err := s.node.Call(c.caller, r.label, deadline, func(call *member.Call) { r.serve(s, call) })
		switch {
		case err == nil:
			return value.(T), nil
		case !errors.Is(err, member.ErrConnectionLost):
			return none, err
		case !r.repeatable:
			return none, errConnectionLost
		}
	}
}

// connect waits for the first endpoint that takes a connection, or returns nil at the deadline.
func (c *connection) connect(deadline time.Duration) *server {
	task := c.caller.Task
	for wait := firstRedial; task.Now() < deadline; wait = min(wait*8/5, lastRedial) {
		for _, m := range c.members {
			if s := serving(m); s != nil {
				return s
			}
		}
		task.Sleep(min(wait, deadline-task.Now()))
	}
	return nil
}

func (c *connection) Do(deadline time.Duration, op mvcc.Op) (client.Header, mvcc.Result, error) {
	r, err := send[reply](c, deadline, request{label(op), op.Range != nil, func(s *server, call *member.Call) { s.do(call, op) }})
	return r.header, r.result, err
}

func (c *connection) Compact(deadline time.Duration, revision int64) (client.Header, error) {
	r, err := send[reply](c, deadline, request{"compact", false, func(s *server, call *member.Call) {
		s.propose(call, command{Compact: &revision})
	}})
	return r.header, err
}

func (c *connection) Alarms(deadline time.Duration) (client.Header, error) {
	r, err := send[reply](c, deadline, request{"alarm list", true, func(s *server, call *member.Call) {
		s.propose(call, command{ListAlarms: true})
	}})
	return r.header, err
}

func (c *connection) Status(deadline time.Duration) (client.Status, error) {
	return send[client.Status](c, deadline, request{"status", true, func(s *server, call *member.Call) {
		call.Answer(s.status(), nil)
	}})
}

func (c *connection) HashKV(deadline time.Duration, revision int64) (client.HashKV, error) {
	return send[client.HashKV](c, deadline, request{"hashkv", true, func(s *server, call *member.Call) {
		call.Answer(s.hashKV(revision))
	}})
}

func (c *connection) Members(deadline time.Duration, serializable bool) (client.Members, error) {
	return send[client.Members](c, deadline, request{"member list", true, func(s *server, call *member.Call) {
		s.read(call, serializable, func() { call.Answer(s.members(), nil) })
	}})
}
