package shell

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"raftarium/engine/internal/files"
	"raftarium/engine/internal/sim"
)

const (
	// A pipe or a variable holds as much as a file.
	maxFileBytes = files.MaxFileBytes
	// Each turn of a loop takes simulated time, so that a loop which polls lets the clock advance.
	iterationCost = 10 * time.Microsecond
	maxIterations = 250_000
	// How deep programs that run programs, such as timeout and sudo, may stack.
	maxWrappers = 16
)

// runner interprets syntax on one task. Copying it changes streams for a part of a script.
type runner struct {
	shell *Shell
	task  *sim.Task
	scope *scope
	Streams
	*thread
	line int // of the statement being run
	// tested is true inside a condition, where `set -e` does not apply.
	tested bool
}

// thread is the control flow of one shell or subshell.
type thread struct {
	loops       int // the number of loops around the present command
	unwinding   int // loops still to leave, for break and continue
	continuing  bool
	exiting     bool
	exited      bool // by `exit` or `set -e`, and not by an error
	exitFailure Failure
	latestLine  int  // of the command begun last, here or in a subshell
	substituted bool // the present command has run a $(...)
	wrappers    int
	iterations  int
	steps       int64
	parent      *thread
	source      string // of the script being run
	// scheduledAt is where failures are reported, if the script is an action or was given to a program as text.
	scheduledAt *Place
	// The rest is set only in the foreground. nextScope is a login that begins after this command line.
	terminal  Streams
	nextScope *scope
	hints     []string
}

func (t *thread) diverted() bool { return t.unwinding > 0 || t.exiting }

// subshell returns a runner whose changes to variables and control flow stay its own. Its
// scope must be released.
func (r *runner) subshell(task *sim.Task) *runner {
	r.count(statementSteps + 4*entrySteps*len(r.scope.variables))
	child := *r
	child.task, child.scope = task, r.scope.clone()
	child.thread = &thread{parent: r.thread, wrappers: r.wrappers, source: r.source}
	return &child
}

func (r *runner) complain(format string, args ...any) {
	_, _ = fmt.Fprintf(r.Err, "sh: "+format+"\n", args...)
}

// abort ends the whole command line, as a failed expansion does in a real shell.
func (r *runner) abort(err error) int {
	r.refuse(err)
	r.exiting = true
	if _, unset := errors.AsType[expand.UnsetParameterError](err); unset {
		r.exit("sh: " + err.Error())
	}
	return 1
}

func (r *runner) expansion() *expand.Config {
	variables := &meteredScope{scope: r.scope, runner: r}
	return &expand.Config{Env: variables, NoUnset: r.scope.options.nounset, ReadDir2: r.readDir, CmdSubst: func(out io.Writer, inner *syntax.CmdSubst) error {
		if inner.TempFile { // Only interceptExpansions sets this, since Parse refuses ${ command; }.
			value, err := r.expandIntercepted(inner.Stmts[0], variables.lastBytes)
			_, _ = io.WriteString(out, value)
			return err
		}
		child := r.subshell(r.task)
		defer child.scope.release()
		child.Out = out
		child.scope.options.errexit = false // as in bash
		statements := inner.Stmts
		if len(statements) == 1 && statements[0].Cmd == nil && len(statements[0].Redirs) == 1 { // $(<file)
			reading := *statements[0]
			reading.Cmd = &syntax.CallExpr{Args: []*syntax.Word{{Parts: []syntax.WordPart{&syntax.Lit{Value: "cat"}}}}}
			if reading.Redirs[0].Op == syntax.RdrIn {
				statements = []*syntax.Stmt{&reading}
			}
		}
		r.scope.status, r.substituted = child.statements(statements), true
		return nil
	}}
}

func (r *runner) statements(statements []*syntax.Stmt) int {
	status := 0
	for _, statement := range statements {
		if r.diverted() {
			break
		}
		if statement.Background {
			r.startJob(statement)
			status = 0
		} else {
			status = r.statement(statement)
		}
		r.scope.status = status
	}
	return status
}

func (r *runner) statement(statement *syntax.Stmt) (status int) {
	r.line = int(statement.Pos().Line())
	defer r.recoverCommand(&status)
	r.spend(statementSteps)
	inner := *r
	inner.tested = r.tested || statement.Negated
	var opened []*openFile
	for _, redirect := range statement.Redirs {
		file, err := inner.redirect(redirect)
		if err != nil {
			inner.printError(err)
			inner.exitOnError(1)
			return 1
		}
		opened = append(opened, file)
	}
	status = inner.command(statement.Cmd)
	for _, file := range opened {
		if file != nil && file.Err() != nil {
			r.printError(fmt.Errorf("%s: %w", file.name, file.Err()))
			status = 1
		}
	}
	if failsByItself(statement.Cmd) {
		inner.exitOnError(status)
	}
	if statement.Negated && !r.exited {
		return statusOf(status != 0)
	}
	return status
}

func statusOf(succeeded bool) int {
	if succeeded {
		return 0
	}
	return 1
}

func (r *runner) command(command syntax.Command) int {
	switch c := command.(type) {
	case *syntax.CallExpr:
		return r.call(c)
	case *syntax.Block:
		return r.statements(c.Stmts)
	case *syntax.Subshell:
		child := r.subshell(r.task)
		defer child.scope.release()
		return child.statements(c.Stmts)
	case *syntax.BinaryCmd:
		if c.Op == syntax.Pipe || c.Op == syntax.PipeAll {
			return r.pipeline(c)
		}
		r.scope.status = r.testing().statement(c.X)
		if r.diverted() || (r.scope.status == 0) != (c.Op == syntax.AndStmt) {
			return r.scope.status
		}
		return r.statement(c.Y)
	case *syntax.IfClause:
		for ; c != nil; c = c.Else {
			if status := r.testing().statements(c.Cond); r.diverted() {
				return status
			} else if status == 0 {
				return r.statements(c.Then)
			}
		}
	case *syntax.WhileClause:
		return r.loop(func() bool { return (r.testing().statements(c.Cond) == 0) != c.Until }, c.Do)
	case *syntax.ForClause:
		return r.forLoop(c)
	case *syntax.ArithmCmd:
		return statusOf(r.arithmetic(c.X))
	case *syntax.DeclClause:
		return r.export(c)
	case *syntax.TimeClause:
		return r.timed(c.Stmt)
	}
	return 0
}

func (r *runner) arithmetic(expression syntax.ArithmExpr) (nonZero bool) {
	if expression == nil {
		return true
	}
	value, err := r.evaluate(expression)
	if err != nil {
		r.abort(err)
	}
	return value != 0
}

func (r *runner) timed(statement *syntax.Stmt) (status int) {
	start := r.task.Now()
	if statement != nil {
		status = r.statement(statement)
	}
	took := r.task.Now() - start
	_, _ = fmt.Fprintf(r.Err, "\nreal\t%dm%.3fs\n", took/time.Minute, (took % time.Minute).Seconds())
	return status
}

func (r *runner) pipeline(c *syntax.BinaryCmd) int {
	joint := &pipe{}
	left, right := r.subshell(nil), r.subshell(r.task)
	defer right.scope.release()
	left.Out, right.In = joint, joint
	if c.Op == syntax.PipeAll {
		left.Err = joint
	}
	leftStatus := statusBrokenPipe // unless it ends by itself
	joint.writer = r.task.Go(func(task *sim.Task) {
		defer left.scope.release()
		left.task = task
		leftStatus = left.statement(c.X)
	})
	joint.writer.OnDone(joint.close)
	defer joint.writer.Kill()

	status := right.statement(c.Y)
	joint.broken = true
	r.task.Join(joint.writer)
	if joint.overflowed {
		return r.abort(fmt.Errorf("a pipe has more than the limit of %d MiB unread", maxFileBytes>>20))
	}
	if status == 0 && r.scope.options.pipefail {
		return leftStatus
	}
	return status
}

func (r *runner) forLoop(c *syntax.ForClause) int {
	if counted, ok := c.Loop.(*syntax.CStyleLoop); ok {
		step := counted.Init
		return r.loop(func() bool {
			r.arithmetic(step)
			step = counted.Post
			return r.arithmetic(counted.Cond)
		}, c.Do)
	}
	listed := c.Loop.(*syntax.WordIter)
	items, err := r.fields(listed.Items)
	if err != nil {
		return r.abort(err)
	}
	return r.loop(func() bool {
		if len(items) == 0 {
			return false
		}
		r.scope.assign(listed.Name.Value, items[0])
		items = items[1:]
		return true
	}, c.Do)
}

func (r *runner) loop(next func() bool, body []*syntax.Stmt) (status int) {
	r.loops++
	defer func() { r.loops-- }()
	for {
		if more := next(); !r.diverted() {
			if !more {
				return status
			}
			status = r.statements(body)
		}
		if r.exiting {
			return r.scope.status
		}
		if r.unwinding > 0 {
			r.unwinding--
			if r.unwinding > 0 || !r.continuing {
				return status
			}
		}
		if !r.spendIteration() {
			return r.abort(fmt.Errorf("stopped a loop after %d turns", maxIterations))
		}
		r.task.Sleep(iterationCost)
	}
}

// spendIteration charges the whole command line, so that subshells do not multiply the budget.
func (r *runner) spendIteration() bool {
	r.top().iterations++
	return r.top().iterations < maxIterations
}

func (t *thread) top() *thread {
	for t.parent != nil {
		t = t.parent
	}
	return t
}

func (r *runner) assignedValue(assign *syntax.Assign) (string, error) {
	value, err := expand.AssignValue(r.expansion(), assign.Value)
	if assign.Append {
		value = r.scope.Get(assign.Name.Value).Str + value
		r.count(len(value) / 8)
	}
	if len(value) > maxFileBytes {
		return "", fmt.Errorf("%s: the value is over the limit of %d MiB", assign.Name.Value, maxFileBytes>>20)
	}
	return value, err
}

func (r *runner) export(c *syntax.DeclClause) int {
	for _, assign := range c.Args {
		if assign.Name == nil {
			r.refuse(errors.New("export: only NAME and NAME=VALUE are supported"))
			return StatusUsage
		}
		if !assign.Naked {
			value, err := r.assignedValue(assign)
			if err != nil {
				return r.abort(err)
			}
			r.scope.assign(assign.Name.Value, value)
		}
		r.scope.export(assign.Name.Value)
	}
	return 0
}

func (r *runner) call(c *syntax.CallExpr) int {
	r.substituted, r.top().latestLine = false, int(c.Pos().Line())
	args, err := r.fields(c.Args)
	if err != nil {
		return r.abort(err)
	}
	env := map[string]string{}
	gathered := 0
	for _, assign := range c.Assigns {
		value, err := r.assignedValue(assign)
		if err != nil {
			return r.abort(err)
		}
		gathered += len(value)
		if gathered > maxVariableBytes {
			return r.abort(errVariableBytes)
		}
		env[assign.Name.Value] = value
		if len(args) == 0 {
			r.scope.assign(assign.Name.Value, value)
		}
	}
	r.traceCommand(args)
	switch {
	case len(args) > 0:
		return r.execute(args, env)
	case r.substituted:
		return r.scope.status
	default:
		return 0
	}
}

// execute runs a program. Any path before its name is passed over, as people paste ./etcdctl.
func (r *runner) execute(args []string, env map[string]string) (status int) {
	defer r.recoverCommand(&status)
	name := path.Base(args[0])
	program, ok := r.shell.programs[name]
	if !ok {
		r.count(20 * statementSteps)
		r.refuse(fmt.Errorf("%s: command not found%s", args[0], r.shell.hint(name)))
		return StatusNotFound
	}
	r.wrappers++
	if r.wrappers > maxWrappers {
		return r.abort(fmt.Errorf("the command is nested too deeply: the limit is %d programs that run each other", maxWrappers))
	}
	defer func() { r.wrappers-- }()
	args = append([]string{name}, args[1:]...)
	if r.shell.OnStart != nil {
		r.shell.OnStart(args)
	}
	return program.Run(&Process{Args: args, Streams: r.Streams, Task: r.task, Files: r.scope.files, runner: r, env: env})
}

func (s *Shell) hint(typed string) string {
	const shortestGuess = 5 // any two short words are a couple of edits apart
	if near := Suggest(typed, slices.Sorted(maps.Keys(s.programs))); len(near) > 0 && len(typed) >= shortestGuess {
		return fmt.Sprintf(" (did you mean %s?)", strings.Join(near, " or "))
	}
	return " (`help` lists the commands)"
}
