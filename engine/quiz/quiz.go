// Package quiz makes questions about a run at one moment. It has no rules of Raft: it plays ordinary commands on
// copies of the run, and words what their traces say. The run's state only decides which questions are worth asking.
package quiz

import (
	"cmp"
	"errors"
	"slices"

	"raftarium/engine"
)

const (
	maxQuestions = 6
	maxClusters  = 2
)

// Start brings a new run to the moment that is asked about. It is called once for each copy.
type Start func(*engine.Run) error

// Question has one right option. Its texts are Markdown.
type Question struct {
	Kind string `json:"kind" enum:"write,committed,stale,election,outage,survival,read"`
	// Situation says who leads, who is down and who can reach whom.
	Situation string   `json:"situation"`
	Text      string   `json:"text"`
	Options   []string `json:"options"`
	// Answer is the index of the right option.
	Answer      int    `json:"answer"`
	Explanation string `json:"explanation"`
	// Plays show the answer. There are none if it is a fact that no command prints.
	Plays []Play `json:"plays,omitempty"`
	// Cluster, Members and Entry are what the question is about.
	Cluster string   `json:"cluster"`
	Members []string `json:"members,omitempty"`
	Entry   *EntryID `json:"entry,omitempty"`
	// Interest is higher where members differ, or where the obvious guess is wrong.
	Interest int `json:"-"`
}

// Play is commands that were run on one copy, after a Ctrl-C at the moment asked about.
type Play struct {
	Commands []string `json:"commands"`
	// Label and Outcome tell it from the question's other plays, if there are any.
	Label   string `json:"label,omitempty"`
	Outcome string `json:"outcome,omitempty"`
	// Caption is plain text for under the picture, once the commands have ended.
	Caption string `json:"caption,omitempty"`
	// Digest is the copy's after the last command. A replay that shows the same play has the same one.
	Digest    string            `json:"digest"`
	Exchanges []engine.Exchange `json:"-"`
}

// EntryID names a log entry within its cluster.
type EntryID struct {
	Index uint64 `json:"index"`
	Term  uint64 `json:"term"`
}

// The levels of Question.Interest.
const (
	routine    = 1
	telling    = 3
	surprising = 5
)

// probe plays what one question needs. It returns nil if the plays do not answer that question.
type probe func() *Question

// topics list the probes that suit a cluster, the most promising first. The topics that need one play lead,
// because a long run can afford only a few.
var topics = []func(*examiner, *cluster) []probe{
	writeProbes, committedProbes, staleProbes, electionProbes, outageProbes, survivalProbes, readProbes,
}

// Ask returns the most interesting questions about a moment of a run. The same moment gives the same questions.
func Ask(start Start) ([]Question, error) {
	questions, err := gather(start, eventBudget)
	return unspoiled(rank(questions)), err
}

// gather returns every question that can be played within a budget of trace events.
func gather(start Start, budget int) ([]Question, error) {
	e, err := newExaminer(start, budget)
	if err != nil {
		return nil, err
	}
	clusters := e.present.latestClusters(maxClusters)
	if len(clusters) == 0 {
		return nil, errors.New("there is no cluster to ask about yet")
	}
	var lists [][]probe
	for _, c := range clusters {
		for _, topic := range topics {
			lists = append(lists, topic(e, c))
		}
	}
	var questions []Question
	for _, ask := range interleave(lists) {
		if question := ask(); question != nil {
			questions = append(questions, *question)
		}
	}
	if len(questions) == 0 {
		return nil, errors.New("there is nothing to ask at this moment; start a member, or write a key")
	}
	return questions, nil
}

// interleave takes the first of each list, then the second of each, and so on.
func interleave(lists [][]probe) (all []probe) {
	longest := slices.MaxFunc(lists, func(a, b []probe) int { return cmp.Compare(len(a), len(b)) })
	for place := range longest {
		for _, list := range lists {
			if place < len(list) {
				all = append(all, list[place])
			}
		}
	}
	return all
}

// rank orders questions by interest, less a penalty for each earlier one of the same kind, and of the same answer.
func rank(questions []Question) (ranked []Question) {
	worth := func(q Question) int {
		worth := q.Interest
		for _, earlier := range ranked {
			if earlier.Kind != q.Kind {
				continue
			}
			worth -= surprising
			if earlier.Answer == q.Answer {
				worth -= telling
			}
		}
		return worth
	}
	for len(questions) > 0 && len(ranked) < maxQuestions {
		best := 0
		for i, q := range questions {
			if worth(q) > worth(questions[best]) {
				best = i
			}
		}
		ranked = append(ranked, questions[best])
		questions = slices.Delete(questions, best, best+1)
	}
	return ranked
}

// unspoiled asks first whether entries are committed, because the other questions' pictures and answers would tell.
func unspoiled(questions []Question) []Question {
	return preferring(questions, func(q Question) bool { return q.Kind == "committed" })
}

// yesOrNo is the answer to a question whose first option is yes.
func yesOrNo(yes bool) int {
	if yes {
		return 0
	}
	return 1
}
