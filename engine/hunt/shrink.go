package hunt

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Shrinking stops after this many runs, however far it has got.
const maxShrinkRuns = 3000

// Shrinker makes a find shorter and plainer, one run at a time, while it breaks the same check.
type Shrinker struct {
	best  *Find
	edits []edit // the edits that can be made to the best find
	// next is the edit to try, and failed counts those tried since the last that worked.
	next, failed, runs int
}

// edit replaces some commands, counted from the first of the set-up.
type edit struct {
	from, to int
	with     []string
}

// Shrink starts from a find, which it leaves as it is.
func Shrink(find *Find) *Shrinker { return &Shrinker{best: find, edits: editsOf(find)} }

// Best is the smallest find so far.
func (s *Shrinker) Best() *Find { return s.best }

// Progress is how many edits in a row have failed, and how many must for it to be done. Both change
// when an edit works.
func (s *Shrinker) Progress() (failed, of int) { return s.failed, len(s.edits) }

// Step tries one edit. It returns false once there is none left to try.
func (s *Shrinker) Step() bool {
	if s.failed >= len(s.edits) || s.runs >= maxShrinkRuns {
		return false
	}
	s.runs++
	s.next %= len(s.edits)
	find := s.best.script.with(s.edits[s.next]).replay(s.best.Check)
	if find != nil && find.Check == s.best.Check && find.needsItsSwitches() {
		s.best = find
		s.edits = editsOf(find)
		s.failed = 0
	} else {
		s.next++
		s.failed++
	}
	return true
}

func (s script) with(e edit) script {
	all := slices.Replace(slices.Concat(s.setUp, s.body), e.from, e.to, e.with...)
	s.setUp, s.body = all[:len(s.setUp)], all[len(s.setUp):]
	return s
}

// editsOf lists ways to make a find smaller or plainer, with the largest cuts first.
func editsOf(find *Find) (edits []edit) {
	s := find.script
	all, first := slices.Concat(s.setUp, s.body), len(s.setUp)
	for size := len(s.body) / 2; size > 2; size /= 2 {
		for from := first; from < len(all); from += size {
			edits = append(edits, edit{from: from, to: min(from+size, len(all))})
		}
	}
	for size := 2; size > 0; size-- {
		for from := first; from+size <= len(all); from++ {
			edits = append(edits, edit{from: from, to: from + size})
		}
	}
	ran := find.Commands[len(s.switches):]
	for i, command := range all {
		// A command may matter only for the time that it takes.
		if i >= first && !strings.HasPrefix(command, "sleep ") {
			if took := (ran[i+1].Start - ran[i].Start).Milliseconds(); took > 1 {
				edits = append(edits, edit{i, i + 1, []string{"sleep " + showTime(int(took))}})
			}
		}
		for _, simpler := range simplify(command) {
			edits = append(edits, edit{i, i + 1, []string{simpler}})
		}
		if i <= first {
			continue
		}
		if joined, ok := joinSleeps(all[i-1], command); ok {
			edits = append(edits, edit{i - 1, i + 1, []string{joined}})
		}
	}
	return edits
}

// joinSleeps is one `sleep` as long as two, if both commands are that.
func joinSleeps(first, second string) (joined string, ok bool) {
	a, errA := time.ParseDuration(strings.TrimPrefix(first, "sleep "))
	b, errB := time.ParseDuration(strings.TrimPrefix(second, "sleep "))
	return "sleep " + showTime(int((a + b).Milliseconds())), errA == nil && errB == nil
}

var (
	// optional matches what a command makes sense without: a flag, a line of a transaction, or one of
	// several members. A flag that keeps a scenario safe is written with a space, so that it stays.
	optional = regexp.MustCompile(` --?[a-z-]+=[\w,./%$]+| --(fence|prefix)\b|(get|put|del|value|create|version)(\(| k)[^\\']*\\n|,[msc]\d|( [msc]\d)\b`)
	amount   = regexp.MustCompile(`(?:^sleep |--(?:rate|keys|rounds|after|count|duration|stall|for|work)[= ])(\d+)(ms|s)?`)
)

// simplify lists the command with one part left out, or one amount lowered.
func simplify(command string) (simpler []string) {
	for _, at := range optional.FindAllStringIndex(command, -1) {
		simpler = append(simpler, command[:at[0]]+command[at[1]:])
	}
	for _, at := range amount.FindAllStringSubmatchIndex(command, -1) {
		number, _ := strconv.Atoi(command[at[2]:at[3]]) // the pattern takes only digits
		show := strconv.Itoa
		if at[4] >= 0 {
			show = showTime
			if command[at[4]:at[5]] == "s" {
				number *= 1000
			}
		}
		if lower := roundBelow(number); lower > 0 {
			simpler = append(simpler, command[:at[2]]+show(lower)+command[at[1]:])
		}
	}
	return simpler
}

// roundBelow is the largest of 1, 2, 5, 10, 20 and so on that is less than n, or 0.
func roundBelow(n int) (below int) {
	for scale := 1; ; scale *= 10 {
		for _, digit := range []int{1, 2, 5} {
			if digit*scale >= n {
				return below
			}
			below = digit * scale
		}
	}
}
