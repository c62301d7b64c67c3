package observe

import (
	"context"
	"fmt"
	"slices"
	"time"

	consul "github.com/hashicorp/consul/api"

	"raftarium/engine/trace"
	"raftarium/server/internal/bridge/board"
)

const (
	// A transaction takes this many operations.
	txnSize  = 64
	blockFor = 10 * time.Second
	// Consul can only list all keys, so a watch rests for at least this long between listings, and
	// for longer the more keys there are.
	restAtLeast = 250 * time.Millisecond
	restPerKey  = 50 * time.Microsecond
)

// readable maps members to the routes that give their keys: a dialled server's own, and the leader's
// through any agent. The mutex is held.
func (d *datacenter) readable() map[string]route {
	routes := map[string]route{}
	for _, server := range d.roster() {
		if a := d.agentOf(server.Node); a != nil && a.up {
			routes[d.nameOf(server.Node)] = route{agent: a, datacenter: d.id, stale: true}
		} else if via, err := d.route(); a == nil && err == nil && server.Leader && d.problem == "" {
			routes[d.nameOf(server.Node)] = via
		}
	}
	return routes
}

// keyWatches are the watches on one datacenter's servers.
type keyWatches struct {
	*datacenter
	running map[string]*keyWatch
}

type keyWatch struct {
	via  route
	stop func()
}

// keep starts and stops watches until they are the wanted ones.
func (w *keyWatches) keep(ctx context.Context, wanted map[string]route) {
	for member, watch := range w.running {
		if watch.via != wanted[member] {
			watch.stop()
			delete(w.running, member)
			if _, listed := board.Last[trace.Member](w.board, member); listed {
				w.postDoubt(member, "its keys cannot be read now")
			}
		}
	}
	for member, via := range wanted {
		if w.running[member] == nil {
			own, cancel := context.WithCancel(ctx)
			done := make(chan struct{})
			w.running[member] = &keyWatch{via, func() { cancel(); <-done }}
			w.work.Go(func() {
				defer close(done)
				w.watch(own, member, via)
			})
		}
	}
}

func (w *keyWatches) watch(ctx context.Context, member string, via route) {
	window := &consulWindow{datacenter: w.datacenter, member: member, via: via}
	report := func(problem string) {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		if via.agent.home() == w.datacenter { // another datacenter's failure is not the agent's
			via.agent.keysProblem = problem
		}
	}
	defer report("")
	for rest := time.Duration(0); pause(ctx, rest); {
		err, problem := window.refresh(ctx), ""
		rest = max(restAtLeast, time.Duration(len(window.names))*restPerKey)
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			problem, rest, window.index = "its keys cannot be read: "+w.explain(via.agent.address, err), max(rest, retryEvery), 0
			w.postDoubt(member, problem)
		}
		report(problem)
	}
}

// consulWindow is the part of a server's store that is on the board.
type consulWindow struct {
	*datacenter
	member string
	via    route
	index  uint64   // of the last listing, or 0 to load afresh
	names  []string // all that were in it, sorted
	held   map[string]trace.Key
	// doubt says why the listings may lack keys.
	doubt string
}

// refresh waits for a change, and posts it.
func (w *consulWindow) refresh(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, blockFor+workTimeout)
	defer cancel()
	query := w.via.query(ctx)
	query.WaitIndex, query.WaitTime = w.index, blockFor
	names, meta, err := w.via.agent.client.KV().Keys("", "", query)
	if err != nil || meta.LastIndex == w.index {
		return err
	}
	slices.Sort(names)
	afresh := w.index == 0 || meta.LastIndex < w.index // a restore can lower the index
	if afresh || meta.ResultsFilteredByACLs {
		w.doubt, err = w.hidden(ctx, w.via, "", meta)
		if err != nil {
			w.doubt = "it is not known whether ACLs hide keys: " + w.explain(w.via.agent.address, err)
		}
	}
	pairs, err := readPairs(ctx, w.via, w.choose(names, afresh), firstBytes)
	if err != nil {
		return err
	}
	var changes []trace.Key
	held := map[string]trace.Key{}
	for _, pair := range pairs {
		key := trace.Key{Key: board.Display([]byte(pair.Key)), Value: board.Display(pair.Value), Revision: int64(pair.ModifyIndex)}
		held[pair.Key] = key
		if afresh || w.held[pair.Key] != key {
			changes = append(changes, key)
		}
	}
	for _, name := range w.names {
		if old, was := w.held[name]; was && !afresh && held[name] == (trace.Key{}) {
			if _, listed := slices.BinarySearch(names, name); listed { // it no longer fits, or went just now
				w.index, w.names = 0, names
				return nil
			}
			changes = append(changes, trace.Key{Key: old.Key, Revision: int64(meta.LastIndex), Deleted: true})
		}
	}
	w.index, w.names, w.held = meta.LastIndex, names, held
	if afresh {
		w.board.Load(w.member, trace.Store{Revision: int64(w.index)}, changes)
	} else {
		w.board.Change(w.member, int64(w.index), changes)
	}
	w.board.Post(w.member, trace.Coverage{Member: w.member, LeftOut: int64(len(names) - len(held)), Hidden: w.doubt})
	return nil
}

// choose picks the keys to read: those already shown, then new ones, then the first of the rest.
func (w *consulWindow) choose(names []string, afresh bool) []string {
	if afresh {
		return names[:min(len(names), firstKeys)]
	}
	var shown, added, rest []string
	for _, name := range names {
		if _, held := w.held[name]; held {
			shown = append(shown, name)
		} else if _, old := slices.BinarySearch(w.names, name); !old {
			added = append(added, name)
		} else if len(rest) < firstKeys {
			rest = append(rest, name)
		}
	}
	chosen := append(shown, added[:min(len(added), MaxKeys-len(shown))]...) //nolint:gocritic // shown is not used again.
	return append(chosen, rest[:min(len(rest), max(firstKeys-len(chosen), 0))]...)
}

// readPairs reads named keys in order, until it has maxBytes. It passes over any that have gone.
func readPairs(ctx context.Context, via route, names []string, maxBytes int) ([]*consul.KVPair, error) {
	var pairs []*consul.KVPair
	for batch := range slices.Chunk(names, txnSize) {
		read, err := readBatch(ctx, via, batch)
		if err != nil {
			return nil, err
		}
		for _, pair := range read {
			maxBytes -= len(pair.Key) + len(pair.Value)
			if maxBytes < 0 {
				return pairs, nil
			}
			pairs = append(pairs, pair)
		}
	}
	return pairs, nil
}

// readBatch tries one transaction of reads, which adds nothing to the log. That fails if a key has gone.
func readBatch(ctx context.Context, via route, names []string) (pairs []*consul.KVPair, err error) {
	var gets consul.KVTxnOps
	for _, name := range names {
		gets = append(gets, &consul.KVTxnOp{Verb: consul.KVGet, Key: name})
	}
	kv := via.agent.client.KV()
	if ok, response, _, err := kv.Txn(gets, via.query(ctx)); err == nil && ok {
		return response.Results, nil
	}
	for _, name := range names {
		pair, _, err := kv.Get(name, via.query(ctx))
		if err != nil {
			return nil, err
		}
		if pair != nil && pair.Key == name {
			pairs = append(pairs, pair)
		}
	}
	return pairs, nil
}

// Copy reads from the leader.
func (d *datacenter) Copy(ctx context.Context, prefix string, maxKeys, maxBytes int) (Copy, error) {
	result := Copy{Name: d.name, Product: "consul", Prefix: prefix}
	d.mutex.Lock()
	for _, server := range d.roster() {
		name := d.nameOf(server.Node)
		if server.Voter {
			result.Voters = append(result.Voters, name)
		} else {
			result.Learners = append(result.Learners, name)
		}
		if process, _ := board.Last[trace.Member](d.board, name); result.Version == "" || server.Leader && process.Version != "" {
			result.Version = process.Version
		}
	}
	d.mutex.Unlock()
	ctx, cancel := context.WithTimeout(ctx, workTimeout)
	defer cancel()
	err := d.ask(func(via route) error {
		names, meta, err := via.agent.client.KV().Keys(prefix, "", via.query(ctx))
		if err != nil {
			return err
		}
		result.Hidden, err = d.hidden(ctx, via, prefix, meta)
		if err != nil {
			return err
		}
		pairs, err := readPairs(ctx, via, names[:min(len(names), maxKeys)], maxBytes)
		for _, pair := range pairs {
			result.Pairs = append(result.Pairs, Pair{[]byte(pair.Key), pair.Value, pair.Flags})
		}
		result.LeftOut = int64(len(names) - len(pairs))
		return err
	})
	if err != nil {
		return result, fmt.Errorf("%s: %w", d.name, err)
	}
	return result, nil
}
