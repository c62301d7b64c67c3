package check

import (
	"testing"
	"time"

	"raftarium/engine/trace"
)

// datacenter is a bench of Consul servers, with the sessions "ann" and "bob". Each has a TTL of 10 s.
type datacenter struct {
	*bench
	index uint64
}

func newDatacenter() *datacenter {
	d := &datacenter{bench: newBenchOf("c", "consul")}
	for _, id := range []string{"ann", "bob"} {
		d.renew(id, "created")
		d.apply(trace.Applied{})
	}
	return d
}

// apply has every member store and apply the next entry.
func (d *datacenter) apply(entry trace.Applied) {
	d.index++
	d.hold(d.index, 2, everyone...)
	for _, member := range everyone {
		entry.Member, entry.Index, entry.Term = member, d.index, 2
		d.Observe(&entry)
	}
}

func (d *datacenter) renew(id, change string) {
	request := d.ask("renew", trace.Effect{})
	d.Observe(trace.Session{Cluster: "c", Member: "m1", ID: id, Change: change, Index: d.index + 1, Remaining: 20e6})
	d.Observe(trace.Reply{ID: request, Effect: trace.Effect{Renews: trace.Renewal{Lease: id, TTL: 10}}})
}

func acquiring(id string) trace.Effect {
	return trace.Effect{
		Acquires: []trace.Hold{{Key: "k", Session: id}},
		Accesses: []trace.Access{{Key: "k", Wrote: &trace.Value{Exists: true, Text: id}}},
	}
}

// grant answers a request to acquire k, and then applies its entry, in the order of a real run.
func (d *datacenter) grant(request uint64, id string) {
	d.hold(d.index+1, 2, everyone...)
	d.Observe(trace.Reply{ID: request, Cluster: "c", Index: d.index + 1, Term: 2, Effect: acquiring(id)})
	d.apply(trace.Applied{Changes: []trace.Key{{Key: "k", Value: id, Session: id}}})
}

func (d *datacenter) acquire(id string) { d.grant(d.ask("acquire k", acquiring(id)), id) }

// endAnn ends the session that holds k, with a lock delay of 15 s.
func (d *datacenter) endAnn(left trace.Key) {
	ended := trace.SessionEnd{Session: "ann", Keys: []string{"k"}, LockDelay: 15_000_000}
	d.apply(trace.Applied{Changes: []trace.Key{left}, Ended: []trace.SessionEnd{ended}})
}

func (d *datacenter) handOver() {
	d.endAnn(trace.Key{Key: "k", Value: "ann"})
	d.sleep(15 * time.Second)
	d.acquire("bob")
}

// writeAs is a write by the job that runs under a session's lock.
func (d *datacenter) writeAs(id, key string) {
	effect := trace.Effect{Holder: id, Accesses: []trace.Access{{Key: key, Wrote: &trace.Value{Exists: true, Text: id}}}}
	request := d.ask("put "+key, effect)
	d.apply(trace.Applied{Changes: []trace.Key{{Key: key, Value: id}}})
	d.Observe(trace.Reply{ID: request, Cluster: "c", Index: d.index, Term: 2, Effect: effect})
}

func (d *datacenter) expireBob() {
	d.apply(trace.Applied{Ended: []trace.SessionEnd{{Session: "bob", Expired: true}}})
}

func (d *datacenter) read(member string, saw trace.Value) {
	d.lastID++
	may := trace.Effect{Accesses: []trace.Access{{Key: "k"}}}
	d.Observe(trace.Request{ID: d.lastID, Member: member, Label: "get k", Effect: may})
	d.Observe(trace.Reply{ID: d.lastID, Effect: trace.Effect{Accesses: []trace.Access{{Key: "k", Saw: &saw}}}})
}

func TestConsulLocks(t *testing.T) {
	freed, deleted := trace.Key{Key: "k", Value: "ann"}, trace.Key{Key: "k", Deleted: true}
	const twoHolders = "broken: lock: session bob was granted `k` while session ann held it, and both sessions live"
	// Each case begins with ann holding k.
	for name, test := range map[string]struct {
		play func(*datacenter)
		want string
	}{
		"two live holders": {func(d *datacenter) { d.acquire("bob") }, twoHolders},
		"a put that frees the key": {func(d *datacenter) {
			d.apply(trace.Applied{Changes: []trace.Key{freed}})
			d.acquire("bob")
		}, twoHolders},
		"a release": {func(d *datacenter) {
			d.ask("release k", trace.Effect{Releases: []trace.Hold{{Key: "k", Session: "ANN"}}})
			d.apply(trace.Applied{Changes: []trace.Key{freed}})
			d.acquire("bob")
		}, "ok\n"},
		"a delete": {func(d *datacenter) {
			d.apply(trace.Applied{Changes: []trace.Key{deleted}})
			d.acquire("bob")
		}, "ok\n"},
		"a dead session": {func(d *datacenter) {
			d.endAnn(freed)
			d.sleep(time.Minute)
			d.acquire("ann")
		}, "broken: lock: session ann was granted `k` on a dead session, which entry 4 had ended"},
		"a yes with no entry": {func(d *datacenter) {
			d.Observe(trace.Reply{ID: d.ask("acquire k", acquiring("bob")), Effect: acquiring("bob")})
		}, "broken: lock: session bob was told that it had `k`, but session ann held it, and both sessions live"},
		"a belief with no entry": {func(d *datacenter) {
			d.Observe(trace.Lock{Cluster: "c", Key: "other", Lease: "bob", State: "holding"})
		}, "broken: lock: session bob was told that it had `other`, but no entry granted it"},
		"a belief on a dead session": {func(d *datacenter) {
			d.apply(trace.Applied{Ended: []trace.SessionEnd{{Session: "bob"}}})
			d.Observe(trace.Lock{Cluster: "c", Key: "k", Lease: "bob", State: "holding"})
		}, "broken: lock: session bob was told that it had `k`, but entry 4 had ended that session"},
		"a belief that outlives its session": {func(d *datacenter) {
			d.endAnn(freed)
			d.sleep(15 * time.Second)
			d.acquire("bob")
			d.Observe(trace.Lock{Cluster: "c", Key: "k", Lease: "ann", State: "holding"})
		}, "ok\n"},
		"a write over a later holder's": {func(d *datacenter) {
			d.handOver()
			d.writeAs("bob", "x")
			d.writeAs("ann", "x")
		}, "broken: lock: session ann had lost `k`, and still wrote `x` over the value of a later holder, session bob"},
		"a late write that the later holder replaces": {func(d *datacenter) {
			d.handOver()
			d.writeAs("ann", "x")
			d.writeAs("bob", "x")
			d.writeAs("ann", "y")
		}, "ok\n"},
		"a write over that of another lock's holder": {func(d *datacenter) {
			d.apply(trace.Applied{Changes: []trace.Key{{Key: "other", Session: "bob"}}})
			d.writeAs("bob", "x")
			d.writeAs("ann", "x")
		}, "ok\n"},
		"a grant within the delay": {func(d *datacenter) {
			d.endAnn(freed)
			d.sleep(14 * time.Second)
			d.acquire("bob")
		}, "broken: lock: session bob was granted `k` by m1 14.000s into a lock delay of 15s"},
		"a request that was ahead of the delay": {func(d *datacenter) {
			request := d.ask("acquire k", acquiring("bob"))
			d.endAnn(freed)
			d.grant(request, "bob")
		}, "ok\n"},
		"a leader that has lost its note of the delay": {func(d *datacenter) {
			d.endAnn(freed)
			d.Observe(trace.Keys{Member: "m1", Index: d.index, Source: "snapshot"})
			d.acquire("bob")
		}, "ok\n"},
		"an early expiry": {func(d *datacenter) {
			d.sleep(8 * time.Second)
			d.renew("bob", "renewed")
			d.sleep(9 * time.Second)
			d.expireBob()
		}, "broken: lock: session bob expired 9.000s after it was renewed for 10s"},
		"an expiry on time": {func(d *datacenter) {
			d.sleep(10 * time.Second)
			d.expireBob()
		}, "ok\n"},
		"a renewal that races with the expiry": {func(d *datacenter) {
			d.sleep(20 * time.Second)
			d.renew("bob", "renewed")
			d.expireBob()
		}, "ok\n"},
		"a renewal by a replaced leader": {func(d *datacenter) {
			d.Observe(trace.Role{Member: "m2", Role: "leader", Term: 3})
			d.sleep(19 * time.Second)
			d.renew("bob", "renewed")
			d.sleep(time.Second)
			d.expireBob()
		}, "ok\n"},
		"a key that goes with its session": {func(d *datacenter) {
			d.endAnn(deleted)
			d.read("m1", trace.Value{})
		}, "ok\n"},
		"a key that goes while its session lives": {func(d *datacenter) {
			d.read("m1", trace.Value{})
		}, "broken: linearizability: `get k` at m1 saw no k after `acquire k` at m1 had left k = ann"},
		"a key that is seen through a client agent after it went": {func(d *datacenter) {
			d.Observe(trace.Agent{Agent: "app", Cluster: "c"})
			d.Observe(trace.Link{From: "app", To: "m1"})
			d.endAnn(deleted)
			d.read("app", trace.Value{Exists: true, Text: "ann"})
		}, "broken: linearizability: `get k` at app saw k = ann after `end session` at m1 had left no k"},
		"a restore that undoes only the lock": {func(d *datacenter) {
			d.apply(trace.Applied{Restored: true, Changes: []trace.Key{freed}})
		}, "broken: durability: the acknowledged write `acquire k` (entry 3) is lost: a snapshot without it"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDatacenter()
			d.acquire("ann")
			test.play(d)
			d.expect(t, test.want)
		})
	}
}

func TestAWriteThatAClientAgentHeldUntilItsDatacenterBeganIsCounted(t *testing.T) {
	b := newBench()
	value := &trace.Value{Exists: true, Text: "v"}
	write := trace.Effect{Accesses: []trace.Access{{Key: "k", Wrote: value}}}
	b.Observe(trace.Agent{Agent: "app", Cluster: "late"})
	b.Observe(trace.Request{ID: 1, Member: "app", Effect: write})
	b.Observe(trace.Cluster{Name: "late", Product: "consul", Members: []string{"s1"}})
	b.Observe(trace.Reply{ID: 1, Effect: write})
	b.Observe(trace.Request{ID: 2, Member: "s1"})
	b.Observe(trace.Reply{ID: 2, Effect: trace.Effect{Accesses: []trace.Access{{Key: "k", Saw: value}}}})
	b.expect(t, "ok\n")
}

func TestAgreementNamesThePartOfAConsulStoreThatDiffers(t *testing.T) {
	lockedBy := func(id string) []trace.Key { return []trace.Key{{Key: "k", Value: "v", Session: id}} }
	for want, odd := range map[string]trace.Applied{
		"m3 holds one set of sessions while":         {Store: trace.Store{Sessions: 1}, Changes: lockedBy("ann")},
		"m3 holds one catalog while m1 and m2":       {Store: trace.Store{Catalog: 1}, Changes: lockedBy("ann")},
		"m3 holds k = v locked by session bob while": {Changes: lockedBy("bob")},
	} {
		b := newBenchOf("c", "consul")
		b.Observe(&trace.Applied{Member: "m1", Index: 1, Term: 2, Changes: lockedBy("ann")})
		b.Observe(&trace.Applied{Member: "m2", Index: 1, Term: 2, Changes: lockedBy("ann")})
		odd.Member, odd.Index, odd.Term, odd.Store.Fingerprint = "m3", 1, 2, 1
		b.Observe(&odd)
		b.expect(t, "broken: agreement: after entry 1, "+want)
	}
}
