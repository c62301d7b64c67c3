package check

import (
	"cmp"
	"slices"

	"raftarium/engine/internal/record"
	"raftarium/engine/trace"
)

// restoring holds what a Consul restore must keep. That restore is an entry in the same log, so
// every entry survives it, and only the keys show what was lost.
type restoring struct {
	// unsorted are the changes that have not yet been matched with acknowledgements, oldest first.
	unsorted []keyChange
	owed     map[string]*owedKey
	// awaitingRestore is true from when every disk was emptied until the keys are next judged.
	awaitingRestore bool
	undone          []undoing
	// hasShedDeletes is true once keys that were deleted long ago have been dropped from owed.
	hasShedDeletes bool
}

type keyChange struct {
	index, term uint64
	key         string
	left        keyValue
}

type keyValue struct {
	exists bool
	text   string
	// session holds its lock, if any does.
	session string
}

// owedKey is the last acknowledged write of a key.
type owedKey struct {
	write
	key string
	// values are what the write left, and what later ones left that were never acknowledged.
	values []keyValue
}

// undoing is a loss that another restore could still make good.
type undoing struct {
	keys    []*owedKey
	finding *finding
}

func (o *owedKey) keptIn(keys keySet) bool {
	held, exists := keys[o.key]
	return slices.Contains(o.values, keyValue{exists, held.Value, held.Session})
}

// checkRestore takes each entry as it is first applied. It holds that a restore undoes no acknowledged write.
func (c *cluster) checkRestore(e *trace.Applied) {
	if !e.Restored {
		for _, change := range e.Changes {
			left := keyValue{!change.Deleted, change.Value, change.Session}
			c.unsorted = append(c.unsorted, keyChange{e.Index, e.Term, record.Raw(change.Key), left})
		}
		return
	}
	keys := c.keys[e.Member]
	c.undone = slices.DeleteFunc(c.undone, func(u undoing) bool {
		if slices.ContainsFunc(u.keys, func(o *owedKey) bool { return !o.keptIn(keys) }) {
			return false
		}
		c.repair(u.finding)
		for _, o := range u.keys {
			c.owed[o.key] = o
		}
		return true
	})
	c.sortChanges(len(c.unsorted))
	c.checkOwedKeys(keys, "a snapshot without it was restored")
}

// awaitRestore lets a datacenter that has lost every disk elect a leader, which it needs in order to
// restore. The writes that are still acknowledged are those in a snapshot.
func (c *cluster) awaitRestore() {
	c.sortChanges(len(c.unsorted))
	c.acknowledged, c.awaitingRestore = nil, len(c.owed) > 0
}

// checkUnrestored holds that a datacenter that has lost every disk is restored before it is used.
func (c *cluster) checkUnrestored() {
	if !c.awaitingRestore {
		return
	}
	if leader := c.newestLeader(); leader != "" {
		c.checkOwedKeys(c.keys[leader], leader+" leads without it, and no snapshot has been restored")
	}
}

// sortChanges matches so many of the oldest changes with their acknowledgements.
func (c *cluster) sortChanges(count int) {
	for _, change := range c.unsorted[:count] {
		if w := c.acknowledgedAt(change.index, change.term); w != nil {
			c.owed[change.key] = &owedKey{write: *w, key: change.key}
		}
		if o := c.owed[change.key]; o != nil {
			o.values = append(o.values, change.left)
		}
	}
	c.unsorted = slices.Clone(c.unsorted[count:])
}

func (c *cluster) checkOwedKeys(keys keySet, why string) {
	c.awaitingRestore = false
	if c.hasShedDeletes && len(keys) > 0 {
		c.reportUnknown("durability", "a restore may have undone deletes that the check no longer remembers")
	}
	var missing []*owedKey
	var lost []write
	for key, o := range c.owed {
		if !o.keptIn(keys) {
			missing, lost = append(missing, o), append(lost, o.write)
			delete(c.owed, key)
		}
	}
	// One delete can cover many keys.
	slices.SortFunc(
		lost,
		func(a, b write) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.index, b.index)) },
	)
	if f := c.reportLosses(slices.Compact(lost), why); f != nil {
		c.undone = append(c.undone, undoing{missing, f})
	}
}
