package engine_test

import (
	"strings"
	"testing"
	"time"

	"raftarium/engine"
	"raftarium/engine/external"
	"raftarium/engine/scenario"
)

// replays saves the run as `up --save` does once its record is full, and plays the file.
func (p *program) replays() {
	p.Helper()
	saved := scenario.Format(p.run.Terminal().Transcript())
	parsed, err := scenario.Parse("saved.t", []byte(saved))
	if err != nil {
		p.Fatal(err)
	}
	replay := newRun(p, engine.Options{})
	if result, err := parsed.Play(replay); err != nil {
		p.Fatal(err)
	} else if diff := result.Diff(); diff != "" {
		p.Fatalf("%.2000s", diff)
	}
	if replay.Digest() != p.run.Digest() {
		p.Errorf("the replay of %d bytes has another digest", len(saved))
	}
}

func TestFullRecordReplays(t *testing.T) {
	for name, test := range map[string]struct {
		product string
		write   func(p *program)
	}{
		"small values": {"etcd", func(p *program) {
			for range 100 {
				p.rpc("kv/put", `{"key":%q,"value":"dg=="}`, encoded(p.calls%1000))
			}
		}},
		"large values": {"etcd", func(p *program) {
			p.rpc("kv/put", `{"key":"aw==","value":%q}`, encoded(strings.Repeat("v", 1<<20)))
		}},
		"bytes that are no text": {"consul", func(p *program) {
			p.call("PUT", "/v1/kv/k", strings.Repeat("\x00\xff\nEOF\n```$é", 20_000), nil)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProgram(t, "sim cluster "+test.product)
			for p.run.External().FullAt() == 0 && !t.Failed() {
				p.sleep(10 * time.Millisecond)
				test.write(p)
			}
			p.replays()
		})
	}
}

func TestRecordEndsWhileItStillReplays(t *testing.T) {
	p := newProgram(t, "sim cluster etcd", "sim crash m1; sim crash m2; sim crash m3")
	for p.run.External().FullAt() == 0 && p.run.Now() < 7*time.Hour {
		p.sleep(time.Minute)
	}
	p.replays()
}

func TestServingPassesTheLimitOnTheLogs(t *testing.T) {
	const value = 1 << 20
	p := newProgram(t, "sim cluster etcd --members m1")
	p.run.External().Exec("head -c 1048576 /dev/zero >v; for i in $(seq 520); do etcdctl put k <v; done", func(external.Event) {})
	p.sleep(time.Minute)
	p.call(external.MethodRPC, "/v3/kv/range", `{"key":"aw==","keys_only":true}`, func(answer external.Event) {
		if !strings.Contains(answer.Body, `"version":"520"`) {
			t.Errorf("520 values of %d bytes were put, and the key is %s", value, answer.Body)
		}
	})
	p.sleep(time.Second)
	if p.run.External().FullAt() == 0 {
		t.Error("the record has gone on past what a replay may write")
	}
}

func TestWatcherThatDoesNotReadCostsOnlyItself(t *testing.T) {
	const puts, valueBytes = 2000, 3000
	p := newProgram(t, "sim cluster etcd")
	var slow, quick struct{ bytes, events, read int }
	count := func(into *struct{ bytes, events, read int }) int64 {
		return p.start(external.MethodRPC, "/v3/watch", watchOf("k"), func(event external.Event) {
			into.bytes += len(event.Body)
			into.events += strings.Count(event.Body, `"mod_revision"`)
		})
	}
	slowCall, quickCall := count(&slow), count(&quick)
	p.sleep(time.Second)
	for range puts {
		p.rpc("kv/put", `{"key":%q,"value":%q}`, encoded("k/1"), encoded(strings.Repeat("v", valueBytes)))
		p.run.External().Read(quickCall, quick.bytes-quick.read)
		quick.read = quick.bytes
		p.sleep(10 * time.Millisecond)
	}
	p.sleep(time.Second)
	if quick.events != puts || slow.bytes > external.Window+2*valueBytes {
		t.Fatalf("the watcher that reads has %d of %d changes, and the other was sent %d bytes", quick.events, puts, slow.bytes)
	}
	for range 100 {
		p.run.External().Read(slowCall, slow.bytes-slow.read)
		slow.read = slow.bytes
		p.sleep(100 * time.Millisecond)
	}
	if verdict, _ := p.run.Check(); slow.events != puts || verdict != "ok\n" {
		t.Errorf("once it reads, it has %d of %d changes, and the checks say %s", slow.events, puts, verdict)
	}
}

func TestCommandWhoseOutputIsNotReadWaits(t *testing.T) {
	const lines, lineBytes = 1000, 4000
	p := newProgram(t, "sim cluster etcd", "line=$(printf '%3999s' x)")
	sent, read, isOver := 0, 0, false
	call := p.run.External().Exec("for i in $(seq 1000); do echo \"$line\"; sleep 0.001; done", func(event external.Event) {
		sent, isOver = sent+len(event.Body), event.IsLast
	})
	p.sleep(time.Minute)
	if isOver || sent > external.Window+lineBytes {
		t.Fatalf("with nothing read, %d bytes were sent", sent)
	}
	if output := execute(t, p.run, "etcdctl put k v"); output != "OK\n" {
		t.Errorf("another command printed %q", output)
	}
	for range 100 {
		p.run.External().Read(call, sent-read)
		read = sent
		p.sleep(100 * time.Millisecond)
	}
	if !isOver || sent != lines*lineBytes {
		t.Errorf("once it is read, it has sent %d bytes of %d", sent, lines*lineBytes)
	}
}

func TestJobOfACommandSendsOnlySoMuch(t *testing.T) {
	const job = `line=$(printf '%1000000s' x); for i in $(seq 50); do sleep 0.01; echo "$line"; done &`
	for command, most := range map[string]int{job: 0, job + " wait": external.MaxUnreadOutput + 2<<20} {
		p := newProgram(t, "sim cluster etcd")
		sent, ends := 0, 0
		p.run.External().Exec(command, func(event external.Event) {
			if sent += len(event.Body); event.IsLast {
				ends++
			}
		})
		p.sleep(10 * time.Second)
		if sent > most || ends != 1 {
			t.Errorf("%s: %d bytes were sent, and it ended %d times", command, sent, ends)
		}
	}
}

func TestConsulReapsTombstonesOnceTheRecordHasEnded(t *testing.T) {
	p := newProgram(t, "sim cluster consul --members s1", "consul kv put a/kept 1", "consul kv put a/gone 1")
	indexOfListing := func() (index string) {
		p.call("GET", "/v1/kv/a/?recurse", "", func(answer external.Event) { index = answer.Header.Get("X-Consul-Index") })
		p.sleep(time.Second)
		return index
	}
	p.run.External().EndRecord()
	p.sleep(time.Second)
	p.call("DELETE", "/v1/kv/a/gone", "", nil)
	p.sleep(time.Second)
	buried := indexOfListing()
	p.sleep(14 * time.Minute)
	kept := indexOfListing()
	p.sleep(2 * time.Minute)
	if reaped := indexOfListing(); kept != buried || reaped == buried {
		t.Errorf("the listing's index was %s after a delete, %s after 14 minutes and %s after 16", buried, kept, reaped)
	}
}
