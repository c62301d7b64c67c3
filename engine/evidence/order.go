package evidence

import (
	"cmp"
	"slices"
)

// order puts the members' facts on one clock and in one list, with each cause before its effects.
func (c *cluster) order() {
	c.termsRestart = c.findTermsRestart()
	if c.Product == consul {
		c.matchAnnouncements()
		c.inferLostTerms()
	}
	if c.termsRestart == nil {
		c.linkCauses()
	}
	c.dropOwnAnnouncements()
	c.shiftClocks(c.findDisagreements())
	c.merge()
	isFirst := true
	for _, m := range c.authors {
		if len(m.segments) == 0 {
			continue
		}
		if isFirst || m.First < c.start {
			c.start, isFirst = m.First, false
		}
		c.end = max(c.end, m.Last)
	}
	if len(c.facts) > 0 {
		c.start, c.end = min(c.start, c.facts[0].time), max(c.end, c.facts[len(c.facts)-1].time)
	}
}

// latest is the last time at which the line can have been written.
func (f *fact) latest() int64 {
	return max(f.time, f.logged+f.segment.shift+f.member.Shift+f.precision)
}

// leaderShown is the member that a line shows to have led its term, or nil.
func (f *fact) leaderShown() *member {
	switch {
	case f.kind == Follows, f.kind == LostLeader && f.term != 0:
		return f.other
	case f.member.Name == "":
		return nil
	case f.kind == Leader, (f.kind == Transfer || f.kind == SteppedDown) && f.term != 0:
		return f.member
	}
	return nil
}

// findTermsRestart looks for what Raft forbids within one history: two elections in a term, or a term that goes back.
func (c *cluster) findTermsRestart() *fact {
	shown := map[uint64]*fact{}
	for _, m := range c.members {
		var highest uint64
		for _, f := range m.facts {
			if f.kind != Leader && f.kind != Follows || f.term == 0 {
				continue
			}
			earlier := shown[f.term]
			goesBack := f.term < highest || f.kind == Leader && f.term == highest
			if goesBack || earlier != nil && earlier.leaderShown() != f.leaderShown() {
				return f
			}
			highest, shown[f.term] = f.term, f
		}
	}
	return nil
}

// matchAnnouncements gives terms to Consul's announcements of a leader, from the lines in which that leader won.
func (c *cluster) matchAnnouncements() {
	wins := map[*member][]*fact{}
	for _, m := range c.members {
		for _, f := range m.facts {
			if f.kind == Leader {
				wins[m] = append(wins[m], f)
			}
		}
	}
	for _, m := range c.authors {
		heard := map[*member][]*fact{}
		for _, f := range m.facts {
			if f.kind == Follows {
				heard[f.other] = append(heard[f.other], f)
			}
		}
		for _, leader := range c.members {
			matchWins(wins[leader], heard[leader], m.isWhole() && leader.isWhole())
		}
	}
}

// inferLostTerms works out the term of a leader that a Consul server timed out on. A server forgets its leader whenever
// its term rises, so one that still names a leader is in that leader's term, and it stands in the next.
func (c *cluster) inferLostTerms() {
	for _, m := range c.members {
		var lost *fact
		for _, f := range m.facts {
			switch f.kind {
			case LostLeader:
				lost = f
			case Candidate:
				if lost != nil && f.term > 1 && f.time-lost.time < reaction {
					lost.term = f.term - 1
				}
				lost = nil
			case Started, Follower, Leader:
				lost = nil
			}
		}
	}
}

// isWhole reports whether the member's log goes back to when it had no data.
func (m *member) isWhole() bool {
	return len(m.facts) > 0 && m.facts[0].kind == Started && m.facts[0].detail == "new"
}

// matchWins pairs one leader's wins with one member's news of them. With as many of each, they pair off in order, which
// holds whatever the clocks say. Otherwise the times must be trusted.
func matchWins(wins, heard []*fact, whole bool) {
	inOrder := len(wins) == len(heard)
	for i := 0; inOrder && !whole && i < len(wins); i++ {
		inOrder = abs(heard[i].time-wins[i].time) < minute
	}
	for i, f := range heard {
		if inOrder {
			f.term, f.cause = wins[i].term, wins[i]
			continue
		}
		after := firstFrom(wins, f.time+maxStepBack)
		if after > 0 && f.time-wins[after-1].time < minute {
			f.term = wins[after-1].term
		}
	}
}

// linkCauses finds, for each line that answers a message, the line that was logged before the message was sent.
func (c *cluster) linkCauses() {
	type act struct {
		kind       Kind
		by, toward *member
		term       uint64
	}
	firsts := map[act]*fact{}
	var wins []*fact
	for _, m := range c.members {
		for _, f := range m.facts {
			a := act{f.kind, m, f.other, f.term}
			if f.kind == Candidate {
				a.toward = nil
			}
			if f.term != 0 && f.detail != preVote && firsts[a] == nil {
				firsts[a] = f
			}
			if f.kind == Leader && f.term != 0 {
				wins = append(wins, f)
			}
		}
	}
	for _, m := range c.members {
		for _, f := range m.facts {
			switch {
			case f.detail == preVote || c.Product == consul:
			case f.kind == Candidate && f.other != nil:
				f.cause = firsts[act{Transfer, f.other, m, f.term - 1}]
			case f.kind == Voted:
				f.cause = firsts[act{Candidate, f.other, nil, f.term}]
			case f.kind == GotVote:
				f.cause = firsts[act{Voted, f.other, m, f.term}]
			case f.kind == Follows:
				f.cause = firsts[act{Leader, f.other, nil, f.term}]
			}
		}
	}
	// Any two majorities share a voter, and its terms only rise. So a winner stood before the next winner won.
	slices.SortStableFunc(wins, func(a, b *fact) int { return cmp.Compare(a.term, b.term) })
	for i := 1; i < len(wins); i++ {
		wins[i].cause = firsts[act{Candidate, wins[i-1].member, nil, wins[i-1].term}]
	}
}

// dropOwnAnnouncements leaves out a leader's news of itself, unless the line in which it won is missing.
func (c *cluster) dropOwnAnnouncements() {
	for _, m := range c.members {
		var won *fact
		m.facts = slices.DeleteFunc(m.facts, func(f *fact) bool {
			if f.kind == Leader {
				won = f
			}
			return f.kind == Follows && f.other == m && won != nil && won.term == f.term
		})
	}
}

// merge takes the earliest fact whose cause has been taken, again and again, and lets no time go back.
func (c *cluster) merge() {
	var queues [][]*fact
	for _, m := range c.authors {
		if len(m.facts) > 0 {
			queues = append(queues, m.facts)
		}
	}
	waits := func(f *fact) bool { return f.cause != nil && !f.cause.placed }
	for len(queues) > 0 {
		next := 0
		for i, queue := range queues {
			f, best := queue[0], queues[next][0]
			if waits(best) && !waits(f) || waits(best) == waits(f) && f.time < best.time {
				next = i
			}
		}
		f := queues[next][0]
		if len(c.facts) > 0 {
			f.time = max(f.time, c.facts[len(c.facts)-1].time)
		}
		f.placed, c.facts = true, append(c.facts, f)
		queues[next] = queues[next][1:]
		if len(queues[next]) == 0 {
			queues = slices.Delete(queues, next, next+1)
		}
	}
}
