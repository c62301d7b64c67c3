package consul

import (
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/record"
	"raftarium/engine/trace"
)

// withReadEffects tells the checks what a consistent read saw. The other modes may be stale.
func withReadEffects(question member.Question, query client.Query, key string, recurse bool) member.Question {
	if !query.Consistent || query.WaitIndex > 0 {
		return question
	}
	if !recurse {
		question.May.Accesses = []trace.Access{{Key: record.Display(key)}}
	}
	question.Did = func(answer any) (effect trace.Effect) {
		for _, pair := range answer.(listing).pairs {
			effect.Accesses = append(effect.Accesses, trace.Access{Key: record.Display(pair.Key), Saw: valueOf(pair.Value)})
		}
		if !recurse && effect.Accesses == nil {
			effect.Accesses = []trace.Access{{Key: record.Display(key), Saw: &trace.Value{}}}
		}
		return effect
	}
	return question
}

func valueOf(raw []byte) *trace.Value {
	return &trace.Value{Exists: true, Text: record.EffectValue(string(raw))}
}

// withWriteEffects tells the checks what a write leaves, unless its check-and-set fails.
func withWriteEffects(question member.Question, w client.Write) member.Question {
	access := trace.Access{Key: record.Display(w.Key), Wrote: &trace.Value{}}
	if !w.Delete {
		access.Wrote = valueOf(w.Value)
	} else if w.Recurse {
		span := spanOf(w.Key, true)
		access.Key, access.End = record.Display(string(span.Key)), record.Display(string(span.End))
	}
	effect := trace.Effect{Accesses: []trace.Access{access}}
	question.May = effect
	question.Did = func(answer any) trace.Effect {
		if !answer.(written).ok {
			return trace.Effect{}
		}
		return effect
	}
	return question
}
