package trace

func consulTypes() []Event { return []Event{Session{}, LockDelay{}, Agent{}} }

// Agent is the state of a client agent of Consul's, which is a process with no Raft. It replaces the last with its
// name, comes before any other event that names the agent, and is in keyframes.
//
// A client agent has no Member event, is in no Cluster's list, and has a name that no member has. Its datacenter
// may have no Cluster event yet. Its name stands where a member's would in these events:
//
//   - Request and Reply, if a program asks it. The agent passes the request to a server in a Message of the kind
//     "forward", which has the request's ID, and the answer comes back in another.
//   - Link, for a fault between it and a member or another agent, and Drop.
//
// Gossip events are only for servers. For a client agent, the field Gossip says the same.
type Agent struct {
	Agent   string `json:"agent"`
	Cluster string `json:"cluster"`
	// Node is its name in the catalog and in Session events. It differs from Agent only if that name was taken.
	Node string `json:"node"`
	Site string `json:"site,omitempty"`
	// Address is its HTTP port.
	Address string `json:"address"`
	Status  string `json:"status" enum:"running,paused,stopped,crashed"`
	// Gossip is what its datacenter's leader last believed of it. It is absent until a leader has heard of it.
	Gossip string `json:"gossip,omitempty" enum:"alive,leaving,left,failed"`
	// Services are the names of those that it owns, sorted. One that is down is shown as it was left.
	Services []string `json:"services,omitempty"`
}

// Session is news of a session of Consul's, from its datacenter's leader. The keys that it holds name it by ID.
type Session struct {
	Cluster string `json:"cluster"`
	// Member is the leader, which alone has a timer for the session.
	Member    string `json:"member"`
	ID        string `json:"id"`
	Name      string `json:"name,omitempty"`
	Node      string `json:"node"`
	Behavior  string `json:"behavior" enum:"release,delete"`
	TTL       int64  `json:"ttl,omitempty"`
	LockDelay int64  `json:"lockDelay,omitempty"`
	// Remaining is how long the leader's timer has to run. It is absent while there is no timer.
	Remaining int64 `json:"remaining,omitempty"`
	// Change is "inherited" when a new leader starts the timer again, and "suspended" when a leader steps down and
	// drops it. A leader that crashes reports nothing, and its timers are gone all the same.
	Change string `json:"change" enum:"created,renewed,inherited,suspended,ended"`
	// Cause is why it ended. It is absent if a new leader, or a restore, only finds that the session is gone.
	Cause string `json:"cause,omitempty" enum:"destroyed,expired,check-failed,check-removed,node-removed"`
	// Check is the one that failed or was removed.
	Check string `json:"check,omitempty"`
	// Index is the entry that created or ended it, if that is known.
	Index uint64 `json:"index,omitempty"`
}

// LockDelay is a server's note that a key may not be locked for a time, because its holder's session has ended.
// Each server makes its own, as it applies that entry, and forgets it when it stops or its store is replaced.
// Only the leader's has any effect.
type LockDelay struct {
	Member  string `json:"member"`
	Key     string `json:"key"`
	Session string `json:"session"`
	Delay   int64  `json:"delay"`
}

func (Agent) event()     {}
func (Session) event()   {}
func (LockDelay) event() {}
