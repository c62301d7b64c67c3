// Package up is the conversation between the page and `raftarium up`. The server sends a run's inputs, and no trace:
// the page's own engine makes the same run from them. The page's TypeScript types are generated from these.
package up

// Path is where the websocket is.
const Path = "/up/page"

// Request is a message from the page. The first is a hello, whose Text is the token. The rest are for the terminals.
type Request struct {
	Op string `json:"op" enum:"hello,type,submit,act,interrupt,endInput,hangUp"`
	// Terminal is its number, if it is not the first.
	Terminal int    `json:"terminal,omitempty"`
	Text     string `json:"text,omitempty"`
}

// Input is a request that the run has taken, from any page.
type Input struct {
	// T is in microseconds, like all times here.
	T       int64   `json:"t"`
	Request Request `json:"request"`
}

// Batch is what has happened since the last one.
type Batch struct {
	// SetUp is in the first batch only. It has the commands that ran before the clock became the real one.
	SetUp []string `json:"setUp,omitempty"`
	// Copied has, for each of those, the output that its file shows, from which the IDs of another cluster are bound.
	Copied []string `json:"copied,omitempty"`
	// Lines are what programs have done, as in `sim inputs`, but with their passwords. All land after the last Now.
	Lines  string  `json:"lines,omitempty"`
	Inputs []Input `json:"inputs,omitempty"`
	// Now is how far the run can be made from what has been sent. Later inputs come at that time or after it.
	Now int64 `json:"now"`
	// Clock is the run's own time. It is past Now while earlier inputs are still being sent.
	Clock int64 `json:"clock"`
	// Digest is the run's at Now, after these inputs. It is given only if Now is the present.
	Digest string `json:"digest,omitempty"`
	// End is why this batch is the last.
	End string `json:"end,omitempty" enum:"stopped,full,badToken,crowded,badRequest"`
}

// The reasons for an end.
const (
	// Stopped is a run whose clock has ended.
	Stopped = "stopped"
	// Full is a run that goes on serving, and records no more.
	Full = "full"
	// BadToken is a page that has not said hello with the run's token.
	BadToken = "badToken"
	// Crowded is one page too many.
	Crowded = "crowded"
	// BadRequest is a page that has sent something other than a Request.
	BadRequest = "badRequest"
)
