package etcd

import (
	"errors"
	"slices"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/mvcc"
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
	at     *server // that it last had an answer from
	synced bool
}

func (c *connection) Watch(watch client.Watch, visit func(client.WatchResponse) bool) error {
	w := &watcher{Watch: watch, id: c.world.NextID()}
	if w.Key == "" {
		w.Key = "\x00"
	}
	defer func() {
		if w.at != nil {
			w.report(true, nil)
		}
	}()
	question := member.Question{Label: "watch " + showSpan(w.Span), Intent: member.Wait, Background: true}
	for {
		var next watcher
		response, err := send[client.WatchResponse](c, sim.Forever, request{question, true, false, func(s *server, call *member.Call) {
			// The position moves only once the answer has arrived.
			next = *w
			s.watch(call, &next)
		}})
		if err != nil {
			return err
		}
		*w = next
		w.report(false, response.Changes)
		if response.CompactRevision != 0 {
			visit(response)
			return mvcc.ErrCompacted
		}
		if len(response.Changes) > 0 && !visit(response) {
			return nil
		}
	}
}

func (w *watcher) report(ended bool, told []mvcc.Change) {
	event := trace.Watcher{ID: w.id, Member: w.at.node.Name, Span: showSpan(w.Span), Next: w.Revision, Ended: ended}
	for _, change := range told {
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
	w.synced = w.synced && !arriving
	s.await(func() bool {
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
		w.Revision, w.synced = next, w.synced || next > s.store.Revision()
		if arriving || err != nil || len(changes) > 0 {
			call.Answer(response, nil)
		}
		return !call.Open()
	})
}
