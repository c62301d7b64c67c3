package trace

func faultTypes() []Event { return []Event{DiskFault{}, WatchFault{}, Traps{}, Sprung{}} }

// DiskFault is what is wrong with a member's disk. With neither field, nothing is. It outlasts the
// member's process.
type DiskFault struct {
	Member string `json:"member"`
	// Latency is how long each sync takes.
	Latency int64 `json:"latency,omitempty"`
	// StalledUntil is the time before which no sync completes. Another DiskFault comes then.
	StalledUntil int64 `json:"stalledUntil,omitempty"`
}

// WatchFault is how long a member's watch streams sleep before each response. It outlasts the member's process.
type WatchFault struct {
	Member string `json:"member"`
	Delay  int64  `json:"delay,omitempty"`
}

// Traps is the traps that are set in a member, and the points at which it is being held.
type Traps struct {
	Member string   `json:"member"`
	Set    []Trap   `json:"set,omitempty"`
	Held   []string `json:"held,omitempty"`
}

// Trap is what is left of a `sim trap`. Its fields are that command's flags.
type Trap struct {
	Point  string `json:"point"`
	Action string `json:"action" enum:"hold,crash,pass"`
	Key    string `json:"key,omitempty"`
	For    int64  `json:"for,omitempty"`
	Run    string `json:"run,omitempty"`
	After  int    `json:"after,omitempty"`
	Count  int    `json:"count"`
}

// Sprung is a trap acting on a member that has reached its point, or a held member going on.
type Sprung struct {
	Member string `json:"member"`
	Point  string `json:"point"`
	Action string `json:"action" enum:"hold,crash,pass,release"`
	// Index is the last entry that the work is about, if it is about any.
	Index uint64 `json:"index,omitempty"`
}

func (DiskFault) event()  {}
func (WatchFault) event() {}
func (Traps) event()      {}
func (Sprung) event()     {}
