package engine_test

import (
	"strings"
	"testing"
	"time"

	"raftarium/engine"
)

// playScript gives a script to the terminal as the page does, and moves the clock in strides until it ends.
func playScript(t *testing.T, stride time.Duration, commands ...string) *engine.Run {
	t.Helper()
	run := newRun(t, engine.Options{})
	for _, command := range commands {
		run.Terminal().SubmitScripted(command)
	}
	for run.Terminal().State().Busy {
		if run.Now() > time.Minute {
			t.Fatalf("%q is still running", commands)
		}
		run.Terminal().Advance(run.Now()+stride, false)
	}
	return run
}

func TestAScriptInTheTerminalHasTheLimitsOfExecute(t *testing.T) {
	for command, cause := range map[string]string{
		"sleep infinity":            "6 simulated hours",
		"etcdctl put a 1; sleep 7h": "6 simulated hours",
		heavyLoad + "; sleep 5h":    "would pass the limit of 20000000 simulated events",
	} {
		run := playScript(t, time.Second, "true", command, "echo never")
		ran := run.Terminal().Commands()
		if len(ran) != 2 || !ran[1].Exited || !strings.Contains(ran[1].Failure.Cause, cause) {
			t.Errorf("%s: %+v", command, ran)
		}
		if playScript(t, 7*time.Millisecond, "true", command, "echo never").Digest() != run.Digest() {
			t.Errorf("%s: shorter strides give another run", command)
		}
	}
}

func TestATypedCommandHasNoTimeLimit(t *testing.T) {
	run := playScript(t, time.Second, "true")
	run.Terminal().Type("sleep 7h")
	run.Terminal().Advance(8*time.Hour, false)
	if ran := run.Terminal().Commands(); len(ran) != 2 || ran[1].Status != 0 || run.Now() < 7*time.Hour {
		t.Errorf("at %v: %+v", run.Now(), ran)
	}
}
