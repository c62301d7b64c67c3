package client

import (
	"time"

	"raftarium/engine/internal/consuldb"
)

// These are the requests about sessions, transactions, the catalog and autopilot. The servers answer them all.

// Indexed is the reply to a query that can block.
type Indexed[Value any] struct {
	Value Value
	Meta  Meta
}

// TxnRequest runs operations as one. If none writes it is a read, which the Query applies to, and makes no entry.
type TxnRequest struct {
	consulReply[Indexed[consuldb.TxnResult]]
	Query
	Ops []consuldb.Op
}

// CreateSessionRequest is answered with the new session's ID. The caller gives the defaults: see NewSession.
type CreateSessionRequest struct {
	consulReply[string]
	Query
	Session consuldb.Session
	// IsNodeGiven keeps the agent from putting its own name in an empty Node, which the servers then refuse.
	IsNodeGiven bool
}

// NewSession has the defaults of Consul's HTTP API. With no Node, it belongs to the agent that is asked.
func NewSession() consuldb.Session {
	return consuldb.Session{LockDelay: 15 * time.Second, NodeChecks: []string{consuldb.SerfCheckID}}
}

// DestroySessionRequest succeeds even if there is no such session.
type DestroySessionRequest struct {
	consulReply[NoContent]
	Query
	ID string
}

// RenewSessionRequest starts a session's timer again. Its reply is nil if there is no such session.
type RenewSessionRequest struct {
	consulReply[*consuldb.Session]
	Query
	ID string
}

// SessionsRequest reads the session with an ID, or those of a node, or with neither all.
type SessionsRequest struct {
	consulReply[Indexed[[]consuldb.Session]]
	Query
	ID, Node string
}

// RegisterRequest writes to the catalog directly, behind the back of the node's agent.
type RegisterRequest struct {
	consulReply[NoContent]
	Query
	Registration consuldb.Registration
}

// DeregisterRequest is the opposite of a RegisterRequest.
type DeregisterRequest struct {
	consulReply[NoContent]
	Query
	Deregistration consuldb.Deregistration
}

// NodesRequest lists the catalog's nodes.
type NodesRequest struct {
	consulReply[Indexed[[]consuldb.Node]]
	Query
	NodeMeta map[string]string
}

// ServicesRequest maps the name of each service to its tags.
type ServicesRequest struct {
	consulReply[Indexed[map[string][]string]]
	Query
	NodeMeta map[string]string
}

// InstancesRequest lists the instances of a service that have all the Tags.
type InstancesRequest struct {
	consulReply[Indexed[[]consuldb.Instance]]
	Query
	Service    string
	Tags       []string
	NodeMeta   map[string]string
	WithChecks bool
}

// NodeServicesRequest reads a node and its services. The value is nil if there is no such node.
type NodeServicesRequest struct {
	consulReply[Indexed[*consuldb.NodeServices]]
	Query
	Node string
}

// ChecksRequest lists checks.
type ChecksRequest struct {
	consulReply[Indexed[[]consuldb.Check]]
	Query
	Filter consuldb.CheckFilter
}

// LeaderRequest asks one server for the Raft address of its leader, or "". It needs no leader and no token.
type LeaderRequest struct {
	consulReply[string]
	Query
}

// PeerAddressesRequest asks one server for the addresses in its own Raft configuration, as LeaderRequest does.
type PeerAddressesRequest struct {
	consulReply[[]string]
	Query
}

// AutopilotConfigRequest reads autopilot's configuration.
type AutopilotConfigRequest struct {
	consulReply[consuldb.AutopilotConfig]
	Query
}

// SetAutopilotRequest is answered with false if its check-and-set failed.
type SetAutopilotRequest struct {
	consulReply[bool]
	Query
	Change consuldb.AutopilotChange
}

// ClusterHealthRequest asks for what the leader's autopilot last saw.
type ClusterHealthRequest struct {
	consulReply[ClusterHealth]
	Query
}

// ClusterHealth has no Servers until a new leader has looked at them once.
type ClusterHealth struct {
	Healthy          bool
	FailureTolerance int
	Servers          []ServerHealth
}

// ServerHealth has the fields of Consul's own.
type ServerHealth struct {
	ID, Name, Address, SerfStatus, Version string
	Leader                                 bool
	// LastContact is -1 for a server that did not answer, or that has never heard from a leader.
	LastContact         time.Duration
	LastTerm, LastIndex uint64
	Healthy, Voter      bool
	// StableSince is when Healthy last changed. It is zero for a server that did not answer.
	StableSince time.Time
}
