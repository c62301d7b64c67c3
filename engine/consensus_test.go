package engine_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"raftarium/engine"
	"raftarium/engine/trace"
)

func traceOf(t *testing.T, commands string) []trace.Event {
	t.Helper()
	run := newRun(t, engine.Options{Trace: true})
	execute(t, run, commands)
	return drain(t, run)
}

// lifeOf lists all that a trace says became of the entry with a label.
func lifeOf(events []trace.Event, label string) string {
	entries := ofType[trace.Entry](events)
	entry := entries[slices.IndexFunc(entries, func(e trace.Entry) bool { return e.Label == label })]
	among := func(ranges []trace.EntryRange) bool {
		return slices.ContainsFunc(ranges, func(r trace.EntryRange) bool {
			return r.Term == entry.Term && r.From <= entry.Index && entry.Index <= r.To
		})
	}
	life := []string{"proposed by " + entry.Leader}
	for _, log := range ofType[trace.Log](events) {
		switch commit := log.Committed; {
		case commit != nil && among(commit.Entries):
			life = append(life, fmt.Sprint("committed by ", log.Member, " with ", commit.Holders))
		case commit != nil && among(commit.Superseded):
			life = append(life, "superseded by "+log.Member)
		}
		if log.Removed != nil && among(log.Removed.Entries) {
			life = append(life, log.Removed.Cause+" on "+log.Member)
		}
	}
	return strings.Join(life, ", ")
}

func TestTheTraceStatesAnEntrysLife(t *testing.T) {
	const (
		start    = "sim cluster etcd --check-quorum=false; sim elect m1; sleep 1; "
		stranded = "sim isolate m1; timeout 0.1 etcdctl put a 1; "
	)
	for commands, want := range map[string]string{
		"sim crash m3; etcdctl put a 1; sim start m3; sleep 1":   "committed by m1 with [m1 m2]",
		"sim crash m3; etcdctl put a 1; sim wipe m2":             "committed by m1 with [m1 m2], erased on m2",
		stranded + "sim elect m2; sim heal; sleep 1":             "superseded by m2, overwritten on m1",
		"sim disk m1 --latency 1s; " + stranded + "sim crash m1": "crash on m1",
	} {
		if got := lifeOf(traceOf(t, start+commands), "put a"); got != "proposed by m1, "+want {
			t.Errorf("%s: it was %s", commands, got)
		}
	}
}

func TestTheTraceStatesWhoHasAQuorum(t *testing.T) {
	const three, five = "sim cluster etcd; ", "sim cluster etcd --members 5; "
	for commands, want := range map[string]string{
		three + "true":                                            "3 up, 2 needed: [{[m1 m2 m3] 3 [m1 m2 m3]}]",
		three + "sim pause m1; sim crash m2":                      "1 up, 2 needed: [{[m3] 1 []}]",
		five + "sim partition m1,m2 m3,m4,m5":                     "5 up, 3 needed: [{[m3 m4 m5] 3 [m3 m4 m5]} {[m1 m2] 2 []}]",
		three + "sim partition m1 m2":                             "3 up, 2 needed: [{[m1 m3 m2] 3 [m1 m3 m2]}]",
		three + "sim crash m3; sim link m1 m2 --loss 100%":        "2 up, 2 needed: [{[m1] 1 []} {[m2] 1 []}]",
		three + "sim drop m1 m2,m3; sim drop m2,m3 m1":            "3 up, 2 needed: [{[m2 m3] 2 [m2 m3]} {[m1] 1 []}]",
		three + "sim crash m3; sim hold m1 m2":                    "2 up, 2 needed: [{[m1 m2] 1 []}]",
		three + "sim crash m3; sim hold m1 m2; sim release m1 m2": "2 up, 2 needed: [{[m1 m2] 2 [m1 m2]}]",
		three + "sim crash m3; sim drop m1 m2 --type append":      "2 up, 2 needed: [{[m1 m2] 2 [m1 m2]}]",
		three + "sim crash m3; sim drop m1 m2 --count 3":          "2 up, 2 needed: [{[m1 m2] 2 [m1 m2]}]",
		three + "sim crash m3; sim link m1 m2 --one-way":          "2 up, 2 needed: [{[m1 m2] 1 []}]",
	} {
		events := traceOf(t, commands)
		// A still of a step reads no further than its last exit.
		exit := slices.IndexFunc(events, func(e trace.Event) bool { return e == trace.Event(trace.Exit{}) })
		quorums := ofType[trace.Quorum](events[:exit])
		last := quorums[len(quorums)-1]
		if got := fmt.Sprint(last.Running, " up, ", last.Needed, " needed: ", last.Groups); got != want {
			t.Errorf("%s: %s", commands, got)
		}
	}
}

func TestAPartitionIsOneQuorumEventAndAWriteIsNone(t *testing.T) {
	run := newRun(t, engine.Options{Trace: true})
	execute(t, run, "sim cluster etcd --members 9; sim elect m1; sleep 1")
	run.Drain()
	execute(t, run, "etcdctl put a 1; sim partition m7,m8,m9; etcdctl put a 2; sleep 5")
	if quorums := eventsOf[trace.Quorum](t, run); len(quorums) != 1 {
		t.Errorf("got %+v", quorums)
	}
}

func TestTheTraceStatesWhyALeaderStepsDown(t *testing.T) {
	for commands, want := range map[string]string{
		"sim isolate m1; sleep 3": "no-quorum ",
		"sim elect m2":            "newer-term m2",
		"sleep 5; etcdctl member remove $(etcdctl member list | grep m1 | cut -d, -f1); sleep 1": "removed ",
	} {
		got := ""
		for _, role := range ofType[trace.Role](traceOf(t, "sim cluster etcd; sim elect m1; "+commands)) {
			if role.Member == "m1" && role.Deposed != "" {
				got = role.Deposed + " " + role.DeposedBy
			}
		}
		if got != want {
			t.Errorf("%s: got %q", commands, got)
		}
	}
}

func TestAMessageNamesItsRequestAmongOthersLikeIt(t *testing.T) {
	const etcd = "sim cluster etcd; sim elect m2; sleep 1; sim disk m2 --latency 5ms; "
	for commands, want := range map[string]string{
		etcd + "etcdctl put a 1 & etcdctl put a 1 & wait": "m1>m2 propose",
		// The leader is busy with its disk, so both reads are in one Ready.
		etcd + "etcdctl --endpoints m2 put b 1 & sleep 0.002; etcdctl get a & etcdctl get a & wait": "m1>m2 read, " +
			"m2>m1 confirm, m2>m3 confirm, m2>m1 read",
		"sim cluster consul; sim elect s2; consul kv put a 1 & consul kv put a 1 & wait": "s1>s2 forward, s2>s1 forward",
	} {
		events := traceOf(t, commands)
		routes := map[uint64][]string{}
		for _, m := range ofType[trace.Message](events) {
			if m.Request != 0 {
				routes[m.Request] = append(routes[m.Request], m.From+">"+m.To+" "+m.Kind)
			}
		}
		for _, request := range ofType[trace.Request](events) {
			if !strings.HasSuffix(request.Label, " a") {
				continue
			}
			got := slices.Sorted(slices.Values(routes[request.ID]))
			if !slices.Equal(got, slices.Sorted(strings.SplitSeq(want, ", "))) {
				t.Errorf("%s: request %d has %q", commands, request.ID, got)
			}
		}
		if ids := slices.Collect(maps.Keys(routes)); len(ids) != 2 {
			t.Errorf("%s: the messages name requests %v", commands, ids)
		}
	}
}
