package member

import (
	"time"

	"raftarium/engine/internal/bug"
)

// Settings are a member's Raft options. A change takes effect at its next start.
type Settings struct {
	Heartbeat       time.Duration
	ElectionTimeout time.Duration
	PreVote         bool
	CheckQuorum     bool
	SnapshotCount   uint64
	CatchUpEntries  uint64
	// TrimEvery, if set, also cuts the log down to CatchUpEntries between snapshots, after this many entries.
	TrimEvery uint64
	// SnapshotInstall is how long this member takes to receive a snapshot. Setting it stands for a
	// large store, whose log no longer reaches back to its first entry.
	SnapshotInstall time.Duration
	// MaxEntriesPerAppend is 0 if only their size limits them.
	MaxEntriesPerAppend int
	// HeadStart skips most of the first election timeout after a start, as etcd does.
	HeadStart bool
	// ForgetfulFollowers has a leader take back a follower that has lost its log, as in Consul.
	ForgetfulFollowers bool
	// EagerConfig has a follower obey a membership entry as soon as it holds it, as in Consul.
	EagerConfig bool
	// SteadyTimer keeps a follower's timer running when it refuses a candidate, as in Consul.
	SteadyTimer bool
}

// Release is a version of a product, with its defaults and its bugs.
type Release struct {
	Version string
	// ModelledAs is the release that stands in for Version, if the engine does not model Version itself.
	ModelledAs string
	Settings   Settings
	// Shipped are the switches that the release came with, and is never modified. Bugs are those that are on now.
	Shipped, Bugs bug.Set
	// Options are the product's own settings.
	Options any
}
