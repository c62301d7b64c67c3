package client

import (
	"errors"
	"time"

	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/rpcerr"
)

// EtcdServer is one member's client port. It neither retries nor fails over, so any front end can use it.
// Its errors are those of package rpcerr.
type EtcdServer interface {
	Host() Host
	// Probe returns the error with which the port would turn a request away now, if any. That is
	// ErrNotSupportedForLearner, or a ConnectError. It takes no time.
	Probe(request EtcdRequest) error
	// Call blocks the caller until the reply or the deadline. The reply has the type that the request names.
	Call(caller Caller, deadline time.Duration, request EtcdRequest) (reply any, err error)
	// Watch opens a stream, without waiting for the member. A refusal comes from the stream's Receive.
	Watch(caller Caller, request WatchStreamRequest) (WatchStream, error)
	// RechecksLocks is as in Etcd.
	RechecksLocks() bool
}

// ConnectError is a connection that could not be made. It is an rpcerr.ErrConnectionRefused.
type ConnectError struct {
	// Cause is an error of package machine, a *pki.Failure, or one of those below.
	Cause error
	// Detail says more for a person, such as which member is down.
	Detail string
}

// These are the ways to fail at a port that is bound.
var (
	// ErrNotServing is a member that accepts a connection and says nothing: it is paused, or not ready.
	ErrNotServing = errors.New("it does not answer")
	// ErrWrongPort is a port that does not serve gRPC, such as the one for peers.
	ErrWrongPort = errors.New("it is not a port for etcd's clients")
)

func (e ConnectError) Error() string { return rpcerr.ErrConnectionRefused.Error() }

func (e ConnectError) Unwrap() []error { return []error{rpcerr.ErrConnectionRefused, e.Cause} }

// EtcdRequest is one of the request types of this file and of etcd_auth.go. Each is plain data, and names the type of its reply.
type EtcdRequest interface{ isEtcdRequest() }

type etcdRequest[Reply any] interface {
	EtcdRequest
	isAnsweredBy(Reply)
}

// etcdReply is embedded in a request, to name the type of its reply.
type etcdReply[Reply any] struct{}

func (etcdReply[Reply]) isEtcdRequest()     {}
func (etcdReply[Reply]) isAnsweredBy(Reply) {}

// KVRequest is a range, a put, a delete or a transaction.
type KVRequest struct {
	etcdReply[KVReply]
	Op mvcc.Op
}

// KVReply answers a KVRequest.
type KVReply struct {
	Header Header
	Result mvcc.Result
}

// CompactRequest forgets the history before a revision.
type CompactRequest struct {
	etcdReply[Header]
	Revision int64
	// Physical has the member answer only once it has removed the rows.
	Physical bool
}

// StatusRequest asks a member about itself.
type StatusRequest struct{ etcdReply[Status] }

// HashKVRequest asks for a member's hash up to a revision, or with 0 up to its latest.
type HashKVRequest struct {
	etcdReply[HashKV]
	Revision int64
}

// AlarmListRequest asks for the alarms that are raised.
type AlarmListRequest struct{ etcdReply[Alarms] }

// RaiseAlarmRequest raises an alarm by hand. The reply has that alarm.
type RaiseAlarmRequest struct {
	etcdReply[Alarms]
	Alarm Alarm
}

// DisarmRequest clears an alarm. The reply has that alarm, if it was raised.
type DisarmRequest struct {
	etcdReply[Alarms]
	Alarm Alarm
}

// DefragmentRequest shrinks one member's database file.
type DefragmentRequest struct{ etcdReply[Header] }

// SnapshotRequest asks for a backup of one member's store.
type SnapshotRequest struct{ etcdReply[Snapshot] }

// MemberListRequest asks for the membership.
type MemberListRequest struct {
	etcdReply[Members]
	Serializable bool
}

// MemberChangeRequest changes the membership.
type MemberChangeRequest struct {
	etcdReply[Members]
	Change MemberChange
}

// MoveLeaderRequest asks the leader to hand over to the member with an ID.
type MoveLeaderRequest struct {
	etcdReply[Header]
	To uint64
}

// GrantRequest makes a lease. With an ID of 0, the server chooses one.
type GrantRequest struct {
	etcdReply[Lease]
	ID, TTL int64
}

// RevokeRequest ends a lease.
type RevokeRequest struct {
	etcdReply[Header]
	ID int64
}

// KeepAliveRequest renews a lease once.
type KeepAliveRequest struct {
	etcdReply[KeepAliveReply]
	ID int64
}

// KeepAliveReply answers a KeepAliveRequest.
type KeepAliveReply struct {
	Lease Lease
	// LeaderTerm is the term of the leader that renewed the lease. It is for the checks, and real etcd lacks it.
	LeaderTerm uint64
}

// TimeToLiveRequest asks for the time that a lease has left.
type TimeToLiveRequest struct {
	etcdReply[Lease]
	ID int64
	// Keys asks for its keys too.
	Keys bool
}

// LeaseListRequest asks for the IDs of all leases.
type LeaseListRequest struct{ etcdReply[LeaseList] }

// LeaseList answers a LeaseListRequest.
type LeaseList struct {
	Header Header
	IDs    []int64
}

// WatchStreamRequest opens a watch stream. It is for EtcdServer.Watch, and not for Call.
type WatchStreamRequest struct {
	etcdReply[WatchStream]
	// NeedsLeader ends the stream when its member has no leader.
	NeedsLeader bool
}

// WatchStream is the client's end of a stream, which may carry many watchers. Only the caller that opened it may
// receive from it. A member stops sending to a client that does not read.
type WatchStream interface {
	Send(WatchRequest)
	// Unserved counts the requests that have been sent, and that the member has yet to take.
	Unserved() int
	// Receive blocks until the next response. It fails once the stream has ended.
	Receive() (WatchResponse, error)
	// Close ends the stream's watchers. A client that resumes them elsewhere does not close the broken stream.
	Close()
}

// WatchRequest is exactly one of its fields.
type WatchRequest struct {
	Create *WatchCreate
	// Cancel is the ID of a watcher to end.
	Cancel *int64
	// Progress asks for a progress notice. None comes unless all the stream's watchers are up to date.
	Progress bool
}

// WatchCreate adds a watcher to a stream.
type WatchCreate struct {
	// ID must be unique on the stream. With 0, the server chooses one.
	ID   int64
	Span mvcc.Span
	// Revision is the first that is wanted. With 0, it is the next.
	Revision int64
	// ProgressNotify asks for a progress notice now and then, while there are no changes.
	ProgressNotify bool
	// Resumes is the TraceID of a watcher on a broken stream, which this one continues.
	Resumes uint64
}

// NoWatchID is the ID in a response that refuses a watcher, and in a progress notice for the whole stream.
const NoWatchID = -1

// WatchResponse is one message from a member.
type WatchResponse struct {
	Header  Header
	WatchID int64
	Changes []mvcc.Change
	// Created answers a WatchCreate. Those answers come in the order of the requests.
	Created bool
	// Canceled says that the watcher has ended. If a compaction ended it, CompactRevision is set.
	Canceled        bool
	CompactRevision int64
	// Refusal says why a watcher was not created.
	Refusal error
	// TraceID comes with Created, and names the watcher in the trace. Real etcd lacks it.
	TraceID uint64
}

// IsProgress reports whether the response only promises that all changes up to its header's revision have been sent.
func (r WatchResponse) IsProgress() bool {
	return len(r.Changes) == 0 && !r.Created && !r.Canceled && r.CompactRevision == 0
}
