package shell

import (
	"fmt"
	"time"

	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/sim"
)

const (
	// A server takes this long from its command line to its first port.
	daemonStartUp = 20 * time.Millisecond
	// This long after its start and the last command, a server ends only if another command makes it.
	daemonSettles = time.Minute
)

// RunDaemon runs a server in a process of the machine, and blocks until that ends. The process gets the signals
// of its job, and ends with it.
func (p *Process) RunDaemon(daemon machine.Daemon) int {
	p.Task.Sleep(daemonStartUp)
	invocation := machine.Invocation{
		Args: p.Args, Env: p.Environ(), Machine: p.Machine(), Files: p.Files,
		Log:   func(line fmt.Stringer) { p.Errorf("%s\n", line) },
		Print: func(line fmt.Stringer) { _, _ = fmt.Fprintln(p.Out, line) },
	}
	own := p.ownJob()
	if own != nil {
		invocation.PID = own.pid
	}
	process := machine.Spawn(invocation)
	if own != nil {
		own.daemon = process
		defer func() { own.daemon = nil }()
	}
	p.runner.shell.daemons++
	defer func() { p.runner.shell.daemons-- }()
	daemon(process)
	defer func() { process.Signal(p.partingSignal()) }()
	p.ReportStart(process)
	process.OnExit(p.Task.Wake)
	if !p.Task.AwaitUntil(p.Task.Now()+daemonSettles, process.Ended) {
		defer p.markSleeper(sleeper{until: sim.Forever, daemon: process})()
		p.Task.Await(process.Ended)
	}
	return process.Status()
}

// ReportStart passes on what a daemon had to assume, or refused, when it started.
func (p *Process) ReportStart(process *machine.Process) {
	for _, text := range process.Assumed {
		p.Assume("%s", text)
	}
	if process.Hint != "" {
		p.HintAtAddress("%s", process.Hint)
	}
	if process.Refusal != nil {
		p.ReportRefusal(process.Refusal)
	}
}

// partingSignal is what a daemon gets when the task that runs it is ended.
func (p *Process) partingSignal() machine.Signal {
	switch {
	case p.Task.Forced:
		return machine.SIGKILL
	case p.runner.parent == nil:
		return machine.SIGINT
	default:
		return machine.SIGTERM
	}
}
