package sim

import "time"

type event struct {
	at    time.Duration
	order uint64 // its phase, then when it was scheduled
	fire  func()
	timer *Timer // nil if it cannot be cancelled
}

func (e *event) before(other *event) bool {
	return e.at < other.at || e.at == other.at && e.order < other.order
}

// Most events are messages that land within a millisecond. This many are kept out of the heap, in
// which each would climb to the top and then sink another.
const (
	maxImminent  = 16
	imminentSpan = 2 * time.Millisecond
)

// queue holds the events to come.
type queue struct {
	imminent []event // in order, the first last; none has a timer
	later    heap
}

func (q *queue) add(e event, in time.Duration) {
	if e.timer != nil || in > imminentSpan || len(q.imminent) == maxImminent {
		q.later.push(e)
		return
	}
	at := len(q.imminent)
	for q.imminent = append(q.imminent, e); at > 0 && q.imminent[at-1].before(&e); at-- {
		q.imminent[at], q.imminent[at-1] = q.imminent[at-1], e
	}
}

// first is nil if there is none.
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
// for each comparison, and calls are dear in WebAssembly.
type heap []event

func (q *heap) push(e event) {
	*q = append(*q, e)
	q.settle(len(*q)-1, &e)
}

func (q *heap) remove(at int) {
	if timer := (*q)[at].timer; timer != nil {
		timer.position = -1
	}
	end := len(*q) - 1
	last := (*q)[end]
	(*q)[end], *q = event{}, (*q)[:end]
	if at < end {
		q.settle(at, &last)
	}
}

// settle moves a hole up or down to where an event belongs, and puts it there.
func (q heap) settle(hole int, e *event) {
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
	if q[at] = *e; e.timer != nil {
		e.timer.position = at
	}
}
