package mvcc

import (
	"slices"

	"raftarium/engine/internal/bug"
	"raftarium/engine/internal/rpcerr"
)

// WatchChannelSize is how many responses can wait on one stream, as in etcd.
const WatchChannelSize = 128

// WatchResponse holds changes, or a CompactRevision. With neither it is a progress notice, which promises that
// all changes up to Revision have been sent.
type WatchResponse struct {
	// Watcher is nil in a progress notice for the whole stream.
	Watcher  *Watcher
	Revision int64
	Changes  []Change
	// CompactRevision says that the watcher has ended, because the revisions that it needs are gone.
	CompactRevision int64
}

// WatchStream is the watchers that share one bounded channel.
type WatchStream struct {
	watchable *Watchable
	watchers  []*Watcher
	nextID    int64
	channel   []WatchResponse
}

// NewStream makes a stream with no watchers.
func (s *Watchable) NewStream() *WatchStream { return &WatchStream{watchable: s} }

// Watch adds a watcher from a revision on, or with 0 from the next. Given an ID of 0, it chooses one.
func (ws *WatchStream) Watch(id int64, span Span, from int64) (*Watcher, error) {
	if span.End != "" && span.End != Unbounded && span.Key >= span.End {
		return nil, rpcerr.ErrEmptyWatcherRange
	}
	if id == 0 {
		id = ws.unusedID()
	} else if ws.find(id) != nil {
		return nil, rpcerr.ErrWatcherDuplicateID
	}
	w := &Watcher{ID: id, Span: span, Cursor: from, stream: ws, start: from}
	if from == 0 {
		w.Cursor = ws.watchable.store.revision + 1
	}
	ws.watchers = append(ws.watchers, w)
	ws.watchable.place(w)
	return w, nil
}

func (ws *WatchStream) unusedID() int64 {
	for ws.find(ws.nextID) != nil {
		ws.nextID++
	}
	ws.nextID++
	return ws.nextID - 1
}

func (ws *WatchStream) find(id int64) *Watcher {
	at := slices.IndexFunc(ws.watchers, func(w *Watcher) bool { return w.ID == id })
	if at < 0 {
		return nil
	}
	return ws.watchers[at]
}

// Cancel ends a watcher, and drops its responses from the channel. It returns nil if no watcher has the ID.
func (ws *WatchStream) Cancel(id int64) *Watcher {
	w := ws.find(id)
	if w == nil {
		return nil
	}
	ws.watchable.remove(w)
	ws.watchers = slices.DeleteFunc(ws.watchers, func(other *Watcher) bool { return other == w })
	ws.channel = slices.DeleteFunc(ws.channel, func(r WatchResponse) bool { return r.Watcher == w })
	return w
}

// Close ends every watcher.
func (ws *WatchStream) Close() {
	for _, w := range ws.watchers {
		ws.watchable.remove(w)
	}
	ws.watchers, ws.channel = nil, nil
}

// RequestProgress sends a watcher a progress notice, if it is up to date. The notice takes the same channel
// as the changes, so it cannot overtake them. A notice that does not fit is dropped.
func (ws *WatchStream) RequestProgress(w *Watcher) {
	if !ws.lags(w) {
		ws.send(WatchResponse{Watcher: w, Revision: ws.watchable.store.revision})
	}
}

// RequestProgressAll sends one progress notice for the whole stream, if all its watchers are up to date.
func (ws *WatchStream) RequestProgressAll() {
	if len(ws.watchers) > 0 && !slices.ContainsFunc(ws.watchers, ws.lags) {
		ws.send(WatchResponse{Revision: ws.watchable.store.revision})
	}
}

// lags is also true of a watcher whose start is in the future. Its client would resume from a notice, too early.
func (ws *WatchStream) lags(w *Watcher) bool {
	startsLater := ws.watchable.store.revision < w.start
	return w.Group != Synced || startsLater && !ws.watchable.bugs[bug.ProgressBeforeStart]
}

// Queued is the number of responses in the channel.
func (ws *WatchStream) Queued() int { return len(ws.channel) }

func (ws *WatchStream) send(response WatchResponse) (sent bool) {
	if len(ws.channel) == WatchChannelSize {
		return false
	}
	ws.channel = append(ws.channel, response)
	return true
}

// Next takes the oldest response from the channel, if there is one.
func (ws *WatchStream) Next() (response WatchResponse, ok bool) {
	if len(ws.channel) == 0 {
		return response, false
	}
	response = ws.channel[0]
	ws.channel = slices.Delete(ws.channel, 0, 1)
	return response, true
}
