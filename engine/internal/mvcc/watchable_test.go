package mvcc

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"raftarium/engine/internal/bug"
	"raftarium/engine/internal/rpcerr"
)

// watched is a store with one stream. Its first write makes revision 2.
type watched struct {
	*Watchable
	t      *testing.T
	stream *WatchStream
}

func newWatched(t *testing.T, bugs bug.Set) *watched {
	watchable := NewWatchable(New(), bugs)
	return &watched{watchable, t, watchable.NewStream()}
}

func putInto(t *testing.T, store *Store, key Bytes) {
	t.Helper()
	if _, _, err := store.Apply(Op{Put: &Put{Key: key}}, ExecuteReads); err != nil {
		t.Fatal(err)
	}
}

func (w *watched) put(key Bytes, times int) {
	for range times {
		putInto(w.t, w.store, key)
		w.Notify()
	}
}

func (w *watched) watch(key Bytes, from int64) *Watcher {
	w.t.Helper()
	watcher, err := w.stream.Watch(0, Span{Key: key}, from)
	if err != nil {
		w.t.Fatal(err)
	}
	return watcher
}

// drain empties the channel. It shows each response as its watcher's ID, and the revisions that it tells of.
func (w *watched) drain() (shown []string) {
	for {
		r, ok := w.stream.Next()
		switch {
		case !ok:
			return shown
		case r.Watcher == nil:
			shown = append(shown, fmt.Sprintf("all:progress@%d", r.Revision))
		case r.CompactRevision != 0:
			shown = append(shown, fmt.Sprintf("%d:compacted@%d", r.Watcher.ID, r.CompactRevision))
		case len(r.Changes) == 0:
			shown = append(shown, fmt.Sprintf("%d:progress@%d", r.Watcher.ID, r.Revision))
		default:
			first, last := r.Changes[0].ModRevision, r.Changes[len(r.Changes)-1].ModRevision
			shown = append(shown, fmt.Sprintf("%d:%d-%d", r.Watcher.ID, first, last))
		}
	}
}

func (w *watched) expect(want string) {
	w.t.Helper()
	if got := strings.Join(w.drain(), " "); got != want {
		w.t.Errorf("the channel has %q, want %q", got, want)
	}
}

func (w *watched) expectAt(watcher *Watcher, group Group, cursor int64) {
	w.t.Helper()
	if watcher.Group != group || watcher.Cursor != cursor {
		w.t.Errorf("the watcher is %q at %d, want %q at %d", watcher.Group, watcher.Cursor, group, cursor)
	}
}

func TestASyncedWatcherIsGivenEachRevisionAsItIsMade(t *testing.T) {
	w := newWatched(t, nil)
	w.put("a", 1)
	a, b, future := w.watch("a", 0), w.watch("b", 0), w.watch("a", 5)
	w.put("a", 1)
	w.put("b", 1)
	w.Notify()
	w.put("a", 1)
	w.expect("0:3-3 1:4-4 0:5-5 2:5-5")
	w.expectAt(a, Synced, 6)
	w.expectAt(b, Synced, 5)
	w.expectAt(future, Synced, 6)
}

func TestAnUnsyncedWatcherCatchesUpInBatches(t *testing.T) {
	w := newWatched(t, nil)
	w.put("a", 1500)
	a, idle := w.watch("a", 2), w.watch("b", 2)
	w.put("a", 1)
	w.expect("")
	w.SyncWatchers()
	w.expect("0:2-1001")
	w.expectAt(a, Unsynced, 1002)
	w.expectAt(idle, Synced, 1503)
	w.SyncWatchers()
	w.put("a", 1)
	w.expect("0:1002-1502 0:1503-1503")
}

func TestOnePassServesALimitedNumberOfWatchers(t *testing.T) {
	w := newWatched(t, nil)
	for range 600 {
		w.watch("a", 1)
	}
	w.SyncWatchers()
	if synced, unsynced := w.Count(Synced), w.Count(Unsynced); synced != 512 || unsynced != 88 {
		t.Errorf("%d are synced and %d are not", synced, unsynced)
	}
}

func TestAFullChannelMakesAVictimThatLosesNothing(t *testing.T) {
	w := newWatched(t, nil)
	a := w.watch("a", 0)
	other := w.NewStream()
	neighbour, _ := other.Watch(0, Span{Key: "a"}, 135)
	w.put("a", 140)
	w.MoveVictims()
	w.expectAt(a, Victim, 131)
	w.expectAt(neighbour, Synced, 142)
	if queued := w.drain(); len(queued) != 128 || queued[127] != "0:129-129" {
		t.Fatalf("the channel has %v", queued)
	}
	w.MoveVictims()
	w.expectAt(a, Unsynced, 131)
	w.SyncWatchers()
	w.expect("0:130-130 0:131-141")
	w.expectAt(a, Synced, 142)
}

func TestAnUnsyncedWatcherBecomesAVictimOfAChannelThatAnotherFilled(t *testing.T) {
	w := newWatched(t, nil)
	w.watch("a", 0)
	w.put("a", WatchChannelSize)
	late := w.watch("a", 2)
	w.SyncWatchers()
	w.expectAt(late, Victim, 130)
	w.drain()
	w.MoveVictims()
	w.expect("1:2-129")
	w.expectAt(late, Synced, 130)
}

func TestTheNoticeOfACompactionIsRetriedUntilItFits(t *testing.T) {
	w := newWatched(t, nil)
	w.watch("a", 0)
	w.put("a", WatchChannelSize)
	late := w.watch("a", 2)
	if err := w.store.Compact(100); err != nil {
		t.Fatal(err)
	}
	w.SyncWatchers()
	w.expectAt(late, Unsynced, 2)
	w.drain()
	w.SyncWatchers()
	w.put("a", 1)
	w.expect("1:compacted@100 0:130-130")
	w.expectAt(late, "", 2)
}

func TestAfterARestoreWatchersCatchUpFromTheirCursors(t *testing.T) {
	for keepCursor, want := range map[bool]string{false: "0:4-4", true: "0:2-4"} {
		w := newWatched(t, bug.Set{bug.KeepWatchCursor: keepCursor})
		a, future := w.watch("a", 0), w.watch("a", 50)
		w.put("a", 2)
		w.drain()
		snapshot := w.store.Clone()
		putInto(t, snapshot, "a")
		w.Restore(snapshot)
		w.expectAt(future, Unsynced, 50)
		w.SyncWatchers()
		w.expect(want)
		w.expectAt(a, Synced, 5)
		w.expectAt(future, Synced, 50)
	}
}

func TestProgressFollowsTheChangesAndWaitsForEveryWatcher(t *testing.T) {
	w := newWatched(t, nil)
	w.stream.RequestProgressAll()
	a := w.watch("a", 0)
	w.put("a", 1)
	w.put("b", 1)
	w.stream.RequestProgressAll()
	w.expect("0:2-2 all:progress@3")

	behind := w.watch("b", 2)
	w.stream.RequestProgressAll()
	w.stream.RequestProgress(behind)
	w.stream.RequestProgress(a)
	w.expect("0:progress@3")
	w.SyncWatchers()
	w.stream.RequestProgressAll()
	w.expect("1:3-3 all:progress@3")

	future := w.watch("a", 9)
	w.stream.RequestProgress(future)
	w.stream.RequestProgressAll()
	w.expect("")
}

func TestACanceledWatcherLeavesItsGroupAndTheChannel(t *testing.T) {
	w := newWatched(t, nil)
	kept, synced := w.watch("b", 0), w.watch("b", 0)
	victim := w.watch("a", 0)
	w.put("b", 1)
	w.put("a", 200)
	unsynced := w.watch("a", 2)
	for group, watcher := range map[Group]*Watcher{Synced: synced, Victim: victim, Unsynced: unsynced} {
		before := w.Count(group)
		if watcher.Group != group || w.stream.Cancel(watcher.ID) != watcher || w.Count(group) != before-1 {
			t.Errorf("the %s watcher was not removed", group)
		}
	}
	w.MoveVictims()
	w.SyncWatchers()
	w.put("b", 1)
	w.expect("0:2-2 0:203-203")
	if w.stream.Cancel(synced.ID) != nil {
		t.Error("a watcher was canceled twice")
	}
	w.stream.Close()
	w.put("b", 1)
	w.expect("")
	w.expectAt(kept, "", 204)
}

func TestAStreamRefusesAnEmptyRangeAndATakenID(t *testing.T) {
	w := newWatched(t, nil)
	if _, err := w.stream.Watch(1, Span{Key: "a", End: Unbounded}, 0); err != nil {
		t.Fatal(err)
	}
	if _, err := w.stream.Watch(1, Span{Key: "b"}, 0); !errors.Is(err, rpcerr.ErrWatcherDuplicateID) {
		t.Errorf("a taken ID: %v", err)
	}
	if _, err := w.stream.Watch(0, Span{Key: "a", End: "a"}, 0); !errors.Is(err, rpcerr.ErrEmptyWatcherRange) {
		t.Errorf("an empty range: %v", err)
	}
	if first, second := w.watch("a", 0).ID, w.watch("a", 0).ID; first != 0 || second != 2 {
		t.Errorf("the stream chose the IDs %d and %d", first, second)
	}
}
