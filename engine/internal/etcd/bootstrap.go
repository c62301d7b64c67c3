package etcd

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/trace"
)

// The values of --initial-cluster-state.
const (
	stateNew      = "new"
	stateExisting = "existing"
)

// The texts are etcd's.
var (
	errNoPeerAnswers = errors.New("cannot fetch cluster info from peer urls: " +
		"could not retrieve cluster information from the given URLs")
	errCountUnequal = errors.New("error validating peerURLs: member count is unequal")
)

// prepare reads a member's data folder, and writes what a first start puts there.
func (c *cluster) prepare(m *member.Member) error {
	_, err := c.files.Read(m.DataPath(client.LogFile))
	hasLog := err == nil
	if !hasLog && m.StoredTerm() > 0 {
		m.WipeRaft()
	}
	restoration, err := c.files.Read(m.DataPath(client.RestorationFile))
	restored := err == nil
	if restored {
		if err := c.prepareRestored(m, restoration); err != nil {
			return err
		}
	}
	options := m.Options.(Options)
	if options.ForceNewCluster && m.StoredTerm() == 0 {
		options.ForceNewCluster = false // It holds for one start, even one that fails.
		m.Options = options
		return errors.New("--force-new-cluster needs a member that has data")
	}
	if !hasLog && !restored {
		if err := c.prepareEmpty(m, options.InitialClusterState); err != nil {
			return err
		}
	}
	if c.knownRemoved(m) && !options.ForceNewCluster {
		return fmt.Errorf("%w; `etcdctl member add` it again, and wipe it", errRemoved)
	}
	return c.files.WriteAll(m.DataPath(client.LogFile), "This stands for the member's Raft log. "+
		"Removing it erases the member's data at the next start.\n")
}

// prepareEmpty makes the checks that etcd makes with its peers before a member with no log reaches Raft.
func (c *cluster) prepareEmpty(m *member.Member, state string) error {
	peers := c.answeringPeers(m)
	if state == stateNew {
		return c.prepareFounder(m, peers)
	}
	if state == stateExisting && len(peers) == 0 {
		return errNoPeerAnswers
	}
	if m.Awaited != 0 {
		m.Renumber(m.Awaited)
	}
	listed := slices.ContainsFunc(peers, func(peer *server) bool {
		_, listed := peer.member(m.ID)
		return listed
	})
	// A peer that does not serve yet may still be replaying the entry that added the member.
	certain := slices.ContainsFunc(peers, func(peer *server) bool { return peer.ready })
	if !listed && certain || c.knownRemoved(m) {
		return fmt.Errorf("%w; %s is not a member until `etcdctl member add` adds it", errCountUnequal, m.Name)
	}
	return nil
}

// prepareFounder is for a member that starts as new. It derives its own ID, whichever the cluster awaits.
func (c *cluster) prepareFounder(m *member.Member, peers []*server) error {
	id := c.founderID(m)
	for _, peer := range peers {
		if listed, _ := peer.member(id); len(listed.ClientURLs) > 0 {
			return fmt.Errorf("member %x has already been bootstrapped", id)
		}
	}
	if m.ID != id {
		m.Renumber(id)
	}
	if m.Awaited != 0 && m.Awaited != id && !c.knownRemoved(m) {
		m.Logf("ERROR", "request sent was ignored (cluster ID mismatch)")
	}
	return nil
}

// answeringPeers lists the servers that would tell a starting member who the members are.
func (c *cluster) answeringPeers(m *member.Member) []*server {
	var peers []*server
	for _, peer := range c.group.Members {
		if peer.Running() && peer.StoredTerm() > 0 && c.world.Network.Connected(m.Name, peer.Name) {
			peers = append(peers, peer.Node().Machine.(*server))
		}
	}
	return peers
}

// knownRemoved reports whether a running peer refuses a member's ID. A peer does so from its start,
// and not only once it serves clients.
func (c *cluster) knownRemoved(m *member.Member) bool {
	return slices.ContainsFunc(c.group.Members, func(peer *member.Member) bool {
		return peer.Running() && slices.Contains(peer.Node().Machine.(*server).removed, m.ID)
	})
}

// founds reports whether a starting member writes the first configuration itself. The founders do
// so together. Later, an empty disk must learn it from a leader, unless the member starts as new.
func (s *server) founds() bool {
	members := s.node.Group.Members
	changed := slices.ContainsFunc(members, func(m *member.Member) bool { return m.Awaited != 0 })
	if !s.node.Raft.Blank() || changed || !slices.Contains(s.cluster.founders, s.node.Member) {
		return false
	}
	if s.options.InitialClusterState != "" {
		return s.options.InitialClusterState == stateNew
	}
	return !slices.ContainsFunc(members, func(m *member.Member) bool { return m.StoredTerm() > 1 })
}

func (c *cluster) prepareRestored(m *member.Member, text string) error {
	var restored client.Restoration
	if err := json.Unmarshal([]byte(text), &restored); err != nil {
		return fmt.Errorf("%s was not written by `snapshot restore`", m.DataPath(client.RestorationFile))
	}
	state := founding(mvcc.Load(restored.Store), restored.Founders, restored.Token)
	for _, founder := range state.members {
		at := slices.IndexFunc(c.group.Members, func(other *member.Member) bool { return other.Name == founder.Name })
		if at < 0 {
			const format = "its --initial-cluster names %s, which is not a machine of cluster %s"
			return fmt.Errorf(format, founder.Name, c.group.Name)
		}
		c.group.Retire(founder.ID, c.group.Members[at])
		c.group.Members[at].Awaited = founder.ID
	}
	m.Renumber(m.Awaited)
	c.restorations[m], c.founders, c.token = state, nil, restored.Token
	// The founders of one restore start one after another, and make one new history.
	if text != c.lastRestored || c.group.Leader() == nil {
		event := trace.Refound{Cluster: c.group.Name, Member: m.Name, Size: len(state.members), Backup: restored.ID}
		if restored.Cluster == c.group.Name {
			event.Kept = restored.Index
		}
		c.world.Bus.Emit(event)
	}
	c.lastRestored = text
	return c.files.Remove(m.DataPath(client.RestorationFile), false)
}
