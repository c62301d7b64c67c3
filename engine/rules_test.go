package engine_test

import (
	"fmt"
	"slices"
	"testing"

	"raftarium/engine"
	"raftarium/engine/trace"
)

// traffic has the fields of a Message, a Catch and a Gate.
type traffic struct {
	trace.Message
	T, Sent      int64
	Type, Action string
	Rules        []trace.Rule
	Held         int
	State        []traffic
}

func trafficOf(t *testing.T, run *engine.Run, commands string) (events []traffic) {
	t.Helper()
	execute(t, run, commands)
	stream, _ := run.Drain()
	for _, encoded := range stream {
		events = append(events, decode[traffic](t, encoded))
	}
	return events
}

func only(events []traffic, eventType string) []traffic {
	return slices.DeleteFunc(slices.Clone(events), func(e traffic) bool { return e.Type != eventType })
}

func TestNoAppendCarriesMoreThanTheLimit(t *testing.T) {
	for _, limit := range []int{1, 2, 3} {
		run := newRun(t, engine.Options{Trace: true})
		// Writes at one instant are batched before they reach the disk, and m3 is then sent some from it.
		events := trafficOf(t, run, fmt.Sprintf("sim cluster etcd --max-entries-per-append %d; sim elect m1; sim crash m3; ", limit)+
			"for i in {1..20}; do etcdctl put k$i v & done; wait; sim start m3; sleep 1")
		if most := slices.MaxFunc(events, func(a, b traffic) int { return carried(a) - carried(b) }); carried(most) != limit {
			t.Errorf("with a limit of %d, the largest append is %+v", limit, most.Message)
		}
		if got := execute(t, run, "etcdctl --endpoints=m3 get k --prefix --consistency=s | grep -c v"); got != "20\n" {
			t.Errorf("with a limit of %d, m3 has %s keys", limit, got)
		}
	}
}

func carried(e traffic) int {
	if e.Kind != "append" {
		return 0
	}
	return e.Count
}

func TestSentNamesOneMessageBeforeOrAfterItSetsOut(t *testing.T) {
	setUp, write := "sim elect m1; sim link m1 m2 --latency 100ms; ", "etcdctl put a 1; etcdctl put b 2; "
	messages := only(trafficOf(t, newRun(t, engine.Options{Trace: true}), setUp+write), "message")
	chosen := messages[slices.IndexFunc(messages, func(e traffic) bool { return e.To == "m2" && e.Count > 0 && e.Flight >= 100_000 })]
	hold := fmt.Sprintf("sim hold m1 m2 --sent %.6f; ", float64(chosen.T)/1e6)
	for _, commands := range []string{hold + write, write + hold} {
		events := trafficOf(t, newRun(t, engine.Options{Trace: true}), setUp+commands+"sleep 1")
		catches, gates := only(events, "catch"), only(events, "gate")
		if len(catches) != 1 || catches[0].Action != "hold" || catches[0].Sent != chosen.T || catches[0].T != chosen.T+chosen.Flight {
			t.Fatalf("%s: caught %+v", commands, catches)
		}
		if last := gates[len(gates)-1]; last.Held != 1 || len(last.Rules) > 0 {
			t.Errorf("%s: the gate is left as %+v", commands, last)
		}
	}
}

func TestARuleForAMessageThatNeverComesEnds(t *testing.T) {
	gates := only(trafficOf(t, newRun(t, engine.Options{Trace: true}), "sim drop m1 m2 --sent 5; sleep 6"), "gate")
	if len(gates) != 2 || len(gates[0].Rules) != 1 || len(gates[1].Rules) != 0 {
		t.Errorf("got %+v", gates)
	}
}

func TestHeldHeartbeatsLeaveARunIdleAndKeyframesCarryTheGate(t *testing.T) {
	run := newRun(t, engine.Options{Trace: true})
	events := trafficOf(t, run, "sim elect m1; sleep 1; sim hold m2 m1 --type heartbeat-answer; sleep 120")
	if catches, gates := only(events, "catch"), only(events, "gate"); len(catches) != 1 || len(gates) != 2 {
		t.Errorf("%d catches and %d gates", len(catches), len(gates))
	}
	keyframes := only(events, "keyframe")
	if gates := only(keyframes[len(keyframes)-1].State, "gate"); len(gates) != 1 || gates[0].Held != 1 || len(gates[0].Rules) != 1 {
		t.Errorf("the last keyframe has the gates %+v", gates)
	}
}

func TestALinkHoldsOnlySoMany(t *testing.T) {
	events := trafficOf(t, newRun(t, engine.Options{Trace: true}), "sim elect m1; sim hold m1 m2 --type MsgApp; etcdctl put a 1; sleep 110")
	gates, catches := only(events, "gate"), only(events, "catch")
	if held, last := gates[len(gates)-1].Held, catches[len(catches)-1]; held != 1000 || last.Why != "the link already holds 1000 messages" {
		t.Errorf("%d are held, and the last catch is %+v", held, last)
	}
}
