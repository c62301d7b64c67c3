package tools

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/shell/pattern"
)

// sedCommand is one command of a script. A block is a "{" that jumps past its "}" when it does not apply.
type sedCommand struct {
	from, to *sedAddress
	negated  bool
	name     byte
	// text is what a, i and c print, a label, or the replacement of s.
	text string
	// jump is where a block ends, or a branch goes.
	jump int
	// number is the status of q, or the first match that s replaces.
	number        int
	pattern       *pattern.Pattern
	global, print bool
	replacer      *strings.Replacer

	// inRange is true between the two addresses, and rangeStart is the line at which that began.
	inRange    bool
	rangeStart int
}

// sedAddress is a line number, first~step, +count, $ or a pattern.
type sedAddress struct {
	line, step     int
	relative, last bool
	pattern        *pattern.Pattern
}

type sedParser struct {
	process  *shell.Process
	rest     string
	extended bool
	// latest is what an empty pattern stands for.
	latest *pattern.Pattern
}

var (
	sedGap         = regexp.MustCompile(`^(?:[\s;]|#[^\n]*)*`)
	sedLineAddress = regexp.MustCompile(`^(\+)?(\d{1,9})(?:~(\d{1,9}))?`)
	sedLabel       = regexp.MustCompile(`^[ \t]*([^\s;}]*)`)
	sedNumber      = regexp.MustCompile(`^[ \t]*(\d{0,9})`)
	sedFlags       = regexp.MustCompile(`^(?:[gpiI]|\d{1,9}\b|\d{1,9}[gpiI])*`)
	sedText        = regexp.MustCompile(`(?s)^[ \t]*(?:\\\n|\\)?((?:[^\\\n]|\\.?)*)`)
	sedReference   = regexp.MustCompile(`(?s)\\.|&`)
)

func (s *sedParser) take(form *regexp.Regexp) []string {
	parts := form.FindStringSubmatch(s.rest)
	if parts != nil {
		s.rest = s.rest[len(parts[0]):]
	}
	return parts
}

func (s *sedParser) accept(prefix string) (found bool) {
	s.rest, found = strings.CutPrefix(strings.TrimLeft(s.rest, " \t"), prefix)
	return found
}

func (s *sedParser) script() ([]*sedCommand, error) {
	var commands, open []*sedCommand
	labels := map[string]int{}
	for s.take(sedGap); s.rest != ""; s.take(sedGap) {
		c, err := s.command()
		if err != nil {
			return nil, err
		}
		switch c.name {
		case '{':
			open = append(open, c)
		case '}':
			if len(open) == 0 {
				return nil, errors.New("unexpected `}'")
			}
			open[len(open)-1].jump = len(commands)
			open = open[:len(open)-1]
		case ':':
			labels[c.text] = len(commands)
		}
		commands = append(commands, c)
	}
	if len(open) > 0 {
		return nil, errors.New("unmatched `{'")
	}
	labels[""] = len(commands)
	for _, c := range commands {
		if strings.IndexByte("btT", c.name) >= 0 {
			target, found := labels[c.text]
			if !found {
				return nil, fmt.Errorf("can't find label for jump to `%s'", c.text)
			}
			c.jump = target
		}
	}
	return commands, nil
}

func (s *sedParser) command() (c *sedCommand, err error) {
	c = &sedCommand{}
	c.from, err = s.address()
	if err == nil && c.from != nil && s.accept(",") {
		c.to, err = s.address()
		if err == nil && c.to == nil {
			err = errors.New("unexpected `,'")
		}
		// 0,/pattern/ is a range that has begun before the first line.
		c.inRange = *c.from == sedAddress{}
	}
	if err != nil {
		return nil, err
	}
	c.negated = s.accept("!")
	s.rest = strings.TrimLeft(s.rest, " \t")
	if s.rest == "" {
		return nil, errors.New("missing command")
	}
	c.name, s.rest = s.rest[0], s.rest[1:]
	switch c.name {
	case '{':
		return c, nil
	case '}', '=', 'd', 'D', 'p', 'P', 'n', 'N', 'g', 'G', 'h', 'H', 'x', 'z':
	case ':', 'b', 't', 'T':
		c.text = s.take(sedLabel)[1]
	case 'q', 'Q':
		c.number, _ = strconv.Atoi(s.take(sedNumber)[1]) // No number is 0.
	case 'a', 'i', 'c':
		c.text = unescape(s.take(sedText)[1])
		if c.text == "" {
			err = errors.New("expected \\ after `a', `c' or `i'")
		}
	case 's':
		err = s.substitution(c)
	case 'y':
		err = s.transliteration(c)
	case 'e', 'F', 'l', 'r', 'R', 'v', 'w', 'W':
		err = fmt.Errorf("the command `%c' is not supported", c.name)
	default:
		err = fmt.Errorf("unknown command: `%c'", c.name)
	}
	s.rest = strings.TrimLeft(s.rest, " \t")
	if err == nil && s.rest != "" && strings.IndexByte(";\n}#", s.rest[0]) < 0 {
		err = errors.New("extra characters after command")
		if c.name == 's' {
			err = errors.New("unknown option to `s'")
		}
	}
	return c, err
}

func (s *sedParser) address() (*sedAddress, error) {
	if s.accept("$") {
		return &sedAddress{last: true}, nil
	}
	if parts := s.take(sedLineAddress); parts != nil {
		line, _ := strconv.Atoi(parts[2]) // They are digits.
		step, _ := strconv.Atoi(parts[3])
		return &sedAddress{line: line, step: step, relative: parts[1] != ""}, nil
	}
	if !strings.HasPrefix(s.rest, "/") && !s.accept(`\`) {
		return nil, nil
	}
	parts, ok := s.delimited(1, true)
	if !ok {
		return nil, errors.New("unterminated address regex")
	}
	compiled, err := s.compile(parts[0], s.accept("I"))
	return &sedAddress{pattern: compiled}, err
}

// delimited reads parts that each end in the character that comes first. If the first part is a pattern,
// that character is plain text between its brackets.
func (s *sedParser) delimited(count int, startsWithPattern bool) (parts []string, ok bool) {
	if s.rest == "" {
		return nil, false
	}
	delimiter := s.rest[:1]
	var part strings.Builder
	for rest := s.rest[1:]; rest != ""; {
		token := rest[:1]
		if token == `\` && len(rest) > 1 {
			token = rest[:2]
		} else if token == "[" && startsWithPattern && len(parts) == 0 {
			token = pattern.Bracket(rest)
		}
		rest = rest[len(token):]
		switch {
		case token == delimiter:
			parts = append(parts, part.String())
			part.Reset()
		case token == `\`+delimiter && delimiter != "&":
			part.WriteString(delimiter)
		case token[0] == '[':
			part.WriteString(strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\r`, "\r").Replace(token))
		default:
			part.WriteString(token)
		}
		if len(parts) == count {
			s.rest = rest
			return parts, true
		}
	}
	s.rest = ""
	return nil, false
}

func (s *sedParser) compile(text string, ignoreCase bool) (*pattern.Pattern, error) {
	if text == "" {
		if s.latest == nil {
			return nil, errors.New("no previous regular expression")
		}
		return s.latest, nil
	}
	mode := "(?s)"
	if ignoreCase {
		mode = "(?si)"
	}
	var err error
	s.latest, err = pattern.CompileLongest(s.process, mode+pattern.FromPOSIX(text, s.extended))
	return s.latest, err
}

func (s *sedParser) substitution(c *sedCommand) (err error) {
	parts, ok := s.delimited(2, true)
	if !ok {
		return errors.New("unterminated `s' command")
	}
	flags := s.take(sedFlags)[0]
	c.text, c.global, c.print = parts[1], strings.Contains(flags, "g"), strings.Contains(flags, "p")
	c.number, _ = strconv.Atoi(strings.Trim(flags, "gpiI")) // No number is the first match.
	c.pattern, err = s.compile(parts[0], strings.ContainsAny(flags, "iI"))
	if err != nil {
		return err
	}
	for _, reference := range sedReference.FindAllString(c.text, -1) {
		if group, err := strconv.Atoi(reference[1:]); err == nil && group > c.pattern.Groups() {
			return fmt.Errorf("invalid reference %s on `s' command's RHS", reference)
		}
	}
	return nil
}

func (s *sedParser) transliteration(c *sedCommand) error {
	parts, ok := s.delimited(2, false)
	if !ok {
		return errors.New("unterminated `y' command")
	}
	from, to := []rune(unescape(parts[0])), []rune(unescape(parts[1]))
	if len(from) != len(to) {
		return errors.New("strings for `y' command are different lengths")
	}
	var pairs []string
	for i := range from {
		pairs = append(pairs, string(from[i]), string(to[i]))
	}
	c.replacer = strings.NewReplacer(pairs...)
	return nil
}

func unescape(text string) string {
	var out []byte
	for text != "" {
		var c byte
		c, text = cutCharacter(text)
		out = append(out, c)
	}
	return string(out)
}
