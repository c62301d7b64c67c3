package etcd

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/etcd/config"
	"raftarium/engine/internal/machine"
)

// This file is the half of `sim start` that an operator would do: it chooses the --initial flags, starts the
// process, and says at once if that fails.

// prepare launches a process for the member, with the settings that it last had.
func (s *seat) prepare() error {
	if err := s.install(); err != nil {
		return err
	}
	hasLog := s.dataDisk().Exists(logPathOf(s.options()))
	if options := s.options(); options.ForceNewCluster && (!hasLog || s.StoredTerm() == 0) {
		options.ForceNewCluster = false // It holds for one start, even one that fails.
		s.Options = options
		return errors.New("--force-new-cluster needs a member that has data")
	}
	l, err := s.newLaunch()
	if err != nil {
		return err
	}
	if !hasLog {
		l.chooseInitialFlags()
	}
	err = l.openAtOnce(hasLog)
	if err == nil {
		return nil
	}
	l.fail(err)
	if errors.Is(err, errCountUnequal) {
		const format = "error validating peerURLs: %w; %s is not a member until `etcdctl member add` adds it"
		return fmt.Errorf(format, errCountUnequal, s.Name)
	}
	return err
}

// newLaunch spawns the member's service, or else what was last typed to start it.
func (s *seat) newLaunch() (*launch, error) {
	var p *machine.Process
	disk := s.dataDisk()
	switch last := s.process; {
	case s.unit != nil && !s.unit.Running():
		if err := s.writeService(); err != nil {
			return nil, err
		}
		p = s.unit.Spawn(machine.Invocation{Args: []string{Product}, Files: s.machine.Disk.In("/")})
		if last != nil && last.Machine == s.machine {
			p.Files = last.Files
		}
	case last == nil:
		return nil, fmt.Errorf("the service %s is running something else", s.unit.Name)
	case last.Unit != nil && !last.Unit.Running():
		p = last.Unit.Spawn(machine.Invocation{Args: last.Args, Files: last.Files})
	default:
		again := last.Invocation
		again.PID = 0
		p = machine.Spawn(again)
	}
	l := s.cluster.fleet.newLaunch(p, s.Release)
	l.seat = s
	l.dataDisk = disk
	return l, l.log.configure(p, l.options)
}

// openAtOnce gives an error wherever the real process would wait, or would start only to exit.
func (l *launch) openAtOnce(hasLog bool) error {
	if err := l.begin(); err != nil {
		return err
	}
	if holder := l.lockHolder(); holder != nil {
		return fmt.Errorf("process %d has its data folder open", holder.PID)
	}
	stored := storedAt(l.dataDisk, l.logPath())
	if hasLog && stored != nil && l.seat.cluster.knownRemoved(stored.memberID) && !l.options.ForceNewCluster {
		return fmt.Errorf("%w; `etcdctl member add` it again, and wipe it", errRemoved)
	}
	return l.open()
}

func (s *seat) isFounder() bool {
	return s.cluster.foundsAgain && s.cluster.founding.list[s.listedAs] != nil && s.Awaited == 0
}

// chooseInitialFlags is for a member with no log. With no state given, the founders start as new until the
// cluster has had a leader or a newcomer, and any other start is as existing.
func (l *launch) chooseInitialFlags() {
	s, c, o := l.seat, l.seat.cluster, &l.options
	hasHistory := slices.ContainsFunc(c.seats, func(other *seat) bool {
		return other.Awaited != 0 || other != s && other.StoredTerm() > 1
	})
	state := o.InitialClusterState
	o.InitialClusterToken = c.founding.token
	if s.isFounder() && (state == config.StateNew || state == "" && !hasHistory) {
		o.InitialCluster, o.InitialClusterState = c.founding.list.String(), config.StateNew
		return
	}
	o.InitialClusterState = cmp.Or(state, config.StateExisting)
	id, peers := cmp.Or(s.Awaited, s.ID), s.answeringPeers()
	members := c.founding.members
	if len(peers) > 0 {
		members = bestInformed(peers).knownMembers()
	}
	o.InitialCluster = listWith(members, id, o.Name, o.AdvertisePeer).String()
	// A peer that does not serve yet may still be replaying the entry that added the member. With no such peer
	// the real process would fail, and an operator would try again later. This one starts, and waits.
	isCertain := slices.ContainsFunc(peers, func(peer *server) bool { return peer.ready })
	mayWait := state == "" || state == config.StateExisting && len(peers) > 0
	if !isCertain && mayWait && !c.knownRemoved(id) {
		l.origin.identity = identity{founding: c.founding, memberID: id, cluster: c}
	}
}

// listWith is the --initial-cluster of a cluster's members and one more, which may be among them.
func listWith(members []client.Member, id uint64, name string, advertised client.URLs) client.InitialCluster {
	list := client.InitialCluster{name: advertised}
	for _, m := range members {
		listedAs := m.Name
		if listedAs == "" || list[listedAs] != nil {
			listedAs = fmt.Sprintf("%x", m.ID)
		}
		switch {
		case m.ID == id:
			list[name] = urlsOf(m)
		case slices.Equal(urlsOf(m), advertised):
		default:
			list[listedAs] = urlsOf(m)
		}
	}
	return list
}

// answeringPeers lists the servers of the present cluster that could tell the member who the members are.
func (s *seat) answeringPeers() (peers []*server) {
	c := s.cluster
	for _, peer := range c.seats {
		isCurrent := peer.ClusterID == c.founding.clusterID && peer.StoredTerm() > 0
		if peer.Running() && isCurrent && c.fleet.world.Network.Connected(s.Name, peer.Name) {
			peers = append(peers, peer.server())
		}
	}
	return peers
}

// knownRemoved reports whether a running peer refuses an ID. A peer does so from its start, and not only once
// it serves clients.
func (c *cluster) knownRemoved(id uint64) bool {
	return slices.ContainsFunc(c.seats, func(peer *seat) bool {
		return peer.Running() && slices.Contains(peer.server().removed, id)
	})
}
