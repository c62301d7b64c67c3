package consul

import (
	"slices"
	"time"

	"raftarium/engine/internal/member"
)

// Gossip is modelled as a timed failure detector: each tick, a server looks at which others it
// could reach, and swaps what it knows with them. No messages are sent.
const (
	lanFailsAfter = 12 * time.Second
	wanFailsAfter = 40 * time.Second
)

type status string

const (
	alive   status = "alive"
	leaving status = "leaving"
	left    status = "left"
	failed  status = "failed"
)

// pool is one server's view of the LAN or the WAN. It is read in the order of the members.
type pool map[*member.Member]*sighting

type sighting struct {
	life   *server
	status status
	seen   time.Duration
}

// status is empty for a server that the pool does not know.
func (p pool) status(m *member.Member) status {
	if known := p[m]; known != nil {
		return known.status
	}
	return ""
}

// reach returns a peer's server if the two could talk now.
func (s *server) reach(m *member.Member) *server {
	if m == s.node.Member {
		return s
	}
	if m.Running() && s.node.World().Network.Connected(s.node.Name, m.Name) {
		return serverOf(m)
	}
	return nil
}

func (s *server) gossip() {
	for _, m := range s.node.Group.Members {
		peer := s.reach(m)
		if peer != nil && s.looksFor(peer) && !peer.departure.leftLAN && !s.departure.leftLAN {
			s.meet(peer)
		} else {
			s.miss(s.lan[m], lanFailsAfter)
		}
	}
	for _, m := range s.node.World().MembersOf(Product) {
		if peer := s.reach(m); peer != nil && !peer.departure.begun && !s.departure.begun {
			s.see(s.wan, peer)
			peer.see(peer.wan, s)
		} else {
			s.miss(s.wan[m], wanFailsAfter)
		}
	}
}

// looksFor holds for a server's join addresses, and for those it knows and that have not left.
func (s *server) looksFor(peer *server) bool {
	known := s.lan[peer.node.Member]
	return peer == s || known != nil && known.status != left || slices.Contains(s.options.Join, peer.node.Name) ||
		s.options.Join == nil && peer.options.Join == nil
}

func (s *server) see(in pool, peer *server) {
	if in[peer.node.Member] == nil {
		in[peer.node.Member] = &sighting{}
	}
	*in[peer.node.Member] = sighting{peer, alive, s.node.Now()}
}

func (s *server) miss(known *sighting, failsAfter time.Duration) {
	if known == nil || s.node.Now()-known.seen < failsAfter {
		return
	}
	switch known.status {
	case alive:
		known.status = failed
	case leaving:
		known.status = left
	default:
	}
}

// meet has two servers see each other, and pass on what they know of the rest.
func (s *server) meet(peer *server) {
	s.see(s.lan, peer)
	peer.see(peer.lan, s)
	for _, m := range s.node.Group.Members {
		s.lan.learn(m, peer.lan[m])
		peer.lan.learn(m, s.lan[m])
	}
}

func (p pool) learn(m *member.Member, heard *sighting) {
	known := p[m]
	switch {
	case heard == nil:
	case known == nil && heard.status == failed: // a newcomer is not told of the dead
	case known == nil || heard.seen > known.seen && (heard.life != known.life || known.status != left):
		p[m] = new(*heard)
	case heard.life == known.life && heard.status == left && known.status != alive:
		known.status = left
	}
}

// announce tells every server that this one can reach that m has left, or with prune to forget it.
// A server that is only suspected counts as gone once it would have failed.
func (s *server) announce(m *member.Member, members []*member.Member, poolOf func(*server) pool, prune bool) {
	for _, other := range members {
		peer := s.reach(other)
		if peer == nil || poolOf(peer)[m] == nil {
			continue
		}
		switch known := poolOf(peer)[m]; {
		case prune:
			delete(poolOf(peer), m)
		case known.status == alive && m != s.node.Member:
			known.status = leaving
		case known.status != leaving:
			known.status = left
		}
	}
}

func (s *server) announceLAN(m *member.Member, prune bool) {
	s.announce(m, s.node.Group.Members, func(peer *server) pool { return peer.lan }, prune)
}

func (s *server) announceWAN(m *member.Member, prune bool) {
	s.announce(m, s.node.World().MembersOf(Product), func(peer *server) pool { return peer.wan }, prune)
}
