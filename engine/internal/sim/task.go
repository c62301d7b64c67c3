package sim

import (
	"slices"
	"time"
)

// Task is sequential code that can block in virtual time. It runs only when the loop resumes it.
type Task struct {
	loop      *Loop
	body      func(*Task)
	coroutine *coroutine // from its first turn to its end
	awaken    func()
	waking    bool
	killed    bool
	done      bool
	waiters   []func()
	group     *group
	// Forced marks a kill that leaves no time to clean up, as SIGKILL does.
	Forced bool
	// Lingers marks a task that takes time to clean up after a kill. See Linger.
	Lingers bool
}

// group is a task and all the tasks that it has started with Task.Go. They are paused together, as a
// process group is.
type group struct {
	paused bool
	holder string
}

// killSignal unwinds a killed task's stack, running its deferred calls.
type killSignal struct{}

// IsKill reports whether a recovered value is a task being killed. Such a panic must go on.
func IsKill(recovered any) bool { return recovered == killSignal{} }

// Go starts body as a task, later in this instant.
func (l *Loop) Go(body func(*Task)) *Task { return l.start(body, &group{}) }

func (l *Loop) start(body func(*Task), in *group) *Task {
	t := &Task{loop: l, group: in, body: body}
	t.awaken = func() {
		t.waking = false
		t.Resume()
	}
	l.tasks = append(l.tasks, t)
	t.Wake()
	return t
}

func (t *Task) run() {
	defer func() {
		recovered := recover()
		if recovered == nil || IsKill(recovered) {
			return
		}
		if t.loop.OnPanic == nil {
			panic(recovered)
		}
		t.loop.OnPanic(PanicOf(recovered))
	}()
	if !t.killed {
		t.body(t)
	}
}

// Wake makes a blocked task look at its condition again.
func (t *Task) Wake() {
	if !t.waking && !t.done {
		t.waking = true
		t.loop.Later(0, t.awaken)
	}
}

// Resume runs a blocked task at once, ahead of all other events. Only code outside any task may
// call it.
func (t *Task) Resume() {
	if t.done || t.group.paused && !t.killed {
		return
	}
	if t.coroutine == nil {
		t.coroutine = t.loop.takeCoroutine()
		t.coroutine.task = t
	}
	if blocked, alive := t.coroutine.resume(); !blocked && !t.done {
		if alive {
			t.loop.keepCoroutine(t.coroutine)
		}
		t.finish()
	}
}

// Await blocks until ready holds. Whoever makes it hold must call Wake.
func (t *Task) Await(ready func() bool) {
	for !t.killed && !ready() {
		if !t.coroutine.yield(true) {
			t.killed = true
		}
	}
	if t.killed {
		panic(killSignal{})
	}
}

// AwaitUntil is Await with a deadline. It reports whether ready came to hold.
func (t *Task) AwaitUntil(deadline time.Duration, ready func() bool) bool {
	timer := t.loop.At(deadline, phaseWorld, t.Wake)
	defer timer.Cancel()
	t.Await(func() bool { return ready() || t.loop.now >= deadline })
	return ready()
}

// Poll looks at ready every millisecond until a deadline, and reports whether it came to hold.
func (t *Task) Poll(deadline time.Duration, ready func() bool) bool {
	for !ready() {
		if t.loop.now >= deadline {
			return false
		}
		t.Sleep(time.Millisecond)
	}
	return true
}

// Sleep blocks for d.
func (t *Task) Sleep(d time.Duration) { t.SleepUntil(t.loop.now+min(d, Forever), phaseWorld) }

// SleepUntil blocks until a phase of an instant.
func (t *Task) SleepUntil(at time.Duration, phase Phase) {
	due := false
	timer := t.loop.At(at, phase, func() {
		due = true
		t.Wake()
	})
	defer timer.Cancel()
	t.Await(func() bool { return due })
}

// Now is the loop's time.
func (t *Task) Now() time.Duration { return t.loop.now }

// Epoch is the date at which every run begins, for etcd's logs, certificates and the shell.
var Epoch = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)

// Date is the time of day, in a run that began at start. On the real clock it is the real one.
func (t *Task) Date(start time.Time) time.Time {
	if t.loop.Calendar != nil {
		return t.loop.Calendar()
	}
	return start.Add(t.loop.now)
}

// Pause freezes the task's group, as SIGSTOP does. Its clock runs on, and answers wait for it.
func (t *Task) Pause() { t.group.paused = true }

// Paused reports whether the task is frozen.
func (t *Task) Paused() bool { return t.group.paused }

// Continue undoes Pause.
func (t *Task) Continue() {
	if !t.group.paused {
		return
	}
	t.group.paused = false
	for _, other := range t.loop.tasks {
		if other.group == t.group {
			other.Wake()
		}
	}
}

// Kill ends the task where it is blocked, even if it is paused.
func (t *Task) Kill() {
	t.killed = true
	t.Wake()
}

// Terminate ends a whole program: as SIGKILL does if forced, and otherwise as SIGTERM does, which
// lets it run again to clean up.
func (t *Task) Terminate(forced bool) {
	t.Forced = forced
	t.Kill()
	t.Continue()
}

// Killed reports whether the task is being ended from outside.
func (t *Task) Killed() bool { return t.killed }

// Done reports whether the task has ended.
func (t *Task) Done() bool { return t.done }

// OnDone calls notify when the task ends, or at once if it has.
func (t *Task) OnDone(notify func()) {
	if t.done {
		notify()
		return
	}
	t.waiters = append(t.waiters, notify)
}

// Join blocks until other has ended.
func (t *Task) Join(other *Task) {
	other.OnDone(t.Wake)
	t.Await(other.Done)
}

// Linger is Join for the deferred calls of a task that is being killed. Another kill cuts it short.
func (t *Task) Linger(other *Task) {
	t.killed = false
	t.Join(other)
	t.killed = true
}

// RunAsHolder names the lock holder for whom the task's group works. Only the trace is told.
func (t *Task) RunAsHolder(holder string) { t.group.holder = holder }

// Holder is what RunAsHolder was given, or "".
func (t *Task) Holder() string { return t.group.holder }

// SharesGroup reports whether two tasks are paused together.
func (t *Task) SharesGroup(other *Task) bool { return t.group == other.group }

// Go starts another task in the same group. Its caller must see to its end.
func (t *Task) Go(body func(*Task)) *Task { return t.loop.start(body, t.group) }

// Parallel runs bodies side by side, and blocks until all have ended. They die with this task.
func (t *Task) Parallel(bodies []func(*Task)) {
	var children []*Task
	for _, body := range bodies {
		children = append(children, t.Go(body))
	}
	defer func() {
		for _, child := range children {
			child.Kill()
		}
	}()
	for _, child := range children {
		t.Join(child)
	}
}

func (t *Task) close() {
	t.killed, t.waiters = true, nil
	if t.coroutine != nil {
		t.coroutine.stop()
	}
	t.finish()
}

func (t *Task) finish() {
	t.done = true
	t.coroutine = nil
	t.body = nil
	// Most tasks are short, and so stand behind all the long ones.
	for i, other := range slices.Backward(t.loop.tasks) {
		if other == t {
			t.loop.tasks = slices.Delete(t.loop.tasks, i, i+1)
			break
		}
	}
	for _, notify := range t.waiters {
		notify()
	}
	t.waiters = nil
}
