package member

import (
	"math"

	pb "go.etcd.io/raft/v3/raftpb"
)

// DurableCopy is a Durable as it was at one moment. It shares the entries, so it costs little until it is opened.
type DurableCopy struct {
	rest    Durable
	base    checkpoint // the entry before the first
	entries []*pb.Entry
}

// Copy takes what is on the disk now.
func (d *Durable) Copy() *DurableCopy {
	copied := &DurableCopy{rest: *d}
	copied.rest.log = nil
	copied.base.index = d.log.cut
	copied.base.term, _ = d.log.Term(d.log.cut) // The log keeps that term.
	if d.log.last > d.log.cut {
		var err error
		copied.entries, err = d.log.Entries(d.log.cut+1, d.log.last+1, math.MaxUint64)
		must(err)
	}
	return copied
}

// Open returns a disk that a member can run on.
func (c *DurableCopy) Open() *Durable {
	opened := c.rest
	opened.log = newEntryLog()
	if c.base.index > 0 {
		must(opened.log.ApplySnapshot(c.base.snapshot()))
	}
	must(opened.log.Append(c.entries))
	return &opened
}

// Store is the state machine's last commit, and the last entry in it. The image is nil if there is none.
func (c *DurableCopy) Store() (image Image, index uint64) {
	return c.rest.store.image, c.rest.store.index
}

// SnapshotIndex is the last entry in the latest snapshot, or 0.
func (c *DurableCopy) SnapshotIndex() uint64 { return c.rest.snapshot.index }

// Span is the entry before the log's first, and its last.
func (c *DurableCopy) Span() (base, last uint64) {
	return c.base.index, c.base.index + uint64(len(c.entries))
}

// WithStoreOf returns this log with the store of another copy, or with none for nil. The store must lie
// within the log's Span.
func (c *DurableCopy) WithStoreOf(other *DurableCopy) *DurableCopy {
	joined := *c
	joined.rest.store = checkpoint{}
	if other != nil {
		joined.rest.store = other.rest.store
	}
	return &joined
}
