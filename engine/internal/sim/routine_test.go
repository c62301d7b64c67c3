package sim

import (
	"slices"
	"testing"
	"time"
)

func TestARoutineGoesOnWhereItWaited(t *testing.T) {
	loop := &Loop{}
	defer loop.Close()
	process := NewProcess(loop, func(work func()) { work() })
	var times []time.Duration
	var routine *Routine
	routine = process.NewRoutine(func() {
		times = append(times, loop.Now())
		routine.Sleep(time.Second)
		times = append(times, loop.Now())
	})
	for range 2 {
		routine.Run()
		if !routine.Suspended() {
			t.Fatal("it did not wait")
		}
		loop.Step(time.Hour)
	}
	want := []time.Duration{0, time.Second, time.Second, 2 * time.Second}
	if routine.Busy() || !slices.Equal(times, want) {
		t.Errorf("busy is %v, and it ran at %v", routine.Busy(), times)
	}
}

func TestARoutineEndsWithItsProcess(t *testing.T) {
	process := NewProcess(&Loop{}, func(work func()) { work() })
	var steps []string
	var routine *Routine
	routine = process.NewRoutine(func() {
		defer func() { steps = append(steps, "unwound") }()
		routine.Suspend()
		steps = append(steps, "resumed")
	})
	routine.Run()
	process.Kill()
	routine.Wake()
	if !slices.Equal(steps, []string{"unwound"}) {
		t.Errorf("got %v", steps)
	}
}

func TestARoutineThatWasNotToSuspendPanicsIfItDoes(t *testing.T) {
	process := NewProcess(&Loop{}, func(work func()) { work() })
	defer process.Kill()
	var routine *Routine
	waits := false
	routine = process.NewRoutine(func() {
		if !routine.Busy() {
			t.Error("it is not busy during its steps")
		}
		if waits {
			routine.Suspend()
		}
	})
	routine.Start(false)
	if routine.Busy() {
		t.Error("it is busy after its steps")
	}
	waits = true
	defer func() {
		if recover() == nil {
			t.Error("it did not panic")
		}
	}()
	routine.Start(false)
}
