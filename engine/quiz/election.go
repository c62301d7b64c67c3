package quiz

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"raftarium/engine/internal/record"
	"raftarium/engine/trace"
)

const (
	mostCandidates = 5
	mostOptions    = 4
)

// electionProbes ask who would win. Each candidate stands on a copy of its own.
func electionProbes(e *examiner, c *cluster) []probe {
	canStand := func(m *member) bool { return m.running() && m.votes() && !m.leads() }
	candidates := filter(c.members, canStand)
	if len(candidates) > mostCandidates {
		chosen := firstFew(filter(c.representatives(), canStand), mostCandidates)
		candidates = filter(candidates, func(m *member) bool { return slices.Contains(chosen, m) })
	}
	if len(candidates) == 0 {
		return nil
	}
	return []probe{func() *Question { return askElection(e, c, candidates) }}
}

func askElection(e *examiner, c *cluster, candidates []*member) *Question {
	// The candidate's own timer cannot run out again in this time, so it has one try.
	wait := candidates[0].electionTimeout() / 2
	var winners []*member
	var wins, losses []*trial
	for _, m := range candidates {
		t := e.play(sim("timeout", m), sleep(wait), "sim leader "+c.Name)
		if t == nil {
			return nil
		}
		t.Label, t.Outcome = m.name+" tries", explainCampaign(t, m)
		if t.elected(m) {
			t.Caption = m.name + " has won its election."
			winners, wins = append(winners, m), append(wins, t)
		} else {
			t.Caption = m.name + " has not won its election."
			losses = append(losses, t)
		}
	}
	q := Question{
		Kind: "election", Members: names(candidates), Text: electionText(candidates, wait), Interest: routine + 1,
		Explanation: fmt.Sprintf("A candidate needs %d of the %d votes, counting its own.",
			c.quorum.Needed, len(c.quorum.Voters)),
	}
	if len(wins) > 0 && len(losses) > 0 {
		q.Interest = surprising + 1
	} else if c.leader() == nil {
		q.Interest = surprising
	}
	q.Options, q.Answer = electionOptions(candidates, winners)
	return e.finish(q, c, append(wins, losses...)...)
}

func electionText(candidates []*member, wait time.Duration) string {
	if len(candidates) == 1 {
		return fmt.Sprintf("%s's election timer runs out now. Does it win within %s s?",
			candidates[0].name, seconds(wait))
	}
	return fmt.Sprintf("Suppose that just one of %s starts an election now. Which of them would win within %s s?",
		record.List(names(candidates)), seconds(wait))
}

// electionOptions sets the winners among the likeliest wrong guesses, in an order that does not give them away.
func electionOptions(candidates, winners []*member) (options []string, answer int) {
	if len(candidates) == 1 {
		return []string{"Yes", "No"}, yesOrNo(len(winners) > 0)
	}
	longest := slices.MaxFunc(candidates, func(a, b *member) int { return cmp.Compare(a.log.Last, b.log.Last) })
	guesses := [][]*member{
		winners,
		filter(candidates, (*member).hasMajority),
		filter(candidates, func(m *member) bool { return m.log.Last == longest.log.Last }),
		candidates,
		nil,
		filter(candidates, func(m *member) bool { return !slices.Contains(winners, m) }),
		candidates[:1],
		candidates[1:],
	}
	var sets [][]string
	for _, guess := range guesses {
		if !slices.ContainsFunc(sets, func(set []string) bool { return slices.Equal(set, names(guess)) }) {
			sets = append(sets, names(guess))
		}
	}
	sets = firstFew(sets, mostOptions)
	slices.SortFunc(sets, func(a, b []string) int { return cmp.Or(cmp.Compare(len(b), len(a)), slices.Compare(a, b)) })
	for i, set := range sets {
		if slices.Equal(set, names(winners)) {
			answer = i
		}
		switch len(set) {
		case 0:
			options = append(options, "None of them")
		case len(candidates):
			options = append(options, "Any of them")
		default:
			options = append(options, "Only "+record.List(set))
		}
	}
	return options, answer
}

func (t *trial) elected(m *member) bool {
	return slices.ContainsFunc(t.elections, func(won trace.Role) bool { return won.Member == m.name })
}
