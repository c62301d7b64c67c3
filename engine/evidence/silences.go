package evidence

import (
	"cmp"
	"slices"
	"strings"
)

// reaction is how long a running member takes to log that it was missed. One that says nothing for longer is silent.
const reaction = 500 * millisecond

// silence is a Silence while it is being worked out. Its next is the member's first event after it, if it ended.
type silence struct {
	fact, witness, next *fact
	from, to            int64
	ended               string
}

// wasNoticedLate reports whether the witness had to wait for a timeout. Only a broken connection is noticed at once.
// It is false for a nil silence.
func (s *silence) wasNoticedLate() bool {
	if s == nil || s.witness == nil {
		return false
	}
	return s.witness.kind != PeerLost || strings.Contains(s.witness.detail, "timeout")
}

// quiet is a span with no line from a member. Its times are on the cluster's clock, and after is nil at the end of a
// log.
type quiet struct {
	before, after *segment
	from, to      mark
}

// findSilences adds an event for each silence, and for each end of one that is no restart.
func (c *cluster) findSilences() {
	for i, f := range c.facts {
		f.rank = 2 * i
	}
	witnesses, spans := c.findWitnesses(), map[*member][]quiet{}
	isOmitted := func(q quiet) bool { return c.omitted.covers(q.from.time) }
	for _, m := range c.members {
		if !m.mixed {
			spans[m] = slices.DeleteFunc(m.quietSpans(c.end), isOmitted)
		}
	}
	c.dropWakingWitnesses(spans, witnesses)
	for _, m := range c.members {
		for _, q := range spans[m] {
			c.judge(m, q, witnesses[m])
		}
	}
	slices.SortStableFunc(c.facts, func(a, b *fact) int { return cmp.Or(byTime(a, b), a.rank-b.rank) })
	slices.SortStableFunc(c.silences, func(a, b *silence) int { return byTime(a.fact, b.fact) })
}

// findWitnesses lists, for each member, the lines in which another missed it.
func (c *cluster) findWitnesses() map[*member][]*fact {
	witnesses := map[*member][]*fact{}
	var leader *member
	var term uint64
	for _, f := range c.facts {
		missed := f.other
		switch {
		case f.kind == Leader || f.kind == Follows:
			if f.term < term && f.term != 0 && c.termsRestart == nil {
				continue
			}
			// A leader that is running logs the loss of its lead.
			missed = leader
			leader, term = f.leaderShown(), max(term, f.term)
			if missed == leader {
				continue
			}
		case !f.misses() || isAnswer(f.detail):
			continue
		}
		if missed != nil && missed != f.member {
			witnesses[missed] = append(witnesses[missed], f)
		}
	}
	return witnesses
}

// dropWakingWitnesses leaves out what a member says just after a silence of its own. One that was paused finds its
// connections broken, which says nothing of its peers.
func (c *cluster) dropWakingWitnesses(spans map[*member][]quiet, witnesses map[*member][]*fact) {
	const waking = 2 * second
	wakes := map[*member][]int64{}
	for _, m := range c.members {
		for _, q := range spans[m] {
			if q.after != nil && !q.endsInRestart() && m.witnessOf(q, witnesses[m]) != nil {
				wakes[m] = append(wakes[m], q.to.time)
			}
		}
		slices.Sort(wakes[m])
	}
	for _, m := range c.members {
		witnesses[m] = slices.DeleteFunc(witnesses[m], func(w *fact) bool {
			times := wakes[w.member]
			at, _ := slices.BinarySearch(times, w.time-waking)
			return w.kind == PeerLost && at < len(times) && times[at] <= w.time
		})
	}
}

// misses reports whether a line says that its author cannot reach its peer.
func (f *fact) misses() bool {
	if f.kind == Gossip {
		return f.detail == "suspect" || f.detail == "failed"
	}
	return f.kind == PeerLost || f.kind == LostLeader
}

// isAnswer reports whether an error came from the peer, which was therefore running.
func isAnswer(err string) bool {
	return err == removedError || err == unknownNodeError || err == wrongCluster || strings.Contains(err, "certificate")
}

// quietSpans are the gaps in the member's segments, between them, and after the last. None follows a logged ending.
func (m *member) quietSpans(end int64) (spans []quiet) {
	at := func(s *segment, line mark) mark { return mark{line.time + s.shift + m.Shift, line.line} }
	for _, g := range m.gaps {
		if s := g.segment; s.endedAt == 0 || g.from.time < s.endedAt {
			spans = append(spans, quiet{s, s, at(s, g.from), at(s, g.to)})
		}
	}
	var latest *segment
	for _, s := range m.segments {
		if s.first.line == 0 { // It has no time, as Consul's banner has none.
			continue
		}
		if latest != nil && latest.endedAt == 0 && at(s, s.first).time >= at(latest, latest.last).time {
			spans = append(spans, quiet{latest, s, at(latest, latest.last), at(s, s.first)})
		}
		if latest == nil || at(s, s.last).time > at(latest, latest.last).time {
			latest = s
		}
	}
	if latest != nil && latest.endedAt == 0 {
		spans = append(spans, quiet{latest, nil, at(latest, latest.last), mark{time: end}})
	}
	// Copies of a log have the same gaps.
	slices.SortStableFunc(spans, func(a, b quiet) int {
		return cmp.Or(cmp.Compare(a.from.time, b.from.time), cmp.Compare(a.to.time, b.to.time))
	})
	return slices.CompactFunc(spans, func(a, b quiet) bool {
		return a.from.time == b.from.time && a.to.time == b.to.time
	})
}

func (q quiet) endsInRestart() bool { return q.after != nil && q.after != q.before && q.after.booted }

// witnessOf is the first line in which another member missed this one in a quiet span, or nil.
func (m *member) witnessOf(q quiet, witnesses []*fact) *fact {
	restarted, latest := q.endsInRestart(), q.to.time-reaction
	if restarted || q.after == nil {
		latest = q.to.time
	}
	for at := firstFrom(witnesses, q.from.time+1); at < len(witnesses) && witnesses[at].time <= latest; at++ {
		if w := witnesses[at]; restarted || !m.answers(w) && (q.after == nil || w.latest() <= q.to.time) {
			return w
		}
	}
	return nil
}

// judge makes a silence of a quiet span, if another member missed this one in it or it ends with a restart.
func (c *cluster) judge(m *member, q quiet, witnesses []*fact) {
	s := &silence{from: q.from.time, to: q.to.time, witness: m.witnessOf(q, witnesses)}
	restarted := q.endsInRestart()
	if s.witness == nil && !restarted {
		return
	}
	s.fact = m.factAt(Silent, q.before, q.from)
	s.fact.rank = 2 * len(c.facts)
	if s.witness != nil {
		s.fact.time, s.fact.precision, s.fact.rank = s.witness.time, s.witness.precision, s.witness.rank-1
	}
	c.facts, c.silences = append(c.facts, s.fact), append(c.silences, s)
	switch {
	case restarted:
		s.ended = "restarted"
		if at := slices.IndexFunc(q.after.facts, func(f *fact) bool { return f.placed }); at >= 0 {
			s.next = q.after.facts[at]
		}
	case q.after != nil:
		s.ended = "resumed"
		s.next = m.factAt(Resumed, q.after, q.to)
		s.next.rank = -1
		c.facts = append(c.facts, s.next)
	}
}

func (m *member) factAt(kind Kind, s *segment, at mark) *fact {
	return &fact{kind: kind, member: m, segment: s, input: s.input, line: at.line, time: at.time, logged: at.time}
}

// answers reports whether the member has a line of Raft's so near to a witness's that it was running then. Its reaction
// may be logged first, since the witness's line is not its cause.
func (m *member) answers(witness *fact) bool {
	if witness.kind == PeerLost || witness.kind == Gossip {
		return false
	}
	at := firstFrom(m.facts, witness.time-maxStepBack)
	const enough = 64
	for _, f := range m.facts[at:min(at+enough, len(m.facts))] {
		if f.time > witness.time {
			break
		}
		switch f.kind {
		case Follower, Voted, SteppedDown, Transfer:
			if witness.time-f.time <= reaction+min(f.precision, second) {
				return true
			}
		}
	}
	return false
}
