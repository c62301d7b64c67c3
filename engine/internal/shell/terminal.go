package shell

import (
	"slices"
	"strings"

	"raftarium/engine/trace"
)

// Open makes the shell of another terminal, on the operator's machine. It inherits no variable and no job.
func (s *Shell) Open(terminal int) *Shell {
	opened := &Shell{shared: s.shared, terminal: terminal, scope: s.scope.login(s.local)}
	opened.OnNotice = func(notice trace.Notice) {
		notice.Terminal = terminal
		s.OnNotice(notice)
	}
	s.shells = append(s.shells, opened)
	return opened
}

// Close ends the jobs of a shell that Open made, as a hangup does, and frees its variables.
func (s *Shell) Close() {
	for _, j := range s.jobs {
		j.task.Terminate(false)
	}
	for login := s.scope; login != nil; login = login.outer {
		login.release()
	}
	s.OnNotice = func(trace.Notice) {}
	s.shells = slices.DeleteFunc(s.shells, func(other *Shell) bool { return other == s })
}

// Host names the machine that the shell has logged in to. It is empty outside a login.
func (s *Shell) Host() string {
	if s.scope.outer == nil {
		return ""
	}
	return s.scope.machine.Hostname()
}

// RunsDaemon reports whether one of the shell's commands or jobs is a server.
func (s *Shell) RunsDaemon() bool { return s.daemons > 0 }

// findJobAnywhere is findJob, but a process ID may be that of another terminal's job.
func (s *Shell) findJobAnywhere(id string) *job {
	if strings.HasPrefix(id, "%") {
		return s.findJob(id)
	}
	for _, other := range s.shells {
		if j := other.findJob(id); j != nil {
			return j
		}
	}
	return nil
}

// Terminal is the number of the terminal that started the program, from 1.
func (p *Process) Terminal() int { return p.runner.shell.terminal }

// Keyboard is an Input that a person types.
type Keyboard interface {
	Input
	// KeepClockRunning stops the clock from waiting for a line.
	KeepClockRunning()
}

// KeepClockRunning is for a program that works while it waits for a typed line, as `etcdctl watch -i` does.
// Without it, the clock stands still until the line comes.
func (p *Process) KeepClockRunning() {
	if keyboard, ok := p.runner.top().terminal.In.(Keyboard); ok {
		keyboard.KeepClockRunning()
	}
}

// WritesToTerminal reports whether the program's output has been neither redirected nor piped.
func (p *Process) WritesToTerminal() bool { return p.Out == p.runner.top().terminal.Out }
