package client

import (
	"fmt"
	"time"

	"raftarium/engine/internal/auth"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/sim"
)

// EtcdDialer makes a client whose requests block a task.
type EtcdDialer func(task *sim.Task, program string, config EtcdConfig) (Etcd, error)

// Etcd is a connection to one or more members of an etcd cluster. A request blocks the task until
// its answer or its deadline, which is a time on the task's clock. Its errors are those of package rpcerr.
type Etcd interface {
	// Endpoints lists where it connects, as addresses.
	Endpoints() []string
	Do(deadline time.Duration, op mvcc.Op) (Header, mvcc.Result, error)
	Compact(deadline time.Duration, revision int64, physical bool) (Header, error)
	Status(deadline time.Duration) (Status, error)
	HashKV(deadline time.Duration, revision int64) (HashKV, error)
	Members(deadline time.Duration, serializable bool) (Members, error)
	Alarms(deadline time.Duration) (Alarms, error)
	Disarm(deadline time.Duration, alarm Alarm) (Header, error)
	Defragment(deadline time.Duration) error
	Snapshot(deadline time.Duration) (Snapshot, error)

	// Watch passes responses to visit, on whichever member is up, until visit returns false or the
	// server cancels the watch. Visit also gets the response that tells of a compaction.
	Watch(watch Watch, visit func(WatchResponse) bool) error

	// Grant with an ID of 0 lets the server choose one.
	Grant(deadline time.Duration, id, ttl int64) (Lease, error)
	Revoke(deadline time.Duration, id int64) (Header, error)
	KeepAlive(deadline time.Duration, id int64) (Lease, error)
	TimeToLive(deadline time.Duration, id int64) (Lease, error)
	Leases(deadline time.Duration) (Header, []int64, error)

	ChangeMember(deadline time.Duration, change MemberChange) (Members, error)
	MoveLeader(deadline time.Duration, to uint64) (Header, error)
	// RechecksLocks says whether a waiter looks for its own key before it takes a lock. That is up to
	// the client library, which is taken to be of the same release as the cluster.
	RechecksLocks() bool
	// Place names the member and the cluster at its first endpoint, for the trace.
	Place() (member, cluster string)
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
	Header Header `json:"header"`
	// Member is the one that a change added.
	Member  *Member  `json:"member,omitempty"`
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

// MemberChange adds a member, or removes, promotes or updates the one with ID.
type MemberChange struct {
	Verb     string
	ID       uint64   `json:",omitempty"`
	PeerURLs []string `json:",omitempty"`
	Learner  bool     `json:",omitempty"`
	// Name is what the operator will start the new member as.
	Name string `json:",omitempty"`
}

// Alarms are those that are raised.
type Alarms struct {
	Header Header  `json:"header,omitzero"`
	Alarms []Alarm `json:"alarms,omitempty"`
}

// Alarm is raised against one member, and affects all.
type Alarm struct {
	MemberID uint64    `json:"memberID,omitempty"`
	Type     AlarmType `json:"alarm,omitempty"`
}

// AlarmType has etcd's numbers.
type AlarmType int

// The alarms.
const (
	NoSpace AlarmType = 1
	Corrupt AlarmType = 2
)

func (t AlarmType) String() string {
	return map[AlarmType]string{NoSpace: "NOSPACE", Corrupt: "CORRUPT"}[t]
}

func (a Alarm) String() string {
	if a.MemberID == 0 {
		return fmt.Sprintf("alarm:%v", a.Type)
	}
	return fmt.Sprintf("memberID:%d  alarm:%v", a.MemberID, a.Type)
}

// Lease has TTLs in seconds. TTL is -1 for one that does not exist.
type Lease struct {
	Header              Header
	ID, TTL, GrantedTTL int64
	Keys                []mvcc.Bytes
}

// Watch asks for the changes to a span from a revision on, or with none from now.
type Watch struct {
	mvcc.Span
	Revision int64
	// NeedsLeader cancels the watch when its member has no leader.
	NeedsLeader bool
	// ProgressNotify asks for a progress notice now and then, while there are no changes.
	ProgressNotify bool
	// ProgressEvery, if set, requests a notice once the watcher exists, and again at this interval, as Kubernetes
	// does. Only a client of a simulated cluster takes it.
	ProgressEvery time.Duration
}

// Snapshot is the content of a backup file.
type Snapshot struct {
	Version string
	Size    int64
	Store   mvcc.Dump
	Auth    auth.Store `json:",omitzero"`
	// These say where in a run it was taken, so that the checks can tell what a restore loses.
	Cluster   string
	ID, Index uint64
}
