// Package check judges a run's invariants from its events alone. It knows nothing of the bug
// switches, and sees nothing that the trace could not carry.
package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"raftarium/engine/internal/record"
	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

// One fault can break a check at every later entry. Past this many findings, more say nothing new.
const maxFindingsPerCheck = 20

// Checker watches a run.
type Checker struct {
	loop *sim.Loop // for its clock and timers only
	// timerPhase is where in an instant the timers fire. In a run, that is among the simulation's own events.
	timerPhase sim.Phase
	emit       func(trace.Event)
	clusters   map[string]*cluster // by member
	named      map[string]*cluster
	// agents has the datacenter of each of Consul's client agents.
	agents   map[string]string
	replicas []*replica
	passes   map[int]*pass       // under way
	requests map[uint64]*request // under way
	events   int64               // counts requests and replies, to order those of one instant
	findings []*finding
	unknowns []string
	clients
}

// cluster holds each check's memory of one cluster.
type cluster struct {
	checker  *Checker
	name     string
	members  []string
	isConsul bool
	election
	history
	agreement
	durability
	refounding
	restoring
	splitBrain
	panics []panicked
	availability
	contents
	catchUp
	leases map[string]renewal
	locking
	// lockDelays are by member and key.
	lockDelays map[string]map[string]lockDelay
	linearizability
	// unsure are the checks that have said that they could not tell.
	unsure []string
}

// request is a client's request that has had no reply.
type request struct {
	trace.Request
	cluster *cluster // nil if it is for a datacenter that does not exist
	// datacenter is the one that it is for, unless that is simply its member's.
	datacenter string
	sent       time.Duration
	call       int64 // its place among the Checker's events
}

type finding struct {
	trace.Finding
	what              string
	found, repairedAt time.Duration
}

// New makes a checker. It emits a Finding whenever it finds or amends one, and a Review whenever it runs
// with no event as the cause.
func New(loop *sim.Loop, emit func(trace.Event)) *Checker {
	return &Checker{
		loop: loop, emit: emit, clusters: map[string]*cluster{}, named: map[string]*cluster{},
		passes: map[int]*pass{}, requests: map[uint64]*request{}, agents: map[string]string{},
	}
}

// after sets a timer for a check.
func (c *Checker) after(d time.Duration, check func()) *sim.Timer {
	return c.loop.At(c.loop.Now()+min(d, sim.Forever), c.timerPhase, func() {
		c.emit(trace.Review{})
		check()
	})
}

// Observe takes the run's next event.
func (c *Checker) Observe(event trace.Event) {
	// Nearly all events are of these types.
	switch e := event.(type) {
	case *trace.Log:
		cluster := c.clusters[e.Member]
		cluster.checkDisks(e)
		cluster.scheduleCatchUp()
		cluster.repairPanics()
	case *trace.Applied:
		c.clusters[e.Member].checkApplied(e)
	case trace.Request:
		c.noteRequest(e)
	case trace.Reply:
		c.noteReply(e)
	case *trace.Message, *trace.Timer, *trace.Progress, trace.Disk, trace.Entry, trace.Review:
	default:
		c.observeChange(event)
	}
}

func (c *cluster) checkApplied(e *trace.Applied) {
	if l := c.checker.revisionLogs[c.name]; l != nil {
		l.record(e)
	}
	c.applyChanges(e)
	c.checkLeader(e)
	if c.outsiders[e.Member] {
		return
	}
	if c.isConsul {
		c.noteLockDelays(e)
		if !c.hasSeen(e.Index) {
			c.checkRestore(e)
			c.checkSessions(e)
		}
	}
	c.checkLog(e)
	c.checkAgreement(e.Member, e.Index, state{store: e.Store, changes: e.Changes, applied: true})
	c.checkEffect(e)
}

func (c *Checker) observeChange(event trace.Event) {
	if c.isAboutAgentLink(event) {
		return
	}
	c.observeClients(event)
	c.observeFaults(event)
	switch e := event.(type) {
	case trace.Cluster:
		c.watch(e)
	case trace.Member:
		c.clusters[e.Member].checkPanic(e)
		c.clusters[e.Member].noteClusterID(e)
		c.clusters[e.Member].processes[e.Member] = e
		c.clusters[e.Member].findQuorums()
		c.clusters[e.Member].checkAvailability()
	case trace.Peers:
		c.clusters[e.Member].noteDeparture(e)
		c.clusters[e.Member].peers[e.Member] = e
		c.clusters[e.Member].findQuorums()
		c.clusters[e.Member].checkAvailability()
	case trace.Link:
		c.clusters[e.From].links[[2]string{e.From, e.To}] = e
		c.clusters[e.From].checkAvailability()
	case trace.Gate:
		c.clusters[e.From].ruled[[2]string{e.From, e.To}] = len(e.Rules) > 0
		c.clusters[e.From].checkAvailability()
	case trace.Role:
		c.clusters[e.Member].noteFollower(e)
		c.clusters[e.Member].checkElection(e)
		c.clusters[e.Member].roles[e.Member] = e
		c.clusters[e.Member].findQuorums()
		c.clusters[e.Member].noteElection(e)
		c.clusters[e.Member].checkAvailability()
	case trace.Keys:
		delete(c.clusters[e.Member].lockDelays, e.Member)
		c.clusters[e.Member].loadKeys(e)
		c.clusters[e.Member].noteStore(e)
		c.clusters[e.Member].checkAgreement(e.Member, e.Index, state{store: e.Store})
	case trace.Skipped:
		c.clusters[e.Member].noteSkip(e)
	case trace.Refound:
		c.named[e.Cluster].refound(e)
	case trace.Backup:
		c.named[e.Cluster].noteBackup(e)
	case trace.Lease:
		c.named[e.Cluster].checkLease(e)
	case trace.Session:
		c.named[e.Cluster].noteSession(e)
	case trace.Agent:
		c.agents[e.Agent] = e.Cluster
	default:
		c.observeReplication(event)
	}
	c.observeCatchUp(event)
}

// isAboutAgentLink is true of a fault on a client agent's link, which has no bearing on what Raft promises.
func (c *Checker) isAboutAgentLink(event trace.Event) bool {
	switch e := event.(type) {
	case trace.Link:
		return c.agents[e.From] != "" || c.agents[e.To] != ""
	case trace.Gate:
		return c.agents[e.From] != "" || c.agents[e.To] != ""
	default:
		return false
	}
}

func (c *Checker) noteRequest(e trace.Request) {
	c.events++
	r := &request{Request: e, cluster: c.clusters[e.Member], sent: c.loop.Now(), call: c.events}
	c.requests[e.ID] = r
	if e.Effect.Cluster != "" || r.cluster == nil {
		r.datacenter = cmp.Or(e.Effect.Cluster, c.agents[e.Member])
		r.cluster = c.named[r.datacenter]
	}
	if r.cluster != nil {
		r.cluster.begin(r)
	}
}

func (c *cluster) begin(r *request) {
	c.noteRevocation(r.Effect.Revokes, 1)
	c.noteLockRequest(r)
	c.beginOperation(r)
}

// adoptRequests gives a new datacenter the requests that client agents have been holding for want of a server.
func (c *Checker) adoptRequests(founded *cluster) {
	for _, id := range slices.Sorted(maps.Keys(c.requests)) {
		if r := c.requests[id]; r.cluster == nil && r.datacenter == founded.name {
			r.cluster = founded
			founded.begin(r)
		}
	}
}

// noteReply goes by the first reply. A second only says that the client left before it arrived.
func (c *Checker) noteReply(e trace.Reply) {
	r := c.requests[e.ID]
	if r == nil {
		return
	}
	c.events++
	delete(c.requests, e.ID)
	// What a restore brings back is owed to the writes that first made it.
	if e.Index > 0 && !r.Effect.Restores {
		cluster := c.named[e.Cluster]
		cluster.checkSplitBrain()
		cluster.checkUnrestored()
		cluster.noteAcknowledged(
			write{label: r.Label, index: e.Index, term: e.Term, at: c.loop.Now(), outside: cluster.outsiders[r.Member]},
		)
	}
	if r.cluster != nil {
		if e.Denied != "" {
			r.cluster.noteRevocation(r.Effect.Revokes, -1)
		} else if e.Unknown {
			r.cluster.doubtRevocation(r.Effect.Revokes)
		}
		if r.cluster.isConsul {
			r.cluster.noteLockReply(r, e)
			r.cluster.checkFencing(r, e)
		} else {
			r.cluster.noteRenewal(r, e.Effect.Renews)
		}
		r.cluster.endOperation(r, e)
	}
}

func (c *Checker) watch(e trace.Cluster) {
	if c.named[e.Name] == nil {
		c.named[e.Name] = &cluster{
			checker: c, name: e.Name, isConsul: e.Product == "consul", election: election{},
			history:         newHistory(),
			agreement:       newAgreement(),
			durability:      durability{logs: map[string]*trace.Log{}, unproven: map[string]time.Duration{}},
			refounding:      refounding{outsiders: map[string]bool{}},
			restoring:       restoring{owed: map[string]*owedKey{}},
			availability:    newAvailability(e),
			contents:        contents{keys: map[string]keySet{}},
			catchUp:         catchUp{lags: map[string]*lag{}},
			leases:          map[string]renewal{},
			lockDelays:      map[string]map[string]lockDelay{},
			linearizability: newLinearizability(),
		}
		c.adoptRequests(c.named[e.Name])
	}
	c.named[e.Name].members = e.Members
	for _, member := range e.Members {
		c.clusters[member] = c.named[e.Name]
	}
}

// Verdict is "ok", or a line for each finding, oldest first. A line follows for each check that
// could not tell. Damage that would have been found at the next write is found now.
func (c *Checker) Verdict() (text string, ok bool) {
	c.emit(trace.Review{Asked: true})
	for _, name := range slices.Sorted(maps.Keys(c.named)) {
		c.named[name].checkSplitBrain()
		c.named[name].checkUnrestored()
		c.named[name].confirmGrants()
	}
	ok = len(c.findings) == 0
	if ok {
		text = "ok\n"
	}
	for _, f := range c.findings {
		line := fmt.Sprintf("broken: %s: %s, in cluster %s, at %s", f.Check, f.what, f.Cluster, record.Seconds(f.found))
		if f.Repaired {
			line += "; repaired at " + record.Seconds(f.repairedAt)
		}
		text += line + "\n"
	}
	return text + strings.Join(c.unknowns, ""), ok
}

// Findings lists what is broken, oldest first, each with the time at which it was found.
func (c *Checker) Findings() (findings []trace.Finding, found []time.Duration) {
	for _, f := range c.findings {
		findings, found = append(findings, f.Finding), append(found, f.found)
	}
	return findings, found
}

// open starts a finding, to be published once it is worded. It returns nil past the limit.
func (c *cluster) open(check string, index uint64) *finding {
	same := slices.DeleteFunc(
		slices.Clone(c.checker.findings),
		func(f *finding) bool { return f.Check != check || f.Cluster != c.name },
	)
	if len(same) >= maxFindingsPerCheck {
		return nil
	}
	f := &finding{
		Finding: trace.Finding{ID: len(c.checker.findings) + 1, Check: check, Cluster: c.name, Index: index},
		found:   c.checker.loop.Now(),
	}
	c.checker.findings = append(c.checker.findings, f)
	return f
}

func (c *cluster) publish(f *finding, what string, members []string) {
	if f != nil && (what != f.what || !slices.Equal(members, f.Members)) {
		f.what, f.Text, f.Members = what, what, members
		c.checker.emit(f.Finding)
	}
}

func (c *cluster) repair(f *finding) {
	f.Repaired, f.repairedAt = true, c.checker.loop.Now()
	c.checker.emit(f.Finding)
}

// reportUnknown says, once for a check and a cluster, why some of the history went unjudged.
func (c *cluster) reportUnknown(check, why string) {
	if !slices.Contains(c.unsure, check) {
		c.unsure = append(c.unsure, check)
		line := fmt.Sprintf("unknown: %s: %s, in cluster %s, at %s\n", check, why, c.name, record.Seconds(c.checker.loop.Now()))
		c.checker.unknowns = append(c.checker.unknowns, line)
	}
}
