// Package trap holds or kills a member at named points in its work, as etcd's failpoints do.
package trap

import (
	"slices"
	"time"
)

// Point is a place in a member's work at which a trap can be set.
type Point string

// The points. Points says what each is.
const (
	BeforeSync     Point = "before-sync"
	AfterSync      Point = "after-sync"
	BeforeApply    Point = "before-apply"
	AfterApply     Point = "after-apply"
	BeforeCommit   Point = "before-commit"
	AfterCommit    Point = "after-commit"
	BeforeAnswer   Point = "before-answer"
	BeforeSnapshot Point = "before-snapshot"
	AfterSnapshot  Point = "after-snapshot"

	BeforeOpenSnapshot  Point = "before-open-snapshot"
	AfterOpenSnapshot   Point = "after-open-snapshot"
	AfterCompactBatch   Point = "after-compact-batch"
	BeforeCompactFinish Point = "before-compact-finish"
	BeforeDefragCopy    Point = "before-defrag-copy"
	BeforeDefragRename  Point = "before-defrag-rename"
)

// Place describes a Point.
type Place struct {
	Point   Point
	Summary string
	// Keyed says that the work there is about entries, so a trap can pick them by key.
	Keyed bool
}

// Points lists every point.
func Points() []Place { return slices.Concat(CommonPoints(), EtcdPoints()) }

// EtcdPoints lists those in the upkeep of etcd's database file.
func EtcdPoints() []Place {
	return []Place{
		{BeforeOpenSnapshot, "a received snapshot's file is about to be renamed over the database", false},
		{AfterOpenSnapshot, "it has been, and the member still uses the old database", false},
		{AfterCompactBatch, "a compaction has committed a full batch", false},
		{BeforeCompactFinish, "its full batches are done, and it is not yet marked as finished", false},
		{BeforeDefragCopy, "a defragmentation has committed and locked the database", false},
		{BeforeDefragRename, "its copy is about to be renamed over the database", false},
	}
}

// CommonPoints lists those that every product has.
func CommonPoints() []Place {
	return []Place{
		{BeforeSync, "new entries or a vote are in memory, and not yet on disk", true},
		{AfterSync, "they are on disk, and no peer has been told so", true},
		{BeforeApply, "a committed entry is about to be applied", true},
		{AfterApply, "it has been applied to the store in memory", true},
		{BeforeCommit, "the store is about to be written to disk", false},
		{AfterCommit, "the store is on disk", false},
		{BeforeAnswer, "an answer is about to leave for a client", true},
		{BeforeSnapshot, "a snapshot has been received, and is not yet on disk", false},
		{AfterSnapshot, "it has replaced the log and the store", false},
	}
}

// Action is what a trap does to the member.
type Action string

// The actions.
const (
	Hold Action = "hold"
	Kill Action = "crash"
	Pass Action = "pass"
)

// Trap acts on a member that reaches a point.
type Trap struct {
	Point  Point
	Action Action
	// Key, if set, picks only the entries that may write it.
	Key string
	// For, if set, ends each hold by itself.
	For time.Duration
	// After is how many times it has yet to let the member pass, and Count how many it has yet to act.
	After, Count int
	// Run, if set, is called each time that it acts. Command says what that does.
	Run     func()
	Command string
}
