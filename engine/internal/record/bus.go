// Package record carries a run's events to whoever observes them, and packs them into chunks.
package record

import "raftarium/engine/trace"

// Bus hands each event to every observer, at once and in order.
type Bus struct {
	// Detailed asks for what only a picture needs: messages, timers, labels and outcomes.
	// It must never change what the simulation does.
	Detailed  bool
	observers []func(trace.Event)
}

// Observe adds an observer.
func (b *Bus) Observe(observer func(trace.Event)) { b.observers = append(b.observers, observer) }

// Emit reports an event. The commonest, which are Log, Applied, Message, Timer and Progress, travel as
// pointers to memory that is used again. An observer copies what it keeps.
func (b *Bus) Emit(event trace.Event) {
	for _, observer := range b.observers {
		observer(event)
	}
}
