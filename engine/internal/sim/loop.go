// Package sim is the world a run lives in: a virtual clock, seeded randomness, processes, a
// network and disks. It reads no real clock and does no I/O.
package sim

import (
	"container/heap"
	"time"
)

// Phase orders the events of one instant. Outside input comes after the simulation's own events,
// so that a live run and its saved scenario see the same order.
type Phase uint8

// The phases of an instant, in order.
const (
	phaseWorld Phase = iota
	PhaseAction
	PhaseInput
	PhaseCommand
)

// Loop is the clock and its queue of events.
type Loop struct {
	now       time.Duration
	scheduled uint64
	queue     timerQueue
	tasks     []*Task
}

// Timer is a scheduled event.
type Timer struct {
	at       time.Duration
	phase    Phase
	sequence uint64
	fire     func()
	position int // in the queue; -1 once fired or cancelled
	loop     *Loop
}

// Now is the time since the run began.
func (l *Loop) Now() time.Duration { return l.now }

// After schedules fire in d from now.
func (l *Loop) After(d time.Duration, fire func()) *Timer {
	return l.At(l.now+min(d, Forever), phaseWorld, fire)
}

// Forever caps delays so that adding one to the clock cannot overflow.
const Forever = 100 * 365 * 24 * time.Hour

// At schedules fire at a time, or now if that has passed.
func (l *Loop) At(at time.Duration, phase Phase, fire func()) *Timer {
	l.scheduled++
	timer := &Timer{at: max(at, l.now), phase: phase, sequence: l.scheduled, fire: fire, loop: l}
	heap.Push(&l.queue, timer)
	return timer
}

// Cancel removes the event if it is still to come. A nil timer is fine.
func (t *Timer) Cancel() {
	if t != nil && t.position >= 0 {
		heap.Remove(&t.loop.queue, t.position)
	}
}

// Step fires the next event due at or before limit. With none, it moves the clock to limit and
// returns false.
func (l *Loop) Step(limit time.Duration) bool {
	if len(l.queue) == 0 || l.queue[0].at > limit {
		l.now = max(l.now, limit)
		return false
	}
	timer := heap.Pop(&l.queue).(*Timer)
	l.now = timer.at
	timer.fire()
	return true
}

// Close unwinds every task and forgets every event.
func (l *Loop) Close() {
	for len(l.tasks) > 0 {
		l.tasks[0].close()
	}
	for len(l.queue) > 0 {
		heap.Pop(&l.queue)
	}
}

// WholeMillisecond rounds up to the grid on which outside input lands.
func WholeMillisecond(t time.Duration) time.Duration {
	return (t + time.Millisecond - 1).Truncate(time.Millisecond)
}

// NextMillisecond is the first point of that grid after t.
func NextMillisecond(t time.Duration) time.Duration { return WholeMillisecond(t + 1) }

type timerQueue []*Timer

func (q timerQueue) Len() int { return len(q) }

func (q timerQueue) Less(i, j int) bool {
	a, b := q[i], q[j]
	if a.at != b.at {
		return a.at < b.at
	}
	if a.phase != b.phase {
		return a.phase < b.phase
	}
	return a.sequence < b.sequence
}

func (q timerQueue) Swap(i, j int) {
	q[i], q[j] = q[j], q[i]
	q[i].position, q[j].position = i, j
}

func (q *timerQueue) Push(item any) {
	timer := item.(*Timer)
	timer.position = len(*q)
	*q = append(*q, timer)
}

func (q *timerQueue) Pop() any {
	last := len(*q) - 1
	timer := (*q)[last]
	(*q)[last], timer.position = nil, -1
	*q = (*q)[:last]
	return timer
}
