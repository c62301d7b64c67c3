package target

// Identity is the last that was learnt of the member or agent at an address. Its zero value is unknown.
type Identity struct {
	// Name and Cluster are those that the page shows.
	Name, Cluster string
	Learner       bool
	// Silent is true while the address does not answer.
	Silent bool
}

// Remember records who is at an address, so that a terminal can still name a member that has died.
func (t *Targets) Remember(address string, identity Identity) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.identities[address] = identity
}

// Recall returns what Remember was last told of an address.
func (t *Targets) Recall(address string) Identity {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.identities[address]
}
