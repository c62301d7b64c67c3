package check

import (
	"fmt"
	"time"

	"raftarium/engine/internal/record"
	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

// renewal is the last promise that a client had about a lease. It counts from when the client
// asked, which is all that a client can know.
type renewal struct {
	request    uint64
	asked, ttl time.Duration
	// revocations counts the requests to end it, less those that were denied.
	revocations int
	// mayBeRevoked is true once one of those has had no answer, and so may take effect at any time.
	mayBeRevoked bool
}

// noteRevocation counts a request to end a lease, or with -1 takes back one that was denied.
func (c *cluster) noteRevocation(lease string, count int) {
	if last := c.leases[lease]; lease != "" && last.revocations+count >= 0 {
		last.revocations += count
		c.leases[lease] = last
	}
}

func (c *cluster) doubtRevocation(lease string) {
	if last, isKnown := c.leases[lease]; isKnown {
		last.mayBeRevoked = true
		c.leases[lease] = last
	}
}

// noteRenewal passes over the word of a leader that has been replaced and does not know it yet.
// etcd renews without asking a quorum, so such a promise is empty by design.
func (c *cluster) noteRenewal(r *request, promise trace.Renewal) {
	last := c.leases[promise.Lease]
	if promise.Lease == "" || r.sent < last.asked || promise.Term != 0 && c.ledAfter(promise.Term) {
		return
	}
	c.leases[promise.Lease] = renewal{
		request: r.ID,
		asked:   r.sent,
		ttl:     time.Duration(min(promise.TTL, int64(sim.Forever/time.Second))) * time.Second,

		revocations:  last.revocations,
		mayBeRevoked: last.mayBeRevoked,
	}
}

func (c *cluster) ledAfter(term uint64) bool {
	for led := range c.election {
		if led > term {
			return true
		}
	}
	return false
}

// checkLease holds that a lease lasts for its TTL from its last renewal.
func (c *cluster) checkLease(e trace.Lease) {
	if !e.Gone {
		return
	}
	last, now := c.leases[e.ID], c.checker.loop.Now()
	delete(c.leases, e.ID)
	if last.revocations > 0 || now >= last.asked+last.ttl {
		return
	}
	if f := c.open("lease", e.Index); f != nil {
		f.Requests = []uint64{last.request}
		c.publish(
			f,
			fmt.Sprintf(
				"lease %s expired %s after it was renewed for %v",
				e.ID,
				record.Seconds(now-last.asked),
				last.ttl,
			),
			nil,
		)
	}
}
