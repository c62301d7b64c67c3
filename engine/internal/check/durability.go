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
	acknowledged []write
	logs         map[string]*trace.Log
	// unproven is when each leader was elected, until it first commits.
	unproven map[string]time.Duration
	// newestBackup may hold a write that has yet to be acknowledged.
	newestBackup trace.Backup
}

type write struct {
	label       string
	index, term uint64
	at          time.Duration
	effect      uint64 // a checksum of its changes; 0 until it is seen applied
	backup      uint64 // the first that has it, if any
	outside     bool   // it belongs to the history of the outsiders
	// earlier counts the writes before it that have been shed. Whatever has this write has those too.
	earlier int
}

func (w write) backedUp() bool { return w.backup != 0 }

// log is empty for a member that has reported none.
func (c *cluster) log(member string) *trace.Log {
	if log := c.logs[member]; log != nil {
		return log
	}
	return &trace.Log{}
}

func (c *cluster) noteAcknowledged(w write) {
	if w.index <= c.newestBackup.Index {
		w.backup = c.newestBackup.ID
	}
	at := len(c.acknowledged)
	for at > 0 && c.acknowledged[at-1].index > w.index {
		at--
	}
	c.acknowledged = slices.Insert(c.acknowledged, at, w)
}

func (c *cluster) noteBackup(e trace.Backup) {
	c.newestBackup = e
	for i := range c.inherited {
		if w := &c.inherited[i]; !w.backedUp() {
			w.backup = e.ID
		}
	}
	for i := range c.acknowledged {
		if w := &c.acknowledged[i]; w.index <= e.Index && !w.backedUp() {
			w.backup = e.ID
		}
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
	held := len(c.acknowledged)
	if held == 0 || c.logHolds(log.Member, log, &c.acknowledged[held-1]) {
		return
	}
	holdsNewest := func(member string) bool { return c.holds(member, &c.acknowledged[held-1]) }
	for held > 0 && !c.acknowledged[held-1].backedUp() && !slices.ContainsFunc(c.members, holdsNewest) {
		held--
	}
	if held < len(c.acknowledged) {
		c.loseWrites(c.acknowledged[held].index, "no disk holds it")
	}
}

func (c *cluster) noteElection(role trace.Role) {
	delete(c.unproven, role.Member)
	if role.Role == "leader" {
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
	if c.onlyInBackups {
		c.reportLosses(c.inherited, applied.Member+" leads and commits without it")
		c.inherited = nil
	}
	if at := slices.IndexFunc(
		c.acknowledged,
		func(w write) bool { return w.at < elected && !c.holds(applied.Member, &w) },
	); at >= 0 {
		c.loseWrites(c.acknowledged[at].index, applied.Member+" leads and commits without it")
	}
}

func (c *cluster) holds(member string, w *write) bool { return c.logHolds(member, c.log(member), w) }

func (c *cluster) logHolds(member string, log *trace.Log, w *write) bool {
	if c.outsiders[member] != w.outside {
		return false
	}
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
	at := slices.IndexFunc(c.acknowledged, func(w write) bool { return w.index >= from && !w.justMade(c) })
	if at < 0 || c.mostHold(c.acknowledged[at]) {
		return
	}
	isKept := func(w write) bool { return w.index < from || w.justMade(c) }
	lost := slices.DeleteFunc(slices.Clone(c.acknowledged[at:]), isKept)
	c.acknowledged = slices.DeleteFunc(c.acknowledged, func(w write) bool { return !isKept(w) })
	c.reportLosses(lost, why)
}

// mostHold reports whether most members still have a write. One that has gone its own way beside
// them breaks the log check, and loses nothing.
func (c *cluster) mostHold(w write) bool {
	holders := slices.DeleteFunc(slices.Clone(c.members), func(m string) bool { return !c.holds(m, &w) })
	return len(holders) > len(c.members)/2
}

// justMade holds for the write being applied. It is acknowledged before the checks see it applied.
func (w write) justMade(c *cluster) bool { return w.effect == 0 && w.at == c.checker.loop.Now() }

// checkEffect holds that what an acknowledged entry did stays done on some member. The entry can
// survive without it, if every member comes to apply it another way.
func (c *cluster) checkEffect(applied *trace.Applied) {
	w := c.acknowledgedAt(applied.Index, applied.Term)
	if w == nil {
		return
	}
	if w.effect == 0 {
		w.effect = effectOf(applied.Changes)
	}
	kept := func(s *state) bool { return s == nil || !s.applied || effectOf(s.changes) == w.effect }
	if states := c.states[applied.Index]; len(states) > 0 && !slices.ContainsFunc(states, kept) {
		c.reportLoss(*w, 0, "every member has now applied that entry another way")
		at := c.firstAcknowledgedFrom(applied.Index)
		c.acknowledged = slices.Delete(c.acknowledged, at, at+1)
	}
}

// acknowledgedAt is the acknowledged write that an entry holds, or nil.
func (c *cluster) acknowledgedAt(index, term uint64) *write {
	at := c.firstAcknowledgedFrom(index)
	if at == len(c.acknowledged) || c.acknowledged[at].index != index || c.acknowledged[at].term != term ||
		c.acknowledged[at].outside {
		return nil
	}
	return &c.acknowledged[at]
}

// firstAcknowledgedFrom looks at the newest first, since that is nearly always the one.
func (c *cluster) firstAcknowledgedFrom(index uint64) int {
	older := max(len(c.acknowledged)-1, 0)
	if older == 0 || c.acknowledged[older-1].index >= index {
		older = 0
	}
	return older + sort.Search(
		len(c.acknowledged)-older,
		func(i int) bool { return c.acknowledged[older+i].index >= index },
	)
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

// reportLosses makes one finding of some writes, oldest first. With none, or past the limit, it returns nil.
func (c *cluster) reportLosses(lost []write, why string) *finding {
	if len(lost) == 0 {
		return nil
	}
	later := 0
	for _, w := range lost[1:] {
		later += 1 + w.earlier
	}
	return c.reportLoss(lost[0], later, why)
}

func (c *cluster) reportLoss(first write, later int, why string) *finding {
	what := fmt.Sprintf("the acknowledged write `%s` (entry %d) is lost: %s", first.label, first.index, why)
	if later > 0 {
		what += ", and " + record.Count(later, "later write") + " went with it"
	}
	if first.earlier > 0 {
		what += "; so may be up to " + record.Count(first.earlier, "earlier write") + " that the check no longer tells apart"
	}
	f := c.open("durability", first.index)
	if f != nil {
		f.Term = first.term
	}
	c.publish(f, what, nil)
	return f
}
