package etcdctl

import (
	"errors"
	"fmt"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/cli/session"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/sim"
)

const electTTL = 60

var errSessionExpired = errors.New("session expired")

// contend runs hold once this program is first in the queue for a lock or an election.
func (in *invocation) contend(name, value string, ttl int64, hold func(*session.Turn) error) error {
	if err := in.vetFormat(); err != nil {
		return err
	}
	login, err := in.loginOf(&in.account)
	if err != nil {
		return err
	}
	dial := func(task *sim.Task) (client.Etcd, error) { return in.dialAs(task, in.endpoints, in.ownTLS(), login) }
	return session.Contender{
		Task: in.Task, Dial: dial, Bus: in.bus,
		Client: "etcdctl", Lock: name, Value: value, TTL: ttl, Timeout: in.timeout,
	}.Contend(hold)
}

// holdUntilLost prints the key, and holds on until the process is ended or its lease is.
func (in *invocation) holdUntilLost(turn *session.Turn) (err error) {
	header, own := turn.Header, turn.Own
	if len(own.KVs) == 0 {
		header, own, err = turn.Etcd.Do(sim.Forever, turn.ReadOwn())
		if err != nil {
			return err
		}
	}
	if len(own.KVs) == 0 {
		return errors.New("lock lost on init")
	}
	if err := in.printResult(answer{header, turn.ReadOwn(), own}, false); err != nil {
		return err
	}
	in.Task.Await(turn.Keeper.Done)
	return errSessionExpired
}

func defineLock(flags *pflag.FlagSet) action {
	ttl := flags.Int64("ttl", 10, "seconds that the lock outlives a holder that is killed")
	return func(in *invocation, args []string) error {
		if len(args) == 0 {
			return fail(statusBadArguments, "lock takes a lock name argument and an optional command to execute")
		}
		if len(args) == 1 {
			return in.contend(args[0], "", *ttl, in.holdUntilLost)
		}
		return in.contend(args[0], "", *ttl, func(turn *session.Turn) error {
			status := in.Exec(args[1:], map[string]string{"ETCD_LOCK_KEY": string(turn.Key), "ETCD_LOCK_REV": fmt.Sprint(turn.Header.Revision)})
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
		err := in.contend(args[0], args[1], electTTL, in.holdUntilLost)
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
		err = readErr
		if len(first.KVs) > 0 && first.KVs[0] != shown {
			shown, err = first.KVs[0], in.printResult(answer{header, oldest, mvcc.Result{KVs: first.KVs}}, false)
		}
		if err == nil {
			err = etcd.Watch(client.Watch{Span: candidates, Revision: header.Revision + 1}, func(client.WatchResponse) bool { return false })
		}
	}
	return err
}
