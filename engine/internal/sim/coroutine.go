package sim

import "iter"

// Real programs have a task for each call, and a hundred of those may end in one instant.
const maxSpareCoroutines = 128

// coroutine runs one task after another. Coroutines are reused, because making one and growing its
// stack costs more than a short task does.
type coroutine struct {
	// resume runs the task until it blocks or ends.
	resume func() (blocked, alive bool)
	stop   func()
	yield  func(blocked bool) bool
	task   *Task
}

func (l *Loop) takeCoroutine() *coroutine {
	if last := len(l.spare) - 1; last >= 0 {
		c := l.spare[last]
		l.spare = l.spare[:last]
		return c
	}
	c := &coroutine{}
	c.resume, c.stop = iter.Pull(func(yield func(bool) bool) {
		c.yield = yield
		for {
			c.task.run()
			if !yield(false) {
				return
			}
		}
	})
	return c
}

// keepCoroutine saves a coroutine whose task has ended for the next task.
func (l *Loop) keepCoroutine(c *coroutine) {
	c.task = nil
	if len(l.spare) < maxSpareCoroutines {
		l.spare = append(l.spare, c)
	} else {
		c.stop()
	}
}
