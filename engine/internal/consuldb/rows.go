package consuldb

import (
	"encoding/binary"
	"slices"
	"time"
)

// The rows have the fields of Consul's own, by the same names and in the same order.

// Pair is a key with its value.
type Pair struct {
	LockIndex uint64
	Key       string
	Flags     uint64
	Value     []byte
	// Session holds the key's lock, if any does.
	Session                  string `json:",omitempty"`
	CreateIndex, ModifyIndex uint64
}

func hashPair(p *Pair) uint64 {
	numbers := make([]byte, 0, 40)
	for _, number := range [...]uint64{p.LockIndex, p.Flags, p.CreateIndex, p.ModifyIndex, uint64(len(p.Key))} {
		numbers = binary.BigEndian.AppendUint64(numbers, number)
	}
	return hashOf(numbers, []byte(p.Key), []byte(p.Session), p.Value)
}

// Tombstone marks a key or a prefix that was deleted, so that the index of a listing does not fall.
type Tombstone struct {
	Key   string
	Index uint64
}

// A session's Behavior says what becomes of its keys when it ends.
const (
	BehaviorRelease = "release"
	BehaviorDelete  = "delete"
)

// Session is what a client takes locks with.
type Session struct {
	ID, Name, Node string
	LockDelay      time.Duration
	Behavior       string
	// TTL is text, as the client gave it.
	TTL           string
	NodeChecks    []string
	ServiceChecks []ServiceCheck
	// Checks is the older way to name either kind of check.
	Checks                   []string `json:",omitempty"`
	CreateIndex, ModifyIndex uint64
}

// ServiceCheck names a check of a service.
type ServiceCheck struct{ ID, Namespace string }

// CheckIDs lists all the checks that the session depends on.
func (s *Session) CheckIDs() []string {
	ids := slices.Concat(s.Checks, s.NodeChecks)
	for _, check := range s.ServiceChecks {
		ids = append(ids, check.ID)
	}
	return ids
}

// Lifetime is the session's TTL, or 0 if it has none.
func (s *Session) Lifetime() time.Duration {
	ttl, _ := time.ParseDuration(s.TTL) // A stored TTL is valid or empty.
	return ttl
}

// Node is a machine in the catalog.
type Node struct {
	ID, Node, Address, Datacenter string
	TaggedAddresses, Meta         map[string]string
	CreateIndex, ModifyIndex      uint64
}

// Service is one instance of a service.
type Service struct {
	// Node is the one that it is registered on. The store sets it.
	Node            string `json:",omitempty"`
	ID, Service     string
	Tags            []string
	Address         string
	TaggedAddresses map[string]ServiceAddress `json:",omitzero"`
	Meta            map[string]string
	Port            int
	// Weights are never nil in the store.
	Weights                  *Weights
	EnableTagOverride        bool
	CreateIndex, ModifyIndex uint64
}

// ServiceAddress is where a service is reached from one kind of network.
type ServiceAddress struct {
	Address string
	Port    int
}

// Weights are a service's share of DNS answers in each state.
type Weights struct{ Passing, Warning int }

// These are the states of a check.
const (
	Passing  = "passing"
	Warning  = "warning"
	Critical = "critical"
)

// SerfCheckID names the check that a leader writes from what gossip says of a node.
const SerfCheckID = "serfHealth"

// Check is a health check of a node, or with a ServiceID of one service on it.
type Check struct {
	Node, CheckID, Name, Status, Notes, Output string
	ServiceID, ServiceName                     string
	ServiceTags                                []string
	Type                                       string
	Definition                                 CheckDefinition `json:",omitzero"`
	CreateIndex, ModifyIndex                   uint64
}

// CheckDefinition tells a monitor outside Consul how to run a check that was put in the catalog directly. Consul
// only stores it. The durations that are strings are as Go prints them, or empty for 0.
type CheckDefinition struct {
	Interval                                string              `json:",omitempty"`
	OutputMaxSize                           uint                `json:",omitempty"`
	Timeout, DeregisterCriticalServiceAfter string              `json:",omitempty"`
	HTTP                                    string              `json:",omitempty"`
	TLSSkipVerify                           bool                `json:",omitempty"`
	Header                                  map[string][]string `json:",omitempty"`
	Method, Body, TCP                       string              `json:",omitempty"`
	ScriptArgs                              []string            `json:",omitempty"`
	DockerContainerID, Shell, GRPC          string              `json:",omitempty"`
	GRPCUseTLS                              bool                `json:",omitempty"`
	AliasNode, AliasService                 string              `json:",omitempty"`
	TTL                                     time.Duration       `json:",omitempty"`
}

// AutopilotConfig is how a leader looks after the servers.
type AutopilotConfig struct {
	CleanupDeadServers       bool
	LastContactThreshold     time.Duration
	MaxTrailingLogs          uint64
	MinQuorum                uint
	ServerStabilizationTime  time.Duration
	RedundancyZoneTag        string
	DisableUpgradeMigration  bool
	UpgradeVersionTag        string
	CreateIndex, ModifyIndex uint64
}
