package trap

import (
	"slices"
	"testing"
	"time"

	"raftarium/engine/internal/record"
	"raftarium/engine/internal/sim"
)

// worker is a process that brings keys to a point, and lists those that got past it.
type worker struct {
	*Set
	process *sim.Process
	passed  []string
}

func newWorker(t *testing.T, trap Trap) *worker {
	loop := &sim.Loop{}
	w := &worker{process: sim.NewProcess(loop, func(work func()) { work() })}
	w.Set = NewSet(loop, &record.Bus{}, "m1", w)
	if err := w.Add(trap); err != nil {
		t.Fatal(err)
	}
	return w
}

func (w *worker) Logf(string, string, ...any) {}

func (w *worker) Crash() {
	w.process.Kill()
	w.DropHolds()
}

func (w *worker) bring(point Point, keys ...string) {
	for _, key := range keys {
		pass := func() { w.passed = append(w.passed, key) }
		mayWrite := func(other string) bool { return other == key }
		if !w.Stops(Arrival{Point: point, Process: w.process, MayWrite: mayWrite, Resume: pass}) {
			pass()
		}
	}
}

func (w *worker) expect(t *testing.T, want ...string) {
	t.Helper()
	if !slices.Equal(w.passed, want) {
		t.Errorf("%q have passed, want %q", w.passed, want)
	}
}

func TestATrapPicksItsPointAndKeyAndCounts(t *testing.T) {
	w := newWorker(t, Trap{Point: BeforeApply, Action: Hold, Key: "k", After: 1, Count: 1})
	w.bring(AfterApply, "k")
	w.bring(BeforeApply, "other", "k", "k", "k")
	w.expect(t, "k", "other", "k", "k")
	if !w.Release() || w.Armed() {
		t.Error("nothing was held, or the trap outlasted its count")
	}
	w.expect(t, "k", "other", "k", "k", "k")
}

func TestAHoldCanEndByItself(t *testing.T) {
	w := newWorker(t, Trap{Point: BeforeSync, Action: Hold, For: time.Second, Count: 1})
	w.bring(BeforeSync, "k")
	w.loop.Step(time.Second - 1)
	w.expect(t)
	w.loop.Step(time.Second)
	w.expect(t, "k")
}

func TestATrapThatKillsLetsNoWorkPast(t *testing.T) {
	w := newWorker(t, Trap{Point: BeforeSync, Action: Kill, Count: 1})
	w.bring(BeforeSync, "k")
	w.loop.Step(time.Second)
	w.expect(t)
	if w.process.Alive() {
		t.Error("the process is alive")
	}
}
