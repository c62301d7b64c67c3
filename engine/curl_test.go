package engine_test

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"

	"raftarium/engine"
)

func TestCurlHintsAtWhyNothingAnswers(t *testing.T) {
	for command, want := range map[string]string{
		"curl -s localhost:2378/health":              "running now: m1 at http://127.0.0.1:2379",
		"sim crash m1; curl localhost:2379/health":   "localhost:2379: connection refused; m1 is crashed",
		"sim pause m1; curl -m 1 localhost:2379/x":   "m1 is paused",
		"curl https://localhost:2379/health":         "localhost:2379 speaks plain http",
		"curl localhost:2378/health 2>/dev/null":     "",
		"curl localhost:2379/health; curl m1:2379/x": "",
	} {
		run := newRun(t, engine.Options{Trace: true})
		execute(t, run, "sim cluster etcd", command)
		events, _ := run.Drain()
		at := slices.IndexFunc(events, func(event json.RawMessage) bool { return bytes.Contains(event, []byte(`"hint"`)) })
		switch {
		case at < 0 && want != "":
			t.Errorf("%s: no hint", command)
		case at >= 0 && (want == "" || !bytes.Contains(events[at], []byte(want))):
			t.Errorf("%s: the hint is %s", command, events[at])
		}
	}
}
