package check

import (
	"cmp"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

// bench feeds a checker the events of a cluster in which m1 leads m2 and m3.
type bench struct {
	*Checker
	loop    *sim.Loop
	emitted []trace.Finding
	// stored is the trace of all that the checker has seen and emitted.
	stored []json.RawMessage
	lastID uint64
}

func newBench() *bench { return newBenchOf("etcd", "etcd") }

func newBenchOf(cluster, product string) *bench {
	b := &bench{loop: &sim.Loop{}}
	b.Checker = New(b.loop, func(event trace.Event) {
		b.store(event)
		if finding, ok := event.(trace.Finding); ok {
			b.emitted = append(b.emitted, finding)
		}
	})
	b.Observe(trace.Cluster{Name: cluster, Product: cmp.Or(product, "etcd"), Members: everyone})
	for _, member := range everyone {
		b.Observe(trace.Member{Member: member, Status: "running", ElectionTimeout: 1_000_000})
		b.Observe(trace.Peers{Member: member, Voters: everyone})
		b.Observe(trace.Keys{Member: member})
	}
	b.Observe(trace.Role{Member: "m1", Role: "leader", Term: 2})
	return b
}

func (b *bench) store(event trace.Event) {
	b.stored = append(b.stored, trace.Encode(event).At(b.loop.Now().Microseconds()))
}

func (b *bench) Observe(event trace.Event) {
	b.store(event)
	b.Checker.Observe(event)
}

func (b *bench) sleep(d time.Duration) {
	for until := b.loop.Now() + d; b.loop.Step(until); {
		continue
	}
}

func (b *bench) ask(label string, may trace.Effect) uint64 {
	b.lastID++
	b.Observe(trace.Request{ID: b.lastID, Member: "m1", Label: label, Effect: may})
	return b.lastID
}

func (b *bench) expect(t *testing.T, want string) {
	t.Helper()
	if got, _ := b.Verdict(); !strings.HasPrefix(got, want) || want == "ok\n" && got != want {
		t.Errorf("the checks say %q, not %q", got, want)
	}
}

func TestLease(t *testing.T) {
	renew := func(b *bench, term uint64) {
		b.Observe(
			trace.Reply{
				ID:     b.ask("keep-alive", trace.Effect{}),
				Effect: trace.Effect{Renews: trace.Renewal{Lease: "a1", TTL: 10, Term: term}},
			},
		)
	}
	for name, test := range map[string]struct {
		after8s func(*bench)
		want    string
	}{
		"left to run out": {func(*bench) {}, "ok\n"},
		"renewed":         {func(b *bench) { renew(b, 2) }, "broken: lease: lease a1 expired 3.000s after it was renewed for 10s"},
		"revoked": {func(b *bench) {
			b.ask("lease revoke", trace.Effect{Revokes: "a1"})
			renew(b, 2)
		}, "ok\n"},
		"revoked by one who may not": {func(b *bench) {
			id := b.ask("lease revoke", trace.Effect{Revokes: "a1"})
			renew(b, 2)
			b.Observe(trace.Reply{ID: id, Error: "permission denied", Denied: "dev has no role"})
		}, "broken: lease: lease a1 expired 3.000s after"},
		"renewed by a deposed leader": {func(b *bench) {
			b.Observe(trace.Role{Member: "m2", Role: "leader", Term: 3})
			renew(b, 2)
		}, "ok\n"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench()
			renew(b, 0)
			b.sleep(8 * time.Second)
			test.after8s(b)
			b.sleep(3 * time.Second)
			b.Observe(trace.Lease{Cluster: "etcd", ID: "a1", Gone: true})
			b.expect(t, test.want)
		})
	}
}

func TestCatchUp(t *testing.T) {
	const stuck = "broken: catch-up: m3 ran and was connected to the leader for 30s without reaching its commit index, in cluster etcd, at 31.000s"
	for name, test := range map[string]struct {
		fault trace.Event
		lag   uint64 // in entries, of which there are ten a second
		want  string
	}{
		"a little behind": {nil, 5, "ok\n"},
		"always behind":   {nil, 50, stuck + "; repaired at "},
		"cut off":         {trace.Link{From: "m1", To: "m3", Cut: true}, 50, "ok\n"},
		"paused":          {trace.Member{Member: "m3", Status: "paused"}, 50, "ok\n"},
		"stalled":         {trace.DiskFault{Member: "m3", StalledUntil: 99_000_000}, 50, "ok\n"},
		"held in a trap":  {trace.Traps{Member: "m3", Held: []string{"apply"}}, 50, "ok\n"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench()
			reach := func(member string, index uint64) {
				b.Observe(&trace.Log{Member: member, First: 1, Last: index, Commit: index, Applied: index})
			}
			for index := uint64(100); index <= 500; index++ {
				if index == 200 && test.fault != nil {
					b.Observe(test.fault)
				}
				reach("m1", index)
				reach("m2", index)
				reach("m3", index-test.lag)
				b.sleep(100 * time.Millisecond)
			}
			reach("m3", 500)
			b.sleep(2 * time.Second)
			b.expect(t, test.want)
		})
	}
}
