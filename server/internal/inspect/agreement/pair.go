package agreement

import (
	"context"
	"math"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/raft/v3/raftpb"

	"raftarium/server/internal/inspect/datadir"
)

// Basis is how two stores were brought to the same point.
type Basis string

// The bases, from the one that proves most.
const (
	// ByIndex is for stores that have applied the same entries.
	ByIndex Basis = "index"
	// ByLog is for stores whose WALs show what one has applied and the other has not.
	ByLog Basis = "log"
	// ByRevision is for the rest. Equal revisions must hold equal data.
	ByRevision Basis = "revision"
)

// Pair is the comparison of two stores, which it names by their places. The entries that only Ahead has applied
// are its lead.
type Pair struct {
	Behind, Ahead int
	Basis         Basis
	// IsLevel says that the lead writes no key, so the stores must be equal.
	IsLevel bool
	// Diverged counts the keys that differ. Unproved counts those of which compaction has taken the history that
	// would tell. Shifted counts those of level stores that differ in revision alone.
	Diverged, Unproved, Shifted int

	behind, ahead *Store
	// The lead deletes these ranges, and revokes these leases.
	deleted spans
	revoked map[int64]bool
	// compacts says that the store ahead may have compacted since it was where the other is.
	compacts bool
}

func pairUp(stores []*Store, log *datadir.Committed) (pairs []*Pair) {
	for second := range stores {
		for first := range second {
			a, b := stores[first], stores[second]
			if a.Damage != nil || b.Damage != nil {
				continue
			}
			pair := &Pair{Behind: first, Ahead: second, behind: a, ahead: b, revoked: map[int64]bool{}}
			isSwapped := a.Index > b.Index
			switch isSameLog := a.FollowsLog && b.FollowsLog; {
			case isSameLog && a.Index == b.Index:
				pair.Basis, pair.IsLevel = ByIndex, true
			case isSameLog && log.Covers(min(a.Index, b.Index)+1, max(a.Index, b.Index)):
				pair.Basis, pair.IsLevel = ByLog, true
			default:
				pair.Basis, pair.IsLevel, isSwapped = ByRevision, a.Revision == b.Revision, a.Revision > b.Revision
			}
			if isSwapped {
				pair.Behind, pair.Ahead, pair.behind, pair.ahead = second, first, b, a
			}
			// etcd 3.4 records its index only along with a write, so a compaction may come after the lead.
			pair.compacts = pair.ahead.Compacted > pair.behind.Compacted
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

func (p *Pair) leads(index uint64) bool {
	return p.Basis == ByLog && p.behind.Index < index && index <= p.ahead.Index
}

// readLeads notes what the entries of each lead may write. Their writes to single keys go with the rows.
func (c *comparison) readLeads(ctx context.Context) error {
	from, to := uint64(math.MaxUint64), uint64(0)
	for _, pair := range c.Pairs {
		if pair.Basis == ByLog {
			from, to = min(from, pair.behind.Index+1), max(to, pair.ahead.Index)
		}
	}
	return c.Log.Entries(ctx, from, to, func(entry *raftpb.Entry) {
		request := datadir.Decode(entry)
		var ranges []span
		writes := false
		writeKey := func(key []byte) {
			writes = true
			at := Holding{Revision: datadir.Revision{Main: int64(entry.GetIndex())}}
			c.records.add(record{shorten(key), fromLog, at})
		}
		request.Writes(func(put *pb.PutRequest) { writeKey(put.Key) }, func(deletion *pb.DeleteRangeRequest) {
			if len(deletion.RangeEnd) == 0 {
				writeKey(deletion.Key)
			} else {
				ranges = append(ranges, spanOf(deletion))
			}
		})
		for _, pair := range c.Pairs {
			if pair.leads(entry.GetIndex()) {
				pair.takeLead(request.V3, writes, ranges)
			}
		}
	})
}

func (p *Pair) takeLead(request *pb.InternalRaftRequest, writesKey bool, ranges []span) {
	for _, s := range ranges {
		p.deleted.add(s)
	}
	revoke := request.GetLeaseRevoke()
	if revoke.GetID() != 0 {
		p.revoked[revoke.GetID()] = true
	}
	p.compacts = p.compacts || request.GetCompaction() != nil
	p.IsLevel = p.IsLevel && !writesKey && len(ranges) == 0 && revoke == nil
}

// history sums up the rows that the store ahead has of one key.
type history struct {
	// rows counts those after its compaction, which are all there. tombstones counts the deletions among them.
	rows, tombstones int32
	// leadRows is the most rows that the lead can have added, apart from deletions of ranges and by leases.
	leadRows int32
	// sinceMatch counts the rows after the last state that the store behind shares. It is good if hasMatch is.
	sinceMatch int32
	hasMatch   bool
	hasRows    bool
	// isRevoked says that the lead revokes a lease that the key has had.
	isRevoked bool
}

func (p *Pair) follow(h *history, key Key, r record) {
	if r.store == fromLog && p.leads(uint64(r.Revision.Main)) {
		h.leadRows++
	}
	if r.store != p.Ahead {
		return
	}
	behind := key.Holdings[p.Behind]
	if !h.hasRows {
		// Before its first row, the key did not exist.
		h.hasRows, h.hasMatch = true, behind.State != Present
	}
	h.sinceMatch++
	if behind.hasValueOf(r.Holding) {
		h.hasMatch, h.sinceMatch = true, 0
	}
	h.isRevoked = h.isRevoked || p.revoked[r.Lease]
	if r.Revision.Main > p.ahead.Compacted {
		h.rows++
		if r.State == Deleted {
			h.tombstones++
		}
	}
	if p.Basis == ByRevision && r.Revision.Main > p.behind.Revision {
		h.leadRows++
	}
}

// judge reports whether a key has diverged. If the lead added at most n rows, then at the index of the store behind
// the key was in one of its last n+1 states, and that store must hold one of those.
func (p *Pair) judge(h history, key Key) bool {
	behind, ahead := key.Holdings[p.Behind], key.Holdings[p.Ahead]
	if behind.hasValueOf(ahead) {
		return false
	}
	mayBeDeleted := p.deleted.covers(key.Name) || h.isRevoked || p.revoked[behind.Lease]
	if mayBeDeleted {
		h.leadRows += h.tombstones
	}
	if h.hasMatch && h.sinceMatch <= min(h.leadRows, h.rows) {
		return false
	}
	isHistoryGone := p.compacts && (mayBeDeleted || h.leadRows > h.rows)
	if p.Basis == ByRevision {
		isUnchanged := ahead.State == Present && ahead.Revision.Main <= p.behind.Revision
		isHistoryGone = p.ahead.Compacted > p.behind.Revision && !isUnchanged
	}
	if isHistoryGone {
		p.Unproved++
		return false
	}
	p.Diverged++
	return true
}
