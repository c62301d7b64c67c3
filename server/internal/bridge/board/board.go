// Package board holds all that is known of the real clusters, and feeds it to pages as a trace.
// Observers post to it and never wait for a page.
package board

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"

	"raftarium/engine/trace"
	"raftarium/server/wire"
)

// Board is safe for concurrent use. Its zero value is empty.
type Board struct {
	// OnProblem, if set, hears of each change in a target's problem.
	OnProblem func(wire.Target)

	mutex   sync.Mutex
	facts   []*fact // in the order of their first posting
	indexed map[subject]*fact
	stores  map[string]*store
	targets []wire.Target
	owners  map[string]string // of each name
	ids     int
	feeds   map[*Feed]bool
}

// subject is what an event is about. A later event on the same subject replaces it.
type subject struct {
	kind reflect.Type
	name string
}

type fact struct {
	subject
	event trace.Event
	body  trace.Encoded
}

type store struct {
	summary trace.Store
	keys    map[string]trace.Key
}

// Post replaces the last event of the same type about name, unless it says the same.
func (b *Board) Post(name string, event trace.Event) { b.post(name, event, false) }

// Announce is Post for an event that is news even when it says the same.
func (b *Board) Announce(name string, event trace.Event) { b.post(name, event, true) }

func (b *Board) post(name string, event trace.Event, always bool) {
	about, body := subject{reflect.TypeOf(event), name}, trace.Encode(event)
	b.mutex.Lock()
	defer b.mutex.Unlock()
	known := b.indexed[about]
	if known == nil {
		known = &fact{subject: about}
		if b.indexed == nil {
			b.indexed = map[subject]*fact{}
		}
		b.indexed[about], b.facts = known, append(b.facts, known)
	}
	if always || known.body != body {
		known.event, known.body = event, body
		b.broadcast(body)
	}
}

// Last returns the event of a type that was last posted about name.
func Last[E trace.Event](b *Board, name string) (event E, found bool) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if known := b.indexed[subject{reflect.TypeFor[E](), name}]; known != nil {
		event, found = known.event.(E)
	}
	return event, found
}

// Forget drops all that was posted about name, so that members who come and go do not pile up.
func (b *Board) Forget(name string) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	delete(b.stores, name)
	maps.DeleteFunc(b.indexed, func(about subject, _ *fact) bool { return about.name == name })
	b.facts = slices.DeleteFunc(b.facts, func(f *fact) bool { return f.name == name })
}

// Load replaces a member's keys.
func (b *Board) Load(member string, summary trace.Store, keys []trace.Key) {
	loaded := &store{summary, map[string]trace.Key{}}
	for _, key := range keys {
		loaded.keys[key.Key] = key
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if old := b.stores[member]; old != nil && old.summary.Revision == summary.Revision && maps.Equal(old.keys, loaded.keys) {
		return
	}
	if b.stores == nil {
		b.stores = map[string]*store{}
	}
	b.stores[member] = loaded
	b.broadcast(trace.Encode(trace.Keys{Member: member, Store: summary, Keys: keys}))
}

// Change moves a loaded store on to a revision.
func (b *Board) Change(member string, revision int64, changes []trace.Key) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	held := b.stores[member]
	if held == nil || held.summary.Revision == revision && len(changes) == 0 {
		return
	}
	held.summary.Revision, held.summary.Hash = revision, 0
	for _, change := range changes {
		held.keys[change.Key] = change
		if change.Deleted {
			delete(held.keys, change.Key)
		}
	}
	b.broadcast(trace.Encode(trace.Applied{Member: member, Store: held.summary, Changes: changes}))
}

// Hashed adds a hash to a store, if it is still at the revision that was hashed.
func (b *Board) Hashed(member string, summary trace.Store) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if held := b.stores[member]; held != nil && held.summary.Revision == summary.Revision && held.summary != summary {
		held.summary = summary
		b.broadcast(trace.Encode(trace.Applied{Member: member, Store: summary}))
	}
}

// Name gives an owner the name that it wants, or a numbered one if that is another's. The trace
// needs names to be unique across clusters, and real ones need not be.
func (b *Board) Name(owner, wanted string) string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.owners == nil {
		b.owners = map[string]string{}
	}
	wanted = Display([]byte(wanted))
	name := wanted
	for number := 2; cmp.Or(b.owners[name], owner) != owner; number++ {
		name = fmt.Sprintf("%s-%d", wanted, number)
	}
	b.owners[name] = owner
	return name
}

// Release forgets a name and frees it. An owner that had to take a numbered one then gets it.
func (b *Board) Release(name string) {
	b.Forget(name)
	b.mutex.Lock()
	defer b.mutex.Unlock()
	delete(b.owners, name)
}

// NextID numbers findings and passes.
func (b *Board) NextID() int {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.ids++
	return b.ids
}

// Standing is how a target is doing. Its fields are those of wire.Target.
type Standing struct {
	Clusters, Notes []string
	Problem         string
}

// AddTarget lists a target, and returns the function that says how it is doing.
func (b *Board) AddTarget(product, address string) (report func(Standing)) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	at := len(b.targets)
	b.targets = append(b.targets, wire.Target{Product: product, Address: address})
	return func(now Standing) {
		target := wire.Target{Product: product, Address: address, Clusters: now.Clusters, Problem: now.Problem, Notes: now.Notes}
		b.mutex.Lock()
		old := b.targets[at]
		b.targets[at] = target
		if !reflect.DeepEqual(old, target) {
			for feed := range b.feeds {
				feed.targetsSent = false
				feed.wake()
			}
		}
		b.mutex.Unlock()
		if old.Problem != now.Problem && b.OnProblem != nil {
			b.OnProblem(target)
		}
	}
}

// state returns the events that rebuild the present: clusters, then their members, then the rest.
func (b *Board) state() []trace.Encoded {
	var clusters, members, stores, rest []trace.Encoded
	for _, f := range b.facts {
		switch f.event.(type) {
		case trace.Cluster:
			clusters = append(clusters, f.body)
		case trace.Member:
			members = append(members, f.body)
		default:
			rest = append(rest, f.body)
		}
	}
	for _, member := range slices.Sorted(maps.Keys(b.stores)) {
		held := b.stores[member]
		keys := slices.SortedFunc(maps.Values(held.keys), func(x, y trace.Key) int { return cmp.Compare(x.Key, y.Key) })
		stores = append(stores, trace.Encode(trace.Keys{Member: member, Store: held.summary, Keys: keys}))
	}
	return slices.Concat(clusters, members, stores, rest)
}
