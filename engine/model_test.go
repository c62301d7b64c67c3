package engine_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"raftarium/engine"
	"raftarium/engine/trace"
)

func TestLinksBetweenSitesAreSlow(t *testing.T) {
	const add = "; sleep 6; etcdctl member add d --peer-urls=http://10.0.0.1:2380; sim start "
	for command, siteOfD := range map[string]string{
		"sim cluster etcd --members a@east,b@west,c@north,d@west":                            "west",
		"sim cluster etcd --members a@east,b@west,c@north" + add + "d":                       "east",
		"sim cluster etcd --members a@east,b@west,c@north" + add + "d@west":                  "west",
		"sim cluster etcd --members a@east,b@west,c@north" + add + "d@south":                 "south",
		"sim cluster consul --members a@east,b@west,c@north,d@west":                          "west",
		"sim cluster consul --members a@east,b@west,c@north; sim start d@west --cluster dc1": "west",
	} {
		run := newRun(t, engine.Options{Trace: true})
		execute(t, run, command, "sleep 30; for m in a b c d; do sim elect $m; sleep 1; done")
		sites := map[string]string{"a": "east", "b": "west", "c": "north", "d": siteOfD}
		quickest := map[[2]string]time.Duration{}
		events, _ := run.Drain()
		for _, event := range events {
			var message struct {
				Type string
				trace.Message
			}
			// Other types of event have other uses for the same names.
			if json.Unmarshal(event, &message) != nil || message.Type != "message" || message.Lost {
				continue
			}
			link, flight := [2]string{message.From, message.To}, time.Duration(message.Flight)*time.Microsecond
			if quickest[link] == 0 || flight < quickest[link] {
				quickest[link] = flight
			}
		}
		if len(quickest) != 12 {
			t.Errorf("%s: %d of the 12 links were used", command, len(quickest))
		}
		for link, flight := range quickest {
			least, most := 10*time.Millisecond, 20*time.Millisecond
			if sites[link[0]] == sites[link[1]] {
				least, most = 0, time.Millisecond
			}
			if flight < least || flight > most {
				t.Errorf("%s: the link %v takes %v", command, link, flight)
			}
		}
	}
}

func TestAMachineKeepsItsSite(t *testing.T) {
	got := execute(t, newRun(t, engine.Options{}), "sim cluster etcd --members a@east,b@west; sim crash b; sim start b@east")
	if !strings.Contains(got, "b cannot move to site east") {
		t.Errorf("got %q", got)
	}
}

func TestAReleaseThatIsModelledAsAnotherSaysSo(t *testing.T) {
	for command, want := range map[string][]string{
		"sim cluster consul --version 1.9.16":                            {"consul 1.9.16 is modelled as 1.7.3"},
		"sim cluster consul; sim stop s1; sim start s1 --version 1.20.1": {"consul 1.20.1 is modelled as 1.7.3"},
		"sim cluster etcd --version 3.7.9":                               {"etcd 3.7.9 is modelled as 3.7.4"},
		"sim cluster consul --version 1.7":                               nil,
		"sim cluster consul --version 0.5.2":                             nil,
		"sim cluster etcd --version 3.5.2":                               nil,
	} {
		run := newRun(t, engine.Options{Trace: true})
		if output := execute(t, run, command); output != "" || !slices.Equal(run.Notices(), want) {
			t.Errorf("%s: printed %q, with the notices %q", command, output, run.Notices())
		}
		events, _ := run.Drain()
		traced := slices.ContainsFunc(events, func(event json.RawMessage) bool { return strings.Contains(string(event), `"modelledAs"`) })
		if traced != (want != nil) {
			t.Errorf("%s: modelledAs is in the trace: %t", command, traced)
		}
	}
}

// One server at a time loses its log, and has caught up before the next fault. That is safe.
func TestAConsulServerThatLosesItsLogCatchesUp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		run, do, _ := randomRun(t)
		size := rapid.IntRange(3, 5).Draw(t, "size")
		do("sim cluster consul --members %d --snapshot-count %d --trailing-logs 2", size, rapid.SampledFrom([]int{10000, 5}).Draw(t, "snapshots"))
		for step := range 3 {
			victim := rapid.IntRange(1, size).Draw(t, "victim")
			do("for i in 1 2 3 4; do consul kv put k %d-$i; done; consul kv put racing %[1]d 2>/dev/null &", step)
			do("sleep %dms", rapid.SampledFrom([]int{20, 21, 22, 23, 700}).Draw(t, "delay"))
			do("sim crash s%d; rm -r /data/s%[1]d/raft; sim start s%[1]d; sleep 30; wait", victim)
			if got, want := do("consul kv get -stale -http-addr s%d k", victim), do("echo %d-4", step); got != want {
				t.Fatalf("s%d has %q, not %q", victim, got, want)
			}
		}
		if verdict, ok := run.Check(); !ok {
			t.Fatal(verdict)
		}
	})
}
