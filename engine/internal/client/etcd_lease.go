package client

import (
	"errors"
	"time"

	"raftarium/engine/internal/sim"
)

// The real client waits this long for the first renewal, since it does not know the TTL yet.
const firstRenewalTimeout = 5 * time.Second

// ErrLeaseOver ends KeepAlive.
var ErrLeaseOver = errors.New("the lease is over")

// KeepAlive renews a lease three times a TTL. Like the real client, it gives the lease up for lost
// when a whole TTL has passed with no answer.
func KeepAlive(task *sim.Task, etcd Etcd, id int64, renewed func(Lease) error) error {
	deadline := task.Now() + firstRenewalTimeout
	for {
		lease, err := etcd.KeepAlive(deadline, id)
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
