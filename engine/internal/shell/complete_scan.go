package shell

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// unfinishedCommand is a simple command that is still being typed. The parser cannot read
// such a command, since it refuses open quotes and brackets.
type unfinishedCommand struct {
	words    []string // those that have ended, unquoted, without redirections
	word     []byte   // the last one so far, unquoted
	start    int      // where the last word begins in the line, or -1
	quote    byte     // the quote that is still open
	expands  bool     // the last word's value is not known until it runs
	redirect string   // the operator before the last word
	closer   byte     // what ends it, in a substitution or a subshell
}

// lineScanner reads a line to its end, to find the command that is open there.
type lineScanner struct {
	unfinishedCommand
	outer    []unfinishedCommand
	hereEnds []string // of the here-documents that begin on the next line
}

// lastCommand reports false if the line ends in a comment, a here-document or a backslash.
func lastCommand(line string) (unfinishedCommand, bool) {
	s := lineScanner{unfinishedCommand: unfinishedCommand{start: -1}}
	for at := 0; at < len(line); {
		width := s.read(line, at)
		if width == 0 {
			return unfinishedCommand{}, false
		}
		at += width
	}
	if s.start < 0 {
		s.start = len(line)
	}
	return s.unfinishedCommand, true
}

// read takes the piece of syntax at an offset, and returns its length, or 0 if it has no end.
func (s *lineScanner) read(line string, at int) int {
	c, rest := line[at], line[at:]
	switch {
	case s.quote != 0 && c == s.quote:
		s.quote = 0
	case s.quote == '\'':
		s.add(at, rest[:1])
	case c == '\\':
		return s.readEscape(at, rest)
	case c == s.closer && len(s.outer) > 0 && s.quote == 0:
		s.unfinishedCommand, s.outer = s.outer[len(s.outer)-1], s.outer[:len(s.outer)-1]
	case c == '`':
		s.open(at, '`')
	case strings.HasPrefix(rest, "$("):
		s.open(at, ')')
		return len("$(")
	case s.quote != 0 || !strings.ContainsRune(" \t\n;|&()<>'\"#", rune(c)) || c == '#' && s.start >= 0:
		s.add(at, rest[:1])
		s.expands = s.expands || c == '$'
	default:
		return s.readOperator(at, rest)
	}
	return 1
}

func (s *lineScanner) readEscape(at int, rest string) int {
	switch {
	case len(rest) == 1:
		return 0
	case rest[1] == '\n':
	case s.quote != 0 && !strings.Contains(specialInDoubleQuotes, rest[1:2]):
		s.add(at, rest[:2])
	default:
		s.add(at, rest[1:2])
	}
	return 2
}

func (s *lineScanner) readOperator(at int, rest string) int {
	switch c := rest[0]; c {
	case '\'', '"':
		s.add(at, "")
		s.quote = c
	case '#':
		return max(strings.IndexByte(rest, '\n'), 0)
	case '(':
		s.open(at, ')')
	case ' ', '\t':
		s.endWord()
	case '<', '>':
		if len(s.word) == 1 && strings.Contains("012", string(s.word)) {
			s.start, s.word = -1, nil
		}
		s.endWord()
		s.redirect = rest[:len(rest)-len(strings.TrimLeft(rest, "<>&|-"))]
		return len(s.redirect)
	default:
		s.endWord()
		s.unfinishedCommand = unfinishedCommand{start: -1, closer: s.closer}
		if c == '\n' {
			return s.skipHereDocuments(rest)
		}
	}
	return 1
}

func (s *lineScanner) skipHereDocuments(rest string) int {
	width := len("\n")
	for len(s.hereEnds) > 0 {
		line, _, ended := strings.Cut(rest[width:], "\n")
		if !ended {
			return 0
		}
		width += len(line) + 1
		if strings.TrimSpace(line) == s.hereEnds[0] {
			s.hereEnds = s.hereEnds[1:]
		}
	}
	return width
}

func (s *lineScanner) add(at int, text string) {
	if s.start < 0 {
		s.start = at
	}
	s.word = append(s.word, text...)
}

func (s *lineScanner) open(at int, closer byte) {
	s.add(at, "$")
	s.expands = true
	s.outer = append(s.outer, s.unfinishedCommand)
	s.unfinishedCommand = unfinishedCommand{start: -1, closer: closer}
}

func (s *lineScanner) endWord() {
	switch {
	case s.start < 0:
		return
	case s.redirect == "":
		s.words = append(s.words, string(s.word))
	case s.redirect == "<<" || s.redirect == "<<-":
		s.hereEnds = append(s.hereEnds, string(s.word))
	}
	s.word = nil
	s.start = -1
	s.expands = false
	s.redirect = ""
}

const (
	specialInDoubleQuotes = "\"\\$`"
	specialUnquoted       = specialInDoubleQuotes + " '|&;()<>*?[]{}~#!"
)

// spell writes more of the last word, so that the shell reads it back as it is.
func (c unfinishedCommand) spell(text string) string {
	special := specialUnquoted
	switch c.quote {
	case '\'':
		return strings.ReplaceAll(text, "'", `'\''`)
	case '"':
		special = specialInDoubleQuotes
	}
	var spelled strings.Builder
	for _, r := range text {
		if strings.ContainsRune(special, r) {
			spelled.WriteByte('\\')
		}
		spelled.WriteRune(r)
	}
	return spelled.String()
}

func printable(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) })
}
