package member

import (
	"slices"

	"raftarium/engine/internal/sim"
)

// waits are the routines of a process that wait for another part of it, as goroutines do on a lock or a channel.
type waits []wait

type wait struct {
	routine *sim.Routine
	isOver  func() bool
}

// until suspends a routine for as long as isOver is false.
func (w *waits) until(routine *sim.Routine, isOver func() bool) {
	if !isOver() {
		*w = append(*w, wait{routine, isOver})
		routine.Suspend()
	}
}

// resumeOne resumes the oldest routine whose wait is over, and reports whether there was one.
func (w *waits) resumeOne() bool {
	at := slices.IndexFunc(*w, func(next wait) bool { return next.isOver() })
	if at < 0 {
		return false
	}
	routine := (*w)[at].routine
	*w = slices.Delete(*w, at, at+1)
	routine.Run()
	return true
}
