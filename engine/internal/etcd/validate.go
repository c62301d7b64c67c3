package etcd

import (
	"math"
	"slices"

	"raftarium/engine/internal/bug"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/rpcerr"
)

// The texts are gRPC's and etcd's.
var (
	errNoStream       = rpcerr.Errorf(rpcerr.Unimplemented, "unknown method RangeStream for service etcdserverpb.KV")
	errStreamSorted   = rpcerr.Errorf(rpcerr.Unimplemented, "RangeStream does not support custom sort orders")
	errStreamFiltered = rpcerr.Errorf(rpcerr.Unimplemented, "RangeStream does not support revision filters")
)

const (
	// What framing adds to a request's keys and values, roughly.
	requestOverheadBytes = 24
)

// validate makes the checks that etcd makes before a request reaches the log.
func (s *server) validate(op mvcc.Op) error {
	if err := validateShape(op, int(min(s.options.MaxTxnOps, math.MaxInt32))); err != nil {
		return err
	}
	if op.Txn != nil {
		for _, branch := range [][]mvcc.Op{op.Txn.Then, op.Txn.Else} {
			if _, ok := collectWrites(branch); !ok {
				return rpcerr.ErrDuplicateKey
			}
		}
	}
	if !op.ReadOnly() && uint(op.Size()+requestOverheadBytes) > s.options.MaxRequestBytes {
		return rpcerr.ErrRequestTooLarge
	}
	return nil
}

// validateStream refuses a streamed read that this member's release cannot serve.
func (s *server) validateStream(r *mvcc.Range) error {
	switch {
	case r == nil || !r.Stream:
		return nil
	case bug.Before(s.node.Version, "3.7.0-beta.0"):
		return errNoStream
	case r.Key == "":
		return rpcerr.ErrEmptyKey
	case r.Order == mvcc.Descending || r.Order == mvcc.Ascending && r.SortBy != mvcc.FieldKey:
		return errStreamSorted
	case r.MinMod != 0 || r.MaxMod != 0 || r.MinCreate != 0 || r.MaxCreate != 0:
		return errStreamFiltered
	default:
		return nil
	}
}

// validateShape gives a nested transaction what its parent leaves of the budget.
func validateShape(op mvcc.Op, budget int) error {
	switch {
	case op.Txn != nil:
		budget -= max(len(op.Txn.If), len(op.Txn.Then), len(op.Txn.Else))
		if budget < 0 {
			return rpcerr.ErrTooManyOps
		}
		if slices.ContainsFunc(op.Txn.If, func(c mvcc.Compare) bool { return c.Key == "" }) {
			return rpcerr.ErrEmptyKey
		}
		for _, inner := range slices.Concat(op.Txn.Then, op.Txn.Else) {
			if err := validateShape(inner, budget); err != nil {
				return err
			}
		}
	case op.Span().Key == "":
		return rpcerr.ErrEmptyKey
	case op.Put != nil && op.Put.IgnoreValue && op.Put.Value != "":
		return rpcerr.ErrValueProvided
	case op.Put != nil && op.Put.IgnoreLease && op.Put.Lease != 0:
		return rpcerr.ErrLeaseProvided
	}
	return nil
}

// writes is what a branch may put and delete.
type writes struct {
	puts    []mvcc.Bytes
	deletes []mvcc.Span
}

// clashes reports whether a key is already written. As in etcd, a span's end is taken literally
// here, so a delete with --from-key covers nothing.
func (w *writes) clashes(key mvcc.Bytes) bool {
	return slices.Contains(w.puts, key) || slices.ContainsFunc(w.deletes, func(span mvcc.Span) bool {
		return span.End == "" && key == span.Key || span.Key <= key && key < span.End
	})
}

// collectWrites fails if a key may be put twice, or both put and deleted. It goes in etcd's order,
// which misses a nested delete that comes after a nested put: deletes, nested branches, puts.
func collectWrites(branch []mvcc.Op) (all writes, ok bool) {
	for _, op := range branch {
		if op.Delete != nil {
			all.deletes = append(all.deletes, op.Delete.Span)
		}
	}
	for _, op := range branch {
		if op.Txn == nil {
			continue
		}
		then, thenOK := collectWrites(op.Txn.Then)
		otherwise, elseOK := collectWrites(op.Txn.Else)
		puts := slices.Concat(then.puts, otherwise.puts)
		if !thenOK || !elseOK || slices.ContainsFunc(puts, all.clashes) {
			return all, false
		}
		all.puts, all.deletes = append(all.puts, puts...), slices.Concat(all.deletes, then.deletes, otherwise.deletes)
	}
	for _, op := range branch {
		if op.Put != nil {
			if all.clashes(op.Put.Key) {
				return all, false
			}
			all.puts = append(all.puts, op.Put.Key)
		}
	}
	return all, true
}
