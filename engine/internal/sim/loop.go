// Package sim is the world a run lives in: a virtual clock, seeded randomness, processes, a
// network and disks. It reads no real clock and does no I/O.
package sim

import "time"

// Phase orders the events of one instant. Outside input comes after the simulation's own events,
// so that a live run and its saved scenario see the same order.
type Phase uint8

// The phases of an instant, in order.
const (
	phaseWorld Phase = iota
	// PhaseExternal is for the requests of real programs.
	PhaseExternal
	PhaseAction
	PhaseInput
	// PhaseLine is for a line that was typed to the first terminal's command while the clock ran.
	PhaseLine
	// PhaseKey and PhaseExtraCommand are for the other terminals. They come before the first terminal's
	// commands, so that the commands which saving adds there cannot change their order.
	PhaseKey
	PhaseExtraCommand
	PhaseCommand
)

// Loop is the clock and its queue of events.
type Loop struct {
	// Calendar, if set, gives the real date and time. Only a loop that follows the real clock has it.
	Calendar func() time.Time
	// OnPanic, if set, is told of a panic on a task, which then ends. Otherwise the panic leaves Step.
	OnPanic func(Panic)

	now       time.Duration
	scheduled uint64
	queue     queue
	tasks     []*Task
	processes []*Process
	spare     []*coroutine
}

// Timer is a scheduled event that can be cancelled.
type Timer struct {
	position int // in the queue; -1 once fired or cancelled
	loop     *Loop
}

// Now is the time since the run began.
func (l *Loop) Now() time.Duration { return l.now }

// After schedules fire in d from now.
func (l *Loop) After(d time.Duration, fire func()) *Timer {
	return l.At(l.now+min(d, Forever), phaseWorld, fire)
}

// Later is After for an event that nobody will cancel. It allocates nothing.
func (l *Loop) Later(d time.Duration, fire func()) {
	l.schedule(l.now+min(d, Forever), phaseWorld, fire, nil)
}

// Forever caps delays so that adding one to the clock cannot overflow.
const Forever = 100 * 365 * 24 * time.Hour

// At schedules fire at a time, or now if that has passed.
func (l *Loop) At(at time.Duration, phase Phase, fire func()) *Timer {
	timer := &Timer{loop: l}
	l.schedule(at, phase, fire, timer)
	return timer
}

func (l *Loop) schedule(at time.Duration, phase Phase, fire func(), timer *Timer) {
	l.scheduled++
	l.queue.add(event{at: max(at, l.now), order: uint64(phase)<<56 | l.scheduled, fire: fire, timer: timer}, at-l.now)
}

// Cancel removes the event if it is still to come. A nil timer is fine.
func (t *Timer) Cancel() {
	if t != nil && t.position >= 0 {
		t.loop.queue.later.remove(t.position)
	}
}

// Step fires the next event due at or before limit. With none, it moves the clock to limit and
// returns false.
func (l *Loop) Step(limit time.Duration) bool {
	next := l.queue.first()
	if next == nil || next.at > limit {
		l.now = max(l.now, limit)
		return false
	}
	fire := next.fire
	l.now = next.at
	l.queue.drop(next)
	fire()
	return true
}

// Close unwinds every task, kills every process and forgets every event.
func (l *Loop) Close() {
	l.OnPanic = nil // Nobody would look at what it was told.
	for len(l.tasks) > 0 {
		l.tasks[0].close()
	}
	for len(l.processes) > 0 {
		l.processes[0].Kill()
	}
	for _, idle := range l.spare {
		idle.stop()
	}
	for next := l.queue.first(); next != nil; next = l.queue.first() {
		l.queue.drop(next)
	}
	l.spare, l.queue = nil, queue{}
}

// Next is when the next event is due, or Forever.
func (l *Loop) Next() time.Duration {
	if next := l.queue.first(); next != nil {
		return next.at
	}
	return Forever
}

// WholeMillisecond rounds t up to a whole millisecond. Outside input enters a run only at those.
func WholeMillisecond(t time.Duration) time.Duration {
	return (t + time.Millisecond - 1).Truncate(time.Millisecond)
}

// NextMillisecond returns the first whole millisecond after t.
func NextMillisecond(t time.Duration) time.Duration { return WholeMillisecond(t + 1) }
