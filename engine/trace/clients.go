package trace

func clientTypes() []Event { return []Event{Lock{}} }

// Lock is what a client believes of its place in the queue for a lock or an election. Its Key and
// Lease tell it from the others. On Consul, Lease is the client's session, and all who want a lock have the same Key.
type Lock struct {
	Cluster string `json:"cluster"`
	Client  string `json:"client"`
	Name    string `json:"name"`
	Key     string `json:"key"`
	Lease   string `json:"lease"`
	State   string `json:"state" enum:"waiting,holding,left"`
	// Revision is the store's at the client's last look at the queue, which for a holder granted it the lock.
	Revision int64 `json:"revision,omitempty"`
	// Limit is how many may hold it at once, if it is a semaphore of Consul's. Key is then the client's own.
	Limit int `json:"limit,omitempty"`
}

func (Lock) event() {}
