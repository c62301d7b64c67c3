package quiz

import (
	"fmt"
	"slices"

	"raftarium/engine/internal/record"
)

const (
	mostWrites = 4
	// A play that needs a new leader waits this many election timeouts, which allows for a split vote.
	timeoutsToSettle = 5
)

var writeOptions = []string{"Yes, it is told OK", "No, it gets an error or no answer"}

// writeProbes ask whether a write to one member succeeds.
func writeProbes(e *examiner, c *cluster) (probes []probe) {
	for _, to := range firstFew(c.representatives(), mostWrites) {
		probes = append(probes, func() *Question {
			p := newPair(c)
			t := e.play(put(to, p))
			q := judgeWrite(t, to, p)
			if q == nil {
				return nil
			}
			q.Kind = "write"
			q.Text = fmt.Sprintf("A client now sends the write %v to %s. Does it succeed?", p, to.name)
			// The obvious guess is that a leader takes writes, and that no other member does.
			switch succeeded := q.Answer == yesOrNo(true); {
			case !succeeded && (to.leads() || to.hasMajority()):
				q.Interest = surprising
			case succeeded != to.leads() || !succeeded:
				q.Interest = telling
			}
			return e.finish(*q, c, t)
		})
	}
	return probes
}

// outageProbes ask whether the cluster takes a write after crashes: as many as it can spare, and then one more.
func outageProbes(e *examiner, c *cluster) (probes []probe) {
	voters := filter(c.members, func(m *member) bool { return m.votes() && m.hasMajority() })
	// The leader is the first to go from the smaller set, and is spared by the larger.
	voters = preferring(voters, (*member).leads)
	spare := len(voters) - c.quorum.Needed
	if spare < 0 {
		return nil
	}
	cutOff := filter(c.members, func(m *member) bool { return m.running() && !m.hasMajority() })
	if needless := slices.Concat(voters[:spare], cutOff); len(needless) > 0 && spare < len(voters) {
		probes = append(probes, func() *Question { return askOutage(e, needless, voters[spare]) })
	}
	if len(voters) > spare+1 {
		probes = append(probes, func() *Question { return askOutage(e, voters[1:spare+2], voters[0]) })
	}
	return probes
}

func askOutage(e *examiner, crashed []*member, to *member) *Question {
	c, wait := to.cluster, timeoutsToSettle*to.electionTimeout()
	p := newPair(c)
	t := e.play(sim("crash", crashed...), sleep(wait), put(to, p))
	q := judgeWrite(t, to, p)
	if q == nil {
		return nil
	}
	q.Kind, q.Interest = "outage", telling
	q.Members = append(names(crashed), to.name)
	q.Text = fmt.Sprintf("%s now. After %s s a client sends the write %v to %s. Does it succeed?",
		subject(names(crashed), "crashes", "crash"), seconds(wait), p, to.name)
	return e.finish(*q, c, t)
}

// judgeWrite returns the answer and the explanation of a question about a trial's write, or nil if none was made.
func judgeWrite(t *trial, to *member, p pair) *Question {
	if t == nil {
		return nil
	}
	r := t.answered(to, p.request())
	if r == nil {
		return nil
	}
	t.Caption = "The client of " + to.name + " was not told OK."
	if r.succeeded() {
		t.Caption = "The client of " + to.name + " was told OK."
	}
	var change string
	voters := t.cluster(to.cluster.Name).quorum.Voters
	if len(voters) > 0 && !slices.Equal(voters, to.cluster.quorum.Voters) {
		change = "Meanwhile the voters became " + record.List(voters) + "."
	}
	return &Question{
		Options: writeOptions, Answer: yesOrNo(r.succeeded()), Explanation: sentences(change, explainWrite(t, r)),
		Members: []string{to.name}, Interest: routine,
	}
}

func explainWrite(t *trial, r *request) string {
	to, e := t.members[r.Member], t.entryOf(r)
	ending := "The client was told OK."
	if !r.succeeded() {
		ending = failure(r)
	}
	if e == nil {
		return sentences(explainNoEntry(t, r), noMajority(to), ending)
	}
	var election string
	for _, won := range t.elections {
		if won.Member == e.Leader && won.Term == e.Term {
			election = fmt.Sprintf("First %s won the election for term %d.", won.Member, won.Term)
		}
	}
	route := fmt.Sprintf("%s, as leader, put the write in its log as entry %d.", to.name, e.Index)
	if e.Leader != to.name {
		route = fmt.Sprintf("%s passed the write to its leader, %s, which made it entry %d.",
			to.name, e.Leader, e.Index)
	}
	if !e.committed {
		return sentences(election, route, whoHolds(to.cluster, e), "It was not committed.", ending)
	}
	if r.reply.GaveUp {
		ending = "But no answer came. " + ending
	}
	return sentences(election, route, howCommitted(to.cluster, e), ending)
}

func howCommitted(c *cluster, e *entry) string {
	if len(e.storedBy) < c.quorum.Needed {
		return "It was committed."
	}
	return fmt.Sprintf("It was committed, with copies on %s: %s.", record.List(e.storedBy), share(c, len(e.storedBy)))
}

func explainNoEntry(t *trial, r *request) string {
	to, passed := t.members[r.Member], t.messageFor(r, "propose", "forward")
	if passed == nil {
		switch {
		case to.role.Leader != "":
			return "The write entered no log."
		case slices.Contains(t.steppedDown, to.name):
			return to.name + " heard from no majority and stopped leading, so the write entered no log."
		default:
			return to.name + " knew of no leader to pass the write to, so it entered no log."
		}
	}
	route := fmt.Sprintf("%s passed the write to %s, which it took for the leader", passed.From, passed.To)
	switch {
	case !t.members[passed.To].running():
		return fmt.Sprintf("%s. But %s is not running, so the write entered no log.", route, passed.To)
	case passed.Lost || !slices.Contains(to.group().Members, passed.To):
		return route + ". That message was lost, so the write entered no log."
	default:
		return route + ", but it entered no log."
	}
}
