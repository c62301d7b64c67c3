package client

import (
	"cmp"
	"time"

	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/sim"
)

// blockingWait is consul-template's default.
const blockingWait = time.Minute

// RetryPolicy says how often a query that fails is made again. The delay doubles each time.
type RetryPolicy struct {
	Enabled bool
	// Attempts is 0 for no limit, and so is MaxBackoff.
	Attempts            int
	Backoff, MaxBackoff time.Duration
}

// DefaultRetryPolicy is consul-template's.
func DefaultRetryPolicy() RetryPolicy {
	return RetryPolicy{Enabled: true, Attempts: 12, Backoff: 250 * time.Millisecond, MaxBackoff: time.Minute}
}

// delay is the wait after a failure that has so many before it.
func (p RetryPolicy) delay(failures int) (delay time.Duration, retries bool) {
	longest := sim.Forever
	if p.MaxBackoff > 0 {
		longest = min(p.MaxBackoff, longest)
	}
	delay = max(p.Backoff, time.Millisecond) // With no delay at all, the clock would stand still.
	for doublings := 0; doublings < failures && delay < longest; doublings++ {
		delay *= 2
	}
	return min(delay, longest), p.Enabled && (p.Attempts <= 0 || failures < p.Attempts)
}

// BlockingQuery follows some data with one blocking query after another, as consul-template's library does.
type BlockingQuery struct {
	Datacenter string
	// Key and Recurse are for Next.
	Key     string
	Recurse bool
	// Retry is DefaultRetryPolicy if it is zero.
	Retry RetryPolicy
	// MaxStale is how long ago a server may have heard from its leader. With 0, only the leader answers.
	MaxStale time.Duration
	// Pace is the least time that each answer takes.
	Pace time.Duration
	// OnRetry hears of each failure after which the query is made again.
	OnRetry func(err error, attempt int, delay time.Duration)
	// Index is that of the last answer, or 0 if the next is to be taken whatever it holds.
	Index uint64
}

// Next blocks until an answer has a higher index than the last. It fails once its retries are used up.
// Since is as in Query.
func (q *BlockingQuery) Next(task *sim.Task, consul Consul, since Bookmark) ([]consuldb.Pair, Meta, error) {
	fetch := consul.Get
	if q.Recurse {
		fetch = consul.List
	}
	var pairs []consuldb.Pair
	meta, err := q.Await(task, func(query Query) (meta Meta, err error) {
		query.Since = since
		pairs, meta, err = fetch(query, q.Key)
		return meta, err
	})
	return pairs, meta, err
}

// Await is Next for any request that can block. The last call of fetch is the one that got the answer.
func (q *BlockingQuery) Await(task *sim.Task, fetch func(Query) (Meta, error)) (Meta, error) {
	failures := 0
	stale := q.MaxStale != 0
	for {
		start := task.Now()
		meta, err := fetch(Query{Datacenter: q.Datacenter, Stale: stale, WaitIndex: q.Index, Wait: blockingWait})
		if err != nil {
			delay, retries := cmp.Or(q.Retry, DefaultRetryPolicy()).delay(failures)
			if !retries || refusal.Is(err) {
				return Meta{}, err
			}
			failures++
			q.OnRetry(err, failures, delay)
			task.Sleep(delay)
			continue
		}
		failures = 0
		if stale && meta.LastContact > q.MaxStale {
			// This server is too far behind, so the leader must answer.
			stale = false
			continue
		}
		stale = q.MaxStale != 0
		task.Sleep(start + q.Pace - task.Now())
		if meta.Index > q.Index {
			q.Index = meta.Index
			return meta, nil
		}
		// An index falls after a restore, and then waiting for the old one could take for ever.
		if meta.Index < q.Index {
			q.Index = 0
		}
	}
}
