package scenario

import (
	"cmp"
	"slices"
	"strings"

	"raftarium/engine"
)

const skippedByExit = "the script had ended, so this command and those after it did not run"

// Mismatch is a command whose output or status was not as its file expects, or a failure of a script.
type Mismatch struct {
	// Step is its place in Steps, and Command its place among the commands of all steps, from 0.
	Step, Command int
	// Line is in the file, from 1.
	Line int
	// Diff has "- " before each line that was expected, and "+ " before each that came instead.
	// It is empty for a failure of a script.
	Diff string
	// Cause is why a script failed. Beside a Diff, it names a line that may have been misread.
	Cause string
}

// Compare matches the file's first commands with what they did in a run that was driven by hand.
// It stops at an exchange that is not the file's next command.
func (s *Scenario) Compare(exchanges []engine.Exchange) *Result {
	count := 0
	for ; count < min(len(exchanges), len(s.commands)); count++ {
		if cmp.Or(exchanges[count].Written, exchanges[count].Command) != s.commands[count].text {
			break
		}
	}
	return &Result{scenario: s, exchanges: exchanges[:count]}
}

// Mismatches lists all that makes the scenario fail, in the order of the file.
func (r *Result) Mismatches() []Mismatch {
	var found []Mismatch
	if r.scenario.IsReport() {
		found = r.reportMismatches()
	} else {
		found = append(r.failures(), r.differences()...)
	}
	slices.SortStableFunc(found, func(a, b Mismatch) int { return a.Line - b.Line })
	var stepOf []int
	for number, step := range r.scenario.Steps {
		stepOf = append(stepOf, slices.Repeat([]int{number}, len(step.Commands))...)
	}
	for i := range found {
		found[i].Step = stepOf[found[i].Command]
	}
	return found
}

// differences lists the commands whose output or status is not as their transcript expects.
func (r *Result) differences() (found []Mismatch) {
	commands, _ := r.boundCommands()
	for i, c := range commands {
		if lines := c.diff(r.exchanges[i]); lines != nil {
			cause := r.scenario.ambiguity(c, r.exchanges[i])
			found = append(found, Mismatch{Command: i, Line: c.first + 1, Diff: strings.Join(lines, "\n"), Cause: cause})
		}
	}
	return found
}

// reportMismatches has one entry at most for each command. A command that was refused here has shown nothing
// about the real program, so it has a cause and no diff, unless the reporter was told the same.
func (r *Result) reportMismatches() (found []Mismatch) {
	causes := map[int]string{}
	for _, failure := range r.failures() {
		causes[failure.Command] = cmp.Or(causes[failure.Command], failure.Cause)
	}
	commands, _ := r.boundCommands()
	for i, c := range commands {
		lines := c.reportedDiff(r.exchanges[:i+1])
		agrees := c.checked && lines == nil && len(c.expected) > 0
		switch {
		case causes[i] != "" && !agrees:
			found = append(found, Mismatch{Command: i, Line: c.first + 1, Cause: causes[i]})
		case lines != nil:
			found = append(found, Mismatch{Command: i, Line: c.first + 1, Diff: strings.Join(lines, "\n")})
		}
	}
	return found
}

// failures lists what fails a plain script or a report. A transcript says itself which errors it expects.
func (r *Result) failures() (found []Mismatch) {
	commands := r.scenario.commands
	add := func(index, lineInCommand int, cause string) {
		found = append(found, Mismatch{Command: index, Line: commands[index].lineOf(lineInCommand), Cause: cause})
	}
	latest := map[string]int{} // the index of each command so far, by its text
	for i, exchange := range r.exchanges {
		latest[exchange.Command] = i
		failure := exchange.Failure
		origin, known := latest[failure.Command]
		if !known {
			origin = i
		}
		if failure.Cause != "" && (!commands[origin].checked || r.scenario.IsReport()) {
			add(origin, failure.Line, failure.Cause)
		}
	}
	ran := len(r.exchanges)
	if r.limit != nil {
		add(ran-1, 1, r.limit.Error())
	}
	if r.exitedEarly() && slices.ContainsFunc(commands[ran:], func(c *command) bool { return c.checked }) {
		add(ran, 1, "the script had ended, so the output that the file expects from here on was not compared")
	}
	return found
}

// lineOf turns a line of the command into a line of the file. Both count from 1.
func (c *command) lineOf(lineInCommand int) int { return min(c.first+max(lineInCommand, 1), c.last+1) }

// exitedEarly reports whether a script ended before its last command.
func (r *Result) exitedEarly() bool {
	ran := len(r.exchanges)
	return ran > 0 && ran < len(r.scenario.commands) && r.exchanges[ran-1].Exited && r.scenario.IsScript()
}

// EndedAfter is how many commands ran before a script ended early, or else 0.
func (r *Result) EndedAfter() int {
	if r.exitedEarly() {
		return len(r.exchanges)
	}
	return 0
}
