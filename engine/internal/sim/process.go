package sim

import (
	"slices"
	"time"
)

// Process is one life of a program, from start to kill. Work reaches it only through Do and After,
// so a kill drops all that is pending and a pause holds it back, as SIGSTOP does.
type Process struct {
	loop     *Loop
	guard    func(work func())
	dead     bool
	paused   bool
	backlog  []func()
	routines []*Routine
}

// NewProcess starts a process. Every piece of its work runs inside guard.
func NewProcess(loop *Loop, guard func(work func())) *Process {
	p := &Process{loop: loop, guard: guard}
	loop.processes = append(loop.processes, p)
	return p
}

// Alive reports whether the process has not been killed.
func (p *Process) Alive() bool { return !p.dead }

// Paused reports whether its work is being held back.
func (p *Process) Paused() bool { return p.paused }

// Do runs work now, or on Resume if the process is paused.
func (p *Process) Do(work func()) {
	switch {
	case p.dead:
	case p.paused:
		p.backlog = append(p.backlog, work)
	default:
		p.guard(work)
	}
}

// After runs work in d from now, as Do would.
func (p *Process) After(d time.Duration, work func()) *Timer {
	return p.loop.After(d, func() { p.Do(work) })
}

// Pause holds all work back.
func (p *Process) Pause() { p.paused = true }

// Resume runs what was held back, in order.
func (p *Process) Resume() {
	backlog := p.backlog
	p.paused, p.backlog = false, nil
	for _, work := range backlog {
		p.Do(work)
	}
}

// Kill ends the process for good.
func (p *Process) Kill() {
	p.dead = true
	p.backlog = nil
	for _, routine := range p.routines {
		routine.end()
	}
	p.loop.processes = slices.DeleteFunc(p.loop.processes, func(other *Process) bool { return other == p })
}
