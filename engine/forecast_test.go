package engine_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"raftarium/engine"
)

const heavyLoad = "sim load --rate 10000 --clients 1000"

// The limit of events would itself trip after about two simulated minutes of this load.
func TestALoadThatWouldPassALimitIsRefusedEarly(t *testing.T) {
	for _, test := range []struct {
		options       engine.Options
		command, want string
	}{
		{engine.Options{}, heavyLoad + "; sleep 5h", "20000000 simulated events"},
		{engine.Options{}, heavyLoad + " --duration 10m --wait", "20000000 simulated events"},
		{engine.Options{}, "sim at 1h crash m1; " + heavyLoad + " --wait & timeout 2h sleep 3h", "20000000 simulated events"},
		{engine.Options{Trace: true, TraceLimit: 400 << 20}, heavyLoad + "; sleep 30", "400 MiB of trace"},
	} {
		run := newRun(t, test.options)
		_, err := run.Execute(test.command)
		if !errors.Is(err, engine.ErrStuck) || !strings.Contains(err.Error(), "would pass the limit of "+test.want) || run.Now() > 15*time.Second {
			t.Errorf("%s: %v at %v", test.command, err, run.Now())
		}
	}
}

func TestAHeavyLoadThatEndsInTimeIsAllowed(t *testing.T) {
	for _, command := range []string{
		heavyLoad + " --duration 12s; sleep 1h",
		heavyLoad + "; sim at 12 stop load; sleep 1h",
		heavyLoad + "; { sleep 12; sim stop load; } & sleep 1h",
		"timeout 12 " + heavyLoad + " --wait; sleep 1h",
	} {
		if _, err := newRun(t, engine.Options{}).Execute(command); err != nil {
			t.Errorf("%s: %v", command, err)
		}
	}
}
