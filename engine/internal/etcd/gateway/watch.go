package gateway

import (
	"slices"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/mvcc"
)

type filterType int32

const (
	noPut filterType = iota
	noDelete
)

func (filterType) names() (string, []string) {
	return "etcdserverpb.WatchCreateRequest_FilterType", []string{"NOPUT", "NODELETE"}
}

type watchRequest struct {
	Create   *watchCreate `json:"create_request"   oneof:"etcdserverpb.WatchRequest.request_union"`
	Cancel   *watchCancel `json:"cancel_request"   oneof:"etcdserverpb.WatchRequest.request_union"`
	Progress *empty       `json:"progress_request" oneof:"etcdserverpb.WatchRequest.request_union"`
}

type watchCreate struct {
	Key            mvcc.Bytes   `json:"key"`
	End            mvcc.Bytes   `json:"range_end"`
	Revision       int64        `json:"start_revision"`
	ProgressNotify bool         `json:"progress_notify"`
	Filters        []filterType `json:"filters"`
	PrevKV         bool         `json:"prev_kv"`
	ID             int64        `json:"watch_id"`
	Fragment       bool         `json:"fragment"`
}

type watchCancel struct {
	ID int64 `json:"watch_id"`
}

type watchResponse struct {
	headed
	ID              int64   `json:"watch_id,omitempty,string"`
	Created         bool    `json:"created,omitempty"`
	Canceled        bool    `json:"canceled,omitempty"`
	CompactRevision int64   `json:"compact_revision,omitempty,string"`
	CancelReason    string  `json:"cancel_reason,omitempty"`
	Fragment        bool    `json:"fragment,omitempty"`
	Events          []event `json:"events,omitempty"`
}

type event struct {
	// Type is empty for a put.
	Type   string    `json:"type,omitempty"`
	KV     KeyValue  `json:"kv"`
	PrevKV *KeyValue `json:"prev_kv,omitempty"`
}

// watching is a watch stream. The member sends every change with the key as it was before, so that the checks see
// them all, and the options that trim a response are applied here.
type watching struct {
	*exchange
	stream client.WatchStream
	// unanswered are the watchers that have been asked for, in order, and watchers those that exist, by ID.
	unanswered []*watchCreate
	watchers   map[int64]*watchCreate
	// unsent are the fragments of the latest response.
	unsent []watchResponse
}

func (e *exchange) watch() (source, error) {
	requests, err := readAll[watchRequest](e)
	if err != nil {
		return nil, err
	}
	stream, err := e.openWatch()
	if err != nil {
		return nil, err
	}
	w := &watching{exchange: e, stream: stream, watchers: map[int64]*watchCreate{}}
	for _, request := range requests {
		w.send(request)
	}
	return w, nil
}

func (e *exchange) openWatch() (client.WatchStream, error) {
	return e.Server.Watch(e.caller, client.WatchStreamRequest{NeedsLeader: e.needsLeader()})
}

func (w *watching) send(request watchRequest) {
	switch create := request.Create; {
	case create != nil:
		w.unanswered = append(w.unanswered, create)
		w.stream.Send(client.WatchRequest{Create: &client.WatchCreate{
			ID: create.ID, Span: mvcc.Span{Key: create.Key, End: create.End},
			Revision: create.Revision, ProgressNotify: create.ProgressNotify,
		}})
	case request.Cancel != nil:
		w.stream.Send(client.WatchRequest{Cancel: &request.Cancel.ID})
	case request.Progress != nil:
		w.stream.Send(client.WatchRequest{Progress: true})
	}
}

func (w *watching) next() (any, error) {
	for len(w.unsent) == 0 {
		received, err := w.stream.Receive()
		if err != nil {
			return nil, err
		}
		w.unsent = w.translate(received)
	}
	response := w.unsent[0]
	w.unsent = w.unsent[1:]
	return response, nil
}

func (w *watching) close() { w.stream.Close() }

// translate gives no response if all the changes are filtered out, and several if it makes fragments.
func (w *watching) translate(received client.WatchResponse) []watchResponse {
	response := watchResponse{
		headed: headedBy(received.Header), ID: received.WatchID,
		Created: received.Created, Canceled: received.Canceled, CompactRevision: received.CompactRevision,
	}
	if received.Created {
		w.watchers[received.WatchID] = w.unanswered[0]
		w.unanswered = w.unanswered[1:]
	}
	if received.Refusal != nil {
		response.CancelReason = received.Refusal.Error()
	}
	if received.Canceled {
		delete(w.watchers, received.WatchID)
	}
	if len(received.Changes) == 0 {
		return []watchResponse{response}
	}
	watcher := w.watchers[received.WatchID]
	response.Events = watcher.events(received.Changes)
	switch {
	case len(response.Events) == 0:
		return nil
	case watcher.Fragment:
		return fragments(response, w.maxMessageBytes())
	default:
		return []watchResponse{response}
	}
}

func (c *watchCreate) events(changes []mvcc.Change) (events []event) {
	dropsPuts, dropsDeletes := slices.Contains(c.Filters, noPut), slices.Contains(c.Filters, noDelete)
	for _, change := range changes {
		if change.Deleted && dropsDeletes || !change.Deleted && dropsPuts {
			continue
		}
		e := event{KV: KeyValue(change.KeyValue)}
		if change.Deleted {
			e.Type = "DELETE"
		}
		if c.PrevKV {
			e.PrevKV = (*KeyValue)(change.Before)
		}
		events = append(events, e)
	}
	return events
}

// fragments splits a response so that each part is below a size, or has only one event.
func fragments(whole watchResponse, limit int) (parts []watchResponse) {
	if protoSize(whole) < limit {
		return []watchResponse{whole}
	}
	blank := whole
	blank.Events, blank.Fragment = nil, true
	part, size := blank, protoSize(blank)
	for _, e := range whole.Events {
		added := protoSize(watchResponse{Events: []event{e}})
		if len(part.Events) > 0 && size+added >= limit {
			parts = append(parts, part)
			part, size = blank, protoSize(blank)
		}
		part.Events = append(part.Events, e)
		size += added
	}
	part.Fragment = false
	return append(parts, part)
}
