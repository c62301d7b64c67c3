package check

import (
	"fmt"
	"slices"
	"time"

	"raftarium/engine/internal/record"
	"raftarium/engine/trace"
)

// durability holds the writes that clients were told had succeeded, in log order.
type durability struct {
	promised []write
	logs     map[string]trace.Log
	// unproven is when each leader was elected, until it first commits.
	unproven map[string]time.Duration
}

type write struct {
	label       string
	index, term uint64
	at          time.Duration
}

func (c *cluster) promise(w write) {
	at := len(c.promised)
	for at > 0 && c.promised[at-1].index > w.index {
		at--
	}
	c.promised = slices.Insert(c.promised, at, w)
}

// checkDisks holds that some disk has every acknowledged write. A log that has one entry has all
// those before it, so the search can stop at the newest that is still held.
func (c *cluster) checkDisks(log trace.Log) {
	c.logs[log.Member] = log
	held := len(c.promised)
	for held > 0 && !slices.ContainsFunc(c.members, func(m string) bool { return holds(c.logs[m], c.promised[held-1]) }) {
		held--
	}
	if held < len(c.promised) {
		c.loseWrites(c.promised[held].index, "no disk holds it")
	}
}

// checkLeader holds that a leader that can commit has every write acknowledged before its election.
func (c *cluster) checkLeader(applied trace.Applied) {
	elected, unproven := c.unproven[applied.Member]
	if role := c.roles[applied.Member]; !unproven || role.Role != "leader" || role.Term != applied.Term {
		return
	}
	delete(c.unproven, applied.Member)
	if at := slices.IndexFunc(c.promised, func(w write) bool { return w.at < elected && !holds(c.logs[applied.Member], w) }); at >= 0 {
		c.loseWrites(c.promised[at].index, applied.Member+" leads and commits without it")
	}
}

func holds(log trace.Log, w write) bool {
	if w.index < log.First {
		return true // in a snapshot
	}
	term := uint64(0)
	for _, run := range log.Terms {
		if run.From <= w.index {
			term = run.Term
		}
	}
	return w.index <= log.Last && term == w.term
}

// loseWrites reports every acknowledged write from an index on.
func (c *cluster) loseWrites(from uint64, why string) {
	at := slices.IndexFunc(c.promised, func(w write) bool { return w.index >= from })
	if at < 0 {
		return
	}
	first, later := c.promised[at], len(c.promised)-at-1
	c.promised = c.promised[:at]
	what := fmt.Sprintf("the acknowledged write `%s` (entry %d) is lost: %s", first.label, first.index, why)
	if later > 0 {
		what += ", and " + record.Count(later, "later write") + " went with it"
	}
	c.publish(c.open("durability", first.index), what, nil)
}
