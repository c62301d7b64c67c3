package mvcc

import (
	"slices"

	"raftarium/engine/internal/bug"
)

// These sizes are etcd's.
const (
	// One pass of SyncWatchers serves this many watchers, and gives each this many revisions.
	maxWatchersPerSync = 512
	maxBatchRevisions  = 1000
)

// Group says how a watcher is given its changes. A watcher that has ended is in no group.
type Group string

// The groups.
const (
	// Synced watchers are given each change as it is made.
	Synced Group = "synced"
	// Unsynced watchers are behind, and catch up from the stored rows.
	Unsynced Group = "unsynced"
	// Victim watchers found their stream's channel full, and hold a response that did not fit.
	Victim Group = "victim"
)

// Watcher follows a span. Only this package changes its fields.
type Watcher struct {
	// ID is unique on its stream.
	ID    int64
	Span  Span
	Group Group
	// Cursor is the first revision for which no response has been made. etcd calls it minRev.
	Cursor int64
	// Responses counts those that have been made for it, apart from progress notices.
	Responses int

	stream *WatchStream
	start  int64
	// held is a victim's response.
	held WatchResponse
}

// Watchable is a store's watchers, in etcd's three groups. It has no clock. Its owner calls Notify after
// each write, and calls SyncWatchers and MoveVictims from time to time while their groups have members.
type Watchable struct {
	store *Store
	bugs  bug.Set
	// notified is the last revision that Notify has seen.
	notified                  int64
	synced, unsynced, victims []*Watcher
}

// NewWatchable has no watchers yet.
func NewWatchable(store *Store, bugs bug.Set) *Watchable {
	return &Watchable{store: store, bugs: bugs, notified: store.revision}
}

// Count is the number of watchers in a group.
func (s *Watchable) Count(group Group) int { return len(*s.members(group)) }

func (s *Watchable) members(group Group) *[]*Watcher {
	switch group {
	case Synced:
		return &s.synced
	case Unsynced:
		return &s.unsynced
	default:
		return &s.victims
	}
}

// join puts a watcher in a group. The watcher must not be in any group's list.
func (s *Watchable) join(w *Watcher, group Group) {
	w.Group = group
	members := s.members(group)
	*members = append(*members, w)
}

// place puts a watcher in the group that its cursor calls for. A cursor in the future counts as synced.
func (s *Watchable) place(w *Watcher) {
	if w.Cursor > s.store.revision {
		s.join(w, Synced)
	} else {
		s.join(w, Unsynced)
	}
}

func (s *Watchable) remove(w *Watcher) {
	members := s.members(w.Group)
	*members = slices.DeleteFunc(*members, func(other *Watcher) bool { return other == w })
	w.Group = ""
}

// offer sends changes to a watcher, or makes it a victim that holds them.
func (s *Watchable) offer(w *Watcher, changes []Change) (sent bool) {
	w.Responses++
	response := WatchResponse{Watcher: w, Revision: s.store.revision, Changes: changes}
	if w.stream.send(response) {
		return true
	}
	w.held = response
	s.join(w, Victim)
	return false
}

// Notify gives the store's latest revision to the synced watchers, unless it has done so already.
func (s *Watchable) Notify() {
	revision := s.store.revision
	isNew := revision != s.notified
	s.notified = revision
	if !isNew || len(s.synced) == 0 {
		return
	}
	// The latest revision is never compacted.
	all, _, _ := s.store.Since(Prefix(""), revision, 1)
	s.synced = slices.DeleteFunc(s.synced, func(w *Watcher) bool {
		changes := changesIn(w.Span, all)
		if len(changes) == 0 || revision < w.Cursor {
			return false
		}
		sent := s.offer(w, changes)
		if !sent || !s.bugs[bug.KeepWatchCursor] {
			w.Cursor = revision + 1
		}
		return !sent
	})
}

func changesIn(span Span, all []Change) (changes []Change) {
	for _, change := range all {
		if span.contains(change.Key) {
			changes = append(changes, change)
		}
	}
	return changes
}

// SyncWatchers makes one pass over the unsynced watchers. Those that are still behind go to the back of the group.
func (s *Watchable) SyncWatchers() {
	count := min(len(s.unsynced), maxWatchersPerSync)
	chosen := s.unsynced[:count]
	s.unsynced = slices.Clone(s.unsynced[count:])
	for _, w := range chosen {
		s.catchUp(w)
	}
}

func (s *Watchable) catchUp(w *Watcher) {
	changes, next, err := s.store.Since(w.Span, w.Cursor, maxBatchRevisions)
	if err != nil {
		s.endCompacted(w)
		return
	}
	w.Cursor = next
	if s.bugs[bug.LowerFutureCursor] {
		w.Cursor = min(next, s.store.revision+1)
	}
	if len(changes) == 0 || s.offer(w, changes) {
		s.place(w)
	}
}

// endCompacted tells a watcher that the revisions it needs are gone. If the notice does not fit, the
// watcher keeps its cursor, so that the next pass tries again.
func (s *Watchable) endCompacted(w *Watcher) {
	switch {
	case w.stream.send(WatchResponse{Watcher: w, CompactRevision: s.store.compacted}):
		w.Responses++
		w.Group = ""
	case s.bugs[bug.SkipCompactedNotice]:
		w.Cursor = s.store.revision + 1
		s.join(w, Synced)
	default:
		s.join(w, Unsynced)
	}
}

// MoveVictims tries again to send the response that each victim holds.
func (s *Watchable) MoveVictims() {
	s.victims = slices.DeleteFunc(s.victims, func(w *Watcher) bool {
		w.held.Revision = w.Cursor - 1
		if !w.stream.send(w.held) {
			return false
		}
		w.held = WatchResponse{}
		s.place(w)
		return true
	})
}

// Restore replaces the store. The synced watchers may have missed changes, so they become unsynced.
func (s *Watchable) Restore(store *Store) {
	s.store, s.notified = store, store.revision
	for _, w := range s.synced {
		s.join(w, Unsynced)
	}
	s.synced = nil
}
