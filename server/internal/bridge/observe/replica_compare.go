package observe

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	consul "github.com/hashicorp/consul/api"

	"raftarium/engine/trace"
	"raftarium/server/internal/bridge/board"
)

const maxReplicaKeys = 100_000

// compare holds that the replica has each source key that is not above the checkpoint, since no pass
// will copy those again. The checkpoint was read first, and the source is read last, so a key that
// changes meanwhile is above the checkpoint and cannot be mistaken for one that is stuck.
func (d *datacenter) compare(ctx context.Context, r *replica) (trace.Diagnosis, error) {
	found := trace.Diagnosis{Check: "replica", Cluster: d.name, Replica: r.route, Verdict: holds}
	copies, err := d.listAll(ctx, r.Destination)
	if err != nil {
		return found, err
	}
	originals, err := r.source.listAll(ctx, r.Source)
	if err != nil {
		return found, err
	}
	var due, pending, stuck, absent int
	for _, name := range slices.Sorted(maps.Keys(originals)) {
		original, duplicate := originals[name], copies[r.Destination+strings.TrimPrefix(name, r.Source)]
		if slices.ContainsFunc(d.options.Excludes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			continue
		}
		if original.ModifyIndex > r.LastReplicated {
			pending++
			continue
		}
		due++
		if duplicate == nil {
			absent++
		} else if bytes.Equal(duplicate.Value, original.Value) && duplicate.Flags == original.Flags {
			continue
		}
		stuck++
		if stuck <= maxDifferences {
			holdings := []trace.Holding{holdingOf(r.source.name, original), holdingOf(d.name, duplicate)}
			found.Keys = append(found.Keys, trace.Difference{Key: board.Display([]byte(name)), Holdings: holdings})
		}
	}
	switch {
	case stuck > 0:
		found.Verdict, found.More = broken, stuck-len(found.Keys)
		found.Text = fmt.Sprintf("%s differs from %s in %s that no later pass will mend, first %s", d.name, r.source.name, countKeys(stuck), brief(found.Keys[0].Key))
	case due == 0:
		found.Verdict = undecided
		found.Text = fmt.Sprintf("%s has no key under %s up to the checkpoint, %d, so there is nothing to compare", r.source.name, displayBriefly(r.Source), r.LastReplicated)
	default:
		found.Text = fmt.Sprintf("%s has the %s of %s up to the checkpoint, %d", d.name, countKeys(due), r.source.name, r.LastReplicated)
	}
	if pending > 0 {
		found.Text += fmt.Sprintf("; the checkpoint has yet to reach %s", countKeys(pending))
	}
	if extra := r.countExtra(copies, originals); extra > 0 {
		found.Text += fmt.Sprintf("; %s also holds %s that %s lacks, which is for the next pass to delete", d.name, countKeys(extra), r.source.name)
	}
	if absent > 0 && len(d.options.Excludes) == 0 {
		found.Text += "; if consul-replicate is told to exclude keys, give --replicate-exclude"
	}
	return found, nil
}

func (r *replica) countExtra(copies, originals map[string]*consul.KVPair) (extra int) {
	for name := range copies {
		if originals[r.Source+strings.TrimPrefix(name, r.Destination)] == nil {
			extra++
		}
	}
	return extra
}

// listAll reads every key under a prefix. It fails unless it is certain that none was left out.
func (d *datacenter) listAll(ctx context.Context, prefix string) (map[string]*consul.KVPair, error) {
	all := map[string]*consul.KVPair{}
	var hidden string
	err := d.ask(func(via route) error {
		kv := via.agent.client.KV()
		names, meta, err := kv.Keys(prefix, "", via.query(ctx))
		if err != nil {
			return err
		}
		if len(names) > maxReplicaKeys {
			return fmt.Errorf("it has over %d keys under the prefix, too many to compare", maxReplicaKeys)
		}
		hidden, err = d.hidden(ctx, via, prefix, meta)
		if err != nil || hidden != "" {
			return err
		}
		pairs, _, err := kv.List(prefix, via.query(ctx))
		for _, pair := range pairs {
			all[pair.Key] = pair
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", d.name, err)
	}
	if hidden != "" {
		return nil, errors.New(hidden)
	}
	return all, nil
}

func holdingOf(holder string, pair *consul.KVPair) trace.Holding {
	if pair == nil {
		return trace.Holding{Holder: holder, Absent: true}
	}
	holding := trace.Holding{Holder: holder, Value: board.Display(pair.Value), Revision: int64(pair.ModifyIndex)}
	if pair.Flags != 0 {
		holding.Value += fmt.Sprintf(" (flags %d)", pair.Flags)
	}
	return holding
}
