package member

import (
	"time"

	pb "go.etcd.io/raft/v3/raftpb"

	"raftarium/engine/trace"
)

// Image is a state machine's data at one moment. It is never modified.
type Image any

// DatabaseImage is an Image that stands for a database file, which the trace then describes.
type DatabaseImage interface{ Describe() trace.Database }

// Machine is a product's state machine, for one life of a member.
type Machine interface {
	// Open is called once the store is loaded and before Raft starts, and Start after it has.
	Open()
	Start()
	// Describe labels an entry's data for the trace.
	Describe(data []byte) trace.Entry
	// Apply carries out a committed entry and fills in the report. It says whether the store changed.
	Apply(data []byte, report *trace.Applied) (changed bool)
	// MayWrite reports whether an entry names a key among those that it could put or delete.
	MayWrite(data []byte, key string) bool
	// Settle is called whenever the Ready loop has caught up, so that waiting requests can move on.
	Settle()
	// ReadIndex answers Raft.ReadIndex. The entry at index may not have been applied yet.
	ReadIndex(context []byte, index uint64)
	Image() Image
	Restore(Image)
	// Summary and Keys report the store for the trace.
	Summary() trace.Store
	Keys() []trace.Key
}

// Hooks are the places where a product can depart from a member's usual order of work, or watch it. The product sets
// them while it makes its Machine, and may leave any of them out.
type Hooks struct {
	// VolatileStore starts the member from its last snapshot, and not from the store's last commit.
	VolatileStore bool
	// BeforeSave runs in the Ready loop, with a Ready's committed entries and its new ones, before the
	// new ones go to disk.
	BeforeSave func(committed, appended []*pb.Entry)
	// SnapshotSaved runs in the Ready loop, once a leader's snapshot is on disk.
	SnapshotSaved func(index uint64)
	// BeforeApply runs in the applier before a command is applied.
	BeforeApply func(*pb.Entry)
	// ApplyTime is how long applying a command takes at present.
	ApplyTime func() time.Duration

	// The rest only watch. Halted follows the end of the process, with the text of its panic if it had one.
	Halted func(status Status, panicked string)
	// LibraryLog is given each line that the Raft library logs.
	LibraryLog func(level, text string)
	// SlowSync follows a sync of the log that took this long on a faulty disk.
	SlowSync func(took time.Duration)
	// Synced follows every sync of the log, and Committed every commit of the store, with the time that it took.
	Synced, Committed func(took time.Duration)
	// SendFailed is told of a message for a peer that cannot be reached.
	SendFailed func(to uint64)
	// LateTick is told of a leader's tick that came more than two heartbeats after the one before.
	LateTick func(gap time.Duration)
	// Snapshotted follows a snapshot of the member's own, after which its log was cut up to an index, or with 0 not at all.
	Snapshotted func(index, cut uint64)
	// SideFilesChanged follows a start, and each change to the files beside the database.
	SideFilesChanged func(SideFiles)
	// Installed follows a leader's snapshot, which ends at an entry.
	Installed func(index, term uint64)
}

// IsCommand reports whether an entry is for the state machine.
func IsCommand(entry *pb.Entry) bool { return entry.GetType() == pb.EntryNormal && len(entry.Data) > 0 }

func isMembershipChange(entry *pb.Entry) bool { return entry.GetType() == pb.EntryConfChange }
