package scenario

import (
	"fmt"
	"slices"
	"strings"

	"raftarium/engine"
)

// lookAhead is how many lines are searched for a match. It keeps a diff readable and its cost linear.
const lookAhead = 50

// diff compares what a command did with what was expected. It returns nil if they agree.
func (c *command) diff(exchange engine.Exchange) []string {
	if !c.checked {
		return nil
	}
	expected := withoutTrailingBlanks(c.expected, func(e expectation) string { return e.text })
	actual := trimmedOutput(exchange)
	if c.status == exchange.Status && slices.EqualFunc(expected, actual, expectation.matches) {
		return nil
	}
	var lines []string
	for len(expected) > 0 || len(actual) > 0 {
		ahead := -1
		if len(expected) > 0 {
			ahead = slices.IndexFunc(actual[:min(len(actual), lookAhead)], expected[0].matches)
		}
		switch {
		case ahead == 0:
			lines = append(lines, "  "+escape(actual[0]))
			expected, actual = expected[1:], actual[1:]
		case ahead < 0 && len(expected) > 0:
			lines = append(lines, "- "+expected[0].source)
			expected = expected[1:]
		default:
			lines = append(lines, "+ "+escape(actual[0]))
			actual = actual[1:]
		}
	}
	if c.status != exchange.Status {
		lines = append(lines, fmt.Sprintf("- [%d]", c.status), fmt.Sprintf("+ [%d]", exchange.Status))
	}
	return lines
}

// ambiguity explains a diff that may come from the file's encoding, or from reading a command as output
// or as a comment. It is empty if no line is in suspectComment.
func (s *Scenario) ambiguity(c *command, exchange engine.Exchange) string {
	if line := s.lineInOtherEncoding(c, exchange.Output); line > 0 {
		return fmt.Sprintf("line %d is not UTF-8; save the file as UTF-8, or delete the line if it is old output", line)
	}
	if c.suspectComment != nil {
		return fmt.Sprintf(`line %d was read as a comment, and what follows it as this command's output; if it is a command, write "$ " for its "# "`,
			c.suspectComment.index+1)
	}
	printed := map[string]bool{}
	for _, output := range outputLines(exchange.Output) {
		printed[tidy(output)] = true
	}
	for _, e := range c.expected {
		if strings.Contains(e.text, colourCode) && !strings.Contains(exchange.Output, colourCode) {
			return fmt.Sprintf("line %d has a terminal's colour code (ESC), which may hide a prompt; "+
				"copy the text without colours, or delete the line if it is old output", e.line+1)
		}
		if !printed[e.text] && e.mayBeCommand() {
			return fmt.Sprintf(`line %d looks like a command, but was read as output; if it is a command, start it with "$ ", `+
				`indented as the others are; if it is old output, delete it`, e.line+1)
		}
	}
	return ""
}
