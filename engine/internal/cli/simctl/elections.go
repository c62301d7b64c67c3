package simctl

import (
	"fmt"
	"slices"
	"time"

	"raftarium/engine/internal/member"
	"raftarium/engine/internal/record"
)

func timeout(c *call) error {
	return c.each(func(m *member.Member) error {
		if !m.Running() {
			return notRunning(m)
		}
		if m.Node().Raft.IsLeader() {
			return declinef("%s is the leader, and a leader has no election timer", m.Name)
		}
		m.Node().Raft.Timeout()
		return nil
	})
}

func leader(c *call) error {
	err := c.ensureCluster()
	groups := c.World.Groups[:min(1, len(c.World.Groups))]
	if err == nil && len(groups) == 0 {
		return declinef("no member has started")
	}
	if len(c.args) > 0 && err == nil {
		var members []*member.Member
		members, err = c.members(c.args...)
		groups = nil
		for _, m := range members {
			groups = slices.Compact(append(groups, m.Group))
		}
	}
	if err != nil {
		return err
	}
	for _, group := range groups {
		if group.Leader() == nil {
			return declinef("cluster %s has no leader", group.Name)
		}
		c.Printf("%s\n", group.Leader().Name)
	}
	return nil
}

// elect uses only what Raft allows: a transfer by the leader, or the member's own campaign.
func elect(c *call) error {
	members, err := c.members(c.args...)
	if err != nil {
		return err
	}
	for i, m := range members {
		if at := slices.IndexFunc(members[:i], func(other *member.Member) bool { return other.Group == m.Group }); at >= 0 {
			return fmt.Errorf("%s and %s cannot both lead cluster %s", members[at].Name, m.Name, m.Group.Name)
		}
	}
	return c.each(c.elect)
}

func (c *call) elect(m *member.Member) error {
	limit := electionsToWait * m.Settings.ElectionTimeout
	for deadline := c.Task.Now() + limit; c.Task.Now() < deadline; {
		if err := c.vetCandidate(m); err != nil {
			return err
		}
		wait := m.Settings.Heartbeat
		switch current := m.Group.Leader(); {
		case c.established(m):
			return nil
		case current == m:
		case current != nil && c.World.Network.Connected(m.Name, current.Name) && !current.Hindered(m, "transfer"):
			current.Node().Raft.TransferLeader(m)
		default:
			m.Node().Raft.Timeout()
			// A slow link must get the time to bring the votes back.
			wait += 4 * c.slowestLink(m)
		}
		c.within(wait, func() bool { return !m.Running() || c.established(m) })
	}
	if slices.ContainsFunc(m.Voters(), func(peer *member.Member) bool {
		return peer.Hindered(m, "append", "transfer") || m.Hindered(peer, "pre-vote")
	}) {
		return declinef("%s did not win within %v; a rule holds or drops messages that it needs, until `sim release`", m.Name, limit)
	}
	return declinef("%s did not win within %v; `sim logs %s` shows its attempts", m.Name, limit, m.Name)
}

// reachable lists the running voters that m can ask for a vote, itself included.
func (c *call) reachable(m *member.Member) []*member.Member {
	return slices.DeleteFunc(m.Voters(), func(peer *member.Member) bool {
		return !peer.Running() || peer != m && (!c.World.Network.Connected(m.Name, peer.Name) || m.Hindered(peer, "vote"))
	})
}

func (c *call) slowestLink(m *member.Member) (slowest time.Duration) {
	for _, peer := range c.reachable(m) {
		slowest = max(slowest, c.World.Network.Link(m.Name, peer.Name).Latency, c.World.Network.Link(peer.Name, m.Name).Latency)
	}
	return slowest
}

// established reports whether m leads, has committed in its own term, and is followed by all it reaches.
// It does not ask for anything that a rule which holds or drops messages prevents.
func (c *call) established(m *member.Member) bool {
	if m.Group.Leader() != m {
		return false
	}
	_, appliedTerm := m.Node().Applier.Applied()
	followers := slices.DeleteFunc(c.reachable(m), func(peer *member.Member) bool { return m.Hindered(peer, "append") })
	return (appliedTerm == m.Node().Raft.Term() || len(followers) < m.Quorum()) &&
		!slices.ContainsFunc(followers, func(peer *member.Member) bool { return peer.Node().Raft.Leader() != m })
}

// vetCandidate says why m cannot become the leader as things stand.
func (c *call) vetCandidate(m *member.Member) error {
	if !m.Running() {
		return notRunning(m)
	}
	if !slices.Contains(m.Voters(), m) {
		return declinef("%s is not a voter in its own configuration", m.Name)
	}
	peers, quorum := c.reachable(m), m.Quorum()
	if len(peers) < quorum {
		cause := ""
		if slices.ContainsFunc(m.Voters(), func(peer *member.Member) bool { return m.Hindered(peer, "vote") }) {
			cause = "; a rule holds or drops its votes"
		}
		return declinef("%s reaches %d of %d members, counting itself, and needs %d%s", m.Name, len(peers), len(m.Config().Voters), quorum, cause)
	}
	if slices.Contains(peers, m.Group.Leader()) {
		return nil
	}
	index, term := m.Node().Raft.LastEntry()
	var ahead []string
	for _, peer := range peers {
		if peerIndex, peerTerm := peer.Node().Raft.LastEntry(); peerTerm > term || peerTerm == term && peerIndex > index {
			ahead = append(ahead, peer.Name)
		}
	}
	if len(peers)-len(ahead) < quorum {
		return declinef("%s would refuse %s: its log is behind, so it cannot get %d votes", record.List(ahead), m.Name, quorum)
	}
	return nil
}
