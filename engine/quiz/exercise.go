package quiz

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"raftarium/engine"
	"raftarium/engine/internal/record"
	simulator "raftarium/engine/internal/sim"
	"raftarium/engine/scenario"
)

const (
	exerciseQuestions = 5
	largestSeed       = 999_999_999
)

// Exercise is a cluster in an instructive state, with questions about it. People keep links that hold only its
// seed, so a seed must always give the same one. A generator that gives others needs an address of its own.
type Exercise struct {
	Seed uint64 `json:"seed"`
	// Setup builds the cluster.
	Setup     []string   `json:"setup"`
	Questions []Question `json:"questions"`
	// Key is a Markdown page of the answers. Each play in it is a scenario, which `raftarium run` checks.
	Key string `json:"key"`
}

// ParseSeed reads an exercise's seed.
func ParseSeed(text string) (uint64, error) {
	seed, err := strconv.ParseUint(text, 10, 64)
	if err != nil || seed > largestSeed {
		return 0, fmt.Errorf("its seed must be a whole number from 0 to %d, not %q", largestSeed, record.Brief(text))
	}
	return seed, nil
}

// NewExercise makes the exercise of a seed.
func NewExercise(seed uint64) (*Exercise, error) {
	x := &Exercise{Seed: seed, Setup: generateSetup(seed)}
	var built []engine.Exchange
	build := func(run *engine.Run) error {
		built = nil
		for _, command := range x.Setup {
			exchange, err := run.Execute(command)
			if err != nil {
				return err
			}
			built = append(built, exchange)
		}
		return nil
	}
	// With a budget, a new event in the trace could change what is asked.
	questions, err := gather(build, math.MaxInt)
	if err != nil {
		return nil, err
	}
	questions = filter(questions, func(q Question) bool { return len(q.Plays) > 0 })
	// If only the most surprising were asked, a class would learn to choose whatever seems least likely.
	random := simulator.NewRandom(seed).Stream("questions")
	bonuses := map[string]int{}
	for i, q := range questions {
		outcome := fmt.Sprint(q.Kind, q.Answer)
		if _, drawn := bonuses[outcome]; !drawn {
			bonuses[outcome] = random.Below(surprising + telling)
		}
		questions[i].Interest += bonuses[outcome]
	}
	x.Questions = unspoiled(firstFew(rank(questions), exerciseQuestions))
	x.Key = x.writeKey(built)
	return x, nil
}

// setup collects the commands that build an exercise's cluster.
type setup struct {
	random   *simulator.Stream
	commands []string
	// keys are those not yet written. Each is written once, so that a read shows whether its entry has survived.
	keys []string
}

// generateSetup gives five members uneven logs, by a cut that strands their leader, and perhaps a second fault.
func generateSetup(seed uint64) []string {
	s := &setup{random: simulator.NewRandom(seed).Stream("exercise")}
	s.keys = s.shuffled("apples", "pears", "plums", "figs", "limes", "dates", "melons", "grapes")
	members := s.shuffled("m1", "m2", "m3", "m4", "m5")
	first, second, spare := members[0], members[2], members[4]
	s.add("sim seed %d", seed)
	s.add("sim cluster etcd --members 5 --pre-vote=false --check-quorum=false")
	s.add("sim elect %s", first)
	s.write(first)

	minority := members[:1+s.random.Below(2)]
	isSpareDown := s.random.Below(3) == 0
	if isSpareDown {
		// The other side must still be a majority.
		minority = members[:1]
		s.add("sim crash %s", spare)
		s.write(first)
	}
	s.add("sim partition %s", strings.Join(slices.Sorted(slices.Values(minority)), ","))
	for range 1 + s.random.Below(2) {
		s.writeInVain(first)
	}
	hasSecond := s.random.Below(4) > 0
	if hasSecond {
		s.add("sim elect %s", second)
		for range s.random.Below(3) {
			s.write(second)
		}
	}
	ending := s.random.Below(4)
	switch {
	case ending == 0 && hasSecond:
		s.add("sim crash %s", second)
	case ending == 1 && hasSecond:
		s.add("sim crash %s %s", first, second)
		s.add("sim heal")
	case ending <= 1:
		s.add("sim crash %s", first)
		s.add("sim heal")
	case ending == 2 && !isSpareDown:
		s.add("sim crash %s", spare)
	}
	if isSpareDown && ending <= 2 {
		s.add("sim start %s", spare)
	}
	return s.commands
}

func (s *setup) add(format string, args ...any) {
	s.commands = append(s.commands, fmt.Sprintf(format, args...))
}

func (s *setup) shuffled(items ...string) []string {
	for i := range items {
		other := i + s.random.Below(len(items)-i)
		items[i], items[other] = items[other], items[i]
	}
	return items
}

func (s *setup) nextPut() string {
	key := s.keys[0]
	s.keys = s.keys[1:]
	return fmt.Sprintf("put %s %d", key, 1+s.random.Below(9))
}

// write waits a moment afterwards, so that every member within reach has the entry.
func (s *setup) write(to string) {
	s.add("etcdctl --endpoints=%s %s", to, s.nextPut())
	s.add("sleep 0.01")
}

// writeInVain gives up soon, before any election timer runs out.
func (s *setup) writeInVain(to string) {
	s.add("etcdctl --endpoints=%s --command-timeout=100ms %s", to, s.nextPut())
}

func (x *Exercise) writeKey(built []engine.Exchange) string {
	var page strings.Builder
	write := func(format string, args ...any) { page.WriteString(fmt.Sprintf(format, args...) + "\n\n") }
	write("# Answers to exercise %d", x.Seed)
	write("The page opens this exercise at `#quiz=%d`. Each block below builds its cluster afresh, and then plays the "+
		"commands that show an answer. `raftarium run` on this file checks what they print.", x.Seed)
	for number, q := range x.Questions {
		write("## Question %d", number+1)
		write("%s %s", q.Situation, q.Text)
		var options []string
		for i, option := range q.Options {
			box := "[ ]"
			if i == q.Answer {
				box = "[x]"
			}
			options = append(options, "- "+box+" "+option)
		}
		write("%s", strings.Join(options, "\n"))
		write("%s", q.Explanation)
		for _, play := range q.Plays {
			if play.Label != "" {
				write("**%s.** %s", play.Label, play.Outcome)
			}
			_, shown, _ := strings.Cut(scenario.Format(play.Exchanges), "\n")
			write("```raftarium\n%s# The question is asked here.\n%s```", scenario.Format(built), shown)
		}
	}
	return strings.TrimSuffix(page.String(), "\n")
}
