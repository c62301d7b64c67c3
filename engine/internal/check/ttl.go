package check

import (
	"time"

	"raftarium/engine/internal/record"
	"raftarium/engine/trace"
)

// lifetime holds what a client has been promised of a Consul session's TTL, and what would excuse a broken promise.
type lifetime struct {
	promise renewal
	// timers has when each leader's timer runs out, by the leader's own account.
	timers map[string]time.Duration
	// staleRenewalAt is the Checker's event at which a leader that had been replaced last renewed the session.
	// Consul renews without asking a quorum, so such a promise is empty by design.
	staleRenewalAt int64
	// wasOverdue is true once a leader has renewed it after its timer had rightly run out. The entry that ends the
	// session may then be on its way, and Consul does not take that back.
	wasOverdue bool
}

func (c *cluster) noteSession(e trace.Session) {
	if c.outsiders[e.Member] {
		return
	}
	s, now := c.session(e.ID), c.checker.loop.Now()
	switch e.Change {
	case "created":
		s.isWhole = e.Index >= c.knownFrom
	case "renewed":
		if c.ledAfter(c.roles[e.Member].Term) {
			s.staleRenewalAt = c.checker.events
		}
		due := s.timers[e.Member]
		s.wasOverdue = s.wasOverdue || due <= now && due >= s.promise.asked+s.promise.ttl
	}
	if e.Remaining > 0 {
		if s.timers == nil {
			s.timers = map[string]time.Duration{}
		}
		s.timers[e.Member] = now + time.Duration(e.Remaining)*time.Microsecond
	}
}

// noteSessionRenewal takes the answer to a session's creation or renewal.
func (c *cluster) noteSessionRenewal(r *request, promise trace.Renewal) {
	if promise.Lease == "" {
		return
	}
	if s := c.session(promise.Lease); s.staleRenewalAt < r.call && r.sent >= s.promise.asked {
		s.promise = renewal{request: r.ID, asked: r.sent, ttl: time.Duration(promise.TTL) * time.Second}
	}
}

// checkExpiry holds that a session lasts for its TTL from when its last acknowledged renewal was sent.
func (c *cluster) checkExpiry(s *session, index uint64) {
	lasted := c.checker.loop.Now() - s.promise.asked
	if s.isWhole && !s.wasOverdue && lasted < s.promise.ttl {
		const format = "%v expired %s after it was renewed for %v"
		c.reportLock(index, []uint64{s.promise.request}, format, s, record.Seconds(lasted), s.promise.ttl)
	}
}
