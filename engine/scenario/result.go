package scenario

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"raftarium/engine"
	"raftarium/engine/internal/console"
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

// Updated returns the file with each result that differed rewritten, and every other byte as it was.
// Later holds the results of the scenarios that follow this one on its page.
func (r *Result) Updated(later ...*Result) []byte {
	var text []byte
	content, done := r.scenario.content, 0
	for _, result := range append([]*Result{r}, later...) {
		s, replaced := result.scenario, result.replacements()
		for _, index := range slices.Sorted(maps.Keys(replaced)) {
			place := s.spanOf(index)
			if len(replaced[index]) == 0 && place.start == s.spans[index].start {
				// A line goes with the line ending before it, since a closing tag may follow it.
				place.start = s.spans[index-1].end
			}
			text = append(append(text, content[done:place.start]...), strings.Join(replaced[index], s.newline)...)
			done = place.end
		}
	}
	return r.scenario.encoding.encode(string(text) + content[done:])
}

func (s *Scenario) spanOf(index int) span {
	if place, ok := s.inline[index]; ok {
		return place
	}
	return s.spans[index]
}

var entities = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "{", "&#123;", "}", "&#125;") // MDX reads braces as code

// replacements gives the lines that take the place of each source line that changes.
func (r *Result) replacements() map[int][]string {
	s, replaced := r.scenario, map[int][]string{}
	for i, exchange := range r.exchanges {
		c := s.commands[i]
		if c.diff(exchange) == nil {
			continue
		}
		lines, at := resultLines(c.expected, trimmedOutput(exchange), exchange.Status), c.last
		for i, line := range lines {
			if c.looksPrompted(line) && !slices.ContainsFunc(c.expected, func(e expectation) bool { return e.pattern != nil && e.source == line }) {
				lines[i] = `\` + line
			}
		}
		for _, index := range c.resultLines {
			replaced[index] = nil
		}
		switch {
		case c.dialogue:
			// The answers become a here-document, which the command's own line must open.
			written, opening := commandLines(c.text), s.content[s.spanOf(at).start:s.spanOf(at).end]
			if first, _, _ := strings.Cut(c.text, "\n"); c.first == c.last && !c.prompt.IsPlain() && s.inline == nil {
				opening = console.CutMargin(opening, c.margin)
				typed, _ := c.prompt.Cut(opening)
				written[0] = strings.TrimSuffix(opening, typed) + first
			}
			lines = append(written, lines...)
		case len(c.resultLines) > 0:
			at = c.resultLines[0]
		default:
			replaced[at] = []string{s.content[s.spanOf(at).start:s.spanOf(at).end]}
		}
		for _, line := range lines {
			if _, isHTML := s.inline[at]; isHTML {
				line = entities.Replace(line)
			}
			replaced[at] = append(replaced[at], c.margin+line)
		}
	}
	return replaced
}
