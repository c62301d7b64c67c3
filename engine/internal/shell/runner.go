package shell

import (
	"errors"
	"fmt"
	"io"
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
	maxPipes    = 10_000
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
	// borrowed is the text being run if that is not the command line's own: a function, an alias or a
	// file. Failures in it are reported at the line that called for it.
	borrowed *Script
	// depth adds up the nesting of all the borrowed texts that are being run.
	depth int
	// canReturn is true in a function or a sourced file.
	canReturn bool
	aliasing  *aliasCall
	// feeds are the <(commands) that the statement can read.
	feeds []*pipe
}

// thread is the control flow of one shell or subshell.
type thread struct {
	loops       int // the number of loops around the present command
	unwinding   int // loops still to leave, for break and continue
	continuing  bool
	returning   bool
	exiting     bool
	exited      bool // by `exit` or `set -e`, and not by an error
	exitFailure Failure
	latestLine  int  // of the command begun last, here or in a subshell
	substituted bool // the present command has run a $(...)
	wrappers    int
	iterations  int
	pipes       int // that are running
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

func (t *thread) diverted() bool { return t.unwinding > 0 || t.returning || t.exiting }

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
	config := &expand.Config{Env: variables, NoUnset: r.scope.options.nounset, ProcSubst: r.startFeed}
	if !r.scope.options.noglob {
		config.ReadDir2 = r.readDir
	}
	config.CmdSubst = func(out io.Writer, inner *syntax.CmdSubst) error {
		if !inner.TempFile { // Only interceptExpansions sets this, since Parse refuses ${ command; }.
			r.substitute(out, inner.Stmts)
			return nil
		}
		if _, isPattern := inner.Stmts[0].Cmd.(*syntax.CallExpr); isPattern {
			r.count(10 * statementSteps * variables.lastItems) // The library compiles it again for each item.
		}
		value, err := r.expandIntercepted(inner.Stmts[0], variables.lastBytes)
		_, _ = io.WriteString(out, value)
		return err
	}
	return config
}

// substitute runs the commands of a $(...).
func (r *runner) substitute(out io.Writer, statements []*syntax.Stmt) {
	child := r.subshell(r.task)
	defer child.scope.release()
	child.Out = out
	child.scope.options.errexit = false                                                     // as in bash
	if len(statements) == 1 && statements[0].Cmd == nil && len(statements[0].Redirs) == 1 { // $(<file)
		reading := *statements[0]
		reading.Cmd = &syntax.CallExpr{Args: []*syntax.Word{{Parts: []syntax.WordPart{&syntax.Lit{Value: "cat"}}}}}
		if reading.Redirs[0].Op == syntax.RdrIn {
			statements = []*syntax.Stmt{&reading}
		}
	}
	r.scope.status, r.substituted = child.finish(child.statements(statements)), true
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
	if r.borrowed == nil {
		r.line = int(statement.Pos().Line())
	}
	defer r.recoverCommand(&status)
	r.spend(statementSteps)
	inner := *r
	inner.tested = r.tested || statement.Negated
	defer inner.closeFeeds(len(r.feeds))
	var opened []*openFile
	for _, redirect := range statement.Redirs {
		file, err := inner.redirect(redirect)
		if err != nil {
			inner.printError(err)
			return inner.exitOnError(1)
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
	status = r.runSignalTraps(status)
	if failsByItself(statement.Cmd) {
		status = inner.exitOnError(status)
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
		return child.finish(child.statements(c.Stmts))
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
		return r.declare(c)
	case *syntax.LetClause:
		nonZero := false
		for _, expression := range c.Exprs {
			nonZero = r.arithmetic(expression)
		}
		return statusOf(nonZero)
	case *syntax.FuncDecl:
		return r.define(c)
	case *syntax.CaseClause:
		return r.choose(c)
	case *syntax.TestClause:
		return r.test(c)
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
	defer r.countPipe()()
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
		return r.abort(errPipeBytes)
	}
	if status == 0 && r.scope.options.pipefail {
		return leftStatus
	}
	return status
}

// countPipe counts a running pipe, or a command of xargs, until the function that it returns is called.
// Each has a task, and a function that pipes into itself would start them without end.
func (r *runner) countPipe() (ended func()) {
	line := r.top()
	if line.pipes >= maxPipes {
		panic(limitReached{fmt.Errorf("cannot start a pipe: %d are running, which is the limit", maxPipes)})
	}
	line.pipes++
	return func() { line.pipes-- }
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
	if !listed.InPos.IsValid() {
		items = r.scope.args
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
		if r.exiting || r.returning {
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

func (r *runner) call(c *syntax.CallExpr) int {
	r.substituted = false
	if r.borrowed == nil {
		r.top().latestLine = int(c.Pos().Line())
	}
	args, err := r.fields(c.Args)
	if err != nil {
		return r.abort(err)
	}
	if len(args) == 0 {
		return r.assignAll(c.Assigns)
	}
	env, err := r.environment(c.Assigns)
	if err != nil {
		return r.abort(err)
	}
	// As in bash, a quote or a backslash in the name keeps it from being taken for an alias.
	if c.Args[0].Lit() == args[0] && r.isAlias(args[0]) {
		return r.runAlias(args, env)
	}
	r.traceCommand(args)
	if called, found := r.scope.functions[args[0]]; found {
		return r.callFunction(called, args[1:], env)
	}
	return r.execute(args, env)
}
