package check

import (
	"time"

	"raftarium/engine/internal/record"
	"raftarium/engine/trace"
)

// lockDelay is a time for which one server must not let a key be locked, if it leads.
type lockDelay struct {
	// event is its place among the Checker's events.
	event        int64
	from, length time.Duration
}

// noteLockDelays takes each entry as each member applies it. A member owes a delay from then, until it loses its
// memory or its store is replaced.
func (c *cluster) noteLockDelays(e *trace.Applied) {
	if e.Restored {
		delete(c.lockDelays, e.Member)
	}
	for _, ended := range e.Ended {
		if c.lockDelays[e.Member] == nil {
			c.lockDelays[e.Member] = map[string]lockDelay{}
		}
		delay := lockDelay{c.checker.events, c.checker.loop.Now(), time.Duration(ended.LockDelay) * time.Microsecond}
		for _, key := range ended.Keys {
			if delay.length > 0 {
				c.lockDelays[e.Member][key] = delay
			}
		}
	}
}

// checkLockDelay holds that a leader grants no key within a delay that it owes. A leader looks before it proposes,
// so a request that was already under way when the session ended slips through by design.
func (c *cluster) checkLockDelay(r *request, reply trace.Reply, grant toldGrant) {
	for _, leader := range c.election[reply.Term] {
		delay, isOwed := c.lockDelays[leader][grant.key]
		if waited := c.checker.loop.Now() - delay.from; isOwed && delay.event < r.call && waited < delay.length {
			const format = "%v was granted %s by %s %s into a lock delay of %v"
			c.reportLock(reply.Index, grant.requests, format,
				grant.session, keyName(grant.key), leader, record.Seconds(waited), delay.length)
		}
	}
}
