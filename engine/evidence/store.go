package evidence

import (
	"cmp"
	"slices"
)

const (
	// MaxEvents is the most that are kept of each of three classes: leaders and changes, roles and votes, and warnings.
	// Past it, warnings that say the same are folded over ever longer spans. If that is not enough, and for the other
	// classes, the middle of the logs is left out until half as many remain.
	MaxEvents = 20_000
	// Warnings are folded over spans of 2^shift microseconds: about a second at first, and at most ten hours.
	firstFoldShift, foldShiftStep, lastFoldShift = 20, 3, 35

	// shortestGap is the least time between two lines that can be a silence.
	shortestGap = second
	maxGaps     = 50_000
	// unknownPrecision is that of a line with no time, which takes the time of the line before.
	unknownPrecision = 365 * day
)

// fact is an Event before the analysis, which alone can tell whom it concerns and when it was.
type fact struct {
	kind        Kind
	segment     *segment
	input, line int
	// signed says that the line itself says whose it is.
	signed bool
	// time is the estimate, which is no earlier than the line before. logged is the line's own time, and written is
	// that before any change of zone, which is the same in every copy of the line.
	time, logged, written, precision int64
	count                            int
	until                            int64

	peer        identity
	term, index uint64
	took        int64
	detail      string
	// voters and learners are IDs, with spaces between.
	voters, learners string
	keys             []string
	text             string

	// The rest is set by the analysis. A cause is a line of another member's that must have come first.
	member, other    *member
	cause            *fact
	replayed, placed bool
	// rank orders the facts of one instant, and event is its index in the report.
	rank, event int
}

// fold makes f stand for another fact too.
func (f *fact) fold(other *fact) {
	f.count += other.count
	f.until, f.took = max(f.until, other.until), max(f.took, other.took)
}

type class int

const (
	changes class = iota
	roles
	warnings
)

var classNames = [...]string{"leaders and changes", "roles and votes", "warnings"}

func classOf(kind Kind) class {
	switch kind {
	case Follower, PreCandidate, Candidate, LostLeader, Voted, RefusedVote, GotVote, Configuration:
		return roles
	case NoLeader, PeerLost, PeerBack, PeerUnhealthy, Gossip, Rejected, ClockDrift, SnapshotSaved, SnapshotSent,
		Compacted, SlowSync, SlowRequest, LateHeartbeat, ApplyFailed, Alarm:
		return warnings
	}
	return changes
}

// factStore keeps a bounded number of facts. What it leaves out goes by time, so the order of the inputs matters
// little.
type factStore struct {
	kept    [len(classNames)][]*fact
	omitted [len(classNames)]Omission
	// folds are the warnings that take in others. It is nil until there are too many.
	folds     map[foldKey]*fact
	foldShift int
}

type foldKey struct {
	segment *segment
	kind    Kind
	peer    identity
	detail  string
	signed  bool
	span    int64
}

func (s *factStore) keyOf(f *fact) foldKey {
	return foldKey{f.segment, f.kind, f.peer, f.detail, f.signed, f.written >> s.foldShift}
}

// add returns the store's own copy of a fact, or nil if the fact is folded or left out.
func (s *factStore) add(f *fact) *fact {
	c := classOf(f.kind)
	if len(s.kept[c]) == MaxEvents {
		s.makeRoom(c)
	}
	if omitted := &s.omitted[c]; omitted.covers(f.time) {
		omitted.Count++
		return nil
	}
	folds := c == warnings && s.folds != nil
	if folds {
		if first := s.folds[s.keyOf(f)]; first != nil {
			first.fold(f)
			return nil
		}
	}
	kept := *f
	kept.peer = f.peer.clone()
	s.kept[c] = append(s.kept[c], &kept)
	if folds {
		s.folds[s.keyOf(&kept)] = &kept
	}
	return &kept
}

func (o Omission) covers(time int64) bool { return o.Count > 0 && o.From <= time && time <= o.To }

func (s *factStore) makeRoom(c class) {
	for c == warnings && len(s.kept[c]) > MaxEvents/2 && s.foldShift < lastFoldShift {
		s.foldShift = max(s.foldShift+foldShiftStep, firstFoldShift)
		s.refold()
	}
	if len(s.kept[c]) <= MaxEvents/2 {
		return
	}
	facts, omitted := s.kept[c], &s.omitted[c]
	slices.SortStableFunc(facts, func(a, b *fact) int { return cmp.Compare(a.time, b.time) })
	start, end := MaxEvents/4, len(facts)-MaxEvents/4
	if omitted.Count == 0 {
		*omitted = Omission{What: classNames[c], From: facts[start].time, To: facts[end-1].time}
	}
	omitted.From, omitted.To = min(omitted.From, facts[start].time), max(omitted.To, facts[end-1].time)
	for _, f := range facts[start:end] {
		omitted.Count += f.count
	}
	s.kept[c] = slices.Delete(facts, start, end)
	if c == warnings {
		s.refold()
	}
}

func (s *factStore) refold() {
	s.folds = map[foldKey]*fact{}
	s.kept[warnings] = slices.DeleteFunc(s.kept[warnings], func(f *fact) bool {
		first := s.folds[s.keyOf(f)]
		if first == nil {
			s.folds[s.keyOf(f)] = f
		} else {
			first.fold(f)
		}
		return first != nil
	})
}

// gap is two lines of a segment that are far apart in time, with none between.
type gap struct {
	segment  *segment
	from, to mark
}

func (g gap) length() int64 { return g.to.time - g.from.time }

// gapStore keeps the longest gaps.
type gapStore struct {
	kept []gap
	// floor is the length of the longest gap that was left out.
	floor int64
}

func (s *gapStore) add(g gap) {
	if g.length() <= s.floor {
		return
	}
	s.kept = append(s.kept, g)
	if len(s.kept) == maxGaps {
		slices.SortStableFunc(s.kept, func(a, b gap) int { return cmp.Compare(b.length(), a.length()) })
		s.floor, s.kept = s.kept[maxGaps/2].length(), s.kept[:maxGaps/2]
	}
}
