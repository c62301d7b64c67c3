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
	total int64
	// recent counts the steps in the simulated millisecond that starts at since.
	recent int64
	since  time.Duration
}

// moveTo starts the count of recent steps again if a new millisecond has begun.
func (m *meter) moveTo(now time.Duration) {
	millisecond := now.Truncate(time.Millisecond)
	if millisecond != m.since {
		m.since = millisecond
		m.recent = 0
	}
}

// Work is how many steps the shell has taken.
func (s *Shell) Work() int64 { return s.meter.total }

// count adds steps to the whole command line's total. It neither blocks nor enforces the limit.
func (r *runner) count(steps int) {
	m := &r.shell.meter
	m.moveTo(r.shell.loop.Now())
	m.total += int64(steps)
	m.recent += int64(steps)
	r.top().steps += int64(steps)
}

// spend counts work that is about to be done. It blocks while this millisecond's steps are used up, and
// ends the command line at the limit. It must be called on the runner's own task.
func (r *runner) spend(steps int) {
	// A loop that has a daemon do its work, as one of `consul reload` does, must reach the limit too.
	network := r.shell.local.Network
	r.top().steps += network.Work
	network.Work = 0
	m := &r.shell.meter
	m.moveTo(r.shell.loop.Now())
	for m.recent > stepsPerMillisecond && r.top().steps <= maxLineSteps {
		r.count(statementSteps) // Waking costs steps, or thousands of waiting jobs would be free.
		r.task.Sleep(sim.NextMillisecond(r.task.Now()) - r.task.Now())
		m.moveTo(r.shell.loop.Now())
	}
	if r.top().steps+int64(steps) > maxLineSteps {
		r.top().steps = maxLineSteps + 1
		panic(limitReached{fmt.Errorf("stopped a command line at the limit of %d steps of work", maxLineSteps)})
	}
	r.count(steps)
}

// Spend counts work that is about to be done. It may block, and does not return past the limit.
func (p *Process) Spend(steps int) { p.runner.spend(steps) }

// ReadFile is Files.Read, and counts the work. It also reads /dev/stdin and a <(command).
func (p *Process) ReadFile(name string) (string, error) { return p.runner.readFile(name) }

func (r *runner) readFile(name string) (string, error) {
	if input := r.stream(name); input != nil {
		reader := Process{Args: []string{name}, Streams: Streams{In: input}, Task: r.task, runner: r}
		return reader.ReadAll(), nil
	}
	content, err := r.scope.files.Read(name)
	r.spend(len(name) + len(content)/8)
	return content, err
}

// Hold checks how many bytes of input a program keeps in memory. Past the limit, it ends the command line.
func (p *Process) Hold(bytes int) {
	if bytes > maxGatheredBytes {
		panic(limitReached{fmt.Errorf("%s: the input is over the limit of %d MiB", p.Args[0], maxGatheredBytes>>20)})
	}
}

// recoverCommand is deferred. It turns a limit, or a panic in one command, into an error of that command
// line. A panic is a fault of ours, so the loop's OnPanic hears of it too, and may end the run.
func (r *runner) recoverCommand(status *int) {
	switch recovered := recover().(type) {
	case nil:
	case limitReached:
		*status = r.abort(recovered)
	default:
		if sim.IsKill(recovered) {
			panic(recovered)
		}
		if onPanic := r.shell.loop.OnPanic; onPanic != nil {
			onPanic(sim.PanicOf(recovered))
		}
		*status = r.abort(fmt.Errorf("internal error: %v", recovered))
	}
}

// meteredScope counts the work of each variable that an expansion reads.
type meteredScope struct {
	*scope
	runner *runner
	// These are the size of the variable read last. A pattern that follows is matched against it.
	lastBytes, lastItems int
}

func (s *meteredScope) Get(name string) expand.Variable {
	variable := s.scope.Get(name)
	if name == aliasArguments && s.runner.aliasing != nil {
		variable = list(s.runner.aliasing.args)
	}
	size := sizeOf(variable)
	if name != "IFS" {
		s.lastBytes, s.lastItems = size, len(variable.List)
	}
	if size > 0 {
		s.runner.spend(size)
	}
	return variable
}

// maxFields is the library's limit. The library notices it only after making that many fields.
const maxFields = 1 << 20

var rangePattern = regexp.MustCompile(`\{(-?\d{1,18})\.\.(-?\d{1,18})\}`)

// hasVastRanges reports whether a word's {1..N} ranges would pass maxFields. A word with a list or a
// backslash is left to the library, since either can change what is a range.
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

// maxFolderDepth keeps a walk of a tree within the JavaScript stack. Moves can nest folders without end.
const maxFolderDepth = 512

// CheckDepth ends the command line if a walk of a tree has come to a path that is too deep.
func (p *Process) CheckDepth(name string) {
	if strings.Count(name, "/") > maxFolderDepth {
		panic(limitReached{fmt.Errorf("%s: folders are nested past the limit of %d levels", p.Args[0], maxFolderDepth)})
	}
}

// Stop ends the command line at a limit of the program's own, from however deep in the program.
func (p *Process) Stop(format string, args ...any) {
	panic(limitReached{fmt.Errorf("%s: %s", p.Args[0], fmt.Sprintf(format, args...))})
}
