package evidence

import (
	"cmp"
	"slices"
	"strings"
)

const (
	maxSegments = 20_000
	// A segment knows at most maxKnown identities, and all of them together maxIdentities.
	maxKnown      = 100
	maxIdentities = 150_000
	// maxConfiguration is the most members that a configuration may list.
	maxConfiguration = 40
)

// identity is what a line says of who a member is. Any part may be missing.
type identity struct{ id, address, name string }

func (i identity) clone() identity {
	return identity{strings.Clone(i.id), strings.Clone(i.address), printable(i.name, maxName)}
}

// or fills in the missing parts.
func (i identity) or(other identity) identity {
	return identity{cmp.Or(i.id, other.id), cmp.Or(i.address, other.address), cmp.Or(i.name, other.name)}
}

// matches reports whether two identities share a part, and differ in none.
func (i identity) matches(other identity) bool {
	shares := i.id != "" && i.id == other.id || i.address != "" && i.address == other.address ||
		i.name != "" && i.name == other.name
	return shares && i.or(other) == other.or(i)
}

// mark is where and when a line is.
type mark struct {
	time int64
	line int
}

// segment is a stretch of one input that one process wrote, with times that do not go back. Most lines do not say whose
// they are, so it is the segment that gets an identity, from any line that does.
type segment struct {
	reader  *Reader
	input   int
	product string
	// host is the wrappers' name for where it came from, and stem the name of its input without any suffix of rotation.
	host, stem string
	run        *run
	// previous is the segment before it in its stream.
	previous *segment

	self    identity
	cluster string
	version string
	// nameSigned says that the name and the ID came from one line.
	nameSigned bool
	// client says that it is a client agent of Consul's.
	client bool
	// known are the members that it mentions, the latest last.
	known []identity

	first, last mark
	preamble    preamble
	// firstExact is the first time that has a fraction of a second.
	firstExact int64
	zone       int
	zoned      bool
	// booted says that it has its process's first lines, and booting that it has little else yet.
	booted, booting bool
	// endedAt is when it logged a shutdown or a crash.
	endedAt int64

	// term is the highest that a line has given. leaderTerm is, for etcd, the term in which it last had a leader, and
	// for Consul that of its candidacy.
	term, leaderTerm uint64
	// invitedBy is the leader that asked an etcd member to take over, in the term invitedIn.
	invitedBy identity
	invitedIn uint64
	lastError string
	// wonAt is when a Consul server won an election that it has yet to announce.
	wonAt            int64
	awaitsOwnJoin    bool
	autopilotRemoves string

	// The rest is set by the analysis. shift undoes a step back of the clock.
	group  *cluster
	member *member
	facts  []*fact
	shift  int64
	// hasCopies says that some of its lines were left out, as copies of those in another segment.
	hasCopies bool
}

// preamble is the last few lines of a segment, if they came at once and tell nothing. Should a line that boots come
// next, they are the first of that new process. Which lines those are depends on the release, the flags and the logger.
type preamble struct {
	// before is the line before them, if there is one.
	before, first mark
}

// longestPreamble is short, because a process that was killed may have had such lines for its last.
const longestPreamble = 500 * millisecond

func (p preamble) reaches(time int64) bool {
	return p.first.line != 0 && time-p.first.time <= longestPreamble
}

// run is a stretch of a stream with times that do not go back.
type run struct {
	// mixed says that several members' lines alternate in it, so that a line is nobody's unless it says whose it is.
	mixed bool
}

func (r *Reader) newSegment(template segment) *segment {
	if len(r.segments) < maxSegments {
		r.segments = append(r.segments, &template)
		return &template
	}
	if len(r.overflow) == 0 {
		text := "The logs have over " + count(maxSegments, "stretch") + " by different processes. " +
			"Later lines count as no member's."
		r.problems = append(r.problems, Problem{Input: -1, Cause: "limit", Text: text})
	}
	if r.overflow[template.product] == nil {
		template.run, template.previous = &run{mixed: true}, nil
		r.overflow[template.product] = &template
		r.segments = append(r.segments, &template)
	}
	return r.overflow[template.product]
}

func (s *segment) overflows() bool {
	return len(s.reader.overflow) > 0 && s.reader.overflow[s.product] == s
}

// learn notes that a member exists, and which of its ID, address and name belong together.
func (s *segment) learn(news identity) {
	if news == (identity{}) {
		return
	}
	for i, known := range slices.Backward(s.known) {
		if !known.matches(news) {
			continue
		}
		if known.or(news) != known {
			known = known.or(news.clone())
		}
		s.known = append(slices.Delete(s.known, i, i+1), known)
		return
	}
	if len(s.known) < maxKnown && s.reader.identities < maxIdentities {
		s.known = append(s.known, news.clone())
		s.reader.identities++
	}
}

// complete adds to an identity what the segment has learnt of it. The latest counts, since addresses are reused.
func (s *segment) complete(partial identity) identity {
	for range 2 { // An ID may lead to an address, and only that to a name.
		for _, known := range slices.Backward(s.known) {
			if partial.matches(known) {
				partial = partial.or(known)
			}
		}
	}
	return partial
}

func (s *segment) setName(name string) {
	if s.self.name == "" {
		s.self.name = printable(name, maxName)
	}
}

func (s *segment) setVersion(version string) {
	if version != "" && isDigit(version[0]) {
		version, _ = cutWord(version)
		s.version = printable(version, maxName)
	}
}

// advance notes a line's time, and returns it as no earlier than that of the line before.
func (s *segment) advance(time stamp, line int) int64 {
	if !time.known() {
		return s.last.time
	}
	now := mark{time.micros, line}
	if s.last.time < 0 && now.time > 0 {
		s.first.time, s.last.time = nearYear(s.first.time, now.time), nearYear(s.last.time, now.time)
	}
	if s.first.line == 0 {
		s.first, s.last = now, now
	}
	if s.firstExact == 0 && time.precision < second {
		s.firstExact = now.time
	}
	if time.zoned {
		s.zone, s.zoned = time.zone, true
	}
	if now.time-s.last.time >= shortestGap && s.endedAt == 0 {
		s.reader.gaps.add(gap{segment: s, from: s.last, to: now})
	}
	s.last = mark{max(now.time, s.last.time), line}
	return s.last.time
}
