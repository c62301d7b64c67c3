package client

import (
	"errors"

	"raftarium/engine/internal/consuldb"
)

// ConsulAgent is one agent's HTTP port. It does not retry, so any front end can use it.
type ConsulAgent interface {
	Host() Host
	// Call blocks the caller until the reply, which has the type that the request names. An answer other than
	// success is a StatusError. With no answer, the error is ErrAgentDown or ErrAgentHungUp.
	Call(caller Caller, token string, request ConsulRequest) (reply any, err error)
}

// These are the ways in which a request to an agent gets no answer. The texts are Go's.
var (
	ErrAgentDown = errors.New("connect: connection refused")
	// After ErrAgentHungUp, the request may have taken effect.
	ErrAgentHungUp = errors.New("EOF")
)

// ConsulRequest is one of the request types of this package. Each is plain data, and names the type of its reply.
type ConsulRequest interface{ isConsulRequest() }

// ServerRequest is one that an agent passes to a server, if need be in another datacenter.
type ServerRequest interface {
	ConsulRequest
	Route() Query
}

type consulRequest[Reply any] interface {
	ConsulRequest
	isAnsweredBy(Reply)
}

// consulReply is embedded in a request, to name the type of its reply.
type consulReply[Reply any] struct{}

func (consulReply[Reply]) isConsulRequest()   {}
func (consulReply[Reply]) isAnsweredBy(Reply) {}

// NoContent is the reply of a request that only succeeds or fails.
type NoContent struct{}

// ReadRequest reads a key, or with Recurse a prefix.
type ReadRequest struct {
	consulReply[Listing]
	Query
	Key     string
	Recurse bool
}

// Listing answers a ReadRequest.
type Listing struct {
	Pairs []consuldb.Pair
	Meta  Meta
	// Count is the number of keys, including those that a partial answer leaves out.
	Count int
}

// WriteRequest changes keys. Its reply is false if a check-and-set, an acquire or a release failed.
type WriteRequest struct {
	consulReply[bool]
	Query
	Write Write
}

// DatacentersRequest asks for the names of the datacenters that the agent knows.
type DatacentersRequest struct{ consulReply[[]string] }

// GossipMembersRequest asks for the agent's view of the LAN or the WAN.
type GossipMembersRequest struct {
	consulReply[[]GossipMember]
	WAN bool
}

// JoinRequest has the agent contact another.
type JoinRequest struct {
	consulReply[NoContent]
	Address string
	WAN     bool
}

// LeaveRequest has the agent leave its cluster and stop.
type LeaveRequest struct{ consulReply[NoContent] }

// ForceLeaveRequest marks a failed node as having left, or with Prune forgets it.
type ForceLeaveRequest struct {
	consulReply[NoContent]
	Node  string
	Prune bool
}

// PeersRequest asks for the Raft configuration.
type PeersRequest struct {
	consulReply[[]Peer]
	Query
}

// RemovePeerRequest removes the server with an ID or an address from the Raft configuration.
type RemovePeerRequest struct {
	consulReply[NoContent]
	Query
	ID, Address string
}

// SaveRequest asks for a backup.
type SaveRequest struct {
	consulReply[consuldb.Backup]
	Query
}

// RestoreRequest replaces the whole store with a backup.
type RestoreRequest struct {
	consulReply[NoContent]
	Query
	Backup consuldb.Backup
}
