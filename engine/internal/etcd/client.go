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
	"raftarium/engine/internal/refusal"
	"raftarium/engine/trace"
)

// gRPC waits this long before it dials again, and 1.6 times longer after each failure.
const (
	firstRedial = time.Second
	lastRedial  = 2 * time.Minute
	// The client's own limit on a request, and roughly what framing adds.
	maxClientBytes      = 2 << 20
	clientOverheadBytes = 7
)

var errConnectionLost = errors.New("rpc error: code = Unavailable desc = error reading from server: EOF")

type connection struct {
	world     *member.World
	caller    member.Caller
	endpoints []string
	members   []*member.Member // those of the endpoints at which a machine exists
}

// Dial connects a client to endpoints. With none, it talks to the first etcd member of the run.
func Dial(world *member.World, caller member.Caller, endpoints []string) (client.Etcd, error) {
	all, c := world.MembersOf(Product), &connection{world: world, caller: caller}
	if len(endpoints) == 0 {
		endpoints = []string{all[0].Address}
	}
	c.endpoints, c.members = make([]string, 0, len(endpoints)), make([]*member.Member, 0, len(endpoints))
	for _, endpoint := range endpoints {
		// A load dials by name for every request.
		if at := slices.IndexFunc(all, func(m *member.Member) bool { return m.Name == endpoint }); at >= 0 {
			c.endpoints, c.members = append(c.endpoints, all[at].Address), append(c.members, all[at])
			continue
		}
		if strings.HasPrefix(endpoint, "https://") {
			return nil, refusal.Errorf("endpoint %s needs TLS, which Raftarium does not model; use http://", endpoint)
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
				return nil, refusal.Errorf("endpoint %q is neither HOST:PORT nor the name of an etcd member", endpoint)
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

// DialAny is Dial for a program that, like the real client, uses whichever endpoint happens to
// connect first. The seed decides the order in which it tries them.
func DialAny(world *member.World, caller member.Caller, endpoints []string) (client.Etcd, error) {
	etcd, err := Dial(world, caller, endpoints)
	if err != nil {
		return nil, err
	}
	members, random := etcd.(*connection).members, world.Random.Stream("endpoints "+caller.Name)
	for i := len(members) - 1; i > 0; i-- {
		j := random.Below(i + 1)
		members[i], members[j] = members[j], members[i]
	}
	return etcd, nil
}

func (c *connection) Endpoints() []string { return c.endpoints }

// request is one RPC. A repeatable one goes again if its connection breaks.
type request struct {
	member.Question
	repeatable bool
	learner    bool // a learner may answer it
	serve      func(*server, *member.Call)
}

func send[T any](c *connection, deadline time.Duration, r request) (T, error) {
	var none T
	r.Background = r.Background || c.caller.Name != commandLine
	for {
		s := c.connect(deadline, r.learner)
		if s == nil {
			return none, member.ErrDeadline
		}
		value, err := s.node.Call(c.caller, r.Question, deadline, func(call *member.Call) {
			if s.isLearner() && !r.learner {
				call.Answer(nil, errLearner)
			} else {
				r.serve(s, call)
			}
		})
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
// Given several, the real client tries the next when a learner turns it away.
func (c *connection) connect(deadline time.Duration, learnerWillDo bool) *server {
	task := c.caller.Task
	for wait := firstRedial; task.Now() < deadline; wait = min(wait*8/5, lastRedial) {
		var learner *server
		for _, m := range c.members {
			if s := serving(m); s != nil && (learnerWillDo || !s.isLearner()) {
				return s
			} else if s != nil {
				learner = s
			}
		}
		if learner != nil {
			return learner
		}
		task.Sleep(min(wait, deadline-task.Now()))
	}
	return nil
}

func (c *connection) Place() (member, cluster string) {
	if len(c.members) == 0 {
		return "", ""
	}
	return c.members[0].Name, c.members[0].Group.Name
}

func (c *connection) Do(deadline time.Duration, op mvcc.Op) (client.Header, mvcc.Result, error) {
	if size := payloadBytes(op) + clientOverheadBytes; size > maxClientBytes {
		return client.Header{}, mvcc.Result{}, fmt.Errorf("rpc error: code = ResourceExhausted desc = trying to send message larger than max (%d vs. %d)", size, maxClientBytes)
	}
	r, err := send[reply](c, deadline, request{
		Question: withEffects(questionOf(op), op), repeatable: op.Range != nil, learner: op.Range != nil && op.Range.Serializable && !op.Range.Stream,
		serve: func(s *server, call *member.Call) { s.do(call, op) },
	})
	return r.header, r.result, err
}

// commit sends a command through the log.
func (c *connection) commit(deadline time.Duration, label string, repeatable bool, entry command) (reply, error) {
	return send[reply](c, deadline, request{Question: about(member.Write, label), repeatable: repeatable, serve: func(s *server, call *member.Call) { s.propose(call, entry) }})
}

// ask has a member answer from what it knows.
func ask[T any](c *connection, deadline time.Duration, label string, learner bool, answer func(*server) (T, error)) (T, error) {
	return send[T](c, deadline, request{about(member.Read, label), true, learner, func(s *server, call *member.Call) { call.Answer(answer(s)) }})
}

func (c *connection) Compact(deadline time.Duration, revision int64) (client.Header, error) {
	r, err := c.commit(deadline, "compact", false, command{Compact: &revision})
	return r.header, err
}

func (c *connection) Alarms(deadline time.Duration) (client.Alarms, error) {
	r, err := c.commit(deadline, "alarm list", true, command{ListAlarms: true})
	return client.Alarms{Header: r.header, Alarms: r.alarms}, err
}

func (c *connection) Disarm(deadline time.Duration, alarm client.Alarm) (client.Header, error) {
	r, err := c.commit(deadline, "alarm disarm", true, command{Alarm: &alarm, Disarm: true})
	return r.header, err
}

func (c *connection) Status(deadline time.Duration) (client.Status, error) {
	return ask(c, deadline, "status", true, (*server).status)
}

func (c *connection) HashKV(deadline time.Duration, revision int64) (client.HashKV, error) {
	return ask(c, deadline, "hashkv", false, func(s *server) (client.HashKV, error) { return s.hashKV(revision) })
}

func (c *connection) Defragment(deadline time.Duration) error {
	_, err := send[client.Header](c, deadline, request{about(member.Change, "defrag"), true, false, (*server).defragment})
	return err
}

func (c *connection) Snapshot(deadline time.Duration) (client.Snapshot, error) {
	return ask(c, deadline, "snapshot", true, (*server).snapshot)
}

func (c *connection) Members(deadline time.Duration, serializable bool) (client.Members, error) {
	return send[client.Members](c, deadline, request{about(member.Read, "member list"), true, false, func(s *server, call *member.Call) {
		// A server before 3.5 always answers from its own memory.
		local := serializable || seriesOf(s.node.Version) < "3.5"
		s.read(call, local, func() { call.Answer(s.memberList(), nil) })
	}})
}

func (c *connection) ChangeMember(deadline time.Duration, change client.MemberChange) (client.Members, error) {
	return send[client.Members](c, deadline, request{about(member.Change, "member "+change.Verb), false, false, func(s *server, call *member.Call) {
		s.changeMember(call, change)
	}})
}

func (c *connection) MoveLeader(deadline time.Duration, to uint64) (client.Header, error) {
	return send[client.Header](c, deadline, request{about(member.Change, "move-leader"), true, false, func(s *server, call *member.Call) { s.moveLeader(call, to) }})
}

func (c *connection) Grant(deadline time.Duration, id, ttl int64) (client.Lease, error) {
	var lease client.Lease
	question := about(member.Write, "lease grant")
	question.Did = func(any) trace.Effect { return promiseOf(lease) }
	r, err := send[reply](c, deadline, request{question, true, false, func(s *server, call *member.Call) {
		if lease = s.newLease(id, ttl, call.ID); ttl > maxLeaseTTL {
			call.Answer(nil, errLeaseTTL)
		}
		s.propose(call, command{Grant: &client.Lease{ID: lease.ID, TTL: lease.TTL}})
	}})
	lease.Header = r.header
	return lease, err
}

func (c *connection) Revoke(deadline time.Duration, id int64) (client.Header, error) {
	question := about(member.Write, "lease revoke")
	question.May.Revokes = leaseName(id)
	r, err := send[reply](c, deadline, request{question, true, false, func(s *server, call *member.Call) { s.propose(call, command{Revoke: &id}) }})
	return r.header, err
}

func (c *connection) KeepAlive(deadline time.Duration, id int64) (client.Lease, error) {
	question := member.Question{Label: "keep-alive", Intent: member.Change, Background: true}
	question.Did = func(answer any) trace.Effect { return promiseOf(answer.(client.Lease)) }
	return c.askLessor(deadline, question, id, (*server).renew)
}

func (c *connection) TimeToLive(deadline time.Duration, id int64) (client.Lease, error) {
	return c.askLessor(deadline, about(member.Read, "timetolive"), id, (*server).timeToLive)
}

// askLessor goes to the leader, which alone runs the leases' clocks.
func (c *connection) askLessor(deadline time.Duration, question member.Question, id int64, answer func(*server, int64) (client.Lease, error)) (client.Lease, error) {
	var header client.Header
	lease, err := send[client.Lease](c, deadline, request{question, true, false, func(s *server, call *member.Call) {
		header = s.header()
		s.atLeader(call, question.Label, func(leader *server, respond func(any, error)) {
			if leader.expiries != nil {
				lease, err := answer(leader, id)
				lease.Header = leader.header() // for the checks; the client gets its own member's
				respond(lease, err)
			}
		})
	}})
	lease.Header = header
	return lease, err
}

func (c *connection) Leases(deadline time.Duration) (client.Header, []int64, error) {
	var ids []int64
	header, err := ask(c, deadline, "lease list", false, func(s *server) (client.Header, error) {
		ids = s.store.Leases()
		return s.header(), nil
	})
	return header, ids, err
}
