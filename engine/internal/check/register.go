package check

import (
	"math"
	"slices"

	"github.com/anishathalye/porcupine"

	"raftarium/engine/trace"
)

const (
	// A key's history is cut at this many operations, even while others are under way.
	windowSize = 32
	// Porcupine's timeout does not fire in WebAssembly, and would not be repeatable. It gets steps.
	stepBudget = 100_000
	// Up to this many keys are remembered after they are deleted, so that a finding can name the delete.
	idleRegisters = 1024
	never         = math.MaxInt64
)

// operation is one request's access to one key. It happened at some point from the request to end.
type operation struct {
	trace.Access
	request *request // nil for what the key held before any
	end     int64
	// straddles marks a write that was under way at the last cut. It may have happened before that.
	straddles bool
}

func (op operation) result() trace.Value {
	if op.Wrote != nil {
		return *op.Wrote
	}
	return *op.Saw
}

// register is one key's history. All that came before the event cutAt is summed up by start: the
// operations that may have been the last. A cut can hide a fault, but never invents one.
type register struct {
	start   []operation
	cutAt   int64
	window  []operation // answered since
	pending []operation
	// unanswered are the writes that may happen at any time, by each value that they would explain.
	unanswered map[trace.Value][]operation
}

// plain is a value as a reader would compare it.
func plain(v trace.Value) trace.Value {
	if v.Unknown {
		return trace.Value{Unknown: true}
	}
	return trace.Value{Exists: v.Exists, Text: v.Text}
}

// explains reports whether a key that was left with one value can later be seen with another.
func explains(left, seen trace.Value) bool {
	return left.Unknown || plain(left) == plain(seen) || left.Leased && !seen.Exists
}

// release ends a request's wait. If it is in doubt, its writes stay possible.
func (r *register) release(ended *request, inDoubt bool) {
	r.pending = slices.DeleteFunc(r.pending, func(op operation) bool {
		if op.request == ended && inDoubt && op.Wrote != nil {
			if r.unanswered == nil {
				r.unanswered = map[trace.Value][]operation{}
			}
			r.unanswered[plain(*op.Wrote)] = append(r.unanswered[plain(*op.Wrote)], op)
			if gone := (trace.Value{}); op.Wrote.Leased {
				op.Wrote = &gone
				r.unanswered[gone] = append(r.unanswered[gone], op)
			}
		}
		return op.request == ended
	})
}

// add takes an answered operation, and reports whether it saw something that must be explained.
func (r *register) add(op operation) bool {
	if op.request.call < r.cutAt {
		op.Saw, op.straddles = nil, true
	}
	if op.Saw != nil || op.Wrote != nil {
		r.window = append(r.window, op)
	}
	return op.Saw != nil
}

func (r *register) forget(now int64) {
	r.start, r.window, r.cutAt = []operation{{Access: trace.Access{Wrote: &trace.Value{Unknown: true}}}}, nil, now
}

func (r *register) onlyHolds(value trace.Value) bool {
	return len(r.pending)+len(r.window)+len(r.unanswered) == 0 && len(r.start) == 1 && r.start[0].result() == value
}

// cut sums up the window. With rangeDeleting, a delete of many keys may account for a missing key.
func (r *register) cut(now int64, rangeDeleting bool) {
	if len(r.window) == 0 {
		return
	}
	for _, op := range r.window {
		if op.Saw != nil && len(r.unanswered) > 0 && (op.Saw.Exists || !rangeDeleting) {
			r.spend(*op.Saw)
		}
	}
	r.start, r.window, r.cutAt = r.lastOf(r.window), nil, now
}

// spend forgets an unanswered write that must have happened, as nothing else explains a value seen.
func (r *register) spend(seen trace.Value) {
	wrote := func(op operation) bool { return op.Wrote != nil && explains(*op.Wrote, seen) }
	if len(r.unanswered[plain(seen)]) == 1 && r.unanswered[trace.Value{Unknown: true}] == nil &&
		!r.began(seen) && !slices.ContainsFunc(r.window, wrote) && !slices.ContainsFunc(r.pending, wrote) {
		delete(r.unanswered, plain(seen))
	}
}

// began reports whether the key may have had a value at the last cut.
func (r *register) began(seen trace.Value) bool {
	return slices.ContainsFunc(r.start, func(op operation) bool { return explains(op.result(), seen) })
}

// lastOf picks the operations that no other is sure to have followed.
func (r *register) lastOf(ops []operation) []operation {
	var lastCall int64
	for _, op := range ops {
		if !op.straddles {
			lastCall = max(lastCall, op.request.call)
		}
	}
	last := slices.DeleteFunc(slices.Clone(ops), func(op operation) bool { return op.end < lastCall })
	if lastCall == 0 {
		return slices.Concat(r.start, last)
	}
	return last
}

// around returns the last operations to end before a read began, and those that overlap it.
func (r *register) around(read operation) (before, during []operation) {
	for _, op := range r.window {
		if op.end < read.request.call {
			before = append(before, op)
		} else {
			during = append(during, op)
		}
	}
	return slices.DeleteFunc(r.lastOf(before), func(op operation) bool { return op.request == nil }), during
}

type verdict int

const (
	legal verdict = iota
	illegal
	tooHard
)

// judge looks for an order of the window in which every read sees the last write.
func (r *register) judge(rangeDeletes []operation) verdict {
	if len(r.window) == 1 && r.began(*r.window[0].Saw) {
		return legal
	}
	steps := 0
	model := porcupine.Model{
		// The state is the last value, or nil for whatever the key held at the cut.
		Init: func() any { return nil },
		Step: func(state, input, _ any) (bool, any) {
			op := input.(*operation)
			held, known := state.(trace.Value)
			steps++
			return steps <= stepBudget &&
				(op.Saw == nil || known && explains(held, *op.Saw) || !known && r.began(*op.Saw)), op.result()
		},
	}
	switch {
	case porcupine.CheckOperations(model, r.history(rangeDeletes)):
		return legal
	case steps > stepBudget:
		return tooHard
	default:
		return illegal
	}
}

// history is the window, with each write that may have happened and would explain a read in it.
// Such a write never ends, so that it can also come after everything.
func (r *register) history(rangeDeletes []operation) (history []porcupine.Operation) {
	var possible []operation
	var seen []trace.Value
	for i, op := range r.window {
		if op.straddles {
			possible = append(possible, op)
			continue
		}
		history = append(history, porcupine.Operation{Input: &r.window[i], Call: op.request.call, Return: op.end})
		if op.Saw != nil {
			seen = append(seen, plain(*op.Saw))
		}
	}
	possible = slices.Concat(possible, r.pending, rangeDeletes, r.unanswered[trace.Value{Unknown: true}])
	for i, value := range seen {
		if !slices.Contains(seen[:i], value) {
			possible = append(possible, r.unanswered[value]...)
		}
	}
	// Writes of one value differ only in when they began, and each read needs at most one.
	slices.SortStableFunc(possible, func(a, b operation) int { return int(a.request.call - b.request.call) })
	offered := map[trace.Value]int{}
	for i, op := range possible {
		if op.Wrote == nil {
			continue
		}
		readers := 0
		for _, value := range seen {
			if explains(*op.Wrote, value) {
				readers++
			}
		}
		if offered[*op.Wrote] < readers {
			offered[*op.Wrote]++
			history = append(history, porcupine.Operation{Input: &possible[i], Call: op.request.call, Return: never})
		}
	}
	return history
}
