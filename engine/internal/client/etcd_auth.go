package client

import (
	"errors"
	"time"
	"unicode/utf8"

	"raftarium/engine/internal/auth"
	"raftarium/engine/internal/password"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/rpcerr"
	"raftarium/engine/internal/sim"
)

// The real client makes this many attempts at a request, this far apart.
const (
	maxAttempts  = 100
	retryBackoff = 25 * time.Millisecond
)

var (
	errNotSimulated = refusal.Errorf("`auth`, `user` and `role` are not supported on a real cluster")
	errNotUTF8      = rpcerr.Errorf(rpcerr.Internal,
		"grpc: error while marshaling: string field contains invalid UTF-8")
)

// Credentials go with each call to an etcd member. A client's certificate comes with its connection instead.
type Credentials struct {
	// Token is from an AuthenticateReply, as the header has it: with or without "Bearer ". Empty is none.
	Token string
	// ViaGateway marks a call that came as JSON over HTTP. A certificate then names no user.
	ViaGateway bool
}

// AuthRequest reads or changes the users, the roles or the switch.
type AuthRequest struct {
	etcdReply[AuthReply]
	auth.Request
}

// AuthReply answers an AuthRequest. Its JSON is etcd's.
type AuthReply struct {
	Header Header `json:"header"`
	auth.Answer
}

// AuthenticateRequest logs in.
type AuthenticateRequest struct {
	etcdReply[AuthenticateReply]
	User, Password string
	Origin         password.Origin
}

// AuthenticateReply answers an AuthenticateRequest.
type AuthenticateReply struct {
	Header Header
	Token  string
}

// Login is who a program is. The clients that share one share its token, as the tasks of a real program do.
type Login struct {
	User, Password string
	Origin         password.Origin
	// Token is the latest. If it is given with no User, it is used as it is and never replaced.
	Token string
	// Timeout limits the first login, which is made by DialEtcd. With 0 there is no limit.
	Timeout time.Duration
	begun   bool
}

// LoginError is a first login that failed.
type LoginError struct{ error }

func (e LoginError) Unwrap() error { return e.error }

// hasPassword is false for a nil Login. Like the real client, this one does not log in with an empty password.
func (l *Login) hasPassword() bool { return l != nil && l.User != "" && l.Password != "" }

// begin makes the first login, unless another client has made it.
func (c *etcdClient) begin() error {
	login := c.config.Login
	if !login.hasPassword() || login.begun {
		return nil
	}
	login.begun = true
	deadline := sim.Forever
	if login.Timeout > 0 {
		deadline = c.caller.Task.Now() + min(login.Timeout, sim.Forever)
	}
	if err := c.logIn(c.caller.Task, deadline); err != nil {
		return LoginError{err}
	}
	return nil
}

// logIn gets a new token, if the client has a password. While authentication is off, it gets none.
func (c *etcdClient) logIn(task *sim.Task, deadline time.Duration) error {
	login := c.config.Login
	if !login.hasPassword() {
		return nil
	}
	if !utf8.ValidString(login.User) || !utf8.ValidString(login.Password) {
		return errNotUTF8
	}
	onTask := *c
	onTask.caller.Task = task
	request := AuthenticateRequest{User: login.User, Password: login.Password, Origin: login.Origin}
	reply, err := send(&onTask, deadline, request)
	if err != nil && !errors.Is(err, rpcerr.ErrAuthNotEnabled) {
		return err
	}
	login.Token = reply.Token
	return nil
}

// mendsByLogin reports whether the real client would get a new token after an error, and try again.
func (c *etcdClient) mendsByLogin(err error) bool {
	login := c.config.Login
	if login != nil && login.User == "" {
		return false
	}
	return errors.Is(err, rpcerr.ErrInvalidAuthToken) || errors.Is(err, rpcerr.ErrAuthOldRevision) ||
		errors.Is(err, rpcerr.ErrUserEmpty) && login.hasPassword()
}

// withToken is a server to which each call brings the client's token.
type withToken struct {
	EtcdServer
	client *etcdClient
}

func (c *etcdClient) withToken(server EtcdServer) EtcdServer {
	if c.config.Login == nil {
		return server
	}
	return withToken{server, c}
}

func (s withToken) Call(caller Caller, deadline time.Duration, request EtcdRequest) (any, error) {
	caller.Token = s.client.config.Login.Token
	return s.EtcdServer.Call(caller, deadline, request)
}

// Watch logs in first, as the real client does for each stream, because a stream cannot change its token.
func (s withToken) Watch(caller Caller, request WatchStreamRequest) (WatchStream, error) {
	if err := s.client.logIn(caller.Task, sim.Forever); err != nil {
		return nil, err
	}
	caller.Token = s.client.config.Login.Token
	return s.EtcdServer.Watch(caller, request)
}

// Auth reads or changes the users, the roles or the switch. It is refused for a client of a real cluster.
func Auth(etcd Etcd, deadline time.Duration, request auth.Request) (AuthReply, error) {
	simulated, isSimulated := etcd.(*etcdClient)
	switch {
	case !isSimulated:
		return AuthReply{}, errNotSimulated
	case !utf8.ValidString(request.User) || !utf8.ValidString(request.Role) || !utf8.ValidString(request.Password):
		return AuthReply{}, errNotUTF8
	}
	return send(simulated, deadline, AuthRequest{Request: request})
}

// TimeLeft is Etcd.TimeToLive for a program that does not want the keys, and so needs no right to read them.
func TimeLeft(etcd Etcd, deadline time.Duration, id int64) (Lease, error) {
	if simulated, isSimulated := etcd.(*etcdClient); isSimulated {
		return send(simulated, deadline, TimeToLiveRequest{ID: id})
	}
	lease, err := etcd.TimeToLive(deadline, id)
	lease.Keys = nil
	return lease, err
}
