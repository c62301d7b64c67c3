package systemd

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/sim"
)

const (
	followInterval  = 250 * time.Millisecond
	maxPatternBytes = 1000
	// Putting a line into words costs about this many steps.
	lineSteps = 2000
)

const journalctlUsage = "usage: journalctl [-u NAME] [-n LINES] [-f] [-r] [-g PATTERN] [-p PRIORITY] " +
	"[--since TIME] [--until TIME] [-o short|short-iso|short-precise|cat]"

// stamps are the layouts of the time in each output format.
var stamps = map[string]string{
	"short": "Jan 02 15:04:05", "short-precise": "Jan 02 15:04:05.000000",
	"short-iso": "2006-01-02T15:04:05-0700", "cat": "",
}

var priorities = []string{"emerg", "alert", "crit", "err", "warning", "notice", "info", "debug"}

// query picks lines of the journal.
type query struct {
	units        []*machine.Unit
	since, until time.Duration
	priority     int
	pattern      *regexp.Regexp
}

func (m *Manager) journalctl(p *shell.Process) int {
	flags := newFlags()
	names := flags.StringArrayP("unit", "u", nil, "")
	count := flags.StringP("lines", "n", "all", "")
	follow := flags.BoolP("follow", "f", false, "")
	reverse := flags.BoolP("reverse", "r", false, "")
	quiet := flags.BoolP("quiet", "q", false, "")
	format := flags.StringP("output", "o", "short", "")
	flags.StringP("grep", "g", "", "")
	flags.StringP("priority", "p", "debug", "")
	flags.StringP("since", "S", "", "")
	flags.StringP("until", "U", "", "")
	for name, letter := range map[string]string{"pager-end": "e", "catalog": "x", "boot": "b", "all": "a", "utc": ""} {
		flags.BoolP(name, letter, false, "")
	}
	err := flags.Parse(p.Args[1:])
	if errors.Is(err, pflag.ErrHelp) {
		p.Printf("%s\n", journalctlUsage)
		return 0
	}
	if _, known := stamps[*format]; err != nil || flags.NArg() > 0 || !known {
		return p.Refuse(1, "%s", journalctlUsage)
	}
	p.Task.Sleep(callTime)
	q, err := m.newQuery(p, flags, *names)
	if err != nil {
		return p.Refuse(1, "%v", err)
	}
	if *follow && !flags.Changed("lines") {
		*count = "10"
	}
	most, err := strconv.Atoi(strings.Replace(*count, "all", strconv.Itoa(math.MaxInt32), 1))
	if err != nil {
		return p.Fail(1, "Failed to parse lines '%s'", *count)
	}
	lines := last(q.lines(p), most)
	if *reverse {
		slices.Reverse(lines)
	}
	printLines(p, lines, *format)
	if len(lines) == 0 && !*follow && !*quiet {
		p.Printf("-- No entries --\n")
	}
	for *follow {
		q.since = p.Task.Now() + time.Nanosecond
		p.Task.SleepUntil(p.Task.Now()+followInterval, sim.PhaseCommand)
		printLines(p, q.lines(p), *format)
	}
	return 0
}

func (m *Manager) newQuery(p *shell.Process, flags *pflag.FlagSet, names []string) (q query, err error) {
	for _, name := range names {
		unit, err := m.load(p, name)
		if err != nil {
			return q, err
		}
		q.units = append(q.units, unit)
	}
	if names == nil {
		q.units = p.Machine().Units()
	}
	value := func(name string) string { return flags.Lookup(name).Value.String() }
	q.priority, err = strconv.Atoi(value("priority"))
	if err != nil {
		q.priority = slices.Index(priorities, value("priority"))
	}
	if q.priority < 0 {
		return q, fmt.Errorf("the priority %s is not supported", value("priority"))
	}
	pattern := value("grep")
	if len(pattern) > maxPatternBytes {
		return q, fmt.Errorf("the pattern is over the limit of %d bytes", maxPatternBytes)
	}
	if pattern == strings.ToLower(pattern) {
		pattern = "(?i)" + pattern
	}
	var badSince, badUntil error
	q.pattern, err = regexp.Compile(pattern)
	q.since, badSince = parseTime(value("since"), p.Task.Now(), -sim.Forever)
	q.until, badUntil = parseTime(value("until"), p.Task.Now(), sim.Forever)
	return q, cmp.Or(err, badSince, badUntil)
}

// parseTime reads a moment as a time in the run: "5 min ago", "-1h", "today", or a date or a time of day.
func parseTime(text string, now, fallback time.Duration) (time.Duration, error) {
	const day = 24 * time.Hour
	today := now.Truncate(day)
	named := map[string]time.Duration{"": fallback, "now": now, "today": today, "yesterday": today - day}
	if at, known := named[text]; known {
		return at, nil
	}
	if strings.HasSuffix(text, " ago") || strings.HasPrefix(text, "-") {
		span, err := parseSpan(strings.TrimPrefix(strings.TrimSuffix(text, " ago"), "-"))
		return now - span, err
	}
	for _, prefix := range []string{"", sim.Epoch.Add(now).Format(time.DateOnly + " ")} {
		for _, layout := range []string{time.DateTime, "2006-01-02 15:04", time.DateOnly} {
			if at, err := time.Parse(layout, prefix+text); err == nil {
				return at.Sub(sim.Epoch), nil
			}
		}
	}
	return 0, fmt.Errorf(`cannot read the time %q; write it like "5 min ago" or "2026-01-01 00:05:00"`, text)
}

func (q query) lines(p *shell.Process) (lines []machine.JournalLine) {
	for _, unit := range q.units {
		journal := unit.Journal()
		first, _ := slices.BinarySearchFunc(journal, q.since, func(line machine.JournalLine, at time.Duration) int {
			return cmp.Compare(line.At, at)
		})
		for _, line := range journal[first:] {
			p.Spend(lineSteps)
			if line.At <= q.until && priorityOf(line) <= q.priority && q.pattern.MatchString(line.Text.String()) {
				lines = append(lines, line)
			}
		}
	}
	slices.SortStableFunc(lines, func(a, b machine.JournalLine) int { return cmp.Compare(a.At, b.At) })
	return lines
}

// priorityOf follows the journal, to which all that a service prints is "info", whatever the service calls it.
func priorityOf(line machine.JournalLine) int {
	name := "info"
	if line.PID == 1 && strings.HasPrefix(line.Text.String(), "Failed") {
		name = "err"
	} else if line.PID == 1 && strings.Contains(line.Text.String(), "Failed") {
		name = "warning"
	}
	return slices.Index(priorities, name)
}

func last(lines []machine.JournalLine, count int) []machine.JournalLine {
	return lines[len(lines)-max(min(count, len(lines)), 0):]
}

func printLines(p *shell.Process, lines []machine.JournalLine, format string) {
	for _, line := range lines {
		if format != "cat" {
			stamp := sim.Epoch.Add(line.At).Format(stamps[format])
			p.Printf("%s %s %s[%d]: ", stamp, p.Machine().Hostname(), line.Source, line.PID)
		}
		p.Printf("%s\n", line.Text)
	}
}
