package sim

import "time"

// Next is when the next event is due, or Forever.
func (l *Loop) Next() time.Duration {
	if len(l.queue) == 0 {
		return Forever
	}
	return l.queue[0].at
}
