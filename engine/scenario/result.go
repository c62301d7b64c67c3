package scenario

import (
	"fmt"
	"slices"
	"strings"

	"raftarium/engine"
)

// Result is what a scenario's commands did.
type Result struct {
	scenario  *Scenario
	exchanges []engine.Exchange
}

// Play runs the scenario's commands in order. On an error, the result holds those that ran.
func (s *Scenario) Play(run Executor) (*Result, error) {
	result := &Result{scenario: s}
	for _, c := range s.commands {
		exchange, err := run.Execute(c.text)
		result.exchanges = append(result.exchanges, exchange)
		if err != nil {
			return result, fmt.Errorf("%s:%d: %w", s.name, c.first+1, err)
		}
		if exchange.Exited && !c.checked {
			break
		}
	}
	return result, nil
}

// Transcript is the run as it went, whatever was expected.
func (r *Result) Transcript() string { return transcript(r.exchanges) }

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

// resultLines writes output and a status, keeping each old line that still matches.
func resultLines(old []expectation, output []string, status int) []string {
	var lines []string
	for _, actual := range output {
		at := slices.IndexFunc(old, func(e expectation) bool { return e.pattern != nil && e.matches(actual) })
		if at < 0 {
			lines = append(lines, escape(actual))
			continue
		}
		lines, old = append(lines, old[at].source), old[at+1:]
	}
	if status != 0 {
		lines = append(lines, fmt.Sprintf("[%d]", status))
	}
	return lines
}

// Diff shows each command whose output or status was not as expected. It is empty if none was.
func (r *Result) Diff() string {
	var text strings.Builder
	for i, exchange := range r.exchanges {
		c := r.scenario.commands[i]
		if lines := c.diff(exchange); lines != nil {
			fmt.Fprintf(&text, "%s:%d: not as expected (- expected, + actual)\n  %s\n%s\n",
				r.scenario.name, c.first+1, strings.Join(commandLines(c.text), "\n  "), strings.Join(lines, "\n"))
		}
	}
	return text.String()
}

// Warnings gives the first error of each command of a plain script, with its line. A script expects
// nothing, so these are no diff.
func (r *Result) Warnings() string {
	var text strings.Builder
	for i, exchange := range r.exchanges {
		if c := r.scenario.commands[i]; !c.checked && exchange.Complaint != "" {
			fmt.Fprintf(&text, "%s:%d: %s\n", r.scenario.name, min(c.first+exchange.ComplaintLine, c.last+1), exchange.Complaint)
		}
	}
	return text.String()
}

func trimmedOutput(exchange engine.Exchange) []string {
	return withoutTrailingBlanks(outputLines(exchange.Output), func(line string) string { return line })
}

func (c *command) diff(exchange engine.Exchange) []string {
	if !c.checked {
		return nil
	}
	expected, actual := withoutTrailingBlanks(c.expected, func(e expectation) string { return e.text }), trimmedOutput(exchange)
	var lines []string
	differs := c.status != exchange.Status
	for len(expected) > 0 || len(actual) > 0 {
		switch {
		case len(expected) > 0 && len(actual) > 0 && expected[0].matches(actual[0]):
			lines, expected, actual = append(lines, "  "+escape(actual[0])), expected[1:], actual[1:]
			continue
		case len(expected) > 0 && !matchesSoon(expected[0], actual):
			lines, expected = append(lines, "- "+expected[0].source), expected[1:]
		default:
			lines, actual = append(lines, "+ "+escape(actual[0])), actual[1:]
		}
		differs = true
	}
	if !differs {
		return nil
	}
	if c.status != exchange.Status {
		lines = append(lines, fmt.Sprintf("- [%d]", c.status), fmt.Sprintf("+ [%d]", exchange.Status))
	}
	return lines
}

// matchesSoon looks a little way ahead, which is enough to keep a diff readable.
func matchesSoon(e expectation, actual []string) bool {
	const lookAhead = 50
	return slices.ContainsFunc(actual[:min(len(actual), lookAhead)], e.matches)
}

// Updated returns the file with each result that differed rewritten, and all else as it was.
func (r *Result) Updated() []byte {
	s := r.scenario
	replaced := map[int][]string{} // by source line
	for i, exchange := range r.exchanges {
		c := s.commands[i]
		if c.diff(exchange) == nil {
			continue
		}
		lines, at := resultLines(c.expected, trimmedOutput(exchange), exchange.Status), c.last
		for _, index := range c.resultLines {
			replaced[index] = nil
		}
		switch {
		case c.dialogue:
			lines = append(commandLines(c.text), lines...)
		case len(c.resultLines) > 0:
			at = c.resultLines[0]
		default:
			replaced[at] = []string{s.source[at]}
		}
		for _, line := range lines {
			replaced[at] = append(replaced[at], c.margin+line)
		}
	}
	var lines []string
	for index, line := range s.source {
		if instead, ok := replaced[index]; ok {
			lines = append(lines, instead...)
		} else {
			lines = append(lines, line)
		}
	}
	text := strings.Join(lines, s.newline)
	if s.marked {
		text = byteOrderMark + text
	}
	return []byte(text)
}
