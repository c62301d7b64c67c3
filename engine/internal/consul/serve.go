package consul

import (
	"errors"
	"fmt"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
	"raftarium/engine/trace"
)

// request is a client's request on its way to the server that can answer it.
type request struct {
	id    uint64
	token string
	body  client.ConsulRequest
	// Query says where the request goes, and which servers may answer it.
	client.Query
	label  string
	intent member.Intent
}

func (r request) isRead() bool { return r.intent == member.Read || r.intent == member.Wait }

// responder takes the reply that a request names. The reply to a write is inside a value of type written.
type responder func(value any, err error)

func queryOf(body client.ConsulRequest) client.Query {
	switch r := body.(type) {
	case client.ReadRequest:
		return r.Query
	case client.PeersRequest:
		return r.Query
	case client.SaveRequest:
		return r.Query
	case client.WriteRequest:
		return client.Query{Datacenter: r.Datacenter}
	case client.RemovePeerRequest:
		return client.Query{Datacenter: r.Datacenter}
	case client.RestoreRequest:
		return client.Query{Datacenter: r.Datacenter}
	default:
		return client.Query{}
	}
}

// serve answers the requests that are about the agent itself, and routes the others.
func (s *server) serve(r request, respond responder) {
	switch body := r.body.(type) {
	case client.DatacentersRequest:
		respond(s.datacenters(), nil)
	case client.GossipMembersRequest:
		err := s.authorize(r.token)
		if errors.Is(err, errDenied) {
			// A listing is not refused. It is filtered, and nothing is left.
			respond([]client.GossipMember(nil), nil)
		} else {
			respond(s.members(body.WAN), err)
		}
	case client.JoinRequest, client.LeaveRequest, client.ForceLeaveRequest:
		s.execute(r, respond)
	default:
		s.route(r, respond)
	}
}

// execute carries a request out at the server that it was routed to.
func (s *server) execute(r request, respond responder) {
	if read, ok := r.body.(client.ReadRequest); ok {
		s.readKeys(r, read.Key, read.Recurse, respond)
		return
	}
	if err := s.authorize(r.token); err != nil {
		respond(nil, err)
		return
	}
	switch body := r.body.(type) {
	case client.WriteRequest:
		s.propose(command{Request: r.id, Write: &body.Write}, respond)
	case client.RestoreRequest:
		s.propose(command{Request: r.id, Restore: &body.Backup}, respond)
	case client.SaveRequest:
		index, term := s.node.Applier.Applied()
		s.node.Bus().Emit(trace.Backup{Cluster: s.node.Group.Name, ID: r.id, Index: index})
		respond(s.store.backup(index, term), nil)
	case client.PeersRequest:
		respond(s.peers(), nil)
	case client.RemovePeerRequest:
		s.removePeer(body.ID, body.Address, respond)
	case client.JoinRequest:
		respond(client.NoContent{}, s.join(body.Address, body.WAN))
	case client.LeaveRequest:
		s.leave(func() { respond(client.NoContent{}, nil) })
	case client.ForceLeaveRequest:
		respond(client.NoContent{}, s.forceLeave(body.Node, body.Prune))
	default:
		respond(nil, fmt.Errorf("rpc: can't find method for a %T", body))
	}
}
