package client

import (
	"errors"
	"slices"
	"time"

	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/rpcerr"
	"raftarium/engine/internal/sim"
)

// Watchers is some watchers that share a stream, across all the streams that carry them in turn. As in the real
// client, a task of its own reads the stream and queues the responses. So a busy program does not slow the member,
// but a paused one does. There is a stream only while there is a watcher.
type Watchers struct {
	client *etcdClient
	open   WatchStreamRequest
	// live are the watchers that have not ended, oldest first. creating are those of them that the present stream
	// has yet to answer for, and byID are the others.
	live, creating []*Watcher
	byID           map[int64]*Watcher
	// stream is the latest, which has broken unless isConnected.
	stream      WatchStream
	isConnected bool
	reader      *sim.Task
}

// Watcher is one of Watchers.
type Watcher struct {
	// create is the request that would resume it now.
	create WatchCreate
	queue  []WatchResponse
	// wasCreated is true once any member has accepted it.
	wasCreated bool
	// err is why it has ended, if it has.
	err error
	// waiter is the task to wake when any of those changes.
	waiter *sim.Task
}

// NewWatchers starts with no watcher. It is refused for a client of a real cluster. Close it when done.
func NewWatchers(etcd Etcd, needsLeader bool) (*Watchers, error) {
	c, isSimulated := etcd.(*etcdClient)
	if !isSimulated {
		return nil, refusal.Errorf("watches that share a stream are not supported on a real cluster")
	}
	return c.newWatchers(needsLeader), nil
}

func (c *etcdClient) newWatchers(needsLeader bool) *Watchers {
	return &Watchers{client: c, open: WatchStreamRequest{NeedsLeader: needsLeader}}
}

func (c *etcdClient) Watch(watch Watch, visit func(WatchResponse) bool) error {
	all := c.newWatchers(watch.NeedsLeader)
	defer all.Close()
	if watch.ProgressEvery == 0 {
		return all.start(watch).Each(c.caller.Task, visit)
	}
	w := all.Add(watch)
	poller := c.caller.Task.Go(func(task *sim.Task) { all.pollProgress(task, watch.ProgressEvery) })
	defer poller.Kill()
	return w.Each(c.caller.Task, visit)
}

// pollProgress never returns. It skips a turn that comes while there is no connection.
func (all *Watchers) pollProgress(task *sim.Task, interval time.Duration) {
	for {
		if all.isConnected {
			all.stream.Send(WatchRequest{Progress: true})
		}
		task.Sleep(interval)
	}
}

// Add blocks until a member has accepted a watcher, or it has ended. The watch's NeedsLeader is not looked at.
func (all *Watchers) Add(watch Watch) *Watcher {
	w := all.start(watch)
	w.waiter = all.client.caller.Task
	w.waiter.Await(func() bool { return w.wasCreated || w.err != nil })
	w.waiter = nil
	return w
}

func (all *Watchers) start(watch Watch) *Watcher {
	w := &Watcher{create: WatchCreate{Span: watch.Span, Revision: watch.Revision, ProgressNotify: watch.ProgressNotify}}
	all.live = append(all.live, w)
	if len(all.live) == 1 {
		all.reader = all.client.caller.Task.Go(all.run)
	} else if all.isConnected {
		all.sendCreate(w)
	}
	return w
}

// Len counts the watchers that have not ended.
func (all *Watchers) Len() int { return len(all.live) }

// RequestProgress asks for a progress notice, which each watcher gets. It blocks while there is no connection.
func (all *Watchers) RequestProgress() {
	all.client.caller.Task.Await(func() bool { return all.isConnected || len(all.live) == 0 })
	if all.isConnected {
		all.stream.Send(WatchRequest{Progress: true})
	}
}

// Close ends every watcher.
func (all *Watchers) Close() {
	if all.reader != nil {
		all.reader.Kill()
	}
}

// Each passes the watcher's responses to visit, until that returns false or the watcher ends.
func (w *Watcher) Each(task *sim.Task, visit func(WatchResponse) bool) error {
	w.waiter = task
	for {
		task.Await(func() bool { return len(w.queue) > 0 || w.err != nil })
		if len(w.queue) == 0 {
			return w.err
		}
		responses := w.queue
		w.queue = nil
		for _, response := range responses {
			more := visit(response)
			if response.CompactRevision != 0 {
				return rpcerr.ErrCompacted
			}
			if !more {
				return nil
			}
		}
	}
}

func (w *Watcher) wake() {
	if w.waiter != nil {
		w.waiter.Wake()
	}
}

// run opens one stream after another, until no watcher is left, or an error that another member would not mend.
func (all *Watchers) run(task *sim.Task) {
	defer func() {
		if all.stream != nil {
			all.stream.Close()
		}
		all.stream, all.isConnected = nil, false
	}()
	for len(all.live) > 0 {
		err := all.serve(task)
		if rpcerr.Of(err).Code == rpcerr.Unavailable && !errors.Is(err, rpcerr.ErrNoLeader) {
			continue
		}
		for len(all.live) > 0 {
			all.end(all.live[0], err)
		}
	}
	all.client.caller.Task.Wake()
}

// serve opens a stream, creates the watchers on it, and queues their responses until it or the last of them ends.
func (all *Watchers) serve(task *sim.Task) error {
	server := all.client.connect(task, sim.Forever, all.open)
	if server == nil {
		return rpcerr.ErrDeadline
	}
	stream, err := server.Watch(Caller{Task: task, Name: all.client.caller.Name}, all.open)
	if err != nil {
		return err
	}
	all.stream, all.isConnected = stream, true
	defer func() { all.isConnected = false }()
	all.creating, all.byID = nil, map[int64]*Watcher{}
	for _, w := range all.live {
		all.sendCreate(w)
	}
	all.client.caller.Task.Wake()
	for len(all.live) > 0 {
		response, err := stream.Receive()
		if err != nil {
			return err
		}
		all.dispatch(response)
	}
	return nil
}

func (all *Watchers) sendCreate(w *Watcher) {
	all.creating = append(all.creating, w)
	all.stream.Send(WatchRequest{Create: new(w.create)})
}

func (all *Watchers) dispatch(response WatchResponse) {
	switch w := all.byID[response.WatchID]; {
	case response.Created || response.Refusal != nil:
		all.noteCreated(response)
	case response.IsProgress() && response.WatchID == NoWatchID:
		for _, w := range all.live {
			if !slices.Contains(all.creating, w) {
				w.take(response)
			}
		}
	case w == nil: // It has ended.
	case response.CompactRevision != 0:
		w.take(response)
		delete(all.byID, response.WatchID)
		all.end(w, rpcerr.ErrCompacted)
		if len(all.live) > 0 {
			all.stream.Send(WatchRequest{Cancel: new(response.WatchID)})
		}
	default:
		w.take(response)
	}
}

// noteCreated takes the answer for the watcher that has waited longest.
func (all *Watchers) noteCreated(response WatchResponse) {
	w := all.creating[0]
	all.creating = all.creating[1:]
	if response.Refusal != nil {
		all.end(w, response.Refusal)
		return
	}
	all.byID[response.WatchID] = w
	w.create.Revision = ResumeRevision(w.create.Revision, response)
	w.create.Resumes = response.TraceID
	w.wasCreated = true
	w.wake()
}

func (w *Watcher) take(response WatchResponse) {
	w.create.Revision = ResumeRevision(w.create.Revision, response)
	w.queue = append(w.queue, response)
	w.wake()
}

func (all *Watchers) end(w *Watcher, why error) {
	all.live = slices.DeleteFunc(all.live, func(other *Watcher) bool { return other == w })
	w.err = why
	w.wake()
}

// ResumeRevision is the revision from which a watch resumes after a response, given the one before it.
func ResumeRevision(before int64, response WatchResponse) int64 {
	switch {
	case len(response.Changes) > 0:
		return response.Changes[len(response.Changes)-1].ModRevision + 1
	case response.IsProgress(), response.Created && before == 0:
		return response.Header.Revision + 1
	default:
		return before
	}
}
