package evidence

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

func (n *narrator) tellTrouble() {
	n.tellFailedApplies()
	n.tellEach(n.byKind[Crashed], "crash", func(f *fact) {
		n.say("trouble", "drill-dead-member",
			fmt.Sprintf("%s crashed at %s%s.", who(f), n.at(f), optional(" (%s)", f.detail)), f)
	})
	n.tellEach(n.byKind[Silent], "silence", func(f *fact) {
		s, story := n.silenceOf(f), ""
		if s.ended == "" {
			story = "drill-dead-member"
		}
		n.say("trouble", story, who(f)+" "+n.describeSilence(s)+"."+n.describeReturn(f), f, s.witness, s.next)
	})
	n.tellLostPeers()
	n.tellAlarms()
	n.tellSlowness()
	for _, detail := range detailsOf(n.byKind[Rejected]) {
		facts := withDetail(n.byKind[Rejected], detail)
		story := ""
		if strings.Contains(detail, "expired") {
			story = "drill-expired-certificate"
		}
		n.say("trouble", story, fmt.Sprintf("%s logged %s (%s), from %s on.",
			listOf(authorsOf(facts)), count(linesOf(facts), "refused connection"), detail, n.at(facts[0])), facts...)
	}
	n.tellNoLeader()
}

// tellEach tells the last few of the facts that are not told yet, and counts the rest.
func (n *narrator) tellEach(facts []*fact, noun string, tell func(*fact)) {
	facts = slices.DeleteFunc(slices.Clone(facts), func(f *fact) bool { return n.told[f] })
	if extra := len(facts) - toldOfAKind; extra > 1 {
		n.say("trouble", "", fmt.Sprintf("From %s to %s there were %s, of %s.", n.at(facts[0]), n.at(facts[extra-1]),
			count(extra, noun), listOf(authorsOf(facts[:extra]))), facts[:extra]...)
		facts = facts[extra:]
	}
	for _, f := range facts {
		tell(f)
	}
}

// detailsOf lists the first few details that the facts have.
func detailsOf(facts []*fact) (details []string) {
	for _, f := range facts {
		if len(details) < toldOfAKind && !slices.Contains(details, f.detail) {
			details = append(details, f.detail)
		}
	}
	return details
}

func withDetail(facts []*fact, detail string) []*fact {
	return slices.DeleteFunc(slices.Clone(facts), func(f *fact) bool { return f.detail != detail })
}

// tellFailedApplies singles out a write that failed on a revision, on one member only. Every member applies the same
// entries, so the others may have made that write.
func (n *narrator) tellFailedApplies() {
	const sameEntry = 5 * second
	var lone, ordinary []*fact
	failures := n.byKind[ApplyFailed]
	for i, f := range failures {
		const neighbours = 16
		near := failures[max(0, i-neighbours):min(len(failures), i+neighbours)]
		shared := slices.ContainsFunc(near, func(other *fact) bool {
			return other.member != f.member && abs(other.time-f.time) < sameEntry && other.detail == f.detail &&
				slices.Equal(other.keys, f.keys)
		})
		if !shared && len(f.keys) > 0 && strings.HasPrefix(f.detail, "required revision") && len(n.members) > 1 {
			lone = append(lone, f)
		} else {
			ordinary = append(ordinary, f)
		}
	}
	n.tellEach(lone, "failed write", func(f *fact) {
		n.say("trouble", "etcd-18667", fmt.Sprintf("%s failed to apply %s at %s: %s. No other member's line says so. "+
			"If they applied it, their data differs, which only the data can show.",
			who(f), describeRequest(f.keys), n.at(f), f.detail), f)
	})
	if len(ordinary) > 0 {
		errors := slices.DeleteFunc(detailsOf(ordinary), func(detail string) bool { return detail == "" })
		n.say("trouble", "", fmt.Sprintf("%s logged %s to apply a request, from %s on%s.", listOf(authorsOf(ordinary)),
			count(linesOf(ordinary), "failure"), n.at(ordinary[0]), optional(" (%s)", strings.Join(errors, "; "))),
			ordinary...)
	}
}

// tellLostPeers tells of the losses of contact that no silence, shutdown or removal of the peer explains.
func (n *narrator) tellLostPeers() {
	// A peer is missed until a little after it is back.
	const lag, enough = 15 * second, 100
	absent, backAt := map[*member]bool{}, map[*member]int64{}
	losses := map[*member][]*fact{}
	var peers []*member
	for _, f := range n.facts {
		switch f.kind {
		case Silent, Stopping, Crashed:
			absent[f.member] = true
		case Removed, Added:
			absent[f.other] = true
		case Started, Resumed:
			absent[f.member], backAt[f.member] = false, f.time
		case PeerBack:
			absent[f.other] = absent[f.other] && f.other != nil && len(f.other.segments) > 0
		case PeerLost, PeerUnhealthy:
			m := f.other
			if m == nil || absent[f.member] || f.detail == removedError || len(losses[m]) == enough {
				continue
			}
			isExplained := absent[m] || f.time-backAt[m] < lag || f.time < m.First
			if isExplained || f.kind == PeerUnhealthy && f.until-f.time < lag {
				continue
			}
			losses[m] = append(losses[m], f)
			if !slices.Contains(peers, m) {
				peers = append(peers, m)
			}
		}
	}
	for _, m := range peers[:min(len(peers), toldOfAKind)] {
		facts := losses[m]
		when := "at " + n.at(facts[0])
		if last := facts[len(facts)-1]; n.at(last) != n.at(facts[0]) {
			when = "more than once, first " + when
		}
		n.say("trouble", "quorum", fmt.Sprintf("%s lost contact with %s %s.", listOf(authorsOf(facts)), m.Name, when),
			facts...)
	}
}

func (n *narrator) tellAlarms() {
	for _, alarm := range detailsOf(n.byKind[Alarm]) {
		raised, cleared := withDetail(n.byKind[Alarm], alarm), withDetail(n.byKind[AlarmCleared], alarm)
		text, story := "The database reached its quota, and the alarm NOSPACE was raised", "drill-no-space"
		if alarm == "CORRUPT" {
			text, story = "A check of the members' data failed, and the alarm CORRUPT was raised", "etcd-13766"
		}
		text += " at " + n.at(raised[0]) + "."
		proofs := []*fact{raised[0]}
		if len(cleared) > 0 && cleared[len(cleared)-1].time > raised[len(raised)-1].time {
			proofs = append(proofs, cleared[len(cleared)-1])
			text += " It was cleared at " + n.at(proofs[1]) + "."
		}
		n.say("trouble", story, text, proofs...)
	}
}

func (n *narrator) tellSlowness() {
	var clauses []string
	var proofs []*fact
	for _, sign := range []struct {
		kind Kind
		noun string
	}{{SlowSync, "slow sync"}, {LateHeartbeat, "late heartbeat"}, {SlowRequest, "slow request"}} {
		if facts := n.byKind[sign.kind]; len(facts) > 0 {
			worst := slices.MaxFunc(facts, byTook)
			measure := span(worst.took)
			if linesOf(facts) > 1 {
				measure = "the worst " + measure
			}
			clauses = append(clauses,
				fmt.Sprintf("%s (%s, on %s at %s)", count(linesOf(facts), sign.noun), measure, who(worst), n.at(worst)))
			proofs = append(proofs, worst)
		}
	}
	if len(clauses) > 0 {
		n.say("trouble", "", "In all, the logs tell of "+listOf(clauses)+".", proofs...)
	}
}

// tellNoLeader passes over the requests of a cluster that has just started, and is waiting for its first election.
func (n *narrator) tellNoLeader() {
	facts := n.byKind[NoLeader]
	if len(n.leaders) > 0 && len(n.byKind[Started]) > 0 && n.leaders[0].first.time-n.byKind[Started][0].time < minute {
		facts = slices.DeleteFunc(slices.Clone(facts), func(f *fact) bool { return f.time < n.leaders[0].first.time })
	}
	if len(facts) > 0 {
		n.say("trouble", "timeouts", fmt.Sprintf("%s had no leader for %s, from %s on.",
			listOf(authorsOf(facts)), count(linesOf(facts), "request"), n.at(facts[0])), facts...)
	}
}

func (n *narrator) tellChanges() {
	n.tellMembership()
	n.tellEach(n.byKind[Recovered], "forced recovery", func(f *fact) {
		story := "drill-lost-quorum"
		if n.Product == consul {
			story = "drill-outage"
		}
		n.say("change", story, fmt.Sprintf("%s was given a new set of members by %s at %s.", who(f), f.detail, n.at(f)),
			f)
	})
	if facts := n.byKind[Restored]; len(facts) > 0 {
		last := facts[len(facts)-1]
		n.say("change", "drill-restore", fmt.Sprintf("%s restored a backup at %s.", who(last), n.at(last)), last)
	}
	if facts := n.byKind[SnapshotInstalled]; len(facts) > 0 {
		text, story := fmt.Sprintf("%s installed a snapshot from the leader at %s.", who(facts[0]), n.at(facts[0])),
			"snapshots"
		if len(facts) > 1 {
			text = fmt.Sprintf("%s installed %s from the leader, from %s on.", listOf(authorsOf(facts)),
				count(len(facts), "snapshot"), n.at(facts[0]))
		}
		if n.Product == consul && len(facts) > toldOfAKind*len(authorsOf(facts)) {
			story = "consul-9609"
		}
		n.say("change", story, text, facts...)
	}
	n.tellStops()
}

// tellMembership tells each change once, though every etcd member logs it.
func (n *narrator) tellMembership() {
	var clauses []string
	var proofs []*fact
	type change struct {
		kind Kind
		peer *member
	}
	seen, last, leaving := map[change]bool{}, map[*member]*fact{}, map[*member]*fact{}
	story := "membership"
	for _, f := range n.facts {
		if f.kind == Stopping && f.detail == "leave" {
			leaving[f.member] = f
		}
		isChange := f.kind == Added || f.kind == Promoted || f.kind == Removed
		if !isChange || f.other == nil || seen[change{f.kind, f.other}] {
			continue
		}
		seen[change{f.kind, f.other}] = n.Product == etcd
		// Consul promotes a server by adding it again as a voter.
		kind, before := f.kind, last[f.other]
		if kind == Added && f.detail == "" && before != nil && before.kind == Added && before.detail == learner {
			kind = Promoted
		}
		clause := membershipChange(kind, f.other.Name, f.detail)
		if leave := leaving[f.other]; leave != nil && kind == Removed {
			clause, story, n.told[leave] = f.other.Name+" left, and was removed", "consul-leave", true
			delete(leaving, f.other)
		}
		last[f.other], clauses, proofs = f, append(clauses, clause+" at "+n.at(f)), append(proofs, f)
	}
	if len(clauses) == 0 {
		return
	}
	text := ""
	if extra := len(clauses) - 2*toldOfAKind; extra > 0 {
		text = fmt.Sprintf("The members changed %s. Last, ", count(len(clauses), "time"))
		clauses, proofs = clauses[extra:], proofs[extra:]
	}
	text += strings.Join(clauses, "; ") + "."
	if voters := n.namesOf(proofs[len(proofs)-1].voters); len(voters) == 1 {
		text += " That left " + voters[0] + " as the only voter."
	}
	n.say("change", story, text, proofs...)
}

// tellStops tells of the clean shutdowns that no other sentence has.
func (n *narrator) tellStops() {
	var restarts, finals []*fact
	stopped := map[*member]*fact{}
	for _, f := range n.facts {
		switch {
		case f.member.Name == "":
		case f.kind == Stopping:
			stopped[f.member] = cmp.Or(stopped[f.member], f)
		case f.kind == Started && stopped[f.member] != nil:
			restarts, stopped[f.member] = append(restarts, f), nil
		}
	}
	for _, f := range n.byKind[Stopping] {
		if stopped[f.member] == f && !n.told[f] {
			finals = append(finals, f)
		}
	}
	switch {
	case len(restarts) == 1:
		n.say("change", "", fmt.Sprintf("%s started again at %s, after a clean shutdown.", who(restarts[0]),
			n.at(restarts[0])), restarts...)
	case len(restarts) > 1:
		n.say("change", "", fmt.Sprintf("%s started again after a clean shutdown, %s in all, from %s on.",
			listOf(authorsOf(restarts)), count(len(restarts), "time"), n.at(restarts[0])), restarts...)
	}
	if len(finals) > 0 {
		when := "at " + n.at(finals[0])
		if last := finals[len(finals)-1]; n.at(last) != n.at(finals[0]) {
			when = fmt.Sprintf("between %s and %s", n.at(finals[0]), n.at(last))
		}
		n.say("change", "", fmt.Sprintf("%s began to shut down %s.", listOf(authorsOf(finals)), when), finals...)
	}
}
