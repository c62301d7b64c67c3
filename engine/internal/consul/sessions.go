package consul

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/record"
	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

const (
	// A session lasts this many TTLs, which allows for the time that a renewal takes to reach a new leader.
	ttlMultiplier    = 2
	longestLockDelay = time.Minute
	// Lock delays that have run out are dropped whenever there are a multiple of this many.
	lockDelaysPerSweep = 1024
)

// sessionTimers end the sessions that are not renewed. Only a leader has them, and they are in no log.
type sessionTimers struct {
	*server
	timers map[string]*sim.Timer
}

// inheritSessions starts every timer in full, since a new leader cannot know when a session was last renewed.
func inheritSessions(s *server) *sessionTimers {
	t := &sessionTimers{s, map[string]*sim.Timer{}}
	reported := s.datacenter.reportedSessions
	for _, id := range slices.Sorted(maps.Keys(reported)) {
		if session, _ := s.store.Session(id); session == nil {
			t.report(reported[id], trace.Session{Change: "ended"})
		}
	}
	for _, session := range s.store.Sessions("") {
		t.start(session, trace.Session{Change: "inherited"})
	}
	return t
}

// start gives a session its whole time, if it has a TTL.
func (t *sessionTimers) start(session consuldb.Session, event trace.Session) {
	t.stop(session.ID)
	if lifetime := ttlMultiplier * session.Lifetime(); lifetime > 0 {
		event.Remaining = lifetime.Microseconds()
		var timer *sim.Timer
		timer = t.node.After(lifetime, func() {
			// The server may have been deposed while its disk was stalled, and then this stops every timer.
			t.followLeadership()
			// A timer that is stopped while the server is paused may have fired already.
			if t.timers[session.ID] == timer {
				delete(t.timers, session.ID)
				t.proposeOwn(fromTimer, consuldb.Command{DestroySession: session.ID}, nil)
			}
		})
		t.timers[session.ID] = timer
	}
	t.report(session, event)
}

func (t *sessionTimers) stop(id string) {
	t.timers[id].Cancel()
	delete(t.timers, id)
}

func (t *sessionTimers) suspend() {
	for _, id := range slices.Sorted(maps.Keys(t.timers)) {
		t.stop(id)
		// A leader that has been cut off may learn of it only after another has taken the session over.
		if session, isLive := t.datacenter.reportedSessions[id]; isLive && t.datacenter.sessionReporter == t {
			t.report(session, trace.Session{Change: "suspended"})
		}
	}
}

// follow takes what an entry did to the sessions.
func (t *sessionTimers) follow(effects consuldb.Effects, from origin, index uint64) {
	if effects.Created != nil {
		t.start(*effects.Created, trace.Session{Change: "created", Index: index})
	}
	for _, ended := range effects.Ended {
		t.stop(ended.ID)
		event := trace.Session{Change: "ended", Cause: string(ended.Cause), Index: index}
		if from == fromTimer {
			event.Cause = "expired"
		}
		if ended.Check != "" {
			event.Check = record.Display(ended.Check)
		}
		t.report(ended.Session, event)
	}
}

// report completes an event with what the session says of itself.
func (t *sessionTimers) report(session consuldb.Session, event trace.Session) {
	d := t.datacenter
	switch event.Change {
	case "inherited", "created":
		d.reportedSessions[session.ID], d.sessionReporter = session, t
	case "ended":
		delete(d.reportedSessions, session.ID)
	}
	event.Cluster, event.Member = t.node.Group.Name, t.node.Name
	event.ID, event.Node, event.Behavior = session.ID, record.Display(session.Node), session.Behavior
	event.TTL, event.LockDelay = session.Lifetime().Microseconds(), lockDelayOf(session).Microseconds()
	if session.Name != "" {
		event.Name = record.DisplayValue(session.Name)
	}
	t.node.Bus().Emit(event)
}

func lockDelayOf(session consuldb.Session) time.Duration {
	return max(0, min(session.LockDelay, longestLockDelay))
}

// startLockDelay is done by every server, by its own clock, whenever it applies the end of a session. So a server
// that replays its log starts the delay again.
func (s *server) startLockDelay(ended consuldb.EndedSession) {
	delay := lockDelayOf(ended.Session)
	if delay == 0 {
		return
	}
	until := s.node.Now() + delay
	for _, key := range ended.Keys {
		s.lockDelays[key] = until
		if len(s.lockDelays)%lockDelaysPerSweep == 0 {
			maps.DeleteFunc(s.lockDelays, func(_ string, end time.Duration) bool { return end <= s.node.Now() })
		}
		s.node.Bus().Emit(trace.LockDelay{
			Member: s.node.Name, Key: record.Display(key), Session: ended.ID, Delay: delay.Microseconds(),
		})
	}
}

// isLockDelayed is asked only by a leader, before it proposes an acquire.
func (s *server) isLockDelayed(op consuldb.KeyOp) bool {
	until := s.lockDelays[op.Key]
	if op.Verb != consuldb.Lock || until <= s.node.Now() {
		return false
	}
	const format = "Rejecting lock of key due to lock-delay: key=%s expire_time=%q"
	s.log("WARN", ".server.kvs", format, op.Key, sim.Epoch.Add(until).String())
	return true
}

// newSessionID draws from a stream of the datacenter's, so the IDs of a run do not depend on who leads.
func (s *server) newSessionID() string {
	random := s.node.World().Random.Stream("sessions " + s.node.Group.Name)
	var id [16]byte
	for i := range id {
		id[i] = byte(random.Below(256))
	}
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}
