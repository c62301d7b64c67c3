package target

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

const (
	loginTimeout = 10 * time.Second
	// A member waits until it has applied the entry that made a token, which for another cluster's is never.
	tokenTrialTimeout = time.Second
	// A failed login that may have cost a password hash or a log entry is retried ever more slowly.
	firstLoginDelay   = 500 * time.Millisecond
	longestLoginDelay = 5 * time.Minute
)

// LoginError is a request that etcd would not take without a login, when none could be had.
type LoginError struct{ Cause string }

func (e LoginError) Error() string { return e.Cause }

var (
	errNoQuorum      = LoginError{"cannot log in: that needs a quorum, and this member has no leader"}
	errLoginTimeout  = LoginError{"cannot log in: no answer in time; a login needs a quorum"}
	errLearnerLogin  = LoginError{"cannot log in: a learner takes only a token from a voter, and no voter that is dialled gave one"}
	errWrongPassword = LoginError{"unauthorised: the user or the password is wrong"}
	errTokenRefused  = LoginError{"cannot log in: it refuses a token that has just been issued"}
)

// login keeps the token for one set of endpoints, which every client of them shares. etcd's own client
// logs in when it dials and again for each watch. Each login is an entry in the log, and needs a
// quorum and a voter, so that client could read neither a learner nor a cluster with no leader.
type login struct {
	targets   *Targets
	endpoints []string
	turn      chan struct{} // holds a value while the token is renewed
	latest    atomic.Pointer[grant]
}

// grant is the outcome of one attempt to log in. Its token is empty if authentication is off.
type grant struct {
	token   string
	err     error
	delay   time.Duration
	retryAt time.Time
}

// sender makes one request on a connection, past the login and past the client's retries.
type sender func(ctx context.Context, method string, request, reply any) error

type anonymous struct{}

// Anonymously marks a stream that is to be opened without a login.
func Anonymously(ctx context.Context) context.Context {
	return context.WithValue(ctx, anonymous{}, true)
}

// NeedsLogin reports whether a member answered, but only to refuse a request for want of a login.
func NeedsLogin(err error) bool {
	return errors.As(err, new(LoginError)) || refusesToken(err)
}

// refusesToken goes by the text, because etcd 3.4 gives some of these refusals no code.
func refusesToken(err error) bool {
	signs := []string{"user name is empty", "invalid auth token", "revision of auth store is old", "revision in header is old"}
	return err != nil && slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(err.Error(), sign) })
}

func (t *Targets) loginFor(endpoints []string) *login {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	key := strings.Join(endpoints, ",")
	if t.logins[key] == nil {
		t.logins[key] = &login{targets: t, endpoints: endpoints, turn: make(chan struct{}, 1)}
	}
	return t.logins[key]
}

func (g *grant) attach(ctx context.Context) context.Context {
	if g == nil || g.token == "" {
		return ctx
	}
	return metadata.AppendToOutgoingContext(ctx, rpctypes.TokenFieldNameGRPC, g.token)
}

// unary sends a request with the token, and once more with a new token if that one is refused.
func (l *login) unary(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	send := func(ctx context.Context, method string, request, reply any) error {
		return invoke(ctx, method, request, reply, conn)
	}
	held := l.latest.Load()
	// Older releases answer these two for anyone. Other requests log in first, since with no token
	// etcd would take the name in a client certificate for the user.
	open := method == pb.Maintenance_Status_FullMethodName || method == pb.Cluster_MemberList_FullMethodName
	if !open && (held == nil || held.err != nil) {
		held = l.renew(ctx, send, held)
		// A read may yet succeed, since a login needs a quorum even where authentication is off.
		if held.err != nil && (method != pb.KV_Range_FullMethodName || errors.Is(held.err, errWrongPassword)) {
			return held.err
		}
	}
	err := invoke(held.attach(ctx), method, request, reply, conn, options...)
	if !refusesToken(err) {
		return err
	}
	held = l.renew(ctx, send, held)
	if held.err != nil {
		return held.err
	}
	err = invoke(held.attach(ctx), method, request, reply, conn, options...)
	if refusesToken(err) {
		return errTokenRefused
	}
	return err
}

// stream tests the token with a read first, because a stream tells of a refusal only in its messages.
func (l *login) stream(ctx context.Context, description *grpc.StreamDesc, conn *grpc.ClientConn, method string, open grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
	if ctx.Value(anonymous{}) != nil {
		return open(ctx, description, conn, method, options...)
	}
	if _, err := pb.NewKVClient(conn).Range(ctx, smallestRead(), grpc.WaitForReady(true)); NeedsLogin(err) {
		return nil, err
	}
	return open(l.latest.Load().attach(ctx), description, conn, method, options...)
}

func smallestRead() *pb.RangeRequest {
	return &pb.RangeRequest{Key: []byte{0}, Serializable: true, CountOnly: true}
}

// renew replaces a grant, unless another request has done so meanwhile or it is too soon to try again.
func (l *login) renew(ctx context.Context, send sender, old *grant) *grant {
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return &grant{err: errLoginTimeout}
	}
	if latest := l.latest.Load(); latest != old || old != nil && time.Now().Before(old.retryAt) {
		return latest
	}
	ctx, cancel := context.WithTimeout(ctx, loginTimeout)
	defer cancel()
	next := &grant{delay: firstLoginDelay}
	var costly bool
	next.token, costly, next.err = l.obtain(ctx, send, old == nil)
	if next.err != nil && costly && old != nil {
		next.delay = min(2*old.delay, longestLoginDelay)
	}
	next.retryAt = time.Now().Add(next.delay)
	l.latest.Store(next)
	return next
}

// obtain logs in. Where that cannot be done it borrows a token, which is good on every member of a cluster.
func (l *login) obtain(ctx context.Context, send sender, first bool) (token string, costly bool, err error) {
	// Each of several endpoints is likely to have a token already.
	if first && len(l.endpoints) > 1 {
		if token, found := l.targets.borrow(ctx, send); found {
			return token, false, nil
		}
	}
	token, err = l.targets.authenticate(ctx, send)
	if !errors.Is(err, errLearnerLogin) && !errors.Is(err, errNoQuorum) {
		return token, errors.As(err, new(LoginError)), err
	}
	if token, found := l.targets.borrow(ctx, send); found {
		return token, false, nil
	}
	if errors.Is(err, errNoQuorum) {
		return "", false, err
	}
	// A learner forgets its tokens when it restarts, so a voter is asked for a new one.
	for _, voter := range l.targets.votersFor(l.endpoints[0]) {
		issued, failure := l.targets.authenticateAt(ctx, voter)
		switch {
		case errors.Is(failure, errWrongPassword):
			return "", true, failure
		case errors.Is(failure, errNoQuorum):
			err = errNoQuorum
		case failure == nil && accepts(ctx, send, issued):
			return issued, true, nil
		case failure == nil:
			return "", true, errTokenRefused
		}
	}
	return "", false, err
}

// votersFor lists the endpoints that answer as voters of a learner's cluster, or of any if that is not known.
func (t *Targets) votersFor(learner string) []string {
	cluster := t.Recall(learner).Cluster
	return slices.DeleteFunc(t.AllEtcd(), func(endpoint string) bool {
		known := t.Recall(endpoint)
		return endpoint == learner || known.Learner || known.Silent || cluster != "" && known.Cluster != cluster
	})
}

// borrow finds a token of another login's that a connection accepts.
func (t *Targets) borrow(ctx context.Context, send sender) (token string, found bool) {
	for _, held := range t.heldTokens() {
		if accepts(ctx, send, held) {
			return held, true
		}
	}
	return "", false
}

func (t *Targets) heldTokens() []string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	tokens := map[string]bool{}
	for _, l := range t.logins {
		if held := l.latest.Load(); held != nil && held.token != "" {
			tokens[held.token] = true
		}
	}
	return slices.Collect(maps.Keys(tokens))
}

func accepts(ctx context.Context, send sender, token string) bool {
	ctx, cancel := context.WithTimeout(ctx, tokenTrialTimeout)
	defer cancel()
	err := send((&grant{token: token}).attach(ctx), pb.KV_Range_FullMethodName, smallestRead(), &pb.RangeResponse{})
	return err == nil || errors.Is(rpctypes.Error(err), rpctypes.ErrPermissionDenied)
}

func (t *Targets) authenticateAt(ctx context.Context, endpoint string) (string, error) {
	client, err := t.dialEtcd([]string{endpoint})
	if err != nil {
		return "", err
	}
	defer client.Close()
	return t.authenticate(ctx, func(ctx context.Context, method string, request, reply any) error {
		return client.ActiveConnection().Invoke(ctx, method, request, reply)
	})
}

// authenticate requires a leader, so that a member with none refuses at once.
func (t *Targets) authenticate(ctx context.Context, send sender) (string, error) {
	request, reply := &pb.AuthenticateRequest{Name: t.user, Password: t.password}, &pb.AuthenticateResponse{}
	err := send(clientv3.WithRequireLeader(ctx), pb.Auth_Authenticate_FullMethodName, request, reply)
	switch cause := rpctypes.Error(err); {
	case err == nil || errors.Is(cause, rpctypes.ErrAuthNotEnabled):
		return reply.Token, nil
	case errors.Is(cause, rpctypes.ErrAuthFailed):
		return "", errWrongPassword
	case errors.Is(cause, rpctypes.ErrNoLeader):
		return "", errNoQuorum
	case errors.Is(cause, rpctypes.Error(rpctypes.ErrGRPCNotSupportedForLearner)):
		return "", errLearnerLogin
	case status.Code(err) == codes.DeadlineExceeded, errors.Is(cause, rpctypes.ErrTimeout),
		errors.Is(cause, rpctypes.ErrTimeoutDueToLeaderFail), errors.Is(cause, rpctypes.ErrTimeoutDueToConnectionLost),
		errors.Is(cause, rpctypes.ErrTimeoutWaitAppliedIndex):
		return "", errLoginTimeout
	}
	return "", err
}
