package consul

import (
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/record"
	"raftarium/engine/trace"
)

// This file tells the checks what a request may do, and what its answer says was done.

// addReadEffects is for a consistent read. The other modes may be stale.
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

func addWriteEffects(info *member.RequestInfo, op consuldb.KeyOp) {
	var effect trace.Effect
	addWrite(&effect, op)
	info.May = effect
	info.Did = func(answer any) trace.Effect {
		if !answer.(bool) {
			return trace.Effect{}
		}
		return effect
	}
}

// addTxnEffects takes the writes of a transaction, and the reads that it begins with. A later read may see the
// transaction's own work. One that only reads is served as a plain read is.
func addTxnEffects(info *member.RequestInfo, txn client.TxnRequest) {
	if info.Intent != member.Write && !txn.Consistent {
		return
	}
	var effect trace.Effect
	reads := 0
	for i, op := range txn.Ops {
		switch {
		case op.KV == nil:
		case op.Writes():
			addWrite(&effect, *op.KV)
		case op.KV.Verb == consuldb.Get && i == reads:
			effect.Accesses = append(effect.Accesses, trace.Access{Key: record.Display(op.KV.Key)})
			reads++
		}
	}
	info.May = effect
	info.Did = func(answer any) trace.Effect {
		if !hasNoErrors(answer) {
			return trace.Effect{}
		}
		done := effect
		done.Accesses = append([]trace.Access(nil), effect.Accesses...)
		results := answer.(client.Indexed[consuldb.TxnResult]).Value.Results
		for i, result := range results[:min(reads, len(results))] {
			done.Accesses[i].Saw = valueOf(result.KV.Value)
		}
		return done
	}
}

func addWrite(effect *trace.Effect, op consuldb.KeyOp) {
	access := trace.Access{Key: record.Display(op.Key), Wrote: &trace.Value{}}
	if op.Verb.Sets() {
		access.Wrote = valueOf(op.Value)
	}
	switch op.Verb {
	case consuldb.DeleteTree:
		span := mvcc.Prefix(mvcc.Bytes(op.Key))
		access.Key, access.End = record.Display(string(span.Key)), record.Display(string(span.End))
	case consuldb.Lock:
		effect.Acquires = append(effect.Acquires, trace.Hold{Key: access.Key, Session: record.Display(op.Session)})
	case consuldb.Unlock:
		effect.Releases = append(effect.Releases, trace.Hold{Key: access.Key, Session: record.Display(op.Session)})
	}
	effect.Accesses = append(effect.Accesses, access)
}

// renewalOf is the promise that a session's creation or renewal makes. The session may be nil.
func renewalOf(session *consuldb.Session) trace.Effect {
	if session == nil || session.Lifetime() <= 0 {
		return trace.Effect{}
	}
	return trace.Effect{Renews: trace.Renewal{Lease: session.ID, TTL: int64(session.Lifetime() / time.Second)}}
}

// showEnded names the sessions that an entry has ended.
func showEnded(sessions []consuldb.EndedSession, from origin) (shown []trace.SessionEnd) {
	for _, ended := range sessions {
		end := trace.SessionEnd{Session: ended.ID, Expired: from == fromTimer}
		end.LockDelay = lockDelayOf(ended.Session).Microseconds()
		for _, key := range ended.Keys {
			end.Keys = append(end.Keys, record.Display(key))
		}
		shown = append(shown, end)
	}
	return shown
}
