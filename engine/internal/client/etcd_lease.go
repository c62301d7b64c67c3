package client

import (
	"errors"
	"time"

	"raftarium/engine/internal/rpcerr"
	"raftarium/engine/internal/sim"
)

const (
	// The real client waits this long for the first renewal, since it does not know the TTL yet.
	firstRenewalTimeout = 5 * time.Second
	// It asks again this long after a renewal was denied.
	deniedRenewalRetry = 500 * time.Millisecond
)

// ErrLeaseOver ends KeepAlive.
var ErrLeaseOver = errors.New("the lease is over")

// KeepAlive renews a lease three times a TTL. Like the real client, it gives the lease up for lost
// when a whole TTL has passed with no answer.
func KeepAlive(task *sim.Task, etcd Etcd, id int64, renewed func(Lease) error) error {
	deadline := task.Now() + firstRenewalTimeout
	for {
		lease, err := etcd.KeepAlive(deadline, id)
		if rpcerr.WhyDenied(err) != "" && task.Now() < deadline {
			task.Sleep(deniedRenewalRetry)
			continue
		}
		if err != nil {
			return ErrLeaseOver
		}
		if err := renewed(lease); err != nil {
			return err
		}
		ttl := time.Duration(min(lease.TTL, int64(sim.Forever/time.Second))) * time.Second
		deadline = task.Now() + ttl
		task.Sleep(ttl / 3)
	}
}
