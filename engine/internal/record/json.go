package record

import (
	"encoding/json"
	"reflect"
	"strconv"
	"strings"

	"raftarium/engine/trace"
)

// text is JSON being written. The commonest events are spelled out here, because encoding/json takes
// longer over them than the simulation does. A test holds the two to the same result.
type text []byte

// event adds an event from its type onwards.
func (t text) event(event trace.Event) text {
	switch e := event.(type) {
	case *trace.Message:
		t = t.message(e)
	case *trace.Log:
		t = t.quoted(`"type":"log","member":`, e.Member).number(`,"first":`, e.First).number(`,"last":`, e.Last).
			number(`,"synced":`, e.Synced).number(`,"commit":`, e.Commit).number(`,"applied":`, e.Applied).
			terms(e.Terms).unlessZero(`,"syncedCommit":`, e.SyncedCommit)
	case *trace.Timer:
		t = t.quoted(`"type":"timer","member":`, e.Member).signed(`,"timeout":`, e.Timeout).signed(`,"remaining":`, e.Remaining)
	case *trace.Progress:
		t = t.quoted(`"type":"progress","member":`, e.Member).quoted(`,"follower":`, e.Follower).
			number(`,"match":`, e.Match).number(`,"next":`, e.Next).quoted(`,"mode":`, e.Mode)
	case *trace.Applied:
		t = t.applied(e)
	default:
		name := reflect.TypeOf(event).Name()
		t = append(append(append(t, `"type":"`...), strings.ToLower(name[:1])...), name[1:]...)
		return append(append(t, `",`...), marshal(event)[1:]...)
	}
	return append(t, '}')
}

func (t text) message(e *trace.Message) text {
	t = t.quoted(`"type":"message","from":`, e.From).quoted(`,"to":`, e.To).quoted(`,"kind":`, e.Kind).
		when(e.Answer, `,"answer":true`).when(e.Refused, `,"refused":true`).unlessEmpty(`,"why":`, e.Why).
		unlessZero(`,"term":`, e.Term).unlessZero(`,"index":`, e.Index)
	if e.Count != 0 {
		t = t.signed(`,"count":`, int64(e.Count))
	}
	return t.signed(`,"flight":`, e.Flight).when(e.Lost, `,"lost":true`).unlessEmpty(`,"library":`, e.Library).
		unlessZero(`,"logIndex":`, e.LogIndex).unlessZero(`,"logTerm":`, e.LogTerm).unlessZero(`,"commit":`, e.Commit).terms(e.Terms)
}

func (t text) applied(e *trace.Applied) text {
	t = t.quoted(`"type":"applied","member":`, e.Member).number(`,"index":`, e.Index).number(`,"term":`, e.Term).
		signed(`,"store":{"revision":`, e.Store.Revision)
	if e.Store.Compacted != 0 {
		t = t.signed(`,"compacted":`, e.Store.Compacted)
	}
	t = append(t.unlessZero(`,"hash":`, uint64(e.Store.Hash)), '}').unlessEmpty(`,"error":`, e.Error)
	for i, outcome := range e.Outcomes {
		t = t.when(i == 0, `,"outcomes":[`).when(i > 0, ",").quoted(`{"result":`, outcome.Result).unlessEmpty(`,"detail":`, outcome.Detail)
		t = append(t, '}').when(i == len(e.Outcomes)-1, "]")
	}
	for i := range e.Changes {
		key := &e.Changes[i]
		t = t.when(i == 0, `,"changes":[`).when(i > 0, ",").quoted(`{"key":`, key.Key).quoted(`,"value":`, key.Value).
			signed(`,"revision":`, key.Revision).when(key.Deleted, `,"deleted":true`).unlessEmpty(`,"lease":`, key.Lease)
		t = append(t, '}').when(i == len(e.Changes)-1, "]")
	}
	return t.when(e.Waiting, `,"waiting":true`)
}

func (t text) terms(runs []trace.TermRun) text {
	for i, run := range runs {
		t = t.when(i == 0, `,"terms":[`).when(i > 0, ",").number(`{"from":`, run.From).number(`,"term":`, run.Term)
		t = append(t, '}').when(i == len(runs)-1, "]")
	}
	return t
}

func (t text) when(holds bool, literal string) text {
	if holds {
		return append(t, literal...)
	}
	return t
}

func (t text) number(lead string, n uint64) text {
	return strconv.AppendUint(append(t, lead...), n, 10)
}

func (t text) signed(lead string, n int64) text { return strconv.AppendInt(append(t, lead...), n, 10) }

func (t text) unlessZero(lead string, n uint64) text {
	if n == 0 {
		return t
	}
	return t.number(lead, n)
}

func (t text) unlessEmpty(lead, s string) text {
	if s == "" {
		return t
	}
	return t.quoted(lead, s)
}

func (t text) quoted(lead, s string) text {
	t = append(t, lead...)
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '"' || c == '\\' || c == '<' || c == '>' || c == '&' {
			return append(t, marshal(s)...)
		}
	}
	return append(append(append(t, '"'), s...), '"')
}

func marshal(value any) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}
