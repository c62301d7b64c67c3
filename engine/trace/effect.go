package trace

// Effect is a request or its answer in the terms that checks judge. Keys and values are raw.
type Effect struct {
	// Cluster is the one that the request is for, if it is not its member's.
	Cluster string
	// Accesses leave out any read that is allowed to be stale.
	Accesses []Access
	// Restores says that every key is replaced from a backup.
	Restores bool
	Renews   Renewal
	// Revokes is the ID of a lease that the client ends.
	Revokes string
}

// Access is what a request does to one key: it sees one value, then leaves another. Either may be nil.
type Access struct {
	Key string
	// Covers, if set, picks many keys in place of Key. Only a delete has it.
	Covers     func(key string) bool
	Saw, Wrote *Value
}

// Value is what a key holds. The zero Value is no key.
type Value struct {
	Exists bool
	Text   string
	// Leased says that it may vanish by itself.
	Leased bool
	// Unknown says that it could be anything.
	Unknown bool
}

// Renewal is a promise that a lease will last TTL seconds. Term is that of the leader that renewed
// it, and zero for a grant.
type Renewal struct {
	Lease string
	TTL   int64
	Term  uint64
}
