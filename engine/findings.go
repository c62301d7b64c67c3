package engine

import (
	"time"

	"raftarium/engine/trace"
)

// Finding is a broken check, and the time at which it was found.
type Finding struct {
	trace.Finding
	At time.Duration
}

// Findings lists what `sim check` would report now, oldest first.
func (r *Run) Findings() []Finding {
	var findings []Finding
	events, found := r.checker.Findings()
	for i, event := range events {
		findings = append(findings, Finding{event, found[i]})
	}
	return findings
}

// Straggler says what keeps some cluster from being whole now, with every member running and up to
// date behind a leader. It is empty if nothing does.
func (r *Run) Straggler() string { return r.checker.Straggler() }

// Down lists the machines that have no process.
func (r *Run) Down() (names []string) {
	for _, m := range r.world.Members() {
		if m.Node() == nil {
			names = append(names, m.Name)
		}
	}
	return names
}

// Observe has a function called with each event that the checks are given, as it happens. The commonest
// events are pointers to memory that is used again, so the function copies what it keeps.
func (r *Run) Observe(observer func(trace.Event)) { r.world.Bus.Observe(observer) }
