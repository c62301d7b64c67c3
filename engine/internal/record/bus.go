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

// Emit reports an event.
func (b *Bus) Emit(event trace.Event) {
	for _, observer := range b.observers {
		observer(event)
	}
}
