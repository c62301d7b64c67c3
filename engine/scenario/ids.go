package scenario

import (
	"slices"
	"strings"

	"raftarium/engine"
	"raftarium/engine/internal/console"
)

// PlayCopied is Play for a file that may have been copied from another cluster. An ID of a member, a cluster
// or a lease that the file shows in a command's output stands for ours from there on, and the run's Notices
// say so. Under Play, an ID must come out exactly as the file has it.
func (s *Scenario) PlayCopied(run *engine.Run) (*Result, error) {
	return s.play(func(c *command) (engine.Exchange, error) { return run.ExecuteCopied(c.text, c.copiedOutput()) })
}

// copiedOutput is the lines of a command's expected output from which an ID could be learnt.
func (c *command) copiedOutput() string {
	var lines []string
	for _, e := range c.expected {
		if console.MayHoldID(e.text) {
			lines = append(lines, e.text)
		}
	}
	return strings.Join(lines, "\n")
}

// fillCopied sets each step's Copied.
func (s *Scenario) fillCopied() {
	commands := s.commands
	for number := range s.Steps {
		step := &s.Steps[number]
		for i, c := range commands[:len(step.Commands)] {
			if output := c.copiedOutput(); output != "" {
				step.Copied = append(step.Copied, make([]string, i-len(step.Copied))...)
				step.Copied = append(step.Copied, output)
			}
		}
		commands = commands[len(step.Commands):]
	}
}

// boundCommands returns the commands that ran, each expecting our IDs for those that were bound when it ended.
func (r *Result) boundCommands() ([]*command, *console.Bindings) {
	bindings := &console.Bindings{}
	commands := make([]*command, len(r.exchanges))
	for i, exchange := range r.exchanges {
		bindings.Add(exchange.Bound...)
		commands[i] = r.scenario.commands[i].bound(bindings, exchange.Output)
	}
	return commands, bindings
}

// bound returns the command itself if its expected output names no bound ID.
func (c *command) bound(bindings *console.Bindings, output string) *command {
	isBound := func(e expectation) bool { return bindings.ToOurs(e.text) != e.text }
	if !slices.ContainsFunc(c.expected, isBound) {
		return c
	}
	ours := *c
	ours.expected = slices.Clone(c.expected)
	for i := range ours.expected {
		e := &ours.expected[i]
		e.text = console.WithoutIDLayout(bindings.ToOurs(e.text))
		e.ignoresIDLayout = true
		if e.pattern != nil {
			e.pattern = new(console.WithoutIDLayout(bindings.ToOurs(*e.pattern)))
		}
	}
	sortRows(ours.expected, outputLines(output))
	return &ours
}

// sortRows puts each series of expected lines with IDs into the order in which they were printed, since
// etcd lists members and leases by ID.
func sortRows(expected []expectation, actual []string) {
	rows := slices.DeleteFunc(actual, func(text string) bool { return !console.MayHoldID(text) })
	for len(expected) > 0 {
		count := 0
		for count < len(expected) && console.MayHoldID(expected[count].text) {
			count++
		}
		printed := rows[:min(count, len(rows))]
		if count > 1 && count <= lookAhead {
			place := func(e expectation) int { return slices.IndexFunc(printed, e.matches) }
			if !slices.ContainsFunc(expected[:count], func(e expectation) bool { return place(e) < 0 }) {
				slices.SortStableFunc(expected[:count], func(a, b expectation) int { return place(a) - place(b) })
			}
		}
		expected, rows = expected[max(count, 1):], rows[len(printed):]
	}
}
