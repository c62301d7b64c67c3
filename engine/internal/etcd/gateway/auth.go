package gateway

import (
	"raftarium/engine/internal/auth"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/password"
	"raftarium/engine/internal/refusal"
)

type access int32

func (access) names() (string, []string) { return "authpb.Permission_Type", auth.AccessNames() }

func (a access) MarshalJSON() ([]byte, error) { return enumJSON(a, int32(a)) }

type permission struct {
	Access access     `json:"permType,omitempty"`
	Key    mvcc.Bytes `json:"key,omitempty"`
	End    mvcc.Bytes `json:"range_end,omitempty"`
}

// authMessage is a request of the Auth service. The messages differ in what they call a user and a role.
type authMessage interface{ request() auth.Request }

type (
	namedUser struct {
		Name string `json:"name"`
	}
	userAddRequest struct {
		Name     string `json:"name"`
		Password string `json:"password"`
		Options  struct {
			NoPassword bool `json:"no_password"`
		} `json:"options"`
		// etcd replaces this with a hash of its own.
		HashedPassword string `json:"hashedPassword"`
	}
	changePasswordRequest struct {
		Name           string `json:"name"`
		Password       string `json:"password"`
		HashedPassword string `json:"hashedPassword"`
	}
	grantRoleRequest struct {
		User string `json:"user"`
		Role string `json:"role"`
	}
	revokeRoleRequest struct {
		Name string `json:"name"`
		Role string `json:"role"`
	}
	roleAddRequest struct {
		Name string `json:"name"`
	}
	namedRole struct {
		Role string `json:"role"`
	}
	grantPermissionRequest struct {
		Name       string      `json:"name"`
		Permission *permission `json:"perm"`
	}
	revokePermissionRequest struct {
		Role string     `json:"role"`
		Key  mvcc.Bytes `json:"key"`
		End  mvcc.Bytes `json:"range_end"`
	}
)

func (empty) request() auth.Request               { return auth.Request{} }
func (r namedUser) request() auth.Request         { return auth.Request{User: r.Name} }
func (r grantRoleRequest) request() auth.Request  { return auth.Request{User: r.User, Role: r.Role} }
func (r revokeRoleRequest) request() auth.Request { return auth.Request{User: r.Name, Role: r.Role} }
func (r roleAddRequest) request() auth.Request    { return auth.Request{Role: r.Name} }
func (r namedRole) request() auth.Request         { return auth.Request{Role: r.Role} }

func (r userAddRequest) request() auth.Request {
	return auth.Request{User: r.Name, Password: r.Password, NoPassword: r.Options.NoPassword}
}

func (r grantPermissionRequest) request() auth.Request {
	request := auth.Request{Role: r.Name}
	if p := r.Permission; p != nil {
		request.Permission = &auth.Permission{Access: auth.Access(p.Access), Key: p.Key, End: p.End}
	}
	return request
}

func (r revokePermissionRequest) request() auth.Request {
	return auth.Request{Role: r.Role, Permission: &auth.Permission{Key: r.Key, End: r.End}}
}

type authResponse struct {
	headed
	Enabled     bool         `json:"enabled,omitempty"`
	Revision    uint64       `json:"authRevision,omitempty,string"`
	Users       []string     `json:"users,omitempty"`
	Roles       []string     `json:"roles,omitempty"`
	Permissions []permission `json:"perm,omitempty"`
}

// managing makes the handler of a verb.
func managing[Message authMessage](verb auth.Verb) handler {
	return unary(func(e *exchange, message Message) (authResponse, error) { return e.manage(verb, message.request()) })
}

func (e *exchange) manage(verb auth.Verb, request auth.Request) (authResponse, error) {
	request.Verb, request.Origin = verb, e.passwordOrigin()
	reply, err := call[client.AuthReply](e, client.AuthRequest{Request: request})
	permissions := each(reply.Permissions, func(p auth.Permission) permission {
		return permission{access(p.Access), p.Key, p.End}
	})
	return authResponse{headedBy(reply.Header), reply.Enabled, reply.Revision, reply.Users, reply.Roles, permissions}, err
}

func (e *exchange) changePassword(request changePasswordRequest) (authResponse, error) {
	if request.Password == "" && request.HashedPassword != "" {
		return authResponse{}, refusal.Errorf("a hashedPassword is not modelled; give the password")
	}
	return e.manage(auth.ChangePassword, auth.Request{User: request.Name, Password: request.Password})
}

// passwordOrigin is Secret for a real program, whose passwords no screen has shown.
func (e *exchange) passwordOrigin() password.Origin {
	if e.caller.IsExternal {
		return password.Secret
	}
	return password.Shown
}

type authenticateRequest struct {
	Name     string `json:"name"`
	Password string `json:"password"`
}

type authenticateResponse struct {
	headed
	Token string `json:"token"`
}

func (e *exchange) authenticate(request authenticateRequest) (authenticateResponse, error) {
	login := client.AuthenticateRequest{User: request.Name, Password: request.Password, Origin: e.passwordOrigin()}
	reply, err := call[client.AuthenticateReply](e, login)
	return authenticateResponse{headedBy(reply.Header), reply.Token}, err
}
