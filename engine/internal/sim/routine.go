package sim

import (
	"iter"
	"runtime/debug"
	"time"
)

// Routine is a sequence of steps inside a process that can wait partway, as a goroutine of the real
// program would. Unlike a Task, it runs within the call that starts or resumes it, so it adds no
// event to the queue.
type Routine struct {
	process *Process
	steps   func()
	resume  func() (struct{}, bool)
	stop    func()
	yield   func(struct{}) bool
	// Wake resumes the routine from outside its process. It is bound once, since a sync needs it for each write.
	Wake  func()
	state routineState
}

type routineState uint8

const (
	routineIdle routineState = iota
	routineRunning
	routineRunningThrough
	routineSuspended
)

// Panic is a panic together with the stack on which it was raised. The value alone would not say
// where that was, because a routine has a stack of its own.
type Panic struct {
	Value any
	Stack []byte
}

// PanicOf wraps what recover returned. It must be called by the deferred function that recovered it.
func PanicOf(recovered any) Panic {
	if wrapped, ok := recovered.(Panic); ok {
		return wrapped
	}
	return Panic{recovered, debug.Stack()}
}

// NewRoutine makes an idle routine that runs steps each time that it is started. It ends with the process.
func (p *Process) NewRoutine(steps func()) *Routine {
	r := &Routine{process: p, steps: steps}
	r.resume, r.stop = iter.Pull(func(yield func(struct{}) bool) {
		defer func() {
			if recovered := recover(); recovered != nil && !IsKill(recovered) {
				r.state = routineIdle
				panic(PanicOf(recovered))
			}
		}()
		r.yield = yield
		for {
			steps()
			r.pause(routineIdle)
		}
	})
	run := r.Run
	r.Wake = func() { p.Do(run) }
	p.routines = append(p.routines, r)
	return r
}

// Busy reports whether the routine has been started and has not finished its steps.
func (r *Routine) Busy() bool { return r.state != routineIdle }

// Suspended reports whether the routine is waiting partway through its steps.
func (r *Routine) Suspended() bool { return r.state == routineSuspended }

// Run starts an idle routine, or resumes a suspended one. It returns when the steps end or are suspended.
func (r *Routine) Run() {
	r.state = routineRunning
	r.resume()
	if r.process.dead {
		r.stop()
	}
}

// Start runs an idle routine. Steps that are sure not to suspend run on the caller's stack, which
// makes a loaded cluster about 2% faster.
func (r *Routine) Start(maySuspend bool) {
	if maySuspend {
		r.Run()
		return
	}
	r.state = routineRunningThrough
	r.steps()
	r.state = routineIdle
}

// Suspend is called by the steps. It returns at the next Run, and never if the process ends first.
func (r *Routine) Suspend() {
	if r.state == routineRunningThrough {
		panic("a routine suspended after it was started as one that would not")
	}
	r.pause(routineSuspended)
}

// Sleep suspends the steps for a while.
func (r *Routine) Sleep(d time.Duration) {
	r.process.After(d, r.Run)
	r.Suspend()
}

func (r *Routine) pause(state routineState) {
	r.state = state
	if !r.yield(struct{}{}) {
		panic(killSignal{})
	}
}

// end frees the routine's stack. A routine that has killed its own process is freed by Run instead.
func (r *Routine) end() {
	if r.state != routineRunning {
		r.stop()
	}
}
