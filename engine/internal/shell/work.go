package shell

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"raftarium/engine/internal/sim"
)

// Work is counted and never timed, so that a limit trips at the same point on every machine. A step
// is about what it takes to handle one byte.
const (
	// ItemSteps is the cost of a word, a line or a comparison, besides its bytes.
	ItemSteps      = 50
	statementSteps = 500
	entrySteps     = 10 // to look at one file, variable or job among many

	maxLineSteps = 1_000_000_000
	// Past this, work waits for the next simulated millisecond, which is where Ctrl-C lands.
	stepsPerMillisecond = 10_000_000
	maxGatheredBytes    = 64 << 20
)

// limitReached is a panic that ends a command line at a limit, from however deep in a tool.
type limitReached struct{ error }

// meter counts the work of all of a shell's commands.
type meter struct {
	total, recent int64
	since         time.Duration // the millisecond that recent is about
}

// Work is how many steps the shell has taken.
func (s *Shell) Work() int64 { return s.meter.total }

// count charges the whole command line, and neither blocks nor refuses.
func (r *runner) count(steps int) {
	m := &r.shell.meter
	if now := r.shell.loop.Now().Truncate(time.Millisecond); now != m.since {
		m.since, m.recent = now, 0
	}
	m.total += int64(steps)
	m.recent += int64(steps)
	r.top().steps += int64(steps)
}

// spend is count for work that is about to be done, on the runner's own task.
func (r *runner) spend(steps int) {
	for r.count(0); r.shell.meter.recent > stepsPerMillisecond && r.top().steps <= maxLineSteps; r.count(0) {
		r.count(statementSteps) // a crowd of waiting jobs is work too
		r.task.Sleep(sim.NextMillisecond(r.task.Now()) - r.task.Now())
	}
	if r.top().steps+int64(steps) > maxLineSteps {
		r.top().steps = maxLineSteps + 1
		panic(limitReached{fmt.Errorf("stopped a command line at the limit of %d steps of work", maxLineSteps)})
	}
	r.count(steps)
}

// Spend pays for work that is about to be done. It may block, and does not return past the limit.
func (p *Process) Spend(steps int) { p.runner.spend(steps) }

// ReadFile is Files.Read, paid for.
func (p *Process) ReadFile(name string) (string, error) { return p.runner.readFile(name) }

func (r *runner) readFile(name string) (string, error) {
	content, err := r.shell.files.Read(name)
	if r.spend(len(content) / 8); err != nil {
		r.spend(entrySteps * len(r.shell.files))
	}
	return content, err
}

// Hold does not return if a program has gathered too many bytes of its input.
func (p *Process) Hold(bytes int) {
	if bytes > maxGatheredBytes {
		panic(limitReached{fmt.Errorf("%s: the input is over the limit of %d MiB", p.Args[0], maxGatheredBytes>>20)})
	}
}

// contain is deferred. A limit, or a fault of ours in one command, must not take the run with it.
func (r *runner) contain(status *int) {
	switch recovered := recover().(type) {
	case nil:
	case limitReached:
		*status = r.abort(recovered)
	default:
		if sim.IsKill(recovered) {
			panic(recovered)
		}
		*status = r.abort(fmt.Errorf("internal error: %v", recovered))
	}
}

// paidScope charges for each variable that an expansion reads.
type paidScope struct {
	*scope
	runner *runner
	// lastBytes is the length of the last, which is what a pattern that follows is held against.
	lastBytes int
}

func (s *paidScope) Get(name string) expand.Variable {
	variable := s.scope.Get(name)
	if name != "IFS" {
		s.lastBytes = len(variable.Str)
	}
	if variable.Str != "" {
		s.runner.spend(len(variable.Str))
	}
	return variable
}

// maxFields is the library's limit, which it finds only by making that many.
const maxFields = 1 << 20

var rangePattern = regexp.MustCompile(`\{(-?\d{1,18})\.\.(-?\d{1,18})\}`)

// hasVastRanges is false for a word with a list or a backslash, which could hold or hide a range.
func hasVastRanges(word *syntax.Word) bool {
	count := 1.0
	for _, part := range word.Parts {
		literal, ok := part.(*syntax.Lit)
		if !ok || !strings.ContainsAny(literal.Value, `.,\`) {
			continue
		}
		if strings.ContainsAny(literal.Value, `,\`) {
			return false
		}
		for _, ends := range rangePattern.FindAllStringSubmatch(literal.Value, -1) {
			first, _ := strconv.ParseFloat(ends[1], 64) // they are digits
			last, _ := strconv.ParseFloat(ends[2], 64)
			count *= math.Abs(last-first) + 1
		}
	}
	return count > maxFields
}

func (r *runner) fields(words []*syntax.Word) (fields []string, err error) {
	if slices.ContainsFunc(words, hasVastRanges) {
		return nil, fmt.Errorf("expansion would exceed %d fields", maxFields)
	}
	for field, err := range expand.FieldsSeq(r.expansion(), words...) {
		if err != nil {
			return nil, err
		}
		r.spend(ItemSteps + len(field))
		fields = append(fields, field)
	}
	return fields, nil
}
