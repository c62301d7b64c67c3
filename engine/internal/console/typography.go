package console

import (
	"iter"
	"strings"

	"raftarium/engine/internal/shell"
)

// What web pages and word processors put in place of the shell's own characters.
const (
	hardSpace   = "\u00a0"
	blanks      = " \t" + hardSpace
	curlyQuotes = "‘’‚‛“”„‟"
	longDashes  = "‐‑‒–—―−"
	wordBreaks  = blanks + "\n;|&()"
)

// PlainSpaces replaces non-breaking spaces.
func PlainSpaces(text string) string { return strings.ReplaceAll(text, hardSpace, " ") }

// Draft gathers the lines of a command that may have been copied from a web page.
type Draft struct {
	shell.Draft
	written []string
}

// Add takes the next line.
func (d *Draft) Add(text string) {
	d.written = append(d.written, text)
	d.Draft.Add(PlainSpaces(text))
}

// Text is the lines so far. A non-breaking space between words shows that copying changed the
// command, so then all of them are spaces. If they are only in quotes or here-documents, they are data.
func (d *Draft) Text() string {
	plain, written := d.Draft.Text(), strings.Join(d.written, "\n")
	if !strings.Contains(written, hardSpace) {
		return plain
	}
	for _, r := range unquoted(written) {
		if string(r) == hardSpace {
			return plain
		}
	}
	if _, problem := shell.Parse(written); problem != nil {
		return plain
	}
	return written
}

// Parse is shell.Parse, but it names what copying has put in: a curly quote, a long dash or a colour code.
func Parse(text string) (*shell.Script, *shell.SyntaxError) {
	if !strings.ContainsAny(text, curlyQuotes+longDashes+"\x1b") {
		return shell.Parse(text)
	}
	inFlag, startsWord := false, true
	for at, r := range unquoted(text) {
		cause := ""
		switch {
		case strings.ContainsRune(curlyQuotes, r):
			cause = string(r) + ` is a curly quote; type ' or " instead, or put it in straight quotes if it is data`
		case r == '\x1b':
			cause = `here is a terminal's colour code (ESC); copy the text without colours, or write $'\e' if it is data`
		case strings.ContainsRune(longDashes, r) && (startsWord || inFlag):
			cause = string(r) + " is a long dash; type - or -- instead, or put it in straight quotes if it is data"
		}
		if cause != "" {
			return nil, &shell.SyntaxError{Line: 1 + strings.Count(text[:at], "\n"), Cause: cause}
		}
		breaks := strings.ContainsRune(wordBreaks, r)
		inFlag, startsWord = (inFlag || startsWord && r == '-') && !breaks && r != '=', breaks
	}
	return shell.Parse(text)
}

// unquoted yields the characters outside quotes and comments, up to the first here-document. It
// cannot use the parser, which fails on much of the text that it is for.
func unquoted(text string) iter.Seq2[int, rune] {
	return func(yield func(int, rune) bool) {
		open := []rune{0} // what encloses this place; $ stands for $'…'
		previous, escaped, document := '\n', false, false
		for at, r := range text {
			inside := open[len(open)-1]
			switch {
			case escaped:
				escaped, r = false, '_'
			case inside == '#' && r != '\n', inside == '\'' && r != '\'':
			case r == '\\':
				escaped = true
			case r == '\'' && (inside == '\'' || inside == '$'), r == '"' && inside == '"', r == ')' && inside == '(':
				open = open[:len(open)-1]
			case r == '(' && inside != '$' && (inside != '"' || previous == '$'):
				open = append(open, r)
			case inside == '"' || inside == '$':
			case r == '\n' && document, !yield(at, r):
				return
			case inside == '#':
				open = open[:len(open)-1]
			case r == '\'' && previous == '$':
				open = append(open, '$')
			case r == '\'' || r == '"' || r == '#' && strings.ContainsRune(wordBreaks, previous):
				open = append(open, r)
			case r == '<' && previous == '<':
				document = true
			}
			previous = r
		}
	}
}
