package evidence

import (
	"cmp"
	"slices"
	"strings"
)

// foldWithin is the longest pause in a run of one complaint that is shown as one event.
const foldWithin = 30 * second

// copyKey is equal for the copies of a line in overlapping inputs.
type copyKey struct {
	kind        Kind
	written     int64
	term, index uint64
	detail      string
	peer        identity
	voters      string
}

func (f *fact) copyKey() copyKey {
	key := copyKey{kind: f.kind, written: f.written, term: f.term, index: f.index, detail: f.detail, voters: f.voters}
	// A copy that was cut elsewhere may know less of the peer, and of the term that a line leaves unsaid.
	switch {
	case f.segment.product == etcd:
		key.peer = f.peer
	case f.kind == Gossip:
		key.peer.name = f.peer.name
	default:
		key.term, key.detail = 0, ""
	}
	if f.kind == LostLeader || f.kind == SteppedDown {
		key.term = 0
	}
	return key
}

// joinSegments gives each member one history, from its segments in whatever inputs they were.
func (c *cluster) joinSegments() {
	nobody := &member{mixed: true}
	for _, m := range c.members {
		m.segments = nil
	}
	for _, s := range c.segments {
		s.member = cmp.Or(s.member, nobody)
		s.member.segments = append(s.member.segments, s)
	}
	for _, m := range append(slices.Clip(c.members), nobody) {
		m.dropCopies()
		c.undoSteps(m)
		m.carryOver()
		m.collect(c, nobody)
	}
	c.authors = append(slices.Clip(c.members), nobody)
	for _, m := range c.authors {
		slices.SortStableFunc(m.facts, byTime)
		if c.Product == etcd {
			m.markReplay()
		}
	}
	founders := map[*member]bool{}
	for _, m := range c.members {
		for _, f := range m.facts {
			founders[f.other] = founders[f.other] || f.kind == Added && f.replayed
		}
	}
	for _, m := range c.authors {
		m.facts = slices.DeleteFunc(m.facts, func(f *fact) bool {
			return f.replayed || m == nobody && f.kind == Added && c.Product == etcd && founders[f.other]
		})
		m.foldComplaints()
	}
}

// dropCopies keeps one copy of each line that the member's segments share.
func (m *member) dropCopies() {
	firsts := map[copyKey]*fact{}
	for _, s := range m.segments {
		s.facts = slices.DeleteFunc(s.facts, func(f *fact) bool {
			first := firsts[f.copyKey()]
			if first == nil {
				firsts[f.copyKey()] = f
			}
			if first == nil || first.segment == s {
				return false
			}
			first.count, first.until = max(first.count, f.count), max(first.until, f.until)
			s.hasCopies = true
			return true
		})
	}
}

// undoSteps moves on the times of a log that goes back, unless it is only rotated files put together in the wrong
// order.
func (c *cluster) undoSteps(m *member) {
	if m.Name == "" || len(m.segments) < 2 {
		return
	}
	inOrder := slices.Clone(m.segments)
	slices.SortFunc(inOrder, func(a, b *segment) int { return cmp.Or(a.input-b.input, a.first.line-b.first.line) })
	for _, s := range inOrder {
		before := s.previous
		if before == nil || before.member != m {
			continue
		}
		if s.run == before.run {
			s.shift = before.shift
		} else if step := before.last.time - s.first.time; step > 0 && s.continues(before) {
			s.shift = before.shift + step
			c.clocks = append(c.clocks, disagreement{before.facts[len(before.facts)-1], s.facts[0], step})
		}
	}
	slices.SortStableFunc(m.segments, func(a, b *segment) int {
		return cmp.Compare(a.begins()+a.shift, b.begins()+b.shift)
	})
}

// continues reports whether a segment must have been written after the one before it, whatever their times say.
func (s *segment) continues(before *segment) bool {
	if s.hasCopies || before.hasCopies || len(s.facts) == 0 || len(before.facts) == 0 {
		return false
	}
	if before.term > 0 && s.term > before.term {
		return !slices.ContainsFunc(s.facts, func(f *fact) bool { return f.term != 0 && f.term < before.term })
	}
	// A copy would have the same lines where they overlap.
	return !s.booted && s.first.time > before.first.time && s.term >= before.term &&
		slices.ContainsFunc(before.facts, func(f *fact) bool {
			return s.first.time+second < f.time && f.time < s.last.time
		})
}

// carryOver tells each piece of a rotated log what the piece before had begun: a start, a shutdown or a campaign.
func (m *member) carryOver() {
	const longestShutdown, longestCampaign = minute, 15 * second
	for i := 1; i < len(m.segments) && m.Name != ""; i++ {
		before, s := m.segments[i-1], m.segments[i]
		if before.booting && s.first.time-before.last.time < maxStepBack {
			s.booted, s.booting = false, len(s.facts) == 0
		}
		if s.booted || s.run.mixed {
			continue
		}
		if before.endedAt != 0 && s.first.time-before.endedAt < longestShutdown {
			s.endedAt = before.endedAt
			s.facts = slices.DeleteFunc(s.facts, func(f *fact) bool {
				return f.time >= s.endedAt && f.isPartOfEnding()
			})
		}
		at := slices.IndexFunc(s.facts, func(f *fact) bool {
			return f.kind == Leader || f.kind == Candidate || f.kind == Follower
		})
		if at >= 0 && s.facts[at].kind == Leader && s.facts[at].time-before.last.time < longestCampaign {
			s.facts[at].term = cmp.Or(s.facts[at].term, before.leaderTerm)
		}
	}
}

// collect takes the facts of the member's segments, but for those that could be another's.
func (m *member) collect(c *cluster, nobody *member) {
	var floor int64
	hasTimes := slices.ContainsFunc(m.segments, func(s *segment) bool { return s.first.line != 0 })
	for _, s := range m.segments {
		if s.first.line != 0 || !hasTimes {
			first, last := s.first.time+s.shift, s.last.time+s.shift
			m.First, m.Last = min(cmp.Or(m.First, first), first), max(m.Last, last)
		}
		m.Version, m.mixed = cmp.Or(s.version, m.Version), m.mixed || s.run.mixed
		m.Inputs = append(m.Inputs, s.input)
		for _, f := range s.facts {
			f.time, f.until = f.time+s.shift, f.until+s.shift
			// A line comes after those of the piece before, though it has only whole seconds or lost a race to be
			// written.
			const race = 10 * millisecond
			if f.time < floor && floor < f.logged+s.shift+f.precision+race {
				f.time = floor
			}
			f.member, f.other = m, c.find(f.peer)
			if s.run.mixed && !f.signed {
				f.member = nobody
			}
			// Gossip about client agents is no part of the story, and neither is a member's news of itself.
			if f.other == nil && (f.kind == Gossip || f.kind == Follows) || f.kind == Gossip && f.other == f.member {
				continue
			}
			if s.client && f.kind != Follows && f.kind != Gossip && f.kind != NoLeader {
				continue
			}
			f.member.facts = append(f.member.facts, f)
		}
		floor = m.Last
	}
	slices.Sort(m.Inputs)
	m.Inputs = slices.Compact(m.Inputs)
}

// markReplay marks the changes of membership that an etcd member applies again as it starts. They all come before it is
// ready, since that takes an entry of its own.
func (m *member) markReplay() {
	first := slices.IndexFunc(m.facts, func(f *fact) bool { return f.kind == Started || f.kind == Ready })
	replaying := first >= 0 && m.facts[first].kind == Ready
	var configuration *fact
	for _, f := range m.facts {
		switch f.kind {
		case Started, Recovered:
			replaying, configuration = true, nil
		case Ready:
			replaying = false
		case Added, Promoted, Removed:
			f.replayed = replaying
			// Only the configuration, which comes just before, tells that etcd 3.4 has added a learner.
			if f.kind == Added && configuration != nil &&
				slices.Contains(strings.Fields(configuration.learners), f.peer.id) {
				f.detail = learner
			}
		case Configuration:
			if configuration != nil && configuration.voters == f.voters && configuration.learners == f.learners {
				f.replayed = true
				continue
			}
			if configuration != nil && replaying {
				configuration.replayed = true
			}
			configuration = f
		}
	}
}

// foldComplaints makes one event of a run of lines that say the same of one peer.
func (m *member) foldComplaints() {
	type subject struct {
		kind   Kind
		peer   *member
		detail string
	}
	runs := map[subject]*fact{}
	m.facts = slices.DeleteFunc(m.facts, func(f *fact) bool {
		about := subject{kind: f.kind, peer: f.other}
		switch f.kind {
		case PeerBack:
			delete(runs, subject{kind: PeerLost, peer: f.other})
			return false
		case Gossip, Rejected, Alarm:
			about.detail = f.detail
			if f.kind == Gossip && f.detail != "suspect" {
				return false
			}
		case PeerLost, PeerUnhealthy, NoLeader, ClockDrift:
		default:
			return false
		}
		if run := runs[about]; run != nil && f.time-run.until <= foldWithin && run.segment.member == f.segment.member {
			run.fold(f)
			return true
		}
		runs[about] = f
		return false
	})
}
