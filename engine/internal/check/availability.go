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
	// So may a disk slower than this share, since a vote waits for two syncs as well.
	slowDiskFraction = 10
	// A sound leader may be deposed now and then. This many times within the limit is a finding.
	vacanciesAllowed = 3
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
	disks     map[string]trace.DiskFault
	held      map[string]bool // members stopped at a trap
	started   map[string]bool
	churn
	// lastConfig is that of the latest leader.
	lastConfig trace.Peers
	deadline   *sim.Timer
	outage     *finding
}

// churn holds how often a leader has been deposed while the faults stayed as they were.
type churn struct {
	// hadLeader says that a healthy member has led a sound quorum.
	hadLeader    bool
	vacantSince  time.Duration // 0 unless that member has since been deposed
	vacancies    []vacancy
	churnFinding *finding
}

// vacancy is a time with no leader.
type vacancy struct{ from, until time.Duration }

func newAvailability(e trace.Cluster) availability {
	return availability{
		founders: len(
			e.Members,
		),
		promotes:  e.Product == "consul",
		processes: map[string]trace.Member{},
		roles:     map[string]trace.Role{},
		peers:     map[string]trace.Peers{},
		links:     map[[2]string]trace.Link{},
		ruled:     map[[2]string]bool{},
		disks:     map[string]trace.DiskFault{},
		held:      map[string]bool{},
		started:   map[string]bool{},
	}
}

// observeFaults takes the events that say what is wrong with a cluster, before any check sees them.
func (c *Checker) observeFaults(event trace.Event) {
	switch e := event.(type) {
	case trace.Member:
		cluster := c.clusters[e.Member]
		cluster.started[e.Member] = cluster.started[e.Member] || e.Status == "running"
		cluster.forgetVacancies()
	case trace.Link:
		// A burst's own turns are no change.
		if old := c.clusters[e.From].links[[2]string{e.From, e.To}]; e.Down == 0 || e.Down != old.Down ||
			e.Up != old.Up {
			c.clusters[e.From].forgetVacancies()
		}
	case trace.Gate:
		if len(e.Rules) > 0 != c.clusters[e.From].ruled[[2]string{e.From, e.To}] {
			c.clusters[e.From].forgetVacancies()
		}
	case trace.DiskFault:
		c.clusters[e.Member].disks[e.Member] = e
		c.clusters[e.Member].forgetVacancies()
		c.clusters[e.Member].checkAvailability()
	case trace.Traps:
		c.clusters[e.Member].held[e.Member] = len(e.Held) > 0
		c.clusters[e.Member].forgetVacancies()
		c.clusters[e.Member].checkAvailability()
	}
}

func (c *cluster) forgetVacancies() {
	c.hadLeader, c.vacantSince, c.vacancies = false, 0, nil
}

// checkChurn holds that one bad link does not keep deposing a leader that has a sound quorum
// without it. A handover is too brief to count.
func (c *cluster) checkChurn() {
	faultyLink := slices.ContainsFunc(c.members, func(a string) bool {
		return slices.ContainsFunc(c.members, func(b string) bool { return a != b && c.apart(a, b) })
	})
	if !faultyLink {
		if c.churnFinding != nil {
			c.repair(c.churnFinding)
		}
		c.churn = churn{}
		return
	}
	now := c.checker.loop.Now()
	if !slices.ContainsFunc(c.members, c.leadsSoundly) {
		if c.hadLeader && c.vacantSince == 0 {
			c.vacantSince = now
		}
		return
	}
	if c.vacantSince > 0 && now-c.vacantSince >= c.electionTimeout()/2 {
		c.vacancies = slices.DeleteFunc(
			append(c.vacancies, vacancy{c.vacantSince, now}),
			func(u vacancy) bool { return now-u.until > c.electionLimit() },
		)
	}
	c.hadLeader, c.vacantSince = true, 0
	if len(c.vacancies) < vacanciesAllowed || c.churnFinding != nil {
		return
	}
	if majority := c.healthyMajority(); majority != nil {
		var lost time.Duration
		for _, u := range c.vacancies {
			lost += u.until - u.from
		}
		c.churnFinding = c.open("availability", 0)
		c.publish(
			c.churnFinding,
			fmt.Sprintf(
				"%s ran and were connected, yet lost their leader %d times in %s and had none for %s of it",
				record.List(
					majority,
				),
				len(c.vacancies),
				record.Seconds(now-c.vacancies[0].from),
				record.Seconds(lost),
			),
			nil,
		)
	}
}

// leadsSoundly reports whether a healthy member leads a healthy quorum over sound links.
func (c *cluster) leadsSoundly(member string) bool {
	if !c.healthy(member) || c.roles[member].Role != "leader" {
		return false
	}
	voters, sound := c.peers[member].Voters, 0
	for _, voter := range voters {
		if c.healthy(voter) && !c.apart(member, voter) {
			sound++
		}
	}
	return sound > len(voters)/2
}

// healthy reports whether a member is running, with a disk that keeps up, and held by no trap.
func (c *cluster) healthy(member string) bool {
	disk := c.disks[member]
	return c.running(member) && !c.held[member] && disk.StalledUntil == 0 &&
		(disk.Latency == 0 || disk.Latency <= (c.electionTimeout()/slowDiskFraction).Microseconds())
}

// apart reports whether anything is wrong with the link between two members, in either direction.
func (c *cluster) apart(a, b string) bool {
	sound := func(l trace.Link) bool {
		return !l.Cut && l.Loss == 0 && l.Down == 0 &&
			(l.Latency == 0 || l.Latency <= (c.electionTimeout()/slowLinkFraction).Microseconds())
	}
	return !c.linked(a, b, sound) || c.ruled[[2]string{a, b}] || c.ruled[[2]string{b, a}]
}

func (c *cluster) electionLimit() time.Duration {
	return max(availabilityLimit, electionsAllowed*c.electionTimeout())
}

// checkAvailability holds that a running, connected majority of the machines can commit in time.
func (c *cluster) checkAvailability() {
	c.checkChurn()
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
		limit := c.electionLimit()
		c.deadline = c.checker.after(limit, func() {
			majority := c.healthyMajority()
			what := fmt.Sprintf(
				"%s, %d of the %d machines, ran and were connected for %v with no leader that could commit",
				record.List(majority),
				len(majority),
				c.machines(),
				limit,
			)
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
		if !c.running(member) && !slices.Contains(c.lastConfig.Voters, member) &&
			!slices.Contains(c.lastConfig.Learners, member) {
			gone++
		}
	}
	return len(all) - min(gone, max(len(all)-c.founders, 0))
}

// counted leaves out machines that have never run, and learners, which an operator chose to give no vote.
func (c *cluster) counted() []string {
	return slices.DeleteFunc(slices.Clone(c.members), func(m string) bool {
		return !c.started[m] || !c.promotes && slices.Contains(c.lastConfig.Learners, m)
	})
}

// healthyMajority finds more than half of the machines, all healthy and with sound links among
// them. A cluster that has never had a leader was never available, so it has none.
func (c *cluster) healthyMajority() []string {
	if c.lastConfig.Member == "" {
		return nil
	}
	needed := c.machines()/2 + 1
	var grow func(chosen, rest []string) []string
	grow = func(chosen, rest []string) []string {
		if len(chosen)+len(rest) < needed {
			return nil
		}
		if len(rest) == 0 {
			return chosen
		}
		friends := slices.DeleteFunc(slices.Clone(rest[1:]), func(other string) bool { return c.apart(rest[0], other) })
		if found := grow(append(slices.Clip(chosen), rest[0]), friends); found != nil {
			return found
		}
		return grow(chosen, rest[1:])
	}
	return grow(nil, slices.DeleteFunc(c.counted(), func(m string) bool { return !c.healthy(m) }))
}
