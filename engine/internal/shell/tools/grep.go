package tools

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/shell/pattern"
)

// search is a run of grep.
type search struct {
	*shell.Process
	patterns                                                []string
	extended, fixed, perl, ignoreCase, wholeWord, wholeLine bool
	invert, count, only, quiet, number                      bool
	named, unnamed, matching, lacking, silent, recursive    bool
	limit, before, after                                    int

	pattern                  *pattern.Pattern
	printed, found, troubled bool
}

// acceptColor takes --color, which changes nothing: there is no colour, as in a pipe.
func acceptColor(flags *pflag.FlagSet) {
	for _, name := range []string{"color", "colour"} {
		flags.String(name, "", "accepted; there is no colour")
		flags.Lookup(name).NoOptDefVal = "auto"
	}
}

func (s *search) flags() *pflag.FlagSet {
	flags := newFlags()
	flags.StringArrayVarP(&s.patterns, "regexp", "e", nil, "a pattern")
	flags.BoolVarP(&s.extended, "extended-regexp", "E", s.Args[0] == "egrep", "extended syntax")
	flags.BoolVarP(&s.fixed, "fixed-strings", "F", s.Args[0] == "fgrep", "plain text")
	flags.BoolVarP(&s.perl, "perl-regexp", "P", false, "Perl's syntax, without lookahead")
	flags.BoolVarP(&s.ignoreCase, "ignore-case", "i", false, "ignore case")
	flags.BoolVarP(&s.wholeWord, "word-regexp", "w", false, "match whole words")
	flags.BoolVarP(&s.wholeLine, "line-regexp", "x", false, "match whole lines")
	flags.BoolVarP(&s.invert, "invert-match", "v", false, "select the other lines")
	flags.BoolVarP(&s.count, "count", "c", false, "print a count")
	flags.BoolVarP(&s.only, "only-matching", "o", false, "print only what matched")
	flags.BoolVarP(&s.quiet, "quiet", "q", false, "print nothing")
	flags.BoolVarP(&s.number, "line-number", "n", false, "print line numbers")
	flags.BoolVarP(&s.named, "with-filename", "H", false, "print the file's name")
	flags.BoolVarP(&s.unnamed, "no-filename", "h", false, "never print the file's name")
	flags.BoolVarP(&s.matching, "files-with-matches", "l", false, "print only the names of files that match")
	flags.BoolVarP(&s.lacking, "files-without-match", "L", false, "print only the names of the other files")
	flags.BoolVarP(&s.silent, "no-messages", "s", false, "say nothing of missing files")
	flags.BoolVarP(&s.recursive, "recursive", "r", false, "search folders")
	flags.BoolVarP(&s.recursive, "dereference-recursive", "R", false, "the same as -r")
	flags.IntVarP(&s.limit, "max-count", "m", -1, "stop after this many lines")
	flags.IntVarP(&s.after, "after-context", "A", -1, "also print this many lines after")
	flags.IntVarP(&s.before, "before-context", "B", -1, "also print this many lines before")
	flags.BoolP("text", "a", true, "take every file for text, as always")
	flags.Bool("line-buffered", true, "print each line at once, as always")
	acceptColor(flags)
	return flags
}

func grep(p *shell.Process) int {
	s := search{Process: p}
	flags := s.flags()
	context := flags.IntP("context", "C", -1, "also print this many lines before and after")
	if !p.ParseFlags(flags, p.Args[1:]) {
		return shell.StatusUsage
	}
	if s.before < 0 {
		s.before = *context
	}
	if s.after < 0 {
		s.after = *context
	}
	files := flags.Args()
	if len(s.patterns) == 0 {
		if len(files) == 0 {
			return p.Fail(shell.StatusUsage, "usage: grep [OPTION...] PATTERN [FILE...]")
		}
		s.patterns, files = files[:1], files[1:]
	}
	if err := s.compile(); err != nil {
		return p.Refuse(shell.StatusUsage, "%v", err)
	}
	s.named = s.named || len(files) > 1
	if s.recursive && len(files) == 0 {
		s.named, files = true, list(p, ".")
	} else {
		files = orStandardInput(files)
	}
	for _, file := range files {
		s.visit(file)
	}
	switch {
	case s.troubled && (!s.quiet || !s.found):
		return shell.StatusUsage
	case s.found:
		return 0
	default:
		return 1
	}
}

func (s *search) visit(file string) {
	if s.quiet && s.found {
		return
	}
	if s.recursive && s.Files.IsDirectory(file) {
		s.named = true
		for _, name := range list(s.Process, file) {
			s.visit(below(file, name))
		}
		return
	}
	input, err := s.Open(file)
	if err != nil {
		s.troubled = true
		if !s.silent {
			s.Fail(0, "%s: %v", file, err)
		}
		return
	}
	if file == "-" {
		file = "(standard input)"
	}
	selected := s.scan(file, input)
	s.found = s.found || selected > 0
	switch {
	case s.quiet:
	case s.matching || s.lacking:
		if s.matching == (selected > 0) {
			s.Printf("%s\n", file)
		}
	case s.count && s.named && !s.unnamed:
		s.Printf("%s:%d\n", file, selected)
	case s.count:
		s.Printf("%d\n", selected)
	}
}

// scan prints the lines of one file that are selected, with those around them, and counts the former.
func (s *search) scan(file string, input shell.Input) (selected int) {
	firstIsEnough := s.quiet || s.matching || s.lacking
	var earlier []string
	held, showUntil, lastShown := 0, 0, -1
	show := func(number int, mark, line string) {
		if s.printed && number != lastShown+1 && max(s.before, s.after) >= 0 {
			s.Printf("--\n")
		}
		s.printed, lastShown = true, number
		s.print(file, number, mark, line)
	}
	for number := 1; selected != s.limit || number <= showUntil; number++ {
		line := readLine(s.Process, input)
		if line == "" {
			break
		}
		line = strings.TrimSuffix(line, "\n")
		switch chosen := selected != s.limit && s.pattern.Matches(line) != s.invert; {
		case chosen && firstIsEnough:
			return 1
		case chosen && s.count:
			selected++
		case chosen:
			selected++
			for i, text := range earlier {
				show(number-len(earlier)+i, "-", text)
			}
			show(number, ":", line)
			earlier, held, showUntil = nil, 0, number+s.after
		case number <= showUntil:
			show(number, "-", line)
		case s.before > 0:
			earlier, held = append(earlier, line), held+len(line)
			if len(earlier) > s.before {
				earlier, held = earlier[1:], held-len(earlier[0])
			}
			s.Hold(held)
		}
	}
	return selected
}

func (s *search) print(file string, number int, mark, line string) {
	prefix := ""
	if s.named && !s.unnamed {
		prefix = file + mark
	}
	if s.number {
		prefix += strconv.Itoa(number) + mark
	}
	if !s.only {
		s.Printf("%s%s\n", prefix, line)
		return
	}
	for match := range s.pattern.All(line) {
		from := match[0]
		if kept := s.pattern.Group("kept"); kept > 0 {
			from = max(from, match[2*kept])
		}
		if from < match[1] {
			s.Printf("%s%s\n", prefix, line[from:match[1]])
		}
	}
}

var (
	leadingLookbehind = regexp.MustCompile(`^\(\?<=((?:[^()\\]|\\.)*)\)`)
	keepMark          = regexp.MustCompile(`\\.`)
)

// fromPerl rewrites \K, and a lookbehind at the start, which is how people cut a value out of a line.
// Each becomes an empty group that marks where the printed part begins.
func fromPerl(text string) string {
	text = leadingLookbehind.ReplaceAllString(text, `(?:$1)\K`)
	return keepMark.ReplaceAllStringFunc(text, func(escape string) string {
		if escape != `\K` {
			return escape
		}
		return `(?P<kept>)`
	})
}

func (s *search) compile() (err error) {
	choices := strings.Split(strings.Join(s.patterns, "\n"), "\n")
	for i, text := range choices {
		switch {
		case s.fixed:
			choices[i] = regexp.QuoteMeta(text)
		case s.perl:
			choices[i] = fromPerl(text)
		default:
			choices[i] = pattern.FromPOSIX(text, s.extended)
		}
	}
	joined := "(?:" + strings.Join(choices, "|") + ")"
	if s.wholeLine {
		joined = "^" + joined + "$"
	} else if s.wholeWord {
		joined = `\b` + joined + `\b`
	}
	if s.ignoreCase {
		joined = "(?i)" + joined
	}
	if s.perl {
		s.pattern, err = pattern.Compile(s.Process, joined)
	} else {
		s.pattern, err = pattern.CompileLongest(s.Process, joined)
	}
	return err
}
