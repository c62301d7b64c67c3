package engine_test

import (
	"slices"
	"strings"
	"testing"

	"raftarium/engine"
	"raftarium/engine/trace"
)

// eventsOf returns the events of one type that a stream holds.
func eventsOf[Event trace.Event](t *testing.T, run *engine.Run) []Event {
	t.Helper()
	return ofType[Event](drain(t, run))
}

// drain returns the events since it was last called.
func drain(t *testing.T, run *engine.Run) (events []trace.Event) {
	t.Helper()
	stream, _ := run.Drain()
	for _, encoded := range stream {
		stamped, err := trace.Decode(encoded)
		if err != nil {
			t.Fatal(err)
		}
		events = append(events, stamped.Event)
	}
	return events
}

func ofType[Event trace.Event](events []trace.Event) (picked []Event) {
	for _, event := range events {
		if e, ok := event.(Event); ok {
			picked = append(picked, e)
		}
	}
	return picked
}

// skipOn has members of a cluster that m1 leads crash between the commit of a store and the apply that it counts.
func skipOn(version string, members ...string) string {
	names := strings.Join(members, " ")
	return "sim cluster etcd --version " + version + "; sim elect m1; etcdctl put k old; sleep 1; " +
		"for m in " + names + "; do sim trap $m before-apply --key k; done; " +
		"etcdctl put k new; sleep 0.2; sim crash " + names + "; sim start " + names + "; sleep 3"
}

func TestTheTraceReportsASkippedEntry(t *testing.T) {
	for version, want := range map[string]int{"3.5.2": 1, "3.5.3": 0} {
		run := newRun(t, engine.Options{Trace: true})
		execute(t, run, skipOn(version, "m3"))
		skips := eventsOf[trace.Skipped](t, run)
		if len(skips) != want || want > 0 && skips[0].Member != "m3" {
			t.Errorf("etcd %s skipped %+v", version, skips)
		}
	}
}

func TestWhichMembersAFindingMarks(t *testing.T) {
	const split = `for i in 1 2 3; do etcdctl put k $i; done; etcdctl compact 4; printf '\nput a 1\nget k --rev=2\n\n\n' | etcdctl txn; sleep 1`
	const etcd36 = "sim cluster etcd --version 3.6 --members "
	for name, test := range map[string]struct{ commands, want string }{
		"one against a majority":       {etcd36 + "3; sim elect m1; " + split, "m1"},
		"a tie":                        {etcd36 + "3; sim elect m1; sim crash m3; " + split, "m1 m2"},
		"no side with a majority":      {etcd36 + "5; sim elect m1; sim crash m4 m5; " + split, "m1 m2 m3"},
		"one that skipped":             {skipOn("3.5.2", "m3"), "m3"},
		"a majority that skipped":      {skipOn("3.5.2", "m2", "m3"), "m2 m3"},
		"one that skipped, with a tie": {strings.Replace(skipOn("3.5.2", "m2"), "etcd --", "etcd --members 2 --", 1), "m2"},
	} {
		t.Run(name, func(t *testing.T) {
			run := newRun(t, engine.Options{Trace: true})
			execute(t, run, test.commands)
			var marked []string
			for _, finding := range eventsOf[trace.Finding](t, run) {
				if finding.Check == "agreement" {
					marked = slices.Sorted(slices.Values(finding.Members))
				}
			}
			if got := strings.Join(marked, " "); got != test.want {
				t.Errorf("it marks %q, not %q", got, test.want)
			}
		})
	}
}

func TestMendingKeepsTheLatencyThatALinkWasBuiltWith(t *testing.T) {
	const built = "sim cluster etcd --members a@x,b@y; sim link x y --base-latency 80ms; "
	for mend, wantMicroseconds := range map[string]int64{
		"sim link a b --restore":   80_000,
		"sim heal":                 80_000,
		"sim heal a":               80_000,
		"sim link a b --reconnect": 200_000,
	} {
		run := newRun(t, engine.Options{Trace: true})
		execute(t, run, built+"sim link a b --latency 200ms; sim partition a b; "+mend+"; sleep 5")
		run.Drain()
		execute(t, run, "sleep 1")
		messages := eventsOf[trace.Message](t, run)
		if len(messages) == 0 || messages[0].Lost || messages[0].Flight != wantMicroseconds {
			t.Errorf("after %s, the messages are %+v", mend, messages)
		}
	}
}
