// Package session is what etcd's concurrency package builds on a lease: the queue behind locks and elections.
package session

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/record"
	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

// Contender is a client that wants a lock. It queues with a key under the lock's name, on a lease
// that it keeps alive. The oldest key holds.
type Contender struct {
	Task *sim.Task
	// Dial gives each of its tasks a connection.
	Dial func(*sim.Task) (client.Etcd, error)
	Bus  *record.Bus
	// Client is its name in the trace, and Value that of its key.
	Client, Lock, Value string
	TTL                 int64
	// Timeout is how long it tries to give the lock up.
	Timeout time.Duration
}

// Turn is a contender's place in the queue.
type Turn struct {
	Etcd client.Etcd
	Key  mvcc.Bytes
	// Created is the key's first revision. Each holder's is higher than the last, so it can fence.
	Created int64
	// Header is that of the read which granted the lock. Own is the key, if that read fetched it.
	Header client.Header
	Own    mvcc.Result
	// Keeper renews the lease. It ends when the lease is given up for lost.
	Keeper *sim.Task
	lease  int64
}

// Contend joins the queue, runs hold once it is first, and then leaves the queue.
func (c Contender) Contend(hold func(*Turn) error) error {
	etcd, err := c.Dial(c.Task)
	if err != nil {
		return err
	}
	lease, err := etcd.Grant(sim.Forever, 0, c.TTL)
	if err != nil {
		return err
	}
	t := &Turn{Etcd: etcd, Key: mvcc.Bytes(fmt.Sprintf("%s/%x", c.Lock, lease.ID)), lease: lease.ID}
	t.Keeper = c.background(func(task *sim.Task, etcd client.Etcd) {
		// The holder learns that the lease is lost from the end of this task.
		_ = client.KeepAlive(task, etcd, lease.ID, func(client.Lease) error { return nil })
	})
	t.Keeper.OnDone(c.Task.Wake)
	defer t.Keeper.Kill()
	// Ctrl-C and SIGTERM give the lock up. SIGKILL leaves it to the lease.
	defer func() {
		if c.Task.Killed() && !c.Task.Forced {
			c.background(func(task *sim.Task, etcd client.Etcd) { c.unlock(task, etcd, t.Key) })
		}
	}()

	held, err := c.queueAndHold(t, hold)
	if held && !t.Keeper.Done() {
		c.unlock(c.Task, etcd, t.Key)
	}
	return err
}

// unlock deletes the contender's key. If that fails, the end of the lease deletes it.
func (c Contender) unlock(task *sim.Task, etcd client.Etcd, key mvcc.Bytes) {
	deadline := task.Now() + min(c.Timeout, sim.Forever)
	_, _, _ = etcd.Do(deadline, mvcc.Op{Delete: &mvcc.Delete{Span: mvcc.Span{Key: key}}})
}

func (c Contender) queueAndHold(t *Turn, hold func(*Turn) error) (held bool, err error) {
	c.report(t, "waiting")
	defer c.report(t, "left")
	if err := c.waitForTurn(t); err != nil {
		return false, err
	}
	// The wait only shows that no older key is left. The contender's own key may have gone too.
	if t.Etcd.RechecksLocks() {
		t.Header, t.Own, err = t.Etcd.Do(sim.Forever, t.ReadOwn())
		if err != nil {
			return false, err
		}
		if len(t.Own.KVs) == 0 {
			return false, errors.New("mutex: session is expired")
		}
	}
	c.report(t, "holding")
	return true, hold(t)
}

// ReadOwn is the request for the contender's key.
func (t *Turn) ReadOwn() mvcc.Op { return mvcc.Op{Range: &mvcc.Range{Span: mvcc.Span{Key: t.Key}}} }

// waitForTurn puts the key, then watches the newest older key until none is left.
func (c Contender) waitForTurn(t *Turn) (err error) {
	t.Header, _, err = t.Etcd.Do(sim.Forever, mvcc.Op{Txn: &mvcc.Txn{
		If:   []mvcc.Compare{{Span: mvcc.Span{Key: t.Key}, Field: mvcc.FieldCreate, Operator: "="}},
		Then: []mvcc.Op{{Put: &mvcc.Put{Key: t.Key, Value: mvcc.Bytes(c.Value), Lease: t.lease}}},
	}})
	t.Created = t.Header.Revision
	newestOlder := mvcc.Op{Range: &mvcc.Range{
		Span: mvcc.Prefix(mvcc.Bytes(c.Lock + "/")), MaxCreate: t.Created - 1,
		SortBy: mvcc.FieldCreate, Order: mvcc.Descending, Limit: 1,
	}}
	for err == nil {
		var ahead mvcc.Result
		t.Header, ahead, err = t.Etcd.Do(sim.Forever, newestOlder)
		if err != nil || len(ahead.KVs) == 0 {
			break
		}
		err = awaitDeletion(t.Etcd, ahead.KVs[0].Key, t.Header.Revision)
	}
	return err
}

func awaitDeletion(etcd client.Etcd, key mvcc.Bytes, from int64) error {
	watch := client.Watch{Span: mvcc.Span{Key: key}, Revision: from}
	return etcd.Watch(watch, func(response client.WatchResponse) bool {
		return !slices.ContainsFunc(response.Changes, func(change mvcc.Change) bool { return change.Deleted })
	})
}

// background runs body on a task and a connection of its own.
func (c Contender) background(body func(*sim.Task, client.Etcd)) *sim.Task {
	return c.Task.Go(func(task *sim.Task) {
		if etcd, err := c.Dial(task); err == nil {
			body(task, etcd)
		}
	})
}

func (c Contender) report(t *Turn, state string) {
	_, cluster := t.Etcd.Place()
	c.Bus.Emit(trace.Lock{
		Cluster: cluster, Client: c.Client, Name: record.Display(c.Lock), Key: record.Display(string(t.Key)),
		Lease: fmt.Sprintf("%016x", t.lease), State: state, Revision: t.Header.Revision,
	})
}
