package differential

import (
	"math"
	"math/rand/v2"
	"slices"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/mvcc"
)

// Few enough to collide often, and over 12, where Go's sort stops keeping ties in order.
var keys = []mvcc.Bytes{
	"\x00", "a", "a\x00", "a/", "a/1", "a/2", "a/3", "a0", "aa", "ab", "a\xff", "b", "b/1", "b/2", "b/3",
	"c", "d", "e", "f", "g", "h", "é", "\xff", "\xff\xff",
}

// generator draws requests, valid and not, around the state that the answers so far have shown.
type generator struct {
	*rand.Rand
	revision, compacted int64
	// written is the key of the previous request, if that was a put that succeeded.
	written mvcc.Bytes
	// fatal are the revisions that may have both deleted and put a key. Compacting at one makes
	// real etcd lose the key's row, and exit when it is next read.
	fatal map[int64]bool
	// accounts is nil unless the sequence has users.
	accounts *accounts
}

// newGenerator gives users to the sequences with even seeds. The others spend all their requests on keys.
func newGenerator(seed uint64) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), revision: 1, fatal: map[int64]bool{}} //nolint:gosec // a seed must replay
	if seed%2 == 0 {
		g.accounts = &accounts{passwords: map[string]string{}}
	}
	return g
}

func (g *generator) observe(r request, a answer) {
	if g.accounts != nil {
		g.accounts.observe(r, a)
	}
	if r.kind == "txn" && a.Revision > g.revision {
		g.fatal[a.Revision] = len(deletedPuts(r.arguments.(mvcc.Op))) > 0
	}
	g.revision, g.written = max(g.revision, a.Revision), ""
	switch {
	case a.Error != "":
	case r.kind == "compact":
		g.compacted = r.arguments.(int64)
	case r.kind == "put":
		g.written = r.arguments.(mvcc.Op).Put.Key
	}
}

func (g *generator) next() request {
	if g.accounts != nil {
		return g.nextAsSomebody()
	}
	return g.nextAboutKeys()
}

func (g *generator) nextAboutKeys() request {
	// With users, fewer puts succeed, so more of those are followed by a watch.
	if g.written != "" && (g.oneIn(16) || g.accounts != nil && g.oneIn(4)) {
		span := pick(g, mvcc.Span{Key: g.written}, mvcc.Prefix(g.written[:1]), mvcc.Prefix(""), mvcc.Span{Key: g.written, End: mvcc.Unbounded})
		return watch(client.Watch{Span: span, Revision: min(max(g.someRevision(), 1), g.revision)}, g.revision)
	}
	switch n := g.IntN(100); {
	case n < 28:
		return do("put", g.put())
	case n < 50:
		return do("range", g.read())
	case n < 54:
		return do("delete", g.delete())
	case n < 82:
		op := g.txn(0)
		for _, p := range deletedPuts(op) {
			// Real etcd panics if the key whose value or lease is to be kept has just been deleted.
			p.IgnoreValue, p.IgnoreLease = false, false
		}
		return do("txn", op)
	case n < 84:
		revision := g.someRevision()
		for g.fatal[revision] {
			revision--
		}
		return compact(revision)
	case n < 91:
		return hashKV(sometimes(g, 2, g.someRevision()))
	case n < 95:
		// No lease may expire, since the two clocks differ. The last TTL is too large.
		return grant(g.lease(), pick[int64](g, 3600, 86400, 1_000_000, 9_000_000_000, 9_000_000_001))
	case n < 96:
		return revoke(g.lease())
	case n < 99:
		return timeToLive(g.lease())
	default:
		return leases()
	}
}

// deletedPuts lists the puts of a transaction whose keys it also deletes, in whichever branches.
// etcd means to refuse these, but overlooks open-ended deletes and some nested ones.
func deletedPuts(txn mvcc.Op) []*mvcc.Put {
	var puts []*mvcc.Put
	var deletes []mvcc.Span
	for ops := []mvcc.Op{txn}; len(ops) > 0; ops = ops[1:] {
		switch op := ops[0]; {
		case op.Put != nil:
			puts = append(puts, op.Put)
		case op.Delete != nil:
			deletes = append(deletes, op.Delete.Span)
		case op.Txn != nil:
			ops = slices.Concat(ops, op.Txn.Then, op.Txn.Else)
		}
	}
	return slices.DeleteFunc(puts, func(p *mvcc.Put) bool {
		return !slices.ContainsFunc(deletes, func(s mvcc.Span) bool {
			return s.Key == p.Key || s.Key < p.Key && (p.Key < s.End || s.End == mvcc.Unbounded)
		})
	})
}

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

// sometimes is value one time in n, and otherwise zero.
func sometimes[T any](g *generator, n int, value T) (zero T) {
	if g.oneIn(n) {
		return value
	}
	return zero
}

func (g *generator) key() mvcc.Bytes {
	if g.oneIn(200) {
		return ""
	}
	return pick(g, keys...)
}

func (g *generator) value() mvcc.Bytes {
	return pick[mvcc.Bytes](g, "", "1", "10", "2", "x", "\x00\xff")
}

func (g *generator) lease() int64 { return pick[int64](g, 1, 2, 3, 300, math.MaxInt64, -5) }

// someRevision favours the two ends of the history, and steps over them.
func (g *generator) someRevision() int64 {
	switch n := g.IntN(20); {
	case n < 1:
		return g.Int64N(4) - 2
	case n < 5:
		return g.compacted + g.Int64N(3) - 1
	case n < 9:
		return g.revision + g.Int64N(3) - 1
	default:
		return g.compacted + g.Int64N(g.revision-g.compacted+1)
	}
}

// span is more than a single key one time in n. Its end may come before its start.
func (g *generator) span(n int) mvcc.Span {
	span := g.anySpan(n)
	if g.accounts.isJudgedByChance(span) {
		span.End = ""
	}
	return span
}

func (g *generator) anySpan(n int) mvcc.Span {
	key := g.key()
	if !g.oneIn(n) {
		return mvcc.Span{Key: key}
	}
	return pick(g, mvcc.Span{Key: key, End: g.key()}, mvcc.Span{Key: key, End: mvcc.Unbounded}, mvcc.Prefix(key), mvcc.Prefix("a"), mvcc.Prefix(""))
}

func (g *generator) put() mvcc.Op {
	p := &mvcc.Put{Key: g.key(), Lease: sometimes(g, 5, g.lease()), PrevKV: g.oneIn(2), IgnoreValue: g.oneIn(12), IgnoreLease: g.oneIn(12)}
	if !p.IgnoreValue || g.oneIn(8) {
		p.Value = g.value()
	}
	return mvcc.Op{Put: p}
}

func (g *generator) delete() mvcc.Op {
	return mvcc.Op{Delete: &mvcc.Delete{Span: g.span(6), PrevKV: g.oneIn(2)}}
}

func (g *generator) read() mvcc.Op {
	bound := func() int64 { return sometimes(g, 10, g.revision-g.Int64N(40)) }
	return mvcc.Op{Range: &mvcc.Range{
		Span:     pick(g, g.span(1), g.span(2)),
		Revision: sometimes(g, 3, g.someRevision()),
		Limit:    sometimes(g, 2, pick[int64](g, -1, 1, 2, 3, 5, 14, math.MaxInt64)),
		SortBy:   sometimes(g, 2, pick(g, mvcc.FieldValue, mvcc.FieldVersion, mvcc.FieldCreate, mvcc.FieldMod)),
		Order:    pick(g, mvcc.Unordered, mvcc.Ascending, mvcc.Descending),
		KeysOnly: g.oneIn(5), CountOnly: g.oneIn(10), Serializable: g.oneIn(4),
		MinMod: bound(), MaxMod: bound(), MinCreate: bound(), MaxCreate: bound(),
	}}
}

func (g *generator) txn(depth int) mvcc.Op {
	txn := &mvcc.Txn{Then: g.branch(depth), Else: g.branch(depth)}
	for range g.IntN(3) {
		txn.If = append(txn.If, g.condition())
	}
	return mvcc.Op{Txn: txn}
}

func (g *generator) branch(depth int) (ops []mvcc.Op) {
	if g.oneIn(300) {
		// Close to the limit of 128, which nested transactions share with their parents.
		for range 124 + g.IntN(6) {
			ops = append(ops, mvcc.Op{Range: &mvcc.Range{Span: mvcc.Span{Key: pick(g, keys...)}}})
		}
	}
	for range g.IntN(5 - depth) {
		switch n := g.IntN(20); {
		case n < 7:
			ops = append(ops, g.put())
		case n < 10:
			ops = append(ops, g.delete())
		case n < 14 && depth < 3:
			ops = append(ops, g.txn(depth+1))
		default:
			ops = append(ops, g.read())
		}
	}
	return ops
}

func (g *generator) condition() mvcc.Compare {
	c := mvcc.Compare{
		Span: g.span(4), Operator: pick(g, "=", "!=", "<", ">"),
		Field: pick(g, mvcc.FieldValue, mvcc.FieldVersion, mvcc.FieldCreate, mvcc.FieldMod, mvcc.FieldLease),
	}
	switch c.Field {
	case mvcc.FieldValue:
		c.Value = g.value()
	case mvcc.FieldVersion:
		c.Number = g.Int64N(4)
	case mvcc.FieldLease:
		c.Number = sometimes(g, 2, g.lease())
	default:
		c.Number = sometimes(g, 2, g.revision-g.Int64N(20))
	}
	return c
}
