package etcdctl

import (
	"errors"
	"fmt"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/sim"
)

const electTTL = 60

var errSessionExpired = errors.New("session expired")

// contender is a client in the queue for a lock or an election, built as etcd's concurrency package
// builds it: a key under the name, on a lease that is kept alive. The oldest key holds.
type contender struct {
	*invocation
	etcd    client.Etcd
	prefix  mvcc.Bytes
	key     mvcc.Bytes
	lease   int64
	created int64
	keeper  *sim.Task
}

// contend joins the queue, runs hold once it is first, and then leaves the queue.
func (in *invocation) contend(name, value string, ttl int64, hold func(c *contender, header client.Header, own mvcc.Result) error) error {
	etcd, err := in.connect()
	if err != nil {
		return err
	}
	lease, err := etcd.Grant(sim.Forever, 0, ttl)
	if err != nil {
		return err
	}
	c := &contender{invocation: in, etcd: etcd, prefix: mvcc.Bytes(name + "/"), lease: lease.ID}
	c.key = c.prefix + mvcc.Bytes(fmt.Sprintf("%x", lease.ID))
	c.keeper = in.background(func(task *sim.Task, etcd client.Etcd) {
		_ = keepAlive(task, etcd, lease.ID, func(client.Lease) error { return nil }) // its end is the news
	})
	c.keeper.OnDone(in.Task.Wake)
	defer c.keeper.Kill()
	// Ctrl-C and SIGTERM give the lock up. SIGKILL leaves it to the lease.
	defer func() {
		if in.Task.Killed() && !in.Task.Forced {
			in.background(func(task *sim.Task, etcd client.Etcd) { _, _, _ = etcd.Do(task.Now()+in.timeout, c.resignation()) })
		}
	}()

	if err := c.waitForTurn(value); err != nil {
		return err
	}
	header, own, err := etcd.Do(sim.Forever, mvcc.Op{Range: &mvcc.Range{Span: mvcc.Span{Key: c.key}}})
	if err == nil && len(own.KVs) == 0 {
		err = errors.New("mutex: session is expired")
	}
	if err != nil {
		return err
	}
	err = hold(c, header, own)
	if !c.keeper.Done() {
		_, _, _ = etcd.Do(in.deadline(), c.resignation()) // failing that, the lease will see to it
	}
	return err
}

// background runs body on a task and a connection of its own.
func (in *invocation) background(body func(*sim.Task, client.Etcd)) *sim.Task {
	return in.Task.Go(func(task *sim.Task) {
		if etcd, err := in.dial(task, in.endpoints); err == nil {
			body(task, etcd)
		}
	})
}

func (c *contender) resignation() mvcc.Op {
	return mvcc.Op{Delete: &mvcc.Delete{Span: mvcc.Span{Key: c.key}}}
}

// waitForTurn puts the key, then watches the newest older key until none is left.
func (c *contender) waitForTurn(value string) error {
	header, _, err := c.etcd.Do(sim.Forever, mvcc.Op{Txn: &mvcc.Txn{
		If:   []mvcc.Compare{{Span: mvcc.Span{Key: c.key}, Field: mvcc.FieldCreate, Operator: "="}},
		Then: []mvcc.Op{{Put: &mvcc.Put{Key: c.key, Value: mvcc.Bytes(value), Lease: c.lease}}},
	}})
	for c.created = header.Revision; err == nil; {
		var ahead mvcc.Result
		header, ahead, err = c.etcd.Do(sim.Forever, mvcc.Op{Range: &mvcc.Range{
			Span: mvcc.Prefix(c.prefix), MaxCreate: c.created - 1, SortBy: mvcc.FieldCreate, Order: mvcc.Descending, Limit: 1,
		}})
		if err != nil || len(ahead.KVs) == 0 {
			break
		}
		err = c.etcd.Watch(client.Watch{Span: mvcc.Span{Key: ahead.KVs[0].Key}, Revision: header.Revision}, func(response client.WatchResponse) bool {
			return len(response.Changes) > 0 && !response.Changes[len(response.Changes)-1].Deleted
		})
	}
	return err
}

// holdUntilLost prints the key, and holds on until the process is ended or its lease is.
func holdUntilLost(c *contender, header client.Header, own mvcc.Result) error {
	if err := c.printResult(answer{header, mvcc.Op{Range: &mvcc.Range{}}, own}, false); err != nil {
		return err
	}
	c.Task.Await(c.keeper.Done)
	return errSessionExpired
}

func defineLock(flags *pflag.FlagSet) action {
	ttl := flags.Int64("ttl", 10, "seconds that the lock outlives a holder that is killed")
	return func(in *invocation, args []string) error {
		if len(args) == 0 {
			return fail(statusBadArguments, "lock takes a lock name argument and an optional command to execute")
		}
		if len(args) == 1 {
			return in.contend(args[0], "", *ttl, holdUntilLost)
		}
		return in.contend(args[0], "", *ttl, func(c *contender, header client.Header, _ mvcc.Result) error {
			status := in.Exec(args[1:], map[string]string{"ETCD_LOCK_KEY": string(c.key), "ETCD_LOCK_REV": fmt.Sprint(header.Revision)})
			if status != 0 {
				return fail(status, "exit status %d", status)
			}
			return nil
		})
	}
}

func defineElect(flags *pflag.FlagSet) action {
	listen := flags.BoolP("listen", "l", false, "print each leader, without standing")
	return func(in *invocation, args []string) error {
		switch {
		case len(args) != 1 && len(args) != 2:
			return fail(statusBadArguments, "elect takes one election name argument and an optional proposal argument")
		case len(args) == 1 && !*listen:
			return fail(statusBadArguments, "no proposal argument but -l not set")
		case len(args) == 2 && *listen:
			return fail(statusBadArguments, "proposal given but -l is set")
		case *listen:
			return in.observe(mvcc.Prefix(mvcc.Bytes(args[0] + "/")))
		}
		err := in.contend(args[0], args[1], electTTL, holdUntilLost)
		if errors.Is(err, errSessionExpired) {
			err = fmt.Errorf("elect: %w", err)
		}
		return err
	}
}

// observe prints the oldest key under an election's name, whenever that changes.
func (in *invocation) observe(candidates mvcc.Span) error {
	etcd, err := in.connect()
	oldest := mvcc.Op{Range: &mvcc.Range{Span: candidates, SortBy: mvcc.FieldCreate, Order: mvcc.Ascending, Limit: 1}}
	for shown := (mvcc.KeyValue{}); err == nil; {
		header, first, readErr := etcd.Do(sim.Forever, oldest)
		if err = readErr; len(first.KVs) > 0 && first.KVs[0] != shown {
			shown, err = first.KVs[0], in.printResult(answer{header, oldest, mvcc.Result{KVs: first.KVs}}, false)
		}
		if err == nil {
			err = etcd.Watch(client.Watch{Span: candidates, Revision: header.Revision + 1}, func(client.WatchResponse) bool { return false })
		}
	}
	return err
}
