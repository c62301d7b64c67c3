package check

import (
	"fmt"
	"slices"

	"raftarium/engine/internal/record"
	"raftarium/engine/trace"
)

// Writes with no answer are remembered for good, since one can take effect at any time. Past this
// many in a cluster, the check gives up.
const maxUnanswered = 100_000

// linearizability holds the clients' recent history, key by key.
type linearizability struct {
	registers map[string]*register
	// blank is what a key with no register held at the event blankAt.
	blank   trace.Value
	blankAt int64
	// rangeDeletes are the deletes of many keys that are under way or had no answer.
	rangeDeletes []rangeDelete
	unanswered   int
	restores     int             // under way, or with no answer
	misread      map[string]bool // keys that have a finding
}

type rangeDelete struct {
	*request
	keyRange
}

func newLinearizability() linearizability {
	return linearizability{registers: map[string]*register{}, misread: map[string]bool{}}
}

func (c *cluster) register(key string) *register {
	if c.registers[key] == nil {
		c.registers[key] = &register{start: []operation{{Access: trace.Access{Wrote: new(c.blank)}}}, cutAt: c.blankAt}
	}
	return c.registers[key]
}

// forgetOperations lets every key hold anything, as after a restore.
func (c *cluster) forgetOperations() {
	if c.checker.events == 0 {
		return // the disks are empty because they are new
	}
	c.blank, c.blankAt = trace.Value{Unknown: true}, c.checker.events+1
	for _, r := range c.registers {
		r.forget(c.blankAt)
	}
}

func (c *cluster) judging() bool { return c.restores == 0 && c.unanswered <= maxUnanswered }

func (c *cluster) beginOperation(r *request) {
	if r.Effect.Restores {
		c.restores++
	}
	for _, access := range r.Effect.Accesses {
		if access.End != "" {
			c.rangeDeletes = append(c.rangeDeletes, rangeDelete{r, newKeyRange(access.Key, access.End)})
		} else {
			register := c.register(access.Key)
			register.pending = append(register.pending, operation{Access: access, request: r, end: never})
		}
	}
}

// endOperation holds that the answers about each key fit one order of the requests.
func (c *cluster) endOperation(r *request, reply trace.Reply) {
	if r.Effect.Restores {
		c.endRestore(reply)
	}
	// What an outsider did may or may not be part of the new history.
	inDoubt := reply.Unknown || c.outsiders[r.Member]
	if !inDoubt {
		c.rangeDeletes = slices.DeleteFunc(c.rangeDeletes, func(s rangeDelete) bool { return s.request == r })
	}
	for _, access := range r.Effect.Accesses {
		if inDoubt && access.Wrote != nil {
			c.unanswered++
			if c.unanswered > maxUnanswered {
				c.reportUnknown("linearizability", fmt.Sprintf("more than %d writes had no answer", maxUnanswered))
			}
		}
		if register := c.registers[access.Key]; register != nil && access.End == "" {
			register.release(r, inDoubt && c.unanswered <= maxUnanswered)
		}
	}
	if !inDoubt {
		for _, access := range reply.Effect.Accesses {
			for _, key := range c.keysOf(access) {
				c.addOperation(key, operation{Access: access, request: r, end: c.checker.events})
			}
		}
	}
	for _, access := range r.Effect.Accesses {
		c.tidy(access.Key)
	}
}

func (c *cluster) endRestore(reply trace.Reply) {
	if reply.Unknown {
		c.reportUnknown("linearizability", "a restore had no answer, and may yet take effect")
		return
	}
	c.restores--
	c.forgetOperations()
}

func (c *cluster) keysOf(access trace.Access) []string {
	if access.End == "" {
		return []string{access.Key}
	}
	var keys []string
	deleted := newKeyRange(access.Key, access.End)
	for key := range c.registers {
		if deleted.covers(key) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

func (c *cluster) addOperation(key string, op operation) {
	r := c.register(key)
	if r.add(op) && c.judging() && !c.misread[key] {
		switch r.judge(c.rangeDeletesOver(key)) {
		case illegal:
			c.reportMisread(key, r, op)
		case tooHard:
			c.abandon(key)
		case legal:
		}
	}
	c.tidy(key)
}

func (c *cluster) rangeDeletesOver(key string) (deletes []operation) {
	for _, s := range c.rangeDeletes {
		if s.covers(key) {
			deletes = append(
				deletes,
				operation{Access: trace.Access{Wrote: &trace.Value{}}, request: s.request, end: never},
			)
		}
	}
	return deletes
}

// tidy shortens a key's history when nothing is under way on it or it has grown long, and drops
// the register of a key that is simply gone.
func (c *cluster) tidy(key string) {
	r := c.registers[key]
	if r == nil || len(r.pending) > 0 && len(r.window) < windowSize {
		return
	}
	r.cut(c.checker.events, len(c.rangeDeletes) > 0)
	if len(r.start) > 4*windowSize {
		c.abandon(key)
	}
	if len(c.registers) > idleRegisters && r.onlyHolds(c.blank) {
		delete(c.registers, key)
		c.blankAt = c.checker.events
	}
}

func (c *cluster) abandon(key string) {
	c.reportUnknown("linearizability", "too many requests overlapped on "+record.Brief(key)+" to try every order")
	c.registers[key].forget(c.checker.events)
}

func (c *cluster) reportMisread(key string, r *register, read operation) {
	c.misread[key] = true
	f := c.open("linearizability", 0)
	if f == nil {
		return
	}
	what := fmt.Sprintf("`%s` at %s saw %s", read.request.Label, read.request.Member, holding(key, *read.Saw))
	before, during := r.around(read)
	if last := len(before) - 1; last >= 0 {
		verb := "seen"
		if before[last].Wrote != nil {
			verb = "left"
		}
		what += fmt.Sprintf(
			" after `%s` at %s had %s %s",
			before[last].request.Label,
			before[last].request.Member,
			verb,
			holding(key, before[last].result()),
		)
	}
	for _, op := range slices.Concat(before, during) {
		f.Requests = append(f.Requests, op.request.ID)
	}
	// The end of a session is no client's request.
	f.Requests = slices.DeleteFunc(f.Requests, func(id uint64) bool { return id == 0 })
	slices.Sort(f.Requests)
	f.Requests = slices.Compact(f.Requests)
	c.publish(f, what+", which fits no order of the requests", nil)
}

func holding(key string, value trace.Value) string {
	key = record.Brief(key)
	switch {
	case value.Unknown:
		return key + " as it was"
	case value.Exists:
		return key + " = " + record.Brief(value.Text)
	default:
		return "no " + key
	}
}
