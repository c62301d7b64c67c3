package etcd

import (
	"slices"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/record"
	"raftarium/engine/trace"
)

func promiseOf(lease client.Lease, term uint64) trace.Effect {
	return trace.Effect{Renews: trace.Renewal{Lease: leaseName(lease.ID), TTL: lease.TTL, Term: term}}
}

// addEffects tells the checks what an op may do, and what its answer shows. A serializable read
// promises nothing.
func addEffects(info *member.RequestInfo, op mvcc.Op) {
	if op.Serializable() {
		return
	}
	info.May.Accesses = possibleAccesses(op)
	info.Did = func(answer any) trace.Effect {
		var a accesses
		a.add(op, answer.(client.KVReply).Result)
		return trace.Effect{Accesses: a.list}
	}
}

// possibleAccesses lists the writes of every branch, and the single keys that are read.
func possibleAccesses(op mvcc.Op) (list []trace.Access) {
	switch {
	case op.Txn != nil:
		for _, inner := range slices.Concat(op.Txn.Then, op.Txn.Else) {
			list = append(list, possibleAccesses(inner)...)
		}
	case op.Range == nil:
		list = append(list, writeOf(op))
	case op.Range.End == "":
		list = append(list, trace.Access{Key: record.Display(string(op.Range.Key))})
	}
	return list
}

func writeOf(op mvcc.Op) trace.Access {
	if put := op.Put; put != nil {
		value := valueOf(put.Value, put.Lease != 0 || put.IgnoreLease)
		value.Unknown = put.IgnoreValue
		return trace.Access{Key: record.Display(string(put.Key)), Wrote: &value}
	}
	key, end := string(op.Delete.Key), string(op.Delete.End)
	return trace.Access{Key: record.Display(key), End: record.DisplayBound(end), Wrote: &trace.Value{}}
}

func valueOf(raw mvcc.Bytes, leased bool) trace.Value {
	return trace.Value{Exists: true, Text: record.EffectValue(string(raw)), Leased: leased}
}

// accesses gathers what one answer shows. What a transaction reads after it has written may be
// its own work, so that is left out.
type accesses struct {
	list    []trace.Access
	written bool
}

func (a *accesses) add(op mvcc.Op, result mvcc.Result) {
	switch {
	case op.Txn != nil:
		if result.Succeeded {
			a.addCompares(op.Txn.If)
		}
		for i, inner := range op.Txn.Branch(result.Succeeded) {
			a.add(inner, result.Results[i])
		}
	case op.Range != nil:
		a.addRead(op.Range, result)
	default:
		if op.Delete != nil && op.Delete.End == "" && result.Count == 0 {
			a.saw(op.Delete.Key, trace.Value{})
		}
		a.wrote(writeOf(op))
	}
}

// addCompares takes those that, having held, say exactly what a key was.
func (a *accesses) addCompares(held []mvcc.Compare) {
	for _, compare := range held {
		switch {
		case compare.End != "" || compare.Operator != "=":
		case compare.Field == mvcc.FieldValue:
			a.saw(compare.Key, valueOf(compare.Value, true))
		case compare.Field != mvcc.FieldLease && compare.Number == 0:
			a.saw(compare.Key, trace.Value{})
		}
	}
}

func (a *accesses) addRead(read *mvcc.Range, result mvcc.Result) {
	if read.Revision > 0 || read.KeysOnly || read.CountOnly {
		return
	}
	filtered := read.MinMod|read.MaxMod|read.MinCreate|read.MaxCreate != 0
	if read.End == "" && len(result.KVs) == 0 && !filtered {
		a.saw(read.Key, trace.Value{})
	}
	for _, kv := range result.KVs {
		a.saw(kv.Key, valueOf(kv.Value, kv.Lease != 0))
	}
}

func (a *accesses) saw(key mvcc.Bytes, value trace.Value) {
	if !a.written {
		a.list = append(a.list, trace.Access{Key: record.Display(string(key)), Saw: &value})
	}
}

// wrote joins a write to a read of its key, so that the two must happen as one.
func (a *accesses) wrote(write trace.Access) {
	a.written = true
	at := slices.IndexFunc(a.list, func(read trace.Access) bool { return read.Key == write.Key && read.Wrote == nil })
	if at >= 0 && write.End == "" {
		a.list[at].Wrote = write.Wrote
	} else {
		a.list = append(a.list, write)
	}
}
