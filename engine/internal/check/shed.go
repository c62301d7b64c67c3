package check

import (
	"maps"
	"slices"

	"raftarium/engine/internal/record"
	"raftarium/engine/trace"
)

const (
	// The checks keep all that they know of this many of the latest entries, or changes.
	recentWindow = agreementWindow
	// The log check keeps more entries than either product's log has by default.
	logWindow = 32_768
	// A session may have had this many keys before the lock check drops those that it has given up.
	sessionKeys = 1024
)

// Shed drops what the checks know of the distant past, for a run that has no end. Most of that can bear on no later
// event. A check that comes to need the rest says that it cannot tell. The cost is that of what is kept.
func (c *Checker) Shed() {
	for _, cluster := range c.named {
		horizon := cluster.lastIndex() - min(cluster.lastIndex(), recentWindow)
		cluster.shedOwedKeys(horizon)
		cluster.shedWrites(horizon)
		cluster.shedSessions(horizon)
		cluster.shedEntries()
		cluster.shedRegisters()
		cluster.shedLeases()
		cluster.shedLockDelays()
	}
	for _, l := range c.revisionLogs {
		l.shedChanges()
	}
}

// shedEntries keeps the old entries that a log still has. A member that has been down applies those when it starts.
func (c *cluster) shedEntries() {
	isLogged := func(index uint64) bool {
		return slices.ContainsFunc(c.members, func(m string) bool { return c.log(m).First <= index && index <= c.log(m).Last })
	}
	maps.DeleteFunc(c.stillLogged, func(index uint64, _ *committed) bool { return !isLogged(index) })
	count := len(c.entries) - logWindow
	if count <= 0 {
		return
	}
	if c.stillLogged == nil {
		c.stillLogged = map[uint64]*committed{}
	}
	for _, entry := range c.entries[:count] {
		c.shed++
		if isLogged(c.shed) {
			c.stillLogged[c.shed] = new(entry)
		}
	}
	c.entries = slices.Delete(c.entries, 0, count)
}

// shedWrites lets the last of a stretch of old writes stand for them all. A log or a backup that lacks one of them
// lacks the last too, so every loss is still found.
func (c *cluster) shedWrites(horizon uint64) {
	kept := c.acknowledged[:0]
	for _, w := range c.acknowledged {
		last := len(kept) - 1
		if last >= 0 && w.index <= horizon && w.backup == kept[last].backup && w.outside == kept[last].outside {
			w.earlier += 1 + kept[last].earlier
			kept = kept[:last]
		}
		kept = append(kept, w)
	}
	clear(c.acknowledged[len(kept):])
	c.acknowledged = kept
}

// shedOwedKeys must come before shedWrites, since it looks for the acknowledgement of each old change.
func (c *cluster) shedOwedKeys(horizon uint64) {
	old := 0
	for old < len(c.unsorted) && c.unsorted[old].index <= horizon {
		old++
	}
	c.sortChanges(old)
	if c.awaitingRestore {
		return
	}
	for key, o := range c.owed {
		if o.index <= horizon && !o.values[len(o.values)-1].exists {
			delete(c.owed, key)
			c.hasShedDeletes = true
		}
	}
}

func (c *cluster) shedSessions(horizon uint64) {
	for id, s := range c.sessions {
		// A request can name a session that there never was.
		isOnlyNamed := !s.isWhole && s.endedAt == 0 && s.grantedAt == 0 && len(s.released) == 0
		switch {
		case s.endedAt > 0 && s.endedAt <= horizon:
			delete(c.sessions, id)
			c.hasShedSessions = true
		case isOnlyNamed && len(c.sessions) > recentWindow:
			delete(c.sessions, id)
			c.hasShedSessions = true
		case len(s.granted)+len(s.released) > sessionKeys:
			c.shedKeysOf(s)
		}
	}
}

func (c *cluster) shedKeysOf(s *session) {
	before := len(s.granted) + len(s.released)
	isGivenUp := func(key string, _ bool) bool { return c.holders[key] != s }
	maps.DeleteFunc(s.granted, isGivenUp)
	maps.DeleteFunc(s.released, isGivenUp)
	s.hasShedKeys = s.hasShedKeys || len(s.granted)+len(s.released) < before
}

// shedRegisters drops the keys that were deleted or went with their leases, once no member has them.
func (c *cluster) shedRegisters() {
	if len(c.registers) <= idleRegisters {
		return
	}
	mustExist := func(op operation) bool { return !explains(op.result(), trace.Value{}) }
	for key, r := range c.registers {
		isIdle := len(r.pending)+len(r.window)+len(r.unanswered) == 0
		if isIdle && !slices.ContainsFunc(r.start, mustExist) && !c.isHeldAnywhere(record.Raw(key)) {
			delete(c.registers, key)
			c.blankAt = max(c.blankAt, c.checker.events)
		}
	}
}

func (c *cluster) isHeldAnywhere(key string) bool {
	return slices.ContainsFunc(c.members, func(member string) bool {
		_, isHeld := c.keys[member][key]
		return isHeld
	})
}

// shedLeases drops what is left by requests about leases that were already gone.
func (c *cluster) shedLeases() {
	beingRevoked := map[string]bool{}
	for _, r := range c.checker.requests {
		beingRevoked[r.Effect.Revokes] = true
	}
	maps.DeleteFunc(c.leases, func(id string, last renewal) bool {
		return last.ttl <= 0 && !last.mayBeRevoked && !beingRevoked[id]
	})
}

func (c *cluster) shedLockDelays() {
	now := c.checker.loop.Now()
	for _, delays := range c.lockDelays {
		maps.DeleteFunc(delays, func(_ string, delay lockDelay) bool { return now-delay.from >= delay.length })
	}
}

// shedChanges drops only what has been compacted, since a new watch may ask for any of the rest.
func (l *revisionLog) shedChanges() {
	if len(l.changes) <= recentWindow {
		return
	}
	keptFrom := min(l.compacted, l.changes[len(l.changes)-recentWindow].revision)
	if keptFrom <= l.shed {
		return
	}
	for _, w := range l.watchers {
		isOwed := func(c change) bool { return w.keys.covers(c.key) }
		if max(w.next, w.clearTo) >= l.shed && !slices.ContainsFunc(l.between(w.next, keptFrom), isOwed) {
			w.clearTo = keptFrom
		}
	}
	l.changes, l.shed = slices.Delete(l.changes, 0, len(l.between(0, keptFrom))), keptFrom
}
