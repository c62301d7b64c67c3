// Package evidence reads the logs of real etcd and Consul members, and reports what they prove.
//
//	reader := evidence.NewReader(evidence.Options{})
//	reader.Read("m1.log", file) // or Open, Write and Close, for a file that comes in pieces
//	report := reader.Report()
//	events := report.Trace()
//
// The package is pure, and imports nothing of the simulator but package trace. Its memory is bounded, and its time
// is linear in its input.
//
// Times are microseconds since 1970, and durations are microseconds. A time that a log gives without a zone is taken
// as UTC. Members are referred to by Member.Name, events by their index in Report.Events, and inputs by their index
// in Report.Inputs. All text is valid UTF-8 with no control characters, and comes from the logs, so it is not markup.
package evidence

// Report is what a set of logs proves. In JSON, its lists and those of a Cluster are never null.
type Report struct {
	// Summary tells it in plain words, in reading order. It stays short however long the logs are.
	Summary []Sentence `json:"summary"`
	// Clusters has more than one item if the logs are of several clusters, and none if no member was found.
	Clusters []Cluster `json:"clusters"`
	// Events are in order of Time, which never contradicts a log's own order, or what terms and votes prove.
	Events []Event `json:"events"`
	// Omitted are the spans from which events were left out, because there were too many.
	Omitted  []Omission `json:"omitted"`
	Inputs   []Input    `json:"inputs"`
	Problems []Problem  `json:"problems"`
	// Lines sums the counts of the Inputs.
	Lines Lines `json:"lines"`
	// Start and End are the times of the first and the last line.
	Start int64 `json:"start"`
	End   int64 `json:"end"`
	// Zone is the offset, in seconds east of UTC, in which the Summary gives times. It is that of the logs if they
	// all have the same one, and otherwise 0. NoZone says that no line gave a zone, and NoYear that none gave a year.
	Zone   int  `json:"zone"`
	NoZone bool `json:"noZone,omitempty"`
	NoYear bool `json:"noYear,omitempty"`
	// Values says that Options.Values was set, so that Event.Text may hold secrets.
	Values bool `json:"values,omitempty"`
}

// Sentence is one item of the summary. Its Text may be a few short sentences about one thing.
type Sentence struct {
	Text string `json:"text"`
	// Topic is "overview" for what was read, "leader" for who led and why that ended, "trouble" for anything else
	// that went wrong, "change" for restarts, membership and snapshots, and "caveat" for what limits the rest.
	Topic string `json:"topic" enum:"overview,leader,trouble,change,caveat"`
	// Cluster is empty if it concerns all the logs.
	Cluster string `json:"cluster,omitempty"`
	// Events are the few that prove it, the most telling first.
	Events []int `json:"events,omitempty"`
	// Story is the name of a lesson or incident of the catalogue that shows the same pattern, such as "election".
	// It is no claim that the cause was the same.
	Story string `json:"story,omitempty"`
}

// Cluster is one Raft cluster: an etcd cluster, or the servers of a Consul datacenter.
type Cluster struct {
	// Name is unique in the report. It is "etcd" or the datacenter, with more if there are several.
	Name    string `json:"name"`
	Product string `json:"product" enum:"etcd,consul"`
	// ID is etcd's cluster ID in hex, or Consul's datacenter. It is empty if no line gives it.
	ID string `json:"id,omitempty"`
	// Members are all that any line names, sorted by Name, even those that were removed or whose log is missing.
	Members []Member `json:"members"`
	// Leaders are in order of term. If the cluster's terms began again, as after a restore, they are in order of time.
	Leaders  []Leadership   `json:"leaders"`
	Silences []Silence      `json:"silences"`
	Clocks   []Disagreement `json:"clocks"`
}

// Member is an etcd member or a Consul server.
type Member struct {
	// Name is unique in the report. If Unnamed, no line gives the member's name, and Name is the start of its ID, its
	// address, or the name of its input. Of members that share a name, all but one have a suffix in brackets.
	// A member that has replaced another has the plain name.
	Name    string `json:"name"`
	Unnamed bool   `json:"unnamed,omitempty"`
	// ID is etcd's member ID in hex, as etcd prints it, or Consul's node ID. Address is the host and port for peers.
	// Version is the last that it ran. Each is empty if no line gives it.
	ID      string `json:"id,omitempty"`
	Address string `json:"address,omitempty"`
	Version string `json:"version,omitempty"`
	// Inputs hold its own lines, of which First and Last are the times. A member with none is known from others' lines.
	Inputs []int `json:"inputs,omitempty"`
	First  int64 `json:"first,omitempty"`
	Last   int64 `json:"last,omitempty"`
	// Shift was added to the times of its lines, to put causes before their effects.
	Shift int64 `json:"shift,omitempty"`
}

// Leadership is one member leading one term.
type Leadership struct {
	// Term is 0 if it is unknown, as it can be for a Consul leader whose own log is missing or cut off.
	Term   uint64 `json:"term"`
	Leader string `json:"leader"`
	// Event is the line that first shows it, and From that line's time. Won says that this is when it began. Otherwise
	// it began earlier, by an unknown time.
	Event int   `json:"event"`
	From  int64 `json:"from"`
	Won   bool  `json:"won,omitempty"`
	// To is the first sign of its end, which is the event EndEvent. With no End, To is where the logs end.
	To       int64 `json:"to"`
	EndEvent int   `json:"endEvent,omitempty"`
	// End is "replaced" if the lines show no more than a later leader.
	End string `json:"end,omitempty" enum:"silent,stopped,crashed,transferred,no-quorum,removed,replaced"`
}

// Silence is a span with no line from a member that had not logged a shutdown, in which others missed it or after
// which it started again. It may have been killed, paused or cut off, or its lines may be missing from the inputs.
// An idle member logs nothing, so a gap alone is no Silence.
type Silence struct {
	Member string `json:"member"`
	// From is the time of its last line before, and To that of its next line. With no Ended, To is where the logs end.
	From int64 `json:"from"`
	To   int64 `json:"to"`
	// Event has the kind Silent, and is at the time when the member was first missed, or else at From.
	Event int `json:"event"`
	// Witness is the event of the member that first missed it, or -1.
	Witness int    `json:"witness"`
	Ended   string `json:"ended,omitempty" enum:"restarted,resumed"`
}

// Disagreement is proof that clocks differ: the line Effect has an earlier time than the line Cause. Behind logged the
// effect and Ahead the cause. They are the same member if its clock was set back.
type Disagreement struct {
	Ahead   string `json:"ahead"`
	Behind  string `json:"behind"`
	AtLeast int64  `json:"atLeast"`
	Cause   int    `json:"cause"`
	Effect  int    `json:"effect"`
}

// Event is a line that matters, or several that say the same thing.
type Event struct {
	Kind Kind `json:"kind"`
	// Time is the best estimate, on the clock of most members. Logged is the line's own time, if that differs.
	// Coarse says that the line gives only whole seconds, or no time.
	Time   int64 `json:"time"`
	Logged int64 `json:"logged,omitempty"`
	Coarse bool  `json:"coarse,omitempty"`
	// Count is how many lines it stands for, if more than one. Until is the time of the last, and the rest is the
	// first's.
	Count   int    `json:"count,omitempty"`
	Until   int64  `json:"until,omitempty"`
	Cluster string `json:"cluster"`
	// Member logged it. It is empty if that cannot be told, or if a client agent of Consul's did.
	Member string `json:"member,omitempty"`
	// Peer is the other member that it concerns. Each Kind says which of the fields from here to Keys it can have.
	Peer     string   `json:"peer,omitempty"`
	Term     uint64   `json:"term,omitempty"`
	Index    uint64   `json:"index,omitempty"`
	Took     int64    `json:"took,omitempty"`
	Detail   string   `json:"detail,omitempty"`
	Voters   []string `json:"voters,omitempty"`
	Learners []string `json:"learners,omitempty"`
	Keys     []string `json:"keys,omitempty"`
	// Says is the event in plain words, such as "m1 voted for m2 in term 3".
	Says string `json:"says"`
	// Line counts from 1, in the input after any gzip is undone.
	Input int `json:"input"`
	Line  int `json:"line"`
	// Text is the line without its wrapper. Unless Options.Values is set, it has only the parts that are known to be
	// safe, with "…" for the rest. Names, addresses and keys count as safe. It is cut at MaxText bytes.
	Text string `json:"text"`
}

// Kind is what an Event tells.
type Kind string

// A member's process.
const (
	Started   Kind = "started"   // Detail is "new" if it had no data.
	Ready     Kind = "ready"     // etcd has caught up after its start, and serves clients.
	Stopping  Kind = "stopping"  // A clean shutdown begins. Detail is "signal", "leave" or "removed", if known.
	Crashed   Kind = "crashed"   // It logged a panic or a fatal error, or systemd saw it killed. Detail is the cause.
	Silent    Kind = "silent"    // A Silence. Line is the member's last line before it, and Text is empty.
	Resumed   Kind = "resumed"   // Line is the first after a Silence that ended with no restart, and Text is empty.
	Recovered Kind = "recovered" // It was made to forget its peers, by --force-new-cluster or peers.json.
)

// Elections. Each has a Term, unless Consul leaves it out.
const (
	Follower     Kind = "follower"
	PreCandidate Kind = "pre-candidate" // Term is still the old one.
	Candidate    Kind = "candidate"     // Peer is the leader that asked it to take over, if one did.
	Leader       Kind = "leader"
	Follows      Kind = "follows"      // It has learnt that Peer leads.
	LostLeader   Kind = "lost-leader"  // It no longer takes Peer for the leader. Term is the one that Peer led.
	Voted        Kind = "voted"        // For Peer. Detail is "pre-vote" for one, here and in the next two.
	RefusedVote  Kind = "refused-vote" // To Peer.
	GotVote      Kind = "got-vote"     // From Peer.
	SteppedDown  Kind = "stepped-down" // As leader, it could not reach a quorum.
	Transfer     Kind = "transfer"     // It begins to hand the lead to Peer.
	NoLeader     Kind = "no-leader"    // A request failed for want of a leader.
)

// Membership. The lines that a starting member repeats from its log are left out, but for its last Configuration.
const (
	Added         Kind = "added" // Peer. Detail is "learner" for one.
	Promoted      Kind = "promoted"
	Removed       Kind = "removed"       // Peer. Detail is "autopilot" if Consul's asked for it.
	Configuration Kind = "configuration" // Voters and Learners, as the member sees them.
)

// Peers.
const (
	PeerLost      Kind = "peer-lost" // Detail is the error, if it is a known one.
	PeerBack      Kind = "peer-back"
	PeerUnhealthy Kind = "peer-unhealthy" // etcd's probe of Peer failed, which may have been seconds ago.
	Gossip        Kind = "gossip"         // Detail is "alive", "suspect", "failed", "left" or "forced out".
	Rejected      Kind = "rejected"       // A connection was refused for its certificate or cluster ID, as Detail says.
	ClockDrift    Kind = "clock-drift"    // etcd measured that Peer's clock differs by Took.
)

// Storage and speed. Of repeats, Took is the longest.
const (
	SnapshotSaved     Kind = "snapshot-saved"     // At Index.
	SnapshotSent      Kind = "snapshot-sent"      // To Peer, at Index. The line says that sending begins.
	SnapshotInstalled Kind = "snapshot-installed" // At Index.
	Restored          Kind = "restored"           // Consul's data was replaced from a backup.
	Compacted         Kind = "compacted"          // Index is the revision.
	Defragmented      Kind = "defragmented"
	Alarm             Kind = "alarm" // Detail is NOSPACE or CORRUPT, and Peer raised it.
	AlarmCleared      Kind = "alarm-cleared"
	SlowSync          Kind = "slow-sync"      // Took.
	SlowRequest       Kind = "slow-request"   // Took.
	LateHeartbeat     Kind = "late-heartbeat" // By Took.
	ApplyFailed       Kind = "apply-failed"   // Detail is the error, and Keys are the first that the entry would write.
)

// Omission is a span from which Count lines' events of some kinds were left out.
type Omission struct {
	// What is "leaders and changes", "roles and votes" or "warnings".
	What  string `json:"what"`
	From  int64  `json:"from"`
	To    int64  `json:"to"`
	Count int    `json:"count"`
}

// Input is a file, or pasted text.
type Input struct {
	Name string `json:"name"`
	// Bytes counts those that were read, before any gzip is undone.
	Bytes int64 `json:"bytes"`
	Lines Lines `json:"lines"`
	// Formats are the encodings, wrappers and log formats that were found, such as "gzip", "journal" and "etcd JSON".
	Formats []string `json:"formats,omitempty"`
	// NotUnderstood are the numbers of the first few such lines. Their text is not kept, since it could hold anything.
	NotUnderstood []int `json:"notUnderstood,omitempty"`
}

// Lines counts lines. Those that are understood are etcd's, Consul's or a wrapper's, and most of them tell no event.
type Lines struct {
	Read          int `json:"read"`
	NotUnderstood int `json:"notUnderstood"`
}

// Problem is something wrong with an input. What came before it in that input, and every other input, is still read.
type Problem struct {
	// Input is -1 if it concerns several.
	Input int    `json:"input"`
	Cause string `json:"cause" enum:"empty,foreign,damaged,unreadable,limit,clusters"`
	// Text is a sentence that names the input and the cause. The Summary repeats the first few.
	Text string `json:"text"`
}
