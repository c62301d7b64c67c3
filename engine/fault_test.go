package engine

import (
	"errors"
	"strings"
	"testing"
	"time"

	"raftarium/engine/internal/sim"
)

func TestANilDereferenceInAMemberFailsTheRun(t *testing.T) {
	run := New(Options{})
	defer run.Close()
	if _, err := run.Execute("sim cluster etcd"); err != nil {
		t.Fatal(err)
	}
	m2, err := run.world.Lookup("m2")
	if err != nil {
		t.Fatal(err)
	}
	m2.Node().After(time.Second, func() {
		var nothing *Run
		nothing.steps++
	})
	for _, command := range []string{"sleep 5", "etcdctl put a 1"} {
		_, err := run.Execute(command)
		if !errors.Is(err, ErrEngineFault) || !strings.Contains(err.Error(), "nil pointer dereference") {
			t.Errorf("%s: %v", command, err)
		}
	}
}

func TestAPanicInACommandFailsTheRunWhereverItsOutputGoes(t *testing.T) {
	for _, command := range []string{
		"sim check",
		"sim check >/dev/null 2>&1 || true",
		"echo $(sim check) | cat",
		"sim check & sleep 1",
		"sim at +1 check; sleep 2",
	} {
		run := New(Options{})
		run.operator.Checker = nil
		_, err := run.Execute(command)
		// The stack must show where the panic was raised, and not only where it was caught.
		if !errors.Is(err, ErrEngineFault) || !strings.Contains(err.Error(), "simctl") {
			t.Errorf("%s: %v", command, err)
		}
		run.Close()
	}
}

// A watch's reader and a background client each have such a task.
func TestAPanicOnATaskOutsideTheShellFailsTheRun(t *testing.T) {
	run := New(Options{})
	defer run.Close()
	run.world.Loop.Go(func(task *sim.Task) {
		task.Sleep(time.Second)
		panic("a mistake of ours")
	})
	_, err := run.Execute("sleep 5")
	if !errors.Is(err, ErrEngineFault) || !strings.Contains(err.Error(), "a mistake of ours") {
		t.Errorf("got %v", err)
	}
}
