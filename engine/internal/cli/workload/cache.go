package workload

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/record"
	"raftarium/engine/internal/rpcerr"
	"raftarium/engine/internal/sim"
)

const listTimeout = 5 * time.Second

// Cache is a copy of the keys under a prefix. It lists them once and then trusts a watch, as
// Kubernetes does. It lists them again only when told that the watch cannot go on.
type Cache struct {
	Target
	// From, if set, is the revision from which it first watches, in place of a listing.
	From int64
	// ProgressEvery, if set, is how often it asks for a progress notice.
	ProgressEvery time.Duration

	env      *Environment
	span     mvcc.Span
	values   map[mvcc.Bytes]mvcc.Bytes
	revision int64 // of its listing, or of the last change or progress notice that it was told
	listings int
}

// Cache makes one that is empty until it runs.
func (e *Environment) Cache(target Target, prefix string) *Cache {
	return &Cache{Target: target, env: e, span: mvcc.Prefix(mvcc.Bytes(prefix)), values: map[mvcc.Bytes]mvcc.Bytes{}}
}

// Summary implements Program.
func (c *Cache) Summary() string {
	keys, listings := record.Count(len(c.values), "key"), record.Count(c.listings, "listing")
	return fmt.Sprintf("%s at revision %d, after %s", keys, c.revision, listings)
}

// Run implements Program. It never ends by itself.
func (c *Cache) Run(task *sim.Task) error {
	etcd, err := c.env.DialEtcd(task, c.Name, c.etcdConfig())
	if err != nil {
		c.noteDenial(err)
		return err
	}
	for from := c.From; ; from = 0 {
		err := c.follow(task, etcd, from)
		c.noteDenial(err)
		if !errors.Is(err, rpcerr.ErrCompacted) {
			task.Sleep(retryPause)
		}
	}
}

// follow watches from a revision, or with 0 from a new listing, until the watch ends.
func (c *Cache) follow(task *sim.Task, etcd client.Etcd, from int64) error {
	if from == 0 {
		values, revision, err := c.list(task, etcd)
		if err != nil {
			return err
		}
		c.values, c.revision, from = values, revision, revision+1
		c.listings++
	}
	return etcd.Watch(client.Watch{Span: c.span, Revision: from, ProgressEvery: c.ProgressEvery}, c.update)
}

func (c *Cache) list(task *sim.Task, etcd client.Etcd) (values map[mvcc.Bytes]mvcc.Bytes, revision int64, err error) {
	header, listed, err := etcd.Do(task.Now()+listTimeout, mvcc.Op{Range: &mvcc.Range{Span: c.span}})
	values = map[mvcc.Bytes]mvcc.Bytes{}
	for _, kv := range listed.KVs {
		values[kv.Key] = kv.Value
	}
	return values, header.Revision, err
}

func (c *Cache) update(response client.WatchResponse) bool {
	if response.IsProgress() {
		c.revision = response.Header.Revision
	}
	for _, change := range response.Changes {
		c.revision = change.ModRevision
		if change.Deleted {
			delete(c.values, change.Key)
		} else {
			c.values[change.Key] = change.Value
		}
	}
	return true
}

func display(b mvcc.Bytes) string { return record.Display(string(b)) }

// Lines shows each key with its value, in order.
func (c *Cache) Lines() (lines []string) {
	for _, key := range slices.Sorted(maps.Keys(c.values)) {
		lines = append(lines, display(key)+" = "+display(c.values[key]))
	}
	return lines
}

// Differences reads the store on a task of the caller's, and has a line for each key that differs.
func (c *Cache) Differences(task *sim.Task) (lines []string, err error) {
	etcd, err := c.env.DialEtcd(task, "sim", c.etcdConfig())
	if err != nil {
		return nil, err
	}
	stored, _, err := c.list(task, etcd)
	if err != nil {
		return nil, fmt.Errorf("cannot read the store: %w", err)
	}
	show := func(values map[mvcc.Bytes]mvcc.Bytes, key mvcc.Bytes) string {
		if value, ok := values[key]; ok {
			return display(value)
		}
		return "no such key"
	}
	all := maps.Clone(stored)
	maps.Copy(all, c.values)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		value, isCached := c.values[key]
		if current, isStored := stored[key]; value != current || isCached != isStored {
			const format = "%s: the cache has %s, the store has %s"
			lines = append(lines, fmt.Sprintf(format, display(key), show(c.values, key), show(stored, key)))
		}
	}
	return lines, nil
}
