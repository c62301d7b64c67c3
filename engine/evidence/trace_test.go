package evidence

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"raftarium/engine/trace"
)

// statesOf lists the statuses that a member goes through in a trace, and the terms that it leads.
func statesOf(t *testing.T, events []trace.Stamped, member string) string {
	t.Helper()
	var states []string
	listed := map[string]bool{}
	for i, stamped := range events {
		if stamped.T < 0 || i > 0 && stamped.T < events[i-1].T {
			t.Fatalf("time goes back at %+v", stamped)
		}
		switch e := stamped.Event.(type) {
		case trace.Cluster:
			for _, name := range e.Members {
				listed[name] = true
			}
		case trace.Member:
			if !listed[e.Member] {
				t.Fatalf("%s comes before its cluster", e.Member)
			}
			if e.Member == member {
				states = append(states, e.Status)
			}
		case trace.Role:
			if e.Member == member && e.Role == "leader" {
				states = append(states, fmt.Sprint("leads ", e.Term))
			}
		case trace.Health:
			if e.State == "healthy" {
				t.Fatalf("no log proves %+v", e)
			}
			if e.Member == member && len(e.Alarms) > 0 {
				states = append(states, e.Alarms...)
			}
		}
	}
	return strings.Join(slices.Compact(states), ", ")
}

func TestTraceShowsWhatIsKnown(t *testing.T) {
	files := load(t, "etcd-leader-killed-then-paused")
	cut := []file{{"m1.log", strings.Join(strings.SplitAfter(files[0].content, "\n")[:80], "")}}
	for _, test := range []struct {
		files        []file
		member, want string
	}{
		{files, "m3", "unknown, running, leads 2, unreachable, running, stopped"},
		{files, "m2", "unknown, running, leads 3, unreachable, running, stopped"},
		{files, "m1", "unknown, running, leads 4, stopped"},
		{slices.Concat(cut, load(t, "consul-leader-killed-then-leave")), "m1", "unknown, running, unknown"},
		{files[:1], "m3", "unknown, leads 2"},
		{load(t, "consul-leader-killed-then-leave"), "s1", "unknown, running, leads 2, unreachable"},
		{load(t, "etcd-3.4-operations"), "delta", "unknown, running, NOSPACE, stopped"},
	} {
		if got := statesOf(t, read(test.files...).Trace(), test.member); got != test.want {
			t.Errorf("%s: got %s, want %s", test.member, got, test.want)
		}
	}
}

func TestSlowDiskIsShownForAWhile(t *testing.T) {
	report := read(file{
		"a", etcdOpening + zapLine(5e9, "slow fdatasync", `"took":"2s"`) + zapLine(60e9, "saved snapshot", ""),
	})
	var got []string
	for _, stamped := range report.Trace() {
		if health, ok := stamped.Event.(trace.Health); ok && stamped.T > 0 {
			got = append(got, fmt.Sprint(stamped.T/second, " ", health.State))
		}
	}
	if want := []string{"5 unhealthy", "15 unknown"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
