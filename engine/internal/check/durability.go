package check

import (
	"fmt"
	"hash/fnv"
	"slices"
	"sort"
	"strconv"
	"time"

	"raftarium/engine/internal/record"
	"raftarium/engine/trace"
)

// durability holds the writes that clients were told had succeeded, in log order.
type durability struct {
	promised []write
	logs     map[string]*trace.Log
	// unproven is when each leader was elected, until it first commits.
	unproven map[string]time.Duration
}

type write struct {
	label       string
	index, term uint64
	at          time.Duration
	effect      uint64 // a checksum of its changes; 0 until it is seen applied
	backup      uint64 // the first that has it, if any
}

// log is empty for a member that has reported none.
func (c *cluster) log(member string) *trace.Log {
	if log := c.logs[member]; log != nil {
		return log
	}
	return &trace.Log{}
}

func (c *cluster) promise(w write) {
	at := len(c.promised)
	for at > 0 && c.promised[at-1].index > w.index {
		at--
	}
	c.promised = slices.Insert(c.promised, at, w)
}

func (c *cluster) noteBackup(e trace.Backup) {
	for i := range c.promised {
		if w := &c.promised[i]; w.index <= e.Index && w.backup == 0 {
			w.backup = e.ID
		}
	}
}

// checkRefounding holds that a restore or a forced new cluster keeps every acknowledged write.
func (c *cluster) checkRefounding(e trace.Refound) {
	lost := slices.DeleteFunc(slices.Clone(c.promised), func(w write) bool {
		return w.index <= e.Kept && (e.Backup == 0 || w.backup != 0 && w.backup <= e.Backup)
	})
	if len(lost) > 0 {
		c.reportLoss(lost[0], len(lost)-1, e.Member+" founded the cluster again without it")
	}
}

// checkDisks holds that some disk or backup has every acknowledged write. A log that has one entry has all
// those before it, so the search can stop at the newest that is still held.
func (c *cluster) checkDisks(log *trace.Log) {
	if kept := c.logs[log.Member]; kept != nil {
		*kept = *log
	} else {
		c.logs[log.Member] = new(*log)
	}
	if log.Last == 0 {
		defer c.forget(log.Member)
	}
	held := len(c.promised)
	if held == 0 || holds(log, &c.promised[held-1]) {
		return
	}
	for held > 0 && c.promised[held-1].backup == 0 && !slices.ContainsFunc(c.members, func(m string) bool { return holds(c.log(m), &c.promised[held-1]) }) {
		held--
	}
	if held < len(c.promised) {
		c.loseWrites(c.promised[held].index, "no disk holds it")
	}
}

func (c *cluster) noteElection(role trace.Role) {
	if delete(c.unproven, role.Member); role.Role == "leader" {
		c.unproven[role.Member] = c.checker.loop.Now()
	}
}

// checkLeader holds that a leader that can commit has every write acknowledged before its election.
func (c *cluster) checkLeader(applied *trace.Applied) {
	elected, unproven := c.unproven[applied.Member]
	if !unproven || c.roles[applied.Member].Term != applied.Term {
		return
	}
	delete(c.unproven, applied.Member)
	if at := slices.IndexFunc(c.promised, func(w write) bool { return w.at < elected && !holds(c.log(applied.Member), &w) }); at >= 0 {
		c.loseWrites(c.promised[at].index, applied.Member+" leads and commits without it")
	}
}

func holds(log *trace.Log, w *write) bool {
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
	at := slices.IndexFunc(c.promised, func(w write) bool { return w.index >= from && !w.justMade(c) })
	if at < 0 || c.mostHold(c.promised[at]) {
		return
	}
	first, before := c.promised[at], len(c.promised)
	c.promised = slices.DeleteFunc(c.promised, func(w write) bool { return w.index >= from && !w.justMade(c) })
	c.reportLoss(first, before-len(c.promised)-1, why)
}

// mostHold reports whether most members still have a write. One that has gone its own way beside
// them breaks the log check, and loses nothing.
func (c *cluster) mostHold(w write) bool {
	holders := slices.DeleteFunc(slices.Clone(c.members), func(m string) bool { return !holds(c.log(m), &w) })
	return len(holders) > len(c.members)/2
}

// justMade holds for the write being applied. It is acknowledged before the checks see it applied.
func (w write) justMade(c *cluster) bool { return w.effect == 0 && w.at == c.checker.loop.Now() }

// checkEffect holds that what an acknowledged entry did stays done on some member. The entry can
// survive without it, if every member comes to apply it another way.
func (c *cluster) checkEffect(applied *trace.Applied) {
	at := c.firstPromiseFrom(applied.Index)
	if at == len(c.promised) || c.promised[at].index != applied.Index || c.promised[at].term != applied.Term {
		return
	}
	w := &c.promised[at]
	if w.effect == 0 {
		w.effect = effectOf(applied.Changes)
	}
	kept := func(s *state) bool { return s == nil || !s.applied || effectOf(s.changes) == w.effect }
	if states := c.states[applied.Index]; len(states) > 0 && !slices.ContainsFunc(states, kept) {
		c.reportLoss(*w, 0, "every member has now applied that entry another way")
		c.promised = slices.Delete(c.promised, at, at+1)
	}
}

// firstPromiseFrom looks at the newest first, since that is nearly always the one.
func (c *cluster) firstPromiseFrom(index uint64) int {
	older := max(len(c.promised)-1, 0)
	if older == 0 || c.promised[older-1].index >= index {
		older = 0
	}
	return older + sort.Search(len(c.promised)-older, func(i int) bool { return c.promised[older+i].index >= index })
}

func effectOf(changes []trace.Key) uint64 {
	sum := fnv.New64a()
	for _, change := range changes {
		for _, part := range [...]string{change.Key, "\n", change.Value, "\n", strconv.FormatBool(change.Deleted)} {
			_, _ = sum.Write([]byte(part))
		}
	}
	return sum.Sum64() | 1
}

func (c *cluster) reportLoss(first write, later int, why string) {
	what := fmt.Sprintf("the acknowledged write `%s` (entry %d) is lost: %s", first.label, first.index, why)
	if later > 0 {
		what += ", and " + record.Count(later, "later write") + " went with it"
	}
	if f := c.open("durability", first.index); f != nil {
		f.Term = first.term
		c.publish(f, what, nil)
	}
}
