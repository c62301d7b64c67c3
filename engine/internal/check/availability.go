package check

import (
	"fmt"
	"slices"
	"time"

	"raftarium/engine/internal/record"
	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

const (
	// A cluster gets this long to elect, or this many election timeouts if that is longer.
	availabilityLimit = 30 * time.Second
	electionsAllowed  = 6
	// A link slower than this share of the election timeout may itself keep a cluster from electing.
	slowLinkFraction = 4
)

// availability holds who is running, who can talk to whom, and who leads.
type availability struct {
	founders int
	// promotes says that non-voters are due a vote, as under Consul's autopilot. A learner is not.
	promotes  bool
	processes map[string]trace.Member
	roles     map[string]trace.Role
	peers     map[string]trace.Peers
	links     map[[2]string]trace.Link
	ruled     map[[2]string]bool // links on which a rule holds or drops messages
	// lastConfig is that of the latest leader.
	lastConfig trace.Peers
	deadline   *sim.Timer
	outage     *finding
}

func newAvailability(e trace.Cluster) availability {
	return availability{
		founders: len(e.Members), promotes: e.Product == "consul", processes: map[string]trace.Member{}, roles: map[string]trace.Role{},
		peers: map[string]trace.Peers{}, links: map[[2]string]trace.Link{}, ruled: map[[2]string]bool{},
	}
}

// checkAvailability holds that a running, connected majority of the machines can commit in time.
func (c *cluster) checkAvailability() {
	canCommit := slices.ContainsFunc(c.members, c.leadsAQuorum)
	if canCommit && c.outage != nil {
		c.repair(c.outage)
		c.outage = nil
	}
	if canCommit || c.outage != nil || c.healthyMajority() == nil {
		c.deadline.Cancel()
		c.deadline = nil
		return
	}
	if c.deadline == nil {
		limit := max(availabilityLimit, electionsAllowed*c.electionTimeout())
		c.deadline = c.checker.loop.After(limit, func() {
			majority := c.healthyMajority()
			what := fmt.Sprintf("%s, %d of the %d machines, ran and were connected for %v with no leader that could commit",
				record.List(majority), len(majority), c.machines(), limit)
			c.deadline, c.outage = nil, c.open("availability", 0)
			c.publish(c.outage, what, nil)
		})
	}
}

func (c *cluster) electionTimeout() (longest time.Duration) {
	for _, process := range c.processes {
		longest = max(longest, time.Duration(process.ElectionTimeout)*time.Microsecond)
	}
	return longest
}

func (c *cluster) running(member string) bool { return c.processes[member].Status == "running" }

func (c *cluster) linked(a, b string, good func(trace.Link) bool) bool {
	return good(c.links[[2]string{a, b}]) && good(c.links[[2]string{b, a}])
}

func (c *cluster) leadsAQuorum(member string) bool {
	if !c.running(member) || c.roles[member].Role != "leader" {
		return false
	}
	if c.lastConfig.Member == "" || c.roles[member].Term >= c.roles[c.lastConfig.Member].Term {
		c.lastConfig = c.peers[member]
	}
	voters, reached := c.peers[member].Voters, 0
	for _, voter := range voters {
		if c.running(voter) && c.linked(member, voter, func(l trace.Link) bool { return !l.Cut && l.Loss < 1 }) {
			reached++
		}
	}
	return reached > len(voters)/2
}

// machines counts those ever started and not replaced. Each newcomer replaces one machine that is
// down and out of the configuration.
func (c *cluster) machines() int {
	gone, all := 0, c.counted()
	for _, member := range all {
		if !c.running(member) && !slices.Contains(c.lastConfig.Voters, member) && !slices.Contains(c.lastConfig.Learners, member) {
			gone++
		}
	}
	return len(all) - min(gone, max(len(all)-c.founders, 0))
}

// counted leaves out learners, which an operator chose to give no vote.
func (c *cluster) counted() []string {
	return slices.DeleteFunc(slices.Clone(c.members), func(m string) bool { return !c.promotes && slices.Contains(c.lastConfig.Learners, m) })
}

// healthyMajority finds more than half of the machines, all running and with sound links among
// them. A cluster that has never had a leader was never available, so it has none.
func (c *cluster) healthyMajority() []string {
	if c.lastConfig.Member == "" {
		return nil
	}
	slow, needed := (c.electionTimeout() / slowLinkFraction).Microseconds(), c.machines()/2+1
	sound := func(l trace.Link) bool { return !l.Cut && l.Loss == 0 && l.Latency <= slow }
	apart := func(a, b string) bool {
		return !c.linked(a, b, sound) || c.ruled[[2]string{a, b}] || c.ruled[[2]string{b, a}]
	}
	var grow func(chosen, rest []string) []string
	grow = func(chosen, rest []string) []string {
		if len(chosen)+len(rest) < needed {
			return nil
		}
		if len(rest) == 0 {
			return chosen
		}
		friends := slices.DeleteFunc(slices.Clone(rest[1:]), func(other string) bool { return apart(rest[0], other) })
		if found := grow(append(slices.Clip(chosen), rest[0]), friends); found != nil {
			return found
		}
		return grow(chosen, rest[1:])
	}
	return grow(nil, slices.DeleteFunc(c.counted(), func(m string) bool { return !c.running(m) }))
}
