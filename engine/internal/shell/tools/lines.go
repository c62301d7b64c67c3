package tools

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"raftarium/engine/internal/shell"
)

var (
	leadingNumber = regexp.MustCompile(`^\s*-?\d*\.?\d+`)
	blankField    = regexp.MustCompile(`\s*\S+`)
)

func wc(p *shell.Process) (status int) {
	flags := newFlags()
	wanted := []*bool{
		flags.BoolP("lines", "l", false, "count lines"),
		flags.BoolP("words", "w", false, "count words"),
		flags.BoolP("bytes", "c", false, "count bytes"),
	}
	if !p.ParseFlags(flags, p.Args[1:]) {
		return shell.StatusUsage
	}
	if flags.NArg() > 1 {
		return p.Refuse(shell.StatusUsage, "only one file at a time is supported")
	}
	lines, status := allLines(p, flags.Args())
	if status != 0 {
		return status
	}
	all, width := strings.Join(lines, ""), 7
	if flags.NFlag() == 1 {
		width = 0
	} else if flags.NArg() == 1 {
		width = len(strconv.Itoa(len(all)))
	}
	var columns []string
	for i, count := range []int{strings.Count(all, "\n"), len(strings.Fields(all)), len(all)} {
		if *wanted[i] || flags.NFlag() == 0 {
			columns = append(columns, fmt.Sprintf("%*d", width, count))
		}
	}
	p.Printf("%s\n", strings.Join(append(columns, flags.Args()...), " "))
	return 0
}

// span is a range of positions, counted from 1.
type span struct{ from, to int }

// parseSpan reads N, N<separator>, <separator>M or N<separator>M.
func parseSpan(text, separator string) (span, bool) {
	low, high, ranged := strings.Cut(text, separator)
	if !ranged {
		high = low
	}
	from, fromErr := strconv.Atoi(cmp.Or(low, "1"))
	to, toErr := strconv.Atoi(cmp.Or(high, strconv.Itoa(math.MaxInt32)))
	return span{from, to}, fromErr == nil && toErr == nil && from >= 1 && from <= to && low+high != ""
}

func pick(items []string, spans ...span) []string {
	var picked []string
	for i, item := range items {
		if slices.ContainsFunc(spans, func(s span) bool { return s.from <= i+1 && i+1 <= s.to }) {
			picked = append(picked, item)
		}
	}
	return picked
}

func cut(p *shell.Process) int {
	flags := newFlags()
	delimiter := flags.StringP("delimiter", "d", "\t", "what separates fields")
	fields := flags.StringP("fields", "f", "", "fields to keep")
	characters := flags.StringP("characters", "c", "", "characters to keep")
	delimitedOnly := flags.BoolP("only-delimited", "s", false, "leave out lines with no delimiter")
	if !p.ParseFlags(flags, p.Args[1:]) {
		return shell.StatusUsage
	}
	if (*fields == "") == (*characters == "") {
		return p.Refuse(1, "you must specify a list of either characters or fields")
	}
	if len(*delimiter) != 1 {
		return p.Refuse(1, "the delimiter must be a single character")
	}
	var spans []span
	for item := range strings.SplitSeq(*fields+*characters, ",") {
		s, ok := parseSpan(item, "-")
		if !ok {
			return p.Refuse(1, "invalid position %q; they are numbered from 1", item)
		}
		spans = append(spans, s)
	}
	if *characters != "" {
		*delimiter = ""
	}
	return mapLines(p, flags.Args(), func(line string) (string, bool) {
		p.Spend(len(line) * len(spans))
		if !strings.Contains(line, *delimiter) {
			return line, !*delimitedOnly
		}
		return strings.Join(pick(strings.Split(line, *delimiter), spans...), *delimiter), true
	})
}

func sortLines(p *shell.Process) int {
	flags := newFlags()
	numeric := flags.BoolP("numeric-sort", "n", false, "compare as numbers")
	reverse := flags.BoolP("reverse", "r", false, "largest first")
	unique := flags.BoolP("unique", "u", false, "leave out repeats")
	separator := flags.StringP("field-separator", "t", "", "what separates fields")
	keyText := flags.StringP("key", "k", "1", "the fields to compare, as N or N,M")
	if !p.ParseFlags(flags, p.Args[1:]) {
		return shell.StatusUsage
	}
	if !strings.Contains(*keyText, ",") {
		*keyText += ","
	}
	key, ok := parseSpan(*keyText, ",")
	if !ok {
		return p.Refuse(shell.StatusUsage, "only keys of the form N or N,M are supported")
	}
	keyOf := func(line string) string {
		switch {
		case !flags.Changed("key"):
			return line
		case *separator == "":
			return strings.Join(pick(blankField.FindAllString(line, -1), key), "")
		default:
			return strings.Join(pick(strings.Split(line, *separator), key), *separator)
		}
	}
	byKey := func(a, b string) int {
		if *numeric || flags.Changed("key") {
			p.Spend(2*shell.ItemSteps + 8*(len(a)+len(b)))
		}
		if *numeric {
			return cmp.Compare(numberAtStart(keyOf(a)), numberAtStart(keyOf(b)))
		}
		return strings.Compare(keyOf(a), keyOf(b))
	}
	lines, status := allLines(p, flags.Args())
	for i := range lines {
		lines[i] = strings.TrimSuffix(lines[i], "\n")
	}
	slices.SortFunc(lines, func(a, b string) int { return cmp.Or(byKey(a, b), strings.Compare(a, b)) })
	if *unique {
		lines = slices.CompactFunc(lines, func(a, b string) bool { return byKey(a, b) == 0 })
	}
	if *reverse {
		slices.Reverse(lines)
	}
	for _, line := range lines {
		p.Printf("%s\n", line)
	}
	return status
}

func numberAtStart(text string) float64 {
	number, _ := strconv.ParseFloat(strings.TrimSpace(leadingNumber.FindString(text)), 64) // no number counts as 0
	return number
}

func uniq(p *shell.Process) int {
	flags := newFlags()
	counted := flags.BoolP("count", "c", false, "print how often each line came")
	repeated := flags.BoolP("repeated", "d", false, "print only lines that repeat")
	single := flags.BoolP("unique", "u", false, "print only lines that do not")
	ignoreCase := flags.BoolP("ignore-case", "i", false, "ignore case")
	if !p.ParseFlags(flags, p.Args[1:]) {
		return shell.StatusUsage
	}
	if flags.NArg() > 1 {
		return p.Refuse(shell.StatusUsage, "a file for the output is not supported; use >")
	}
	// With no option that needs the count, a line is printed when it comes, which keeps up with a watch.
	atOnce := !*counted && !*repeated && !*single
	last, count := "", 0
	flush := func() {
		switch {
		case atOnce, count == 0, count == 1 && *repeated, count > 1 && *single:
		case *counted:
			p.Printf("%7d %s\n", count, last)
		default:
			p.Printf("%s\n", last)
		}
	}
	status := mapLines(p, flags.Args(), func(line string) (string, bool) {
		if count > 0 && (line == last || *ignoreCase && strings.EqualFold(line, last)) {
			count++
			return "", false
		}
		flush()
		last, count = line, 1
		return line, atOnce
	})
	flush()
	return status
}

// paste has only -s, with which a list of endpoints becomes one line.
func paste(p *shell.Process) (status int) {
	flags := newFlags()
	serial := flags.BoolP("serial", "s", false, "join all the lines of each file")
	listed := flags.StringP("delimiters", "d", "\t", "the characters to put between lines, in turn")
	if !p.ParseFlags(flags, p.Args[1:]) {
		return shell.StatusUsage
	}
	if !*serial {
		return p.Refuse(shell.StatusUsage, "only -s is supported")
	}
	delimiters := unescape(*listed)
	for _, name := range orStandardInput(flags.Args()) {
		count := 0
		failed := eachLine(p, []string{name}, func(line string) bool {
			if count > 0 && delimiters != "" {
				at := (count - 1) % len(delimiters)
				p.Printf("%s", strings.Trim(delimiters[at:at+1], "\x00"))
			}
			count++
			p.Printf("%s", strings.TrimSuffix(line, "\n"))
			return true
		})
		if failed == 0 {
			p.Printf("\n")
		}
		status = max(status, failed)
	}
	return status
}
