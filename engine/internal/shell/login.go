package shell

import (
	"errors"

	"raftarium/engine/internal/machine"
)

// Machine is where the program runs.
func (p *Process) Machine() *machine.Machine { return p.runner.scope.machine }

// HasTerminal reports whether the program is in the foreground, with an input that has not been redirected.
func (p *Process) HasTerminal() bool {
	r := p.runner
	return r.parent == nil && r.terminal.In == p.In
}

// RunOn carries out a script in a new shell on a machine, as `ssh HOST COMMAND` does.
func (p *Process) RunOn(remote *machine.Machine, text string) int {
	script, problem := Parse(text)
	if problem != nil {
		p.runner.refuse(errors.New(problem.Cause))
		return StatusUsage
	}
	child := p.runner.subshell(p.Task)
	child.scope = p.runner.scope.login(remote)
	defer child.scope.release()
	child.source, child.borrowed = script.text, nil
	child.In = p.In
	// Its failures are those of the line that logged in.
	child.scheduledAt = new(p.runner.place())
	return child.statements(script.statements)
}

// LogIn gives the terminal a new shell on a machine, from the next command line until `exit`.
func (p *Process) LogIn(remote *machine.Machine) error {
	r := p.runner
	if r.scope.depth >= maxWrappers {
		return errors.New("too many logins inside each other; `exit` from some")
	}
	r.nextScope = r.scope.login(remote)
	r.nextScope.outer = r.scope
	r.nextScope.depth = r.scope.depth + 1
	return nil
}

// login returns the scope of a new shell on a machine. It inherits no variable.
func (s *scope) login(remote *machine.Machine) *scope {
	return newScope(s.loop, s.random, remote, s.held)
}

// scopeAfter is the scope that the terminal has once a command line has ended. An `exit` in a login
// ends only that login.
func (r *runner) scopeAfter() *scope {
	switch {
	case r.nextScope != nil:
		return r.nextScope
	case r.exited && r.scope.outer != nil:
		r.exited = false
		r.scope.release()
		return r.scope.outer
	default:
		return r.scope
	}
}
