package consuldb

import (
	"encoding/json"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// log applies commands to a store, each at the next index.
type log struct {
	*Store
	index uint64
}

func newLog() *log { return &log{Store: New(), index: 10} }

func (l *log) apply(command Command) Result {
	l.index++
	return l.Apply(l.index, &command)
}

func (l *log) key(verb Verb, key, session string) Result {
	return l.apply(Command{Key: &KeyOp{Verb: verb, Key: key, Session: session}})
}

func (l *log) register(node string, service *Service, checks ...Check) Result {
	for i := range checks {
		checks[i].Node = node
	}
	return l.apply(Command{Register: &Registration{Node: Node{Node: node, Address: "10.0.0.1"}, Service: service,
		Checks: checks}})
}

func (l *log) deregister(d Deregistration) Result { return l.apply(Command{Deregister: &d}) }

func uuid(n int) string { return fmt.Sprintf("00000000-0000-4000-8000-%012d", n) }

func (l *log) session(n int, node, behavior string, checks ...string) {
	l.apply(Command{CreateSession: &Session{ID: uuid(n), Node: node, Behavior: behavior, NodeChecks: checks}})
}

func named(name string) *Service { return &Service{ID: name, Service: name} }

func TestALockCountsItsHolders(t *testing.T) {
	l := newLog()
	l.register("n", nil)
	l.session(1, "n", BehaviorRelease)
	l.session(2, "n", BehaviorRelease)
	for i, step := range []struct {
		verb       Verb
		session    string
		isDeclined bool
		holder     string
		lockIndex  uint64
	}{
		{Lock, uuid(1), false, uuid(1), 1},
		{Lock, uuid(1), false, uuid(1), 1},
		{Lock, uuid(2), true, uuid(1), 1},
		{Unlock, uuid(2), true, uuid(1), 1},
		{Unlock, uuid(1), false, "", 1},
		{Lock, uuid(2), false, uuid(2), 2},
		{Set, "", false, uuid(2), 0},
	} {
		result, pair := l.key(step.verb, "k", step.session), l.Key("k").Pairs[0]
		if result.Declined != step.isDeclined || pair.Session != step.holder || pair.LockIndex != step.lockIndex {
			t.Errorf("step %d: declined is %v, and the key is %+v", i, result.Declined, pair)
		}
	}
	if err := l.key(Lock, "k", uuid(3)).Err; err == nil || err.Error() != fmt.Sprintf("invalid session %q", uuid(3)) {
		t.Errorf("with no such session: %v", err)
	}
}

func TestEachEndOfASessionFreesItsKeysInTheSameEntry(t *testing.T) {
	for _, test := range []struct {
		cause Cause
		end   func(*log) Result
	}{
		{Destroyed, func(l *log) Result { return l.apply(Command{DestroySession: uuid(1)}) }},
		{CheckFailed, func(l *log) Result { return l.register("n", nil, Check{CheckID: "UP", Status: Critical}) }},
		{CheckRemoved, func(l *log) Result { return l.deregister(Deregistration{Node: "n", CheckID: "up"}) }},
		{CheckRemoved, func(l *log) Result { return l.deregister(Deregistration{Node: "n", ServiceID: "web"}) }},
		{NodeRemoved, func(l *log) Result { return l.deregister(Deregistration{Node: "n"}) }},
	} {
		for behavior, keysLeft := range map[string]int{BehaviorRelease: 1, BehaviorDelete: 0} {
			l := newLog()
			l.register("n", named("web"), Check{CheckID: "up", ServiceID: "web", Status: Passing})
			l.register("other", nil, Check{CheckID: "up", Status: Passing})
			l.session(1, "n", behavior, "up")
			l.session(2, "other", behavior, "up")
			l.key(Lock, "k", uuid(1))
			ended, listing := test.end(l).Ended, l.Key("k")
			if len(ended) != 1 || ended[0].Cause != test.cause || !slices.Equal(ended[0].Keys, []string{"k"}) {
				t.Errorf("%s, %s: ended %+v", test.cause, behavior, ended)
			}
			isHeld := slices.ContainsFunc(listing.Pairs, func(p Pair) bool { return p.Session != "" })
			if listing.Count != keysLeft || isHeld || listing.Index != l.index || len(l.Sessions("")) != 1 {
				t.Errorf("%s, %s: left %+v and %+v", test.cause, behavior, listing.Pairs, l.Sessions(""))
			}
		}
	}
}

func TestAFailedTransactionChangesNothingButNamesTheSessionsThatItSpared(t *testing.T) {
	l := newLog()
	l.register("n", nil)
	l.session(1, "n", BehaviorDelete)
	l.key(Lock, "k", uuid(1))
	before := l.Backup(0, 0)
	result := l.apply(Command{Txn: []Op{
		{Node: &NodeOp{Verb: Delete, Node: Node{Node: "n"}}},
		{KV: &KeyOp{Verb: Get, Key: "k"}},
		{KV: &KeyOp{Verb: Set, Key: "new"}},
		{KV: &KeyOp{Verb: CheckNotExists, Key: "new"}},
	}})
	want := []OpError{{1, `key "k" doesn't exist`}, {3, `key "new" exists`}}
	if !slices.Equal(result.Txn.Errors, want) || result.Changed || result.Ended != nil || len(result.Spared) != 1 {
		t.Errorf("got %+v", result)
	}
	if after := l.Backup(0, 0); !reflect.DeepEqual(after, before) {
		t.Errorf("the store went from %+v to %+v", before, after)
	}
}

func TestAServicesIndexMovesOnlyWithWhatConcernsIt(t *testing.T) {
	l := newLog()
	l.register("a", named("web"))
	for _, step := range []struct {
		name   string
		change func()
		moves  bool
	}{
		{"the same again", func() { l.register("a", named("web")) }, false},
		{"another service", func() { l.register("a", named("db")) }, false},
		{"a check of that", func() { l.register("a", nil, Check{CheckID: "c", ServiceID: "db"}) }, false},
		{"a check of another node", func() { l.register("b", nil, Check{CheckID: "disk"}) }, false},
		{"a check of its node", func() { l.register("a", nil, Check{CheckID: "disk"}) }, true},
		{"that check again", func() { l.register("a", nil, Check{CheckID: "disk"}) }, false},
		{"a second instance", func() { l.register("b", named("web")) }, true},
		{"one instance less", func() { l.deregister(Deregistration{Node: "b"}) }, true},
		{"its last instance", func() { l.deregister(Deregistration{Node: "a", ServiceID: "web"}) }, true},
	} {
		before := l.InstancesIndex("web", true)
		step.change()
		want := map[bool]uint64{false: before, true: l.index}[step.moves]
		if _, got := l.Instances("web", nil, nil, true); got != want {
			t.Errorf("%s: the index went from %d to %d, want %d", step.name, before, got, want)
		}
	}
}

func TestANameIsReservedOnlyWhileGossipVouchesForItsNode(t *testing.T) {
	for status, isReserved := range map[string]bool{Passing: true, Critical: false} {
		l := newLog()
		claim := func(id int, checks ...Check) error {
			return l.apply(Command{Register: &Registration{Node: Node{ID: uuid(id), Node: "n"}, Checks: checks}}).Err
		}
		if err := claim(1, Check{Node: "n", CheckID: SerfCheckID, Status: status}); err != nil {
			t.Fatal(err)
		}
		if err := claim(2); (err != nil) != isReserved || (l.Node("n").ID == uuid(1)) != isReserved {
			t.Errorf("%s: got %v and %+v", status, err, l.Node("n"))
		}
	}
}

// A restore builds every secondary table afresh, so it shows any row that a change has left behind in one.
func TestTheSecondaryTablesFollowEveryChange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l, sessions := newLog(), 0
		name := func(label string) string { return rapid.SampledFrom([]string{"a", "b", "A"}).Draw(t, label) }
		maybe := func(label string) string { return rapid.SampledFrom([]string{"", "a", "b"}).Draw(t, label) }
		t.Repeat(map[string]func(*rapid.T){
			"service": func(*rapid.T) { l.register(name("node"), &Service{ID: name("id"), Service: name("name")}) },
			"check": func(t *rapid.T) {
				status := rapid.SampledFrom([]string{Passing, Passing, Critical}).Draw(t, "status")
				l.register(name("node"), nil, Check{CheckID: name("id"), ServiceID: maybe("service"), Status: status})
			},
			"rename": func(t *rapid.T) {
				l.apply(Command{Register: &Registration{Node: Node{ID: uuid(rapid.IntRange(1, 2).Draw(t, "id")),
					Node: name("node")}}})
			},
			"deregister": func(*rapid.T) { l.deregister(Deregistration{name("node"), maybe("service"), maybe("check")}) },
			"session": func(*rapid.T) {
				sessions++
				l.session(sessions, name("node"), BehaviorRelease, name("check"))
				l.key(Lock, name("key"), uuid(sessions))
			},
			"destroy": func(t *rapid.T) { l.apply(Command{DestroySession: uuid(rapid.IntRange(0, sessions).Draw(t, "n"))}) },
			"": func(t *rapid.T) {
				rebuilt := newLog()
				rebuilt.apply(Command{Restore: new(l.Backup(l.index, 1))})
				if got, want := secondaryRows(l.Store), secondaryRows(rebuilt.Store); !reflect.DeepEqual(got, want) {
					t.Fatalf("got %+v\nwant %+v", got, want)
				}
				if l.Fingerprint() != rebuilt.Fingerprint() {
					t.Fatal("the fingerprints differ")
				}
			},
		})
	})
}

func secondaryRows(s *Store) []any {
	return []any{
		s.keysBySession.under(""), s.sessionsByNode.under(""), s.sessionsByCheck.under(""), s.nodesByID.under(""),
		s.servicesByName.under(""), s.checksByService.under(""), s.checksByServiceName.under(""),
	}
}

func TestAnyKeySurvivesALogEntryAndASnapshotFile(t *testing.T) {
	for _, key := range []string{"plain", "é", "a\xff", escapeMark, escapeMark + "61"} {
		command := Command{Key: &KeyOp{Verb: Set, Key: key}, Txn: []Op{{KV: &KeyOp{Verb: Get, Key: key}}}}
		entry, _ := json.Marshal(command.Escaped())
		var decoded Command
		if err := json.Unmarshal(entry, &decoded); err != nil || !reflect.DeepEqual(decoded.Unescaped(), command) {
			t.Errorf("%q became %s: %v", key, entry, err)
		}
		l := newLog()
		l.key(Set, key, "")
		if backup, err := ParseBackup(l.Backup(l.index, 1).File()); err != nil || backup.Pairs[0].Key != key {
			t.Errorf("%q became %+v: %v", key, backup.Pairs, err)
		}
	}
}

// Allocation is a count, so unlike time it can be tested. Every scan of a table copies its rows.
func TestFourTimesTheRowsAllocateAboutFourTimesAsMuch(t *testing.T) {
	for name, job := range map[string]struct {
		add, remove func(l *log, i int, id string)
	}{
		"instances of one service": {
			func(l *log, _ int, id string) { l.register(id, named("web")) },
			func(l *log, _ int, id string) { l.deregister(Deregistration{Node: id}) },
		},
		"services of one node": {
			func(l *log, _ int, id string) { l.register("n", named(id), Check{CheckID: id, ServiceID: id}) },
			func(l *log, _ int, id string) { l.deregister(Deregistration{Node: "n", ServiceID: id}) },
		},
		"sessions of one node": {
			func(l *log, i int, id string) {
				l.register("n", nil, Check{CheckID: id, Status: Passing})
				l.session(i, "n", BehaviorDelete, id)
				l.key(Lock, id, uuid(i))
			},
			func(l *log, _ int, id string) { l.register("n", nil, Check{CheckID: id, Status: Critical}) },
		},
	} {
		cost := func(count int) float64 {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			l := newLog()
			for _, step := range []func(*log, int, string){job.add, job.remove} {
				for i := range count {
					step(l, i, fmt.Sprint("row", i))
				}
			}
			runtime.ReadMemStats(&after)
			return float64(after.TotalAlloc - before.TotalAlloc)
		}
		if ratio := cost(2000) / cost(500); ratio > 6 {
			t.Errorf("%s: %.1f times as much", name, ratio)
		}
	}
}
