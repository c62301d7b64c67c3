package outside

import (
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/rpcerr"
	"raftarium/engine/internal/sim"
)

// The client interfaces, and the types that it takes to implement them.
//
//nolint:revive // Each is documented where it is defined.
type (
	Task = sim.Task

	Etcd          = client.Etcd
	Header        = client.Header
	Status        = client.Status
	HashKV        = client.HashKV
	Members       = client.Members
	Member        = client.Member
	MemberChange  = client.MemberChange
	Alarms        = client.Alarms
	Alarm         = client.Alarm
	AlarmType     = client.AlarmType
	Lease         = client.Lease
	Watch         = client.Watch
	WatchResponse = client.WatchResponse
	Snapshot      = client.Snapshot

	RPCError = rpcerr.Error
	RPCCode  = rpcerr.Code

	Bytes    = mvcc.Bytes
	Op       = mvcc.Op
	Range    = mvcc.Range
	Txn      = mvcc.Txn
	Compare  = mvcc.Compare
	Result   = mvcc.Result
	KeyValue = mvcc.KeyValue
	Change   = mvcc.Change

	Consul        = client.Consul
	ConsulRequest = client.ConsulRequest
	Agent         = client.Agent
	Query         = client.Query
	Meta          = client.Meta
	Pair          = consuldb.Pair
	Write         = client.Write
	GossipMember  = client.GossipMember
	Peer          = client.Peer
	Backup        = consuldb.Backup
	StatusError   = client.StatusError
)

// Forever is the deadline of a request that has none.
const Forever = sim.Forever

// ErrCompacted ends a watch whose revisions are gone.
var ErrCompacted = rpcerr.ErrCompacted

// Refusal makes the error for a request that Raftarium will never pass on, so that no program tries it again.
func Refusal(text string) error { return refusal.Errorf("%s", text) }
