package mvcc

import (
	"slices"

	"raftarium/engine/internal/rpcerr"
)

// checkRevision reports whether a revision can be read. A negative one is checked as it stands, as
// etcd does inside a transaction.
func (s *Store) checkRevision(revision int64) error {
	switch {
	case revision > s.revision:
		return rpcerr.ErrFutureRev
	case revision != 0 && revision < s.compacted:
		return rpcerr.ErrCompacted
	}
	return nil
}

// read answers a range whose revision has been checked.
func (s *Store) read(r *Range) Result {
	revision := r.Revision
	if revision <= 0 {
		revision = s.Revision()
	}
	kvs := s.collect(r.Span, revision)
	result := Result{Revision: s.Revision(), Count: int64(len(kvs))}
	if r.CountOnly {
		return result
	}

	filtered := r.MinMod != 0 || r.MaxMod != 0 || r.MinCreate != 0 || r.MaxCreate != 0
	// Given no order, etcd fetches one key past the limit, and only then sorts.
	if r.Order == Unordered && !filtered && r.Limit > 0 && r.Limit < result.Count {
		kvs = kvs[:r.Limit+1]
	}
	kvs = slices.DeleteFunc(kvs, func(kv KeyValue) bool {
		return outside(kv.ModRevision, r.MinMod, r.MaxMod) || outside(kv.CreateRevision, r.MinCreate, r.MaxCreate)
	})
	if r.Order == Descending {
		slices.SortFunc(kvs, func(a, b KeyValue) int { return compareBy(r.SortBy, b, a) })
	} else if r.SortBy != FieldKey {
		slices.SortFunc(kvs, func(a, b KeyValue) int { return compareBy(r.SortBy, a, b) })
	}
	if r.Limit > 0 && int64(len(kvs)) > r.Limit {
		kvs, result.More = kvs[:r.Limit], true
	}
	if r.KeysOnly {
		for i := range kvs {
			kvs[i].Value = ""
		}
	}
	result.KVs = kvs
	return result
}

// DropKeysOnlyLeases makes the result of op that of etcd 3.7. It answers a keys-only range from its
// index, which has no leases, unless it must fetch the values to sort by them.
func (r Result) DropKeysOnlyLeases(op Op) {
	if op.Range != nil && op.Range.KeysOnly && op.Range.SortBy != FieldValue {
		for i := range r.KVs {
			r.KVs[i].Lease = 0
		}
	}
	for i, inner := range r.Results {
		inner.DropKeysOnlyLeases(op.Txn.Branch(r.Succeeded)[i])
	}
}

func outside(n, low, high int64) bool { return low != 0 && n < low || high != 0 && n > high }
