package consul

import (
	"cmp"
	"errors"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/member"
)

// request is a request on its way to the server that can answer it.
type request struct {
	id uint64
	// origin is empty for a client's request.
	origin origin
	token  string
	body   client.ConsulRequest
	// Query says where the request goes, and which servers may answer it.
	client.Query
	label  string
	intent member.Intent
}

func newRequest(id uint64, token string, body client.ConsulRequest) request {
	r := request{id: id, token: token, body: body, Query: queryOf(body)}
	r.intent, r.label = labelOf(body)
	return r
}

func (r request) isRead() bool { return r.intent == member.Read || r.intent == member.Wait }

// traceID is the request's ID in the trace, which has only those of clients.
func (r request) traceID() uint64 {
	if r.origin != "" {
		return 0
	}
	return r.id
}

// responder takes the reply that a request names. The reply to a write is inside a value of type written.
type responder func(value any, err error)

func queryOf(body client.ConsulRequest) client.Query {
	if routed, ok := body.(client.ServerRequest); ok {
		return routed.Route()
	}
	return client.Query{}
}

// serve answers the requests that are about the agent itself, and routes the others.
func (a *agent) serve(r request, respond responder) {
	switch body := r.body.(type) {
	case client.CreateSessionRequest:
		if !body.IsNodeGiven {
			body.Session.Node = cmp.Or(body.Session.Node, a.config.NodeName)
		}
		r.body = body
		a.dispatch(r, respond)
	case client.ServerRequest, client.DatacentersRequest:
		a.dispatch(r, respond)
	default:
		switch err := a.authorize(r.token); {
		case errors.Is(err, errDenied) && emptyListing(body) != nil:
			respond(emptyListing(body), nil)
		case err != nil:
			respond(nil, err)
		default:
			a.serveOwn(r, respond)
		}
	}
}

// emptyListing is nil for a request that is no listing. One that is, is filtered and not denied, and nothing is left.
func emptyListing(body client.ConsulRequest) any {
	switch body.(type) {
	case client.GossipMembersRequest:
		return []client.GossipMember{}
	case client.OwnServicesRequest:
		return []consuldb.Service{}
	case client.OwnChecksRequest:
		return []consuldb.Check{}
	default:
		return nil
	}
}

func (a *agent) serveOwn(r request, respond responder) {
	switch body := r.body.(type) {
	case client.GossipMembersRequest:
		respond(a.pool(body.WAN).list(), nil)
	case client.JoinRequest:
		_, err := a.pool(body.WAN).join([]string{body.Address})
		respond(client.NoContent{}, err)
	case client.LeaveRequest:
		a.leave(func() { respond(client.NoContent{}, nil) })
	case client.ForceLeaveRequest:
		respond(client.NoContent{}, a.forceLeave(body.Node, body.Prune))
	case client.SelfRequest:
		respond(a.self(), nil)
	case client.ReloadRequest:
		a.log("INFO", "", "Caught: signal=hangup")
		respond(client.NoContent{}, a.reload())
	default:
		a.local.Answer(body, respond)
		a.reportServices()
	}
}

// askServers makes a request of the agent's own, with no client behind it.
func (a *agent) askServers(body client.ConsulRequest, respond func(reply any, err error)) {
	r := newRequest(a.fleet.world.NextID(), a.options.ACLToken, body)
	r.origin = fromAntiEntropy
	a.dispatch(r, func(value any, err error) {
		if w, ok := value.(written); ok {
			value = w.reply
		}
		respond(value, err)
	})
}
