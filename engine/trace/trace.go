// Package trace defines what a run reports: a stream of typed events. The page draws these and
// nothing else, and the checks judge from them alone. docs/architecture.md describes the format.
//
// Times are microseconds of simulated time. Keys and values are display text: as they are when
// printable, otherwise quoted as in Go. A long value is cut, and ends with its length and a checksum.
//
// A field with the tag page:"-" is for the checks alone. JSON has it, and the running page is not sent it.
package trace

import (
	"encoding/json"
	"slices"
)

// Format is the version of the chunk format. A new event type or field does not change it;
// readers pass over what they do not know.
const Format = 1

// Edition rises when the trace gains facts that the page or the checks cannot do without. The first
// release's trace does not say what is committed, who has a quorum, which request a message belongs to,
// or what the checks compare.
const Edition = 2

// Event is one of the types that Types lists. In JSON it gains "t", its time, and "type", its TypeName.
type Event interface{ event() }

// Types returns a zero value of every event type.
func Types() []Event {
	return slices.Concat([]Event{
		Keyframe{},
		Cluster{},
		Member{},
		Role{}, Peers{},
		Timer{},
		Log{}, Disk{}, Database{}, SideFiles{}, Compaction{}, Progress{},
		Keys{},
		Link{},
		Message{},
		Drop{}, Gate{}, Catch{},
		Entry{},
		Applied{},
		Request{},
		Reply{},
		Command{},
		Output{},
		Exit{}, Hangup{}, Notice{},
		Finding{},
		Gossip{}, Replicator{}, Pass{}, Decision{}, Checkpoint{}, Render{}, Lease{}, Watcher{}, Refound{}, Backup{},
		Health{}, Coverage{}, Lag{}, Diagnosis{},
		Skipped{}, Uncommitted{}, Quorum{}, Review{},
	}, faultTypes(), clientTypes(), consulTypes())
}

// Keyframe opens a chunk. Its events rebuild the state from nothing.
type Keyframe struct {
	State []json.RawMessage `json:"state"`
}

// Cluster lists a cluster's machines, before any other event of theirs. It comes again when there are more.
type Cluster struct {
	Name    string   `json:"name"`
	Product string   `json:"product"`
	Members []string `json:"members"`
	// ClientVariables, each as NAME=VALUE, name the certificates that the simulator wrote for its clients, if it serves TLS.
	ClientVariables []string `json:"clientVariables,omitempty"`
}

// Member is the state of a member's process.
type Member struct {
	Member  string `json:"member"`
	Cluster string `json:"cluster"`
	Site    string `json:"site,omitempty"`
	Address string `json:"address"`
	ID      string `json:"id"`
	// ClusterID is that of its data. A member with another than the rest has a history of its own.
	ClusterID uint64 `json:"clusterId,omitempty,string" page:"-"`
	Version   string `json:"version"`
	// Bugs are all the switches that are on. BugsAdded are those that its release does not turn on, and
	// BugsRemoved those of its release that are off.
	Bugs        []string `json:"bugs,omitempty"`
	BugsAdded   []string `json:"bugsAdded,omitempty"`
	BugsRemoved []string `json:"bugsRemoved,omitempty"`
	Status      string   `json:"status" enum:"running,paused,stopped,crashed,unreachable,unknown"`
	// Panic is the message of the panic that crashed it.
	Panic string `json:"panic,omitempty"`
	// Wiped holds from the erasing of its disk to its next start.
	Wiped           bool  `json:"wiped,omitempty"`
	ElectionTimeout int64 `json:"electionTimeout"`
	// ModelledAs is the release whose behaviour it has, if Version is not one that the engine models.
	ModelledAs string `json:"modelledAs,omitempty"`
}

// Role is a member's own view of the election.
type Role struct {
	Member string `json:"member"`
	Role   string `json:"role" enum:"follower,pre-candidate,candidate,leader"`
	Term   uint64 `json:"term"`
	Leader string `json:"leader,omitempty"`
	Vote   string `json:"vote,omitempty"`
	// Deposed is why a running leader has just become a follower. DeposedBy told it of the newer term.
	Deposed   string `json:"deposed,omitempty" enum:"no-quorum,removed,newer-term"`
	DeposedBy string `json:"deposedBy,omitempty"`
}

// Peers is a member's own view of the configuration. An ID that has been retired reads "old NAME".
type Peers struct {
	Member   string   `json:"member"`
	Voters   []string `json:"voters,omitempty"`
	Learners []string `json:"learners,omitempty"`
	// Quorum is how many of the voters make a majority.
	Quorum int `json:"quorum,omitempty"`
}

// Timer is a member's election countdown as of this event. Timeout is zero when it has none.
type Timer struct {
	Member    string `json:"member"`
	Timeout   int64  `json:"timeout"`
	Remaining int64  `json:"remaining"`
}

// Log is the shape of a member's log. Entries before First are covered by a snapshot.
type Log struct {
	Member  string    `json:"member"`
	First   uint64    `json:"first"`
	Last    uint64    `json:"last"`
	Synced  uint64    `json:"synced"`
	Commit  uint64    `json:"commit"`
	Applied uint64    `json:"applied"`
	Terms   []TermRun `json:"terms,omitempty"`
	// SyncedCommit is the commit index on its disk. That needs no sync of its own, so it lags.
	SyncedCommit uint64 `json:"syncedCommit,omitempty"`
	// Committed and Removed say what became of entries since the member's Log before this one.
	Committed *Commit  `json:"committed,omitempty"`
	Removed   *Removal `json:"removed,omitempty"`
}

// Disk is what a member would restart with, besides its log.
type Disk struct {
	Member string `json:"member"`
	Term   uint64 `json:"term"`
	Vote   string `json:"vote,omitempty"`
	// Store is the last entry in its store's last commit.
	Store uint64 `json:"store"`
	// Unapplied says that the commit counts entry Store without holding its effect, so a restart would skip it.
	Unapplied bool `json:"unapplied,omitempty"`
}

// Progress is what a leader knows of one follower's log. It holds until that leader's next Role.
type Progress struct {
	Member   string `json:"member"`
	Follower string `json:"follower"`
	Match    uint64 `json:"match"`
	Next     uint64 `json:"next"`
	Mode     string `json:"mode" enum:"probe,replicate,snapshot"`
}

// TermRun says that entries from an index up to the next run have one term.
type TermRun struct {
	From uint64 `json:"from"`
	Term uint64 `json:"term"`
}

// Keys replaces all that is known of a member's store, as after a restart or a snapshot. Index is
// the last entry applied to it.
type Keys struct {
	Member string `json:"member"`
	Index  uint64 `json:"index"`
	Store  Store  `json:"store"`
	Keys   []Key  `json:"keys,omitempty"`
	// Source is where the store came from, if that is known: the member's own disk, a leader's
	// snapshot, or a recovery that applied the whole log outside Raft.
	Source string `json:"source,omitempty" enum:"disk,snapshot,recovery"`
}

// Skipped is an entry that a starting member takes as applied, though its store never had the entry's
// effect. It follows the Keys of that store.
type Skipped struct {
	Member string `json:"member"`
	Index  uint64 `json:"index"`
	Term   uint64 `json:"term"`
}

// Store sums up a member's data.
type Store struct {
	Revision  int64 `json:"revision"`
	Compacted int64 `json:"compacted,omitempty"`
	// Hash is what `etcdctl endpoint hashkv` would print. It is left out for large stores.
	Hash uint32 `json:"hash,omitempty"`
	// AuthRevision is etcd's, once a user or a role has been made.
	AuthRevision uint64 `json:"authRevision,omitempty" page:"-"`
	// Fingerprint is equal on stores with equal data. It is text in JSON, where a number would lose digits.
	Fingerprint uint64 `json:"fingerprint,omitempty,string" page:"-"`
	// Sessions and Catalog are fingerprints of those parts of a Consul store.
	Sessions uint32 `json:"sessions,omitempty" page:"-"`
	Catalog  uint32 `json:"catalog,omitempty" page:"-"`
}

// Key is a key's new state.
type Key struct {
	Key      string `json:"key"`
	Value    string `json:"value"`
	Revision int64  `json:"revision"`
	Deleted  bool   `json:"deleted,omitempty"`
	Lease    string `json:"lease,omitempty"`
	// Session holds the lock on a key of Consul's. LockIndex counts the times that the lock has been taken.
	Session   string `json:"session,omitempty"`
	LockIndex uint64 `json:"lockIndex,omitempty"`
	// Before is the value it replaced, if any.
	Before *string `json:"before,omitempty" page:"-"`
}

// Entry describes a log entry, once, when a member first holds it.
type Entry struct {
	Cluster string `json:"cluster"`
	Index   uint64 `json:"index"`
	Term    uint64 `json:"term"`
	Kind    string `json:"kind"`
	Label   string `json:"label"`
	Text    string `json:"text"`
	// Leader is the one that put it in its log. A cluster's first entries, and a forced one, have none.
	Leader string `json:"leader,omitempty"`
	// Request is the ID of the client's request that it came from.
	Request uint64 `json:"request,omitempty"`
	// User is the one that the entry is checked as, if it names one.
	User  string `json:"user,omitempty"`
	Steps []Step `json:"steps,omitempty"`
}

// Step is one line of an entry's work: a compare, the choice of a branch, or an operation.
type Step struct {
	Kind  string `json:"kind" enum:"if,branch,then,else,op"`
	Depth int    `json:"depth,omitempty"`
	Text  string `json:"text"`
}

// Applied is what one entry did on one member. Outcomes match the entry's Steps.
type Applied struct {
	Member   string    `json:"member"`
	Index    uint64    `json:"index"`
	Term     uint64    `json:"term"`
	Store    Store     `json:"store"`
	Error    string    `json:"error,omitempty"`
	Outcomes []Outcome `json:"outcomes,omitempty"`
	Changes  []Key     `json:"changes,omitempty"`
	// Denied says in plain words why access control gave the Error, if it did.
	Denied string `json:"denied,omitempty"`
	// Waiting says that a client was waiting for the result at this member.
	Waiting bool `json:"waiting,omitempty"`
	// Revoked is the lease that the entry ended, if any.
	Revoked string `json:"revoked,omitempty" page:"-"`
	// Ended are the sessions of Consul's that the entry ended.
	Ended []SessionEnd `json:"ended,omitempty" page:"-"`
	// Restored says that the entry replaced every key from a snapshot.
	Restored bool `json:"restored,omitempty" page:"-"`
	// Checksum is of the entry's bytes.
	Checksum uint32 `json:"checksum,omitempty" page:"-"`
}

// Outcome is what became of a Step.
type Outcome struct {
	Result string `json:"result" enum:"skipped,true,false,then,else,dropped,checked,executed,written,deleted,failed"`
	Detail string `json:"detail,omitempty"`
}

// Request is a client's request leaving for a member.
type Request struct {
	ID     uint64 `json:"id"`
	Client string `json:"client"`
	Member string `json:"member"`
	Label  string `json:"label"`
	// User is the one that its token or certificate names, if any.
	User string `json:"user,omitempty"`
	// Text says more than Label, if there is more: the value written, or how a read may be served.
	Text string `json:"text,omitempty"`
	// A write becomes an Entry that names it. A change alters the cluster in some other way. A wait
	// is answered only when there is news.
	Kind string `json:"kind" enum:"read,write,change,wait"`
	// Background marks a request that a program makes by itself, and not for a person's command.
	Background bool `json:"background,omitempty"`
	// External marks a request of a real program's. Client then names its connection.
	External bool  `json:"external,omitempty"`
	Flight   int64 `json:"flight"`
	// Effect is all that it may do.
	Effect Effect `json:"effect,omitzero" page:"-"`
}

// Reply ends a request. With GaveUp, no answer came. One that gives up while the answer is on its way
// replaces that answer.
type Reply struct {
	ID     uint64 `json:"id"`
	Member string `json:"member"`
	Error  string `json:"error,omitempty"`
	// Code comes with an error that the member answered: gRPC's name for it, or Consul's HTTP status.
	Code   string `json:"code,omitempty"`
	GaveUp bool   `json:"gaveUp,omitempty"`
	// Denied says in plain words why access control gave the Error, if it did.
	Denied string `json:"denied,omitempty"`
	// Unknown says that the client cannot tell whether its write or change took effect, or yet will.
	Unknown bool `json:"unknown,omitempty"`
	// Result is the answer in brief, such as the value read.
	Result string `json:"result,omitempty"`
	// Cluster, Index and Term name the entry of an acknowledged write.
	Cluster string `json:"cluster,omitempty"`
	Index   uint64 `json:"index,omitempty"`
	Term    uint64 `json:"term,omitempty"`
	Flight  int64  `json:"flight"`
	// Effect is what a successful answer says was done.
	Effect Effect `json:"effect,omitzero" page:"-"`
}

// Command is a command starting in a terminal. An Action ran beside the foreground command.
type Command struct {
	Text   string `json:"text"`
	Action bool   `json:"action,omitempty"`
	// Terminal is the terminal's number, here and in the events below. The first terminal's events have none.
	Terminal int `json:"terminal,omitempty"`
	// Host is the machine that the terminal has logged in to, if any.
	Host string `json:"host,omitempty"`
}

// Output is text in a terminal. The stream "input" echoes what was typed to a command.
type Output struct {
	Stream   string `json:"stream" enum:"stdout,stderr,input"`
	Text     string `json:"text"`
	Terminal int    `json:"terminal,omitempty"`
}

// Exit is the end of a terminal's foreground command.
type Exit struct {
	Status   int `json:"status"`
	Terminal int `json:"terminal,omitempty"`
	// Host is the machine that the terminal is logged in to from now on, if any.
	Host string `json:"host,omitempty"`
}

// Hangup is the closing of a terminal, which ends its command with no Exit. A later event with the same
// number belongs to a new terminal.
type Hangup struct {
	Terminal int `json:"terminal"`
}

// Notice is a sentence of ours beside a terminal's output, which it is no part of. It is either something
// that was assumed to make a command run, or a hint at why a command failed as the real one would.
type Notice struct {
	Kind     string `json:"kind" enum:"assumed,hint"`
	Text     string `json:"text"`
	Terminal int    `json:"terminal,omitempty"`
	// WantsOwnCluster marks a hint after a command that would make a cluster of its own in a run that had none.
	WantsOwnCluster bool `json:"wantsOwnCluster,omitempty"`
}

// Finding is a broken check. A later one with the same ID replaces it.
type Finding struct {
	ID      int    `json:"id"`
	Check   string `json:"check"`
	Text    string `json:"text"`
	Cluster string `json:"cluster"`
	Index   uint64 `json:"index,omitempty"`
	// Term is that of the entry at Index, where members may hold different entries there.
	Term uint64 `json:"term,omitempty"`
	// Members differ from the rest, which does not make the rest right. With no majority to differ
	// from, every member that has a side is named.
	Members []string `json:"members,omitempty"`
	// Requests are the IDs of the clients' requests that show it.
	Requests []uint64 `json:"requests,omitempty"`
	// Replica is the Route of the replica concerned.
	Replica  string `json:"replica,omitempty"`
	Repaired bool   `json:"repaired,omitempty"`
}

func (Keyframe) event() {}
func (Cluster) event()  {}
func (Member) event()   {}
func (Role) event()     {}
func (Peers) event()    {}
func (Timer) event()    {}
func (Log) event()      {}
func (Disk) event()     {}
func (Progress) event() {}
func (Keys) event()     {}
func (Skipped) event()  {}
func (Entry) event()    {}
func (Applied) event()  {}
func (Request) event()  {}
func (Reply) event()    {}
func (Command) event()  {}
func (Output) event()   {}
func (Exit) event()     {}
func (Hangup) event()   {}
func (Notice) event()   {}
func (Finding) event()  {}
