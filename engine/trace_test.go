package engine_test

import (
	"encoding/json"
	"strings"
	"testing"

	"raftarium/engine"
)

type tracedEvent struct {
	T      int64
	Type   string
	Member string
	Repeat []int64
	State  []tracedEvent

	Outcomes []struct{ Result string }
}

func decode[T any](t *testing.T, encoded []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(encoded, &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestChunksOpenWithKeyframesAndFoldIdleHeartbeats(t *testing.T) {
	run := newRun(t, engine.Options{Trace: true})
	execute(t, run, "etcdctl put a 1; sleep 300")
	stream, chunks := run.Drain()
	if len(chunks) < 3 {
		t.Fatalf("only %d chunks", len(chunks))
	}
	position := 0
	for number, text := range chunks {
		chunk := decode[struct {
			Format int
			Events []tracedEvent
		}](t, text)
		opening, streamed := chunk.Events[0], decode[tracedEvent](t, stream[position])
		if chunk.Format != 1 || opening.Type != "keyframe" || streamed.Type != "keyframe" || streamed.T != opening.T {
			t.Fatalf("chunk %d opens with %+v, and the stream has %+v there", number, opening, streamed)
		}
		for _, event := range chunk.Events {
			position++
			if event.Repeat != nil {
				position += int(event.Repeat[0]) - 1
			}
		}
		if number > 0 && (len(chunk.Events) > 10 || len(opening.State) < 3*5) {
			t.Errorf("idle chunk %d has %d events, and %d in its keyframe", number, len(chunk.Events), len(opening.State))
		}
	}
}

func TestTheTraceSaysWhatEachMemberDidWithARead(t *testing.T) {
	for version, want := range map[string]string{
		"3.6": "m1: true then executed written skipped; m2: true then dropped written skipped; m3: true then dropped written skipped",
		"3.7": "m1: true then executed written skipped; m2: true then checked written skipped; m3: true then checked written skipped",
	} {
		run := newRun(t, engine.Options{Trace: true})
		execute(t, run, "sim cluster etcd --version "+version, `printf 'ver("a") = "0"\n\nget a\nput a 1\n\ndel a\n\n' | etcdctl txn; sleep 1`)
		stream, _ := run.Drain()
		results := map[string]string{}
		for _, encoded := range stream {
			event := decode[tracedEvent](t, encoded)
			for _, outcome := range event.Outcomes {
				results[event.Member] += " " + outcome.Result
			}
		}
		if got := strings.Join([]string{"m1:" + results["m1"], "m2:" + results["m2"], "m3:" + results["m3"]}, "; "); got != want {
			t.Errorf("%s: got %s", version, got)
		}
	}
}

// Place draws new latencies for the links that exist, so a keyframe must not make any.
func TestTracingDoesNotChangeARunThatGivesAMachineASiteLate(t *testing.T) {
	var digests []string
	for _, traced := range []bool{false, true} {
		run := newRun(t, engine.Options{Trace: traced})
		execute(t, run, "sim cluster etcd --members m1@east,m2@east,m3@east", "sleep 6")
		// Only the leader talks to m4 before it has its site, so the followers' links to it are still unused.
		execute(t, run, "sim elect m1", "etcdctl member add m4 --peer-urls http://m4:2380")
		run.Cut()
		execute(t, run, "sim start m4@west", "sleep 2", "sim crash m1", "sleep 5")
		if got := execute(t, run, "etcdctl --endpoints m4 put a 1"); got != "OK\n" {
			t.Fatalf("the put printed %q", got)
		}
		digests = append(digests, run.Digest())
	}
	if digests[0] != digests[1] {
		t.Errorf("the digest is %s without a trace, and %s with one", digests[0], digests[1])
	}
}
