package evidence

import (
	"cmp"
	"slices"
)

// leadership is a Leadership while it is being worked out.
type leadership struct {
	term   uint64
	leader *member
	// first is the line that first shows it, and position is that line's index in the cluster's facts.
	first    *fact
	position int
	to       int64
	end      string
	ending   *fact
	// campaigned is the highest term in which anyone had stood by its first line.
	campaigned uint64
	// beforeOmission says that the leaderships right after it may have been left out.
	beforeOmission bool
}

func (l *leadership) won() bool { return l.first.kind == Leader }

// findLeaders lists who led which term, and how each one's lead ended.
func (c *cluster) findLeaders() {
	type key struct {
		term   uint64
		leader *member
	}
	known := map[key]*leadership{}
	var highest, campaigned uint64
	for position, f := range c.facts {
		if f.kind == Candidate {
			campaigned = max(campaigned, f.term)
		}
		l := &leadership{term: f.term, leader: f.leaderShown(), first: f, position: position, campaigned: campaigned}
		if l.leader == nil || l.term == 0 && !c.isNews(l) {
			continue
		}
		if c.termsRestart != nil && l.won() && l.term != 0 && l.term <= highest {
			// With no causes to order them, the news of this election may have come just before it.
			news := known[key{l.term, l.leader}]
			clear(known)
			highest = l.term
			if news != nil && !news.won() && f.time-news.first.time < minute {
				known[key{l.term, l.leader}] = news
			}
		}
		if f.kind == LostLeader && known[key{l.term, l.leader}] == nil {
			if termless := c.termlessOf(l); termless != nil {
				// If a later term had begun by then, the line may be about an earlier lead of the same server.
				if termless.campaigned <= l.term {
					termless.term, termless.first.term = l.term, l.term
					known[key{l.term, l.leader}], highest = termless, max(highest, l.term)
				}
				continue
			}
		}
		switch earlier := known[key{l.term, l.leader}]; {
		case earlier == nil || l.term == 0:
			known[key{l.term, l.leader}], highest = l, max(highest, l.term)
			c.leaders = append(c.leaders, l)
		case l.won() && !earlier.won():
			earlier.first, earlier.position = f, position
		}
	}
	if c.termsRestart == nil {
		sortByTerm(c.leaders)
	}
	silences := map[*fact]*silence{}
	for _, s := range c.silences {
		silences[s.fact] = s
	}
	// Each fact is looked at for one leadership at most, even if the lines of two are out of order.
	reached := 0
	for i, l := range c.leaders {
		var next *leadership
		until := len(c.facts)
		if i+1 < len(c.leaders) {
			next, until = c.leaders[i+1], c.leaders[i+1].position
		}
		from := max(reached, l.position)
		reached = max(from, until)
		c.findEnd(l, next, c.facts[from:reached], silences)
	}
}

// termlessOf finds the leadership of an unknown term that the loss of a leader is about, or nil. A server times out
// within seconds, so only the last few can be meant.
func (c *cluster) termlessOf(lost *leadership) *leadership {
	const recent = 4
	for _, l := range slices.Backward(c.leaders[max(len(c.leaders)-recent, 0):]) {
		if l.term != 0 && l.term < lost.term {
			break
		}
		if l.term == 0 && l.leader == lost.leader {
			return l
		}
	}
	return nil
}

// isNews reports whether a line that gives no term tells of a leadership that no other line does.
func (c *cluster) isNews(l *leadership) bool {
	if l.won() {
		return true
	}
	// Its own log would say if it had won then.
	m, time := l.leader, l.first.time
	isLogging := len(m.segments) > 0 && !m.mixed && m.First+minute < time && time < m.Last
	if l.first.cause != nil || l.first.member != m && isLogging {
		return false
	}
	if len(c.leaders) == 0 {
		return true
	}
	last := c.leaders[len(c.leaders)-1]
	heardTwice := last.first.member == l.first.member && !last.won() && last.first.member.Name != ""
	return last.leader != m || time-last.first.time > foldWithin || heardTwice
}

// sortByTerm leaves each leadership of an unknown term where its time put it.
func sortByTerm(leaders []*leadership) {
	termed := slices.DeleteFunc(slices.Clone(leaders), func(l *leadership) bool { return l.term == 0 })
	slices.SortStableFunc(termed, func(a, b *leadership) int { return cmp.Compare(a.term, b.term) })
	for i, l := range leaders {
		if l.term != 0 {
			leaders[i], termed = termed[0], termed[1:]
		}
	}
}

// findEnd looks for the first sign that a leadership ended, in the facts up to the next one.
func (c *cluster) findEnd(l, next *leadership, facts []*fact, silences map[*fact]*silence) {
	horizon := c.end
	if next != nil {
		horizon = next.first.time
	}
	if c.omitted.Count > 0 && l.first.time <= c.omitted.From && c.omitted.To <= horizon {
		horizon, next, l.beforeOmission = c.omitted.From, nil, true
	}
	var doubt *fact
	for _, f := range facts {
		if f.time > horizon {
			break
		}
		if f.kind == LostLeader && next != nil && f.member == next.leader && f.other == l.leader {
			doubt = f
		}
		if end := l.endedBy(f, next, silences[f]); end != "" {
			l.end, l.ending, l.to = end, f, f.time
			return
		}
	}
	l.to = max(horizon, l.first.time)
	if next != nil {
		l.end, l.ending = "replaced", cmp.Or(doubt, next.first)
		l.to = max(l.ending.time, l.first.time)
	}
}

// endedBy says how a fact ends the leadership, if it does. The silence is the fact's, if it begins one.
func (l *leadership) endedBy(f *fact, next *leadership, s *silence) string {
	if f.kind == Removed && f.other == l.leader {
		return "removed"
	}
	if f.member != l.leader {
		return ""
	}
	// An attempt to hand over is given up after an election timeout, and a silence that nobody acts on ends nothing.
	const soon = 10 * second
	switch f.kind {
	case Stopping:
		return "stopped"
	case Crashed:
		return "crashed"
	case SteppedDown:
		return "no-quorum"
	case Transfer:
		if next != nil && next.leader == f.other && next.first.time-f.time < soon {
			return "transferred"
		}
	case Silent:
		if s.ended != "resumed" || next != nil && next.first.time-s.to < soon {
			return "silent"
		}
	case Follower, Candidate, PreCandidate:
		if next != nil && f.time > l.first.time {
			return "replaced"
		}
	}
	return ""
}
