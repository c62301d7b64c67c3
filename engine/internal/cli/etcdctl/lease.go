package etcdctl

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/sim"
)

// withLease is the action of a command whose one argument is a lease's ID.
func withLease(usage string, act func(in *invocation, etcd client.Etcd, id int64) error) action {
	return func(in *invocation, args []string) error {
		if len(args) != 1 {
			return fail(statusBadArguments, "%s", usage)
		}
		id, err := strconv.ParseInt(args[0], 16, 64)
		if err != nil {
			return fail(statusBadArguments, "bad lease ID arg (%v), expecting ID in Hex", err)
		}
		etcd, err := in.connect()
		if err != nil {
			return err
		}
		return act(in, etcd, id)
	}
}

func (in *invocation) leaseID(id int64) any {
	if in.hex {
		return bare(fmt.Sprintf("%016x", id))
	}
	return id
}

func (in *invocation) leaseFields(lease client.Lease) string {
	return in.headerFields(lease.Header) + fields("ID", in.leaseID(lease.ID), "TTL", lease.TTL)
}

func defineGrant(*pflag.FlagSet) action {
	return func(in *invocation, args []string) error {
		if len(args) != 1 {
			return fail(statusBadArguments, "lease grant command needs TTL argument")
		}
		ttl, err := strconv.ParseInt(args[0], 10, 64)
		if err != nil {
			return fail(statusBadArguments, "bad TTL (%v)", err)
		}
		etcd, err := in.connect()
		if err != nil {
			return err
		}
		lease, err := etcd.Grant(in.deadline(), 0, ttl)
		if err != nil {
			return fmt.Errorf("failed to grant lease (%w)", err)
		}
		return in.printAs(fmt.Sprintf("lease %016x granted with TTL(%ds)\n", lease.ID, lease.TTL), struct {
			client.Header
			ID, TTL int64
			Error   string
		}{lease.Header, lease.ID, lease.TTL, ""}, in.leaseFields(lease))
	}
}

type headerJSON struct {
	Header client.Header `json:"header"`
}

func defineRevoke(*pflag.FlagSet) action {
	return withLease("lease revoke command needs 1 argument", func(in *invocation, etcd client.Etcd, id int64) error {
		header, err := etcd.Revoke(in.deadline(), id)
		if err != nil {
			return fmt.Errorf("failed to revoke lease (%w)", err)
		}
		return in.printAs(fmt.Sprintf("lease %016x revoked\n", id), headerJSON{header}, in.headerFields(header))
	})
}

func defineTimeToLive(flags *pflag.FlagSet) action {
	withKeys := flags.Bool("keys", false, "also list its keys")
	return withLease("lease timetolive command needs lease ID as argument", func(in *invocation, etcd client.Etcd, id int64) error {
		var lease client.Lease
		var err error
		if *withKeys {
			lease, err = etcd.TimeToLive(sim.Forever, id)
		} else {
			lease, err = client.TimeLeft(etcd, sim.Forever, id)
		}
		if err != nil {
			return fail(statusBadConnection, "%w", err)
		}
		simple := fmt.Sprintf("lease %016x granted with TTL(%ds), remaining(%ds)", id, lease.GrantedTTL, lease.TTL)
		asFields := in.leaseFields(lease) + fields("GrantedTTL", lease.GrantedTTL)
		if *withKeys {
			simple += fmt.Sprintf(", attached keys(%v)", lease.Keys)
		}
		if lease.GrantedTTL == 0 {
			simple = fmt.Sprintf("lease %016x already expired", id)
		}
		for _, key := range lease.Keys {
			asFields += fields("Key", string(key))
		}
		return in.printAs(simple+"\n", struct {
			client.Header
			ID      int64        `json:"id"`
			TTL     int64        `json:"ttl"`
			Granted int64        `json:"granted-ttl"`
			Keys    []mvcc.Bytes `json:"keys"`
		}{lease.Header, id, lease.TTL, lease.GrantedTTL, lease.Keys}, asFields)
	})
}

func defineLeaseList(*pflag.FlagSet) action {
	return func(in *invocation, _ []string) error {
		etcd, err := in.connect()
		if err != nil {
			return err
		}
		header, ids, err := etcd.Leases(sim.Forever)
		if err != nil {
			return fail(statusBadConnection, "%w", err)
		}
		simple, asFields, listed := fmt.Sprintf("found %d leases\n", len(ids)), in.headerFields(header), []map[string]int64{}
		for _, id := range ids {
			simple, asFields = simple+fmt.Sprintf("%016x\n", id), asFields+fields("ID", in.leaseID(id))
			listed = append(listed, map[string]int64{"id": id})
		}
		return in.printAs(simple, struct {
			client.Header
			Leases []map[string]int64 `json:"leases"`
		}{header, listed}, asFields)
	}
}

func defineKeepAlive(flags *pflag.FlagSet) action {
	once := flags.Bool("once", false, "renew it once, and exit")
	return withLease("lease keep-alive command needs lease ID as argument", func(in *invocation, etcd client.Etcd, id int64) error {
		show := func(lease client.Lease) error {
			return in.printAs(fmt.Sprintf("lease %016x keepalived with TTL(%d)\n", id, lease.TTL), struct {
				client.Header
				ID, TTL int64
			}{lease.Header, id, lease.TTL}, in.leaseFields(lease))
		}
		if *once {
			lease, err := etcd.KeepAlive(sim.Forever, id)
			if err != nil {
				return fail(statusBadConnection, "%w", err)
			}
			return show(lease)
		}
		err := client.KeepAlive(in.Task, etcd, id, show)
		if errors.Is(err, client.ErrLeaseOver) {
			if in.format == "simple" {
				in.Printf("lease %016x expired or revoked.\n", id)
			}
			return nil
		}
		return err
	})
}
