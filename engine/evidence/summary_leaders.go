package evidence

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// slowBefore is how long before the end of a leadership its slow syncs and late heartbeats are counted.
const slowBefore = 5 * minute

func (n *narrator) tellLeaders() {
	if len(n.leaders) == 0 {
		if campaigns := n.campaignsBetween(n.start-1, n.end); len(campaigns) > 0 {
			n.say("trouble", "quorum", fmt.Sprintf("No line shows a leader, though %s sought election %s from %s on.",
				listOf(authorsOf(campaigns)), count(len(campaigns), "time"), n.at(campaigns[0])), campaigns...)
		} else {
			n.say("leader", "", "No line shows an election or names a leader.")
		}
		return
	}
	first := n.leaders[0]
	if first.won() {
		n.say("leader", "election", n.describeWin(first, nil)+".", first.first)
	}
	skipped := n.leaders[:0]
	if len(n.leaders) > toldFirstLeaders+toldLastLeaders+1 {
		skipped = n.leaders[toldFirstLeaders : len(n.leaders)-toldLastLeaders]
	}
	for i, l := range n.leaders {
		switch {
		case len(skipped) > 0 && l == skipped[0]:
			n.tellChurn(skipped)
		case len(skipped) == 0 || i < toldFirstLeaders || i >= len(n.leaders)-toldLastLeaders:
			n.tellLeadership(l, n.leaders[i+1:])
		}
	}
}

// tellChurn counts the leaderships that are too many to tell.
func (n *narrator) tellChurn(leaders []*leadership) {
	first, last := leaders[0], leaders[len(leaders)-1]
	ends := map[string]int{}
	for _, l := range leaders {
		ends[l.end]++
		if l.end == "silent" || l.end == "crashed" {
			n.told[l.ending] = true
		}
	}
	var hows []string
	for _, how := range [][2]string{
		{"silent", "in a silence"}, {"crashed", "in a crash"}, {"no-quorum", "for want of a quorum"},
		{"stopped", "in a shutdown"}, {"transferred", "in a handover"},
	} {
		if ends[how[0]] > 0 {
			hows = append(hows, fmt.Sprintf("%d ended %s", ends[how[0]], how[1]))
		}
	}
	story, length := "election", last.to-first.first.time
	if length/int64(len(leaders)) < 5*minute && ends["replaced"] > len(leaders)/2 {
		story = "cloudflare-2020"
	}
	terms := count(len(leaders), "more term")
	if n.omitted.Count > 0 {
		terms = "at least " + terms
	}
	text := fmt.Sprintf("Then %s had a leader, in the %s from %s.", terms, span(length), n.at(first.first))
	n.say("leader", story, text+optional(" Of those, %s.", listOf(hows)), first.first, last.first)
}

// tellLeadership says how long a leader led, how that ended, and who came next.
func (n *narrator) tellLeadership(l *leadership, later []*leadership) {
	led := l.leader.Name + " led " + ledTerm(l.term)
	if l.beforeOmission {
		n.say("leader", "", fmt.Sprintf("%s from %s on.", led, n.at(l.first)), l.first)
		return
	}
	length := " for " + span(l.to-l.first.time)
	isOpenEnded := !l.won() || l.end == "silent" && n.silenceOf(l.ending).witness == nil
	if isOpenEnded {
		length = " for at least " + span(l.to-l.first.time)
	}
	// Without its own log, only consecutive terms prove that nobody led in between.
	unwatched := l.end == "replaced" && len(l.leader.segments) == 0 && (l.term == 0 || later[0].term != l.term+1)
	if unwatched || l.to-l.first.time < second && (isOpenEnded || l.first.precision >= second) {
		length = ""
	}
	if l.end == "" {
		text := fmt.Sprintf("%s from %s on, and no line shows an end to that.", led, n.at(l.first))
		n.say("leader", "", text, l.first)
		return
	}
	n.told[l.ending] = true
	ending, story, proofs := n.describeEnding(l)
	text := led + length + ". " + ending
	switch {
	case len(later) > 0 && l.end != "replaced":
		text += ", and " + n.describeWin(later[0], l.ending)
	case len(later) > 0:
		text += n.describeWin(later[0], nil)
	}
	text += "."
	if len(later) > 0 {
		text += n.describeLateNotice(l.ending, later[0])
		proofs = slices.Insert(proofs, min(1, len(proofs)), later[0].first)
	}
	failures, failureStory, campaigns := n.describeFailedElections(l, later)
	slowness, slow := n.describeSlowness(l)
	text += failures + slowness + n.describeReturn(l.ending)
	if len(slow) > 0 && slow[0].kind == SlowSync && n.Product == etcd && l.end != "stopped" && l.end != "transferred" {
		story = "etcd-15247"
	}
	n.say("leader", cmp.Or(failureStory, story), text, slices.Concat(proofs, []*fact{l.first}, slow, campaigns)...)
}

func (n *narrator) silenceOf(f *fact) *silence {
	if at := slices.IndexFunc(n.silences, func(s *silence) bool { return s.fact == f }); at >= 0 {
		return n.silences[at]
	}
	return nil
}

// describeEnding starts a sentence on how a leadership ended.
func (n *narrator) describeEnding(l *leadership) (text, story string, proofs []*fact) {
	f, at := l.ending, n.at(l.ending)
	proofs = []*fact{f}
	switch l.end {
	case "silent":
		s := n.silenceOf(f)
		story = "election"
		if s.ended == "resumed" {
			story = "partitioned-leader"
		}
		return "It " + n.describeSilence(s), story, []*fact{f, s.witness, s.next}
	case "stopped":
		if f.detail == "leave" {
			return "It began to leave at " + at, "consul-leave", proofs
		}
		return "It began to shut down at " + at, "", proofs
	case "crashed":
		return "It crashed at " + at + optional(" (%s)", f.detail), "election", proofs
	case "transferred":
		return "It handed over the lead at " + at, "", proofs
	case "no-quorum":
		return "It could not reach a quorum, so it stepped down at " + at, "partitioned-leader", proofs
	case "removed":
		return "It was removed at " + at, "membership", proofs
	}
	if f.kind == LostLeader && len(l.leader.segments) == 0 {
		return fmt.Sprintf("%s lost contact with it at %s, and ", who(f), at), "election", proofs
	}
	return "Then ", "election", proofs
}

func (n *narrator) describeSilence(s *silence) string {
	if s.witness == nil {
		return "logged nothing after " + n.report.clock(s.from)
	}
	if s.witness.other != s.fact.member { // The witness only tells of a new leader.
		return "went silent by " + n.at(s.fact)
	}
	return fmt.Sprintf("went silent by %s, when %s lost contact with it", n.at(s.fact), who(s.witness))
}

// describeWin says when a leadership began: after some event if there is one, and otherwise by the clock.
func (n *narrator) describeWin(l *leadership, after *fact) string {
	if !l.won() {
		return fmt.Sprintf("%s led %s by %s", l.leader.Name, ledTerm(l.term), n.at(l.first))
	}
	text := l.leader.Name + " won " + termName(l.term)
	// A silence that nobody noticed began at no known time.
	if after == nil || after.kind == Silent && n.silenceOf(after).witness == nil {
		return text + " at " + n.at(l.first)
	}
	another := ""
	if n.silenceOf(after).wasNoticedLate() {
		another = "another "
	}
	if max(l.first.precision, after.precision) >= second {
		// A line with whole seconds may have been written at the very end of its second.
		longest := max(l.first.latest()-after.time, 1)
		return text + " within " + another + span((longest+second-1)/second*second)
	}
	return text + " after " + another + span(l.first.time-after.time)
}

// describeLateNotice keeps the length of an election from being taken for the length of the outage.
func (n *narrator) describeLateNotice(ending *fact, next *leadership) string {
	s := n.silenceOf(ending)
	if !next.won() || !s.wasNoticedLate() {
		return ""
	}
	text := " The outage began earlier, since it takes a timeout to notice"
	// An idle leader logs nothing, so a last line that is long ago tells nothing about the outage.
	if gap := next.first.time - s.from; second <= gap && gap < minute {
		text += fmt.Sprintf(": %s last logged %s before the win", who(ending), span(gap))
	}
	return text + "."
}

// describeReturn says what came of a silence, if the fact begins one.
func (n *narrator) describeReturn(f *fact) string {
	s := n.silenceOf(f)
	switch {
	case s == nil:
		return ""
	case s.ended == "restarted":
		return fmt.Sprintf(" %s started again at %s, with no shutdown in its log.", who(f), n.report.clock(s.to))
	case s.ended == "resumed":
		text := fmt.Sprintf(" %s has no line from %s to %s, and logs no restart.", who(f), n.report.clock(s.from),
			n.report.clock(s.to))
		if slices.ContainsFunc(n.byKind[SteppedDown], func(down *fact) bool {
			return down.member == f.member && s.to <= down.time && down.time < s.to+2*second
		}) {
			text += " It then stepped down, for want of a quorum."
		}
		return text
	}
	return fmt.Sprintf(" The log of %s ends at %s, with no shutdown.", who(f), n.report.clock(s.from))
}

// campaignsBetween lists the bids for election after one time, up to another.
func (n *narrator) campaignsBetween(after, until int64) (campaigns []*fact) {
	for _, f := range n.facts {
		if (f.kind == Candidate || f.kind == PreCandidate) && after < f.time && f.time <= until {
			campaigns = append(campaigns, f)
		}
	}
	return campaigns
}

// describeFailedElections tells of the campaigns after a leadership that no line shows to have been won.
func (n *narrator) describeFailedElections(l *leadership, later []*leadership) (text, story string, proofs []*fact) {
	if len(later) == 0 {
		campaigns := n.campaignsBetween(l.to, n.end)
		// A cluster that is being shut down has a last few campaigns too.
		if len(campaigns) == 0 || l.end == "stopped" && campaigns[len(campaigns)-1].time-l.to < 10*second {
			return "", "", nil
		}
		text = fmt.Sprintf(" No line shows a leader after that, though %s sought election %s.",
			listOf(authorsOf(campaigns)), count(len(campaigns), "time"))
		return text, "quorum", campaigns[:1]
	}
	var terms []uint64
	for _, f := range n.byKind[Candidate] {
		if l.term != 0 && l.term < f.term && f.term < later[0].term && l.first.time <= f.time &&
			f.time <= later[0].first.time {
			proofs, terms = append(proofs, f), append(terms, f.term)
		}
	}
	slices.Sort(terms)
	terms = slices.Compact(terms)
	switch {
	case len(terms) == 0:
		return "", "", nil
	case len(terms) > 1:
		return fmt.Sprintf(" In between, %d terms had candidates, and no line shows a winner.", len(terms)), "",
			proofs[:1]
	case len(authorsOf(proofs)) > 1:
		story = "split-vote"
	}
	return fmt.Sprintf(" In between, %s stood in term %d, and no line shows a winner.", listOf(authorsOf(proofs)),
		terms[0]), story, proofs
}

// describeSlowness counts the signs of a slow leader shortly before its lead ended.
func (n *narrator) describeSlowness(l *leadership) (text string, proofs []*fact) {
	var counts []string
	for _, sign := range []struct {
		kind Kind
		noun string
	}{{SlowSync, "slow sync"}, {LateHeartbeat, "late heartbeat"}} {
		var signs []*fact
		for _, f := range n.byKind[sign.kind] {
			// A delay is logged when it is over, which may be after the lead has gone.
			if f.member == l.leader && max(l.first.time, l.to-slowBefore) <= f.time &&
				max(f.time, f.until)-f.took <= l.to {
				signs = append(signs, f)
			}
		}
		if len(signs) > 0 {
			counts = append(counts, count(linesOf(signs), sign.noun))
			proofs = append(proofs, slices.MaxFunc(signs, byTook))
		}
	}
	if len(counts) == 0 {
		return "", nil
	}
	return fmt.Sprintf(" Near the end of its lead, %s logged %s.", l.leader.Name, strings.Join(counts, " and ")), proofs
}

func linesOf(facts []*fact) (lines int) {
	for _, f := range facts {
		lines += f.count
	}
	return lines
}

// authorsOf names those that logged the facts, in order of name.
func authorsOf(facts []*fact) (names []string) {
	for _, f := range facts {
		names = append(names, who(f))
	}
	slices.Sort(names)
	return slices.Compact(names)
}
