package quiz

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"raftarium/engine"
	"raftarium/engine/scenario"
)

var update = flag.Bool("update", false, "rewrite testdata/exercises.txt")

// Teachers keep links that hold only a seed. Wording may change, but a change to a cluster, to what is asked or to an
// answer breaks those links, and needs an address of its own.
func TestASeedKeepsItsExercise(t *testing.T) {
	var got strings.Builder
	for _, seed := range []uint64{0, 1, 2, 3, 7, 42, 2026, 31337, 654321, largestSeed} {
		x, err := NewExercise(seed)
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprintf(&got, "%s\n", strings.Join(x.Setup, "; "))
		for _, q := range x.Questions {
			play := strings.Join(q.Plays[0].Commands, "; ")
			fmt.Fprintf(&got, "  %s, option %d of %d: %s\n", q.Kind, q.Answer+1, len(q.Options), play)
		}
	}
	const path = "testdata/exercises.txt"
	if *update {
		if err := os.WriteFile(path, []byte(got.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(path); err != nil || string(want) != got.String() {
		t.Errorf("the exercises differ from %s (%v):\n%s", path, err, got.String())
	}
}

func TestNoQuestionGivesAwayWhatIsCommitted(t *testing.T) {
	asked := 0
	for seed := range uint64(10) {
		x, err := NewExercise(seed)
		if err != nil {
			t.Fatal(err)
		}
		for i, q := range x.Questions {
			if q.Kind != "committed" {
				continue
			}
			asked++
			if i > 0 && x.Questions[i-1].Kind != "committed" {
				t.Errorf("seed %d asks %q after %q", seed, q.Text, x.Questions[i-1].Text)
			}
		}
	}
	if asked == 0 {
		t.Error("no exercise asks what is committed")
	}
}

func TestALogThatIsBehindIsTheReasonEvenIfTheVoteIsSpent(t *testing.T) {
	x, err := NewExercise(7)
	if err != nil {
		t.Fatal(err)
	}
	const want = "m3 and m4 refused, because m1's log ends in an older term."
	if said := fmt.Sprint(x.Questions); !strings.Contains(said, want) {
		t.Errorf("nothing says %q in\n%s", want, said)
	}
}

func TestEveryFaultOfASetupHappens(t *testing.T) {
	for seed := range uint64(150) {
		run := engine.New(engine.Options{})
		for _, command := range generateSetup(seed) {
			exchange, err := run.Execute(command)
			if err != nil || (exchange.Status != 0) != strings.Contains(command, "--command-timeout") {
				t.Errorf("seed %d: %s: %v %s", seed, command, err, exchange.Output)
			}
		}
		run.Close()
	}
}

func TestTheKeyIsAPageOfScenariosThatPass(t *testing.T) {
	for seed := range uint64(4) {
		x, err := NewExercise(seed)
		if err != nil {
			t.Fatal(err)
		}
		scenarios, err := scenario.ParsePage("answers.md", []byte(x.Key))
		plays := 0
		for _, q := range x.Questions {
			plays += len(q.Plays)
			if !strings.Contains(x.Key, "- [x] "+q.Options[q.Answer]) {
				t.Errorf("seed %d: the key does not answer %q", seed, q.Text)
			}
		}
		if err != nil || len(scenarios) != plays {
			t.Fatalf("seed %d: %v; %d scenarios for %d plays", seed, err, len(scenarios), plays)
		}
		for _, s := range scenarios {
			run := engine.New(engine.Options{})
			if result, err := s.Play(run); err != nil || result.Diff() != "" {
				t.Errorf("seed %d: %v\n%s", seed, err, result.Diff())
			}
			run.Close()
		}
	}
}

func TestABadSeedIsNamed(t *testing.T) {
	for _, text := range []string{"", "abc", "-1", "+1", "1.5", " 1", "1000000000", "99999999999999999999"} {
		if _, err := ParseSeed(text); err == nil || !strings.Contains(err.Error(), fmt.Sprintf("not %q", text)) {
			t.Errorf("%q: %v", text, err)
		}
	}
	if seed, err := ParseSeed("007"); seed != 7 || err != nil {
		t.Errorf("got %d, %v", seed, err)
	}
}
