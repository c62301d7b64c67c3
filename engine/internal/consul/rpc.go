package consul

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"raftarium/engine/internal/bug"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/sim"
)

// The texts are Consul's.
//
//nolint:staticcheck // See above.
var (
	errNoLeader       = errors.New("No cluster leader")
	errNoPath         = errors.New("No path to datacenter")
	errUnreachable    = errors.New("Remote DC has no server currently reachable")
	errDenied         = errors.New("Permission denied")
	errUnknownToken   = errors.New("ACL not found")
	errNoVoter        = errors.New("Need at least one voter in configuration: {[]}")
	errBrokenCall     = member.Ambiguous(errors.New("rpc error making call: EOF"))
	errNetworkTimeout = member.Ambiguous(errors.New("rpc error making call: i/o deadline reached"))
)

const (
	// How long a request waits for there to be a leader.
	holdTimeout    = 7 * time.Second
	networkTimeout = 10 * time.Second
	retransmission = 200 * time.Millisecond
	defaultWait    = 5 * time.Minute
	longestWait    = 10 * time.Minute
	jitterFraction = 16
)

// route takes a request to the leader, or a stale read to any server of the right datacenter.
func (s *server) route(r request, respond responder) {
	_, heardLeader := s.node.Raft.LastContact()
	switch {
	case r.Datacenter != "" && r.Datacenter != s.node.Group.Name:
		s.forwardToDatacenter(r, respond)
	case r.isRead() && r.Stale && (heardLeader || s.node.Bugs[bug.ServeStaleAtOnce]):
		s.execute(r, respond)
	default:
		s.forwardToLeader(r, s.node.Now()+holdTimeout, respond)
	}
}

func (s *server) forwardToLeader(r request, giveUp time.Duration, respond responder) {
	retry := func(err error) {
		if s.node.Now() >= giveUp {
			respond(nil, err)
			return
		}
		delay := s.random().Between(time.Millisecond, holdTimeout/jitterFraction)
		s.node.After(delay, func() { s.forwardToLeader(r, giveUp, respond) })
	}
	_, appliedTerm := s.node.Applier.Applied()
	switch leader := s.node.Raft.Leader(); {
	case s.departure.draining:
		respond(nil, errNoLeader)
	case s.node.Raft.IsLeader() && appliedTerm == s.node.Raft.Term():
		s.execute(r, respond)
	case leader == nil || leader == s.node.Member || s.lan.status(leader) != alive:
		retry(errNoLeader)
	default:
		s.forward(leader, r, func(value any, err error) {
			if errors.Is(err, errNoLeader) || r.isRead() && errors.Is(err, errBrokenCall) {
				retry(err)
			} else {
				respond(value, err)
			}
		})
	}
}

// forwardToDatacenter keeps to one server there, and moves to the next when a call fails.
func (s *server) forwardToDatacenter(r request, respond responder) {
	known := slices.DeleteFunc(s.node.World().MembersOf(Product), func(m *member.Member) bool {
		return m.Group.Name != r.Datacenter || s.wan[m] == nil || s.wan[m].status == left
	})
	if len(known) == 0 {
		respond(nil, errNoPath)
		return
	}
	usable := slices.DeleteFunc(known, func(m *member.Member) bool { return s.wan[m].status != alive })
	if len(usable) == 0 {
		respond(nil, errUnreachable)
		return
	}
	failures := s.routes[r.Datacenter]
	s.forward(usable[failures%len(usable)], r, func(value any, err error) {
		if err != nil && statusCode(err) != client.StatusForbidden {
			s.routes[r.Datacenter] = failures + 1
		}
		respond(value, err)
	})
}

// forward is a request that another server is working on.
type forward struct {
	to        *server
	respond   responder
	connected time.Duration // when the link last was
}

func (s *server) forward(to *member.Member, r request, respond responder) {
	peer := serverOf(to)
	if peer == nil && s.node.World().Network.Connected(s.node.Name, to.Name) {
		const format = "rpc error getting client: failed to get conn: dial tcp %s->%s%s: connect: connection refused"
		respond(nil, fmt.Errorf(format, host(s.node.Member)+":0", host(to), portRaft))
		return
	}
	f := &forward{peer, respond, s.node.Now()}
	s.forwards = append(s.forwards, f)
	if peer == nil {
		return
	}
	s.transmit(peer, r, false, func() {
		peer.route(r, func(value any, err error) {
			if err != nil {
				err = fmt.Errorf("rpc error making call: %w", err)
			}
			peer.transmit(s, r, true, func() { s.conclude(f, value, err) })
		})
	})
}

// transmit sends as TCP does: again and again, until the message gets through or it is too late.
func (s *server) transmit(to *server, r request, answer bool, deliver func()) {
	giveUp := s.node.Now() + networkTimeout
	var attempt func(wait time.Duration)
	attempt = func(wait time.Duration) {
		if !s.node.Transport.Forward(to.node, r.id, r.label, answer, deliver) && s.node.Now() < giveUp {
			s.node.After(wait, func() { attempt(min(2*wait, networkTimeout/4)) })
		}
	}
	attempt(retransmission)
}

func (s *server) conclude(f *forward, value any, err error) {
	if at := slices.Index(s.forwards, f); at >= 0 {
		s.forwards = slices.Delete(s.forwards, at, at+1)
		f.respond(value, err)
	}
}

// watchForwards fails the calls whose other end has died, or has been out of reach for too long.
func (s *server) watchForwards() {
	for _, f := range slices.Clone(s.forwards) {
		switch connected := f.to != nil && s.node.World().Network.Connected(s.node.Name, f.to.node.Name); {
		case connected && !f.to.node.Alive():
			s.conclude(f, nil, errBrokenCall)
		case connected && f.to.node.Running():
			f.connected = s.node.Now()
		case s.node.Now()-f.connected >= networkTimeout-tickInterval:
			s.conclude(f, nil, errNetworkTimeout)
		}
	}
}

// authorize says whether a token is allowed everything. No token is allowed nothing.
func (s *server) authorize(token string) error {
	switch {
	case s.options.ACLToken == "" || token == s.options.ACLToken:
		return nil
	case token == "":
		return errDenied
	default:
		return errUnknownToken
	}
}

func (s *server) readKeys(r request, key string, recurse bool, respond responder) {
	denied := s.authorize(r.token)
	// A listing is not refused. It is filtered, and what is left looks like an empty prefix.
	if denied != nil && (!recurse || !errors.Is(denied, errDenied)) {
		respond(nil, denied)
		return
	}
	expired, reloads, changes := r.WaitIndex == 0, s.reloads, -1
	lastLook := r.Since
	var expiry *sim.Timer
	if !expired {
		wait := min(r.Wait, longestWait)
		if wait <= 0 {
			wait = defaultWait
		}
		expiry = s.node.After(wait+s.random().Between(0, wait/jitterFraction), func() { expired = true })
	}
	s.afterConfirming(r, respond, func() bool {
		if changes == s.changes && !expired {
			return false
		}
		changes = s.changes
		if !expired && reloads == s.reloads {
			latest := s.store.read(key, recurse, lastLook).Meta
			lastLook = latest.Bookmark
			if latest.Index <= r.WaitIndex {
				return false
			}
		}
		answer := s.store.read(key, recurse, r.Since)
		if denied != nil {
			answer = client.Listing{Meta: client.Meta{Index: answer.Meta.Index}}
		}
		expiry.Cancel()
		if lastContact, ever := s.node.Raft.LastContact(); ever {
			answer.Meta.LastContact = lastContact
		}
		respond(answer, nil)
		return true
	})
}

// afterConfirming awaits check, but for a consistent read only once a quorum has confirmed the leader.
func (s *server) afterConfirming(r request, respond responder, check func() bool) {
	if !r.Consistent {
		s.await(check)
		return
	}
	term := s.node.Raft.Term()
	s.node.Raft.ReadIndex(binary.BigEndian.AppendUint64(nil, r.id))
	s.await(func() bool {
		index, confirmed := s.readIndexes[r.id]
		if applied, _ := s.node.Applier.Applied(); confirmed && applied >= index {
			delete(s.readIndexes, r.id)
			s.await(check)
			return true
		}
		deposed := !s.node.Raft.IsLeader() || s.node.Raft.Term() != term
		if deposed {
			respond(nil, errNoLeader)
		}
		return deposed
	})
}

func (s *server) ReadIndex(context []byte, index uint64) {
	s.readIndexes[binary.BigEndian.Uint64(context)] = index
}
