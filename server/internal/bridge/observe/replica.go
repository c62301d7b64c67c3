package observe

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	consul "github.com/hashicorp/consul/api"

	"raftarium/engine/trace"
	"raftarium/server/internal/bridge/board"
)

const (
	// DefaultStatusDir is where consul-replicate keeps its checkpoints.
	DefaultStatusDir = "service/consul-replicate/statuses"

	replicasEvery = 2 * time.Second
	// A replica is compared unasked when either side has changed, but no more often than this.
	compareEvery   = 30 * time.Second
	maxReplicas    = 32
	maxReplicaKeys = 100_000
)

// checkpoint is the value of a status key. It does not name the source's datacenter.
type checkpoint struct {
	LastReplicated      uint64
	Source, Destination string
}

// replica is a prefix that consul-replicate copies into a datacenter. The datacenter's checking
// mutex guards it.
type replica struct {
	checkpoint
	source  *datacenter // nil while it cannot be told
	process trace.Replicator
	// compared is the checkpoint, the source's index and the destination's at the last comparison.
	compared   [3]uint64
	comparedAt time.Time
}

func (d *datacenter) followReplicas(ctx context.Context) {
	for wait := pollEvery; pause(ctx, wait); wait = replicasEvery {
		_, _ = d.review(ctx, false) // the target's problem already says why it cannot be read
	}
}

// Diagnose checks the replicas in the datacenter. Consul has no hash of a server's store, so there is no agreement check.
func (d *datacenter) Diagnose(ctx context.Context) {
	none := trace.Diagnosis{Check: "replica", Cluster: d.name, Verdict: undecided}
	if count, err := d.review(ctx, true); err != nil {
		none.Text = "the checkpoints cannot be read: " + err.Error()
	} else if count == 0 {
		none.Text = fmt.Sprintf("%s holds no consul-replicate checkpoint under %s", d.name, d.options.StatusDir)
	}
	if none.Text != "" && ctx.Err() == nil {
		d.conclude(none, 0, nil)
	}
}

// review brings each replica's checkpoint up to date, and compares those that are due.
func (d *datacenter) review(ctx context.Context, asked bool) (count int, err error) {
	d.checking.Lock()
	defer d.checking.Unlock()
	ctx, cancel := context.WithTimeout(ctx, workTimeout)
	defer cancel()
	saved, err := d.checkpoints(ctx)
	if err != nil {
		return 0, err
	}
	for key, r := range d.replicas {
		if _, still := saved[key]; !still {
			if r.process.Running = false; r.source != nil {
				d.board.Post(r.process.Route, r.process)
				d.board.Forget(r.process.Route)
			}
			delete(d.replicas, key)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(saved)) {
		if d.replicas[key] == nil {
			d.replicas[key] = &replica{checkpoint: saved[key]}
		}
		r := d.replicas[key]
		if err := d.reviewReplica(ctx, r, saved[key], asked); err != nil && asked {
			d.conclude(trace.Diagnosis{Check: "replica", Cluster: d.name, Replica: r.process.Route, Verdict: undecided, Text: err.Error()}, 0, nil)
		}
	}
	return len(saved), nil
}

func (d *datacenter) checkpoints(ctx context.Context) (map[string]checkpoint, error) {
	saved := map[string]checkpoint{}
	return saved, d.ask(func(via route) error {
		names, _, err := via.agent.client.KV().Keys(strings.TrimSuffix(d.options.StatusDir, "/")+"/", "/", via.query(ctx))
		if err != nil {
			return err
		}
		pairs, err := readPairs(ctx, via, names[:min(len(names), maxReplicas)], firstBytes)
		for _, pair := range pairs {
			var c checkpoint
			if json.Unmarshal(pair.Value, &c) == nil && c.LastReplicated > 0 {
				saved[pair.Key] = c
			}
		}
		return err
	})
}

func (d *datacenter) reviewReplica(ctx context.Context, r *replica, now checkpoint, asked bool) error {
	before := r.LastReplicated
	r.checkpoint = now
	if r.source == nil {
		if err := d.introduce(ctx, r); err != nil {
			return err
		}
	}
	route := r.process.Route
	_, source, err := r.source.glance(ctx, r.Source)
	if err != nil {
		return err
	}
	if _, known := board.Last[trace.Checkpoint](d.board, route); !known || before != now.LastReplicated {
		pass := d.board.NextID()
		d.board.Post(route, trace.Pass{ID: pass, Route: route, Member: r.process.Member, Index: now.LastReplicated, Checkpoint: before})
		d.board.Post(route, trace.Checkpoint{Pass: pass, Saved: true, Index: now.LastReplicated})
	}
	d.board.Post(route, trace.Lag{Route: route, Checkpoint: now.LastReplicated, Source: source})
	_, destination, err := d.glance(ctx, r.Destination)
	if err != nil {
		return err
	}
	indexes := [3]uint64{now.LastReplicated, source, destination}
	if !asked && (d.options.CheckEvery == 0 || indexes == r.compared || time.Since(r.comparedAt) < compareEvery) {
		return nil
	}
	r.compared, r.comparedAt = indexes, time.Now()
	found, err := d.compare(ctx, r)
	if err == nil {
		d.conclude(found, 0, nil)
	}
	return err
}

// glance says whether a prefix has keys, and gives its index, without listing all below it.
func (d *datacenter) glance(ctx context.Context, prefix string) (filled bool, index uint64, err error) {
	err = d.ask(func(via route) error {
		names, meta, err := via.agent.client.KV().Keys(prefix, "/", via.query(ctx))
		if err == nil {
			filled, index = len(names) > 0, meta.LastIndex
		}
		return err
	})
	return filled, index, err
}

// introduce works out a replica's source: the one other datacenter that has keys under the prefix
// and is not itself a copy of them.
func (d *datacenter) introduce(ctx context.Context, r *replica) error {
	d.mutex.Lock()
	others := slices.DeleteFunc(slices.Clone(d.datacenters), func(other *datacenter) bool { return other == d })
	d.mutex.Unlock()
	var sources []*datacenter
	for _, other := range others {
		filled, _, err := other.glance(ctx, r.Source)
		if err != nil {
			return err
		}
		saved, err := other.checkpoints(ctx)
		if err != nil {
			return err
		}
		copied := slices.ContainsFunc(slices.Collect(maps.Values(saved)), func(c checkpoint) bool { return c.Destination == r.Source })
		if filled && !copied {
			sources = append(sources, other)
		}
	}
	roster, _ := board.Last[trace.Cluster](d.board, d.name)
	if len(sources) != 1 || len(roster.Members) == 0 {
		return fmt.Errorf("the checkpoint for %s does not name its source, and %d other datacenters could be it", board.Display([]byte(r.Source)), len(sources))
	}
	r.source = sources[0]
	r.process = trace.Replicator{
		Route:   fmt.Sprintf("%s@%s>%s@%s", r.Source, r.source.name, r.Destination, d.name),
		Program: "consul-replicate", Running: true, Member: roster.Members[0], Excludes: d.options.Excludes,
		Source: r.source.name, SourcePrefix: r.Source, Destination: d.name, DestinationPrefix: r.Destination,
	}
	d.board.Post(r.process.Route, r.process)
	return nil
}

// compare holds that the replica has each source key that is not above the checkpoint, since no pass
// will copy those again. The checkpoint was read first, and the source is read last, so a key that
// changes meanwhile is above the checkpoint and cannot be mistaken for one that is stuck.
func (d *datacenter) compare(ctx context.Context, r *replica) (trace.Diagnosis, error) {
	found := trace.Diagnosis{Check: "replica", Cluster: d.name, Replica: r.process.Route, Verdict: holds}
	copies, err := d.listAll(ctx, r.Destination)
	if err != nil {
		return found, err
	}
	originals, err := r.source.listAll(ctx, r.Source)
	if err != nil {
		return found, err
	}
	var due, stuck int
	for _, name := range slices.Sorted(maps.Keys(originals)) {
		original, duplicate := originals[name], copies[r.Destination+strings.TrimPrefix(name, r.Source)]
		excluded := slices.ContainsFunc(d.options.Excludes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
		if excluded || original.ModifyIndex > r.LastReplicated {
			continue
		}
		if due++; duplicate != nil && bytes.Equal(duplicate.Value, original.Value) {
			continue
		}
		if stuck++; stuck <= maxDifferences {
			holdings := []trace.Holding{holdingOf(r.source.name, original), holdingOf(d.name, duplicate)}
			found.Keys = append(found.Keys, trace.Difference{Key: board.Display([]byte(name)), Holdings: holdings})
		}
	}
	found.Text = fmt.Sprintf("%s has the %s of %s up to the checkpoint, %d", d.name, countKeys(due), r.source.name, r.LastReplicated)
	if stuck > 0 {
		found.Verdict, found.More = broken, stuck-len(found.Keys)
		found.Text = fmt.Sprintf("%s differs from %s in %s that no later pass will mend, first %s", d.name, r.source.name, countKeys(stuck), brief(found.Keys[0].Key))
	}
	return found, nil
}

func (d *datacenter) listAll(ctx context.Context, prefix string) (map[string]*consul.KVPair, error) {
	all := map[string]*consul.KVPair{}
	return all, d.ask(func(via route) error {
		kv := via.agent.client.KV()
		if names, _, err := kv.Keys(prefix, "", via.query(ctx)); err != nil {
			return err
		} else if len(names) > maxReplicaKeys {
			return fmt.Errorf("%s has over %d keys under the prefix, too many to compare", d.name, maxReplicaKeys)
		}
		pairs, _, err := kv.List(prefix, via.query(ctx))
		for _, pair := range pairs {
			all[pair.Key] = pair
		}
		return err
	})
}

func holdingOf(holder string, pair *consul.KVPair) trace.Holding {
	if pair == nil {
		return trace.Holding{Holder: holder, Absent: true}
	}
	return trace.Holding{Holder: holder, Value: board.Display(pair.Value), Revision: int64(pair.ModifyIndex)}
}
