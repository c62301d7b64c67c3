// Package pattern is regular expressions whose size is limited and whose matches are counted as work.
package pattern

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"
)

// MaxSize bounds a regular expression's bytes, and its states once repeats are spelled out. It also bounds
// the bytes of a program of awk, sed or jq.
const MaxSize = 20_000

// ErrSize is the error for an expression past MaxSize.
var ErrSize = fmt.Errorf("the regular expression is over the limit of %d bytes or states", MaxSize)

// itemSteps is the work of compiling one state, or of starting one search.
const itemSteps = 50

// Meter counts work that is about to be done.
type Meter interface {
	Spend(steps int)
}

// Pattern is a regular expression that charges a meter for its matches.
type Pattern struct {
	meter  Meter
	regexp *regexp.Regexp
	// resumed is the expression after any one character. It lets a search go on in the middle of a text,
	// where ^ must not match and \b must see what came before.
	resumed *regexp.Regexp
	longest bool
	size    int
}

// Compile reads Go's syntax. Of several matches at one place the first alternative wins, as in Perl.
func Compile(meter Meter, text string) (*Pattern, error) {
	if len(text) > MaxSize {
		return nil, ErrSize
	}
	tree, err := syntax.Parse(text, syntax.Perl)
	if err != nil {
		return nil, err
	}
	size := states(tree)
	if size > MaxSize {
		return nil, ErrSize
	}
	meter.Spend(itemSteps * size)
	compiled, err := regexp.Compile(text)
	return &Pattern{meter: meter, regexp: compiled, size: size}, err
}

// CompileLongest is Compile, but the longest match wins, as in POSIX.
func CompileLongest(meter Meter, text string) (*Pattern, error) {
	compiled, err := Compile(meter, text)
	if err == nil {
		compiled.longest = true
		compiled.regexp.Longest()
	}
	return compiled, err
}

func states(tree *syntax.Regexp) int {
	size := 1
	if tree.Op == syntax.OpLiteral {
		size = len(tree.Rune)
	}
	for _, sub := range tree.Sub {
		size += states(sub) * max(tree.Min, tree.Max, 1)
	}
	return size
}

// Groups is the number of groups that capture.
func (e *Pattern) Groups() int { return e.regexp.NumSubexp() }

// Group is the number of the group that has a name, or -1.
func (e *Pattern) Group(name string) int { return e.regexp.SubexpIndex(name) }

// Matches reports whether the text has a match.
func (e *Pattern) Matches(text string) bool {
	e.meter.Spend(len(text) * e.size)
	return e.regexp.MatchString(text)
}

// All yields the offsets of each match and its groups, as regexp's FindAllStringSubmatchIndex gives them.
// That call can take the square of the text's length, so here each search is charged for what it reads.
func (e *Pattern) All(text string) func(yield func([]int) bool) {
	return func(yield func([]int) bool) {
		e.meter.Spend(len(text) * e.size)
		match, lastEnd := e.regexp.FindStringSubmatchIndex(text), -1
		for match != nil {
			// An empty match right after another does not count.
			if match[1] != lastEnd && !yield(match) {
				return
			}
			lastEnd = match[1]
			from := match[1]
			if match[0] == match[1] {
				if from == len(text) {
					return
				}
				_, width := utf8.DecodeRuneInString(text[from:])
				from += width
			}
			match = e.findFrom(text, from)
		}
	}
}

func (e *Pattern) findFrom(text string, from int) []int {
	if e.resumed == nil {
		resumed, err := regexp.Compile(`(?s:.)(` + e.regexp.String() + `)`)
		if err != nil { // Only an expression that ends in an open \Q gets here.
			resumed = regexp.MustCompile(`(?s:.)(` + e.regexp.String() + `\E)`)
		}
		if e.longest {
			resumed.Longest()
		}
		e.resumed = resumed
	}
	_, width := utf8.DecodeLastRuneInString(text[:from])
	start := from - width
	reader := strings.NewReader(text[start:])
	match := e.resumed.FindReaderSubmatchIndex(reader)
	e.meter.Spend(itemSteps + (len(text)-start-reader.Len())*e.size)
	if match == nil {
		return nil
	}
	for i := range match {
		if match[i] >= 0 {
			match[i] += start
		}
	}
	return match[2:]
}

var posixToken = regexp.MustCompile(`(?s)\[\^?\]?(?:\[:\w+:\]|[^\]])*\]|\\?.`)

// FromPOSIX turns a POSIX pattern into Go's syntax. In a basic one, (){}|+? are operators only after a
// backslash, and ^ * $ only where they can be.
func FromPOSIX(text string, extended bool) string {
	if len(text) > MaxSize {
		return text
	}
	tokens := posixToken.FindAllString(text, -1)
	var out strings.Builder
	previous := "("
	for i, token := range tokens {
		opens := previous == "(" || previous == "|"
		closes := i+1 == len(tokens) || tokens[i+1] == `\)` || tokens[i+1] == `\|`
		switch {
		case token == `\<` || token == `\>`:
			token = `\b`
		case token[0] == '[':
			token = strings.ReplaceAll(token, `\`, `\\`)
		case token == "*" && (opens || previous == "^"):
			token = `\*`
		case extended:
		case token == "^" && !opens, token == "$" && !closes, len(token) == 1 && strings.Contains("(){}|+?", token):
			token = `\` + token
		case len(token) == 2 && token[0] == '\\' && strings.Contains("(){}|+?", token[1:]):
			token = token[1:]
		}
		out.WriteString(token)
		previous = token
	}
	return out.String()
}

// Bracket returns the bracket expression with which a text starts, or only its "[" if that is never closed.
func Bracket(text string) string { return posixToken.FindString(text) }
