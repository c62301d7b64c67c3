package check

import (
	"fmt"
	"slices"

	"raftarium/engine/trace"
)

// panicked is a member that has panicked, and has been neither repaired nor replaced since.
type panicked struct {
	member string
	// voters is how many the cluster had when the member panicked.
	voters  int
	finding *finding
}

// checkPanic holds that no member ends in a panic. A member that panics at every start is one finding.
func (c *cluster) checkPanic(e trace.Member) {
	// The message stays in a member's events until its next start.
	isNew := e.Panic != "" && c.processes[e.Member].Panic == ""
	if !isNew || slices.ContainsFunc(c.panics, func(known panicked) bool { return known.member == e.Member }) {
		return
	}
	f := c.open("panic", 0)
	if f == nil {
		return
	}
	c.panics = append(c.panics, panicked{e.Member, len(c.lastConfig.Voters), f})
	c.publish(f, fmt.Sprintf("%s died of a panic, %q", e.Member, e.Panic), []string{e.Member})
}

// repairPanics closes the finding of each member that has caught up with its leader, or whose vote
// has gone to another machine. A start alone proves nothing, since the panic may come again.
func (c *cluster) repairPanics() {
	if len(c.panics) == 0 {
		return
	}
	leader := c.newestLeader()
	if leader == "" {
		return
	}
	c.panics = slices.DeleteFunc(c.panics, func(dead panicked) bool {
		voters := c.peers[leader].Voters
		caughtUp := c.follows(dead.member, leader) && c.log(dead.member).Applied >= max(c.log(leader).Commit, 1)
		replaced := !c.inConfig(dead.member, leader) && len(voters) >= dead.voters &&
			!slices.ContainsFunc(voters, func(voter string) bool { return !c.follows(voter, leader) })
		if caughtUp || replaced {
			c.repair(dead.finding)
		}
		return dead.finding.Repaired
	})
}
