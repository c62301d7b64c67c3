package consul

import (
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/record"
	"raftarium/engine/trace"
)

// addReadEffects tells the checks what a consistent read saw. The other modes may be stale.
func addReadEffects(info *member.RequestInfo, read client.ReadRequest) {
	if !read.Consistent || read.WaitIndex > 0 {
		return
	}
	if !read.Recurse {
		info.May.Accesses = []trace.Access{{Key: record.Display(read.Key)}}
	}
	info.Did = func(answer any) (effect trace.Effect) {
		for _, pair := range answer.(client.Listing).Pairs {
			access := trace.Access{Key: record.Display(pair.Key), Saw: valueOf(pair.Value)}
			effect.Accesses = append(effect.Accesses, access)
		}
		if !read.Recurse && effect.Accesses == nil {
			effect.Accesses = []trace.Access{{Key: record.Display(read.Key), Saw: &trace.Value{}}}
		}
		return effect
	}
}

func valueOf(raw []byte) *trace.Value {
	return &trace.Value{Exists: true, Text: record.EffectValue(string(raw))}
}

// addWriteEffects tells the checks what some operations leave, if the answer says that they were done.
func addWriteEffects(info *member.RequestInfo, ops []consuldb.Op, wasDone func(answer any) bool) {
	var effect trace.Effect
	for _, op := range ops {
		if op.KV != nil && op.Writes() {
			effect.Accesses = append(effect.Accesses, accessOf(*op.KV))
		}
	}
	info.May = effect
	info.Did = func(answer any) trace.Effect {
		if !wasDone(answer) {
			return trace.Effect{}
		}
		return effect
	}
}

func accessOf(op consuldb.KeyOp) trace.Access {
	access := trace.Access{Key: record.Display(op.Key), Wrote: &trace.Value{}}
	if op.Verb.Sets() {
		access.Wrote = valueOf(op.Value)
		// The key may vanish with the session.
		access.Wrote.Leased = op.Verb == consuldb.Lock
	} else if op.Verb == consuldb.DeleteTree {
		span := mvcc.Prefix(mvcc.Bytes(op.Key))
		access.Key, access.End = record.Display(string(span.Key)), record.Display(string(span.End))
	}
	return access
}
