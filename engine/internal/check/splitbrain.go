package check

import (
	"slices"

	"raftarium/engine/internal/record"
)

// splitBrain holds the groups of members that can each commit without the others.
type splitBrain struct {
	// quorums has a leader with its followers for each such group, smallest first. Raft allows only one.
	quorums           []record.Side
	splitBrainFinding *finding
}

// follows reports whether a running member is a leader, or takes it for its leader, in that leader's term.
func (c *cluster) follows(member, leader string) bool {
	role := c.roles[member]
	return c.running(member) && (member == leader || role.Leader == leader) && role.Term == c.roles[leader].Term
}

// findQuorums is called whenever a role, a configuration or a process changes. A deposed leader
// that does not know it yet has no quorum here, since some of its voters are in a later term.
func (c *cluster) findQuorums() {
	c.quorums = nil
	for _, leader := range c.members {
		if c.roles[leader].Role != "leader" || !c.running(leader) {
			continue
		}
		followers := slices.DeleteFunc(slices.Clone(c.members), func(m string) bool { return !c.follows(m, leader) })
		voters := c.peers[leader].Voters
		votes := slices.DeleteFunc(slices.Clone(voters), func(m string) bool { return !slices.Contains(followers, m) })
		if len(votes) > len(voters)/2 {
			c.quorums = append(c.quorums, record.Side{Members: followers})
		}
	}
	slices.SortStableFunc(c.quorums, func(a, b record.Side) int { return len(a.Members) - len(b.Members) })
	if c.splitBrainFinding != nil && len(c.quorums) == 1 && !slices.ContainsFunc(c.members, c.standsApart) {
		c.repair(c.splitBrainFinding)
		c.splitBrainFinding = nil
	}
}

// standsApart reports whether a member outside the only quorum is up with a log, and so may form another.
func (c *cluster) standsApart(member string) bool {
	isUp := c.running(member) || c.processes[member].Status == "paused"
	return isUp && c.log(member).Last > 0 && !slices.Contains(c.quorums[0].Members, member)
}

// checkSplitBrain holds that the members form one cluster. It is judged when a write is acknowledged
// and when a verdict is asked for, so an operator may retire the old cluster just after founding the new.
func (c *cluster) checkSplitBrain() {
	if len(c.quorums) < 2 || c.splitBrainFinding != nil {
		return
	}
	rivals := slices.Clone(c.quorums)
	for i := range rivals {
		rivals[i].Claim = "another"
	}
	rivals[0].Claim = "one cluster"
	c.splitBrainFinding = c.open("split-brain", 0)
	c.publish(
		c.splitBrainFinding,
		record.Contrast(rivals, "is", "are")+", and each takes writes of its own",
		c.oddOnes(rivals, 0),
	)
}
