package agreement

import (
	"context"
	"math"
	"slices"
	"sort"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/raft/v3/raftpb"

	"raftarium/server/internal/inspect/datadir"
)

// Writer is the last entry that can have left a holding. Index is 0 if the WALs have none.
// A WAL has no results, so where entries would write the same, it cannot tell which of them did.
type Writer struct {
	Index, Term uint64
	// Candidates counts those entries.
	Candidates int
}

// blame reads the log once, for the writers of all the differences.
func (c *comparison) blame(ctx context.Context) error {
	if len(c.Differences) == 0 {
		return nil
	}
	byLease := map[int64][]*Difference{}
	for i := range c.Differences {
		d := &c.Differences[i]
		d.Writers = make([]Writer, len(c.Stores))
		for place, holding := range d.Holdings {
			isRepeat := slices.ContainsFunc(d.Holdings[:place], func(h Holding) bool { return h.Lease == holding.Lease })
			if holding.Lease != 0 && !isRepeat {
				byLease[holding.Lease] = append(byLease[holding.Lease], d)
			}
		}
	}
	err := c.Log.Entries(ctx, 1, math.MaxUint64, func(entry *raftpb.Entry) {
		request := datadir.Decode(entry)
		request.Writes(func(put *pb.PutRequest) {
			c.eachDifferenceIn(spanOf(&pb.DeleteRangeRequest{Key: put.Key}), func(d *Difference) {
				if !put.IgnoreValue {
					c.credit(d, entry, Holding{State: Present, Checksum: c.Checksums.Of(put.Key, put.Value)})
				}
			})
		}, func(deletion *pb.DeleteRangeRequest) {
			c.eachDifferenceIn(spanOf(deletion), func(d *Difference) { c.credit(d, entry, Holding{State: Deleted}) })
		})
		for _, d := range byLease[request.V3.GetLeaseRevoke().GetID()] {
			c.credit(d, entry, Holding{State: Deleted})
		}
	})
	for i := range c.Differences {
		c.accuse(&c.Differences[i])
	}
	return err
}

func (c *comparison) eachDifferenceIn(s span, visit func(*Difference)) {
	at := sort.Search(len(c.Differences), func(i int) bool { return c.Differences[i].Name >= s.from })
	for ; at < len(c.Differences) && s.endsAfter(c.Differences[at].Name); at++ {
		visit(&c.Differences[at])
	}
}

// credit makes an entry the writer for each store that has applied it and holds what it would leave.
func (c *comparison) credit(d *Difference, entry *raftpb.Entry, effect Holding) {
	for _, place := range d.Stores {
		store, holding, writer := c.Stores[place], d.Holdings[place], &d.Writers[place]
		// Only compaction removes a tombstone. Without one, the store never had the key.
		isNeverHeld := holding.State == Absent && store.Compacted == 0
		isApplied := store.FollowsLog && entry.GetIndex() <= store.Index
		if isApplied && !isNeverHeld && holding.hasValueOf(effect) && writer.Index != entry.GetIndex() {
			*writer = Writer{entry.GetIndex(), entry.GetTerm(), writer.Candidates + 1}
		}
	}
}

// accuse blames the latest writer that a store has applied without holding its value, or any later writer's.
func (c *comparison) accuse(d *Difference) {
	for _, place := range d.Stores {
		writer := d.Writers[place]
		if writer.Index <= d.Blamed.Index {
			continue
		}
		lacking := slices.DeleteFunc(slices.Clone(d.Stores), func(other int) bool {
			store := c.Stores[other]
			return !store.FollowsLog || store.Index < writer.Index || d.Writers[other].Index > writer.Index ||
				d.Holdings[other].hasValueOf(d.Holdings[place])
		})
		if len(lacking) > 0 {
			d.Blamed, d.Lacking = writer, lacking
		}
	}
}
