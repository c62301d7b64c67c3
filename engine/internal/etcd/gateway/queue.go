package gateway

import (
	"errors"
	"fmt"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/rpcerr"
	"raftarium/engine/internal/sim"
)

// A member serves locks and elections by acting as a client of itself. Each contender puts a key under the name,
// and the oldest key is first. The lease is the caller's to keep alive, so the place outlasts the request.

// A contender that names no lease is granted one of so many seconds.
const defaultSessionTTL = 60

// withoutCode is an error of that inner client as the caller gets it. A deadline and a learner's refusal come
// from gRPC's own layer, and keep their codes.
func withoutCode(err error) error {
	if err == nil || endsConnection(err) || errors.Is(err, rpcerr.ErrDeadline) ||
		errors.Is(err, rpcerr.ErrNotSupportedForLearner) {
		return err
	}
	return errors.New(rpcerr.Of(err).Message)
}

// inner makes a method that gives its errors no code.
func inner[Request, Response any](serve func(*exchange, Request) (Response, error)) handler {
	return unary(func(e *exchange, request Request) (Response, error) {
		response, err := serve(e, request)
		return response, withoutCode(err)
	})
}

// place is a contender's key in a queue. Its JSON is that of etcd's LeaderKey.
type place struct {
	Name    mvcc.Bytes `json:"name,omitempty"`
	Key     mvcc.Bytes `json:"key,omitempty"`
	Created int64      `json:"rev,omitempty,string"`
	Lease   int64      `json:"lease,omitempty,string"`
}

func queueOf(name mvcc.Bytes) mvcc.Span { return mvcc.Prefix(name + "/") }

func readKey(key mvcc.Bytes) mvcc.Op { return mvcc.Op{Range: &mvcc.Range{Span: mvcc.Span{Key: key}}} }

func readFirst(name mvcc.Bytes) mvcc.Op {
	return mvcc.Op{Range: &mvcc.Range{Span: queueOf(name), SortBy: mvcc.FieldCreate, Order: mvcc.Ascending, Limit: 1}}
}

func deleteKey(key mvcc.Bytes) mvcc.Op { return DeleteRequest{Key: key}.op() }

// isHeld is true while the key is the one that was put at Created, or with 0 while there is no such key.
func (p place) isHeld() []mvcc.Compare {
	return []mvcc.Compare{{Span: mvcc.Span{Key: p.Key}, Field: mvcc.FieldCreate, Operator: "=", Number: p.Created}}
}

func (p place) put(value mvcc.Bytes) mvcc.Op {
	return mvcc.Op{Put: &mvcc.Put{Key: p.Key, Value: value, Lease: p.Lease}}
}

// session returns a lease, which is a new one if none is given.
func (e *exchange) session(lease int64) (int64, error) {
	if lease != 0 {
		return lease, nil
	}
	granted, err := e.grant(grantRequest{TTL: defaultSessionTTL})
	return granted.ID, err
}

// join takes a place, or finds the one that the lease already has. The reply's first result is then that key.
// Any further reads are part of the same transaction.
func (e *exchange) join(name, value mvcc.Bytes, lease int64, reads ...mvcc.Op) (place, client.KVReply, error) {
	lease, err := e.session(lease)
	if err != nil {
		return place{}, client.KVReply{}, err
	}
	p := place{Name: name, Key: mvcc.Bytes(fmt.Sprintf("%s/%x", name, lease)), Lease: lease}
	reply, err := e.do(mvcc.Op{Txn: &mvcc.Txn{
		If: p.isHeld(), Then: append([]mvcc.Op{p.put(value)}, reads...), Else: append([]mvcc.Op{readKey(p.Key)}, reads...),
	}})
	p.Created = reply.Header.Revision
	if err == nil && !reply.Result.Succeeded {
		p.Created = reply.Result.Results[0].KVs[0].CreateRevision
	}
	return p, reply, err
}

// awaitTurn watches the newest older key until none is left. If the caller hangs up, it gives up the place.
func (e *exchange) awaitTurn(p place) error {
	defer func() {
		if task := e.caller.Task; task.Killed() {
			task.Go(func(task *sim.Task) {
				after := *e
				after.caller.Task = task
				_, _ = after.do(deleteKey(p.Key)) // If this fails, the end of the lease deletes the key.
			})
		}
	}()
	newestOlder := mvcc.Op{Range: &mvcc.Range{
		Span: queueOf(p.Name), MaxCreate: p.Created - 1, SortBy: mvcc.FieldCreate, Order: mvcc.Descending, Limit: 1,
	}}
	for {
		ahead, err := e.do(newestOlder)
		if err != nil || len(ahead.Result.KVs) == 0 {
			return err
		}
		if err := e.awaitDeletion(ahead.Result.KVs[0].Key, ahead.Header.Revision); err != nil {
			return err
		}
	}
}

func (e *exchange) awaitDeletion(key mvcc.Bytes, from int64) error {
	changes, err := e.follow(mvcc.Span{Key: key}, from)
	if err != nil {
		return err
	}
	defer changes.stream.Close()
	for {
		if change, err := changes.next(); err != nil || change.Deleted {
			return err
		}
	}
}

// follower gives the changes to a span one at a time.
type follower struct {
	stream client.WatchStream
	// latest is the last response, less the changes that have been taken from it.
	latest client.WatchResponse
}

func (e *exchange) follow(span mvcc.Span, from int64) (*follower, error) {
	stream, err := e.openWatch()
	if err != nil {
		return nil, err
	}
	stream.Send(client.WatchRequest{Create: &client.WatchCreate{Span: span, Revision: from}})
	return &follower{stream: stream}, nil
}

func (f *follower) next() (change mvcc.Change, err error) {
	for len(f.latest.Changes) == 0 {
		f.latest, err = f.stream.Receive()
		switch {
		case err != nil:
			return change, err
		case f.latest.Refusal != nil:
			return change, f.latest.Refusal
		case f.latest.CompactRevision != 0:
			return change, rpcerr.ErrCompacted
		}
	}
	change = f.latest.Changes[0]
	f.latest.Changes = f.latest.Changes[1:]
	return change, nil
}
