package shell

import (
	"time"

	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/sim"
)

// sleeper describes a blocked task. It does nothing before until, unless the task that it waits on ends.
type sleeper struct {
	until time.Duration
	on    *sim.Task
	// daemon is the server that the task waits for, if any.
	daemon *machine.Process
}

// Sleep blocks for d, and records that for AsleepUntil.
func (p *Process) Sleep(d time.Duration) {
	defer p.markAsleep(p.Task.Now()+d, nil)()
	p.Task.Sleep(d)
}

// JoinAfter waits for a task that will not end by itself before a time, and records that for AsleepUntil.
func (p *Process) JoinAfter(earliest time.Duration, other *sim.Task) {
	defer p.markAsleep(earliest, nil)()
	p.Task.Join(other)
}

// join waits for a task, and returns false if a trapped signal comes first.
func (p *Process) join(other *sim.Task) bool {
	defer p.markAsleep(p.Task.Now()+sim.Forever, other)()
	other.OnDone(p.Task.Wake)
	p.Task.Await(func() bool { return other.Done() || len(p.runner.scope.traps.pending) > 0 })
	return other.Done()
}

func (p *Process) markAsleep(until time.Duration, on *sim.Task) (end func()) {
	return p.markSleeper(sleeper{until: until, on: on})
}

func (p *Process) markSleeper(mark sleeper) (end func()) {
	sleepers := p.runner.shell.sleepers
	sleepers[p.Task] = mark
	return func() { delete(sleepers, p.Task) }
}

// AsleepUntil is a time before which the foreground command and every job and action will do nothing
// but sleep. It is 0 if one of them is awake.
func (s *Shell) AsleepUntil() time.Duration { return s.jobsAsleepUntil(s.wakesAt(s.foregroundTask)) }

// JobsAsleepUntil is AsleepUntil for a shell that has no foreground command.
func (s *Shell) JobsAsleepUntil() time.Duration { return s.jobsAsleepUntil(sim.Forever) }

func (s *Shell) jobsAsleepUntil(until time.Duration) time.Duration {
	if s.runningAside > 0 {
		return 0
	}
	for _, j := range s.jobs {
		if until == 0 {
			break
		}
		if !j.task.Done() {
			until = min(until, s.wakesAt(j.task))
		}
	}
	return until
}

// mayEnd reports whether a daemon could end with no further command. A recent one may have signalled it, or have
// asked it to leave.
func (s *Shell) mayEnd(daemon *machine.Process) bool {
	return daemon.MayGiveUp || s.loop.Now()-s.meter.since < daemonSettles
}

func (s *Shell) wakesAt(task *sim.Task) time.Duration {
	until := sim.Forever
	for range len(s.sleepers) + 1 { // jobs can wait for each other in a ring
		n, ok := s.sleepers[task]
		if !ok || task.Killed() || n.daemon != nil && s.mayEnd(n.daemon) {
			return 0
		}
		until = min(until, n.until)
		if n.on == nil {
			break
		}
		task = n.on
	}
	return until
}
