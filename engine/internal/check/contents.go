package check

import (
	"raftarium/engine/internal/record"
	"raftarium/engine/trace"
)

// keySet is a member's data, by raw key.
type keySet map[string]trace.Key

// contents holds each member's data. The cluster's is that of the member that has applied the most,
// which is not the leader if that is held up. Where logs fork, it is the last leader's to apply anything.
type contents struct {
	keys      map[string]keySet
	head      keySet
	headIndex uint64
	// headMember is the member whose keys head is, until that member loads another store.
	headMember string
}

func (c *cluster) loadKeys(e trace.Keys) {
	if c.headMember == e.Member {
		c.headMember = ""
	}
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
	forked := len(c.forks) > 0
	advances := forked && c.roles[e.Member].Role == "leader" || !forked && e.Index > c.headIndex
	if !advances && e.Member != c.headMember {
		return
	}
	// While no check is broken, members agree, so the head differs from the last only by this entry.
	jumps := advances && (e.Index != c.headIndex+1 || e.Member != c.headMember && len(c.checker.findings) > 0)
	if advances {
		c.head, c.headIndex, c.headMember = keys, e.Index, e.Member
	}
	for _, r := range c.checker.replicas {
		if r.source != c && r.destination != c {
			continue
		}
		r.stale = r.stale || jumps
		r.noteChanges(c, e)
		if advances && len(e.Changes) > 0 && r.review == nil {
			r.review = c.checker.after(settleTime, r.judge)
		}
	}
}
