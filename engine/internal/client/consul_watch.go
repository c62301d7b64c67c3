package client

import (
	"time"

	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/sim"
)

// These are consul-template's defaults.
const (
	blockingWait = time.Minute
	maxRetries   = 12
	firstRetry   = 250 * time.Millisecond
	longestRetry = time.Minute
)

// BlockingQuery follows a key or a prefix with one blocking query after another, as consul-template's library does.
type BlockingQuery struct {
	Key, Datacenter string
	Recurse         bool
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
	failures := 0
	stale := q.MaxStale != 0
	for {
		start := task.Now()
		query := Query{Datacenter: q.Datacenter, Stale: stale, WaitIndex: q.Index, Wait: blockingWait, Since: since}
		pairs, meta, err := fetch(query, q.Key)
		if err != nil {
			if failures == maxRetries {
				return nil, Meta{}, err
			}
			delay := min(firstRetry<<failures, longestRetry)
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
			return pairs, meta, nil
		}
		// An index falls after a restore, and then waiting for the old one could take for ever.
		if meta.Index < q.Index {
			q.Index = 0
		}
	}
}
