// Package check judges a run's invariants from its events alone. It knows nothing of the bug
// switches, and sees nothing that the trace could not carry.
package check

import (
	"fmt"
	"slices"
	"time"

	"raftarium/engine/internal/record"
	"raftarium/engine/trace"
)

// One fault can break a check at every later entry. Past this many findings, more say nothing new.
const maxFindingsPerCheck = 20

// Checker watches a run.
type Checker struct {
	now      func() time.Duration
	emit     func(trace.Event)
	clusters map[string]*cluster // by member
	requests map[uint64]string   // labels of those under way
	findings []*finding
}

// cluster holds each check's memory of one cluster.
type cluster struct {
	checker *Checker
	name    string
	members []string
	election
	history
	agreement
	durability
}

type finding struct {
	trace.Finding
	what              string
	found, repairedAt time.Duration
}

// New makes a checker, which emits a Finding whenever it finds or amends one.
func New(now func() time.Duration, emit func(trace.Event)) *Checker {
	return &Checker{now: now, emit: emit, clusters: map[string]*cluster{}, requests: map[uint64]string{}}
}

// Observe takes the run's next event.
func (c *Checker) Observe(event trace.Event) {
	switch e := event.(type) {
	case trace.Cluster:
		watched := &cluster{
			checker: c, name: e.Name, members: e.Members, election: election{},
			history:    history{forked: map[string]bool{}},
			agreement:  agreement{states: map[uint64][]*state{}},
			durability: durability{logs: map[string]trace.Log{}},
		}
		for _, member := range e.Members {
			c.clusters[member] = watched
		}
	case trace.Role:
		c.clusters[e.Member].checkElection(e)
	case trace.Applied:
		c.clusters[e.Member].checkLog(e)
		c.clusters[e.Member].checkAgreement(e.Member, e.Index, &state{store: e.Store, changes: e.Changes, applied: true})
	case trace.Keys:
		c.clusters[e.Member].checkAgreement(e.Member, e.Index, &state{store: e.Store})
	case trace.Log:
		c.clusters[e.Member].checkDisks(e)
	case trace.Request:
		c.requests[e.ID] = e.Label
	case trace.Reply:
		if e.Index > 0 {
			c.clusters[e.Member].promise(write{c.requests[e.ID], e.Index, e.Term})
		}
		delete(c.requests, e.ID)
	}
}

// Verdict is "ok", or a line for each finding, oldest first.
func (c *Checker) Verdict() (text string, ok bool) {
	if len(c.findings) == 0 {
		return "ok\n", true
	}
	for _, f := range c.findings {
		line := fmt.Sprintf("broken: %s: %s, in cluster %s, at %s", f.Check, f.what, f.Cluster, record.Seconds(f.found))
		if f.Repaired {
			line += "; repaired at " + record.Seconds(f.repairedAt)
		}
		text += line + "\n"
	}
	return text, false
}

// open starts a finding, to be published once it is worded. It returns nil past the limit.
func (c *cluster) open(check string, index uint64) *finding {
	same := slices.DeleteFunc(slices.Clone(c.checker.findings), func(f *finding) bool { return f.Check != check || f.Cluster != c.name })
	if len(same) >= maxFindingsPerCheck {
		return nil
	}
	f := &finding{Finding: trace.Finding{ID: len(c.checker.findings) + 1, Check: check, Cluster: c.name, Index: index}, found: c.checker.now()}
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
	f.Repaired, f.repairedAt = true, c.checker.now()
	c.checker.emit(f.Finding)
}
