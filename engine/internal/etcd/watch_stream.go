package etcd

import (
	"slices"
	"time"

	"raftarium/engine/internal/bug"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/rpcerr"
	"raftarium/engine/internal/sim"
)

const (
	// These two are etcd's. Each stream adds up to a tenth to its interval between progress notices.
	shortestProgressInterval = 100 * time.Millisecond
	controlChannelSize       = 16
	// Framing adds roughly so many bytes to a response, and to each of its changes.
	responseOverheadBytes = 40
	changeOverheadBytes   = 20
)

// watchWire is the connection between a clientStream and a serverStream.
type watchWire = member.Stream[watchRequest, watchResponse]

// watchRequest is a client's message. If it creates a watcher, it brings that watcher's record for the trace.
type watchRequest struct {
	client.WatchRequest
	record *watchRecord
}

// watchResponse is a member's message, with the record of the watcher that it is for, if it is for one.
type watchResponse struct {
	client.WatchResponse
	record *watchRecord
}

// serverStream is a member's end of a watch stream. It has etcd's two loops. The receive loop takes the
// client's requests. The send loop empties the control channel and the watchers' channel into the connection.
type serverStream struct {
	watches     *watchServer
	wire        *watchWire
	from        credentials
	needsLeader bool
	stream      *mvcc.WatchStream
	watchers    []*servedWatcher
	// requests wait here while the control channel is full.
	requests []watchRequest
	// control holds the answers to creations and cancellations.
	control       []watchResponse
	progressTimer *sim.Timer
	// delayed is set while the send loop sleeps.
	delayed *delayedResponse
}

// delayedResponse has left the watchers' channel, and waits out the member's watch delay.
type delayedResponse struct {
	watchResponse
	since time.Duration
	// timer ends the wait at due.
	timer *sim.Timer
	due   time.Duration
}

type servedWatcher struct {
	*mvcc.Watcher
	record         *watchRecord
	progressNotify bool
	// active is true if it has been sent changes since the last progress tick.
	active bool
}

func newServerStream(watches *watchServer, wire *watchWire, from credentials, needsLeader bool) *serverStream {
	s := &serverStream{
		watches: watches, wire: wire, from: from, needsLeader: needsLeader, stream: watches.watchable.NewStream(),
	}
	node := watches.server.node
	progressInterval := max(watches.server.options.ProgressNotifyInterval, shortestProgressInterval)
	jitter := node.World().Random.Stream("watch progress "+node.Name).Between(0, progressInterval/10)
	s.scheduleProgress(progressInterval + jitter)
	return s
}

func (s *serverStream) close() {
	s.progressTimer.Cancel()
	if s.delayed != nil {
		s.delayed.timer.Cancel()
	}
	s.stream.Close()
	s.watchers = nil
}

// scheduleProgress sends a notice, at each interval, to the idle watchers that have asked for them.
func (s *serverStream) scheduleProgress(interval time.Duration) {
	s.progressTimer = s.watches.server.node.After(interval, func() {
		if !s.wire.Open() {
			return
		}
		for _, w := range s.watchers {
			if w.progressNotify && !w.active {
				s.stream.RequestProgress(w.Watcher)
			}
			w.active = false
		}
		s.scheduleProgress(interval)
		s.Flush()
	})
}

func (s *serverStream) Receive(request watchRequest) {
	s.requests = append(s.requests, request)
	s.Flush()
}

// Flush runs both loops until neither can go on.
func (s *serverStream) Flush() {
	for progressed := true; progressed; {
		progressed = s.receiveNext() || s.sendNext()
	}
	for _, w := range s.watchers {
		w.record.reportStanding()
	}
	s.watches.startTimers()
}

// receiveNext is one turn of the receive loop. It reports false if that is blocked.
func (s *serverStream) receiveNext() bool {
	if len(s.requests) == 0 || len(s.control) == controlChannelSize || !s.watches.server.canJudge(s.from) {
		return false
	}
	request := s.requests[0]
	s.requests = s.requests[1:]
	s.wire.Served()
	switch {
	case request.Create != nil:
		s.create(*request.Create, request.record)
	case request.Cancel != nil:
		s.cancel(*request.Cancel)
	case request.Progress:
		s.requestProgress()
	}
	return true
}

// requestProgress puts the notice behind the changes that it vouches for. Under etcd-15220 it takes the control
// channel, whatever the watchers are still owed.
func (s *serverStream) requestProgress() {
	if !s.watches.server.node.Bugs[bug.AnswerProgressAtOnce] {
		s.stream.RequestProgressAll()
		return
	}
	notice := client.WatchResponse{Header: s.watches.server.header(), WatchID: client.NoWatchID}
	s.control = append(s.control, watchResponse{WatchResponse: notice})
}

func (s *serverStream) create(request client.WatchCreate, record *watchRecord) {
	response := client.WatchResponse{Header: s.watches.server.header(), Created: true}
	watcher, err := s.watch(request)
	if err != nil {
		response.WatchID, response.Canceled, response.Refusal = client.NoWatchID, true, err
	} else {
		response.WatchID, response.TraceID = watcher.ID, record.id
		record.watcher, record.channel = watcher, s.stream
		served := &servedWatcher{Watcher: watcher, record: record, progressNotify: request.ProgressNotify}
		s.watchers = append(s.watchers, served)
	}
	s.control = append(s.control, watchResponse{response, record})
}

func (s *serverStream) watch(request client.WatchCreate) (*mvcc.Watcher, error) {
	if request.Revision < 0 {
		return nil, rpcerr.ErrCompacted
	}
	span := watchedSpan(request.Span)
	if err := s.watches.server.checkWatch(s.from, span); err != nil {
		return nil, err
	}
	return s.stream.Watch(request.ID, span, request.Revision)
}

// watchedSpan takes an empty key for the smallest one, as etcd does.
func watchedSpan(span mvcc.Span) mvcc.Span {
	if span.Key == "" {
		span.Key = "\x00"
	}
	return span
}

// cancel gives no answer if no watcher has the ID, as in etcd.
func (s *serverStream) cancel(id int64) {
	canceled := s.find(s.stream.Cancel(id))
	if canceled == nil {
		return
	}
	s.watchers = slices.DeleteFunc(s.watchers, func(w *servedWatcher) bool { return w == canceled })
	response := client.WatchResponse{Header: s.watches.server.header(), WatchID: id, Canceled: true}
	s.control = append(s.control, watchResponse{response, canceled.record})
}

func (s *serverStream) find(watcher *mvcc.Watcher) *servedWatcher {
	at := slices.IndexFunc(s.watchers, func(w *servedWatcher) bool { return w.Watcher == watcher })
	if at < 0 {
		return nil
	}
	return s.watchers[at]
}

// sendNext is one turn of the send loop. It reports false if that is blocked. etcd takes from either channel at
// random, and holds a watcher's changes back until it has been announced. Taking the control channel first is
// one of the orders that this allows.
func (s *serverStream) sendNext() bool {
	if !s.wire.Writable() {
		return false
	}
	if s.delayed != nil {
		return s.sendDelayed()
	}
	if len(s.control) > 0 {
		s.write(s.control[0])
		s.control = slices.Delete(s.control, 0, 1)
		return true
	}
	next, ok := s.stream.Next()
	if !ok {
		return false
	}
	if node := s.watches.server.node; node.WatchDelay() > 0 {
		s.delayed = &delayedResponse{watchResponse: s.responseOf(next), since: node.Now()}
	} else {
		s.write(s.responseOf(next))
	}
	return true
}

// sendDelayed is the sleep at etcd's failpoint beforeSendWatchResponse. It goes by the member's present delay, so
// removing that ends the sleep.
func (s *serverStream) sendDelayed() bool {
	node, delayed := s.watches.server.node, s.delayed
	due := delayed.since + node.WatchDelay()
	if due <= node.Now() {
		delayed.timer.Cancel()
		s.delayed = nil
		s.write(delayed.watchResponse)
		return true
	}
	if due != delayed.due {
		delayed.timer.Cancel()
		delayed.due, delayed.timer = due, node.After(due-node.Now(), s.Flush)
	}
	return false
}

func (s *serverStream) responseOf(next mvcc.WatchResponse) watchResponse {
	response := watchResponse{WatchResponse: client.WatchResponse{
		Header: s.watches.server.header(), WatchID: client.NoWatchID, Changes: next.Changes,
		CompactRevision: next.CompactRevision, Canceled: next.CompactRevision != 0,
	}}
	response.Header.Revision = next.Revision
	if w := s.find(next.Watcher); w != nil {
		response.WatchID, response.record = w.ID, w.record
		w.active = w.active || len(next.Changes) > 0
	}
	return response
}

func (s *serverStream) write(response watchResponse) {
	bytes := responseOverheadBytes
	for _, change := range response.Changes {
		bytes += changeOverheadBytes + len(change.Key) + len(change.Value)
	}
	s.wire.Write(response, bytes)
}
