package scenario

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"raftarium/engine"
)

// Result is what a scenario's commands did.
type Result struct {
	scenario  *Scenario
	exchanges []engine.Exchange
	// limit is what stopped a script at its last exchange, if anything did.
	limit error
}

// Play runs the scenario's commands in order. On an error, the result holds those that ran.
// A limit that stops a plain script is no error: it is a failure that Diff reports.
func (s *Scenario) Play(run Executor) (*Result, error) {
	return s.play(func(c *command) (engine.Exchange, error) { return run.Execute(c.text) })
}

func (s *Scenario) play(execute func(*command) (engine.Exchange, error)) (*Result, error) {
	result, isScript := &Result{scenario: s}, s.IsScript()
	for _, c := range s.commands {
		exchange, err := execute(c)
		result.exchanges = append(result.exchanges, exchange)
		if (!c.checked || s.IsReport()) && (errors.Is(err, engine.ErrStuck) || errors.Is(err, engine.ErrFull)) {
			result.limit = err
			break
		}
		if err != nil {
			return result, fmt.Errorf("%s:%d: %w", s.name, c.first+1, err)
		}
		if exchange.Exited && isScript {
			break
		}
	}
	return result, nil
}

// Transcript is the run as it went, whatever was expected.
func (r *Result) Transcript() string { return r.scenario.markLine() + transcript(r.exchanges) }

// SeededTranscript is Transcript for a run whose seed was given from outside. It opens with that seed.
func (r *Result) SeededTranscript(seed uint64) string {
	command := fmt.Sprint("sim seed ", seed)
	if slices.ContainsFunc(r.exchanges, func(e engine.Exchange) bool { return strings.Contains(e.Command, "seed") }) {
		command += " --keep"
	}
	return r.scenario.markLine() + transcript(append([]engine.Exchange{{Command: command}}, r.exchanges...))
}

// Format writes exchanges as a scenario file.
func Format(exchanges []engine.Exchange) string { return formatLine + "\n" + transcript(exchanges) }

func transcript(exchanges []engine.Exchange) string {
	var text strings.Builder
	for _, exchange := range exchanges {
		for _, line := range slices.Concat(commandLines(exchange.Command), resultLines(nil, outputLines(exchange.Output), exchange.Status)) {
			text.WriteString(line + "\n")
		}
	}
	return text.String()
}

func commandLines(command string) []string {
	return strings.Split("$ "+strings.ReplaceAll(command, "\n", "\n> "), "\n")
}

func trimmedOutput(exchange engine.Exchange) []string {
	return withoutTrailingBlanks(outputLines(exchange.Output), func(line string) string { return line })
}

// Diff shows each command whose output or status was not as expected, and each failure of a script.
// It is empty if the scenario passed.
func (r *Result) Diff() string {
	var text strings.Builder
	for _, found := range r.Mismatches() {
		fmt.Fprintf(&text, "%s:%d: ", r.scenario.name, found.Line)
		if found.Diff == "" {
			text.WriteString(found.Cause + "\n")
			continue
		}
		command := strings.Join(commandLines(r.scenario.commands[found.Command].text), "\n  ")
		fmt.Fprintf(&text, "not as expected (- expected, + actual)\n  %s\n%s\n", command, found.Diff)
		if found.Cause != "" {
			fmt.Fprintf(&text, "%s: %s\n", r.scenario.name, found.Cause)
		}
	}
	return text.String()
}

// Warnings gives what does not fail the scenario and could go unseen: the first error of each command
// of a plain script, a refusal that a transcript does not show, and the commands that `exit` left out.
// A report's are in its Outcome.
func (r *Result) Warnings() string {
	if r.scenario.IsReport() {
		return ""
	}
	var text strings.Builder
	warn := func(line int, message string) { fmt.Fprintf(&text, "%s:%d: %s\n", r.scenario.name, line, message) }
	for i, exchange := range r.exchanges {
		c, cause := r.scenario.commands[i], exchange.Failure.Cause
		switch {
		case c.checked && cause != "" && exchange.Output == "" && exchange.Status == 0:
			warn(c.first+1, "its output does not show this: "+cause)
		case !c.checked && exchange.Complaint != "" && !strings.HasSuffix(cause, strings.TrimPrefix(exchange.Complaint, "Error:")):
			warn(c.lineOf(exchange.ComplaintLine), exchange.Complaint)
		}
	}
	if r.exitedEarly() {
		warn(r.scenario.commands[len(r.exchanges)].first+1, skippedByExit)
	}
	return text.String()
}
