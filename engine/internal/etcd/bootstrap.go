package etcd

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/etcd/config"
	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/trace"
)

// The texts are etcd's.
var (
	errNoPeerAnswers = errors.New("cannot fetch cluster info from peer urls: " +
		"could not retrieve cluster information from the given URLs")
	errCountUnequal = errors.New("member count is unequal")
)

// origin is who a starting member is, and how it comes by its log.
type origin struct {
	identity
	disk *member.Durable
	// restored is set if it starts from a backup.
	restored *data
	// fetched is the membership that a joining member was given by a peer.
	fetched []client.Member
}

// bootstrap decides the origin, as etcd does: by the log if there is one, and otherwise by the flags.
func (l *launch) bootstrap() error {
	found, err := l.readFolder()
	switch {
	case err != nil:
		return err
	case found.log != nil:
		return l.restart(found)
	case found.restoration != nil:
		return l.startRestored(found.restoration)
	}
	l.options.ForceNewCluster = false // There is nothing to force.
	list, err := client.ParseInitialCluster(l.options.InitialCluster)
	switch {
	case err != nil:
		return fmt.Errorf("error setting up initial cluster: %w", err)
	case l.origin.memberID != 0: // `sim start` has said who it is.
	case l.options.InitialClusterState == config.StateExisting:
		err = l.join(list)
	default:
		err = l.found(list)
	}
	if err != nil {
		return err
	}
	l.origin.disk = member.NewDurable()
	l.log.info("starting local member", "local-member-id", hexID(l.origin.memberID), "cluster-id", hexID(l.origin.clusterID))
	return nil
}

// restart is for a member that has a log. The --initial flags count for nothing.
func (l *launch) restart(found folder) (err error) {
	l.log.info("server has already been initialized", "data-dir", l.options.DataDir, "dir-type", "member")
	l.origin = origin{identity: found.log.identity}
	l.origin.disk, err = found.disk()
	if err != nil {
		return err
	}
	if _, last := l.origin.disk.Copy().Span(); last == 0 && l.options.ForceNewCluster {
		return refusal.Errorf("--force-new-cluster is not modelled for a member that has never had an entry")
	}
	if l.options.InitialCorruptCheck {
		if err := l.checkAgainstPeers(); err != nil {
			return err
		}
	}
	if err := l.takeSeat(l.origin.cluster, l.origin.memberID); err != nil {
		return err
	}
	message := "restarting local member"
	if l.options.ForceNewCluster {
		message = "forcing restart member"
	}
	l.log.info(message, "cluster-id", hexID(l.origin.clusterID), "local-member-id", hexID(l.origin.memberID))
	return nil
}

// takeSeat finds the member's place in a cluster: that of its ID, or a free one of its name, or a new one.
func (l *launch) takeSeat(c *cluster, id uint64) (err error) {
	if l.seat != nil && l.seat.cluster != c {
		return refusal.Errorf("its data folder is from the cluster %s; start it with `etcd`", c.group.Name)
	}
	byID := c.group.ByID(id)
	l.seat = cmp.Or(
		l.seat,
		findSeat(c.seats, func(s *seat) bool { return s.Member == byID && !s.isLive() }),
		findSeat(c.seats, func(s *seat) bool { return s.listedAs == l.options.Name && !s.isLive() }),
	)
	if l.seat == nil {
		l.seat, err = c.addSeat(l.options.Name, l.options.AdvertisePeer, l.release)
	}
	return err
}

// found is for a member with no log that starts as new. It derives every founder's ID from the list.
func (l *launch) found(list client.InitialCluster) error {
	name := l.options.Name
	if err := list.VerifyBootstrap(name, l.options.AdvertisePeer, l.fleet.world.Machines); err != nil {
		return err
	}
	plan := newFounding(list, l.options.InitialClusterToken)
	id := plan.idOf(name)
	for _, peer := range l.askPeers(list) {
		if listed, _ := peer.member(id); len(listed.ClientURLs) > 0 {
			return fmt.Errorf("member %x has already been bootstrapped", id)
		}
	}
	founders, err := l.seatFounders(plan, name)
	if err != nil {
		return err
	}
	c := l.seat.cluster
	l.origin = origin{identity: identity{founding: plan, memberID: id, cluster: c, founders: founders}}
	if !slices.ContainsFunc(c.seats, func(s *seat) bool { return s != l.seat && s.StoredTerm() > 0 }) {
		c.founding, c.foundsAgain = plan, true
	}
	return nil
}

// seatFounders gives every founder a seat, and returns their IDs in the order of those seats.
func (l *launch) seatFounders(plan founding, self string) (ids []uint64, err error) {
	if len(plan.members) > member.MaxMachines {
		return nil, refusal.Errorf("--initial-cluster has %d members, and the limit is %d", len(plan.members), member.MaxMachines)
	}
	c := l.chooseCluster(plan.list, self)
	seats := map[*seat]uint64{}
	for _, name := range plan.list.Names() {
		s := l.seatForFounder(c, name, plan.list[name], name == self)
		if _, taken := seats[s]; s == nil || taken {
			s, err = c.addSeat(name, plan.list[name], l.release)
			if err != nil {
				return nil, err
			}
		}
		if name == self {
			l.seat = s
		}
		seats[s] = plan.idOf(name)
	}
	for _, s := range c.seats {
		if id, isFounder := seats[s]; isFounder {
			ids = append(ids, id)
			c.group.Retire(id, s.Member)
			if s.ID == 0 && s.Awaited == 0 {
				s.Renumber(id)
			}
		}
	}
	return ids, nil
}

func (l *launch) seatForFounder(c *cluster, name string, urls client.URLs, isSelf bool) *seat {
	if isSelf && l.seat != nil {
		return l.seat
	}
	usable := func(s *seat) bool { return s != l.seat && (!isSelf || !s.isLive()) }
	hasURLs := func(s *seat) bool { return s.peerURLs.Match(urls, l.fleet.world.Machines) == nil }
	return cmp.Or(
		findSeat(c.seats, func(s *seat) bool { return usable(s) && s.listedAs == name && hasURLs(s) }),
		findSeat(c.seats, func(s *seat) bool { return usable(s) && s.listedAs == name }),
		findSeat(c.seats, func(s *seat) bool { return usable(s) && hasURLs(s) && (s.isLive() || s.process == nil) }),
	)
}

// chooseCluster finds the cluster that a list of founders is about, or makes one. It is the cluster that has
// one of them by name and URL, or a process at one of their URLs, or that has had this member on this machine.
func (l *launch) chooseCluster(list client.InitialCluster, self string) *cluster {
	network := l.fleet.world.Machines
	isListed := func(s *seat) bool {
		return slices.ContainsFunc(list.Names(), func(name string) bool {
			isRemoteOrSame := machine.IsRemote(list[name][0].Host) || s.process == nil || s.process.Machine.SharesPorts(l.process.Machine)
			return (s.listedAs == name || s.isLive()) && isRemoteOrSame && s.peerURLs.Match(list[name], network) == nil
		})
	}
	ranHere := func(s *seat) bool { return s.listedAs == self && !s.isLive() && s.machine == l.process.Machine }
	if related := cmp.Or(l.seat, findSeat(l.fleet.seats, isListed), findSeat(l.fleet.seats, ranHere)); related != nil {
		return related.cluster
	}
	return l.fleet.newCluster(l.fleet.unusedClusterName(list))
}

// askPeers returns the servers that answer at the other members' URLs.
func (l *launch) askPeers(list client.InitialCluster) (peers []*server) {
	for _, name := range list.Names() {
		if name == l.options.Name {
			continue
		}
		peer, err := l.dialPeer(list[name], true)
		if err == nil && (!peer.node.Running() || l.seat != nil && !l.fleet.world.Network.Connected(l.seat.Name, peer.node.Name)) {
			err = errTimedOut(list[name][0])
		}
		if err == nil {
			peers = append(peers, peer)
		} else if address := list[name][0].String() + "/members"; l.options.InitialClusterState == config.StateExisting {
			l.log.warn("failed to get cluster response", "address", address, "error", fmt.Sprintf("Get %q: %v", address, err))
		}
	}
	return peers
}

// bestInformed is the peer that has applied the most. etcd believes the first that answers, and by the time
// that a real process has started, that one has nearly always heard of the member's addition too.
func bestInformed(peers []*server) *server {
	return slices.MaxFunc(peers, func(a, b *server) int {
		appliedA, _ := a.node.Applier.Applied()
		appliedB, _ := b.node.Applier.Applied()
		return cmp.Compare(appliedA, appliedB)
	})
}

// join is for a member with no log that starts as existing. It takes its ID from a peer whose list matches its own.
func (l *launch) join(list client.InitialCluster) error {
	if err := list.VerifyJoin(l.options.Name); err != nil {
		return err
	}
	peers := l.askPeers(list)
	if len(peers) == 0 {
		return errNoPeerAnswers
	}
	peer := bestInformed(peers)
	members := peer.knownMembers()
	id, err := l.findSelf(list, members)
	if err != nil {
		return fmt.Errorf("error validating peerURLs %s: %w", describeCluster(peer.clusterID, members), err)
	}
	if err := l.takeSeat(peer.cluster, id); err != nil {
		return err
	}
	l.origin = origin{identity: identity{founding: peer.launch.origin.founding, memberID: id, cluster: peer.cluster}, fetched: members}
	return nil
}

// knownMembers is what a server tells a member that is joining.
func (s *server) knownMembers() []client.Member {
	if fetched := s.launch.origin.fetched; fetched != nil && !s.ready {
		return fetched
	}
	return s.members
}

// findSelf matches a list to a cluster's members by their URLs, and returns the ID that falls to this member.
func (l *launch) findSelf(list client.InitialCluster, members []client.Member) (id uint64, err error) {
	if len(list) != len(members) {
		return 0, errCountUnequal
	}
	for _, m := range members {
		var mismatch error
		for _, name := range list.Names() {
			mismatch = urlsOf(m).Match(list[name], l.fleet.world.Machines)
			if mismatch == nil && name == l.options.Name {
				id = m.ID
			}
			if mismatch == nil {
				break
			}
		}
		if mismatch != nil {
			const format = "PeerURLs: no match found for existing member (%x, %v), last resolver error (%w)"
			return 0, fmt.Errorf(format, m.ID, m.PeerURLs, mismatch)
		}
	}
	if id == 0 {
		return 0, errCountUnequal
	}
	return id, nil
}

func urlsOf(m client.Member) client.URLs {
	urls, _ := client.ParseURLs(strings.Join(m.PeerURLs, ",")) // They were checked when the member was added.
	return urls
}

// describeCluster words a membership as etcd's errors do.
func describeCluster(id uint64, members []client.Member) string {
	var described []string
	for _, m := range members {
		const format = "&{ID:%x RaftAttributes:{PeerURLs:%v IsLearner:%t} Attributes:{Name:%s ClientURLs:%v}}"
		described = append(described, fmt.Sprintf(format, m.ID, m.PeerURLs, m.IsLearner, m.Name, m.ClientURLs))
	}
	return fmt.Sprintf("{ClusterID:%x Members:%v RemovedMemberIDs:[]}", id, described)
}

// startRestored is for a folder that `snapshot restore` has filled. It holds the first state of a new cluster.
func (l *launch) startRestored(restored *client.Restoration) error {
	plan := newFounding(restored.Founders, restored.Token)
	if _, err := l.seatFounders(plan, restored.Name); err != nil {
		return err
	}
	c, id := l.seat.cluster, plan.idOf(restored.Name)
	for _, founder := range plan.members {
		s := l.fleet.seatOf(c.group.ByID(founder.ID))
		s.Awaited, s.peerURLs = founder.ID, plan.list[founder.Name]
	}
	l.seat.takeID(id)
	l.seat.Mount(member.NewDurable())
	state := restoredState(plan, restored.Snapshot)
	l.origin = origin{identity: identity{founding: plan, memberID: id, cluster: c}, disk: l.seat.Durable(), restored: &state}
	// The founders of one restore start one after another, and make one new history.
	shared := fmt.Sprint(restored.ID, plan.clusterID, restored.Store.Revision)
	if shared != c.lastRestored || c.group.Leader() == nil {
		event := trace.Refound{Cluster: c.group.Name, Member: l.seat.Name, Size: len(plan.members), Backup: restored.ID}
		if restored.Cluster == c.group.Name {
			event.Kept = restored.Index
		}
		l.fleet.world.Bus.Emit(event)
	}
	c.founding, c.foundsAgain, c.lastRestored = plan, false, shared
	l.log.info("restarting local member", "cluster-id", hexID(plan.clusterID), "local-member-id", hexID(id))
	return nil
}

// restoredState is a backup's data, as the first state of a new cluster.
func restoredState(plan founding, backup client.Snapshot) data {
	state := plan.state(mvcc.Load(backup.Store))
	state.auth = backup.Auth
	return state
}

// checkAgainstPeers is etcd's initial corruption check. A peer that cannot hash the same revisions is passed over.
func (l *launch) checkAgainstPeers() error {
	image, _ := l.origin.disk.Copy().Store()
	if image == nil {
		return nil
	}
	state := image.(data).clone()
	own, _ := state.store.Hash(0) // The latest revision always exists.
	others := client.InitialCluster{}
	for _, m := range state.members {
		if m.ID != l.origin.memberID {
			others[fmt.Sprintf("%x", m.ID)] = urlsOf(m)
		}
	}
	for _, peer := range l.askPeers(others) {
		theirs, err := peer.store.Hash(own.Revision)
		if err == nil && peer.clusterID == l.origin.clusterID && theirs.Compacted == own.Compacted && theirs.Sum != own.Sum {
			l.log.warn("found different hash values from remote peer", "remote-peer-id", hexID(peer.node.ID))
			return fmt.Errorf("%x found data inconsistency with peers", l.origin.memberID)
		}
	}
	l.log.info("initial corruption checking passed; no corruption", "local-member-id", hexID(l.origin.memberID))
	return nil
}
