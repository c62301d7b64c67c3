package shell

import (
	"slices"
	"strconv"
	"strings"

	"raftarium/engine/internal/machine"
)

type signal struct {
	name, effect string
	number       int
}

func signals() []signal {
	return []signal{
		{"HUP", "Hangup", 1}, {"INT", "Interrupt", 2}, {"QUIT", "Quit", 3}, {"KILL", "Killed", 9},
		{"TERM", "Terminated", 15}, {"CONT", "", 18}, {"STOP", "", 19}, {"0", "", 0},
	}
}

// signalNamed takes a name, with or without SIG, or a number. It returns the zero value if there is no such signal.
func signalNamed(name string) signal {
	for _, s := range signals() {
		if s.name == strings.TrimPrefix(strings.ToUpper(name), "SIG") || strconv.Itoa(s.number) == name {
			return s
		}
	}
	return signal{}
}

func signalOf(number machine.Signal) signal { return signalNamed(strconv.Itoa(int(number))) }

// send gives a job a signal, and reports whether that is ending it.
func (j *job) send(sent signal) (ends bool) {
	switch {
	case j.task.Done():
	case j.daemon != nil:
		j.daemon.Signal(machine.Signal(sent.number))
	case sent.name == "STOP":
		j.task.Pause()
	case sent.name == "CONT":
		j.task.Continue()
	case j.trapping != nil && j.trapping.traps.catch(sent):
		j.task.Wake()
	default:
		return j.end(sent)
	}
	return false
}

// end carries out a signal that ends a job by default, and reports whether it does.
func (j *job) end(sent signal) bool {
	exits, status := j.handler.orDefault(sent.name)
	if exits {
		// The status is set here because a task that already waits for the job wakes before the sender does.
		j.status = status
		j.task.Terminate(sent.name == "KILL")
	}
	return exits
}

// orDefault calls a handler that may be nil. No handler is asked about SIGKILL.
func (h SignalHandler) orDefault(name string) (exits bool, status int) {
	if h == nil || name == "KILL" {
		return true, statusSignaled + signalNamed(name).number
	}
	return h(name)
}

// trapSignal sets or resets the trap on a signal. Only a job is sent signals that a trap can catch.
func (p *Process) trapSignal(name, action string, resets bool) {
	jobs, set := p.runner.shell.jobs, &p.runner.scope.traps
	p.Spend(entrySteps * len(jobs))
	at := slices.IndexFunc(jobs, func(j *job) bool { return j.task == p.Task })
	if at < 0 {
		// Scripts name these beside EXIT as a habit, and most are never sent one.
		p.Assume("a trap on %s is not run: a signal ends a script at once", name)
		return
	}
	if j := jobs[at]; j.trapping == nil || len(j.trapping.traps.signals) == 0 {
		j.trapping = p.runner.scope
	}
	if set.signals == nil {
		set.signals = map[signal]string{}
	}
	set.signals[signalNamed(name)] = action
	if resets {
		delete(set.signals, signalNamed(name))
	}
}

// catch reports whether a signal has a trap. An empty one ignores the signal.
func (t *traps) catch(sent signal) bool {
	action, isTrapped := t.signals[sent]
	if action != "" && !slices.Contains(t.pending, sent) {
		t.pending = append(t.pending, sent)
	}
	return isTrapped
}

// runSignalTraps follows a command, since a shell runs no trap while it waits for one. It returns the command's
// status, unless a trap exits with another.
func (r *runner) runSignalTraps(status int) int {
	set := &r.scope.traps
	for len(set.pending) > 0 && !r.diverted() {
		action := set.signals[set.pending[0]]
		set.pending, r.scope.status = set.pending[1:], status
		if own := r.runTrap(action); r.exited {
			return own
		}
	}
	return status
}
