package hunt

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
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
func editsOf(find *Find) []edit {
	s := find.script
	all, first := slices.Concat(s.setUp, s.body), len(s.setUp)
	return slices.Concat(
		cuts(first, len(all)), waits(first, all, find.Commands[len(s.switches):]), rewordings(all),
		pairCuts(first, all), fillers(first, all),
	)
}

// cuts remove runs of commands from the body, which begins at first.
func cuts(first, end int) (edits []edit) {
	for size := (end - first) / 2; size > 2; size /= 2 {
		for from := first; from < end; from += size {
			edits = append(edits, edit{from: from, to: min(from+size, end)})
		}
	}
	for size := 2; size > 0; size-- {
		for from := first; from+size <= end; from++ {
			edits = append(edits, edit{from: from, to: from + size})
		}
	}
	return edits
}

// waits put a sleep in place of up to three commands, which may matter only for the time that they took.
func waits(first int, all []string, ran []Command) (edits []edit) {
	for size := 3; size > 0; size-- {
		for from := first; from+size <= len(all); from++ {
			took := (ran[from+size].Start - ran[from].Start).Milliseconds()
			if took > 1 && (size > 1 || !strings.HasPrefix(all[from], "sleep ")) {
				edits = append(edits, edit{from, from + size, []string{"sleep " + showTime(int(took))}})
			}
		}
	}
	return edits
}

// rewordings simplify one command, of the set-up too.
func rewordings(all []string) (edits []edit) {
	for i, command := range all {
		for _, simpler := range simplify(command) {
			edits = append(edits, edit{i, i + 1, []string{simpler}})
		}
	}
	return edits
}

// pairCuts remove two `sim` commands that are near each other, such as a fault and its repair.
func pairCuts(first int, all []string) (edits []edit) {
	const farthest = 8
	for from := first; from < len(all); from++ {
		for last := from + 2; last < min(from+farthest, len(all)); last++ {
			if strings.HasPrefix(all[from], "sim ") && strings.HasPrefix(all[last], "sim ") {
				edits = append(edits, edit{from, last + 1, all[from+1 : last]})
			}
		}
	}
	return edits
}

// fillers put a loop of like writes in place of several requests, which may matter only for the entries that they add.
func fillers(first int, all []string) (edits []edit) {
	const fewest, most = 3, 8
	isOther := func(command string) bool {
		return !strings.Contains(command, "etcdctl") || strings.HasPrefix(command, "for ")
	}
	for size := most; size >= fewest; size-- {
		for from := first; from+size <= len(all); from++ {
			if !slices.ContainsFunc(all[from:from+size], isOther) {
				loop := fmt.Sprintf("for i in $(seq %d); do timeout 1 etcdctl put filler $i; done", size)
				edits = append(edits, edit{from, from + size, []string{loop}})
			}
		}
	}
	return edits
}

var (
	// optional matches what a command makes sense without: a flag, a line of a transaction, or one of
	// several members. A flag that keeps a scenario safe is written with a space, so that it stays.
	optional = regexp.MustCompile(` --?[a-z-]+=[\w,./%$]+| --(fence|prefix)\b|` +
		`(get|put|del|value|create|version)(\(| k)[^\\']*\\n|,[msc]\d|( [msc]\d)\b`)
	// amount matches a number that can be lowered. With a lower limit in the cluster, fewer commands reach it.
	amount = regexp.MustCompile(`(?:^sleep |--(?:rate|keys|rounds|after|count|duration|stall|for|work|` +
		`snapshot-count|snapshot-catchup-entries|compaction-batch-limit)[= ])(\d+)(ms|s)?`)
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
