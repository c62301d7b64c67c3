package scenario

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"raftarium/engine/internal/console"
)

// Updated returns the file with each result that differed rewritten, and every other byte as it was.
// Later holds the results of the scenarios that follow this one on its page. A result that may hold
// a command is left as it is, so that no command is ever deleted.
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
	return encodeLike(r.scenario.file, string(text)+content[done:])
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
	if s.IsReport() {
		return nil // Its output is the reporter's word.
	}
	commands, bindings := r.boundCommands()
	for i, exchange := range r.exchanges {
		c := commands[i]
		if c.diff(exchange) == nil || s.ambiguity(c, exchange) != "" {
			continue
		}
		lines, at := resultLines(c.expected, trimmedOutput(exchange), exchange.Status), c.last
		globs := map[string]bool{}
		for _, e := range c.expected {
			globs[e.source] = e.pattern != nil
		}
		for i, line := range lines {
			if globs[line] {
				continue
			}
			// The file keeps its own IDs, which its later commands name.
			lines[i] = bindings.ToTheirs(line)
			if c.looksPrompted(line) {
				lines[i] = `\` + lines[i]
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
				if typed, _ := c.prompt.Cut(opening); typed != opening && strings.HasSuffix(opening, typed) {
					written[0] = strings.TrimSuffix(opening, typed) + first
				}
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

// resultLines writes output and a status, keeping each old glob that still matches.
func resultLines(old []expectation, output []string, status int) []string {
	globs := slices.DeleteFunc(slices.Clone(old), func(e expectation) bool { return e.pattern == nil })
	var lines []string
	for i, actual := range output {
		at := slices.IndexFunc(globs[:min(len(globs), lookAhead)], func(e expectation) bool { return e.matches(actual) })
		switch {
		case at >= 0:
			lines = append(lines, globs[at].source)
			globs = globs[at+1:]
		case i < len(old) && old[i].pattern != nil && old[i].matches(actual):
			lines = append(lines, old[i].source)
		default:
			lines = append(lines, escape(actual))
		}
	}
	if status != 0 {
		lines = append(lines, fmt.Sprintf("[%d]", status))
	}
	return lines
}

// FailsAfterUpdate reports whether the scenario has a fault that rewriting its output would not mend.
func (r *Result) FailsAfterUpdate() bool {
	return slices.ContainsFunc(r.Mismatches(), func(found Mismatch) bool { return found.Cause != "" })
}
