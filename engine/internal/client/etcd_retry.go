package client

import (
	"errors"
	"time"

	"raftarium/engine/internal/auth"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/rpcerr"
	"raftarium/engine/internal/sim"
)

const (
	// gRPC waits this long before it dials again, and 1.6 times longer after each failure.
	firstRedial = time.Second
	lastRedial  = 2 * time.Minute
	// The client has its own limit on a request. Framing adds roughly so many bytes to the keys and values.
	maxSendBytes = 2 << 20
	framingBytes = 7
)

// send makes a request of the first server that takes it. If the connection breaks, a repeatable request goes again.
// Any request goes again with a new token if its token or its auth revision was too old.
func send[Reply any](c *etcdClient, deadline time.Duration, request etcdRequest[Reply]) (Reply, error) {
	var none Reply
	for attempt := 1; ; attempt++ {
		server := c.connect(c.caller.Task, deadline, request)
		if server == nil {
			c.reportUnreachable(request)
			return none, rpcerr.ErrDeadline
		}
		reply, err := server.Call(c.caller, deadline, request)
		if err == nil {
			return reply.(Reply), nil
		}
		if attempt < maxAttempts && c.mendsByLogin(err) {
			if err := c.logIn(c.caller.Task, deadline); err != nil {
				return none, err
			}
			c.caller.Task.Sleep(retryBackoff)
		} else if !errors.Is(err, rpcerr.ErrConnectionLost) || !isRepeatable(request) {
			return none, err
		}
	}
}

func (c *etcdClient) reportUnreachable(request EtcdRequest) {
	for _, t := range c.targets {
		if err := t.Probe(request); err != nil && c.config.Unreachable != nil {
			c.config.Unreachable(t.endpoint, err)
		}
	}
}

// isRepeatable follows the real client, which sends at most once whatever could do harm a second time.
func isRepeatable(request EtcdRequest) bool {
	switch r := request.(type) {
	case KVRequest:
		return r.Op.Range != nil
	case AuthRequest:
		return r.Verb.IsQuery() && r.Verb != auth.Status
	case CompactRequest, MemberChangeRequest, AuthenticateRequest:
		return false
	default:
		return true
	}
}

// connect waits for the first server that would take a request, or returns nil at the deadline. Like the real
// client, it passes over a learner that would refuse the request, unless no other server is up.
func (c *etcdClient) connect(task *sim.Task, deadline time.Duration, request EtcdRequest) EtcdServer {
	for wait := firstRedial; task.Now() < deadline; wait = min(wait*8/5, lastRedial) {
		var learner EtcdServer
		for _, server := range c.targets {
			err := server.Probe(request)
			if err == nil {
				return c.withToken(server.EtcdServer)
			}
			if errors.Is(err, rpcerr.ErrNotSupportedForLearner) {
				learner = server.EtcdServer
			}
		}
		if learner != nil {
			return c.withToken(learner)
		}
		task.Sleep(min(wait, deadline-task.Now()))
	}
	return nil
}

func (c *etcdClient) Do(deadline time.Duration, op mvcc.Op) (Header, mvcc.Result, error) {
	if size := op.Size() + framingBytes; size > maxSendBytes {
		const format = "trying to send message larger than max (%d vs. %d)"
		return Header{}, mvcc.Result{}, rpcerr.Errorf(rpcerr.ResourceExhausted, format, size, maxSendBytes)
	}
	reply, err := send(c, deadline, KVRequest{Op: op})
	return reply.Header, reply.Result, err
}

func (c *etcdClient) Compact(deadline time.Duration, revision int64, physical bool) (Header, error) {
	return send(c, deadline, CompactRequest{Revision: revision, Physical: physical})
}

func (c *etcdClient) Alarms(deadline time.Duration) (Alarms, error) {
	return send(c, deadline, AlarmListRequest{})
}

func (c *etcdClient) Disarm(deadline time.Duration, alarm Alarm) (Header, error) {
	cleared, err := send(c, deadline, DisarmRequest{Alarm: alarm})
	return cleared.Header, err
}

func (c *etcdClient) Status(deadline time.Duration) (Status, error) {
	return send(c, deadline, StatusRequest{})
}

func (c *etcdClient) HashKV(deadline time.Duration, revision int64) (HashKV, error) {
	return send(c, deadline, HashKVRequest{Revision: revision})
}

func (c *etcdClient) Defragment(deadline time.Duration) error {
	_, err := send(c, deadline, DefragmentRequest{})
	return err
}

func (c *etcdClient) Snapshot(deadline time.Duration) (Snapshot, error) {
	snapshot, err := send(c, deadline, SnapshotRequest{})
	if rpcerr.WhyDenied(err) != "" {
		err = rpcerr.WithCode(err) // The real client passes on the error of this stream as it came.
	}
	return snapshot, err
}

func (c *etcdClient) Members(deadline time.Duration, serializable bool) (Members, error) {
	return send(c, deadline, MemberListRequest{Serializable: serializable})
}

func (c *etcdClient) ChangeMember(deadline time.Duration, change MemberChange) (Members, error) {
	return send(c, deadline, MemberChangeRequest{Change: change})
}

func (c *etcdClient) MoveLeader(deadline time.Duration, to uint64) (Header, error) {
	return send(c, deadline, MoveLeaderRequest{To: to})
}

func (c *etcdClient) Grant(deadline time.Duration, id, ttl int64) (Lease, error) {
	return send(c, deadline, GrantRequest{ID: id, TTL: ttl})
}

func (c *etcdClient) Revoke(deadline time.Duration, id int64) (Header, error) {
	return send(c, deadline, RevokeRequest{ID: id})
}

func (c *etcdClient) KeepAlive(deadline time.Duration, id int64) (Lease, error) {
	reply, err := send(c, deadline, KeepAliveRequest{ID: id})
	return reply.Lease, err
}

func (c *etcdClient) TimeToLive(deadline time.Duration, id int64) (Lease, error) {
	return send(c, deadline, TimeToLiveRequest{ID: id, Keys: true})
}

func (c *etcdClient) Leases(deadline time.Duration) (Header, []int64, error) {
	list, err := send(c, deadline, LeaseListRequest{})
	return list.Header, list.IDs, err
}
