package observe

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"raftarium/engine/trace"
	"raftarium/server/internal/bridge/board"
)

const (
	// DefaultStatusDir is where consul-replicate keeps its checkpoints.
	DefaultStatusDir = "service/consul-replicate/statuses"

	// Consul walks a whole prefix to give its index, so the rest between reviews grows with the time that takes.
	replicasEvery = 2 * time.Second
	restPerGlance = 20
	maxReplicas   = 32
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
	source *datacenter // nil while it is not certain
	// route names it in the trace, and changes with its source.
	route string
	// compared is the checkpoint, the source's index and the destination's at the last comparison.
	compared   [3]uint64
	comparedAt time.Time
	glanceTook time.Duration
}

func (d *datacenter) followReplicas(ctx context.Context) {
	for wait := pollEvery; pause(ctx, wait); {
		d.checking.Lock()
		_ = d.review(ctx, false) // the servers' health already says why they cannot be read
		wait = replicasEvery
		for _, r := range d.replicas {
			wait = min(wait+restPerGlance*r.glanceTook, workTimeout)
		}
		d.checking.Unlock()
	}
	d.checking.Lock()
	defer d.checking.Unlock()
	for _, r := range d.replicas {
		d.dropRoute(r)
	}
	d.withdraw("replica", d.name, "")
}

// Diagnose checks the replicas in the datacenter. Consul has no hash of a server's store, so there is
// no agreement check, and a datacenter that holds no replica gets no verdict.
func (d *datacenter) Diagnose(ctx context.Context) (notes []string) {
	d.checking.Lock()
	defer d.checking.Unlock()
	err := d.review(ctx, true)
	if err == nil && len(d.replicas) > 0 {
		return nil
	}
	if len(d.replicas) == 0 && d.isSource() {
		return []string{d.name + " is a source, so it needs no verdict."}
	}
	if err == nil {
		err = d.checkpointsHidden(ctx)
	}
	if err == nil {
		return []string{fmt.Sprintf("%s holds no consul-replicate checkpoint under %s, so it has nothing to compare.", d.name, d.options.StatusDir)}
	}
	why := fmt.Errorf("the checkpoints cannot be read: %w", err)
	if len(d.replicas) == 0 {
		d.leaveUndecided(ctx, "", why, true)
	}
	for _, r := range d.replicas {
		d.leaveUndecided(ctx, r.route, why, true)
	}
	return nil
}

// leaveUndecided posts why there is no verdict. Unasked, it does not repeat itself.
func (d *datacenter) leaveUndecided(ctx context.Context, route string, why error, asked bool) {
	last, _ := board.Last[trace.Diagnosis](d.board, subjectOf("replica", d.name, route))
	if !errors.Is(ctx.Err(), context.Canceled) && (asked || last.Text != why.Error()) {
		d.conclude(trace.Diagnosis{Check: "replica", Cluster: d.name, Replica: route, Verdict: undecided, Text: why.Error()}, 0, nil)
	}
}

// review brings each replica's checkpoint up to date, and compares those that are due. The checking mutex is held.
func (d *datacenter) review(ctx context.Context, asked bool) error {
	saved, err := d.checkpoints(ctx)
	if err != nil {
		for _, r := range d.replicas {
			d.postLag(r, 0)
		}
		return err
	}
	if asked || len(saved) > 0 {
		d.withdraw("replica", d.name, "")
	}
	for key, r := range d.replicas {
		if now, still := saved[key]; !still || now.Source != r.Source || now.Destination != r.Destination {
			d.dropRoute(r)
			delete(d.replicas, key)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(saved)) {
		if d.replicas[key] == nil {
			d.replicas[key] = &replica{checkpoint: saved[key]}
			d.setSource(d.replicas[key], nil)
		}
		r := d.replicas[key]
		r.checkpoint = saved[key]
		err := d.reviewReplica(ctx, r, asked)
		// With no certain source the replica is not drawn, so the reason is given unasked.
		if err != nil && (asked || r.source == nil || d.options.CheckEvery > 0) {
			d.leaveUndecided(ctx, r.route, err, asked)
		}
	}
	return nil
}

func (d *datacenter) statusDir() string { return strings.TrimSuffix(d.options.StatusDir, "/") + "/" }

func (d *datacenter) checkpoints(ctx context.Context) (map[string]checkpoint, error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	saved := map[string]checkpoint{}
	return saved, d.ask(func(via route) error {
		names, _, err := via.agent.client.KV().Keys(d.statusDir(), "/", via.query(ctx))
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

// checkpointsHidden fails if the datacenter may hold checkpoints that the bridge cannot list.
func (d *datacenter) checkpointsHidden(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, workTimeout)
	defer cancel()
	_, err := d.listAll(ctx, d.statusDir())
	return err
}

func (d *datacenter) reviewReplica(ctx context.Context, r *replica, asked bool) error {
	ctx, cancel := context.WithTimeout(ctx, workTimeout)
	defer cancel()
	source, err := d.sourceOf(ctx, r)
	if source != r.source && (err == nil || errors.As(err, new(doubt))) {
		d.setSource(r, source)
	}
	var indexes [3]uint64
	if err == nil {
		began := time.Now()
		indexes[1], err = source.glance(ctx, r.Source)
		if err == nil {
			r.glanceTook = time.Since(began)
		}
	}
	d.postLag(r, indexes[1])
	if err != nil {
		r.compared = [3]uint64{}
		return err
	}
	if !asked {
		if every := d.options.CheckEvery; every == 0 || time.Since(r.comparedAt) < every {
			return nil
		}
		indexes[0] = r.LastReplicated
		indexes[2], err = d.glance(ctx, r.Destination)
		if err != nil {
			return err
		}
		r.comparedAt = time.Now()
		if indexes == r.compared {
			return nil
		}
	}
	found, err := d.compare(ctx, r)
	if err == nil {
		r.compared = indexes
		d.conclude(found, 0, nil)
	}
	return err
}

// setSource starts a replica's route afresh. What was found against another source no longer stands.
func (d *datacenter) setSource(r *replica, source *datacenter) {
	d.dropRoute(r)
	r.source, r.compared, r.comparedAt = source, [3]uint64{}, time.Time{}
	if source == nil {
		r.route = fmt.Sprintf("%s@?>%s@%s", r.Source, r.Destination, d.name)
		return
	}
	r.route = fmt.Sprintf("%s@%s>%s@%s", r.Source, source.name, r.Destination, d.name)
	d.mutex.Lock()
	source.copiedFrom = true
	d.mutex.Unlock()
	d.board.Post(r.route, trace.Replicator{
		Route: r.route, Program: "consul-replicate", Running: true, Excludes: d.options.Excludes,
		Source: source.name, SourcePrefix: r.Source, Destination: d.name, DestinationPrefix: r.Destination,
	})
}

func (d *datacenter) dropRoute(r *replica) {
	if r.route == "" {
		return
	}
	d.withdraw("replica", d.name, r.route)
	if process, posted := board.Last[trace.Replicator](d.board, r.route); posted {
		process.Running = false
		d.board.Post(r.route, process)
		d.board.Forget(r.route)
	}
}

// postLag posts a replica's checkpoint, against its source's index or 0 if that is unknown.
func (d *datacenter) postLag(r *replica, source uint64) {
	if r.source == nil {
		return
	}
	if before, _ := board.Last[trace.Checkpoint](d.board, r.route); before.Index != r.LastReplicated {
		pass := d.board.NextID()
		d.board.Post(r.route, trace.Pass{ID: pass, Route: r.route, Index: r.LastReplicated, Checkpoint: before.Index})
		d.board.Post(r.route, trace.Checkpoint{Pass: pass, Saved: true, Index: r.LastReplicated})
	}
	d.board.Post(r.route, trace.Lag{Route: r.route, Checkpoint: r.LastReplicated, Source: source})
}

// glance gives the index of a prefix, without sending all the keys below it.
func (d *datacenter) glance(ctx context.Context, prefix string) (index uint64, err error) {
	ctx, cancel := context.WithTimeout(ctx, blockFor)
	defer cancel()
	err = d.ask(func(via route) error {
		_, meta, err := via.agent.client.KV().Keys(prefix, "/", via.query(ctx))
		if err == nil {
			index = meta.LastIndex
		}
		return err
	})
	if err != nil {
		return 0, fmt.Errorf("%s cannot be read: %w", d.name, err)
	}
	return index, nil
}

func displayBriefly(key string) string { return brief(board.Display([]byte(key))) }
