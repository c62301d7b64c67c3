package differential

import (
	"slices"
	"time"

	"raftarium/engine/internal/auth"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/mvcc"
)

// authFields are those of reply that the Auth service sends.
type authFields struct {
	Token        string
	Enabled      bool
	AuthRevision uint64 `json:",string"`
	Users, Roles []string
	Perm         []wirePermission
}

type wirePermission struct {
	PermType string
	Key      mvcc.Bytes
	End      mvcc.Bytes `json:"range_end"`
}

func (p wirePermission) decode() auth.Permission {
	// The first name is left out, as any zero is.
	access := max(slices.Index(auth.AccessNames(), p.PermType), 0)
	return auth.Permission{Access: auth.Access(access), Key: p.Key, End: p.End}
}

func encodeAuth(r auth.Request) (path string, body object) {
	switch r.Verb {
	case auth.Enable:
		return "enable", object{}
	case auth.Disable:
		return "disable", object{}
	case auth.Status:
		return "status", object{}
	case auth.AddUser:
		return "user/add", object{"name": r.User, "password": r.Password, "options": object{"no_password": r.NoPassword}}
	case auth.DeleteUser:
		return "user/delete", object{"name": r.User}
	case auth.GetUser:
		return "user/get", object{"name": r.User}
	case auth.ListUsers:
		return "user/list", object{}
	case auth.ChangePassword:
		return "user/changepw", object{"name": r.User, "password": r.Password}
	case auth.GrantRole:
		return "user/grant", object{"user": r.User, "role": r.Role}
	case auth.RevokeRole:
		return "user/revoke", object{"name": r.User, "role": r.Role}
	case auth.AddRole:
		return "role/add", object{"name": r.Role}
	case auth.DeleteRole:
		return "role/delete", object{"role": r.Role}
	case auth.GetRole:
		return "role/get", object{"role": r.Role}
	case auth.GrantPermission:
		return "role/grant", object{"name": r.Role, "perm": r.Permission}
	case auth.RevokePermission:
		return "role/revoke", object{"role": r.Role, "key": r.Permission.Key, "range_end": r.Permission.End}
	default:
		return "role/list", object{}
	}
}

func (g gateway) WithToken(token string) server {
	g.token = token
	return g
}

func (g gateway) LogIn(user, password string) (client.AuthenticateReply, error) {
	r, err := g.call("auth/authenticate", object{"name": user, "password": password})
	return client.AuthenticateReply{Header: r.header(), Token: r.Token}, err
}

func (g gateway) Auth(request auth.Request) (client.AuthReply, error) {
	path, body := encodeAuth(request)
	r, err := g.call("auth/"+path, body)
	return client.AuthReply{Header: r.header(), Answer: auth.Answer{
		Enabled: r.Enabled, Revision: r.AuthRevision, Users: r.Users, Roles: r.Roles,
		Permissions: each(r.Perm, wirePermission.decode),
	}}, err
}

func (g gateway) Status(time.Duration) (client.Status, error) {
	r, err := g.call("maintenance/status", object{})
	return client.Status{Header: r.header()}, err
}

func (g gateway) Members(_ time.Duration, serializable bool) (client.Members, error) {
	r, err := g.call("cluster/member/list", object{"linearizable": !serializable})
	return client.Members{Header: r.header()}, err
}

func (g gateway) Alarms(time.Duration) (client.Alarms, error) {
	r, err := g.call("maintenance/alarm", object{"action": "GET"})
	return client.Alarms{Header: r.header()}, err
}
