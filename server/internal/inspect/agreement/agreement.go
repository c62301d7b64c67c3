// Package agreement finds the keys on which the stores of one etcd cluster disagree, and the entries that wrote them.
//
// Stores are compared by value, since one lost write shifts the revision of every later key. They seldom stop at the
// same entry, so a key has diverged only if the store that is behind holds what the other cannot have held then.
package agreement

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"raftarium/server/internal/inspect/datadir"
)

// The most keys that a result lists.
const (
	MaxDifferences = 10_000
	MaxRecent      = 2_000
)

// The lists are sorted and cut only after this many more keys.
const trimSlack = 10_000

// Store is one database to compare.
type Store struct {
	*datadir.Database
	// FollowsLog says that its index counts the entries of the cluster's log. A backup's does not, once the cluster
	// has been restored.
	FollowsLog bool
	// Keys and Damage are set by Compare. A store with Damage is in no pair, and holds nothing.
	Keys   int
	Damage error
}

// State is whether a store has a key.
type State int

// A store has no row of an Absent key, and a tombstone for a Deleted one.
const (
	Absent State = iota
	Deleted
	Present
)

// Holding is the last row that a store has of a key.
type Holding struct {
	State    State
	Revision datadir.Revision
	Lease    int64
	Bytes    int
	Checksum uint64
}

func (h Holding) hasValueOf(other Holding) bool {
	return (h.State == Present) == (other.State == Present) && h.Checksum == other.Checksum
}

// Key is what each store holds of one key, at the store's place.
type Key struct {
	Name     string
	Holdings []Holding
}

func (k Key) newestRevision() (revision int64) {
	for _, holding := range k.Holdings {
		revision = max(revision, holding.Revision.Main)
	}
	return revision
}

// Difference is a key that has diverged.
type Difference struct {
	Key
	// Stores are the places of those that provably differ from another.
	Stores []int
	// Writers has, at each of those places, the entry that left the store's holding.
	Writers []Writer
	// Blamed is the entry that took effect on some of Stores and not on the others, if the WALs show one.
	Blamed Writer
	// Lacking are the places of the stores that lack its effect.
	Lacking []int
}

// Result is what Compare has found.
type Result struct {
	Pairs []*Pair
	// Differences are the oldest of the keys that have diverged, in order of name. Diverged counts them all.
	Differences []Difference
	Diverged    int
	// Recent are the keys that were written last, among those that some store has.
	Recent []Key
}

// Input is one cluster's data.
type Input struct {
	Stores    []*Store
	Log       *datadir.Committed
	Checksums *Checksums
	// Scratch is a folder for a temporary file, which holds keys and no values.
	Scratch string
}

// Compare reads each store once. Its time is linear in their size, and its memory all but constant.
func Compare(ctx context.Context, input Input) (result *Result, err error) {
	var size int64
	for _, store := range input.Stores {
		size += store.Bytes
	}
	records, err := newSpill(input.Scratch, size)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, records.close()) }()

	c := &comparison{Input: input, records: records}
	c.spillRows(ctx)
	c.Pairs = pairUp(input.Stores, input.Log)
	if err := c.readLeads(ctx); err != nil || records.err != nil {
		return nil, cmp.Or(err, records.err)
	}
	for i := range records.parts {
		if err := cmp.Or(ctx.Err(), c.comparePart(&records.parts[i])); err != nil {
			return nil, err
		}
	}
	c.trim(0)
	slices.SortFunc(c.Differences, func(a, b Difference) int { return cmp.Compare(a.Name, b.Name) })
	return &c.Result, c.blame(ctx)
}

type comparison struct {
	Input
	Result
	records *spill
}

func (c *comparison) spillRows(ctx context.Context) {
	for place, store := range c.Stores {
		store.Damage = store.Rows(ctx, func(row datadir.Row) {
			holding := Holding{State: Deleted, Revision: row.Revision}
			if !row.IsTombstone {
				holding = Holding{Present, row.Revision, row.Lease, len(row.Value), c.Checksums.Of(row.Key, row.Value)}
			}
			c.records.add(record{shorten(row.Key), place, holding})
		})
	}
}

// suspect is a key whose last values differ. It has a history for each pair.
type suspect struct {
	Key
	histories []history
}

// comparePart goes through a part twice: for each key's last rows, and then for the history of those that differ.
func (c *comparison) comparePart(p *part) error {
	holdings := map[string][]Holding{}
	err := c.records.each(p, func(r record) {
		if r.store == fromLog || c.Stores[r.store].Damage != nil {
			return
		}
		last := holdings[string(r.key)]
		if last == nil {
			last = make([]Holding, len(c.Stores))
			holdings[string(r.key)] = last
		}
		last[r.store] = r.Holding
	})
	suspects := map[string]suspect{}
	for name, last := range holdings {
		if key := (Key{name, last}); c.tally(key) {
			suspects[name] = suspect{key, make([]history, len(c.Pairs))}
		}
	}
	if err == nil && len(suspects) > 0 {
		err = c.records.each(p, func(r record) {
			s := suspects[string(r.key)]
			for i := range s.histories {
				c.Pairs[i].follow(&s.histories[i], s.Key, r)
			}
		})
	}
	for _, s := range suspects {
		c.judge(s)
	}
	return err
}

// tally counts a key, and reports whether any two stores differ in its last value.
func (c *comparison) tally(key Key) (isSuspect bool) {
	isHeld := false
	for place, holding := range key.Holdings {
		if holding.State == Present {
			c.Stores[place].Keys++
			isHeld = true
		}
	}
	if isHeld {
		c.Recent = append(c.Recent, key)
		c.trim(trimSlack)
	}
	for _, pair := range c.Pairs {
		behind, ahead := key.Holdings[pair.Behind], key.Holdings[pair.Ahead]
		if !behind.hasValueOf(ahead) {
			isSuspect = true
		} else if pair.IsLevel && behind.State == Present && behind.Revision.Main != ahead.Revision.Main {
			pair.Shifted++
		}
	}
	return isSuspect
}

func (c *comparison) judge(s suspect) {
	var stores []int
	for i, pair := range c.Pairs {
		if pair.judge(s.histories[i], s.Key) {
			stores = append(stores, pair.Behind, pair.Ahead)
		}
	}
	if len(stores) > 0 {
		slices.Sort(stores)
		c.Diverged++
		c.Differences = append(c.Differences, Difference{Key: s.Key, Stores: slices.Compact(stores)})
		c.trim(trimSlack)
	}
}

// keepFirst sorts and cuts a list once it has more than slack items beyond the most that it may keep.
func keepFirst[T any](list []T, most, slack int, order func(a, b T) int) []T {
	if len(list) <= most+slack {
		return list
	}
	slices.SortFunc(list, order)
	return list[:most]
}

// trim keeps the oldest differences, because later ones are often their echoes.
func (c *comparison) trim(slack int) {
	c.Differences = keepFirst(c.Differences, MaxDifferences, slack, func(a, b Difference) int {
		return compareAges(a.Key, b.Key)
	})
	c.Recent = keepFirst(c.Recent, MaxRecent, slack, func(a, b Key) int { return compareAges(b, a) })
}

func compareAges(a, b Key) int {
	if order := cmp.Compare(a.newestRevision(), b.newestRevision()); order != 0 {
		return order
	}
	return cmp.Compare(a.Name, b.Name)
}
