package trace

// Link is the state of one direction between two members.
type Link struct {
	From string `json:"from"`
	To   string `json:"to"`
	Cut  bool   `json:"cut,omitempty"`
	// Latency is how long a message takes, if that has been set. It is a fault unless it equals
	// BaseLatency, which the link was built with and goes back to when it is mended.
	Latency     int64   `json:"latency,omitempty"`
	BaseLatency int64   `json:"baseLatency,omitempty"`
	Loss        float64 `json:"loss,omitempty"`
	// Down and Up are set on a bursty link, which is cut and whole in turn for that long. Each turn is an event.
	Down int64 `json:"down,omitempty"`
	Up   int64 `json:"up,omitempty"`
}

// Message is a Raft message leaving a member, or a client's request that one forwards.
type Message struct {
	From string `json:"from"`
	To   string `json:"to"`
	Kind string `json:"kind" enum:"heartbeat,confirm,append,commit,snapshot,pre-vote,vote,propose,read,transfer,forward,other"`
	// Answer marks the response to a message of that kind.
	Answer  bool `json:"answer,omitempty"`
	Refused bool `json:"refused,omitempty"`
	// Why is the reason for a refusal or for a heartbeat being lost, or the label of a forwarded request.
	Why  string `json:"why,omitempty"`
	Term uint64 `json:"term,omitempty"`
	// Index is the last entry carried or acknowledged, and Count how many are carried.
	Index  uint64 `json:"index,omitempty"`
	Count  int    `json:"count,omitempty"`
	Flight int64  `json:"flight"`
	Lost   bool   `json:"lost,omitempty"`
	// Library is the Raft library's name for it. A forwarded request has none.
	Library string `json:"library,omitempty"`
	// LogIndex and LogTerm name a place in a log: the entry before those of an append, a candidate's
	// last entry, a snapshot's last entry, or the hint in a refused append.
	LogIndex uint64 `json:"logIndex,omitempty"`
	LogTerm  uint64 `json:"logTerm,omitempty"`
	// Commit is the commit index that a leader announces.
	Commit uint64 `json:"commit,omitempty"`
	// Terms are those of the entries that an append carries.
	Terms []TermRun `json:"terms,omitempty"`
	// Request is the ID of the client's request that the message passes on or answers, or for which a
	// leader confirms that it still leads. An append names entries, and each Entry its own request.
	Request uint64 `json:"request,omitempty"`
}

// Drop is a message other than a heartbeat that set out and was then not delivered.
type Drop struct {
	From string `json:"from"`
	To   string `json:"to"`
	Why  string `json:"why"`
}

// Gate is the filter on one direction of a link: its standing rules, and the messages that they hold. Recordings
// of format 1 fix its name.
type Gate struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Rules are newest first. The first that catches a message decides.
	Rules []Rule `json:"rules,omitempty"`
	// Held is how many messages wait, and First the oldest few.
	Held  int    `json:"held,omitempty"`
	First []Held `json:"first,omitempty"`
}

// Rule is what is left of a `sim hold` or `sim drop`. Its fields are that command's flags.
type Rule struct {
	Action string   `json:"action" enum:"hold,drop"`
	Types  []string `json:"types,omitempty"`
	Index  uint64   `json:"index,omitempty"`
	Sent   int64    `json:"sent,omitempty"`
	After  int      `json:"after,omitempty"`
	Count  int      `json:"count,omitempty"`
}

// Held is a message that waits at a Gate.
type Held struct {
	Sent    int64   `json:"sent"`
	Message Message `json:"message"`
}

// Catch is a rule acting on a message as it arrives, or a held one being delivered at last. The
// Message with the same fields was sent at Sent.
type Catch struct {
	From   string `json:"from"`
	To     string `json:"to"`
	Kind   string `json:"kind"`
	Answer bool   `json:"answer,omitempty"`
	Sent   int64  `json:"sent"`
	Action string `json:"action" enum:"hold,drop,release"`
	// Index tells apart messages of one kind that were sent at the same instant.
	Index uint64 `json:"index,omitempty"`
	// Why is the reason for a drop that no rule asked for.
	Why string `json:"why,omitempty"`
}

func (Link) event()    {}
func (Message) event() {}
func (Drop) event()    {}
func (Gate) event()    {}
func (Catch) event()   {}
