// Package client is what command-line tools and other programs know of a cluster: requests and
// replies. They never see a member.
package client

import (
	"time"

	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/sim"
)

// EtcdDialer connects a task to endpoints, each an address or a member's name. With none it uses
// the default.
type EtcdDialer func(task *sim.Task, endpoints []string) (Etcd, error)

// Etcd is a connection to one or more members of an etcd cluster. A request blocks the task until
// its answer or its deadline, which is a time on the task's clock.
type Etcd interface {
	// Endpoints lists where it connects, as addresses.
	Endpoints() []string
	Do(deadline time.Duration, op mvcc.Op) (Header, mvcc.Result, error)
	Compact(deadline time.Duration, revision int64) (Header, error)
	Status(deadline time.Duration) (Status, error)
	HashKV(deadline time.Duration, revision int64) (HashKV, error)
	Members(deadline time.Duration, serializable bool) (Members, error)
	Alarms(deadline time.Duration) (Header, error)
}

// Header opens every reply. The JSON of these types is etcd's.
type Header struct {
	ClusterID uint64 `json:"cluster_id,omitempty"`
	MemberID  uint64 `json:"member_id,omitempty"`
	Revision  int64  `json:"revision,omitempty"`
	RaftTerm  uint64 `json:"raft_term,omitempty"`
}

// Status is one member's account of itself.
type Status struct {
	Header           Header   `json:"header"`
	Version          string   `json:"version,omitempty"`
	DBSize           int64    `json:"dbSize,omitempty"`
	Leader           uint64   `json:"leader,omitempty"`
	RaftIndex        uint64   `json:"raftIndex,omitempty"`
	RaftTerm         uint64   `json:"raftTerm,omitempty"`
	RaftAppliedIndex uint64   `json:"raftAppliedIndex,omitempty"`
	Errors           []string `json:"errors,omitempty"`
	DBSizeInUse      int64    `json:"dbSizeInUse,omitempty"`
	IsLearner        bool     `json:"isLearner,omitempty"`
	StorageVersion   string   `json:"storageVersion,omitempty"`
	DBSizeQuota      int64    `json:"dbSizeQuota,omitempty"`
	// DowngradeInfo is always empty, and nil before etcd 3.6.
	DowngradeInfo *struct{} `json:"downgradeInfo,omitempty"`
}

// HashKV is a member's hash of its history.
type HashKV struct {
	Header          Header `json:"header"`
	Hash            uint32 `json:"hash,omitempty"`
	CompactRevision int64  `json:"compact_revision,omitempty"`
	HashRevision    int64  `json:"hash_revision,omitempty"`
}

// Members is a cluster's membership, in order of ID.
type Members struct {
	Header  Header   `json:"header"`
	Members []Member `json:"members,omitempty"`
}

// Member has no name or client URLs until it has started and announced them.
type Member struct {
	ID         uint64   `json:"ID,omitempty"`
	Name       string   `json:"name,omitempty"`
	PeerURLs   []string `json:"peerURLs,omitempty"`
	ClientURLs []string `json:"clientURLs,omitempty"`
	IsLearner  bool     `json:"isLearner,omitempty"`
}
