package scenario

import (
	"fmt"
	"regexp"
	"strings"

	"raftarium/engine"
)

// A judgement keeps this many characters of a command's output, since a reader sees it in a checklist.
const maxPrinted = 2000

var goalMark = regexp.MustCompile(`(?m)^ {0,3}<!--\s*goal\s*-->`)

// Judgement says whether a step's commands did as the file expects.
type Judgement struct {
	Step int
	Met  bool
	// The rest describes the first command that did not. Later ones tend to fail because of it.
	Command string
	// Expected and Printed are lines of output, each followed by "[N]" if the exit status N is not 0.
	Expected, Printed string
}

// Goals lists the steps that are marked as the goals of a drill.
func (s *Scenario) Goals() (steps []int) {
	for number, step := range s.Steps {
		if goalMark.MatchString(step.Prose) {
			steps = append(steps, number)
		}
	}
	return steps
}

// Judge runs all the commands of one step, whatever ran before. A step that the file lacks is not met.
func (s *Scenario) Judge(run *engine.Run, step int) Judgement {
	if step < 0 || step >= len(s.Steps) {
		return Judgement{Step: step}
	}
	judgement := Judgement{Step: step, Met: true}
	for _, c := range s.commandsOf(step) {
		exchange, err := run.Execute(c.text)
		exchange.Output = exchange.OwnOutput()
		if err != nil {
			exchange.Output = err.Error()
		}
		if judgement.Met && (err != nil || c.diff(exchange) != nil) {
			judgement = c.shortfall(step, exchange)
		}
	}
	return judgement
}

func (c *command) shortfall(step int, exchange engine.Exchange) Judgement {
	var expected []string
	for _, e := range c.expected {
		expected = append(expected, e.text)
	}
	printed := strings.Join(trimmedOutput(exchange), "\n")
	if characters := []rune(printed); len(characters) > maxPrinted {
		printed = string(characters[:maxPrinted]) + "…"
	}
	return Judgement{
		Step:     step,
		Command:  c.text,
		Expected: withStatus(strings.Join(expected, "\n"), c.status),
		Printed:  withStatus(printed, exchange.Status),
	}
}

func withStatus(output string, status int) string {
	output = strings.TrimRight(output, "\n")
	if status == 0 {
		return output
	}
	return strings.TrimPrefix(fmt.Sprintf("%s\n[%d]", output, status), "\n")
}

func (s *Scenario) commandsOf(step int) []*command {
	first := 0
	for _, earlier := range s.Steps[:step] {
		first += len(earlier.Commands)
	}
	return s.commands[first : first+len(s.Steps[step].Commands)]
}
