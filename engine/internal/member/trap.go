package member

import (
	"fmt"
	"slices"
	"time"

	pb "go.etcd.io/raft/v3/raftpb"

	"raftarium/engine/internal/record"
	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

const maxTraps = 50

// Point is a place in a member's work at which a trap can be set.
type Point string

// The points. Points says what each is.
const (
	BeforeSync     Point = "before-sync"
	AfterSync      Point = "after-sync"
	BeforeApply    Point = "before-apply"
	AfterApply     Point = "after-apply"
	BeforeCommit   Point = "before-commit"
	AfterCommit    Point = "after-commit"
	BeforeAnswer   Point = "before-answer"
	BeforeSnapshot Point = "before-snapshot"
	AfterSnapshot  Point = "after-snapshot"
)

// Place describes a Point.
type Place struct {
	Point   Point
	Summary string
	// Keyed says that the work there is about entries, so a trap can pick them by key.
	Keyed bool
}

// Points lists every point.
func Points() []Place {
	return []Place{
		{BeforeSync, "new entries or a vote are in memory, and not yet on disk", true},
		{AfterSync, "they are on disk, and no peer has been told so", true},
		{BeforeApply, "a committed entry is about to be applied", true},
		{AfterApply, "it has been applied to the store in memory", true},
		{BeforeCommit, "the store is about to be written to disk", false},
		{AfterCommit, "the store is on disk", false},
		{BeforeAnswer, "an answer is about to leave for a client", true},
		{BeforeSnapshot, "a snapshot has been received, and is not yet on disk", false},
		{AfterSnapshot, "it has replaced the log and the store", false},
	}
}

// Action is what a trap does to the member.
type Action string

// The actions.
const (
	Hold Action = "hold"
	Kill Action = "crash"
	Pass Action = "pass"
)

// Trap acts on a member that reaches a point. It is set in the machine, so it outlasts a restart.
type Trap struct {
	Point  Point
	Action Action
	// Key, if set, picks only the entries that may write it.
	Key string
	// For, if set, ends each hold by itself.
	For time.Duration
	// After is how many times it has yet to let the member pass, and Count how many it has yet to act.
	After, Count int
	// Run, if set, is called each time that it acts. Command says what that does.
	Run     func()
	Command string
}

// hold is work that waits at a point.
type hold struct {
	point  Point
	index  uint64
	timer  *sim.Timer
	resume func()
}

// SetTrap adds a trap. Where several would act, the oldest does.
func (m *Member) SetTrap(trap Trap) error {
	if len(m.traps) >= maxTraps {
		return fmt.Errorf("%s has %d traps, which is the limit", m.Name, maxTraps)
	}
	m.traps = append(m.traps, &trap)
	m.reportTraps()
	return nil
}

// ClearTraps removes its traps, and lets go of what they hold.
func (m *Member) ClearTraps() {
	if len(m.traps) > 0 {
		m.traps = nil
		m.reportTraps()
	}
	m.LetGo()
}

// LetGo has all that is held go on, and reports whether anything was. The traps stay.
func (m *Member) LetGo() bool {
	held := slices.Clone(m.holds)
	for _, h := range held {
		m.release(h)
	}
	return len(held) > 0
}

func (m *Member) release(h *hold) {
	at := slices.Index(m.holds, h)
	if at < 0 {
		return
	}
	h.timer.Cancel()
	m.holds = slices.Delete(m.holds, at, at+1)
	m.world.Bus.Emit(trace.Sprung{Member: m.Name, Point: string(h.point), Action: "release", Index: h.index})
	m.reportTraps()
	m.node.process.Do(h.resume)
}

// dropHolds forgets the work of a process that has ended.
func (m *Member) dropHolds() {
	for _, h := range m.holds {
		h.timer.Cancel()
	}
	if len(m.holds) > 0 {
		m.holds = nil
		m.reportTraps()
	}
}

// reach brings some work to a point, and goes on with next unless a trap stops it there.
func (n *Node) reach(point Point, entries []*pb.Entry, next func()) {
	if !n.springs(point, entries, next) {
		next()
	}
}

// reachInLoop is reach for the work of the Ready loop, all of which waits behind a hold.
func (n *Node) reachInLoop(point Point, entries []*pb.Entry, next stage) {
	if !n.stopsLoop(point, entries, next) {
		next(n)
	}
}

func (n *Node) stopsLoop(point Point, entries []*pb.Entry, resume stage) bool {
	if len(n.traps) == 0 {
		return false
	}
	n.trapped = n.springs(point, entries, func() {
		n.trapped = false
		resume(n)
	})
	return n.trapped
}

// springs reports whether a trap stops the work. If that is only held, resume is called later.
func (n *Node) springs(point Point, entries []*pb.Entry, resume func()) bool {
	trap := n.trapAt(point, entries)
	if trap == nil {
		return false
	}
	h := &hold{point: point, resume: resume}
	if len(entries) > 0 {
		h.index = entries[len(entries)-1].GetIndex()
	}
	n.Bus().Emit(trace.Sprung{Member: n.Name, Point: string(point), Action: string(trap.Action), Index: h.index})
	n.Logf("WARN", "trap at %s: %s", point, trap.Action)
	switch trap.Action {
	case Kill:
		// The process is in the middle of a call, so it ends once that has returned.
		n.world.Loop.After(0, func() {
			if n.Alive() {
				n.Crash()
			}
		})
	case Hold:
		if n.holds = append(n.holds, h); trap.For > 0 {
			h.timer = n.world.Loop.After(trap.For, func() { n.release(h) })
		}
	case Pass:
	}
	if n.reportTraps(); trap.Run != nil {
		trap.Run()
	}
	return trap.Action != Pass
}

// trapAt counts an arrival against the traps at a point, and returns the one that acts, if any.
func (n *Node) trapAt(point Point, entries []*pb.Entry) *Trap {
	for at, trap := range n.traps {
		switch {
		case trap.Point != point || trap.Key != "" && !n.mayWrite(entries, trap.Key):
		case trap.After > 0:
			trap.After--
			n.reportTraps()
		default:
			if trap.Count--; trap.Count == 0 {
				n.traps = slices.Delete(n.traps, at, at+1)
			}
			return trap
		}
	}
	return nil
}

func (n *Node) mayWrite(entries []*pb.Entry, key string) bool {
	return slices.ContainsFunc(entries, func(entry *pb.Entry) bool { return isCommand(entry) && n.Machine.MayWrite(entry.Data, key) })
}

func (m *Member) reportTraps() { m.world.Bus.Emit(m.trapsEvent()) }

func (m *Member) trapsEvent() trace.Traps {
	event := trace.Traps{Member: m.Name}
	for _, t := range m.traps {
		shown := trace.Trap{Point: string(t.Point), Action: string(t.Action), For: t.For.Microseconds(), Run: t.Command, After: t.After, Count: t.Count}
		if t.Key != "" {
			shown.Key = record.Display(t.Key)
		}
		event.Set = append(event.Set, shown)
	}
	for _, h := range m.holds {
		if !slices.Contains(event.Held, string(h.point)) {
			event.Held = append(event.Held, string(h.point))
		}
	}
	return event
}
