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

// queue is a binary heap. container/heap would allocate for each event and call through an interface
// for each comparison, and calls are dear in WebAssembly.
type queue []event

func (q *queue) push(e event) {
	*q = append(*q, e)
	q.settle(len(*q)-1, &e)
}

func (q *queue) remove(at int) {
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
func (q queue) settle(hole int, e *event) {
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

func (q queue) put(at int, e *event) {
	if q[at] = *e; e.timer != nil {
		e.timer.position = at
	}
}
