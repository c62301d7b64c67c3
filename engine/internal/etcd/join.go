package etcd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/etcd/config"
)

// This file is what a starting member asks its peers, before it has a Raft node.

// askPeers returns the servers that answer at the other members' URLs.
func (l *launch) askPeers(list client.InitialCluster) (peers []*server) {
	for _, name := range list.Names() {
		if name == l.options.Name {
			continue
		}
		peer, err := l.dialPeer(list[name], true)
		if err == nil && !l.hearsFrom(peer) {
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

// hearsFrom reports whether a peer that has been dialled would answer: it is not paused, and no cut is in the way.
func (l *launch) hearsFrom(peer *server) bool {
	return peer.node.Running() && (l.seat == nil || l.fleet.world.Network.Connected(l.seat.Name, peer.node.Name))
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
	l.origin.identity = identity{founding: peer.launch.origin.founding, memberID: id, cluster: peer.cluster}
	l.origin.fetched = members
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
