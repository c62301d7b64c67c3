package scenario

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"raftarium/engine/internal/console"
)

const globSuffix = console.GlobSuffix

// syntaxPattern matches output that a transcript or a story would take for something else.
var syntaxPattern = regexp.MustCompile("^\\\\*(?:[$>#](?:[ \t]|$)|\\[\\d+\\]\\s*$|[\\s\\v\\x{85}\\pZ]*(?:```|~~~))")

func isSyntax(text string) bool {
	return syntaxPattern.MatchString(text) || console.LooksPrompted(strings.TrimLeft(text, `\`))
}

// expectation is a line of expected output.
type expectation struct {
	source  string // as written
	text    string
	pattern *string // if it is a glob
	line    int     // in the source, from 0
	// ignoresIDLayout is true if the text has our IDs in the place of the file's, which may be laid out otherwise.
	ignoresIDLayout bool
}

// A backslash escapes only what needs it. Before anything else it is output, as in etcdctl's \x66.
func readExpectation(source string) expectation {
	e := expectation{source: source, text: tidy(source)}
	if pattern, ok := strings.CutSuffix(e.text, globSuffix); ok {
		e.pattern = &pattern
	}
	if rest, ok := strings.CutPrefix(e.text, `\`); ok && escape(rest) != rest {
		e.text = rest
		if e.pattern != nil && isSyntax(rest) {
			e.pattern = new((*e.pattern)[1:])
		}
	}
	return e
}

// mayBeCommand reports whether the line could have been meant as a command. A backslash or a glob says that it was not.
func (e expectation) mayBeCommand() bool {
	if e.pattern != nil || strings.HasPrefix(e.source, `\`) {
		return false
	}
	isIndented := strings.TrimLeft(e.text, " \t") != e.text
	return console.MayBePrompted(e.text) || !isIndented && (console.LooksLikeCommand(e.text) || console.MayBeLabelled(e.text))
}

func (e expectation) matches(actual string) bool {
	if e.ignoresIDLayout {
		actual = console.WithoutIDLayout(actual)
	}
	trimmed := tidy(actual)
	return trimmed == e.text || e.pattern != nil && (matchGlob(*e.pattern, trimmed) || matchGlob(*e.pattern, console.PlainSpaces(actual)))
}

// escape writes a line of output so that it reads back as itself.
func escape(output string) string {
	if text := tidy(output); isSyntax(text) || strings.HasSuffix(text, globSuffix) {
		return `\` + output
	}
	return output
}

// tidy drops the differences that a comparison ignores: trailing and non-breaking spaces.
// Bytes that are not UTF-8 compare as U+FFFD, which is what a
// browser or an editor saves for them.
func tidy(text string) string {
	text = strings.TrimRightFunc(text, unicode.IsSpace)
	if !utf8.ValidString(text) {
		text = string([]rune(text))
	}
	return console.PlainSpaces(text)
}

func matchGlob(pattern, text string) bool {
	piece, pattern, starred := strings.Cut(pattern, "*")
	rest, ok := strings.CutPrefix(text, piece)
	if !starred {
		return ok && rest == ""
	}
	for ok {
		piece, pattern, starred = strings.Cut(pattern, "*")
		if !starred {
			return strings.HasSuffix(rest, piece)
		}
		_, rest, ok = strings.Cut(rest, piece)
	}
	return false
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
