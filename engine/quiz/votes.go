package quiz

import (
	"fmt"
	"slices"
	"strings"

	"raftarium/engine/trace"
)

// response is what a voter did about a candidate's request. It ends a sentence about one voter, or about several.
type response struct{ singular, plural string }

var agreed = alike("said yes")

func alike(words string) response { return response{words, words} }

// explainCampaign says how a candidate fared, and what each other voter did.
func explainCampaign(t *trial, candidate *member) string {
	facts := []string{"It does not win."}
	if t.elected(candidate) {
		facts = []string{"It wins."}
	}
	facts = append(facts, tellResponses(t, candidate, func(voter *member) response {
		return responseOf(t, voter, candidate.name)
	}))
	for _, won := range t.elections {
		if won.Member != candidate.name && t.members[won.Member].cluster.Name == candidate.cluster.Name {
			facts = append(facts, fmt.Sprintf("%s also tried, and won term %d.", won.Member, won.Term))
		}
	}
	return sentences(facts...)
}

// explainRefusals says who refused a candidate's first request, and why.
func explainRefusals(t *trial, candidate *member) string {
	return tellResponses(t, candidate, func(voter *member) response {
		if answers := t.answersTo(candidate.name, voter.name); len(answers) > 0 && answers[0].Refused {
			return withReason("refused", answers[0].Why, voter.name, candidate.name)
		}
		return response{}
	})
}

// tellResponses writes one sentence for all the voters that responded alike. It leaves out an empty response.
func tellResponses(t *trial, candidate *member, responseOf func(voter *member) response) string {
	var responses []response
	voters := map[response][]string{}
	for _, voter := range t.cluster(candidate.cluster.Name).members {
		if voter.name == candidate.name || !voter.votes() {
			continue
		}
		r := responseOf(voter)
		if voters[r] == nil && r != (response{}) {
			responses = append(responses, r)
		}
		voters[r] = append(voters[r], voter.name)
	}
	var facts []string
	for _, r := range preferring(responses, func(r response) bool { return r == agreed }) {
		facts = append(facts, subject(voters[r], r.singular, r.plural)+".")
	}
	return sentences(facts...)
}

// answersTo returns a voter's answers to a candidate's requests for a vote or a pre-vote.
func (t *trial) answersTo(candidate, voter string) []trace.Message {
	return filter(t.messages, func(m trace.Message) bool {
		return (m.Kind == "vote" || m.Kind == "pre-vote") && m.Answer && m.From == voter && m.To == candidate
	})
}

func responseOf(t *trial, voter *member, candidate string) response {
	if answers := t.answersTo(candidate, voter.name); len(answers) > 0 {
		switch last := answers[len(answers)-1]; {
		case last.Refused:
			return withReason("refused", last.Why, voter.name, candidate)
		case last.Lost:
			return alike("said yes, but that answer was lost")
		default:
			return agreed
		}
	}
	dropped := slices.IndexFunc(t.drops, func(drop trace.Drop) bool {
		return drop.From == candidate && drop.To == voter.name
	})
	switch {
	case !voter.running():
		return response{"is not running", "are not running"}
	case t.members[candidate].running() && !slices.Contains(voter.group().Members, candidate):
		return response{"is cut off from it", "are cut off from it"}
	case dropped >= 0:
		return withReason("did not answer", t.drops[dropped].Why, voter.name, candidate)
	default:
		return alike("did not answer")
	}
}

// withReason adds the trace's reason to a verb. There "its" means the candidate's, and a voter is named, which would
// keep voters with the same reason from sharing a sentence.
func withReason(verb, why, voter, candidate string) response {
	if rest, found := strings.CutPrefix(why, voter+" "); found {
		return response{verb + ", because it " + rest, verb + ", because each " + rest}
	}
	if rest, found := strings.CutPrefix(why, "its "); found {
		return alike(verb + ", because " + candidate + "'s " + rest)
	}
	if why == "" {
		return alike(verb)
	}
	return alike(verb + ": " + why)
}
