package etcd

import (
	"errors"
	"time"

	"raftarium/engine/internal/bug"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/rpcerr"
)

// port is a member's client port as one client has it, through all the lives of the member's process.
type port struct {
	// seat is the member that is expected there. It is nil if no member has that address.
	seat *seat
	// route is nil for the simulator's own clients, which reach the seat directly.
	route *route
	// owner is set where a server is its own client, as its gateway is. That client is paused along with it.
	owner *server
}

// connect returns the server that would take a request now, and the name in the client's certificate, if any.
func (p port) connect() (s *server, commonName string, err error) {
	if p.route != nil {
		return p.route.connect()
	}
	if s := p.owner; s != nil && s.node.Alive() && s.node.Status() == member.Paused {
		return s, "", nil
	}
	if s := serving(p.seat.Member); s != nil {
		return s, "", nil
	}
	return nil, "", rpcerr.ErrConnectionRefused
}

func (p port) Host() client.Host {
	if p.seat == nil {
		return client.Host{}
	}
	return client.Host{Name: p.seat.Name, Address: p.seat.Address, Cluster: p.seat.Group.Name}
}

func (p port) RechecksLocks() bool { return p.seat == nil || !p.seat.Bugs[bug.SkipLockRecheck] }

func (p port) Probe(request client.EtcdRequest) error {
	s, _, err := p.connect()
	if err != nil {
		return err
	}
	return s.admit(request)
}

func (p port) Call(caller client.Caller, deadline time.Duration, request client.EtcdRequest) (any, error) {
	s, commonName, err := p.connect()
	if err != nil {
		return nil, err
	}
	start, from := caller.Task.Now(), s.credentialsOf(caller.Credentials, commonName)
	viaGateway := caller.ViaGateway
	serve := func(call *member.Call) {
		s.serve(call, from, request)
		if viaGateway {
			s.endInTime(call, request)
		}
	}
	info := s.infoOf(caller, from, request)
	// The request is counted even if its client is killed while it waits.
	ending := errCanceled
	defer func() { s.meters.countRequest(request, info.Intent, ending) }()
	reply, err := s.node.Call(callerOf(caller), info, deadline, serve)
	err = withCode(err)
	ending = err
	if took := caller.Task.Now() - start; took > min(s.options.WarnApply, s.options.WarnRequest) {
		s.noteSlowRequest(request, took, err)
	}
	return reply, err
}

func (p port) Watch(caller client.Caller, request client.WatchStreamRequest) (client.WatchStream, error) {
	s, commonName, err := p.connect()
	if err != nil {
		return nil, err
	}
	from := s.credentialsOf(caller.Credentials, commonName)
	serve := func(stream *watchWire) member.StreamHandler[watchRequest] {
		return s.watches.open(stream, from, request)
	}
	stream := member.OpenStream(s.node.Member, callerOf(caller), s.infoOf(caller, from, request), serve)
	return &clientStream{wire: stream, node: s.node, client: caller.Name}, nil
}

func callerOf(caller client.Caller) member.Caller {
	return member.Caller{Task: caller.Task, Name: caller.Name, IsExternal: caller.IsExternal}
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
