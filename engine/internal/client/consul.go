package client

import (
	"cmp"
	"fmt"
	"time"

	"raftarium/engine/internal/consuldb"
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
	Get(query Query, key string) ([]consuldb.Pair, Meta, error)
	List(query Query, prefix string) ([]consuldb.Pair, Meta, error)
	// Write reports false if a check-and-set, an acquire or a release failed.
	Write(datacenter string, write Write) (bool, error)

	Datacenters() ([]string, error)
	Members(wan bool) ([]GossipMember, error)
	Join(address string, wan bool) error
	Leave() error
	ForceLeave(node string, prune bool) error
	Peers(query Query) ([]Peer, error)
	RemovePeer(datacenter, id, address string) error
	Save(query Query) (consuldb.Backup, error)
	Restore(datacenter string, backup consuldb.Backup) error
	// Call makes any request. Ask gives its reply the right type.
	Call(request ConsulRequest) (reply any, err error)
}

// Ask makes a request for which Consul has no method of its own.
func Ask[Reply any](consul Consul, request consulRequest[Reply]) (Reply, error) {
	reply, err := consul.Call(request)
	typed, _ := reply.(Reply) // There is none after an error.
	return typed, err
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

// Route makes a ServerRequest of whatever embeds a Query. For a write, only the datacenter counts.
func (q Query) Route() Query { return q }

// Bookmark is a simulated server's note of what a listing held. Real Consul has no such thing. It
// changes no answer's meaning or timing, and only spares the simulation from copying every key again.
type Bookmark any

// Meta is the headers of a read's answer.
type Meta struct {
	Index       uint64
	LastContact time.Duration
	KnownLeader bool
	Bookmark    Bookmark
	// A Partial answer has only the pairs written since Query.Since, and names the keys Removed.
	Partial bool
	Removed []string
}

// Write sets or deletes a key, or with Recurse deletes a prefix.
type Write struct {
	Key     string
	Value   []byte
	Flags   uint64
	Delete  bool
	Recurse bool
	// CAS, if set, is the ModifyIndex that the key must have. 0 means that it must not exist.
	CAS *uint64
	// Acquire or Release, if set, is the session that takes or gives up the key's lock with this write.
	Acquire, Release string
	// Sessionless is Lock or Unlock if a request over HTTP asks for one with an empty session. It always fails.
	Sessionless consuldb.Verb
}

// Op is the write as the store takes it.
func (w Write) Op() consuldb.KeyOp {
	op := consuldb.KeyOp{Verb: consuldb.Set, Key: w.Key, Value: w.Value, Flags: w.Flags, Session: cmp.Or(w.Acquire, w.Release)}
	if w.CAS != nil {
		op.Index = *w.CAS
	}
	switch {
	case w.Delete && w.Recurse:
		op.Verb = consuldb.DeleteTree
	case w.Delete && w.CAS != nil:
		op.Verb = consuldb.DeleteCAS
	case w.Delete:
		op.Verb = consuldb.Delete
	case w.Sessionless != "":
		op.Verb = w.Sessionless
	case w.Acquire != "":
		op.Verb = consuldb.Lock
	case w.Release != "":
		op.Verb = consuldb.Unlock
	case w.CAS != nil:
		op.Verb = consuldb.CAS
	}
	return op
}

// GossipMember is an agent as gossip knows it. Its Address is HOST:PORT.
type GossipMember struct {
	Name, Address, Status, Version, Datacenter string
	// IsClient is true of an agent that is no server.
	IsClient bool
	// Tags are all that it says of itself, such as its "id" and its "role".
	Tags map[string]string
}

// Peer is a line of `consul operator raft list-peers`.
type Peer struct {
	Node, ID, Address, Protocol string
	Leader, Voter               bool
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
