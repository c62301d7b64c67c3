package check

import (
	"fmt"
	"slices"
	"time"

	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

const (
	// Under load the commit index never stands still, so a member has caught up once it has applied
	// all that was committed this long ago.
	catchUpSlack = time.Second
	// With a slower link or disk, entries and their commit index can take longer than the slack to arrive.
	catchUpDelay = catchUpSlack / 10
)

// catchUp holds the members that are behind.
type catchUp struct {
	lags   map[string]*lag
	review *sim.Timer // nil while every member has all that is committed
}

// lag is a member that could catch up and has not.
type lag struct {
	since   time.Duration
	target  uint64
	finding *finding
}

func (c *Checker) observeCatchUp(event trace.Event) {
	switch e := event.(type) {
	case trace.Member:
		c.clusters[e.Member].resetExcusedLags()
	case trace.DiskFault:
		c.clusters[e.Member].resetExcusedLags()
	case trace.Traps:
		c.clusters[e.Member].resetExcusedLags()
	case trace.Link:
		c.clusters[e.From].resetExcusedLags()
	case trace.Gate:
		c.clusters[e.From].resetExcusedLags()
	}
}

func (c *cluster) scheduleCatchUp() {
	if c.review == nil {
		c.review = c.checker.after(catchUpSlack, c.checkCatchUp)
	}
}

// resetExcusedLags starts the count again for those that a fault holds back.
func (c *cluster) resetExcusedLags() {
	leader := c.newestLeader()
	for member, lag := range c.lags {
		if lag.finding == nil && !c.canFollow(member, leader) {
			delete(c.lags, member)
		}
	}
}

// checkCatchUp holds that a running member, connected to the leader, reaches its commit index in time.
func (c *cluster) checkCatchUp() {
	c.review = nil
	c.resetExcusedLags()
	leader, now := c.newestLeader(), c.checker.loop.Now()
	commit, limit := c.log(leader).Commit, c.electionLimit()
	for _, member := range c.members {
		applied, behind := c.log(member).Applied, c.lags[member]
		if behind != nil && applied >= behind.target {
			if behind.finding != nil {
				c.repair(behind.finding)
			}
			delete(c.lags, member)
			behind = nil
		}
		if applied >= commit || !c.inConfig(member, leader) {
			continue
		}
		c.scheduleCatchUp()
		switch {
		case behind != nil:
			behind.target = commit
		case c.canFollow(member, leader):
			c.lags[member] = &lag{since: now, target: commit}
		}
		if behind != nil && behind.finding == nil && now-behind.since >= limit {
			behind.finding = c.open("catch-up", 0)
			c.publish(
				behind.finding,
				fmt.Sprintf(
					"%s ran and was connected to the leader for %v without reaching its commit index",
					member,
					limit,
				),
				[]string{member},
			)
		}
	}
}

// newestLeader is the running member that leads in the highest term, if any.
func (c *cluster) newestLeader() (leader string) {
	for _, member := range c.members {
		if role := c.roles[member]; role.Role == "leader" && c.running(member) && role.Term >= c.roles[leader].Term {
			leader = member
		}
	}
	return leader
}

func (c *cluster) inConfig(member, leader string) bool {
	return slices.Contains(c.peers[leader].Voters, member) || slices.Contains(c.peers[leader].Learners, member)
}

func (c *cluster) canFollow(member, leader string) bool {
	quick := func(l trace.Link) bool { return l.Latency <= catchUpDelay.Microseconds() }
	sound := func(m string) bool { return c.healthy(m) && c.disks[m].Latency <= catchUpDelay.Microseconds() }
	return sound(member) && sound(leader) && c.inConfig(member, leader) && !c.apart(member, leader) &&
		c.linked(member, leader, quick)
}
