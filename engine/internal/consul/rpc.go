package consul

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"raftarium/engine/internal/bug"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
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
	jitterFraction = 16
)

// route takes a request to the leader, or a stale read to any server of the right datacenter.
func (s *server) route(r request, respond responder) {
	_, heardLeader := s.node.Raft.LastContact()
	switch {
	case r.Datacenter != "" && r.Datacenter != s.node.Group.Name:
		s.forwardToDatacenter(r, respond)
	case s.answerStatus(r, respond):
	case r.isRead() && r.Stale && !isForLeaderOnly(r.body) && (heardLeader || s.node.Bugs[bug.ServeStaleAtOnce]):
		s.execute(r, respond)
	default:
		s.forwardToLeader(r, s.node.Now()+holdTimeout, respond)
	}
}

// answerStatus reports whether the request is one that any server answers from its own Raft state.
func (s *server) answerStatus(r request, respond responder) bool {
	switch r.body.(type) {
	case client.LeaderRequest:
		address := ""
		if leader := s.node.Raft.Leader(); leader != nil {
			address = host(leader) + portRaft
		}
		respond(address, nil)
	case client.PeerAddressesRequest:
		var addresses []string
		for _, peer := range s.peers() {
			addresses = append(addresses, peer.Address)
		}
		respond(addresses, nil)
	default:
		return false
	}
	return true
}

func isForLeaderOnly(body client.ConsulRequest) bool {
	_, asksAutopilot := body.(client.ClusterHealthRequest)
	return asksAutopilot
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
	switch leader := s.node.Raft.Leader(); {
	case s.departure.draining:
		respond(nil, errNoLeader)
	case s.isEstablished():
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
		if !s.node.Transport.Forward(to.node, r.traceID(), r.label, answer, deliver) && s.node.Now() < giveUp {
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
