package check

import (
	"fmt"
	"strings"

	"raftarium/engine/internal/record"
	"raftarium/engine/trace"
)

// locking holds what the lock check knows of a Consul datacenter. It starts afresh whenever the store is replaced,
// which can hide a fault and cannot invent one.
type locking struct {
	// sessions are by ID, in lower case. One that has ended is kept, until hasShedSessions.
	sessions        map[string]*session
	hasShedSessions bool
	// holders has the session that each key was granted to, until that session has given the key up or lost it.
	holders map[string]*session
	// unconfirmed are the grants that clients have been told of, ahead of their entries.
	unconfirmed   []toldGrant
	guardedWrites map[string]guardedWrite
	// The entries from knownFrom to knownTo have all been judged.
	knownFrom, knownTo uint64
}

type session struct {
	id string
	// client is the last to have asked for a lock with it.
	client string
	// isWhole is true if the check has seen all its life.
	isWhole bool
	endedAt uint64 // the entry, or 0 while it lives
	// granted are the keys that it has ever held, and released those that a client has ever asked to release.
	granted, released map[string]bool
	// hasShedKeys is true once those two have dropped keys that it no longer held.
	hasShedKeys bool
	// lock is the first key that it was granted, by the entry grantedAt.
	lock      string
	grantedAt uint64
	lifetime
}

func (c *cluster) session(id string) *session {
	id = strings.ToLower(id)
	if c.sessions == nil {
		c.sessions, c.holders = map[string]*session{}, map[string]*session{}
	}
	if c.sessions[id] == nil {
		c.sessions[id] = &session{id: id, granted: map[string]bool{}, released: map[string]bool{}}
	}
	return c.sessions[id]
}

func (s *session) String() string {
	if s.client != "" {
		return fmt.Sprintf("%s (%s)", s.client, sessionName(s.id))
	}
	return sessionName(s.id)
}

func sessionName(id string) string {
	start, _, _ := strings.Cut(id, "-")
	return "session " + record.Brief(start)
}

// checkSessions takes each entry as it is first applied, once the member's keys have its changes.
func (c *cluster) checkSessions(e *trace.Applied) {
	if e.Restored || e.Index != c.knownTo+1 {
		// A recovery has applied entries that no event shows. One of them may have ended a session, and taken keys.
		if !e.Restored && c.hasHeldKeys(e.Member) {
			c.forgetOperations()
		}
		c.locking = locking{knownFrom: e.Index + 1, knownTo: e.Index}
		return
	}
	c.knownTo = e.Index
	for _, change := range e.Changes {
		if change.Session != "" || c.holders[change.Key] != nil {
			c.checkHolder(e, change)
		}
	}
	for _, ended := range e.Ended {
		s := c.session(ended.Session)
		s.endedAt = e.Index
		if ended.Expired {
			c.checkExpiry(s, e.Index)
		}
		c.noteVanished(e, ended)
	}
	c.confirmGrants()
}

// hasHeldKeys errs towards true, since a key may have been both locked and deleted in entries that were not seen.
func (c *cluster) hasHeldKeys(member string) bool {
	for _, key := range c.keys[member] {
		if key.Session != "" {
			return true
		}
	}
	return len(c.sessions) > 0 || c.hasShedSessions
}

// checkHolder holds that a key is never granted to a dead session, nor to one while another that lives has it.
// Anybody may delete a key, or release it in its holder's name, and that frees the lock by design.
func (c *cluster) checkHolder(e *trace.Applied, change trace.Key) {
	last := c.holders[change.Key]
	isFree := last == nil || last.endedAt > 0 || last.released[change.Key]
	if change.Session == "" {
		if isFree || change.Deleted {
			delete(c.holders, change.Key)
		}
		return
	}
	s := c.session(change.Session)
	switch {
	case s == last && s.endedAt == 0:
	case s.endedAt > 0:
		const format = "%v was granted %s on a dead session, which entry %d had ended"
		c.reportLock(e.Index, nil, format, s, keyName(change.Key), s.endedAt)
	case !isFree && !endsSession(e, last.id) && last.hasShedKeys:
		c.reportUnjudgedGrant(s, change.Key)
	case !isFree && !endsSession(e, last.id):
		const format = "%v was granted %s while %v held it, and both sessions live"
		c.reportLock(e.Index, nil, format, s, keyName(change.Key), last)
	case !s.isWhole && c.hasShedSessions:
		c.reportUnjudgedGrant(s, change.Key)
	}
	c.holders[change.Key], s.granted[change.Key] = s, true
	if s.grantedAt == 0 {
		s.lock, s.grantedAt = change.Key, e.Index
	}
}

func (c *cluster) reportUnjudgedGrant(s *session, key string) {
	c.reportUnknown("lock", fmt.Sprintf("the grant of %s to %v rests on what the check no longer remembers", keyName(key), s))
}

func endsSession(e *trace.Applied, id string) bool {
	for _, ended := range e.Ended {
		if strings.EqualFold(ended.Session, id) {
			return true
		}
	}
	return false
}

func keyName(key string) string { return "`" + record.Brief(key) + "`" }

// reportLock says nothing while members differ. There is then no one history, as another check has found.
func (c *cluster) reportLock(index uint64, requests []uint64, format string, args ...any) {
	if len(c.splits) > 0 || len(c.forks) > 0 || len(c.quorums) > 1 {
		return
	}
	if f := c.open("lock", index); f != nil {
		f.Requests = requests
		c.publish(f, fmt.Sprintf(format, args...), nil)
	}
}

// noteLockRequest takes a request as it is sent, since it may take effect with no answer.
func (c *cluster) noteLockRequest(r *request) {
	for _, hold := range r.Effect.Acquires {
		c.session(hold.Session).client = r.Client
	}
	for _, hold := range r.Effect.Releases {
		c.session(hold.Session).released[hold.Key] = true
	}
}

// toldGrant is a client's belief that its session has been granted a key.
type toldGrant struct {
	*session
	key      string
	requests []uint64
}

func (c *cluster) noteLockReply(r *request, reply trace.Reply) {
	if c.outsiders[r.Member] {
		return
	}
	c.noteSessionRenewal(r, reply.Effect.Renews)
	for _, hold := range reply.Effect.Acquires {
		grant := toldGrant{c.session(hold.Session), hold.Key, []uint64{r.ID}}
		c.unconfirmed = append(c.unconfirmed, grant)
		c.checkLockDelay(r, reply, grant)
	}
}

// noteBelief takes the word of `consul lock` or a holder, which may have learnt of its grant from a read.
func (c *cluster) noteBelief(e trace.Lock) {
	if e.State == "holding" {
		c.unconfirmed = append(c.unconfirmed, toldGrant{session: c.session(e.Lease), key: e.Key})
	}
}

// confirmGrants holds that a client is told of no grant that the log does not have.
func (c *cluster) confirmGrants() {
	for _, grant := range c.unconfirmed {
		if grant.granted[grant.key] || !grant.isWhole && !c.hasShedSessions {
			continue
		}
		if !grant.isWhole || grant.hasShedKeys {
			c.reportUnjudgedGrant(grant.session, grant.key)
			continue
		}
		why := "no entry granted it"
		if holder := c.holders[grant.key]; grant.endedAt > 0 {
			why = fmt.Sprintf("entry %d had ended that session", grant.endedAt)
		} else if holder != nil && holder.endedAt == 0 {
			why = fmt.Sprintf("%v held it, and both sessions live", holder)
		}
		c.reportLock(0, grant.requests, "%v was told that it had %s, but %s", grant.session, keyName(grant.key), why)
		// One finding is enough for a client that learns of the same grant twice.
		grant.granted[grant.key] = true
	}
	c.unconfirmed = nil
}

// noteVanished gives linearizability the keys that went with a session, as deletes that took no time.
func (c *cluster) noteVanished(e *trace.Applied, ended trace.SessionEnd) {
	for _, key := range ended.Keys {
		if _, remains := c.keys[e.Member][record.Raw(key)]; remains {
			continue
		}
		c.checker.events += 2
		end := &request{Request: trace.Request{Member: e.Member, Label: "end session"}, call: c.checker.events - 1}
		deletion := trace.Access{Key: key, Wrote: &trace.Value{}}
		c.addOperation(key, operation{Access: deletion, request: end, end: c.checker.events})
	}
}
