package trace

// Gossip is a change in what a cluster's leader believes of a server, or of a server that leaves.
type Gossip struct {
	Member string `json:"member"`
	Status string `json:"status" enum:"alive,leaving,left,failed"`
}

// Replicator is a process that starts or stops copying a prefix from one cluster to another.
// Processes that copy the same thing have the same Route.
type Replicator struct {
	Route   string `json:"route"`
	Program string `json:"program"`
	Running bool   `json:"running"`
	// Member is the one that it talks to.
	Member            string   `json:"member"`
	Source            string   `json:"source"`
	SourcePrefix      string   `json:"sourcePrefix"`
	Destination       string   `json:"destination"`
	DestinationPrefix string   `json:"destinationPrefix"`
	Excludes          []string `json:"excludes,omitempty"`
}

// Pass is a replicator setting to work on one listing of the source.
type Pass struct {
	ID     int    `json:"id"`
	Route  string `json:"route"`
	Member string `json:"member"`
	// Listed counts the keys in the listing, and Index is the listing's.
	Listed int    `json:"listed"`
	Index  uint64 `json:"index"`
	// Unchanged counts the keys of a long listing that have no Decision. They are as they were at the
	// last pass and not above the checkpoint, so each is skipped or excluded.
	Unchanged int `json:"unchanged,omitempty"`
	// Checkpoint is what the destination held when the pass began.
	Checkpoint uint64 `json:"checkpoint"`
}

// Decision is what a pass has done about one key, which is named as at the destination. A copy or
// a delete is reported in the instant that the answer to its write arrives.
type Decision struct {
	Pass   int    `json:"pass"`
	Key    string `json:"key"`
	Action string `json:"action" enum:"copy,skip,exclude,delete"`
	// Index is when the source last changed the key. A key to delete has none.
	Index uint64 `json:"index,omitempty"`
}

// Checkpoint ends a pass. One that was cut short has Saved false.
type Checkpoint struct {
	Pass  int    `json:"pass"`
	Saved bool   `json:"saved"`
	Index uint64 `json:"index"`
}

// Render is a template written out.
type Render struct {
	Member string `json:"member"`
	Path   string `json:"path"`
	Text   string `json:"text"`
}

func (Gossip) event()     {}
func (Replicator) event() {}
func (Pass) event()       {}
func (Decision) event()   {}
func (Checkpoint) event() {}
func (Render) event()     {}
