package consul

import (
	"strings"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
	"raftarium/engine/trace"
)

// withReadEffects tells the checks what a consistent read saw. The other modes may be stale.
func withReadEffects(question member.Question, query client.Query, key string, recurse bool) member.Question {
	if !query.Consistent || query.WaitIndex > 0 {
		return question
	}
	if !recurse {
		question.May.Accesses = []trace.Access{{Key: key}}
	}
	question.Did = func(answer any) (effect trace.Effect) {
		for _, pair := range answer.(listing).pairs {
			effect.Accesses = append(effect.Accesses, trace.Access{Key: pair.Key, Saw: &trace.Value{Exists: true, Text: string(pair.Value)}})
		}
		if !recurse && effect.Accesses == nil {
			effect.Accesses = []trace.Access{{Key: key, Saw: &trace.Value{}}}
		}
		return effect
	}
	return question
}

// withWriteEffects tells the checks what a write leaves, unless its check-and-set fails.
func withWriteEffects(question member.Question, w client.Write) member.Question {
	access := trace.Access{Key: w.Key, Wrote: &trace.Value{}}
	if !w.Delete {
		access.Wrote = &trace.Value{Exists: true, Text: string(w.Value)}
	} else if w.Recurse {
		access.Covers = func(key string) bool { return strings.HasPrefix(key, w.Key) }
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
