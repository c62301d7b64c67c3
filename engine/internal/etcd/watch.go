package etcd

import (
	"cmp"
	"errors"
	"slices"

	"raftarium/engine/internal/bug"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/record"
	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

const (
	// A watcher that is behind is sent this many revisions at once. One that is not gets each alone.
	catchUpRevisions = 1000
	// A member with no leader ends the watches that need one after this many election timeouts.
	leaderlessTimeouts = 3
)

// watcher is a watch's position, which the client keeps. A watch is a series of requests that each
// wait for the next changes, so it resumes on another member as the real client does.
type watcher struct {
	client.Watch
	id     uint64
	caller string
	from   int64   // the revision at which it began
	at     *server // that it last had an answer from
	synced bool
	// cursor is where its member would have it catch up from, were store replaced by a snapshot.
	cursor int64
	store  *mvcc.Store
}

func (c *connection) Watch(watch client.Watch, visit func(client.WatchResponse) bool) error {
	w := &watcher{Watch: watch, id: c.world.NextID(), caller: c.caller.Name}
	if w.Key == "" {
		w.Key = "\x00"
	}
	defer func() {
		if w.at != nil {
			w.report(true, client.WatchResponse{})
		}
	}()
	question := member.Question{Label: "watch " + showSpan(w.Span), Intent: member.Wait, Background: true}
	for {
		var next watcher
		response, err := send[client.WatchResponse](c.preferring(w.at), sim.Forever, request{question, true, false, func(s *server, call *member.Call) {
			// The position moves only once the answer has arrived.
			next = *w
			s.watch(call, &next)
		}})
		if err != nil {
			return err
		}
		*w = next
		w.report(false, response)
		if response.CompactRevision != 0 {
			visit(response)
			return mvcc.ErrCompacted
		}
		if len(response.Changes) > 0 && !visit(response) {
			return nil
		}
	}
}

// preferring keeps a watch on the member that it has reached, as an open stream would.
func (c *connection) preferring(s *server) *connection {
	if s == nil || s.node.Member == c.members[0] || serving(s.node.Member) != s {
		return c
	}
	stream := *c
	stream.members = append([]*member.Member{s.node.Member}, c.members...)
	return &stream
}

func (w *watcher) report(ended bool, told client.WatchResponse) {
	event := trace.Watcher{
		ID: w.id, Client: w.caller, Member: w.at.node.Name, Span: showSpan(w.Span), Next: w.Revision, Ended: ended,
		Compacted: told.CompactRevision, From: w.from, Changes: traceChanges(told.Changes),
		Key: record.Display(string(w.Key)), End: record.DisplayBound(string(w.End)),
	}
	for _, change := range told.Changes {
		event.Told = append(event.Told, change.ModRevision)
	}
	event.Told = slices.Compact(event.Told)
	w.at.node.Bus().Emit(event)
}

// watch answers at once on a member that is new to the watcher, and otherwise when there are changes.
func (s *server) watch(call *member.Call, w *watcher) {
	arriving := w.at != s
	if w.at = s; w.Revision <= 0 {
		w.Revision = s.store.Revision() + 1
	}
	if arriving {
		w.from, w.synced, w.cursor, w.store = cmp.Or(w.from, w.Revision), false, w.Revision, s.store
	}
	s.await(func() bool {
		if w.store != s.store {
			w.store, w.synced, w.Revision = s.store, w.synced && w.cursor == w.Revision, w.cursor
		}
		if leaderless := s.node.Now() - s.leaderLost; w.NeedsLeader && s.leader == nil &&
			(arriving || leaderless >= leaderlessTimeouts*s.node.Settings.ElectionTimeout) {
			call.Answer(nil, errNoLeader)
		}
		if !call.Open() || !arriving && w.Revision > s.store.Revision() {
			return !call.Open()
		}
		limit := catchUpRevisions
		if w.synced {
			limit = 1
		}
		changes, next, err := s.store.Since(w.Span, w.Revision, limit)
		response := client.WatchResponse{Header: s.header(), Changes: changes}
		if errors.Is(err, mvcc.ErrCompacted) {
			response.Header.Revision, response.CompactRevision = 0, s.store.Compacted()
		} else if w.synced && len(changes) > 0 {
			response.Header.Revision = changes[0].ModRevision
		}
		if !w.synced || !s.node.Bugs[bug.KeepWatchCursor] {
			w.cursor = next
		}
		w.Revision, w.synced = next, w.synced || next > s.store.Revision()
		if arriving || err != nil || len(changes) > 0 {
			call.Answer(response, nil)
		}
		return !call.Open()
	})
}

// compact must leave its own revision whole, since a watch may still start there.
func (s *server) compact(revision int64) error {
	if s.node.Bugs[bug.DropBoundaryTombstone] {
		return s.store.CompactDroppingDeletions(revision)
	}
	return s.store.Compact(revision)
}
