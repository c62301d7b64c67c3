package check

import (
	"fmt"
	"testing"
	"time"

	"raftarium/engine/trace"
)

// longRun is a bench whose members keep 100 entries, compact as they go, and have the checks shed their past.
type longRun struct {
	*bench
	name  string
	index uint64
	up    []string
}

func newLongRun(product string) *longRun {
	return &longRun{bench: newBenchOf(product, product), name: product, up: everyone}
}

// write has the next entry acknowledged and applied. It goes round the bench, which would store every event.
func (r *longRun) write(effect trace.Effect, entry trace.Applied) {
	r.index++
	r.lastID++
	entry.Index, entry.Term = r.index, 2
	entry.Store = trace.Store{Revision: int64(r.index), Compacted: int64(r.index - 1)}
	for _, member := range r.up {
		first := r.index - min(r.index-1, 100)
		terms := []trace.TermRun{{From: first, Term: 2}}
		r.Checker.Observe(&trace.Log{Member: member, First: first, Last: r.index, Terms: terms})
	}
	r.Checker.Observe(trace.Request{ID: r.lastID, Member: "m1", Label: "write", Effect: effect})
	r.Checker.Observe(trace.Reply{ID: r.lastID, Cluster: r.name, Index: r.index, Term: 2, Effect: effect})
	for _, entry.Member = range r.up {
		r.Checker.Observe(&entry)
	}
	if r.index%1000 == 0 {
		r.sleep(time.Second)
		r.Shed()
	}
}

// churn has new keys come and go, each with a lease or a session of its own, for so many entries.
func (r *longRun) churn(entries uint64) {
	for until := r.index + entries; r.index < until; {
		key := trace.Key{Key: fmt.Sprint("k", r.index), Value: "v", Revision: int64(r.index + 1)}
		put := trace.Effect{Accesses: []trace.Access{{Key: key.Key, Wrote: valueOf("leased")}}}
		end := trace.Applied{Changes: []trace.Key{{Key: key.Key, Deleted: true, Revision: key.Revision + 1}}}
		if r.name == "consul" {
			key.Session = fmt.Sprint("s", r.index)
			r.Checker.Observe(trace.Session{Cluster: r.name, Member: "m1", ID: key.Session, Change: "created", Index: r.index + 1})
			end.Ended = []trace.SessionEnd{{Session: key.Session, Keys: []string{key.Key}, LockDelay: 1}}
		}
		r.write(put, trace.Applied{Changes: []trace.Key{key}})
		r.write(trace.Effect{Revokes: key.Key}, end)
	}
}

func (r *longRun) retained() string {
	c := r.named[r.name]
	counts := []int{
		len(c.entries), len(c.stillLogged), len(c.acknowledged), len(c.states), len(c.registers), len(c.leases),
		len(c.unsorted), len(c.owed), len(c.sessions), len(c.holders), len(c.lockDelays["m1"]),
	}
	if l := r.revisionLogs[r.name]; l != nil {
		counts = append(counts, len(l.changes))
	}
	return fmt.Sprint(counts)
}

const pastEveryWindow = 36_000

func TestShedKeepsNoMoreOfALongerRun(t *testing.T) {
	for _, product := range []string{"etcd", "consul"} {
		r := newLongRun(product)
		r.churn(pastEveryWindow)
		before := r.retained()
		r.churn(6000)
		if after := r.retained(); after != before {
			t.Errorf("the checks of %s kept %s, and later %s", product, before, after)
		}
		r.expect(t, "ok\n")
	}
}

func TestShedFindsALossOrSaysThatItCannotTell(t *testing.T) {
	watcher := func(key string, next int64) trace.Watcher {
		return trace.Watcher{ID: uint64(len(key)), Client: "c", Member: "m1", Span: key, Key: key, From: 1, Next: next}
	}
	for name, test := range map[string]struct {
		product string
		later   func(*longRun)
		want    string
	}{
		"an old backup is restored": {"etcd", func(r *longRun) {
			r.Observe(trace.Refound{Cluster: "etcd", Member: "m1", Size: 1, Kept: 200, Backup: 1})
		}, "broken: durability: the acknowledged write `write` (entry 27808) is lost: m1 founded the cluster again " +
			"without it, and 8392 later writes went with it; so may be up to 27607 earlier writes"},
		"a member that was down applies another entry": {"etcd", func(r *longRun) {
			r.Observe(&trace.Applied{Member: "m3", Index: 150, Term: 2, Checksum: 1})
		}, "broken: log: m1 committed entry 150"},
		"an entry that no log has is applied": {"etcd", func(r *longRun) {
			r.Observe(&trace.Applied{Member: "m3", Index: 50, Term: 2})
		}, "ok\nunknown: log: m3 applied entries"},
		"a watcher of a quiet key moves on": {"etcd", func(r *longRun) { r.Observe(watcher("quiet", 36_000)) }, "ok\n"},
		"a watcher passes an old change": {"etcd", func(r *longRun) {
			r.Observe(watcher("k300", 36_000))
		}, "ok\nunknown: watch: c's watch of k300"},
		"a key that went with its lease is seen": {"etcd", func(r *longRun) {
			seen := trace.Effect{Accesses: []trace.Access{{Key: "k300", Saw: valueOf("leased")}}}
			r.Observe(trace.Reply{ID: r.ask("get", trace.Effect{}), Effect: seen})
		}, "broken: linearizability: "},
		"a session that ended lately gets a lock": {"consul", func(r *longRun) {
			r.write(trace.Effect{}, trace.Applied{Changes: []trace.Key{{Key: "k", Session: "s35000"}}})
		}, "broken: lock: session s35000 was granted `k` on a dead session"},
		"a session that ended long ago gets a lock": {"consul", func(r *longRun) {
			r.write(trace.Effect{}, trace.Applied{Changes: []trace.Key{{Key: "k", Session: "s300"}}})
		}, "ok\nunknown: lock: the grant of `k` to session s300"},
		"a restore brings back an old key": {"consul", func(r *longRun) {
			r.write(trace.Effect{Restores: true}, trace.Applied{Restored: true, Changes: []trace.Key{{Key: "k300"}}})
		}, "ok\nunknown: durability: a restore may have undone"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newLongRun(test.product)
			if test.product == "etcd" {
				r.Observe(watcher("quiet", 1))
				r.Observe(watcher("k300", 1))
			}
			r.churn(200)
			r.Observe(trace.Backup{Cluster: r.name, ID: 1, Index: 200})
			r.up = everyone[:2]
			r.churn(pastEveryWindow)
			test.later(r)
			r.expect(t, test.want)
		})
	}
}
