package tools

import (
	"regexp"
	"strconv"
	"strings"

	"raftarium/engine/internal/shell"
)

type grepOptions struct {
	patterns                                          []string
	extended, fixed, ignoreCase, wholeWord, wholeLine bool
	invert, count, only, quiet, number                bool
	limit, after                                      int
}

func grep(p *shell.Process) int {
	var o grepOptions
	flags := newFlags()
	flags.StringArrayVarP(&o.patterns, "regexp", "e", nil, "a pattern")
	flags.BoolVarP(&o.extended, "extended-regexp", "E", false, "extended syntax")
	flags.BoolVarP(&o.fixed, "fixed-strings", "F", false, "plain text")
	flags.BoolVarP(&o.ignoreCase, "ignore-case", "i", false, "ignore case")
	flags.BoolVarP(&o.wholeWord, "word-regexp", "w", false, "match whole words")
	flags.BoolVarP(&o.wholeLine, "line-regexp", "x", false, "match whole lines")
	flags.BoolVarP(&o.invert, "invert-match", "v", false, "select the other lines")
	flags.BoolVarP(&o.count, "count", "c", false, "print a count")
	flags.BoolVarP(&o.only, "only-matching", "o", false, "print only what matched")
	flags.BoolVarP(&o.quiet, "quiet", "q", false, "print nothing")
	flags.BoolVarP(&o.number, "line-number", "n", false, "print line numbers")
	flags.IntVarP(&o.limit, "max-count", "m", -1, "stop after this many lines")
	flags.IntVarP(&o.after, "after-context", "A", 0, "also print this many lines after")
	if !parse(p, flags, p.Args[1:]) {
		return shell.StatusUsage
	}
	files := flags.Args()
	if len(o.patterns) == 0 {
		if len(files) == 0 {
			return p.Fail(shell.StatusUsage, "usage: grep [OPTION...] PATTERN [FILE...]")
		}
		o.patterns, files = files[:1], files[1:]
	}
	pattern, err := o.compile()
	if err != nil {
		return p.Refuse(shell.StatusUsage, "%v", err)
	}
	p.Spend(shell.ItemSteps * pattern.size)
	if len(files) == 0 {
		files = []string{"-"}
	}
	status := 1
	for _, file := range files {
		name := ""
		if len(files) > 1 {
			name = file + ":"
		}
		selected, readStatus := o.search(p, pattern, file, name)
		if readStatus != 0 {
			status = shell.StatusUsage
		} else if selected > 0 && status == 1 {
			status = 0
		}
	}
	return status
}

func (o *grepOptions) search(p *shell.Process, pattern expression, file, name string) (selected, status int) {
	number, lastSelected := 0, 0
	show := func(mark, text string) {
		prefix := name
		if o.number {
			prefix += strconv.Itoa(number) + mark
		}
		if !o.count && !o.quiet {
			p.Printf("%s%s\n", prefix, text)
		}
	}
	status = eachLine(p, []string{file}, func(line string) bool {
		line, number = strings.TrimSuffix(line, "\n"), number+1
		p.Spend(pattern.cost(line))
		switch {
		case selected == o.limit || pattern.MatchString(line) == o.invert:
			if selected > 0 && number <= lastSelected+o.after {
				show("-", line)
			}
			return selected != o.limit || number < lastSelected+o.after
		case o.only:
			for _, match := range pattern.FindAllString(line, -1) {
				if match != "" {
					show(":", match)
				}
			}
		default:
			if o.after > 0 && selected > 0 && number > lastSelected+o.after+1 && !o.count && !o.quiet {
				p.Printf("--\n")
			}
			show(":", line)
		}
		selected, lastSelected = selected+1, number
		return !o.quiet && (selected != o.limit || o.after > 0)
	})
	if o.count && !o.quiet && status == 0 {
		p.Printf("%s%d\n", name, selected)
	}
	return selected, status
}

func (o *grepOptions) compile() (expression, error) {
	var choices []string
	for _, pattern := range strings.Split(strings.Join(o.patterns, "\n"), "\n") {
		if o.fixed {
			choices = append(choices, regexp.QuoteMeta(pattern))
		} else {
			choices = append(choices, translate(pattern, o.extended))
		}
	}
	joined := "(?:" + strings.Join(choices, "|") + ")"
	if o.wholeLine {
		joined = "^" + joined + "$"
	} else if o.wholeWord {
		joined = `\b` + joined + `\b`
	}
	if o.ignoreCase {
		joined = "(?i)" + joined
	}
	pattern, err := compileExpression(joined)
	if err == nil {
		pattern.Longest()
	}
	return pattern, err
}

var patternToken = regexp.MustCompile(`\[\^?\]?(?:\[:\w+:\]|[^\]])*\]|\\.|^\*|[(){}|+?]`)

// translate turns a POSIX pattern into Go's syntax. In a basic one, (){}|+? are operators only
// after a backslash.
func translate(pattern string, extended bool) string {
	return patternToken.ReplaceAllStringFunc(pattern, func(token string) string {
		switch {
		case token == `\<` || token == `\>`:
			return `\b`
		case token[0] == '[':
			return strings.ReplaceAll(token, `\`, `\\`)
		case token == "*":
			return `\*`
		case extended:
			return token
		case len(token) == 1:
			return `\` + token
		case strings.Contains("(){}|+?", token[1:]):
			return token[1:]
		default:
			return token
		}
	})
}
