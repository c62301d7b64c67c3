package differential

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"raftarium/engine/internal/auth"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/rpcerr"
	"raftarium/engine/internal/sim"
)

var (
	users     = []string{auth.Root, "ana", "bo", "cy"}
	roles     = []string{auth.Root, "app", "ops", "audit"}
	passwords = []string{"one", "two", strings.Repeat("x", 72), strings.Repeat("x", 73), ""}
)

// accounts is what the generator has seen of the auth store. A sequence without users has none.
type accounts struct {
	enabled   bool
	passwords map[string]string
	// granted are the ranges that have ever been granted, to whichever role.
	granted []mvcc.Span
	// turnedAway is the sender of the previous request, if a new token could help.
	turnedAway string
	// lockedOut is the user whose login has just failed.
	lockedOut string
	// sender is that of the request that is being drawn.
	sender string
}

func (a *accounts) observe(r request, reply answer) {
	a.turnedAway, a.lockedOut = "", ""
	if reply.Error == rpcerr.ErrAuthFailed.Error() {
		a.lockedOut = r.sender
	}
	if reply.Error == rpcerr.ErrInvalidAuthToken.Error() || reply.Error == rpcerr.ErrUserEmpty.Error() {
		a.turnedAway = r.sender
	}
	change, isChange := r.arguments.(shownRequest)
	if !isChange || reply.Error != "" {
		return
	}
	switch change.Verb {
	case auth.Enable, auth.Disable:
		a.enabled = change.Verb == auth.Enable
	case auth.AddUser, auth.ChangePassword:
		a.passwords[change.User] = change.Password
	case auth.DeleteUser:
		delete(a.passwords, change.User)
	case auth.GrantPermission:
		a.granted = append(a.granted, change.Permission.Span())
	default:
	}
}

// nextAsSomebody draws a request and its sender. The sender "" has no token.
func (g *generator) nextAsSomebody() (r request) {
	if user := g.accounts.turnedAway; user != "" && !g.oneIn(4) {
		return logIn(user, g.accounts.passwords[user])
	}
	if user := g.accounts.lockedOut; user != "" && g.oneIn(2) {
		mend := auth.Request{Verb: auth.AddUser, User: user, Password: passwords[0]}
		if _, exists := g.accounts.passwords[user]; exists {
			mend.Verb = auth.ChangePassword
		}
		r = manage(mend)
		r.sender = auth.Root
		return r
	}
	sender := pick(g, auth.Root, auth.Root, "ana", "ana", "ana", "bo", "bo", "bo", sometimes(g, 2, "cy"))
	g.accounts.sender = sender
	switch n := g.IntN(100); {
	case n < 3:
		user := pick(g, users...)
		return logIn(user, pick(g, g.accounts.passwords[user], pick(g, passwords...)))
	case n < 6:
		r = pick(g, status(), members(), alarms())
	case n < 35:
		r = manage(g.management())
		if !g.oneIn(5) {
			sender = auth.Root
		}
	default:
		r = g.nextAboutKeys()
	}
	r.sender = sender
	return r
}

// management draws more that adds than that takes away, so that users come to have rights.
func (g *generator) management() auth.Request {
	verbs := slices.Concat(
		slices.Repeat([]auth.Verb{auth.GrantPermission}, 14),
		slices.Repeat([]auth.Verb{auth.AddUser, auth.AddRole, auth.GrantRole, auth.GrantRole, auth.GetRole}, 4),
		slices.Repeat([]auth.Verb{auth.Enable, auth.RevokeRole, auth.RevokePermission, auth.GetUser}, 3),
		[]auth.Verb{auth.Status, auth.ListUsers, auth.ListRoles, auth.ChangePassword},
		[]auth.Verb{pick(g, auth.Disable, auth.DeleteUser, auth.DeleteRole)},
	)
	r := auth.Request{Verb: pick(g, verbs...), User: pick(g, users...), Role: pick(g, roles...)}
	switch {
	case g.oneIn(40):
		r.User, r.Role = pick(g, "", "ghost", r.User), pick(g, "", "ghost", r.Role)
	case r.Verb == auth.GrantRole && r.User == auth.Root:
		r.Role = auth.Root
	case r.Verb == auth.GrantRole && r.Role == auth.Root && !g.oneIn(8):
		r.Role = "app"
	}
	switch r.Verb {
	case auth.AddUser, auth.ChangePassword:
		r.Password, r.NoPassword = pick(g, passwords...), r.User == "cy" && g.oneIn(2)
		if r.User == auth.Root {
			// The sequence could not go on without root.
			r.Password = pick(g, passwords[:2]...)
		}
	case auth.GrantPermission, auth.RevokePermission:
		r.Permission = g.permission(r.Verb)
	default:
	}
	return r
}

func (g *generator) permission(verb auth.Verb) *auth.Permission {
	if verb == auth.GrantPermission && g.oneIn(50) {
		return nil
	}
	key := g.key()
	span := pick(g, mvcc.Span{Key: key}, mvcc.Span{Key: key, End: g.key()}, mvcc.Prefix(key), g.anySpan(1))
	if len(g.accounts.granted) > 0 && (verb == auth.RevokePermission || g.oneIn(6)) {
		span = pick(g, g.accounts.granted...)
	}
	return &auth.Permission{Access: pick(g, auth.Read, auth.Write, auth.ReadWrite), Key: span.Key, End: span.End}
}

// isJudgedByChance reports whether etcd's verdict on a span would depend on the shape of its interval tree.
// It does for a span that ends before it starts, unless the sender is root.
func (a *accounts) isJudgedByChance(span mvcc.Span) bool {
	isEmpty := span.End != "" && span.End != mvcc.Unbounded && span.End <= span.Key
	return a != nil && a.enabled && a.sender != auth.Root && isEmpty
}

// shownRequest has the password in its JSON, for the report of a difference.
type shownRequest struct {
	auth.Request
	Password string `json:",omitempty"`
}

func manage(r auth.Request) request {
	send := func(s server) (client.Header, any, error) {
		reply, err := s.Auth(r)
		return reply.Header, reply.Answer, err
	}
	return request{kind: string(r.Verb), arguments: shownRequest{r, r.Password}, send: send}
}

// issued is the body of the answer to a login. The two servers' tokens differ, so they are not compared.
type issued struct{ token string }

func logIn(user, password string) request {
	send := func(s server) (client.Header, any, error) {
		reply, err := s.LogIn(user, password)
		return reply.Header, issued{reply.Token}, err
	}
	return request{kind: "log in", arguments: []string{user, password}, sender: user, send: send}
}

// These three compare only who may ask, since the answers describe two different clusters.

func status() request {
	return request{kind: "status", send: func(s server) (client.Header, any, error) {
		status, err := s.Status(sim.Forever)
		return status.Header, nil, err
	}}
}

func members() request {
	return request{kind: "members", send: func(s server) (client.Header, any, error) {
		list, err := s.Members(sim.Forever, false)
		return list.Header, nil, err
	}}
}

func alarms() request {
	return request{kind: "alarms", send: func(s server) (client.Header, any, error) {
		list, err := s.Alarms(sim.Forever)
		return list.Header, nil, err
	}}
}

// checkReach fails a whole sequence with users if it never got far enough to compare their rights.
func checkReach(outcomes map[string]int) (err error) {
	denied := " " + rpcerr.ErrPermissionDenied.Error()
	for _, kind := range []string{"put", "range", "txn"} {
		for _, outcome := range []string{kind + " by a user", kind + " by a user" + denied} {
			if outcomes[outcome] == 0 {
				err = errors.Join(err, fmt.Errorf("the sequence never had the outcome %q", outcome))
			}
		}
	}
	return err
}
