package engine_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"raftarium/engine"
	"raftarium/engine/external"
)

// program stands for a real one under `raftarium up`, with no sockets and in simulated time.
type program struct {
	testing.TB
	run   *engine.Run
	calls int
	// due is what answers have led to. Nothing may call into the run while it delivers one.
	due []func()
}

func newProgram(t testing.TB, setUp ...string) *program {
	run := newRun(t, engine.Options{})
	execute(t, run, setUp...)
	run.Serve()
	return &program{TB: t, run: run}
}

func (p *program) sleep(d time.Duration) {
	for until := p.run.Now() + d; p.run.Now() < until; {
		p.run.Terminal().Advance(until, false)
		if err := p.run.Err(); err != nil {
			p.Fatal(err)
		}
	}
	due := p.due
	p.due = nil
	for _, do := range due {
		do()
	}
}

// start makes each call from another connection, to another member.
func (p *program) start(method, target, body string, deliver func(external.Event)) int64 {
	p.calls++
	ports := p.run.External().Ports()
	return p.run.External().Start(external.Request{
		Client: fmt.Sprint("connection ", p.calls%50), Member: ports[p.calls%len(ports)].Member,
		Method: method, Target: target, Body: body,
	}, deliver)
}

// call fails the test unless it is answered with success. Then may be nil.
func (p *program) call(method, target, body string, then func(answer external.Event)) {
	p.start(method, target, body, func(answer external.Event) {
		if answer.Status == 0 && answer.Err == nil {
			return // It is a later part of a stream.
		}
		if answer.Status != 200 {
			p.Errorf("%s at %v: %+v", target, p.run.Now(), answer)
		} else if then != nil {
			p.due = append(p.due, func() { then(answer) })
		}
	})
}

func (p *program) rpc(path, format string, args ...any) {
	p.call(external.MethodRPC, "/v3/"+path, fmt.Sprintf(format, args...), nil)
}

func (p *program) decode(answer external.Event, into any) {
	if err := json.Unmarshal([]byte(answer.Body), into); err != nil {
		p.Fatal(err)
	}
}

// follow opens a stream, and reads all that comes.
func (p *program) follow(method, target, body string) (call int64) {
	unread := 0
	call = p.start(method, target, body, func(event external.Event) {
		if unread += len(event.Body); unread >= external.Window/2 {
			read := unread
			unread = 0
			p.due = append(p.due, func() { p.run.External().Read(call, read) })
		}
	})
	return call
}

func encoded(parts ...any) string {
	return base64.StdEncoding.EncodeToString(fmt.Append(nil, parts...))
}

func watchOf(prefix string) string {
	return fmt.Sprintf(`{"create_request":{"key":%q,"range_end":%q}}`, encoded(prefix, "/"), encoded(prefix, "0"))
}

func (p *program) compact() {
	p.call(external.MethodRPC, "/v3/kv/range", `{"key":"AA=="}`, func(answer external.Event) {
		var read struct{ Header struct{ Revision string } }
		p.decode(answer, &read)
		p.rpc("kv/compaction", `{"revision":%q}`, read.Header.Revision)
	})
}

// A load has a round every so often. Most of the names in a round are new.
const roundInterval = 100 * time.Millisecond

// etcdLoad has a watcher that keeps up, one that is never told anything, and one that never reads.
func (p *program) etcdLoad() func(round int) {
	p.follow(external.MethodRPC, "/v3/watch", watchOf("hot"))
	p.follow(external.MethodRPC, "/v3/watch", watchOf("quiet"))
	p.start(external.MethodRPC, "/v3/watch", watchOf("hot"), func(external.Event) {})
	var watch int64
	return func(round int) {
		value, hot, job := encoded(strings.Repeat("v", 200), round), encoded("hot/", round%100), encoded("job/", round)
		p.rpc("kv/put", `{"key":%q,"value":%q}`, hot, value)
		p.rpc("kv/range", `{"key":%q}`, hot)
		p.rpc("kv/range", `{"key":%q}`, encoded("missing/", round))
		p.rpc("kv/txn", `{"compare":[{"key":%[1]q,"target":"CREATE"}],"success":[{"request_put":{"key":%[1]q}}]}`, job)
		p.rpc("kv/deleterange", `{"key":%q}`, encoded("job/", round-10))
		p.call(external.MethodRPC, "/v3/lease/grant", fmt.Sprintf(`{"ID":%d,"TTL":5}`, round), func(external.Event) {
			p.rpc("kv/put", `{"key":%q,"lease":%d}`, encoded("leased/", round), round)
			p.rpc("lease/keepalive", `{"ID":%d}`, round)
		})
		if round > 10 && round%2 == 0 {
			p.rpc("lease/revoke", `{"ID":%d}`, round-10)
		}
		p.start(external.MethodRPC, "/v3/lease/revoke", fmt.Sprintf(`{"ID":%d}`, -round), func(external.Event) {})
		p.run.External().Cancel(watch)
		watch = p.follow(external.MethodRPC, "/v3/watch", watchOf("job"))
		if round%100 == 0 {
			p.compact()
			p.run.External().Exec("sim leader; etcdctl get hot/1", func(external.Event) {})
		}
	}
}

func (p *program) consulLoad() func(round int) {
	var query int64
	return func(round int) {
		hot := fmt.Sprint("/v1/kv/hot/", round%100)
		p.call("PUT", hot, fmt.Sprint(strings.Repeat("v", 200), round), func(external.Event) {
			p.call("GET", hot+"?consistent", "", func(answer external.Event) {
				index := answer.Header.Get("X-Consul-Index")
				p.call("GET", hot+"?wait=2s&index="+index, "", nil)
				p.run.External().Cancel(query)
				query = p.follow("GET", hot+"?index="+index, "")
			})
		})
		p.call("PUT", "/v1/txn", fmt.Sprintf(`[{"KV":{"Verb":"set","Key":"job/%d"}}]`, round), nil)
		p.call("DELETE", fmt.Sprint("/v1/kv/job/", round-10), "", nil)
		p.call("PUT", "/v1/session/create", `{"TTL":"10s","Behavior":"delete"}`, func(answer external.Event) {
			var session struct{ ID string }
			p.decode(answer, &session)
			p.call("PUT", "/v1/session/renew/"+session.ID, "", nil)
			p.call("PUT", fmt.Sprint("/v1/kv/lock/", round, "?acquire=", session.ID), "", func(external.Event) {
				if round%2 == 0 {
					p.call("PUT", "/v1/session/destroy/"+session.ID, "", nil)
				}
			})
		})
	}
}

func liveBytes() float64 {
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	return float64(memory.HeapAlloc)
}

// BenchmarkServedHour reports the heap in the sixtieth minute of a steady load against that in the tenth. The logs
// grow and are cut in turns, so each figure is the most of the five minutes up to it.
func BenchmarkServedHour(b *testing.B) {
	for product, load := range map[string]func(*program) func(int){"etcd": (*program).etcdLoad, "consul": (*program).consulLoad} {
		b.Run(product, func(b *testing.B) {
			for b.Loop() {
				p := newProgram(b, "sim cluster "+product)
				play, peaks := load(p), map[time.Duration]float64{}
				for round := 1; round <= int(time.Hour/roundInterval) && !b.Failed(); round++ {
					play(round)
					p.sleep(roundInterval)
					if elapsed := time.Duration(round) * roundInterval; elapsed%(30*time.Second) == 0 {
						end := (elapsed + 5*time.Minute - 1).Truncate(5 * time.Minute)
						peaks[end] = max(peaks[end], liveBytes())
					}
				}
				if verdict, _ := p.run.Check(); verdict != "ok\n" {
					b.Error(verdict)
				}
				b.ReportMetric(peaks[10*time.Minute]/1e6, "MB-at-10")
				b.ReportMetric(peaks[30*time.Minute]/1e6, "MB-at-30")
				b.ReportMetric(peaks[time.Hour]/1e6, "MB-at-60")
				b.ReportMetric(peaks[time.Hour]/peaks[10*time.Minute], "60/10")
			}
		})
	}
}
