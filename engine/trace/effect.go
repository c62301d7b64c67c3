package trace

// Effect is a request or its answer in the terms that checks judge.
type Effect struct {
	// Cluster is the one that the request is for, if it is not its member's.
	Cluster string `json:"cluster,omitempty"`
	// Accesses leave out any read that is allowed to be stale.
	Accesses []Access `json:"accesses,omitempty"`
	// Restores says that every key is replaced from a backup.
	Restores bool    `json:"restores,omitempty"`
	Renews   Renewal `json:"renews,omitzero"`
	// Revokes is the ID of a lease that the client ends.
	Revokes string `json:"revokes,omitempty"`
	// Holder is the session of the `consul lock` whose job makes the request, if there is one.
	Holder string `json:"holder,omitempty"`
	// Acquires and Releases are the locks of Consul's that it takes and gives up.
	Acquires []Hold `json:"acquires,omitempty"`
	Releases []Hold `json:"releases,omitempty"`
}

// Hold is a session's lock on a key.
type Hold struct {
	Key     string `json:"key"`
	Session string `json:"session"`
}

// SessionEnd is a session that an entry has ended, with the keys that it held.
type SessionEnd struct {
	Session string   `json:"session"`
	Keys    []string `json:"keys,omitempty"`
	// Expired says that a leader's timer ended it.
	Expired   bool  `json:"expired,omitempty"`
	LockDelay int64 `json:"lockDelay,omitempty"`
}

// Access is what a request does to one key: it sees one value, then leaves another. Either may be nil.
type Access struct {
	Key string `json:"key"`
	// End, if set, makes the access one to a range of keys, as in etcd. Only a delete has it.
	End   string `json:"end,omitempty"`
	Saw   *Value `json:"saw,omitempty"`
	Wrote *Value `json:"wrote,omitempty"`
}

// Value is what a key holds. The zero Value is no key.
type Value struct {
	Exists bool   `json:"exists,omitempty"`
	Text   string `json:"text,omitempty"`
	// Leased says that the key may vanish by itself.
	Leased bool `json:"leased,omitempty"`
	// Unknown says that the key could hold anything.
	Unknown bool `json:"unknown,omitempty"`
}

// Renewal is a promise that a lease, or a session of Consul's, will last TTL seconds. Term is that of the etcd leader
// that renewed it, and otherwise zero.
type Renewal struct {
	Lease string `json:"lease"`
	TTL   int64  `json:"ttl"`
	Term  uint64 `json:"term,omitempty"`
}
