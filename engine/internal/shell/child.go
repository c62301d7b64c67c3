package shell

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/sim"
)

// Child is a process that a program has started. It has a process ID of its own, so it goes on working when its
// parent alone is stopped or killed. A signal to the parent's %JOB reaches both.
type Child struct{ job *job }

// StartChild runs a program with more variables, on the parent's output. Its errors have the words of Go's os/exec.
func (p *Process) StartChild(args []string, env map[string]string, input Input) (Child, error) {
	s := p.runner.shell
	isFound := s.Has(path.Base(args[0])) || p.runner.findProgram(args[0]) != ""
	switch {
	case !isFound && strings.Contains(args[0], "/"):
		return Child{}, fmt.Errorf("fork/exec %s: no such file or directory", args[0])
	case !isFound:
		p.Report("sh: " + args[0] + ": " + s.whyMissing(args[0]))
		return Child{}, fmt.Errorf("exec: %q: executable file not found in $PATH", args[0])
	}
	if err := p.runner.makeRoomForJob(); err != nil {
		p.Report("sh: " + err.Error())
		return Child{}, err
	}
	all := map[string]string{}
	maps.Copy(all, p.env)
	maps.Copy(all, env)
	inner := p.runner.subshell(nil)
	inner.In = input
	s.lastPID++
	// The shell did not start it, so `jobs` and `wait` pass it over.
	j := &job{pid: s.lastPID, text: strings.Join(args, " "), simple: true, reported: true, parent: p.Task}
	j.task = s.loop.Go(func(task *sim.Task) {
		defer inner.scope.release()
		inner.task = task
		j.status = inner.execute(args, all)
	})
	s.jobs = append(s.jobs, j)
	return Child{j}, nil
}

// PID is the child's process ID.
func (c Child) PID() int { return c.job.pid }

// Task ends when the child does.
func (c Child) Task() *sim.Task { return c.job.task }

// Signal sends the child a signal, and does not wait for its effect.
func (c Child) Signal(number machine.Signal) { c.job.send(signalOf(number)) }

// Err says how a child ended, in the words of Go's os/exec. It is nil after a status of 0.
func (c Child) Err() error {
	switch j := c.job; {
	case j.status == 0:
		return nil
	case j.task.Killed() && j.status > statusSignaled:
		return fmt.Errorf("signal: %s", strings.ToLower(endOf(j.status)))
	default:
		return fmt.Errorf("exit status %d", j.status)
	}
}

// descendants are the running children of the programs in a task's process group, and theirs.
func (s *Shell) descendants(task *sim.Task) (found []*job) {
	parents := []*sim.Task{task}
	for _, j := range s.jobs {
		if j.parent != nil && !j.task.Done() && slices.ContainsFunc(parents, j.parent.SharesGroup) {
			found, parents = append(found, j), append(parents, j.task)
		}
	}
	return found
}

// RunGracefully runs the body of a program that catches SIGINT and SIGTERM, and takes its time to end. The body has
// a task of its own, which either signal wakes. From then on, isStopping is true. A second Ctrl-C ends it at once.
func (p *Process) RunGracefully(body func(task *sim.Task, isStopping func() bool)) {
	isStopping, isAbrupt := false, false
	worker := p.Task.Go(func(task *sim.Task) {
		defer p.runner.recoverCommand(new(int))
		body(task, func() bool { return isStopping })
	})
	defer worker.Kill()
	stop := func() {
		isStopping = true
		worker.Wake()
	}
	if own := p.signalledJob(); own != nil {
		inherited := own.handler
		defer func() { own.handler = inherited }()
		own.handler = func(name string) (exits bool, status int) {
			if name == "INT" || name == "TERM" {
				stop()
				return false, 0
			}
			exits, status = inherited.orDefault(name)
			isAbrupt = exits
			return exits, status
		}
	}
	// Ctrl-C and `timeout` end the task, and signal the whole process group.
	p.Task.Lingers = true
	defer func() {
		if !worker.Done() && !p.Task.Forced && !isAbrupt {
			p.signalDescendants()
			stop()
			p.Task.Linger(worker)
		}
		p.Task.Lingers = false
	}()
	p.Task.Join(worker)
}

// ExitOnSignals has SIGINT and SIGTERM end the program with a status, if it is a job by itself.
func (p *Process) ExitOnSignals(status int) {
	own := p.signalledJob()
	if own == nil {
		return
	}
	inherited := own.handler
	own.handler = func(name string) (bool, int) {
		if name == "INT" || name == "TERM" {
			return true, status
		}
		return inherited.orDefault(name)
	}
}

// signalledJob is the job whose process is the program itself, and not a script that runs it. It may be nil.
func (p *Process) signalledJob() *job {
	if own := p.ownJob(); own != nil && !own.isScript && p.runner.scope.frame == nil {
		return own
	}
	return nil
}

// AwaitChild blocks until a child has ended. If Ctrl-C or `timeout` ends the program first, it ends the child too.
func (p *Process) AwaitChild(child Child) {
	defer func() {
		if p.Task.Killed() && !p.Task.Forced && p.signalledJob() == nil {
			p.signalDescendants()
		}
	}()
	p.Task.Join(child.Task())
}

func (p *Process) signalDescendants() {
	for _, j := range p.runner.shell.descendants(p.Task) {
		j.send(signalOf(p.partingSignal()))
	}
}
