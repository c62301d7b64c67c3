package check

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"raftarium/engine/internal/record"
	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

// A replica is judged this long after a change to either side, if no pass has judged it sooner.
const settleTime = 5 * time.Second

// keySet is a member's data, by raw key.
type keySet map[string]trace.Key

// contents holds each member's data. The cluster's is that of the member that has applied the most,
// which is not the leader if that is held up. Where logs fork, it is the last leader's to apply anything.
type contents struct {
	keys      map[string]keySet
	head      keySet
	headIndex uint64
}

func (c *cluster) loadKeys(e trace.Keys) {
	c.keys[e.Member] = keySet{}
	for _, key := range e.Keys {
		c.keys[e.Member][record.Raw(key.Key)] = key
	}
}

func (c *cluster) applyChanges(e *trace.Applied) {
	keys := c.keys[e.Member]
	for _, change := range e.Changes {
		if change.Deleted {
			delete(keys, record.Raw(change.Key))
		} else {
			keys[record.Raw(change.Key)] = change
		}
	}
	if forked := len(c.forks) > 0; forked && c.roles[e.Member].Role != "leader" || !forked && e.Index <= c.headIndex {
		return
	}
	c.head, c.headIndex = keys, e.Index
	for _, r := range c.checker.replicas {
		for _, change := range e.Changes {
			if r.source == c && change.Deleted {
				r.deletedAt[record.Raw(change.Key)] = uint64(e.Store.Revision)
			}
		}
		if len(e.Changes) > 0 && r.review == nil && (r.source == c || r.destination == c) {
			r.review = c.checker.loop.After(settleTime, r.judge)
		}
	}
}

// replica is one prefix copied from one cluster to another, by any number of processes.
type replica struct {
	trace.Replicator
	source, destination *cluster
	running, passes     int
	checkpoint          uint64
	current             bool // the newest process has saved the checkpoint
	review              *sim.Timer
	// wronglyDeleted are source keys. They and the drift are findings until the replica has them right.
	wronglyDeleted  []string
	deletion, drift *finding
	// deletedAt is when the source deleted each key, since the replica was first seen.
	deletedAt map[string]uint64
	mostStuck int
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

func (c *Checker) observeReplication(event trace.Event) {
	switch e := event.(type) {
	case trace.Replicator:
		source, destination := c.named[e.Source], c.named[e.Destination]
		if c.replicaOn(e.Route) == nil && source != nil && destination != nil {
			c.replicas = append(c.replicas, &replica{source: source, destination: destination, Replicator: e, deletedAt: map[string]uint64{}})
		}
		if r := c.replicaOn(e.Route); r != nil && e.Running {
			r.Replicator, r.current = e, false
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
			if p.replica.passes--; e.Saved {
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
	r.report(&r.deletion, fmt.Sprintf("%s deleted %s from %s that %s still holds, first %s",
		r.Program, record.Count(len(r.wronglyDeleted), "key"), r.Destination, r.Source, record.Brief(record.Display(r.wronglyDeleted[0]))))
}

// judge holds that a settled replica has its source's values. A key above the checkpoint is still to come.
func (r *replica) judge() {
	r.review.Cancel()
	if r.review = nil; r.passes > 0 {
		return
	}
	var stuck []string
	for name, key := range r.source.head {
		if uint64(key.Revision) <= r.checkpoint && r.isWrong(name) {
			stuck = append(stuck, name)
		}
	}
	for name, revision := range r.deletedAt {
		rest, copied := strings.CutPrefix(name, r.SourcePrefix)
		_, back := r.source.head[name]
		if _, lingers := r.destination.head[r.DestinationPrefix+rest]; back || !copied || !lingers || r.excludes(name) {
			delete(r.deletedAt, name)
		} else if revision <= r.checkpoint {
			stuck = append(stuck, name)
		}
	}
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
		r.report(&r.drift, fmt.Sprintf("%s differs from %s in %s that no later pass will mend, first %s",
			r.Destination, r.Source, record.Count(len(stuck), "key"), record.Brief(record.Display(slices.Min(stuck)))))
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
