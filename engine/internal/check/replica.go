package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"raftarium/engine/internal/record"
	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

// A replica is judged this long after a change to either side, if no pass has judged it sooner.
const settleTime = 5 * time.Second

// replica is one prefix copied from one cluster to another, by any number of processes.
type replica struct {
	// Replicator has its prefixes in raw bytes.
	trace.Replicator
	source, destination *cluster
	running, passes     int
	checkpoint          uint64
	current             bool // the newest process has saved the checkpoint
	review              *sim.Timer
	// wronglyDeleted are source keys. They and the drift are findings until the replica has them right.
	wronglyDeleted  []string
	deletion, drift *finding
	mostStuck       int
	differences
}

type pass struct {
	trace.Pass
	replica *replica
}

func (c *Checker) replicaOn(route string) *replica {
	if at := slices.IndexFunc(c.replicas, func(r *replica) bool { return r.Route == route }); at >= 0 {
		return c.replicas[at]
	}
	return nil
}

func withRawPrefixes(e trace.Replicator) trace.Replicator {
	e.SourcePrefix, e.DestinationPrefix = record.Raw(e.SourcePrefix), record.Raw(e.DestinationPrefix)
	e.Excludes = slices.Clone(e.Excludes)
	for i, prefix := range e.Excludes {
		e.Excludes[i] = record.Raw(prefix)
	}
	return e
}

func (c *Checker) observeReplication(event trace.Event) {
	switch e := event.(type) {
	case trace.Replicator:
		e = withRawPrefixes(e)
		source, destination := c.named[e.Source], c.named[e.Destination]
		if c.replicaOn(e.Route) == nil && source != nil && destination != nil {
			c.replicas = append(
				c.replicas,
				&replica{source: source, destination: destination, Replicator: e, differences: newDifferences()},
			)
		}
		if r := c.replicaOn(e.Route); r != nil && e.Running {
			r.Replicator, r.current, r.stale = e, false, true // its exclusions may be new
			r.running++
		} else if r != nil {
			r.running = max(r.running-1, 0)
		}
	case trace.Pass:
		if r := c.replicaOn(e.Route); r != nil {
			c.passes[e.ID] = &pass{e, r}
			r.passes++
		}
	case trace.Decision:
		if p := c.passes[e.Pass]; p != nil && e.Action == "delete" {
			p.checkDeletion(record.Raw(e.Key))
		}
	case trace.Checkpoint:
		if p := c.passes[e.Pass]; p != nil {
			delete(c.passes, e.Pass)
			p.replica.passes--
			if e.Saved {
				p.replica.stale = p.replica.stale || e.Index < p.replica.checkpoint
				p.replica.checkpoint, p.replica.current = e.Index, true
				p.replica.judge()
			}
		}
	}
}

// checkDeletion holds that a replicator never deletes a key that its source holds. A key written
// since the listing was made is only late.
func (p *pass) checkDeletion(key string) {
	r := p.replica
	name := r.SourcePrefix + strings.TrimPrefix(key, r.DestinationPrefix)
	held, ok := r.source.head[name]
	if !ok || uint64(held.Revision) > max(p.Index, p.Checkpoint) {
		return
	}
	r.wronglyDeleted = append(r.wronglyDeleted, name)
	r.report(&r.deletion, fmt.Sprintf(
		"%s deleted %s from %s that %s still holds, first %s",
		r.Program,
		record.Count(len(r.wronglyDeleted), "key"),
		r.Destination,
		r.Source,
		record.Brief(record.Display(r.wronglyDeleted[0])),
	))
}

// judge holds that a settled replica has its source's values. A key above the checkpoint is still to come.
func (r *replica) judge() {
	r.review.Cancel()
	r.review = nil
	if r.passes > 0 {
		return
	}
	stuck := r.stuckKeys()
	if r.deletion != nil && !slices.ContainsFunc(r.wronglyDeleted, r.isWrong) {
		r.destination.repair(r.deletion)
		r.deletion, r.wronglyDeleted = nil, nil
	}
	switch {
	case len(stuck) == 0 && r.drift != nil:
		r.destination.repair(r.drift)
		r.drift, r.mostStuck = nil, 0
	case len(stuck) > r.mostStuck && r.running > 0 && r.current:
		r.mostStuck = len(stuck)
		r.report(&r.drift, fmt.Sprintf(
			"%s differs from %s in %s that no later pass will mend, first %s",
			r.Destination,
			r.Source,
			record.Count(len(stuck), "key"),
			record.Brief(record.Display(slices.Min(slices.Collect(maps.Keys(stuck))))),
		))
	}
}

// isWrong reports whether the replica should have a source key, and has not got its value.
func (r *replica) isWrong(name string) bool {
	rest, copied := strings.CutPrefix(name, r.SourcePrefix)
	original, held := r.source.head[name]
	if !copied || !held || r.excludes(name) {
		return false
	}
	duplicate, ok := r.destination.head[r.DestinationPrefix+rest]
	return !ok || duplicate.Value != original.Value
}

func (r *replica) excludes(name string) bool {
	return slices.ContainsFunc(r.Excludes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func (r *replica) report(open **finding, what string) {
	if *open == nil {
		*open = r.destination.open("replica", 0)
	}
	if *open != nil {
		(*open).Replica = r.Route
	}
	r.destination.publish(*open, what, nil)
}
