package replicate

import (
	"bytes"
	"slices"
	"strings"

	"github.com/google/btree"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consuldb"
)

const treeDegree = 8

// listing is a client's copy of a key or a prefix. Answers that hold only the changes keep it up to
// date, so following n writes does not cost n whole listings.
type listing struct {
	pairs    *btree.BTreeG[consuldb.Pair]
	bookmark client.Bookmark
}

func newListing() listing {
	return listing{pairs: btree.NewG(treeDegree, func(a, b consuldb.Pair) bool { return a.Key < b.Key })}
}

// snapshot returns a copy that later updates leave alone. It copies no pair.
func (l listing) snapshot() listing { return listing{l.pairs.Clone(), l.bookmark} }

func (l listing) get(key string) (consuldb.Pair, bool) { return l.pairs.Get(consuldb.Pair{Key: key}) }

func (l listing) has(key string) bool { return l.pairs.Has(consuldb.Pair{Key: key}) }

// all returns every pair, in order.
func (l listing) all() []consuldb.Pair {
	pairs := make([]consuldb.Pair, 0, l.pairs.Len())
	l.pairs.Ascend(func(pair consuldb.Pair) bool {
		pairs = append(pairs, pair)
		return true
	})
	return pairs
}

// among returns the pairs that it has of some keys, in order.
func (l listing) among(keys []string) (pairs []consuldb.Pair) {
	for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) {
		if pair, ok := l.get(key); ok {
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

// update takes an answer, and returns the keys that it adds, changes or removes.
func (l *listing) update(pairs []consuldb.Pair, meta client.Meta) (changed []string) {
	l.bookmark = meta.Bookmark
	removed := meta.Removed
	if !meta.Partial {
		removed = l.missingFrom(pairs)
	}
	for _, key := range removed {
		if _, had := l.pairs.Delete(consuldb.Pair{Key: key}); had {
			changed = append(changed, key)
		}
	}
	for _, pair := range pairs {
		if old, had := l.get(pair.Key); !had || !samePair(old, pair) {
			l.pairs.ReplaceOrInsert(pair)
			changed = append(changed, pair.Key)
		}
	}
	return changed
}

// missingFrom lists its keys that a whole answer lacks. Consul answers in order of key.
func (l listing) missingFrom(pairs []consuldb.Pair) (keys []string) {
	byKey := func(pair consuldb.Pair, key string) int { return strings.Compare(pair.Key, key) }
	for _, old := range l.all() {
		if _, kept := slices.BinarySearchFunc(pairs, old.Key, byKey); !kept {
			keys = append(keys, old.Key)
		}
	}
	return keys
}

func samePair(a, b consuldb.Pair) bool {
	return a.ModifyIndex == b.ModifyIndex && a.CreateIndex == b.CreateIndex && a.Flags == b.Flags && bytes.Equal(a.Value, b.Value)
}
