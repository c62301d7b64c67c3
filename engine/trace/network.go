package trace

// Link is the state of one direction between two members.
type Link struct {
	From    string  `json:"from"`
	To      string  `json:"to"`
	Cut     bool    `json:"cut,omitempty"`
	Latency int64   `json:"latency,omitempty"`
	Loss    float64 `json:"loss,omitempty"`
}

// Message is a Raft message leaving a member, or a client's request that one forwards.
type Message struct {
	From string `json:"from"`
	To   string `json:"to"`
	Kind string `json:"kind" enum:"heartbeat,confirm,append,commit,snapshot,pre-vote,vote,propose,read,transfer,forward,other"`
	// Answer marks the response to a message of that kind.
	Answer  bool `json:"answer,omitempty"`
	Refused bool `json:"refused,omitempty"`
	// Why is the reason for a refusal, or the label of a forwarded request.
	Why  string `json:"why,omitempty"`
	Term uint64 `json:"term,omitempty"`
	// Index is the last entry carried or acknowledged, and Count how many are carried.
	Index  uint64 `json:"index,omitempty"`
	Count  int    `json:"count,omitempty"`
	Flight int64  `json:"flight"`
	Lost   bool   `json:"lost,omitempty"`
}

// Drop is a message other than a heartbeat that set out and was then not delivered.
type Drop struct {
	From string `json:"from"`
	To   string `json:"to"`
	Why  string `json:"why"`
}

// Gate is the standing rules on one direction of a link, and what they hold.
type Gate struct {
	From string `json:"from"`
	To   string `json:"to"`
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
}

func (Link) event()    {}
func (Message) event() {}
func (Drop) event()    {}
func (Gate) event()    {}
func (Catch) event()   {}
