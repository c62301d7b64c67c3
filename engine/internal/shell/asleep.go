package shell

import (
	"slices"
	"time"

	"raftarium/engine/internal/sim"
)

// nap is a task that will do nothing before a time, unless another task, if it names one, ends.
type nap struct {
	until time.Duration
	on    *sim.Task
}

// Sleep blocks for d, and lets the shell know.
func (p *Process) Sleep(d time.Duration) {
	defer p.nap(p.Task.Now()+d, nil)()
	p.Task.Sleep(d)
}

func (p *Process) join(other *sim.Task) {
	defer p.nap(p.Task.Now()+sim.Forever, other)()
	p.Task.Join(other)
}

func (p *Process) nap(until time.Duration, on *sim.Task) (end func()) {
	naps := p.runner.shell.naps
	naps[p.Task] = nap{until, on}
	return func() { delete(naps, p.Task) }
}

// AsleepPast reports whether the foreground command and every job and action will do nothing but
// sleep until after a time.
func (s *Shell) AsleepPast(limit time.Duration) bool {
	asleep := func(task *sim.Task) bool {
		for range len(s.naps) + 1 { // jobs can wait for each other in a ring
			n, ok := s.naps[task]
			if !ok || n.until <= limit || task.Killed() {
				return false
			}
			if task = n.on; task == nil {
				break
			}
		}
		return true
	}
	return s.asides == 0 && asleep(s.foregroundTask) &&
		!slices.ContainsFunc(s.jobs, func(j *job) bool { return !j.task.Done() && !asleep(j.task) })
}
