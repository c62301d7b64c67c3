package etcd

import (
	"cmp"
	"fmt"

	"raftarium/engine/internal/auth"
	"raftarium/engine/internal/bug"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/password"
	"raftarium/engine/internal/record"
	"raftarium/engine/internal/rpcerr"
	"raftarium/engine/trace"
)

var errNoAuthStatus = rpcerr.Errorf(rpcerr.Unimplemented, "unknown method AuthStatus for service etcdserverpb.Auth")

// manage proposes a request to the auth store. Whether the sender may make it is decided when it is applied.
func (s *server) manage(call *member.Call, from credentials, r auth.Request) {
	switch {
	case r.Verb == auth.Status && !s.authRules.hasStatus:
		call.Answer(nil, errNoAuthStatus)
	case len(r.Password) > password.SignificantBytes && !r.NoPassword && s.authRules.limitsPasswords:
		call.Answer(nil, rpcerr.ErrPasswordTooLong)
	case r.Size() > int(s.options.MaxRequestBytes):
		call.Answer(nil, rpcerr.ErrRequestTooLarge)
	default:
		s.proposeFor(call, from, command{Auth: new(r.Hashed(&s.cluster.fleet.Passwords))})
	}
}

func (s *server) applyAuth(r auth.Request) applied {
	if r.Verb.IsQuery() {
		answer, err := s.auth.Query(r)
		if r.Verb == auth.GetRole && r.Role == auth.Root && s.authRules.listsRootPermission {
			answer.Permissions = []auth.Permission{{Access: auth.ReadWrite, End: mvcc.Unbounded}}
		}
		return applied{reply: client.AuthReply{Header: s.header(), Answer: answer}, err: err}
	}
	if r.Verb == auth.GrantPermission && r.Permission != nil && !r.Permission.HasKeys() && s.authRules.vetsRanges {
		return applied{err: rpcerr.ErrInvalidAuthMgmt}
	}
	changed, err := s.auth.Change(r)
	if changed {
		endsUsers := r.Verb == auth.DeleteUser || r.Verb == auth.ChangePassword
		if endsUsers || r.Verb == auth.Disable {
			s.tokens.forget(func(t token) bool { return !endsUsers || t.user == r.User })
		}
		// As in etcd, the two changes that can alter no user's permissions leave the cache alone.
		if r.Verb != auth.AddRole && r.Verb != auth.Disable {
			s.permissions = s.auth.BuildCache()
		}
		s.logAuthChange(r)
	}
	return applied{changed: changed, reply: client.AuthReply{Header: s.header()}, err: err}
}

// recoverPermissions follows each replacement of the store. Under etcd-14571, only a start builds the cache.
func (s *server) recoverPermissions() {
	if !s.node.Bugs[bug.KeepPermissionCache] {
		s.permissions = s.auth.BuildCache()
	}
}

// UsersAndRoles reads the names from the first of some members that is up. It makes no request, and is for completion.
func UsersAndRoles(members []*member.Member) auth.Answer {
	for _, m := range members {
		if s := serving(m); s != nil {
			users, _ := s.auth.Query(auth.Request{Verb: auth.ListUsers}) // A list cannot fail.
			roles, _ := s.auth.Query(auth.Request{Verb: auth.ListRoles})
			return auth.Answer{Users: users.Users, Roles: roles.Roles}
		}
	}
	return auth.Answer{}
}

// authLogLines are etcd's.
var authLogLines = map[auth.Verb]string{
	auth.Enable: "enabled authentication", auth.Disable: "disabled authentication",
	auth.AddUser: "added a user", auth.DeleteUser: "deleted a user",
	auth.ChangePassword: "changed a password of a user",
	auth.GrantRole:      "granted a role to a user", auth.RevokeRole: "revoked a role from a user",
	auth.AddRole: "created a role", auth.DeleteRole: "deleted a role",
	auth.GrantPermission:  "granted/updated a permission to a user",
	auth.RevokePermission: "revoked a permission on range",
}

func (s *server) logAuthChange(r auth.Request) {
	var fields []any
	if r.User != "" {
		fields = append(fields, "user-name", r.User)
	}
	if r.Role != "" {
		fields = append(fields, "role-name", r.Role)
	}
	s.log.info(authLogLines[r.Verb], fields...)
}

// describeAuth labels an entry for the auth store.
func describeAuth(event *trace.Entry, r auth.Request) {
	event.Kind, event.Label, event.Text = "auth change", string(r.Verb), showAuth(r)
	if r.Verb.IsQuery() {
		event.Kind = "auth query"
		event.Text += " etcd sends even this through the log."
	}
}

// showAuth puts a request into a sentence, which never has its password.
func showAuth(r auth.Request) string {
	user, role := showName(r.User), showName(r.Role)
	permission := cmp.Or(r.Permission, &auth.Permission{})
	switch r.Verb {
	case auth.Enable:
		return "Turn authentication on."
	case auth.Disable:
		return "Turn authentication off."
	case auth.Status:
		return "Say whether authentication is on."
	case auth.AddUser:
		return "Add the user " + user + "."
	case auth.DeleteUser:
		return "Delete the user " + user + "."
	case auth.GetUser:
		return "List the roles of " + user + "."
	case auth.ListUsers:
		return "List the users."
	case auth.ChangePassword:
		return "Change the password of " + user + ", and end that user's tokens."
	case auth.GrantRole:
		return "Give " + user + " the role " + role + "."
	case auth.RevokeRole:
		return "Take the role " + role + " from " + user + "."
	case auth.AddRole:
		return "Add the role " + role + "."
	case auth.DeleteRole:
		return "Delete the role " + role + "."
	case auth.GetRole:
		return "List the permissions of the role " + role + "."
	case auth.GrantPermission:
		verbs := map[auth.Access]string{auth.Read: "read", auth.Write: "write", auth.ReadWrite: "read and write"}
		verb := cmp.Or(verbs[permission.Access], "do nothing with")
		return fmt.Sprintf("Let the role %s %s %s.", role, verb, showSpan(permission.Span()))
	case auth.RevokePermission:
		return fmt.Sprintf("Take the permission for %s from the role %s.", showSpan(permission.Span()), role)
	default:
		return "List the roles."
	}
}

// showAuthAnswer is the answer to a query in brief.
func showAuthAnswer(verb auth.Verb, answer auth.Answer) string {
	switch {
	case verb == auth.Status && answer.Enabled:
		return "on"
	case verb == auth.Status:
		return "off"
	case verb == auth.ListUsers:
		return record.Count(len(answer.Users), "user")
	case verb == auth.GetRole:
		return record.Count(len(answer.Permissions), "permission")
	case verb.IsQuery():
		return record.Count(len(answer.Roles), "role")
	default:
		return ""
	}
}
