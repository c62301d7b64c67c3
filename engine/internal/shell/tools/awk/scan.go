package awk

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxDepth keeps the parser, and the functions that it builds, within the JavaScript stack.
const maxDepth = 200

var (
	gap       = regexp.MustCompile(`^(?:[ \t\r]|\\\n|#[^\n]*)*`)
	tokenForm = regexp.MustCompile(`(?s)^(?:[A-Za-z_]\w*|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|"(?:[^"\\\n]|\\.)*"|` +
		`\+\+|--|&&|\|\||>>|!~|[-+*/%^<>=!]=|.|)`)
	regexpForm = regexp.MustCompile(`^/((?:\[\^?\]?(?:\[:\w+:\]|[^\]\n])*\]|[^/\\\n]|\\.)*)/`)
	nameForm   = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	escapeForm = regexp.MustCompile(`(?s)\\(?:[0-7]{1,3}|.)`)
)

// problem is a panic that ends the parse or the run of a program.
type problem struct {
	error
	// refused is true unless the real awk would fail there too.
	refused bool
}

func refuse(format string, args ...any) { panic(problem{fmt.Errorf(format, args...), true}) }

// scanner cuts a program into tokens.
type scanner struct {
	// rest is the program from the present token on. The token is "" at the end.
	rest, token string
	depth       int
}

func (s *scanner) skip(bytes int) {
	s.rest = s.rest[bytes:]
	s.rest = s.rest[len(gap.FindString(s.rest)):]
	s.token = tokenForm.FindString(s.rest)
}

func (s *scanner) next() string {
	token := s.token
	s.skip(len(token))
	return token
}

func (s *scanner) at(tokens ...string) bool { return slices.Contains(tokens, s.token) }

func (s *scanner) accept(tokens ...string) bool {
	found := s.at(tokens...)
	if found {
		s.next()
	}
	return found
}

func (s *scanner) acceptAll(tokens ...string) {
	for s.at(tokens...) {
		s.next()
	}
}

func (s *scanner) expect(token string) {
	if !s.accept(token) {
		s.unexpected()
	}
}

func (s *scanner) unexpected() {
	switch s.token {
	case "":
		refuse("syntax error at the end of the program")
	case "function", "func", "return", "getline", "nextfile", "|":
		refuse("%s is not supported", s.token)
	default:
		refuse("syntax error at or near %q", s.token)
	}
}

// deepen counts a level of nesting. A chain of operators nests too, so a caller that reads one in a loop
// counts each, and restores the depth when it is done.
func (s *scanner) deepen() {
	s.depth++
	if s.depth > maxDepth {
		refuse("the program is nested too deeply: the limit is %d levels", maxDepth)
	}
}

func (s *scanner) restore(depth int) { s.depth = depth }

// unescape keeps the backslash of an escape that it does not know, since the text may be used as a pattern.
func unescape(source string) string {
	return escapeForm.ReplaceAllStringFunc(source, func(escape string) string {
		if code, err := strconv.ParseUint(escape[1:], 8, 8); err == nil {
			return string([]byte{byte(code)})
		}
		if at := strings.Index(`abfnrtv"/\`, escape[1:]); at >= 0 && len(escape) == 2 {
			return "\a\b\f\n\r\t\v\"/\\"[at : at+1]
		}
		return escape
	})
}
