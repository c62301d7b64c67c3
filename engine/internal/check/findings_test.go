package check

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

var everyone = []string{"m1", "m2", "m3"}

// hold gives members logs of one term, up to an index.
func (b *bench) hold(last, term uint64, members ...string) {
	for _, member := range members {
		b.Observe(&trace.Log{Member: member, First: 1, Last: last, Terms: []trace.TermRun{{From: 1, Term: term}}})
	}
}

// put has members apply an entry of term 2 that writes k, at a revision equal to its index.
func (b *bench) put(index uint64, value string, members ...string) {
	for _, member := range members {
		store := trace.Store{Revision: int64(index), Fingerprint: index<<8 | uint64(value[0])}
		changes := []trace.Key{{Key: "k", Value: value, Revision: int64(index)}}
		b.Observe(&trace.Applied{Member: member, Index: index, Term: 2, Store: store, Changes: changes})
	}
}

// acknowledge has everyone store and apply entry 1, and a client told so.
func (b *bench) acknowledge() {
	b.hold(1, 2, everyone...)
	b.Observe(trace.Reply{ID: b.ask("put k", trace.Effect{}), Cluster: "c", Index: 1, Term: 2})
	b.put(1, "a", everyone...)
	b.sleep(time.Second)
}

// tell has a watch of k, begun at a revision, given some revisions and moved on to the next.
func (b *bench) tell(from, next int64, told ...int64) {
	event := trace.Watcher{ID: 1, Client: "w", Member: "m1", Span: "k", Key: "k", From: from, Next: next, Told: told}
	for _, revision := range told {
		event.Changes = append(event.Changes, trace.Key{Key: "k", Revision: revision})
	}
	b.Observe(event)
}

// promise gives that watch a progress notice.
func (b *bench) promise(from, revision int64) {
	b.Observe(trace.Watcher{
		ID: 1, Client: "w", Member: "m1", Span: "k", Key: "k", From: from, Next: revision + 1, Progress: revision,
	})
}

func (b *bench) lock(client, state string) {
	b.Observe(trace.Lock{Cluster: "c", Client: client, Name: "l", Key: "k", Lease: client, State: state, Revision: 1})
}

// replicate has k written in c, and a pass begin that should copy it to d.
func (b *bench) replicate() {
	b.Observe(trace.Cluster{Name: "d", Product: "consul", Members: []string{"t1"}})
	b.put(1, "a", "m1")
	b.Observe(trace.Replicator{Route: "r", Program: "copier", Running: true, Source: "c", Destination: "d"})
	b.Observe(trace.Pass{ID: 1, Route: "r", Index: 1})
}

type findingCase struct {
	// product is etcd if it is empty.
	product string
	play    func(*bench)
}

// findingCases has each way in which a check can break, by the start of its line in the verdict.
var findingCases = map[string]findingCase{
	"election: m1 and m2 each led term 2": {play: func(b *bench) {
		b.Observe(trace.Role{Member: "m2", Role: "leader", Term: 2})
	}},
	"log: m1 committed entry 1 of term 2, then m2 committed a different one of term 2": {play: func(b *bench) {
		b.Observe(&trace.Applied{Member: "m1", Index: 1, Term: 2, Checksum: 1})
		b.Observe(&trace.Applied{Member: "m2", Index: 1, Term: 2, Checksum: 2})
	}},
	"split-brain: m1 is one cluster while m2 and m3 are another": {play: func(b *bench) {
		b.Observe(trace.Peers{Member: "m1", Voters: []string{"m1"}})
		b.Observe(trace.Role{Member: "m2", Role: "leader", Term: 3})
		b.Observe(trace.Role{Member: "m3", Role: "follower", Term: 3, Leader: "m2"})
	}},
	`panic: m2 died of a panic, "tocommit"`: {play: func(b *bench) {
		b.Observe(trace.Member{Member: "m2", Status: "crashed", Panic: "tocommit"})
	}},

	"agreement: after entry 1, m3 holds k = b while m1 and m2 hold k = a": {play: func(b *bench) {
		b.put(1, "a", "m1", "m2")
		b.put(1, "b", "m3")
	}},
	"agreement: after entry 1, m1 is at revision 1 while m2 is at revision 7": {play: func(b *bench) {
		b.put(1, "a", "m1")
		b.Observe(trace.Keys{Member: "m2", Index: 1, Store: trace.Store{Revision: 7}})
	}},
	"agreement: after entry 1, m1 is at auth revision 1 while m2 is at auth revision 2": {play: func(b *bench) {
		b.put(1, "a", "m1")
		b.Observe(trace.Keys{Member: "m2", Index: 1, Store: trace.Store{Revision: 1, AuthRevision: 2, Fingerprint: 7}})
	}},
	"agreement: after entry 1, members at the same revision hold different data": {play: func(b *bench) {
		b.put(1, "a", "m1")
		b.Observe(trace.Keys{Member: "m2", Index: 1, Store: trace.Store{Revision: 1, Fingerprint: 1<<63 + 1}})
	}},

	lost + "no disk holds it": {play: func(b *bench) {
		b.acknowledge()
		b.hold(0, 0, everyone...)
	}},
	lost + "m2 leads and commits without it": {play: func(b *bench) {
		b.acknowledge()
		b.hold(2, 3, "m2", "m3")
		b.Observe(trace.Role{Member: "m2", Role: "leader", Term: 3})
		b.Observe(&trace.Applied{Member: "m2", Index: 2, Term: 3})
	}},
	lost + "m2 committed other entries in its place": {play: func(b *bench) {
		b.acknowledge()
		b.hold(1, 3, "m2", "m3")
		b.Observe(&trace.Applied{Member: "m2", Index: 1, Term: 3})
	}},
	lost + "every member has now applied that entry another way": {play: func(b *bench) {
		b.acknowledge()
		b.put(1, "b", everyone...)
	}},
	lost + "m2 founded the cluster again without it": {play: func(b *bench) {
		b.acknowledge()
		b.Observe(trace.Refound{Cluster: "c", Member: "m2", Size: 1})
	}},
	lost + "a snapshot without it was restored": {"consul", func(b *bench) {
		b.acknowledge()
		b.Observe(&trace.Applied{Member: "m1", Index: 2, Term: 2, Restored: true, Changes: deleteK})
	}},
	lost + "m1 leads without it, and no snapshot has been restored": {"consul", func(b *bench) {
		b.acknowledge()
		b.Observe(trace.Backup{Cluster: "c", ID: 1, Index: 1})
		b.hold(0, 0, everyone...)
		b.Observe(trace.Keys{Member: "m1"})
	}},

	"availability: m1, m2 and m3, 3 of the 3 machines, ran and were connected for 30s with no": {play: func(b *bench) {
		b.Observe(trace.Role{Member: "m1", Role: "follower", Term: 2})
		b.sleep(time.Minute)
	}},
	"availability: m1 and m2 ran and were connected, yet lost their leader 3 times": {play: func(b *bench) {
		b.Observe(trace.Link{From: "m1", To: "m3", Cut: true})
		for term := range uint64(3) {
			b.sleep(time.Second)
			b.Observe(trace.Role{Member: "m1", Role: "follower", Term: 3 + term})
			b.sleep(time.Second)
			b.Observe(trace.Role{Member: "m1", Role: "leader", Term: 3 + term})
		}
	}},
	"catch-up: m2 ran and was connected to the leader for 30s": {play: func(b *bench) {
		b.Observe(&trace.Log{Member: "m1", Last: 1, Commit: 1, Applied: 1})
		b.sleep(time.Minute)
	}},

	"linearizability: `get k` at m1 saw k = 1 after `put k` at m1 had left k = 2": {play: func(b *bench) {
		b.play("put 1, put 2, get 1")
	}},
	"lease: lease a1 expired 0.000s after it was renewed for 10s": {play: func(b *bench) {
		renewal := trace.Effect{Renews: trace.Renewal{Lease: "a1", TTL: 10}}
		b.Observe(trace.Reply{ID: b.ask("keep-alive", trace.Effect{}), Effect: renewal})
		b.Observe(trace.Lease{Cluster: "c", ID: "a1", Gone: true})
	}},
	"lock: x was granted `l` at revision 1 on a dead lease": {play: func(b *bench) {
		b.lock("x", "waiting")
		b.Observe(&trace.Applied{Member: "m1", Index: 1, Term: 2, Revoked: "x", Changes: deleteK})
		b.lock("x", "holding")
	}},
	"lock: y was granted `l` while x held it": {play: func(b *bench) {
		for _, client := range []string{"x", "y"} {
			b.lock(client, "waiting")
			b.lock(client, "holding")
		}
	}},

	watch + "was given revision 1 twice":                           {play: func(b *bench) { b.tell(1, 2, 1, 1) }},
	watch + "went back to revision 1 after revision 2":             {play: func(b *bench) { b.tell(1, 3, 2, 1) }},
	watch + "was given revision 1 when it had asked for 5 onwards": {play: func(b *bench) { b.tell(5, 6, 1) }},
	watch + "passed over the put of k at revision 1": {play: func(b *bench) {
		b.put(1, "a", "m1")
		b.put(2, "b", "m1")
		b.tell(1, 3, 2)
	}},
	watch + "passed over the put of k at revision 2": {play: func(b *bench) {
		b.put(1, "a", "m1")
		b.tell(1, 2, 1)
		b.put(2, "b", "m1")
		// The member has moved its cursor on, and has nothing more to send.
		b.Observe(trace.Watcher{ID: 1, Client: "w", Member: "m1", Span: "k", Key: "k", Next: 2, Group: "synced", Cursor: 3})
	}},
	watch + "was given a progress notice for revision 1 ahead of the put of k at revision 1": {play: func(b *bench) {
		b.put(1, "a", "m1")
		b.promise(1, 1)
	}},
	watch + "was given revision 2 after a progress notice for revision 3": {play: func(b *bench) {
		b.promise(1, 3)
		b.tell(1, 3, 2)
	}},
	watch + "was set back by a progress notice for revision 3 when it had asked for 5 onwards": {play: func(b *bench) {
		b.promise(5, 4)
		b.promise(5, 3)
	}},
	watch + "is deaf to the put of k at revision 1": {play: func(b *bench) {
		b.put(2, "a", "m1")
		b.tell(2, 3, 2)
		b.Observe(trace.Refound{Cluster: "c", Member: "m1", Size: 1, Backup: 1})
		b.put(1, "b", "m1")
		b.tell(2, 3)
	}},

	"replica: copier deleted 1 key from d that c still holds, first k": {"consul", func(b *bench) {
		b.replicate()
		b.Observe(trace.Decision{Pass: 1, Key: "k", Action: "delete"})
	}},
	"replica: d differs from c in 1 key that no later pass will mend, first k": {"consul", func(b *bench) {
		b.replicate()
		b.Observe(trace.Checkpoint{Pass: 1, Saved: true, Index: 1})
	}},
}

const (
	lost  = "durability: the acknowledged write `put k` (entry 1) is lost: "
	watch = "watch: w's watch of k on m1 "
)

var deleteK = []trace.Key{{Key: "k", Deleted: true, Revision: 1}}

func TestEachKindOfFinding(t *testing.T) {
	for want, test := range findingCases {
		t.Run(want, func(t *testing.T) {
			b := newBenchOf("c", test.product)
			b.expect(t, "ok\n")
			test.play(b)
			if verdict, ok := b.Verdict(); ok || !strings.Contains(verdict, "broken: "+want) {
				t.Errorf("the checks say %q", verdict)
			}
			b.expectSameFromJSON(t)
		})
	}
}

// expectSameFromJSON replays all that the bench has seen and emitted.
func (b *bench) expectSameFromJSON(t *testing.T) {
	t.Helper()
	replay := NewReplay()
	for _, object := range b.stored {
		stamped, err := trace.Decode(object)
		if err == nil {
			err = replay.Take(stamped)
		}
		if err != nil {
			t.Fatalf("%s: %v", object, err)
		}
	}
	got, gotTimes := replay.Findings()
	want, wantTimes := b.Findings()
	if !reflect.DeepEqual(got, want) || !slices.Equal(gotTimes, wantTimes) {
		t.Errorf("the stored trace has %+v at %v, and the run %+v at %v", got, gotTimes, want, wantTimes)
	}
}

func TestAReplayKeepsATimersPlaceInItsInstant(t *testing.T) {
	for phase, want := range map[sim.Phase]string{0: "ok\n", sim.PhaseAction: "broken: availability"} {
		b := newBench()
		// An election ends just as the check's limit does, and comes either before its timer or after.
		b.loop.At(availabilityLimit, phase, func() { b.Observe(trace.Role{Member: "m2", Role: "leader", Term: 3}) })
		b.Observe(trace.Role{Member: "m1", Role: "follower", Term: 2})
		b.sleep(time.Minute)
		b.expect(t, want)
		b.expectSameFromJSON(t)
	}
}

func TestTooManyUnansweredWritesAreUnknown(t *testing.T) {
	b, writes := newBench(), trace.Effect{}
	for i := range maxUnanswered + 1 {
		writes.Accesses = append(writes.Accesses, trace.Access{Key: fmt.Sprint(i), Wrote: valueOf("1")})
	}
	b.Observe(trace.Reply{ID: b.ask("txn", writes), Unknown: true})
	b.expect(t, "ok\nunknown: linearizability: more than 100000 writes had no answer")
}
