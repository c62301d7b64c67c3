package trace

// EntryRange is consecutive entries of one term, from index From up to and including To.
type EntryRange struct {
	Term uint64 `json:"term"`
	From uint64 `json:"from"`
	To   uint64 `json:"to"`
}

// Commit is a leader's commit index moving on, or any other member applying entries that no leader has
// committed, such as a cluster's first.
type Commit struct {
	// Entries are those that no member had committed before, in order.
	Entries []EntryRange `json:"entries,omitempty"`
	// Holders are the voters that have the leader's last committed entry on disk, if they are a majority.
	// They may not be, because a leader still counts a disk that was erased after it acknowledged.
	Holders []string `json:"holders,omitempty"`
	// Superseded are the uncommitted entries of earlier terms than the last of Entries. Raft can now
	// never commit them, though a history that has forked may.
	Superseded []EntryRange `json:"superseded,omitempty"`
}

// Removal is entries leaving the end of a member's log. A snapshot that covers an entry does not remove it.
type Removal struct {
	Entries []EntryRange `json:"entries"`
	// Cause is a leader's entries replacing them, the process ending before they were synced, or a wipe.
	Cause string `json:"cause" enum:"overwritten,crash,erased"`
}

// Uncommitted is an entry of an earlier term reaching a majority. Its leader, Member, counts the copies
// only of its own term's entries, and so does not commit this one yet.
type Uncommitted struct {
	Member  string   `json:"member"`
	Index   uint64   `json:"index"`
	Term    uint64   `json:"term"`
	Holders []string `json:"holders"`
}

// Quorum says which members of a cluster can reach each other, and which of them have a majority.
// It replaces the cluster's last one. Where a cluster has none, all of that is unknown.
//
// A link carries messages unless it is cut, loses them all, or has a rule that holds or drops them all
// with no end. Delay, and rules for chosen messages, do not count.
type Quorum struct {
	Cluster string `json:"cluster"`
	// Voters are those in the configuration of the newest leader, or else of the member that is furthest
	// on. Needed is how many of them make a majority.
	Voters []string `json:"voters,omitempty"`
	Needed int      `json:"needed"`
	// Running counts the voters that are up and not paused.
	Running int `json:"running"`
	// Groups part the running members so that no message passes between two groups. The largest is first.
	Groups []Group `json:"groups,omitempty"`
	// Refusals are the connections between running members that fail for a cause other than the network.
	Refusals []Refusal `json:"refusals,omitempty"`
}

// Refusal is a member's failure to connect to another, as for a wrong URL, certificate or cluster ID.
type Refusal struct {
	From string `json:"from"`
	To   string `json:"to"`
	Why  string `json:"why"`
	// Mutual is true if the other cannot connect either. Otherwise they talk, and only From's snapshots fail.
	Mutual bool `json:"mutual,omitempty"`
}

// Group is running members that are joined by links, directly or through each other.
type Group struct {
	Members []string `json:"members"`
	// Votes is the most voters that any voter of the group can exchange messages with, itself included.
	Votes int `json:"votes"`
	// Quorate are the voters that can do so with a majority, and so could lead. A group that has none is
	// not a majority.
	Quorate []string `json:"quorate,omitempty"`
}

// Review is the checks running with no other event as their cause. It fixes their place among the events
// of an instant, so that a stored trace is checked as its run was.
type Review struct {
	// Asked says that a verdict was asked for, as by `sim check`. Otherwise one of the checks' timers fired.
	Asked bool `json:"asked,omitempty"`
}

func (Uncommitted) event() {}
func (Quorum) event()      {}
func (Review) event()      {}
