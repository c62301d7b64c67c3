package trap

import (
	"fmt"
	"slices"

	"raftarium/engine/internal/record"
	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

const maxTraps = 50

// Member is what a trap can do to the member on which it is set.
type Member interface {
	Logf(level, format string, args ...any)
	Crash()
}

// Set is the traps of one member, and the work that they hold. The traps outlast a restart.
type Set struct {
	loop   *sim.Loop
	bus    *record.Bus
	name   string
	member Member
	traps  []*Trap
	holds  []*hold
}

// Arrival is some work of a process that has reached a point.
type Arrival struct {
	Point   Point
	Process *sim.Process
	// Index is the last entry that the work is about, or 0.
	Index uint64
	// MayWrite reports whether any of those entries could put or delete a key.
	MayWrite func(key string) bool
	// Resume goes on with the work after a hold. It runs in the process.
	Resume func()
}

type hold struct {
	Arrival
	timer *sim.Timer
}

// NewSet makes an empty set for the member with a name.
func NewSet(loop *sim.Loop, bus *record.Bus, name string, member Member) *Set {
	return &Set{loop: loop, bus: bus, name: name, member: member}
}

// Armed reports whether any trap is set. Without one, no work need be described to Stops.
func (s *Set) Armed() bool { return len(s.traps) > 0 }

// IsSetAt reports whether a trap is set at a point.
func (s *Set) IsSetAt(point Point) bool {
	return slices.ContainsFunc(s.traps, func(t *Trap) bool { return t.Point == point })
}

// Add sets a trap. Where several would act, the oldest does.
func (s *Set) Add(trap Trap) error {
	if len(s.traps) >= maxTraps {
		return fmt.Errorf("%s has %d traps, which is the limit", s.name, maxTraps)
	}
	s.traps = append(s.traps, &trap)
	s.report()
	return nil
}

// Clear removes the traps, and releases what they hold.
func (s *Set) Clear() {
	if s.Armed() {
		s.traps = nil
		s.report()
	}
	s.Release()
}

// Release lets all held work go on, and reports whether there was any. The traps stay.
func (s *Set) Release() bool {
	held := slices.Clone(s.holds)
	for _, h := range held {
		s.release(h)
	}
	return len(held) > 0
}

func (s *Set) release(h *hold) {
	at := slices.Index(s.holds, h)
	if at < 0 {
		return
	}
	h.timer.Cancel()
	s.holds = slices.Delete(s.holds, at, at+1)
	s.bus.Emit(trace.Sprung{Member: s.name, Point: string(h.Point), Action: "release", Index: h.Index})
	s.report()
	h.Process.Do(h.Resume)
}

// DropHolds forgets the held work of a process that has ended.
func (s *Set) DropHolds() {
	if len(s.holds) == 0 {
		return
	}
	for _, h := range s.holds {
		h.timer.Cancel()
	}
	s.holds = nil
	s.report()
}

// Stops reports whether a trap stops the work. If it is only held, its Resume is called later.
func (s *Set) Stops(work Arrival) bool {
	trap := s.count(work)
	if trap == nil {
		return false
	}
	s.bus.Emit(trace.Sprung{Member: s.name, Point: string(work.Point), Action: string(trap.Action), Index: work.Index})
	s.member.Logf("WARN", "trap at %s: %s", work.Point, trap.Action)
	switch trap.Action {
	case Kill:
		// The process is in the middle of a call, so it ends once that has returned.
		s.loop.After(0, func() {
			if work.Process.Alive() {
				s.member.Crash()
			}
		})
	case Hold:
		h := &hold{Arrival: work}
		s.holds = append(s.holds, h)
		if trap.For > 0 {
			h.timer = s.loop.After(trap.For, func() { s.release(h) })
		}
	case Pass:
	}
	s.report()
	if trap.Run != nil {
		trap.Run()
	}
	return trap.Action != Pass
}

// count counts an arrival against the traps at its point, and returns the trap that acts, if any.
func (s *Set) count(work Arrival) *Trap {
	for at, trap := range s.traps {
		if trap.Point != work.Point || trap.Key != "" && !work.MayWrite(trap.Key) {
			continue
		}
		if trap.After > 0 {
			trap.After--
			s.report()
			continue
		}
		trap.Count--
		if trap.Count == 0 {
			s.traps = slices.Delete(s.traps, at, at+1)
		}
		return trap
	}
	return nil
}

func (s *Set) report() { s.bus.Emit(s.event()) }

// State returns the events that rebuild the set from nothing.
func (s *Set) State() []trace.Event {
	if len(s.traps)+len(s.holds) == 0 {
		return nil
	}
	return []trace.Event{s.event()}
}

func (s *Set) event() trace.Traps {
	event := trace.Traps{Member: s.name}
	for _, t := range s.traps {
		shown := trace.Trap{
			Point: string(t.Point), Action: string(t.Action), For: t.For.Microseconds(),
			Run: t.Command, After: t.After, Count: t.Count,
		}
		if t.Key != "" {
			shown.Key = record.Display(t.Key)
		}
		event.Set = append(event.Set, shown)
	}
	for _, h := range s.holds {
		if !slices.Contains(event.Held, string(h.Point)) {
			event.Held = append(event.Held, string(h.Point))
		}
	}
	return event
}
