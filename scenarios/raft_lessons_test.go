package scenarios_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"raftarium/engine"
	"raftarium/engine/scenario"
	"raftarium/engine/trace"
)

// raftClaims has, for each lesson, what the prose of each step says and its output cannot show. A
// claim is a pattern that one of raftWitness's facts must match at the end of the step, or with "!"
// that none may. The seed decides how many terms and entries the stage takes, so both count from there.
var raftClaims = map[string]map[string][]string{
	"election": {
		"Heartbeats keep the peace": {"m1 leader 0", "m1>m2 heartbeat", "!* vote"},
		"The leader crashes":        {"m[23] follower 0", "!* vote"},
		"A timer runs out":          {"m2 candidate 1", "m2 voted m2", "m3 follower 0", "m2>m3 vote in flight"},
		"Count the votes":           {"m2 leader 1", "m3 voted m2"},
		"The old leader returns":    {"m1 follower 1", "m2 leader 1"},
		"One member falls behind":   {"m2 log 111|", "m1 stored 3", "m3 log 11|"},
		"First to ask":              {"m3 candidate 2", "m1 follower 2", "m1>m3 vote refused: its log is shorter"},
	},
	"split-vote": {
		"Two timers run out together": {
			"m2 candidate 1", "m3 candidate 1", "m4 voted m2", "m5 voted m3", "m2>m5 vote in flight", "m3>m4 vote in flight",
		},
		"The late requests arrive":     {"m5>m2 vote refused: m5 already voted for m3 *", "m4>m3 vote refused: m4 already voted for m2 *"},
		"Two votes each":               {"m2 candidate 1", "m3 candidate 1", "m4 follower 1", "m5 follower 1"},
		"If every timer were the same": {"m2 follower 4", "m2 voted m2", "m3 voted m3", "m4 voted m4", "m5 voted m5", "!* elected"},
		"A tie costs only time":        {"m2 log [5-9][5-9]|"},
	},
	"log-replication": {
		"The leader appends":             {"m1 log |0", "m1 stored 1", "m2 log |", "m1>m2 append in flight", "m1>m3 append in flight"},
		"A follower stores it":           {"m1 log |0", "m2 log |0", "m2 stored 1", "m1 sees m2 match 0 *", "m2>m1 append answer in flight"},
		"The answer arrives":             {"m1 log 0|", "m1 applied put x*", "m2 log |0", "m3 log |", "m1 sees m2 match 1 *"},
		"The followers find out":         {"m2 applied put x*", "m3 log |"},
		"A follower misses three writes": {"m1 log 0000|", "m3 log 0|", "m1 sees m3 match 1 *"},
		"A new leader has to guess":      {"m2 log 00001|", "m2 sees m3 match none next 5"},
		"The follower returns":           {"m3>m2 append refused: *", "m2>m3 append of 4", "m3 log 0|", "m2 sees m3 match none next 2"},
		"The leader backs up":            {"m3 log 00001|"},
	},
	"partitioned-leader": {
		"The network splits":      {"m1 leader 0", "!*vote"},
		"The larger side votes":   {"m1 leader 0", "m2 follower 0", "m3 leader 1"},
		"Write to the old leader": {"m1 leader 0", "m1 log |000", "m2 log |000", "m2 stored 3"},
		"Write to the new leader": {"m1 log |000", "m3 log 11|", "m4 log 11|", "m5 log 11|"},
		"The network heals":       {"m1 follower 1", "m1 log 11|", "m2 log 11|"},
	},
	"overwritten-entry": {
		"A write reaches two members": {"m1 log |0", "m2 log |0", "m3 log |", "m4 log |", "m5 log |"},
		"A rival at the same index":   {"m5 leader 1", "m5 log |1", "m5 stored 1", "m3 log |", "m2>m5 vote refused: its log is shorter"},
		"The first leader returns":    {"m1 leader 2", "m1 log |022", "m2 log |022", "m3 log |0", "m4 log |"},
		"Count the copies": {
			"m1 leader 2", "m1 log |022", "m1 stored 3", "m2 stored 3", "m3 log |0", "m3 stored 1",
			"m1 sees m2 match 3 *", "m1 sees m3 match 1 *",
		},
		"The rival returns":        {"m5 leader 3", "m3 voted m5", "m4 voted m5", "m3 log |0", "m2>m5 vote refused: *"},
		"The entry is overwritten": {"m1 log 13*|", "m2 log 13*|", "m3 log 13*|", "m4 log 13*|", "m5 log 13*|", "!* applied put x*"},
	},
	"timeouts": {
		"A write times out":          {"m1 log |0", "m1 stored 1", "!m1 leader *"},
		"One follower returns":       {"m1 elected", "m1 log 01*", "m2 applied put balance*90"},
		"Another write times out":    {"m1 log *|1", "m[23] leader *"},
		"The network heals":          {"m1 log *|", "!* applied put balance*80"},
		"Make the write conditional": {"m2>m1 propose", "!* applied A transaction."},
		"Retry it unchanged":         {"m1 applied A transaction.", "m1 took then"},
		"The first attempt arrives":  {"m1 took else", "m2 took else", "m3 took else", "!* took then"},
	},
	"stale-reads": {
		"Read m3's own copy":     {"!* read", "m3 log |"},
		"How a fresh read works": {"m3>m1 read", "m1>m2 confirm", "m?>m1 confirm answer", "m1>m3 read answer", "m1 log 0|"},
		"The leader freezes":     {"m1 leader 0", "m2 leader *"},
		"Read from a leader":     {"m1 leader 0", "m1>m2 confirm", "!*>m1 confirm answer"},
	},
	"quorum": {
		"Lose one more":          {"!e? leader *", "e1 log 00|0"},
		"Two additions to Raft":  {"e1 pre-candidate 0", "e2 pre-candidate 0", "!* vote"},
		"Dead, or only cut off?": {"e3 leader 1", "!e[12] leader *", "e1 log 00|0"},
		"Add a third site":       {"a1 leader *"},
		"The same outage again":  {"a1 crashed", "[bc]? leader *", "!w? leader *"},
	},
}

func TestEachStepOfARaftLessonEndsAsItsProseSays(t *testing.T) {
	for name, claims := range raftClaims {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			steps := readLesson(t, name).Steps
			for title := range claims {
				if !slices.ContainsFunc(steps, func(step scenario.Step) bool { return step.Title == title }) {
					t.Fatalf("there is no step %q", title)
				}
			}
			for seed := range uint64(seeds) {
				w := newRaftWitness(t, seed+1, steps[0])
				for _, step := range steps[1:] {
					w.play(step)
					w.confirm(step.Title, claims[step.Title]...)
				}
			}
		})
	}
}

func TestFigure8EndsTheOtherWayOnceAnEntryOfTheLeadersTermCommits(t *testing.T) {
	steps := readLesson(t, "overwritten-entry").Steps
	fork := slices.IndexFunc(steps, func(step scenario.Step) bool { return step.Title == "Two ways on" })
	w := newRaftWitness(t, 1, steps[0])
	for _, step := range steps[1 : fork+1] {
		w.play(step)
	}
	// The exercise is written in the step where it must be typed.
	exercise := regexp.MustCompile("`(sim .*)`").FindStringSubmatch(steps[fork].Prose)
	if exercise == nil {
		t.Fatal("the step has no commands for the reader")
	}
	w.play(scenario.Step{Commands: exercise[1:]})
	w.confirm("(e)", "m3 applied put x*", "m3 log 022|", "!m5 elected")
}

func readLesson(t *testing.T, name string) *scenario.Scenario {
	t.Helper()
	file := filepath.Join("lessons", name+".md")
	content, err := os.ReadFile(filepath.Clean(file))
	if err != nil {
		t.Fatal(err)
	}
	lesson, err := scenario.Parse(file, content)
	if err != nil {
		t.Fatal(err)
	}
	return lesson
}

// raftWitness plays a lesson, and puts its trace into short sentences.
type raftWitness struct {
	t           *testing.T
	seed        uint64
	run         *engine.Run
	term, index uint64 // the leader's, once the stage is set
	roles       map[string]trace.Role
	logs        map[string]trace.Log
	progress    map[[2]string]trace.Progress
	labels      map[[2]uint64]string // by index and term
	crashed     map[string]bool
	applied     []string // in the whole lesson
	happened    []string // in the last step
}

func newRaftWitness(t *testing.T, seed uint64, stage scenario.Step) *raftWitness {
	t.Helper()
	w := &raftWitness{
		t: t, seed: seed, run: engine.New(engine.Options{Seed: &seed, Trace: true}),
		roles: map[string]trace.Role{}, logs: map[string]trace.Log{}, progress: map[[2]string]trace.Progress{},
		labels: map[[2]uint64]string{}, crashed: map[string]bool{},
	}
	t.Cleanup(w.run.Close)
	w.play(stage)
	for member, role := range w.roles {
		if role.Role == "leader" {
			w.term, w.index = role.Term, w.logs[member].Last
		}
	}
	return w
}

func (w *raftWitness) play(step scenario.Step) {
	for _, command := range step.Commands {
		if _, err := w.run.Execute(command); err != nil {
			w.t.Fatalf("seed %d: %s: %v", w.seed, command, err)
		}
	}
	w.happened = nil
	events, _ := w.run.Drain()
	for _, raw := range events {
		w.observe(raw)
	}
}

func raftEvent[Event any](w *raftWitness, raw json.RawMessage) (event Event) {
	if err := json.Unmarshal(raw, &event); err != nil {
		w.t.Fatal(err)
	}
	return event
}

func (w *raftWitness) observe(raw json.RawMessage) {
	head := raftEvent[struct {
		T    int64
		Type string
	}](w, raw)
	switch head.Type {
	case "member":
		e := raftEvent[trace.Member](w, raw)
		w.crashed[e.Member] = e.Status == "crashed"
	case "role":
		e := raftEvent[trace.Role](w, raw)
		if w.roles[e.Member] = e; e.Role == "leader" {
			w.happened = append(w.happened, e.Member+" elected")
		}
	case "log":
		e := raftEvent[trace.Log](w, raw)
		w.logs[e.Member] = e
	case "progress":
		e := raftEvent[trace.Progress](w, raw)
		w.progress[[2]string{e.Member, e.Follower}] = e
	case "entry":
		e := raftEvent[trace.Entry](w, raw)
		w.labels[[2]uint64{e.Index, e.Term}] = e.Text
	case "applied":
		e := raftEvent[trace.Applied](w, raw)
		w.applied = append(w.applied, e.Member+" applied "+w.labels[[2]uint64{e.Index, e.Term}])
		for _, outcome := range e.Outcomes {
			w.happened = append(w.happened, e.Member+" took "+outcome.Result)
		}
	case "message":
		w.observeMessage(head.T, raftEvent[trace.Message](w, raw))
	}
}

func (w *raftWitness) observeMessage(sent int64, m trace.Message) {
	text := m.From + ">" + m.To + " " + m.Kind
	if m.Refused {
		text += " refused: " + m.Why
	} else if m.Answer {
		text += " answer"
	}
	w.happened = append(w.happened, text)
	if m.Count > 0 {
		w.happened = append(w.happened, fmt.Sprintf("%s of %d", text, m.Count))
	}
	if !m.Lost && sent+m.Flight > w.run.Now().Microseconds() {
		w.happened = append(w.happened, text+" in flight")
	}
}

// facts describes the present. A log is its entries' terms, with a bar after the last committed.
func (w *raftWitness) facts() []string {
	facts := slices.Concat(w.happened, w.applied)
	say := func(format string, args ...any) { facts = append(facts, fmt.Sprintf(format, args...)) }
	for member, log := range w.logs {
		if role := w.roles[member]; w.crashed[member] {
			say("%s crashed", member)
		} else {
			say("%s %s %d", member, role.Role, role.Term-w.term)
			say("%s voted %s", member, role.Vote)
		}
		var committed, rest strings.Builder
		for index := w.index + 1; index <= log.Last; index++ {
			var term uint64
			for _, run := range log.Terms {
				if run.From <= index {
					term = run.Term
				}
			}
			part := &rest
			if index <= log.Commit {
				part = &committed
			}
			fmt.Fprint(part, term-w.term)
		}
		say("%s log %s|%s", member, &committed, &rest)
		say("%s stored %d", member, log.Synced-w.index)
	}
	for _, p := range w.progress {
		match := "none"
		if p.Match > 0 {
			match = fmt.Sprint(p.Match - w.index)
		}
		say("%s sees %s match %s next %d", p.Member, p.Follower, match, p.Next-w.index)
	}
	slices.Sort(facts)
	return slices.Compact(facts)
}

func (w *raftWitness) confirm(title string, claims ...string) {
	facts := w.facts()
	for _, claim := range claims {
		pattern, denied := strings.CutPrefix(claim, "!")
		found := slices.ContainsFunc(facts, func(fact string) bool {
			matched, err := path.Match(pattern, fact)
			if err != nil {
				w.t.Fatalf("%q: %v", claim, err)
			}
			return matched
		})
		if found == denied {
			w.t.Fatalf("seed %d, step %q: %q does not hold of:\n%s", w.seed, title, claim, strings.Join(facts, "\n"))
		}
	}
}
