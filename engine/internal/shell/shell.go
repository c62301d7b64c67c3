// Package shell is a small POSIX-style shell whose commands block in virtual time. It has jobs,
// pipes and in-memory files, and knows no cluster.
package shell

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"raftarium/engine/internal/files"
	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

// Exit statuses that the shell itself gives.
const (
	StatusUsage       = 2
	StatusNotFound    = 127
	StatusInterrupted = 130
)

// Program is a command that the shell can run.
type Program struct {
	Summary string
	Run     func(*Process) int
}

// Streams are a command's standard input, output and error.
type Streams struct {
	In       Input
	Out, Err io.Writer
}

// Shell is one terminal's shell. It holds what outlives a command there: variables, a login and jobs.
type Shell struct {
	*shared
	// OnNotice is called with what a program has to say beside its output.
	OnNotice func(trace.Notice)
	// terminal is the number of its terminal, from 1.
	terminal       int
	scope          *scope
	jobs           []*job
	foreground     *thread
	foregroundTask *sim.Task
	daemons        int // the number that RunDaemon is running
}

// shared is what the shells of all terminals have in common.
type shared struct {
	// OnStart, if set, is called for every program that is about to run.
	OnStart func(args []string)
	// OnFailure is called with each reason why a script must not pass.
	OnFailure    func(Failure)
	loop         *sim.Loop
	local        *machine.Machine
	programs     map[string]Program
	shells       []*Shell
	lastPID      int
	runningAside int // the number of scripts that RunAside is running
	sleepers     map[*sim.Task]sleeper
	meter        meter
}

// New makes the first terminal's shell on a machine, with its builtins and these programs.
func New(loop *sim.Loop, random *sim.Stream, local *machine.Machine, programs map[string]Program) *Shell {
	s := &Shell{terminal: 1, scope: newScope(loop, random, local, new(int))}
	s.shared = &shared{
		loop: loop, local: local, programs: builtins(), shells: []*Shell{s},
		lastPID: firstPID - 1, sleepers: map[*sim.Task]sleeper{},
	}
	maps.Copy(s.programs, programs)
	s.OnFailure = func(Failure) {}
	s.OnNotice = func(trace.Notice) {}
	return s
}

// Run carries out a script in the shell's own scope. It also says whether `exit` or `set -e` ended it.
func (s *Shell) Run(task *sim.Task, script *Script, streams Streams) (status int, exited bool) {
	r := &runner{shell: s, task: task, scope: s.scope, Streams: streams, thread: &thread{source: script.text, terminal: streams}}
	s.foreground, s.foregroundTask = r.thread, task
	r.statements(script.statements)
	if r.exited {
		s.scope.status = r.finish(s.scope.status)
	}
	status = s.scope.status
	s.scope = r.scopeAfter()
	if r.exited && status != 0 {
		s.OnFailure(r.exitFailure)
	}
	return status, r.exited
}

// RunAside is Run in a copy of the scope, as for a subshell. Its failures are reported at scheduledAt.
func (s *Shell) RunAside(task *sim.Task, script *Script, streams Streams, scheduledAt Place) (status int) {
	r := &runner{shell: s, task: task, scope: s.scope.clone(), Streams: streams, thread: &thread{source: script.text, scheduledAt: &scheduledAt}}
	if s.runningAside >= maxJobs {
		r.refuse(fmt.Errorf("cannot start an action: %d are running, which is the limit", s.runningAside))
		return 1
	}
	s.runningAside++
	defer func() { s.runningAside-- }()
	defer r.scope.release()
	r.statements(script.statements)
	return r.scope.status
}

// Has reports whether the shell has a program of this name.
func (s *Shell) Has(program string) bool {
	_, found := s.programs[program]
	return found
}

// SetStatus sets $?.
func (s *Shell) SetStatus(status int) { s.scope.status = status }

// Process is what a running program sees.
type Process struct {
	// Args[0] is the program's name.
	Args []string
	Streams
	Task   *sim.Task
	Files  files.FS
	runner *runner
	env    map[string]string // assignments before the command
}

// Getenv returns an exported variable, or "".
func (p *Process) Getenv(name string) string {
	if value, ok := p.env[name]; ok {
		return value
	}
	if variable := p.runner.scope.variables[name]; variable.Exported {
		return variable.Str
	}
	return ""
}

// Environ returns every exported variable.
func (p *Process) Environ() map[string]string {
	all := map[string]string{}
	p.Spend(entrySteps * len(p.runner.scope.variables))
	for name, variable := range p.runner.scope.variables {
		if variable.Exported && variable.Set {
			all[name] = variable.Str
		}
	}
	maps.Copy(all, p.env)
	return all
}

// Exec runs another program with more variables, and returns its status.
func (p *Process) Exec(args []string, env map[string]string) int {
	all := maps.Clone(p.env)
	maps.Copy(all, env)
	return p.runner.execute(args, all)
}

// ReadLine blocks for the next line of input, with its newline. At the end it returns "".
func (p *Process) ReadLine() string { return p.In.ReadLine(p.Task) }

// ReadAllAtOnce is ReadAll, but the end of a here-document takes no time. It is for a command that saving adds to a
// run, which must not delay those after it.
func (p *Process) ReadAllAtOnce() string {
	if text, isText := p.In.(*textInput); isText {
		text.typed = false
	}
	return p.ReadAll()
}

// ReadAll blocks until the input ends.
func (p *Process) ReadAll() string {
	var all strings.Builder
	for line := p.ReadLine(); line != ""; line = p.ReadLine() {
		p.Hold(all.Len() + len(line))
		all.WriteString(line)
	}
	return all.String()
}

// Printf writes to standard output. Like a real program, it takes no notice of a closed pipe.
func (p *Process) Printf(format string, args ...any) {
	written, _ := fmt.Fprintf(p.Out, format, args...)
	p.runner.count(ItemSteps + written)
}

// Errorf writes to standard error.
func (p *Process) Errorf(format string, args ...any) { _, _ = fmt.Fprintf(p.Err, format, args...) }

// Fail prints a line with the program's name to standard error, and returns status.
func (p *Process) Fail(status int, format string, args ...any) int {
	p.Errorf("%s: %s\n", p.Args[0], fmt.Sprintf(format, args...))
	return status
}

// Suggest returns the names that a mistyped one may have been meant for, as cobra would.
func Suggest(typed string, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return len(typed) > len(name)+2 || editDistance(strings.ToLower(typed), name) > 2 && !strings.HasPrefix(name, strings.ToLower(typed))
	})
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
