package engine_test

import (
	"errors"
	"strings"
	"testing"

	"raftarium/engine"
)

func TestAFullRunStopsItsClockAndNamesTheLimit(t *testing.T) {
	for want, test := range map[string]struct {
		options engine.Options
		command string
	}{
		"7 simulated days":            {engine.Options{}, "sleep 5h"},
		"1 MiB of trace":              {engine.Options{Trace: true, TraceLimit: 1 << 20}, "sim load --rate 100; sleep 5"},
		"512 MiB written to the logs": {engine.Options{}, `x=$(printf %999999s); for i in {1..99}; do etcdctl put k "$x"; done`},
	} {
		run := newRun(t, test.options)
		var err error
		for turn := 0; turn < 100 && err == nil; turn++ {
			_, err = run.Execute(test.command)
		}
		if !errors.Is(err, engine.ErrFull) || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
		end := run.Now()
		run.Terminal().Advance(2*end, false)
		if run.Now() != end || len(run.Terminal().Transcript()) == 0 {
			t.Errorf("%s: the clock went on from %v to %v, or the run cannot be saved", want, end, run.Now())
		}
	}
}

func TestACurlyQuoteInATransactionIsNamed(t *testing.T) {
	result, _ := newRun(t, engine.Options{}).Execute("etcdctl txn <<EOF\nvalue(“k”) = “v”\n\n\n\nEOF")
	if !strings.Contains(result.Output, "“ is a curly quote") {
		t.Error(result.Output)
	}
}
