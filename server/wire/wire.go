// Package wire is the conversation between the page and the bridge. The page's TypeScript types are
// generated from these, with "Bridge" before each name.
//
// The bridge prints http://HOST:PORT/#bridge=TOKEN. The page opens a websocket to Path on its own
// origin and sends the Request "hello" with the token. Every message is one JSON text frame. A wrong
// token closes the socket with CloseBadToken, and trying again is of no use. After any other close the
// page may connect again, and starts a new trace with a new terminal.
package wire

import "encoding/json"

// Path is the bridge's only route.
const Path = "/bridge/socket"

// Close codes. Each comes with a reason in words.
const (
	CloseBadToken   = 4401
	CloseBadRequest = 4400
)

// Request is a message from the page, of at most 256 KiB.
type Request struct {
	// Op "hello" comes first, and only then. The next four are the engine's terminal requests.
	// "diagnose" runs every check now, on Cluster or else on all, and each ends in a Diagnosis event.
	// "clone" copies Cluster's shape, and its keys under the prefix Text, as a scenario.
	Op string `json:"op" enum:"hello,type,submit,interrupt,endInput,diagnose,clone"`
	// ID, if not 0, asks for an Answer once the request is done. Only diagnose and clone are answered.
	ID int `json:"id,omitempty"`
	// Text is the token, typed input, a command or a prefix.
	Text string `json:"text,omitempty"`
	// Cluster is the name in a Cluster event. Left out of a clone, it means all of them.
	Cluster string `json:"cluster,omitempty"`
}

// Batch is a message from the bridge. One comes at least every second, so longer silence is a dead socket.
type Batch struct {
	// Now is in microseconds since this connection began, as are the events' times.
	Now int64 `json:"now"`
	// The terminal's state, as in the engine's responses, except that the clock never stands still.
	Busy       bool   `json:"busy"`
	Waiting    bool   `json:"waiting"`
	Unfinished string `json:"unfinished"`
	Queued     string `json:"queued"`
	// Events begin with an empty keyframe, followed by ordinary events for all that is known. Later
	// keyframes hold the world, as the engine's do. No compressed chunks are sent.
	// engine/trace/bridge.go says how to read them.
	Events []json.RawMessage `json:"events,omitempty"`
	// Hello is in the first batch only.
	Hello *Hello `json:"hello,omitempty"`
	// Targets is in the first batch, and again in full whenever any of it changes.
	Targets []Target `json:"targets,omitempty"`
	Answers []Answer `json:"answers,omitempty"`
}

// Hello is how the bridge was started.
type Hello struct {
	AllowWrites bool `json:"allowWrites"`
	Discover    bool `json:"discover"`
	// MaxKeys is the most keys that the trace holds of one member. Coverage events count the rest.
	MaxKeys int `json:"maxKeys"`
	// CheckSeconds is how often the costly checks run unasked, or 0 for never.
	CheckSeconds int `json:"checkSeconds"`
	// Unseen says, in a sentence each, what a real cluster does not show.
	Unseen []string `json:"unseen"`
}

// Target is one --etcd or --consul flag.
type Target struct {
	Product string `json:"product" enum:"etcd,consul"`
	// Address is as given on the command line, without credentials.
	Address string `json:"address"`
	// Clusters names its Cluster events. It is empty until the target first answers.
	Clusters []string `json:"clusters,omitempty"`
	// Problem names the cause, while the target is unreachable or refuses the bridge. The bridge keeps trying.
	Problem string `json:"problem,omitempty"`
	// Notes name the other datacenters that an agent lists and cannot get an answer from. They are no fault of its own.
	Notes []string `json:"notes,omitempty"`
}

// Answer ends the Request with its ID.
type Answer struct {
	ID    int    `json:"id"`
	Error string `json:"error,omitempty"`
	// Scenario is a clone, as the text of a .t file. It holds real keys and values.
	Scenario string `json:"scenario,omitempty"`
	// Notes say, in a sentence each, how a clone differs from the real thing, or what a diagnosis had no need to check.
	Notes []string `json:"notes,omitempty"`
}
