package etcd

import (
	"errors"
	"time"

	"raftarium/engine/internal/bug"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/rpcerr"
)

// port is a member's client port, through all the lives of its process.
type port struct{ member *member.Member }

// Servers lists the client ports of every etcd member of a run.
func Servers(world *member.World) []client.EtcdServer {
	members := world.MembersOf(Product)
	servers := make([]client.EtcdServer, len(members))
	for i, m := range members {
		servers[i] = port{m}
	}
	return servers
}

func (p port) Host() client.Host {
	return client.Host{Name: p.member.Name, Address: p.member.Address, Cluster: p.member.Group.Name}
}

func (p port) RechecksLocks() bool { return !p.member.Bugs[bug.SkipLockRecheck] }

func (p port) Probe(request client.EtcdRequest) error {
	s := serving(p.member)
	if s == nil {
		return rpcerr.ErrConnectionRefused
	}
	return s.admit(request)
}

func (p port) Call(caller client.Caller, deadline time.Duration, request client.EtcdRequest) (any, error) {
	s := serving(p.member)
	if s == nil {
		return nil, rpcerr.ErrConnectionRefused
	}
	serve := func(call *member.Call) { s.serve(call, request) }
	reply, err := p.member.Call(member.Caller(caller), s.infoOf(caller, request), deadline, serve)
	return reply, withCode(err)
}

func (p port) Watch(caller client.Caller, request client.WatchStreamRequest) (client.WatchStream, error) {
	s := serving(p.member)
	if s == nil {
		return nil, rpcerr.ErrConnectionRefused
	}
	serve := func(stream *watchWire) member.StreamHandler[watchRequest] { return s.watches.open(stream, request) }
	stream := member.OpenStream(p.member, member.Caller(caller), s.infoOf(caller, request), serve)
	return &clientStream{wire: stream, node: s.node, client: caller.Name}, nil
}

// withCode gives gRPC's codes to the ways in which a call gets no answer.
func withCode(err error) error {
	switch {
	case errors.Is(err, member.ErrDeadline):
		return rpcerr.ErrDeadline
	case errors.Is(err, member.ErrConnectionLost):
		return rpcerr.ErrConnectionLost
	default:
		return err
	}
}
