package trace

func clientTypes() []Event { return []Event{Lock{}} }

// Lock is what a client believes of its place in the queue for a lock or an election. Its Key and
// Lease tell it from the others.
type Lock struct {
	Cluster string `json:"cluster"`
	Client  string `json:"client"`
	Name    string `json:"name"`
	Key     string `json:"key"`
	Lease   string `json:"lease"`
	State   string `json:"state" enum:"waiting,holding,left"`
	// Revision is the store's at the client's last look at the queue, which for a holder granted it the lock.
	Revision int64 `json:"revision,omitempty"`
}

func (Lock) event() {}
