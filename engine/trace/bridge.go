package trace

// The bridge reports real clusters with the events of a simulated run, and with those below. Real
// servers show no entries, messages or timers, so there is no Entry, Message, Timer, Disk or Progress.
// The bridge cannot see which of them reach each other, so there is no Quorum.
// Zero stands for unknown in the rest:
//
//   - Cluster comes again, and replaces the list, when members join or leave. With no members it is gone.
//   - Member has the Status "running", "unreachable" (dialled, with no answer) or "unknown" (not dialled).
//     ElectionTimeout is 0, and Version may be empty. Other events of a member that is not running are
//     the last that was heard. A Consul server that is not dialled is "running" or "unreachable" while
//     its leader reports on it, and then has a Role and no Log.
//   - Role has no Vote. A member that is not dialled has a Role only if others say who leads.
//     A follower with Term 0 is only known not to lead.
//   - Peers has no Voters until some member lists them, and never a Quorum.
//   - Log has no Terms, and its First and Synced are 0. etcd does not tell Last, so there it is Commit.
//   - Keys and Applied have Index and Term 0. Applied is a change to a store, and names no entry. With
//     no Changes it only moves Store.Revision, or sets the Hash.
//   - A value over 256 bytes is cut, and ends with "… (N bytes, CHECKSUM)".
//   - Replicator is inferred from a checkpoint that consul-replicate has saved, and Running is true
//     while that exists and its source is certain. Its Member is empty. Each new checkpoint is a Pass,
//     with Listed 0 and no Decision, and a Checkpoint.

// Health is what a real member says of itself, or why nothing is known. It replaces the one before.
type Health struct {
	Member string `json:"member"`
	State  string `json:"state" enum:"healthy,unhealthy,unknown"`
	// Why is a sentence, for any State but healthy, and for health that is only reported by others.
	Why string `json:"why,omitempty"`
	// Alarms are etcd's, such as NOSPACE and CORRUPT.
	Alarms []string `json:"alarms,omitempty"`
	// Bytes is the size of etcd's database.
	Bytes int64 `json:"bytes,omitempty"`
	// Behind counts the entries that were committed before the member was asked, and that it had not applied.
	Behind uint64 `json:"behind,omitempty"`
}

// Coverage says how much of a real member's store the trace holds. A member with none has not been read.
type Coverage struct {
	Member string `json:"member"`
	// LeftOut counts the keys that it holds and the trace does not. Those in the trace sort first,
	// or have changed since it was read.
	LeftOut int64 `json:"leftOut"`
	// Why is set when its keys cannot be read now. Those in the trace may be out of date.
	Why string `json:"why,omitempty"`
	// Hidden is set when ACLs may keep some keys from the bridge, and says why. LeftOut does not count those.
	Hidden string `json:"hidden,omitempty"`
}

// Lag sets a real replicator's checkpoint against the index of its source's prefix. Source is 0 while
// either cannot be read.
type Lag struct {
	Route      string `json:"route"`
	Checkpoint uint64 `json:"checkpoint"`
	Source     uint64 `json:"source"`
}

// Diagnosis is the latest result of a check on real data. It replaces the one with the same Check,
// Cluster and Replica. A broken one comes with a Finding.
type Diagnosis struct {
	Check   string `json:"check" enum:"agreement,replica"`
	Cluster string `json:"cluster"`
	// Replica is the Route of the replica concerned. If its source is unknown, that has "?" for a name.
	Replica string `json:"replica,omitempty"`
	Verdict string `json:"verdict" enum:"holds,broken,undecided"`
	// Text says what was compared and found, or why there is no verdict.
	Text    string `json:"text"`
	Finding int    `json:"finding,omitempty"`
	// Keys are the first that differ, and More counts the rest.
	Keys []Difference `json:"keys,omitempty"`
	More int          `json:"more,omitempty"`
	// At is when the check ended, in milliseconds since 1970. A page that connects later is sent it again.
	At int64 `json:"at"`
	// Cost is a sentence on the hashing that the check took, if it took any.
	Cost string `json:"cost,omitempty"`
	// Withdrawn takes the result back, because its cluster or replica is gone.
	Withdrawn bool `json:"withdrawn,omitempty"`
}

// Difference is a key on which members, or a replica and its source, disagree.
type Difference struct {
	Key      string    `json:"key"`
	Holdings []Holding `json:"holdings"`
}

// Holding is what one member or datacenter holds under a key.
type Holding struct {
	Holder   string `json:"holder"`
	Absent   bool   `json:"absent,omitempty"`
	Value    string `json:"value,omitempty"`
	Revision int64  `json:"revision,omitempty"`
}

func (Health) event()    {}
func (Coverage) event()  {}
func (Lag) event()       {}
func (Diagnosis) event() {}
