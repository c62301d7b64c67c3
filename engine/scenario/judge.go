package scenario

import (
	"strings"

	"raftarium/engine"
)

// Mismatch is a command whose output or status was not as its file expects.
type Mismatch struct {
	// Step is its place in Steps, and Line its first line in the file, from 1.
	Step, Line int
	// Diff has "- " before each line that was expected, and "+ " before each that came instead.
	Diff string
}

// Mismatches compares the file's first commands with what they did in a run that was driven by hand.
// It stops at an exchange that is not the file's next command.
func (s *Scenario) Mismatches(exchanges []engine.Exchange) []Mismatch {
	var found []Mismatch
	for step := range s.Steps {
		for _, c := range s.commandsOf(step) {
			if len(exchanges) == 0 || exchanges[0].Command != c.text {
				return found
			}
			if lines := c.diff(exchanges[0]); lines != nil {
				found = append(found, Mismatch{step, c.first + 1, strings.Join(lines, "\n")})
			}
			exchanges = exchanges[1:]
		}
	}
	return found
}

// Meets runs one step's commands, whatever ran before, and reports whether each did as expected.
func (s *Scenario) Meets(run *engine.Run, step int) bool {
	met := step >= 0 && step < len(s.Steps)
	if met {
		for _, c := range s.commandsOf(step) {
			exchange, err := run.Execute(c.text)
			met = met && err == nil && c.diff(exchange) == nil
		}
	}
	return met
}

func (s *Scenario) commandsOf(step int) []*command {
	first := 0
	for _, earlier := range s.Steps[:step] {
		first += len(earlier.Commands)
	}
	return s.commands[first : first+len(s.Steps[step].Commands)]
}
