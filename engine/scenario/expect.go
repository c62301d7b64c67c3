package scenario

import (
	"regexp"
	"strings"
	"unicode"

	"raftarium/engine/internal/console"
)

const globSuffix = " (glob)"

// syntaxPattern matches output that a transcript or a story would take for something else.
var syntaxPattern = regexp.MustCompile("^\\\\*(?:[$>#](?:[ \t]|$)|\\[\\d+\\]\\s*$|[\\s\\v\\x{85}\\pZ]*(?:```|~~~))")

// expectation is a line of expected output.
type expectation struct {
	source  string // as written
	text    string
	pattern *string // if it is a glob
}

// A backslash escapes only what needs it. Before anything else it is output, as in etcdctl's \x66.
func readExpectation(source string) expectation {
	e := expectation{source: source, text: tidy(source)}
	if pattern, ok := strings.CutSuffix(e.text, globSuffix); ok {
		e.pattern = &pattern
	}
	if rest, ok := strings.CutPrefix(e.text, `\`); ok && escape(rest) != rest {
		if e.text = rest; e.pattern != nil && syntaxPattern.MatchString(rest) {
			e.pattern = new((*e.pattern)[1:])
		}
	}
	return e
}

func (e expectation) matches(actual string) bool {
	trimmed := tidy(actual)
	return trimmed == e.text || e.pattern != nil && (matchGlob(*e.pattern, trimmed) || matchGlob(*e.pattern, console.PlainSpaces(actual)))
}

// escape writes a line of output so that it reads back as itself.
func escape(output string) string {
	if text := tidy(output); syntaxPattern.MatchString(text) || strings.HasSuffix(text, globSuffix) {
		return `\` + output
	}
	return output
}

// tidy drops what comparison forgives. Bytes that are not UTF-8 compare as U+FFFD, which is what a
// browser or an editor saves for them.
func tidy(text string) string {
	return console.PlainSpaces(string([]rune(strings.TrimRightFunc(text, unicode.IsSpace))))
}

func matchGlob(pattern, text string) bool {
	pieces := strings.Split(pattern, "*")
	rest, ok := strings.CutPrefix(text, pieces[0])
	if len(pieces) == 1 || !ok {
		return ok && rest == ""
	}
	for _, piece := range pieces[1 : len(pieces)-1] {
		if _, rest, ok = strings.Cut(rest, piece); !ok {
			return false
		}
	}
	return strings.HasSuffix(rest, pieces[len(pieces)-1])
}

func outputLines(output string) []string {
	if output == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(output, "\n"), "\n")
}

func withoutTrailingBlanks[T any](lines []T, text func(T) string) []T {
	for len(lines) > 0 && tidy(text(lines[len(lines)-1])) == "" {
		lines = lines[:len(lines)-1]
	}
	return lines
}
