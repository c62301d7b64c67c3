package etcd

import (
	"slices"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/record"
	"raftarium/engine/trace"
)

// clientStream is a client's end of a watch stream. It reports each response as the client reads it, so that
// the checks judge what any front end was really told.
type clientStream struct {
	wire    *watchWire
	node    *member.Node
	client  string
	records []*watchRecord
}

// watchRecord is what the trace knows of one watcher on one stream. Both ends add to it, and neither acts on it.
type watchRecord struct {
	stream *clientStream
	id     uint64
	span   mvcc.Span
	// from is the revision at which the watcher began on this stream, and next is where its client would resume.
	from, next int64
	// watcher and channel are nil until the member has created it.
	watcher *mvcc.Watcher
	channel *mvcc.WatchStream
	// known is true once the trace has had the ID, and created once the client has heard of this watcher.
	known, created bool
	// received counts the responses that the client has read, of those in watcher.Responses.
	received int
	// group and responses are the watcher's as of the last report.
	group     mvcc.Group
	responses int
}

func (c *clientStream) Send(request client.WatchRequest) {
	message := watchRequest{WatchRequest: request}
	if create := request.Create; create != nil {
		message.record = &watchRecord{
			stream: c, id: create.Resumes, known: create.Resumes != 0,
			span: watchedSpan(create.Span), from: create.Revision, next: create.Revision,
		}
		if create.Resumes == 0 {
			message.record.id = c.node.World().NextID()
		}
		c.records = append(c.records, message.record)
	}
	c.wire.Send(message)
}

func (c *clientStream) Unserved() int { return c.wire.Unserved() }

func (c *clientStream) Receive() (client.WatchResponse, error) {
	message, err := c.wire.Receive()
	if err != nil {
		return client.WatchResponse{}, withCode(err)
	}
	response := message.WatchResponse
	if message.record != nil {
		message.record.reportResponse(response)
		if response.Canceled {
			c.records = slices.DeleteFunc(c.records, func(r *watchRecord) bool { return r == message.record })
			message.record.reportEnd()
		}
		return response, nil
	}
	// The response is a progress notice for all the stream's watchers.
	for _, r := range c.records {
		if r.created {
			r.reportResponse(response)
		}
	}
	return response, nil
}

func (c *clientStream) Close() {
	for _, r := range c.records {
		r.reportEnd()
	}
	c.records = nil
	c.wire.Close()
}

func (r *watchRecord) reportResponse(response client.WatchResponse) {
	if response.Canceled && response.CompactRevision == 0 {
		return
	}
	r.next = client.ResumeRevision(r.next, response)
	if response.Created {
		r.known, r.created, r.from = true, true, r.next
	} else if !response.IsProgress() {
		r.received++
	}
	event := r.event()
	event.Compacted, event.Changes = response.CompactRevision, traceChanges(response.Changes)
	for _, change := range response.Changes {
		event.Told = append(event.Told, change.ModRevision)
	}
	event.Told = slices.Compact(event.Told)
	if response.IsProgress() {
		event.Progress = response.Header.Revision
	}
	r.emit(event)
}

// reportStanding reports a watcher that the member has moved to another group, or whose latest response has to wait.
func (r *watchRecord) reportStanding() {
	if !r.created || r.watcher.Group == "" {
		return
	}
	if r.watcher.Group != r.group || r.watcher.Responses != r.responses && r.channel.Queued() > 0 {
		r.emit(r.event())
	}
}

func (r *watchRecord) reportEnd() {
	if r.known {
		event := r.event()
		event.Ended = true
		r.emit(event)
	}
	r.known, r.created = false, false
}

func (r *watchRecord) event() trace.Watcher {
	event := trace.Watcher{
		ID: r.id, Client: r.stream.client, Member: r.stream.node.Name, Span: showSpan(r.span), Next: r.next,
		From: r.from, Key: record.Display(string(r.span.Key)), End: record.DisplayBound(string(r.span.End)),
	}
	if w := r.watcher; w != nil && w.Group != "" {
		event.Group, event.Cursor, event.Unread = string(w.Group), w.Cursor, w.Responses-r.received
		event.Stream, event.Queued = r.stream.wire.ID, r.channel.Queued()
	}
	return event
}

func (r *watchRecord) emit(event trace.Watcher) {
	r.group, r.responses = mvcc.Group(event.Group), r.received+event.Unread
	r.stream.node.Bus().Emit(event)
}
