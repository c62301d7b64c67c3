// Package inspection is what `raftarium inspect` has found: the document that it serves to the page, and that -o
// stores. The page's TypeScript types are generated from these.
//
// Members and clusters are referred to by name, and have the same names in the report, the data and the trace.
// Keys, values and the names of files are the trace's display text. None of it is markup.
package inspection

import (
	"raftarium/engine/evidence"
	"raftarium/engine/trace"
)

const (
	// Kind marks a stored document.
	Kind = "inspection"
	// Format is the document's version. A new field does not change it.
	Format = 1

	// Path answers a GET with the document. The request must have the header "Authorization: Bearer TOKEN".
	Path = "/inspect/document"
	// TokenPrefix comes before the token in the fragment of the page's URL, which a browser sends to nobody.
	TokenPrefix = "inspect="
)

// Document is all that the page needs.
type Document struct {
	Raftarium string `json:"raftarium" enum:"inspection"`
	Format    int    `json:"format"`
	// Values says that it was made with --values, so that it may hold secrets.
	Values bool `json:"values,omitempty"`
	// Report is of the logs. It has no clusters if there were none.
	Report evidence.Report `json:"report"`
	Data   Data            `json:"data"`
	// Trace has the events of the logs, and then those of the data. Data has no times, so its events are all at End,
	// where the logs end. Those are Cluster, Member, Peers, Disk, Entry, Log, Keys, Coverage, Finding and Diagnosis.
	// A WAL has no results, so there is no Applied. Times count from the report's Start.
	Trace trace.Chunk `json:"trace"`
	End   int64       `json:"end"`
}

// Data is what the WALs, databases and snapshots prove. Its lists are never null.
type Data struct {
	// Summary tells it in plain words. It is meant to follow the report's.
	Summary  []Sentence `json:"summary"`
	Clusters []Cluster  `json:"clusters"`
	// Problems are with files other than logs. The Summary does not repeat them.
	Problems []Problem `json:"problems"`
}

// Sentence is one item of the summary.
type Sentence struct {
	Text    string `json:"text"`
	Topic   string `json:"topic" enum:"overview,leader,trouble,caveat"`
	Cluster string `json:"cluster,omitempty"`
	// Index and Term name the entry that it is about, if any.
	Index uint64 `json:"index,omitempty"`
	Term  uint64 `json:"term,omitempty"`
	// Events are indexes in the report's Events, of log lines that bear it out.
	Events []int `json:"events,omitempty"`
	// Story is the name of an incident of the catalogue that shows the same pattern.
	Story string `json:"story,omitempty"`
}

// Problem is a file that was not read, or not to its end.
type Problem struct {
	// File is empty if it concerns several.
	File string `json:"file,omitempty"`
	// Text is a sentence that names the file and the cause.
	Text string `json:"text"`
}

// Cluster is the data of one etcd cluster.
type Cluster struct {
	Name string `json:"name"`
	// ID is in hex. Only a WAL has it.
	ID string `json:"id,omitempty"`
	// Members are all that the data names, sorted by name, even those that were removed or whose own data is missing.
	Members []Member `json:"members"`
	Stores  []Store  `json:"stores"`
	// Elections are the latest terms that have entries, and each member's last term.
	Elections []Election `json:"elections,omitempty"`

	// Verdict is "undecided" if there is nothing to compare, or if some keys could not be and the rest agree.
	Verdict     string       `json:"verdict" enum:"agree,diverged,undecided"`
	Comparisons []Comparison `json:"comparisons,omitempty"`
	// Differences are the keys whose values have diverged, by name. Diverged counts them, with any that are left out.
	Differences []Difference `json:"differences,omitempty"`
	Diverged    int          `json:"diverged"`
	// Blamed are the first entries that took effect on some members and not on others, in order.
	Blamed []Blame `json:"blamed,omitempty"`
	// Fork is the first index at which two members have committed different entries.
	Fork uint64 `json:"fork,omitempty"`
	// Shown are the indexes whose entries the trace describes. Of the others, it has only the terms.
	Shown []Span `json:"shown,omitempty"`
}

// Member is a member that the data names. Its ID is in hex.
type Member struct {
	Name    string `json:"name"`
	ID      string `json:"id"`
	Learner bool   `json:"learner,omitempty"`
	Removed bool   `json:"removed,omitempty"`
}

// Store is a data folder or a snapshot.
type Store struct {
	// Name is the member's, if Kind is "member". A "copy" is an older folder of a member, or a database with no WAL to
	// say whose it is. The trace has copies and snapshots as the members of a cluster of their own, "NAME copies".
	Name string `json:"name"`
	Kind string `json:"kind" enum:"member,snapshot,copy"`
	// Source is the folder or file.
	Source   string    `json:"source"`
	WAL      *WAL      `json:"wal,omitempty"`
	Database *Database `json:"database,omitempty"`
}

// WAL is how a member's WAL ends. It has every entry from First to Last, and perhaps more before a gap.
type WAL struct {
	First  uint64 `json:"first"`
	Last   uint64 `json:"last"`
	Commit uint64 `json:"commit"`
	Term   uint64 `json:"term"`
	Vote   string `json:"vote,omitempty"`
}

// Database sums up a store.
type Database struct {
	// Applied is its consistent index, or else a later entry that its member has logged as failed.
	Applied        uint64 `json:"applied"`
	Revision       int64  `json:"revision"`
	Compacted      int64  `json:"compacted,omitempty"`
	Keys           int    `json:"keys"`
	Bytes          int64  `json:"bytes"`
	ClusterVersion string `json:"clusterVersion,omitempty"`
	// Alarms are such as "NOSPACE on m1".
	Alarms []string `json:"alarms,omitempty"`
}

// Election is what the WALs hold of one term.
type Election struct {
	Term  uint64 `json:"term"`
	Votes []Vote `json:"votes,omitempty"`
	// First is the index of the term's first entry in any WAL. A term with entries had a leader.
	First uint64 `json:"first,omitempty"`
	// Leader is set if the term has entries, and a majority's votes are there to prove whose they are.
	Leader string `json:"leader,omitempty"`
}

// Vote is one member's.
type Vote struct {
	Member string `json:"member"`
	For    string `json:"for"`
}

// Comparison is of two stores.
type Comparison struct {
	Behind string `json:"behind"`
	Ahead  string `json:"ahead"`
	// Basis is "index" if they have applied the same entries, "log" if the WALs have the entries that only Ahead has
	// applied, and otherwise "revision".
	Basis string `json:"basis" enum:"index,log,revision"`
	// Level says that Ahead has applied no write that Behind has not, so they must be equal.
	Level bool `json:"level,omitempty"`
	// Diverged counts the keys whose values differ. Unproved counts those that could not be compared, because Ahead has
	// compacted their history. Shifted counts those of level stores that differ in revision alone.
	Diverged int `json:"diverged"`
	Unproved int `json:"unproved,omitempty"`
	Shifted  int `json:"shifted,omitempty"`
}

// Difference is a key whose value has diverged.
type Difference struct {
	Key string `json:"key"`
	// Holdings are those of the stores that provably differ from another.
	Holdings []Holding `json:"holdings"`
	// Blamed is the index of the entry whose effect some of them lack, if the WALs show one.
	Blamed uint64 `json:"blamed,omitempty"`
}

// Holding is what one store holds under a key.
type Holding struct {
	Store  string `json:"store"`
	Absent bool   `json:"absent,omitempty"`
	// Value is there only with --values. Equal values of one key have equal checksums, within one document.
	Value    string `json:"value,omitempty"`
	Bytes    int    `json:"bytes,omitempty"`
	Checksum string `json:"checksum,omitempty"`
	Revision int64  `json:"revision,omitempty"`
	// Entry is the index of the entry that wrote or deleted it, if the WALs have that. If several would have had the same
	// effect, Candidates counts them and Entry is the last.
	Entry      uint64 `json:"entry,omitempty"`
	Candidates int    `json:"candidates,omitempty"`
}

// Blame is an entry that some stores have applied without its effect on Keys.
type Blame struct {
	Entry   uint64   `json:"entry"`
	Term    uint64   `json:"term"`
	Kind    string   `json:"kind"`
	Keys    []string `json:"keys"`
	Lacking []string `json:"lacking"`
	// Steps are the lines of its work, such as "then put k2 (3 bytes, 5e0c11d7)".
	Steps []string `json:"steps,omitempty"`
}

// Span is the indexes from one up to and including another.
type Span struct {
	From uint64 `json:"from"`
	To   uint64 `json:"to"`
}
