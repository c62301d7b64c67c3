package consul

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"raftarium/engine/internal/bug"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
)

// The texts are Consul's.
var (
	errNoLeader       = errors.New("No cluster leader")
	errNoServers      = errors.New("No known Consul servers")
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

// dispatch sets a request on its way to the server that can answer it.
func (a *agent) dispatch(r request, respond responder) {
	if a.server != nil {
		a.server.route(r, respond)
	} else {
		a.forwardFromClient(r, a.now()+holdTimeout, respond)
	}
}

// route takes a request to the leader, or a stale read to any server of the right datacenter.
func (s *server) route(r request, respond responder) {
	_, heardLeader := s.node.Raft.LastContact()
	switch {
	case r.Datacenter != "" && r.Datacenter != s.config.Datacenter:
		s.forwardToDatacenter(r, respond)
	case s.answerStatus(r, respond):
	case r.isRead() && r.Stale && !isForLeaderOnly(r.body) && (heardLeader || s.node.Bugs[bug.ServeStaleAtOnce]):
		s.execute(r, respond)
	default:
		s.forwardToLeader(r, s.node.Now()+holdTimeout, respond)
	}
}

// answerStatus reports whether the request is one that any server answers from its own state.
func (s *server) answerStatus(r request, respond responder) bool {
	switch r.body.(type) {
	case client.DatacentersRequest:
		respond(s.datacenters(), nil)
	case client.LeaderRequest:
		respond(s.raftState().leader, nil)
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
		s.node.After(s.retryDelay(), func() { s.forwardToLeader(r, giveUp, respond) })
	}
	switch leader := s.node.Raft.Leader(); {
	case s.departure.draining:
		respond(nil, errNoLeader)
	case s.isEstablished():
		s.execute(r, respond)
	case leader == nil || leader == s.node.Member || s.statusOf(leader) != alive:
		retry(errNoLeader)
	default:
		s.forward(s.datacenter.servers[leader], r, func(value any, err error) {
			if mayRetry(r, err) {
				retry(err)
			} else {
				respond(value, err)
			}
		})
	}
}

// forwardToDatacenter keeps to one server there, and moves to the next when a call fails.
func (s *server) forwardToDatacenter(r request, respond responder) {
	usable, isKnown := s.wan.serversOf(r.Datacenter)
	switch {
	case !isKnown:
		respond(nil, errNoPath)
	case len(usable) == 0:
		respond(nil, errUnreachable)
	default:
		s.forwardToAny(usable, r.Datacenter, r, respond)
	}
}

// serversOf lists a datacenter's servers that are believed to be alive, in the order of the picture. It also reports
// whether any is known that has not left.
func (p *pool) serversOf(datacenter string) (usable []*seat, isKnown bool) {
	for _, known := range p.members {
		if a := known.of.agent; a.config.Server && a.config.Datacenter == datacenter {
			isKnown = isKnown || known.status != left
			if known.status == alive {
				usable = append(usable, a.seat)
			}
		}
	}
	slices.SortFunc(usable, func(a, b *seat) int { return cmp.Compare(a.number, b.number) })
	return usable, isKnown
}

func (a *agent) knownServers() []*seat {
	usable, _ := a.lan.serversOf(a.config.Datacenter)
	return usable
}

// forwardFromClient is all that a client agent does with a request for the servers.
func (a *agent) forwardFromClient(r request, giveUp time.Duration, respond responder) {
	servers := a.knownServers()
	if len(servers) == 0 {
		a.print("WARN", ".client.manager", "No servers available")
		respond(nil, errNoServers)
		return
	}
	a.forwardToAny(servers, a.config.Datacenter, r, func(value any, err error) {
		if mayRetry(r, err) && a.now() < giveUp {
			a.life.After(a.retryDelay(), func() { a.forwardFromClient(r, giveUp, respond) })
		} else {
			respond(value, err)
		}
	})
}

func (a *agent) forwardToAny(servers []*seat, datacenter string, r request, respond responder) {
	moves := a.routes[datacenter]
	to := servers[moves%len(servers)]
	a.forward(to, r, func(value any, err error) {
		if err != nil && a.server == nil {
			a.logf("ERROR", `RPC failed to server: server=%s error="%v"`, to.raft, err)
		}
		if err != nil && statusCode(err) != client.StatusForbidden {
			a.routes[datacenter] = moves + 1
		}
		respond(value, err)
	})
}

// mayRetry is true of an error after which nothing can have changed.
func mayRetry(r request, err error) bool {
	return errors.Is(err, errNoLeader) || r.isRead() && errors.Is(err, errBrokenCall)
}

func (a *agent) retryDelay() time.Duration {
	return a.random().Between(time.Millisecond, holdTimeout/jitterFraction)
}

// forward is a request that a server is working on for this agent.
type forward struct {
	// to is nil if the server was down, and out of reach.
	to        *agent
	respond   responder
	connected time.Duration // when the link last was
}

func (a *agent) isConnected(to *seat) bool {
	return a.fleet.world.Network.Connected(a.seat.name(), to.name())
}

func (a *agent) forward(to *seat, r request, respond responder) {
	peer := to.live()
	if peer == nil && a.isConnected(to) {
		const format = "rpc error getting client: failed to get conn: dial tcp %s:0->%s: connect: connection refused"
		respond(nil, fmt.Errorf(format, a.config.Advertise, to.raft))
		return
	}
	f := &forward{peer, respond, a.now()}
	a.forwards = append(a.forwards, f)
	if peer == nil {
		return
	}
	a.transmit(peer, r, false, func() {
		peer.server.route(r, func(value any, err error) {
			if err != nil {
				err = fmt.Errorf("rpc error making call: %w", err)
			}
			peer.transmit(a, r, true, func() { a.conclude(f, value, err) })
		})
	})
}

// transmit sends as TCP does: again and again, until the message gets through or it is too late.
func (a *agent) transmit(to *agent, r request, answer bool, deliver func()) {
	giveUp := a.now() + networkTimeout
	var attempt func(wait time.Duration)
	attempt = func(wait time.Duration) {
		if !a.fleet.world.Forward(a.life, to.life, r.traceID(), r.label, answer, deliver) && a.now() < giveUp {
			a.life.After(wait, func() { attempt(min(2*wait, networkTimeout/4)) })
		}
	}
	attempt(retransmission)
}

func (a *agent) conclude(f *forward, value any, err error) {
	if at := slices.Index(a.forwards, f); at >= 0 {
		a.forwards = slices.Delete(a.forwards, at, at+1)
		f.respond(value, err)
	}
}

// watchForwards fails the calls whose other end has died, or has been out of reach for too long.
func (a *agent) watchForwards() {
	for _, f := range slices.Clone(a.forwards) {
		switch connected := f.to != nil && a.isConnected(f.to.seat); {
		case connected && !f.to.life.Alive():
			a.conclude(f, nil, errBrokenCall)
		case connected && f.to.seat.Status() == member.Running:
			f.connected = a.now()
		case a.now()-f.connected >= networkTimeout-tickInterval:
			a.conclude(f, nil, errNetworkTimeout)
		}
	}
}

// authorize says whether a token is allowed everything. No token is allowed nothing.
func (a *agent) authorize(token string) error {
	switch {
	case a.options.ACLToken == "" || token == a.options.ACLToken:
		return nil
	case token == "":
		return errDenied
	default:
		return errUnknownToken
	}
}
