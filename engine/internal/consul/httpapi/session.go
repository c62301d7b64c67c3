package httpapi

import (
	"encoding/json"
	"slices"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consuldb"
)

// A lock delay of fewer nanoseconds than this is taken to be in seconds.
const shortestLockDelay = 1000

type sessionBody struct {
	ID, Name                 string
	Node                     *string
	LockDelay                *duration
	Behavior                 behavior
	TTL                      string
	NodeChecks               []string
	ServiceChecks            []consuldb.ServiceCheck
	Checks                   []checkID
	CreateIndex, ModifyIndex uint64
}

// UnmarshalJSON passes over the fields that it does not know, as Consul does for a session.
func (b *sessionBody) UnmarshalJSON(text []byte) error {
	type lenient sessionBody
	return json.Unmarshal(text, (*lenient)(b))
}

func (e *exchange) createSession() (any, error) {
	session := client.NewSession()
	body := sessionBody{NodeChecks: session.NodeChecks, Checks: []checkID{consuldb.SerfCheckID}}
	if e.Body != "" {
		if err := e.decodeRequest(&body); err != nil {
			return nil, err
		}
	}
	if body.Node != nil {
		session.Node = *body.Node
	}
	if body.LockDelay != nil {
		session.LockDelay = time.Duration(*body.LockDelay)
		if session.LockDelay < shortestLockDelay {
			session.LockDelay *= time.Second
		}
	}
	session.Name, session.Behavior, session.TTL = body.Name, string(body.Behavior), body.TTL
	session.NodeChecks, session.ServiceChecks = body.NodeChecks, body.ServiceChecks
	// Checks and NodeChecks both have serfHealth by default, and emptying either one removes it from both.
	switch {
	case len(body.Checks) == 0:
		session.NodeChecks = []string{}
	case len(body.NodeChecks) > 0 && !slices.Equal(body.Checks, []checkID{consuldb.SerfCheckID}):
		session.Checks = each(body.Checks, func(id checkID) string { return string(id) })
	}
	request := client.CreateSessionRequest{Query: e.destination(), Session: session, IsNodeGiven: body.Node != nil}
	id, err := call[string](e, request)
	return struct{ ID string }{id}, err
}

func (e *exchange) destroySession() (any, error) {
	if e.name == "" {
		return nil, badRequest("Missing session")
	}
	return e.confirm(client.DestroySessionRequest{Query: e.destination(), ID: e.name})
}

func (e *exchange) renewSession() (any, error) {
	if _, err := e.namedRead("session"); err != nil {
		return nil, err
	}
	session, err := call[*consuldb.Session](e, client.RenewSessionRequest{Query: e.destination(), ID: e.name})
	if err == nil && session == nil {
		err = failure(client.StatusNotFound, "Session id '%s' not found", e.name)
	}
	return []*consuldb.Session{session}, err
}

func (e *exchange) sessionInfo() (any, error) {
	options, err := e.namedRead("session")
	if err != nil {
		return nil, err
	}
	return e.listSessions(client.SessionsRequest{Query: options.Query, ID: e.name})
}

func (e *exchange) sessionsOfNode() (any, error) {
	options, err := e.namedRead("node name")
	if err != nil {
		return nil, err
	}
	return e.listSessions(client.SessionsRequest{Query: options.Query, Node: e.name})
}

func (e *exchange) allSessions() (any, error) {
	options, err := e.readOptions()
	if err != nil {
		return nil, err
	}
	return e.listSessions(client.SessionsRequest{Query: options.Query})
}

func (e *exchange) listSessions(request client.SessionsRequest) (any, error) {
	reply, err := call[client.Indexed[[]consuldb.Session]](e, request)
	e.setMeta(reply.Meta)
	return orEmpty(reply.Value), err
}
