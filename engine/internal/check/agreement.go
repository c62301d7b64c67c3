package check

import (
	"fmt"
	"slices"

	"raftarium/engine/internal/record"
	"raftarium/engine/trace"
)

// States are remembered for this many entries. A member further behind is judged when it gets here.
const agreementWindow = 8192

// agreement holds what each member's data was after each recent entry.
type agreement struct {
	states map[uint64][]*state // by index, in the order of the cluster's members
	newest uint64
	splits []*finding // not yet repaired
	// departed have applied their own removal. What they hold is no longer the cluster's.
	departed map[string]bool
}

func newAgreement() agreement {
	return agreement{states: map[uint64][]*state{}, departed: map[string]bool{}}
}

func (c *cluster) noteDeparture(now trace.Peers) {
	has := func(peers trace.Peers) bool {
		return slices.Contains(slices.Concat(peers.Voters, peers.Learners), now.Member)
	}
	if len(now.Voters) == 0 || has(now) {
		delete(c.departed, now.Member)
	} else if has(c.peers[now.Member]) {
		c.departed[now.Member] = true
	}
}

// state is never modified, since members that agree share one.
type state struct {
	store trace.Store
	// applied says that changes is known: the member ran the entry, and did not load a copy.
	applied bool
	changes []trace.Key
}

// shared returns another member's state if that is the same, so that the window holds one and not five.
func shared(states []*state, now *state) *state {
	same := func(a, b trace.Key) bool {
		before := a.Before == b.Before || a.Before != nil && b.Before != nil && *a.Before == *b.Before
		return before && a.Key == b.Key && a.Value == b.Value && a.Deleted == b.Deleted && a.Session == b.Session
	}
	for _, s := range states {
		if s != nil && s.store == now.store && s.applied == now.applied &&
			slices.EqualFunc(s.changes, now.changes, same) {
			return s
		}
	}
	return new(*now)
}

// checkAgreement holds that members at the same applied index hold the same data. Once they differ
// they go on differing, so a later entry is a new finding only if it too changed different keys.
func (c *cluster) checkAgreement(member string, index uint64, now state) {
	if index == 0 || index+agreementWindow <= c.newest || c.departed[member] || c.outsiders[member] {
		return
	}
	for ; c.newest < index; c.newest++ {
		delete(c.states, c.newest+1-agreementWindow)
	}
	states, at := c.states[index], slices.Index(c.members, member)
	if len(states) < len(c.members) {
		states = append(states, make([]*state, len(c.members)-len(states))...)
		c.states[index] = states
	}
	if before := states[at]; before != nil && !now.applied && before.store.Fingerprint == now.store.Fingerprint {
		return
	}
	states[at] = shared(states, &now)
	// Where the logs have forked, the entries differ, and that is the log check's finding.
	if c.forked[member] {
		for i, other := range c.members {
			if !c.forked[other] {
				states[i] = nil
			}
		}
	}
	differs := func(s *state) bool { return s != nil && s.store.Fingerprint != now.store.Fingerprint }
	if len(c.splits) == 0 && !slices.ContainsFunc(states, differs) {
		return
	}

	sides := c.sides(states, fingerprintOf)
	if len(sides) == 1 {
		c.repairSplits(index, sides[0].Members)
		return
	}
	what, byKey := c.describeSplit(states)
	if byKey != nil {
		sides = byKey
	}
	known := slices.IndexFunc(c.splits, func(f *finding) bool { return f.Index == index })
	if known < 0 {
		followsOne := slices.ContainsFunc(c.splits, func(f *finding) bool { return f.Index < index })
		if followsOne && byKey == nil {
			return
		}
		f := c.open("agreement", index)
		if f == nil {
			return
		}
		known, c.splits = len(c.splits), append(c.splits, f)
	}
	c.publish(c.splits[known], fmt.Sprintf("after entry %d, %s", index, what), c.oddOnes(sides, index))
}

// repairSplits closes each split once every member of the configuration has got past it alike.
func (c *cluster) repairSplits(agreedAt uint64, agreeing []string) {
	voters := c.peers[agreeing[0]].Voters
	if len(voters) == 0 || slices.ContainsFunc(voters, func(m string) bool { return !slices.Contains(agreeing, m) }) {
		return
	}
	c.splits = slices.DeleteFunc(c.splits, func(f *finding) bool {
		if f.Index <= agreedAt {
			c.repair(f)
		}
		return f.Repaired
	})
}

// sides groups members by a claim about their state, smallest group first. An empty claim is none.
func (c *cluster) sides(states []*state, claimOf func(*state) string) []record.Side {
	return record.Sides(c.members[:len(states)], func(place int) string {
		if states[place] == nil {
			return ""
		}
		return claimOf(states[place])
	})
}

func fingerprintOf(s *state) string { return fmt.Sprint(s.store.Fingerprint) }

// describeSplit names a key that the entry left different, or failing that the revisions.
func (c *cluster) describeSplit(states []*state) (what string, byKey []record.Side) {
	for _, s := range states {
		if s == nil {
			continue
		}
		for _, change := range s.changes {
			if sides := c.sides(states, func(other *state) string { return other.holding(change) }); len(sides) > 1 {
				return record.Contrast(sides, "holds", "hold"), sides
			}
		}
	}
	sides := c.sides(states, func(s *state) string { return fmt.Sprintf("at revision %d", s.store.Revision) })
	if len(sides) > 1 {
		return record.Contrast(sides, "is", "are"), nil
	}
	sides = c.sides(states, func(s *state) string { return fmt.Sprint("at auth revision ", max(s.store.AuthRevision, 1)) })
	if len(sides) > 1 {
		return record.Contrast(sides, "is", "are"), nil
	}
	if what := c.contrastPart(states, "set of sessions", func(s trace.Store) uint32 { return s.Sessions }); what != "" {
		return what, nil
	}
	if what := c.contrastPart(states, "catalog", func(s trace.Store) uint32 { return s.Catalog }); what != "" {
		return what, nil
	}
	return "members at the same revision hold different data", nil
}

// contrastPart says which members differ in a part of a Consul store. It is empty if none do.
func (c *cluster) contrastPart(states []*state, part string, fingerprint func(trace.Store) uint32) string {
	sides := c.sides(states, func(s *state) string { return fmt.Sprint(fingerprint(s.store)) })
	if len(sides) < 2 {
		return ""
	}
	for i := range sides {
		sides[i].Claim = "another"
	}
	sides[0].Claim = "one " + part
	return record.Contrast(sides, "holds", "hold")
}

// holding says what became of a key that some member changed. One that left it alone still holds
// what the other replaced.
func (s *state) holding(change trace.Key) string {
	if !s.applied {
		return ""
	}
	value, lock := change.Before, ""
	if at := slices.IndexFunc(s.changes, func(own trace.Key) bool { return own.Key == change.Key }); at >= 0 {
		value = &s.changes[at].Value
		if s.changes[at].Deleted {
			value = nil
		}
		if holder := s.changes[at].Session; holder != "" {
			lock = " locked by " + sessionName(holder)
		}
	}
	if value == nil {
		return "no " + record.Brief(change.Key)
	}
	return record.Brief(change.Key) + " = " + record.Brief(*value) + lock
}
