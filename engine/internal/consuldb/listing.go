package consuldb

import (
	"slices"
	"strings"
)

// The journal keeps at least this many changes.
const journalLength = 1024

// journal has the latest changes to one store's keys. Real Consul has no such thing. It changes no answer's
// meaning or timing, and only spares the simulation from copying every key of a prefix for each blocking query.
type journal struct {
	// dropped counts the changes before the first that is kept.
	dropped int
	changes []journaled
}

type journaled struct {
	key string
	// growth is what the change adds to the number of keys.
	growth int
	// buriedAt is the index of a tombstone, and 0 for a change to a key.
	buriedAt uint64
}

func (j *journal) add(effects Effects) {
	if excess := len(j.changes) - journalLength; excess > journalLength {
		j.dropped += excess
		j.changes = slices.Delete(j.changes, 0, excess)
	}
	for _, change := range effects.Keys {
		switch {
		case change.After == nil:
			j.changes = append(j.changes, journaled{key: change.Before.Key, growth: -1})
		case change.Before == nil:
			j.changes = append(j.changes, journaled{key: change.After.Key, growth: 1})
		default:
			j.changes = append(j.changes, journaled{key: change.After.Key})
		}
	}
	for _, tombstone := range effects.buried {
		j.changes = append(j.changes, journaled{key: tombstone.Key, buriedAt: tombstone.Index})
	}
}

// Bookmark is the state of one prefix in one store when it was listed. The zero value is no bookmark.
type Bookmark struct {
	journal  *journal
	position int
	count    int
	// highest is the highest index among the prefix's live keys and tombstones.
	highest uint64
}

// Listing is a key or a prefix, with the index that a blocking query compares.
type Listing struct {
	Pairs []Pair
	Index uint64
	// A Partial listing has only the pairs written since a bookmark, and names the keys Removed.
	Partial bool
	Removed []string
	// Count is the number of keys, including those that a partial listing leaves out.
	Count    int
	Bookmark Bookmark
}

// Key reads one key. Its index is the key's, or for a missing key the latest of any.
func (s *Store) Key(key string) Listing {
	pair := s.keys.get(key)
	if pair == nil {
		return Listing{Index: s.indexes.Keys}
	}
	return Listing{Pairs: []Pair{*pair}, Index: pair.ModifyIndex, Count: 1}
}

// List reads a prefix. Its index is the highest of its live keys and tombstones, or with neither the latest of any
// key. Given the bookmark of an earlier listing of the prefix, it costs only as much as the changes since.
func (s *Store) List(prefix string, since Bookmark) Listing {
	listing, ok := s.listChanges(prefix, since)
	mark := &listing.Bookmark
	if !ok {
		listing = Listing{Pairs: s.keys.under(prefix)}
		mark.count, mark.highest = len(listing.Pairs), highestIndex(listing.Pairs)
		for _, tombstone := range s.tombstones.under(prefix) {
			mark.highest = max(mark.highest, tombstone.Index)
		}
	}
	mark.journal, mark.position = s.journal, s.journal.dropped+len(s.journal.changes)
	listing.Count, listing.Index = mark.count, mark.highest
	if mark.highest == 0 || prefix == "" {
		listing.Index = s.indexes.Keys
	}
	return listing
}

// listChanges fails if the bookmark is from another store, or older than the journal.
func (s *Store) listChanges(prefix string, mark Bookmark) (listing Listing, ok bool) {
	if mark.journal != s.journal || mark.position < s.journal.dropped {
		return listing, false
	}
	var keys []string
	var newest uint64
	for _, change := range s.journal.changes[mark.position-s.journal.dropped:] {
		if !strings.HasPrefix(change.key, prefix) {
			continue
		}
		mark.count += change.growth
		newest = max(newest, change.buriedAt)
		if change.buriedAt == 0 {
			keys = append(keys, change.key)
		}
	}
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		if pair := s.keys.get(key); pair != nil {
			listing.Pairs = append(listing.Pairs, *pair)
		} else {
			listing.Removed = append(listing.Removed, key)
		}
	}
	newest = max(newest, highestIndex(listing.Pairs))
	// Deleting a shorter prefix leaves no tombstone under this one, so the index may have fallen.
	ok = len(keys) == 0 || newest > mark.highest
	mark.highest = max(mark.highest, newest)
	listing.Partial, listing.Bookmark = true, mark
	return listing, ok
}

func highestIndex(pairs []Pair) (index uint64) {
	for _, pair := range pairs {
		index = max(index, pair.ModifyIndex)
	}
	return index
}
