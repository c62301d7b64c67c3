package shell

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/sim"
)

const (
	firstPID       = shellPID + 1
	maxJobs        = 1000
	statusSignaled = 128
	// statusBrokenPipe is that of a program killed by SIGPIPE.
	statusBrokenPipe = statusSignaled + 13
	statusTimedOut   = 124
	// timeout's status for its own errors.
	statusBadTimeout = 125
)

// job is a command in the background.
type job struct {
	number, pid int
	text        string
	task        *sim.Task
	status      int
	reported    bool // its end has been shown or waited for
	// simple is true if the job is one program, and so gets the job's signals itself.
	simple  bool
	handler SignalHandler
	// owner is the shell that started it. A script's `wait` is not for the jobs of the shell that ran the script.
	owner *scope
	// daemon is set while that program is a server, which has a process of the machine.
	daemon *machine.Process
	// parent is the task of the program that started it, if no shell did.
	parent *sim.Task
	// isScript is true if the program is a shell with more to run than one command.
	isScript bool
	// trapping is the shell whose traps catch the job's signals, if any.
	trapping *scope
}

// SignalHandler takes HUP, INT, QUIT or TERM for a program, and says whether the program exits, and how.
type SignalHandler func(name string) (exits bool, status int)

// HandleSignals replaces the default effect of `kill`, if the program is a job by itself.
func (p *Process) HandleSignals(handler SignalHandler) {
	if own := p.ownJob(); own != nil {
		own.handler = handler
	}
}

// ownJob is the job that the program is by itself, or nil.
func (p *Process) ownJob() *job {
	for _, j := range p.runner.shell.jobs {
		if j.task == p.Task && j.simple {
			return j
		}
	}
	return nil
}

// PID is the program's process ID if it is a job by itself, and otherwise that of its shell.
func (p *Process) PID() int {
	if own := p.ownJob(); own != nil {
		return own.pid
	}
	return p.runner.scope.pid
}

// makeRoomForJob fails at the limit on running jobs, and forgets those that have ended if there are many.
func (r *runner) makeRoomForJob() error {
	s := r.shell
	running := 0
	r.count(len(s.jobs))
	for _, other := range s.jobs {
		if !other.task.Done() {
			running++
		}
	}
	if running >= maxJobs {
		return fmt.Errorf("cannot start a job: %d are running, which is the limit", running)
	}
	if len(s.jobs) >= 2*maxJobs {
		s.jobs = slices.DeleteFunc(s.jobs, func(old *job) bool { return old.task.Done() })
	}
	return nil
}

func (r *runner) startJob(statement *syntax.Stmt) {
	s := r.shell
	j := &job{number: 1, owner: r.scope.original}
	for _, other := range s.jobs {
		if !other.reported {
			j.number = other.number + 1
		}
	}
	if err := r.makeRoomForJob(); err != nil {
		r.abort(err)
		return
	}

	foreground := *statement
	foreground.Background = false
	_, j.simple = statement.Cmd.(*syntax.CallExpr)
	// Inside backquotes, positions are only approximate.
	source := r.text()[min(int(statement.Pos().Offset()), len(r.text())):]
	text, _, _ := strings.Cut(source[:min(int(statement.End().Offset()-statement.Pos().Offset()), len(source))], "\n")
	child := r.subshell(nil)
	child.In = TextInput("")
	s.lastPID++
	j.pid, j.text = s.lastPID, strings.TrimRight(text, " &")
	j.task = s.loop.Go(func(task *sim.Task) {
		defer child.scope.release()
		child.task = task
		j.status = child.statement(&foreground)
	})
	s.jobs = append(s.jobs, j)
	r.scope.lastJob = j.pid
}

// findJob takes a process ID, %NUMBER, or %% or %+ for the newest job.
func (s *Shell) findJob(id string) *job {
	for _, j := range slices.Backward(s.jobs) {
		if id == strconv.Itoa(j.pid) || !j.reported && slices.Contains([]string{"%%", "%+", "%" + strconv.Itoa(j.number)}, id) {
			return j
		}
	}
	return nil
}

// JobCommand is the command of the job that has a process ID, or empty if no such job is running.
func (p *Process) JobCommand(pid int) string {
	p.Spend(entrySteps * len(p.runner.shell.jobs))
	if j := p.runner.shell.findJobAnywhere(strconv.Itoa(pid)); j != nil && !j.task.Done() {
		return j.text
	}
	return ""
}

func listJobs(p *Process) int {
	letters := strings.Join(p.Args[1:], "")
	if strings.Trim(letters, "-pr") != "" {
		return p.Refuse(StatusUsage, "only the options -p and -r are supported")
	}
	listed := slices.DeleteFunc(slices.Clone(p.runner.shell.jobs), func(j *job) bool { return j.reported })
	for i, j := range listed {
		if strings.Contains(letters, "r") && (j.task.Done() || j.task.Paused()) {
			continue
		}
		if strings.Contains(letters, "p") {
			p.Printf("%d\n", j.pid)
			continue
		}
		mark := map[int]string{len(listed) - 1: "+", len(listed) - 2: "-"}[i]
		state, suffix := "Running", " &"
		j.reported = j.task.Done()
		if j.reported {
			state, suffix = endOf(j.status), ""
		} else if j.task.Paused() {
			state, suffix = "Stopped", ""
		}
		p.Printf("[%d]%1s  %-24s%s%s\n", j.number, mark, state, j.text, suffix)
	}
	return 0
}

func endOf(status int) string {
	for _, s := range signals() {
		if status == statusSignaled+s.number && s.effect != "" {
			return s.effect
		}
	}
	if status != 0 {
		return fmt.Sprintf("Exit %d", status)
	}
	return "Done"
}

func kill(p *Process) int {
	ids, name := p.Args[1:], "TERM"
	switch {
	case len(ids) > 1 && ids[0] == "-s":
		name, ids = ids[1], ids[2:]
	case len(ids) > 0 && strings.HasPrefix(ids[0], "-"):
		name, ids = ids[0][1:], ids[1:]
	}
	sent := signalNamed(name)
	if sent == (signal{}) {
		return p.Refuse(StatusUsage, "signal %s is not supported; use HUP, INT, QUIT, KILL, TERM, STOP or CONT", name)
	}
	if len(ids) == 0 {
		return p.Fail(StatusUsage, "usage: kill [-SIGNAL] PID|%%JOB...")
	}
	status := 0
	for _, id := range ids {
		p.Spend(entrySteps * len(p.runner.shell.jobs))
		j := p.runner.shell.findJobAnywhere(id)
		daemon := p.findDaemon(id, j)
		switch {
		case daemon == nil && (j == nil || j.task.Done()):
			status = p.Fail(1, "%s: no such job (to kill a member, use `sim crash`)", id)
		case sent.number == 0: // This only asks whether the process exists.
		case daemon != nil:
			daemon.Signal(machine.Signal(sent.number))
		case strings.HasPrefix(id, "%"):
			for _, child := range p.runner.shell.descendants(j.task) {
				child.send(sent)
			}
			j.deliver(sent, p.Task)
		default:
			j.deliver(sent, p.Task)
		}
	}
	return status
}

// findDaemon returns the server that a job runs, or else the one on this machine that has a process ID.
func (p *Process) findDaemon(id string, j *job) *machine.Process {
	if j != nil {
		return j.daemon
	}
	for _, process := range p.Machine().Processes() {
		if strconv.Itoa(process.PID) == id {
			return process
		}
	}
	return nil
}

// deliver sends a signal, and has the sender wait if that ends the job at once.
func (j *job) deliver(sent signal, sender *sim.Task) {
	if j.send(sent) && (!j.task.Lingers || j.task.Forced) {
		status := j.status
		sender.Join(j.task)
		j.status = status
	}
}

func wait(p *Process) (status int) {
	for _, id := range p.Args[1:] {
		p.Spend(entrySteps * len(p.runner.shell.jobs))
		j := p.runner.shell.findJob(id)
		if j == nil {
			status = p.Fail(StatusNotFound, "%s: no such job", id)
			continue
		}
		if !p.join(j.task) {
			return p.interruptedStatus()
		}
		status, j.reported = j.status, true
	}
	if len(p.Args) == 1 {
		for _, j := range slices.Clone(p.runner.shell.jobs) {
			if j.task != p.Task && j.owner == p.runner.scope.original {
				if !p.join(j.task) {
					return p.interruptedStatus()
				}
				j.reported = true
			}
		}
	}
	return status
}

// interruptedStatus is that of a `wait` which a trapped signal has cut short.
func (p *Process) interruptedStatus() int {
	return statusSignaled + p.runner.scope.traps.pending[0].number
}

func timeout(p *Process) int {
	if len(p.Args) < 3 {
		return p.Refuse(statusBadTimeout, "usage: timeout DURATION COMMAND...")
	}
	limit, err := ParseDuration(p.Args[1])
	if err != nil {
		return p.Refuse(statusBadTimeout, "%v", err)
	}
	if limit == 0 {
		limit = sim.Forever
	}
	status := statusTimedOut
	child := p.Task.Go(func(task *sim.Task) {
		inner := p.runner.subshell(task)
		defer inner.scope.release()
		status = inner.execute(p.Args[2:], p.env)
	})
	defer child.Kill()
	defer p.markAsleep(p.Task.Now()+limit, child)()
	child.OnDone(p.Task.Wake)
	p.Task.AwaitUntil(p.Task.Now()+limit, child.Done)
	if child.Lingers {
		child.Kill()
		p.Task.Join(child)
	}
	return status
}

// ParseDuration reads seconds, as sleep does, or a number with a unit, such as 250ms or 1m30s.
func ParseDuration(text string) (time.Duration, error) {
	spelled := text
	if strings.Trim(text, "0123456789.") == "" {
		spelled += "s"
	}
	d, err := time.ParseDuration(spelled)
	if days, isDays := strings.CutSuffix(text, "d"); isDays {
		d, err = time.ParseDuration(days + "h")
		d = min(d, math.MaxInt64/24) * 24
	}
	if text == "infinity" {
		return sim.Forever, nil
	}
	if err != nil || d < 0 {
		return 0, errors.New("invalid time interval " + strconv.Quote(text) + "; write it like 2, 0.5 or 250ms")
	}
	return min(d, sim.Forever).Truncate(time.Microsecond), nil
}
