package quiz

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"raftarium/engine"
)

func after(commands ...string) Start {
	return func(run *engine.Run) error {
		for _, command := range commands {
			if _, err := run.Execute(command); err != nil {
				return err
			}
		}
		return nil
	}
}

func mustAsk(t *testing.T, start Start) []Question {
	t.Helper()
	questions, err := gather(start, eventBudget)
	if err != nil {
		t.Fatal(err)
	}
	return questions
}

// printedBy runs a play with no trace, and returns what its last command printed.
func printedBy(t *testing.T, setup []string, play Play) engine.Exchange {
	t.Helper()
	run := engine.New(engine.Options{})
	defer run.Close()
	if err := after(slices.Concat(setup, play.Commands)...)(run); err != nil {
		t.Fatal(err)
	}
	if run.Digest() != play.Digest {
		t.Errorf("%q gives another digest when it is run by itself", play.Commands)
	}
	ended := run.Terminal().Commands()
	return ended[len(ended)-1]
}

var (
	newValuePattern = regexp.MustCompile(" = (v\\d+)`")
	entryPattern    = regexp.MustCompile("`put \\S+ (\\S+)`")
)

// answerFromOutput works out the right option from what the terminal prints, where the quiz reads the trace.
func answerFromOutput(t *testing.T, setup []string, q Question) string {
	t.Helper()
	var succeeded bool
	var lastWords []string
	for _, play := range q.Plays {
		last := printedBy(t, setup, play)
		words := strings.Fields("nothing " + last.Output)
		succeeded = last.Status == 0 || strings.Contains(last.Output, "No key exists")
		lastWords = append(lastWords, words[len(words)-1])
	}
	switch q.Kind {
	case "write", "outage", "read":
		return either(succeeded, "Yes", "No")
	case "stale":
		isNew := lastWords[0] == newValuePattern.FindStringSubmatch(q.Text)[1]
		return either(succeeded, either(isNew, "The new", "A stale"), "An error")
	case "committed":
		commit, _ := strconv.ParseUint(lastWords[0], 10, 64)
		return either(commit >= q.Entry.Index, "Yes", "No")
	case "survival":
		value := entryPattern.FindStringSubmatch(q.Text)[1]
		kept := len(filter(lastWords, func(word string) bool { return word == value }))
		return either(kept == 0, "No", either(kept == len(lastWords), "Yes", "It depends"))
	default:
		return electionFromOutput(q, lastWords)
	}
}

func either(test bool, yes, no string) string {
	if test {
		return yes
	}
	return no
}

func electionFromOutput(q Question, leaders []string) string {
	var winners []string
	for i, play := range q.Plays {
		if slices.Contains(play.Commands, "sim timeout "+leaders[i]) {
			winners = append(winners, leaders[i])
		}
	}
	switch {
	case len(winners) == 0:
		return "No"
	case len(q.Plays) == 1:
		return "Yes"
	case len(winners) == len(q.Plays):
		return "Any"
	case len(winners) == 1:
		return "Only " + winners[0] + "."
	default:
		return "Only " + strings.Join(winners[:len(winners)-1], ", ") + " and " + winners[len(winners)-1] + "."
	}
}

// checkAnswers holds each question against the terminal's output, and counts the answers of each kind.
func checkAnswers(t *testing.T, setup []string, questions []Question, seen map[string]int) {
	t.Helper()
	for _, q := range questions {
		given := q.Options[q.Answer]
		seen[q.Kind+": "+strings.Trim(strings.Fields(given)[0], ",")]++
		if len(slices.Compact(slices.Sorted(slices.Values(q.Options)))) != len(q.Options) {
			t.Errorf("%q has an option twice", q.Options)
		}
		if len(q.Plays) == 0 {
			continue
		}
		if printed := answerFromOutput(t, setup, q); !strings.HasPrefix(given+".", printed) {
			t.Errorf("after %q\n%s\nthe quiz says %q, and the terminal %q", setup, q.Text, given, printed)
		}
		// These are Raft's promises, which hold in any run with no bug and no lost disk.
		if q.Kind == "survival" && strings.HasPrefix(q.Explanation, "It was committed") && q.Answer != survives {
			t.Errorf("after %q, a committed entry may be lost: %s", setup, q.Text)
		}
		if q.Kind == "stale" && !strings.Contains(q.Text, "its own copy") && q.Answer == staleRead {
			t.Errorf("after %q, a linearizable read is stale: %s", setup, q.Text)
		}
	}
}

func TestAnswersAreWhatTheTerminalPrintsAndEachAnswerOccurs(t *testing.T) {
	seen := map[string]int{}
	for seed := range uint64(24) {
		x, err := NewExercise(seed)
		if err != nil || len(x.Questions) != exerciseQuestions {
			t.Fatalf("seed %d: %v, %+v", seed, err, x)
		}
		checkAnswers(t, x.Setup, x.Questions, seen)
	}
	requireSeen(t, seen,
		"write: Yes", "write: No", "outage: Yes", "outage: No", "committed: Yes", "committed: No",
		"stale: The", "stale: A", "stale: An", "election: Any", "election: Only", "election: None",
		"survival: Yes", "survival: No", "survival: It")
}

func requireSeen(t *testing.T, seen map[string]int, answers ...string) {
	t.Helper()
	for _, answer := range answers {
		if seen[answer] == 0 {
			t.Errorf("no question has the answer %q; they have %v", answer, seen)
		}
	}
}

func TestOtherRunsAreAnsweredAsTheTerminalPrints(t *testing.T) {
	seen := map[string]int{}
	for name, setup := range map[string][]string{
		"healthy":     {"etcdctl put a 1"},
		"one member":  {"sim cluster etcd --members 1", "etcdctl put a 1"},
		"no quorum":   {"etcdctl put a 1", "sim crash m1 m2", "sleep 3"},
		"paused":      {"etcdctl put a 1", "sim pause $(sim leader)"},
		"nine":        {"sim cluster etcd --members 9", "etcdctl put a 1", "sim partition m1,m2,m3,m4", "sleep 3"},
		"endpoints":   {"export ETCDCTL_ENDPOINTS=m2", "etcdctl put a 1"},
		"load":        {"sim load --rate 20 --prefix load", "sleep 1", "sim isolate m1"},
		"consul":      {"consul kv put a 1"},
		"consul, cut": {"sim cluster consul --members 5", "consul kv put a 1", "sim partition s1,s2", "sleep 12"},
	} {
		t.Run(name, func(t *testing.T) {
			// A load may write an entry's key again, so no output shows whether the entry survives.
			isPrinted := func(q Question) bool { return name != "load" || q.Kind != "survival" }
			questions := filter(mustAsk(t, after(setup...)), isPrinted)
			if !slices.ContainsFunc(questions, func(q Question) bool { return q.Kind == "write" }) {
				t.Errorf("no write is asked about: %+v", questions)
			}
			checkAnswers(t, setup, questions, seen)
		})
	}
	requireSeen(t, seen, "read: Yes", "read: No", "election: No")
}

func TestExplanationsStateTheFacts(t *testing.T) {
	stranded := []string{
		"sim cluster etcd --members 5 --pre-vote=false --check-quorum=false", "sim elect m1",
		"etcdctl put owner nobody",
		"sleep 0.01", "sim partition m1,m2", "etcdctl --command-timeout=100ms put owner ann",
	}
	for _, c := range []struct {
		setup []string
		facts []string
	}{
		{append(stranded, "sim elect m3"), []string{
			"m1 leads term 3. m3 leads term 4. The network is split into (m3, m4, m5) and (m1, m2).",
			"Only m1 and m2 hold it: 2 of 5, and a majority is 3. It was not committed. The client gave up after 5 s.",
			"m1 asked no other member, and its own copy went up to entry 14. The read returned `nobody`.",
			"m1 and m2 hold entry 15, of term 3 (`put owner ann`). Is it committed now?",
			"m1 said yes. m3, m4 and m5 are cut off from it.",
		}},
		{append(stranded, "sim crash m1", "sim heal"), []string{
			"m2 refused, because m3's log is shorter.",
			"m2 passed the write to m1, which it took for the leader. But m1 is not running",
		}},
		{[]string{"sim elect m1"}, []string{"m1 did not answer, because it is still the leader."}},
		{[]string{"sim elect m1", "sim hold m2,m3 m1", "etcdctl --command-timeout=100ms put a 1"}, []string{
			"Some messages are being held or dropped.",
			"But it is committed only when a leader has counted those copies",
		}},
		{[]string{"sim elect m1", "sim at +0.2 crash m1"}, []string{"`sim crash m1` is due to run meanwhile."}},
		{[]string{"etcdctl put 'a b' '`*x*`'"}, []string{"(`` put a b `*x*` ``)", "`quiz = v"}},
	} {
		said := fmt.Sprint(mustAsk(t, after(c.setup...)))
		for _, fact := range c.facts {
			if !strings.Contains(said, fact) {
				t.Errorf("after %q, nothing says %q in\n%s", c.setup, fact, said)
			}
		}
	}
}

func TestTheFirstQuestionsAreOfDifferentKindsAndNotRoutine(t *testing.T) {
	questions, err := Ask(after(
		"sim cluster etcd --check-quorum=false", "sim elect m1", "etcdctl put a 1", "sim isolate m1", "sim elect m2"))
	if err != nil {
		t.Fatal(err)
	}
	kinds := map[string]bool{}
	for _, q := range questions[:3] {
		if kinds[q.Kind] || q.Interest < telling {
			t.Errorf("this comes too early: %s", q.Text)
		}
		kinds[q.Kind] = true
	}
}

func TestARunningCommandIsStoppedFirst(t *testing.T) {
	questions := mustAsk(t, func(run *engine.Run) error {
		err := after("sim elect m1")(run)
		run.Terminal().Submit("sleep 1")
		run.Terminal().Submit("sim crash m1 m2 m3")
		run.Terminal().Advance(run.Now()+1e6, false)
		return err
	})
	q := questions[0]
	if q.Kind != "write" || q.Answer != yesOrNo(true) || !strings.Contains(q.Situation, "stopped first") {
		t.Errorf("got %+v", q)
	}
}

func TestALongRunIsReplayedOnlyAFewTimes(t *testing.T) {
	replays := 0
	questions := mustAsk(t, func(run *engine.Run) error {
		replays++
		return after("etcdctl put a 1", "sleep 2500")(run)
	})
	if replays > 1+fewestPlays || len(questions) < 2 {
		t.Errorf("%d replays gave %d questions", replays, len(questions))
	}
}

func TestARunWithNothingToAskSaysSo(t *testing.T) {
	for command, want := range map[string]string{
		"true":                      "no cluster",
		"sim crash m1 m2 m3":        "nothing to ask",
		"sim elect m1; sleep 20000": "too long",
	} {
		if _, err := Ask(after(command)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("after %q: %v", command, err)
		}
	}
}

func TestClientAgentsAreNotTakenForMembers(t *testing.T) {
	namesAgent := regexp.MustCompile(`\bc[12]\b`)
	for _, setup := range [][]string{
		{"sim cluster consul --clients 2", "consul kv put -http-addr c1 a 1", "sim isolate c1; sim crash c2; sleep 9"},
		{"sim cluster consul --clients 1", "consul lock -http-addr c1 jobs sleep 999 & sleep 1", "sim isolate s3"},
		{"consul agent -dev >/dev/null & sleep 3", "consul kv put a 1"},
	} {
		questions := mustAsk(t, after(setup...))
		checkAnswers(t, setup, questions, map[string]int{})
		for _, q := range questions {
			if text := q.Situation + q.Text + q.Explanation; namesAgent.MatchString(text) {
				t.Errorf("after %q, a question speaks of a client agent: %s", setup, text)
			}
		}
	}
	_, err := Ask(after("consul agent -data-dir /tmp/c -bind 127.0.0.9 >/dev/null & sleep 1"))
	if err == nil || !strings.Contains(err.Error(), "no cluster") {
		t.Errorf("a client agent with no server gives %v", err)
	}
}
