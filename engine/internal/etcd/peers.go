package etcd

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/pki"
	"raftarium/engine/internal/transport"
)

// This file connects members by their peer URLs. As in etcd, each member opens a stream to every other, over
// which that other sends to it. So one good URL is enough for a pair to talk both ways. Only a snapshot needs the
// sender's own URL for the receiver.

// etcd reports on a peer that it cannot reach this often.
const probeInterval = 5 * time.Second

var errClusterMismatch = errors.New("cluster ID mismatch")

// peers is what a server knows of its connections.
type peers struct {
	// connectedSince is when each peer that it can reach became so.
	connectedSince map[*member.Member]time.Duration
	// streams are those that it has opened. One that is open outlasts the certificates that it was opened with.
	streams   map[*member.Member]stream
	nextProbe time.Duration
	// mismatchNoted is true once `sim logs` has a line about a peer of another cluster.
	mismatchNoted bool
}

type stream struct {
	to   *server
	urls []string
}

func errDial(url client.URL, cause error) error {
	if errors.Is(cause, machine.ErrNoSuchHost) {
		return fmt.Errorf("dial tcp: lookup %s: %w", url.Host, cause)
	}
	return fmt.Errorf("dial tcp %s: connect: %w", url.Resolved(), cause)
}

func errTimedOut(url client.URL) error { return fmt.Errorf("dial tcp %s: i/o timeout", url.Resolved()) }

// dialPeer returns the server that listens for peers at any of some URLs, whichever cluster it is of.
func (l *launch) dialPeer(urls client.URLs, isLogged bool) (peer *server, err error) {
	for _, url := range urls {
		peer, err = l.dialPeerAt(url, isLogged)
		if err == nil {
			break
		}
	}
	return peer, err
}

func (l *launch) dialPeerAt(url client.URL, isLogged bool) (*server, error) {
	from := l.process.Machine
	bound, err := from.Connect(url.Address)
	if err != nil {
		return nil, errDial(url, err)
	}
	port, isEtcd := bound.(*listener)
	if !isEtcd || port.service != servesPeers {
		return nil, errors.New("unhandled http status 404")
	}
	if port.launch.server == nil {
		return nil, errTimedOut(url)
	}
	var tls *pki.Client
	if url.Secure {
		if tls, err = l.peerTLS.asClient(); err != nil {
			return nil, err
		}
	}
	if _, err := port.accept(from, url.Host, tls); err != nil {
		if isLogged {
			port.logRejection(err)
		}
		return nil, err
	}
	return port.launch.server, nil
}

// openStream connects to a peer at the URLs that this server has for it. For a peer that is not yet among its
// members, those are the URLs that the peer itself gives.
func (s *server) openStream(peer *server) error {
	listed, isListed := s.member(peer.node.ID)
	if !isListed {
		listed.PeerURLs = peer.options.AdvertisePeer.Strings()
	}
	if open := s.streams[peer.node.Member]; open.to == peer && slices.Equal(open.urls, listed.PeerURLs) {
		return nil
	}
	delete(s.streams, peer.node.Member)
	if peer.clusterID != s.clusterID {
		return errClusterMismatch
	}
	answered, err := s.launch.dialPeer(urlsOf(listed), false)
	if err == nil && answered != peer {
		err = fmt.Errorf("%s answers at %s", answered.node.Name, listed.PeerURLs[0])
	}
	if err == nil {
		s.streams[peer.node.Member] = stream{peer, listed.PeerURLs}
	}
	return err
}

// reconnect follows any change to a process, a URL or a certificate. It tells each link whether it can be used.
func (c *cluster) reconnect() {
	for i, a := range c.seats {
		for _, b := range c.seats[:i] {
			var forward, back error
			if a.isLive() && b.isLive() {
				forward, back = a.server().openStream(b.server()), b.server().openStream(a.server())
			}
			a.Refuse(b.Member, refusalOf(forward, back))
			b.Refuse(a.Member, refusalOf(back, forward))
		}
	}
}

func refusalOf(own, other error) transport.Refusal {
	if own == nil {
		return transport.Refusal{}
	}
	return transport.Refusal{Why: own.Error(), All: other != nil}
}

// notePeers notes who can be reached.
func (s *server) notePeers() {
	for _, m := range s.node.Group.Members {
		if m == s.node.Member {
			continue
		}
		_, was := s.connectedSince[m]
		switch is := m.Running() && s.node.Connected(m); {
		case is && !was:
			s.connectedSince[m] = s.node.Now()
			s.log.info("peer became active", "peer-id", hexID(m.ID))
			s.log.info("established TCP streaming connection with remote peer",
				"local-member-id", hexID(s.node.ID), "remote-peer-id", hexID(m.ID))
		case was && !is:
			delete(s.connectedSince, m)
			s.log.warn("lost TCP streaming connection with remote peer",
				"local-member-id", hexID(s.node.ID), "remote-peer-id", hexID(m.ID))
			s.log.warn("peer became inactive (message send to peer failed)", "peer-id", hexID(m.ID))
		}
	}
}

// watchPeers follows each tick. It lets any peer that can be reached turn this member away as removed.
func (s *server) watchPeers() {
	if now := s.node.Now(); now >= s.nextProbe {
		s.nextProbe = now + probeInterval
		s.probePeers()
	}
	s.notePeers()
	if s.leaving {
		return
	}
	for _, m := range s.node.Group.Members {
		_, connected := s.connectedSince[m]
		if peer := serving(m); connected && peer != nil && slices.Contains(peer.removed, s.node.ID) {
			s.exitRemoved()
			return
		}
	}
}

// probePeers logs each member that this one cannot reach, and tries again.
func (s *server) probePeers() {
	failed := false
	for _, listed := range s.members {
		m := s.node.Group.ByID(listed.ID)
		isUp := m.Running() && m.ID == listed.ID && s.node.Connected(m)
		if listed.ID == s.node.ID || isUp && s.streams[m].to == m.Node().Machine {
			continue
		}
		failed = failed || m.Running()
		s.probe(listed)
	}
	if failed {
		s.cluster.reconnect()
	}
}

func (s *server) probe(listed client.Member) {
	urls := urlsOf(listed)
	peer, err := s.launch.dialPeer(urls, true)
	if err == nil && !s.launch.hearsFrom(peer) {
		err = errTimedOut(urls[0])
	}
	switch {
	case err != nil && s.node.Now() > s.self.Started:
		s.log.warn("prober detected unhealthy status", "round-tripper-name", "ROUND_TRIPPER_RAFT_MESSAGE",
			"remote-peer-id", hexID(listed.ID), "error", err)
	case err == nil && peer.clusterID != s.clusterID:
		s.log.warn("request sent was ignored by remote peer due to cluster ID mismatch",
			"remote-peer-id", hexID(listed.ID), "remote-peer-cluster-id", hexID(peer.clusterID),
			"local-member-id", hexID(s.node.ID), "local-member-cluster-id", hexID(s.clusterID), "error", errClusterMismatch)
		peer.log.warn("request cluster ID mismatch", "local-member-id", hexID(peer.node.ID),
			"local-member-cluster-id", hexID(peer.clusterID), "remote-peer-cluster-id", hexID(s.clusterID))
		if !s.mismatchNoted {
			s.mismatchNoted = true
			s.node.Logf("ERROR", "request sent was ignored (cluster ID mismatch)")
		}
	}
}
