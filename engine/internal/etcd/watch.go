package etcd

import (
	"slices"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/rpcerr"
	"raftarium/engine/internal/sim"
)

// These periods are etcd's.
const (
	syncInterval        = 100 * time.Millisecond
	victimRetryInterval = 10 * time.Millisecond
	// A member with no leader ends the streams that need one after this many election timeouts.
	leaderlessTimeouts = 3
)

// watchServer is a server's watch streams, and the clocks of its watchable store. A timer runs only while its
// group has watchers, so an idle member has no more events than it would without watches.
type watchServer struct {
	server    *server
	watchable *mvcc.Watchable
	streams   []*serverStream
	// syncTimer and victimTimer are nil unless they are running.
	syncTimer, victimTimer *sim.Timer
}

func newWatchServer(s *server) *watchServer {
	return &watchServer{server: s, watchable: mvcc.NewWatchable(s.store, s.node.Bugs)}
}

// open serves a new stream, or refuses it.
func (w *watchServer) open(
	wire *watchWire, from credentials, request client.WatchStreamRequest,
) member.StreamHandler[watchRequest] {
	err := w.server.admit(request)
	if err == nil && request.NeedsLeader && w.server.leader == nil {
		err = rpcerr.ErrNoLeader
	}
	if err != nil {
		wire.Answer(nil, err)
		return nil
	}
	stream := newServerStream(w, wire, from, request.NeedsLeader)
	w.streams = append(w.streams, stream)
	wire.WhenDone(func() {
		stream.close()
		w.streams = slices.DeleteFunc(w.streams, func(other *serverStream) bool { return other == stream })
	})
	if !w.server.canJudge(from) {
		w.server.await(func() bool {
			if wire.Open() {
				stream.Flush()
			}
			return !wire.Open() || w.server.canJudge(from)
		})
	}
	return stream
}

// notify follows each entry that is applied.
func (w *watchServer) notify() {
	w.watchable.Notify()
	w.flush()
}

// restore follows each replacement of the store.
func (w *watchServer) restore() {
	w.watchable.Restore(w.server.store)
	w.flush()
}

// flush runs every stream's send loop.
func (w *watchServer) flush() {
	for _, stream := range w.streams {
		stream.Flush()
	}
}

// startTimers sees to it that the watchers that are not synced will be served.
func (w *watchServer) startTimers() {
	node := w.server.node
	if w.syncTimer == nil && w.watchable.Count(mvcc.Unsynced) > 0 {
		// etcd's loop ticks from the start of the process, whether or not it has work.
		sinceTick := (node.Now() - w.server.self.Started) % syncInterval
		w.syncTimer = node.After(syncInterval-sinceTick, w.syncWatchers)
	}
	if w.victimTimer == nil && w.watchable.Count(mvcc.Victim) > 0 {
		w.victimTimer = node.After(victimRetryInterval, w.moveVictims)
	}
}

// syncWatchers goes on without a pause for as long as each pass leaves fewer watchers unsynced, as etcd does.
// It reads the file's rows, so it waits out a defragmentation.
func (w *watchServer) syncWatchers() {
	for !w.server.node.Backend.Locked() {
		before := w.watchable.Count(mvcc.Unsynced)
		w.watchable.SyncWatchers()
		w.flush()
		if after := w.watchable.Count(mvcc.Unsynced); after == 0 || after >= before {
			break
		}
	}
	w.syncTimer = nil
	w.startTimers()
}

func (w *watchServer) moveVictims() {
	w.watchable.MoveVictims()
	w.victimTimer = nil
	w.flush()
}

// endLeaderless ends the streams that need a leader, once the member has had none for a while.
func (w *watchServer) endLeaderless() {
	s := w.server
	if s.leader != nil || s.node.Now()-s.leaderLost < leaderlessTimeouts*s.node.Settings.ElectionTimeout {
		return
	}
	for _, stream := range slices.Clone(w.streams) {
		if stream.needsLeader {
			stream.wire.Answer(nil, rpcerr.ErrNoLeader)
		}
	}
}

// DelayWatches makes each of a member's watch streams sleep before every response that it takes from its watchers'
// channel. A delay of 0 mends them.
func DelayWatches(m *member.Member, delay time.Duration) {
	if delay == m.WatchDelay() {
		return
	}
	m.SetWatchDelay(delay)
	if node := m.Node(); node != nil {
		node.After(0, node.Machine.(*server).watches.flush)
	}
}
