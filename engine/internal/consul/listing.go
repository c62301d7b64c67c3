package consul

import (
	"maps"
	"math"
	"slices"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/mvcc"
)

// bookmark is the state of one prefix in one store when it was listed. It is never modified.
type bookmark struct {
	keys                        *mvcc.Store
	revision, tombstoneRevision int64
	count                       int
	// highest is the highest index among the prefix's live keys and tombstones.
	highest uint64
}

// read returns a key or a prefix, with the index that a blocking query compares. That is the
// highest of its live keys and, for a prefix, its tombstones; with neither, the latest of any key.
// Given the bookmark of an earlier listing, it costs only as much as the changes since.
func (s *store) read(key string, recurse bool, since client.Bookmark) client.Listing {
	answer, mark, ok := s.readChanges(key, since)
	if !ok {
		answer = client.Listing{Pairs: scan(s.keys, key, recurse)}
		mark = bookmark{count: len(answer.Pairs), highest: highestIndex(answer.Pairs)}
		if recurse {
			mark.highest = max(mark.highest, highestIndex(scan(s.tombstones, key, true)))
		}
	}
	if recurse {
		mark.keys, mark.revision, mark.tombstoneRevision = s.keys, s.keys.Revision(), s.tombstones.Revision()
		answer.Meta.Bookmark = mark
	}
	index := mark.highest
	if index == 0 || recurse && key == "" {
		index = s.latest
	}
	answer.Count, answer.Meta.Index = mark.count, max(index, 1)
	return answer
}

// readChanges fails if the bookmark is from another store, or from before a compaction.
func (s *store) readChanges(prefix string, since client.Bookmark) (answer client.Listing, mark bookmark, ok bool) {
	mark, _ = since.(bookmark)
	if mark.keys != s.keys {
		return answer, mark, false
	}
	changes, _, errKeys := s.keys.Since(spanOf(prefix, true), mark.revision+1, math.MaxInt)
	tombstones, _, errTombstones := s.tombstones.Since(spanOf(prefix, true), mark.tombstoneRevision+1, math.MaxInt)
	if errKeys != nil || errTombstones != nil {
		return answer, mark, false
	}
	last := map[mvcc.Bytes]mvcc.Change{}
	for _, change := range changes {
		last[change.Key] = change
		if change.Deleted {
			mark.count--
		} else if change.Version == 1 {
			mark.count++
		}
	}
	answer.Meta.Partial = true
	for _, key := range slices.Sorted(maps.Keys(last)) {
		if last[key].Deleted {
			answer.Meta.Removed = append(answer.Meta.Removed, string(key))
		} else {
			answer.Pairs = append(answer.Pairs, decodePair(last[key].KeyValue))
		}
	}
	newest := highestIndex(answer.Pairs)
	for _, tombstone := range tombstones {
		newest = max(newest, decodePair(tombstone.KeyValue).ModifyIndex)
	}
	// Deleting a shorter prefix leaves no tombstone under this one, so the index may have fallen.
	ok = len(changes) == 0 || newest > mark.highest
	mark.highest = max(mark.highest, newest)
	return answer, mark, ok
}

func highestIndex(pairs []client.Pair) (index uint64) {
	for _, pair := range pairs {
		index = max(index, pair.ModifyIndex)
	}
	return index
}
