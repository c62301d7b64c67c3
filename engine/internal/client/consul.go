package client

import (
	"fmt"
	"time"

	"raftarium/engine/internal/sim"
)

// ConsulDialer connects a program's task to an agent, given by address or name, with an ACL token.
// An empty address is the default agent. Nothing is sent until a request is made.
type ConsulDialer func(task *sim.Task, program, address, token string) (Consul, error)

// Consul is one agent's HTTP API. A request blocks the task, and has no timeout of its own.
type Consul interface {
	// Agent says where the connection goes. It asks nothing of the agent.
	Agent() Agent
	// Get returns no pairs for a missing key, and List none for an empty prefix.
	Get(query Query, key string) ([]Pair, Meta, error)
	List(query Query, prefix string) ([]Pair, Meta, error)
	// Write reports false if a check-and-set failed.
	Write(datacenter string, write Write) (bool, error)

	Datacenters() ([]string, error)
	Members(wan bool) ([]GossipMember, error)
	Join(address string, wan bool) error
	Leave() error
	ForceLeave(node string, prune bool) error
	Peers(query Query) ([]Peer, error)
	RemovePeer(datacenter, id, address string) error
	Save(query Query) (Backup, error)
	Restore(datacenter string, backup Backup) error
}

// Agent names the server that a client talks to.
type Agent struct{ Name, Datacenter string }

// Query says where a read goes, and how it may be answered.
type Query struct {
	Datacenter        string // "" is the agent's own
	Stale, Consistent bool
	// With WaitIndex set, the answer waits until its index is higher, or for Wait.
	WaitIndex uint64
	Wait      time.Duration
	// Since, from an earlier listing of the same prefix, allows a Partial answer.
	Since Bookmark
}

// Bookmark is a simulated server's note of what a listing held. Real Consul has no such thing. It
// changes no answer's meaning or timing, and only spares the simulation from copying every key again.
type Bookmark any

// Meta is the headers of a read's answer.
type Meta struct {
	Index       uint64
	LastContact time.Duration
	Bookmark    Bookmark
	// A Partial answer has only the pairs written since Query.Since, and names the keys Removed.
	Partial bool
	Removed []string
}

// Pair is a key with its value.
type Pair struct {
	Key                      string
	Value                    []byte
	Flags                    uint64
	CreateIndex, ModifyIndex uint64
}

// Write sets or deletes a key, or with Recurse deletes a prefix.
type Write struct {
	Key     string
	Value   []byte `json:",omitempty"`
	Flags   uint64 `json:",omitempty"`
	Delete  bool   `json:",omitempty"`
	Recurse bool   `json:",omitempty"`
	// CAS, if set, is the ModifyIndex that the key must have. 0 means that it must not exist.
	CAS *uint64 `json:",omitempty"`
}

// GossipMember is a line of `consul members`.
type GossipMember struct{ Name, Address, Status, Version, Datacenter string }

// Peer is a line of `consul operator raft list-peers`.
type Peer struct {
	Node, ID, Address, Protocol string
	Leader, Voter               bool
}

// Backup is the content of a snapshot file.
type Backup struct {
	Index, Term uint64
	Pairs       []Pair
	Tombstones  []Pair
	// Latest is the index of the last change to any key.
	Latest uint64
}

// StatusError is an HTTP answer other than success. The texts are those of Consul's Go client.
type StatusError struct {
	Code int
	Body string
}

func (e StatusError) Error() string {
	if e.Body == "" {
		return fmt.Sprintf("Unexpected response code: %d", e.Code)
	}
	return fmt.Sprintf("Unexpected response code: %d (%s)", e.Code, e.Body)
}
