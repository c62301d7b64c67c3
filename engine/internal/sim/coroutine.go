package sim

import "iter"

const maxSpareCoroutines = 16

// coroutine runs one task after another. Making one and growing its stack costs more than a short
// task does.
type coroutine struct {
	// resume runs its task until that blocks or ends.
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
		for c.task.run(); yield(false); {
			c.task.run()
		}
	})
	return c
}

// keepCoroutine takes back one whose task has ended.
func (l *Loop) keepCoroutine(c *coroutine) {
	if c.task = nil; len(l.spare) < maxSpareCoroutines {
		l.spare = append(l.spare, c)
	} else {
		c.stop()
	}
}
