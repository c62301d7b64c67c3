package engine_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"raftarium/engine"
)

func TestAKeyframeCarriesClientAgentsAndTheirLinks(t *testing.T) {
	run := newRun(t, engine.Options{Trace: true})
	execute(t, run, "sim cluster consul --clients app,db@east", "consul services register -http-addr=app -name=web",
		"sim partition app s2; sim crash db; sleep 8")
	run.Cut()
	events, _ := run.Drain()
	keyframe := string(events[len(events)-1])
	for _, part := range []string{
		`"agent":"app","cluster":"dc1","node":"app","site":"dc1","address":"127.0.1.1:8500","status":"running",` +
			`"gossip":"alive","services":["web"]}`,
		`"site":"east","address":"127.0.1.2:8500","status":"crashed","gossip":"failed"}`,
		`"from":"app","to":"s2","cut":true}`, `"from":"s2","to":"app","cut":true}`,
	} {
		if !strings.Contains(keyframe, part) {
			t.Errorf("the keyframe lacks %s:\n%s", part, keyframe)
		}
	}
}

func TestARequestToAClientAgentIsTracedThroughIt(t *testing.T) {
	run := newRun(t, engine.Options{Trace: true})
	execute(t, run, "sim cluster consul --members s1 --clients app; sleep 5")
	run.Drain()
	execute(t, run, "consul kv put -http-addr=app a 1")
	events, _ := run.Drain()
	want := []string{
		`"client":"consul","member":"app","label":"put a"`, `"from":"app","to":"s1","kind":"forward"`,
		`"from":"s1","to":"app","kind":"forward","answer":true`, `"member":"app","cluster":"dc1","index":`,
	}
	for _, event := range events {
		if len(want) > 0 && strings.Contains(string(event), want[0]) {
			want = want[1:]
		}
	}
	if len(want) > 0 {
		t.Errorf("no event has %s in its turn:\n%s", want[0], events)
	}
}

func TestClientAgentsThatStartFirstJoinTheServersOfSim(t *testing.T) {
	run := newRun(t, engine.Options{Trace: true})
	got := execute(t, run, "consul agent -node=w -bind=127.0.0.9 -client=127.0.0.9 -data-dir=w -retry-join=s1 >w.log &",
		"sleep 1; sim cluster consul; sleep 30; consul kv put -http-addr=w a 1; sim check")
	if want := "Success! Data written to: a\nok\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestALoopThatHasAnAgentReadItsConfigurationReachesTheLimitOnWork(t *testing.T) {
	for _, command := range []string{"consul reload", "kill -HUP $!", "consul agent -dev -config-dir=conf"} {
		output := execute(t, newRun(t, engine.Options{}),
			`mkdir conf; for i in 1 2 3 4; do printf '{%60000s}' '' >conf/$i.json; done`,
			"consul agent -dev -config-dir=conf >log 2>&1 & sleep 1",
			"for i in $(seq 100); do "+command+" >/dev/null 2>&1; done; echo finished")
		if !strings.Contains(output, "steps of work") || strings.Contains(output, "finished") {
			t.Errorf("a loop of `%s` printed %q", command, output)
		}
	}
}

func TestAnAgentInTheForegroundIsSoonFoundToBeEndless(t *testing.T) {
	run := newRun(t, engine.Options{})
	if _, err := run.Execute("consul agent -dev"); !errors.Is(err, engine.ErrStuck) || run.Now() > 5*time.Minute {
		t.Errorf("after %v: %v", run.Now(), err)
	}
}
