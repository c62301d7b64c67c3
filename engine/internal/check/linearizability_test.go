package check

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"raftarium/engine/trace"
)

func valueOf(text string) *trace.Value {
	if text == "none" {
		return &trace.Value{}
	}
	return &trace.Value{Exists: true, Text: text, Leased: text == "leased"}
}

// everyKey is a delete of all keys.
var everyKey = trace.Access{Key: "a", End: `"\x00"`, Wrote: valueOf("none")}

// play runs a history of the key k. "put 1" is a whole request; "put 1 …" begins one, which the
// next "done", "lost" or "refused" ends. "get 1" sees 1, and "swap 1 2" sees 1 and leaves 2.
func (b *bench) play(history string) {
	var open []func(trace.Reply)
	for step := range strings.SplitSeq(history, ", ") {
		words := strings.Fields(step)
		access := trace.Access{Key: "k"}
		switch words[0] {
		case "get":
			access.Saw = valueOf(words[1])
		case "put":
			access.Wrote = valueOf(words[1])
		case "swap":
			access.Saw, access.Wrote = valueOf(words[1]), valueOf(words[2])
		case "sweep":
			access = everyKey
		case "refound":
			b.Observe(trace.Refound{Cluster: "etcd", Member: "m1", Size: 1})
			continue
		case "done", "lost", "refused":
			open[0](trace.Reply{Unknown: words[0] == "lost", Error: strings.TrimPrefix(words[0], "done")})
			open = open[1:]
			continue
		}
		may := trace.Effect{Accesses: []trace.Access{{Key: access.Key, End: access.End, Wrote: access.Wrote}}}
		if words[0] == "restore" {
			may = trace.Effect{Restores: true}
		}
		id := b.ask(words[0]+" k", may)
		end := func(reply trace.Reply) {
			reply.ID = id
			if reply.Error == "" {
				reply.Effect.Accesses = []trace.Access{access}
			}
			b.Observe(reply)
		}
		if strings.HasSuffix(step, "…") {
			open = append(open, end)
		} else {
			end(trace.Reply{})
		}
	}
}

func TestLinearizability(t *testing.T) {
	const ok, broken = "ok\n", "broken: linearizability: "
	for history, want := range map[string]string{
		"get none, put 1, get 1, swap 1 2, get 2": ok,
		"get 1":                                        broken + "`get k` at m1 saw k = 1, which fits no order",
		"put 1, put 2, get 1":                          broken + "`get k` at m1 saw k = 1 after `put k` at m1 had left k = 2, which",
		"put 1, put 2 …, get 1, get 2, done":           ok,
		"put 1, put 2 …, get 2, get 1, done":           broken + "`get k` at m1 saw k = 1 after `get k` at m1 had seen k = 2, which",
		"put 1, get 1 …, put 2, done":                  ok,
		"put 1 …, put 2, done, get 1":                  ok,
		"put 1 …, put 2, done, get 2, get 1":           broken,
		"put 1, swap 1 2 …, swap 1 3, done":            broken,
		"put 1 …, lost, put 2, get 2, get 1":           ok,
		"put 1 …, lost, get 1, put 2, get 1":           broken,
		"put 1 …, refused, get 1":                      broken,
		"put leased, get none":                         ok,
		"put leased, get none, get leased":             broken,
		"put 1, put leased …, lost, get none":          ok,
		"put 1, get none":                              broken,
		"put 1, sweep, get none":                       ok,
		"put 1, sweep, get 1":                          broken,
		"put 1, sweep …, get none, put 2, done, get 2": ok,
		"sweep …, lost, put 1, get 1, get none":        ok,
		"put 1, put 2, refound, get 1":                 ok,
		"put 1, put 2, refound, get 1, get 2":          broken,
		"put 1, put 2, restore, get 1":                 ok,
		"put 1, put 2, restore …, get 1, done":         ok,
		"put 1, put 2, restore …, lost, get 1":         ok + "unknown: linearizability: a restore had no answer",
	} {
		t.Run(history, func(t *testing.T) {
			b := newBench()
			b.play(history)
			b.expect(t, want)
		})
	}
}

func TestAMisreadIsReportedAtOnceWithItsRequests(t *testing.T) {
	b := newBench()
	b.play("put 1, put 2, put 3 …, get 1")
	if len(b.emitted) != 1 || !slices.Equal(b.emitted[0].Requests, []uint64{2, 4}) {
		t.Errorf("emitted %+v", b.emitted)
	}
}

func TestASearchPastItsBudgetIsUnknown(t *testing.T) {
	b, history := newBench(), "get 0 …, "
	for i := range 24 {
		history += fmt.Sprintf("put %d …, ", i)
	}
	b.play(history + strings.Repeat("done, ", 24) + "get 99")
	b.expect(t, "ok\nunknown: linearizability: too many requests overlapped on k")
}

func TestALongHistoryTakesNoMoreMemory(t *testing.T) {
	b := newBench()
	b.play("put forever …")
	for i := range 2000 {
		b.play(fmt.Sprintf("put %d, get %[1]d", i))
		key := fmt.Sprint("gone", i)
		for _, value := range []string{"1", "none"} {
			effect := trace.Effect{Accesses: []trace.Access{{Key: key, Wrote: valueOf(value)}}}
			b.Observe(trace.Reply{ID: b.ask("put", effect), Effect: effect})
		}
	}
	registers := b.named["etcd"].registers
	if kept := len(
		registers["k"].window,
	) + len(
		registers["k"].start,
	); kept > windowSize+1 ||
		len(registers) > idleRegisters {
		t.Errorf("it keeps %d operations of k, and %d keys", kept, len(registers))
	}
	b.play("get 7")
	b.expect(t, "broken: linearizability")
}

// A true store takes each request at some moment after it is sent. One that has no answer may come
// at any time, or never.
func TestATrueStoreIsNeverAccused(t *testing.T) {
	type call struct {
		id           uint64
		access       trace.Access
		reads        bool
		taken, ended bool
	}
	rapid.Check(t, func(t *rapid.T) {
		b, store := newBench(), map[string]trace.Value{}
		var calls []*call
		values := rapid.SampledFrom([]string{"1", "2", "3", "4", "5", "none", "leased"})
		for range rapid.IntRange(50, 600).Draw(t, "steps") {
			at := rapid.IntRange(0, min(len(calls), 6)).Draw(t, "call")
			if at == len(calls) || at == 6 {
				c := &call{access: trace.Access{Key: rapid.SampledFrom([]string{"a", "a", "a", "b"}).Draw(t, "key")}}
				kind := rapid.IntRange(0, 20).Draw(t, "kind")
				c.reads = kind < 12
				if kind == 20 {
					c.access = everyKey
				} else if kind > 8 {
					c.access.Wrote = valueOf(values.Draw(t, "value"))
				}
				c.id = b.ask("op", trace.Effect{Accesses: []trace.Access{c.access}})
				calls = slices.Insert(calls, 0, c)
				continue
			}
			switch c, luck := calls[at], rapid.IntRange(0, 30).Draw(t, "luck"); {
			case luck == 30 && !c.ended:
				c.ended = true
				b.Observe(trace.Reply{ID: c.id, Unknown: c.access.Wrote != nil, GaveUp: true})
			case luck == 29 && store["a"].Leased:
				delete(store, "a")
			case !c.taken:
				c.taken = true
				if c.reads {
					c.access.Saw = new(store[c.access.Key])
				}
				if c.access.End != "" {
					clear(store)
				} else if c.access.Wrote != nil {
					store[c.access.Key] = *c.access.Wrote
				}
			default:
				b.Observe(trace.Reply{ID: c.id, Effect: trace.Effect{Accesses: []trace.Access{c.access}}})
				calls = slices.Delete(calls, at, at+1)
			}
		}
		if verdict, ok := b.Verdict(); !ok {
			t.Fatal(verdict)
		}
	})
}
