package client

import (
	"errors"

	"raftarium/engine/internal/rpcerr"
	"raftarium/engine/internal/sim"
)

// resumingWatch is one watch, across all the streams that carry it in turn. As in the real client, a task of its
// own reads the stream and queues the responses. So a busy program does not slow the member, but a paused one does.
type resumingWatch struct {
	client *etcdClient
	open   WatchStreamRequest
	// create is the request that would resume the watch now.
	create WatchCreate
	stream WatchStream
	queue  []WatchResponse
}

func (c *etcdClient) Watch(watch Watch, visit func(WatchResponse) bool) error {
	w := &resumingWatch{
		client: c,
		open:   WatchStreamRequest{NeedsLeader: watch.NeedsLeader},
		create: WatchCreate{Span: watch.Span, Revision: watch.Revision, ProgressNotify: watch.ProgressNotify},
	}
	task := c.caller.Task
	var err error
	reader := task.Go(func(reader *sim.Task) { err = w.run(reader) })
	defer reader.Kill()
	reader.OnDone(task.Wake)
	for {
		task.Await(func() bool { return len(w.queue) > 0 || reader.Done() })
		if len(w.queue) == 0 {
			return err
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

// run opens one stream after another, until an error that another member would not mend.
func (w *resumingWatch) run(task *sim.Task) error {
	defer func() {
		if w.stream != nil {
			w.stream.Close()
		}
	}()
	for {
		server := w.client.connect(task, sim.Forever, w.open)
		if server == nil {
			return rpcerr.ErrDeadline
		}
		stream, err := server.Watch(Caller{Task: task, Name: w.client.caller.Name}, w.open)
		if err == nil {
			w.stream = stream
			err = w.read()
		}
		if rpcerr.Of(err).Code != rpcerr.Unavailable || errors.Is(err, rpcerr.ErrNoLeader) {
			return err
		}
	}
}

// read creates the watcher on the stream, and queues its responses until either has ended.
func (w *resumingWatch) read() error {
	w.stream.Send(WatchRequest{Create: new(w.create)})
	for {
		response, err := w.stream.Receive()
		switch {
		case err != nil:
			return err
		case response.Refusal != nil:
			return response.Refusal
		}
		w.create.Revision = ResumeRevision(w.create.Revision, response)
		if response.Created {
			w.create.Resumes = response.TraceID
			continue
		}
		w.queue = append(w.queue, response)
		w.client.caller.Task.Wake()
		if response.CompactRevision != 0 {
			return rpcerr.ErrCompacted
		}
	}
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
