package consul

import (
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/record"
	"raftarium/engine/trace"
)

// addReadEffects tells the checks what a consistent read saw. The other modes may be stale.
func addReadEffects(info *member.RequestInfo, read client.ReadRequest) {
	if !read.Query.Consistent || read.Query.WaitIndex > 0 {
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

// addWriteEffects tells the checks what a write leaves, unless its check-and-set fails.
func addWriteEffects(info *member.RequestInfo, w client.Write) {
	access := trace.Access{Key: record.Display(w.Key), Wrote: &trace.Value{}}
	if !w.Delete {
		access.Wrote = valueOf(w.Value)
	} else if w.Recurse {
		span := spanOf(w.Key, true)
		access.Key, access.End = record.Display(string(span.Key)), record.Display(string(span.End))
	}
	effect := trace.Effect{Accesses: []trace.Access{access}}
	info.May = effect
	info.Did = func(answer any) trace.Effect {
		if !answer.(bool) {
			return trace.Effect{}
		}
		return effect
	}
}
