package etcd

import (
	"cmp"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	"raftarium/engine/internal/auth"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/password"
	"raftarium/engine/internal/rpcerr"
	"raftarium/engine/internal/sim"
)

// These are etcd's.
const (
	tokenLetters       = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	tokenPrefixLength  = 16
	defaultTokenTTL    = 300
	tokenSweepInterval = time.Second
)

// tokens are the simple tokens that a member knows. They are not replicated: each member learns one by applying
// its login, and keeps it in memory.
type tokens struct {
	known map[string]token
	// pruneAt is the number of tokens at which the lapsed ones are next thrown away.
	pruneAt int
}

type token struct {
	user string
	// lapses is the first sweep that finds it unused for too long.
	lapses time.Duration
}

// login is the entry that gives a user a token: the prefix, a dot and the entry's index.
type login struct {
	User, Prefix string
	// Revision is the auth revision at which the password was checked.
	Revision uint64
}

// credentials are all that a request brings to say who sent it.
type credentials struct {
	token string
	// commonName is that of the client's certificate, if the member takes it for a user.
	commonName string
}

func (s *server) credentialsOf(given client.Credentials, commonName string) credentials {
	from := credentials{token: given.Token}
	if s.authRules.takesBearer && from.token != "Bearer " {
		from.token = strings.TrimPrefix(from.token, "Bearer ")
	}
	if s.options.ClientTLS.CertAuth && !given.ViaGateway {
		from.commonName = commonName
	}
	return from
}

// looksAtToken reports whether a request's token, and not its certificate, will say who sent it.
func (s *server) looksAtToken(from credentials) bool {
	return from.token != "" && (s.auth.Enabled || !s.authRules.ignoresNeedlessTokens)
}

// canJudge is false until the member has applied the entry that a request's token claims to be from.
func (s *server) canJudge(from credentials) bool {
	if !s.looksAtToken(from) {
		return true
	}
	_, suffix, _ := strings.Cut(from.token, ".")
	index, err := strconv.ParseUint(suffix, 10, 64)
	applied, _ := s.node.Applier.Applied()
	return err != nil || index <= applied
}

// identity says who sent a request. Using a token keeps it alive on this member.
func (s *server) identity(from credentials) (auth.Identity, error) {
	switch {
	case s.looksAtToken(from):
		t := s.tokens.known[from.token]
		if s.node.Now() >= t.lapses {
			s.log.warn("invalid auth token")
			const why = "%s does not know this token: it has lapsed, or a restart or a new password ended it"
			return auth.Identity{}, rpcerr.Deny(rpcerr.ErrInvalidAuthToken, fmt.Sprintf(why, s.node.Name))
		}
		s.keepToken(from.token, t.user)
		return auth.Identity{User: t.user, Revision: s.auth.Revision()}, nil
	case from.commonName != "":
		return auth.Identity{User: from.commonName, Revision: s.auth.Revision()}, nil
	default:
		return auth.Identity{}, nil
	}
}

// asRoot is the identity of the member's own requests.
func (s *server) asRoot() auth.Identity {
	if !s.auth.Enabled {
		return auth.Identity{}
	}
	return auth.Identity{User: auth.Root, Revision: s.auth.Revision()}
}

// identify runs then with the sender of a call, once that can be told, or else answers the call.
func (s *server) identify(call *member.Call, from credentials, then func(auth.Identity)) {
	s.await(func() bool {
		if !call.Open() {
			return true
		}
		if !s.canJudge(from) {
			return false
		}
		if who, err := s.identity(from); err != nil {
			call.Answer(nil, err)
		} else {
			then(who)
		}
		return true
	})
}

// claimedUser is the user whom a request will be taken for, as far as any member can tell yet. It is for the trace.
func (s *server) claimedUser(from credentials) string {
	if !s.looksAtToken(from) {
		return from.commonName
	}
	for _, seat := range s.cluster.seats {
		if peer := serving(seat.Member); peer != nil && peer.tokens.known[from.token].user != "" {
			return peer.tokens.known[from.token].user
		}
	}
	return ""
}

func (s *server) keepToken(text, user string) {
	seconds := min(uint64(cmp.Or(s.options.AuthTokenTTL, defaultTokenTTL)), uint64(sim.Forever/time.Second))
	idleUntil := s.node.Now() + time.Duration(seconds)*time.Second
	sinceSweep := (idleUntil - s.self.Started) % tokenSweepInterval
	s.tokens.known[text] = token{user: user, lapses: idleUntil - sinceSweep + tokenSweepInterval}
}

// forget ends the tokens that match.
func (t *tokens) forget(matches func(token) bool) {
	maps.DeleteFunc(t.known, func(_ string, known token) bool { return matches(known) })
}

// authenticate checks a password after a linearizable read, so a member that is cut off lets nobody in.
func (s *server) authenticate(call *member.Call, r client.AuthenticateRequest) {
	timeout := s.node.After(s.timeout(), func() { call.Answer(nil, rpcerr.ErrTimeout) })
	call.WhenDone(timeout.Cancel)
	call.WhenDone(func() { delete(s.logins, call.ID) })
	s.read(call, false, func() {
		timeout.Cancel()
		s.logins[call.ID] = r
		s.proposeLogin(call)
	})
}

func (s *server) proposeLogin(call *member.Call) {
	r := s.logins[call.ID]
	hash := s.cluster.fleet.Passwords.Hash(password.Given{Text: r.Password, Origin: r.Origin})
	if err := s.auth.CheckPassword(r.User, hash); err != nil {
		call.Answer(nil, s.denyLogin(err, r.User))
		return
	}
	random := s.node.World().Random.Stream("auth tokens")
	prefix := make([]byte, tokenPrefixLength)
	for i := range prefix {
		prefix[i] = tokenLetters[random.Below(len(tokenLetters))]
	}
	if tell := s.cluster.fleet.OnToken; tell != nil {
		tell(string(prefix))
	}
	s.propose(call, command{Login: &login{User: r.User, Prefix: string(prefix), Revision: s.auth.Revision()}})
}

// applyLogin answers the call, if there is one. If the store has changed since the password was checked, the
// password may have too, so the login starts over.
func (s *server) applyLogin(l login, index uint64, call *member.Call) error {
	if !s.auth.Enabled {
		return rpcerr.ErrAuthNotEnabled
	}
	if !s.auth.HasUser(l.User) {
		return s.denyLogin(rpcerr.ErrAuthFailed, l.User)
	}
	if len(s.tokens.known) >= s.tokens.pruneAt {
		s.tokens.forget(func(t token) bool { return s.node.Now() >= t.lapses })
		s.tokens.pruneAt = 2*len(s.tokens.known) + 1
	}
	text := fmt.Sprintf("%s.%d", l.Prefix, index)
	s.keepToken(text, l.User)
	switch {
	case call == nil:
	case l.Revision == s.auth.Revision():
		call.Answer(client.AuthenticateReply{Header: s.header(), Token: text}, nil)
	default:
		s.log.info("revision when password checked became stale; retrying")
		s.proposeLogin(call)
	}
	return nil
}
