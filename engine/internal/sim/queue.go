package sim

import "time"

type event struct {
	at    time.Duration
	order uint64 // breaks ties: by phase, then by the order of scheduling
	fire  func()
	timer *Timer // nil if it cannot be cancelled
}

func (e *event) before(other *event) bool {
	return e.at < other.at || e.at == other.at && e.order < other.order
}

// Most events are messages that arrive within a millisecond. Up to maxImminent of them are kept in a
// sorted slice, because in the heap each would cost a full sift up and a full sift down.
const (
	maxImminent  = 16
	imminentSpan = 2 * time.Millisecond
)

// queue holds the events to come.
type queue struct {
	imminent []event // sorted with the soonest at the end; these events have no timer
	later    heap
}

func (q *queue) add(e event, in time.Duration) {
	if e.timer != nil || in > imminentSpan || len(q.imminent) == maxImminent {
		q.later.push(e)
		return
	}
	at := len(q.imminent)
	q.imminent = append(q.imminent, e)
	for ; at > 0 && q.imminent[at-1].before(&e); at-- {
		q.imminent[at], q.imminent[at-1] = q.imminent[at-1], e
	}
}

// first returns the soonest event, or nil if the queue is empty.
func (q *queue) first() *event {
	last := len(q.imminent) - 1
	switch {
	case last >= 0 && (len(q.later) == 0 || q.imminent[last].before(&q.later[0])):
		return &q.imminent[last]
	case len(q.later) > 0:
		return &q.later[0]
	default:
		return nil
	}
}

func (q *queue) drop(first *event) {
	if len(q.later) > 0 && first == &q.later[0] {
		q.later.remove(0)
	} else {
		q.imminent = q.imminent[:len(q.imminent)-1]
	}
}

// heap is a binary heap. container/heap would allocate for each event and call through an interface
// for each comparison, and calls are slow in WebAssembly.
type heap []event

func (q *heap) push(e event) {
	*q = append(*q, e)
	q.sift(len(*q)-1, &e)
}

func (q *heap) remove(at int) {
	if timer := (*q)[at].timer; timer != nil {
		timer.position = -1
	}
	end := len(*q) - 1
	last := (*q)[end]
	(*q)[end], *q = event{}, (*q)[:end]
	if at < end {
		q.sift(at, &last)
	}
}

// sift moves the free slot at hole up or down to where an event belongs, and puts the event there.
func (q heap) sift(hole int, e *event) {
	for hole > 0 && e.before(&q[(hole-1)/2]) {
		q.put(hole, &q[(hole-1)/2])
		hole = (hole - 1) / 2
	}
	for child := 2*hole + 1; child < len(q); hole, child = child, 2*child+1 {
		if child+1 < len(q) && q[child+1].before(&q[child]) {
			child++
		}
		if e.before(&q[child]) {
			break
		}
		q.put(hole, &q[child])
	}
	q.put(hole, e)
}

func (q heap) put(at int, e *event) {
	q[at] = *e
	if e.timer != nil {
		e.timer.position = at
	}
}
