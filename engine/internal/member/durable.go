package member

import (
	"cmp"
	"slices"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"

	"raftarium/engine/trace"
)

// Durable is what a member's disk holds. It changes only when a sync completes.
type Durable struct {
	log   *entryLog
	terms termRuns
	hard  *pb.HardState
	// store is the state machine's last commit. The log is never cut beyond it.
	store checkpoint
	// snapshot is the commit at which the count towards the next snapshot began.
	snapshot checkpoint
	side     SideFiles
}

// SideFiles are the files beside the database. Unlike the rest of a disk they change at once, with no sync.
type SideFiles struct {
	// Snapshots has the index of each leader's snapshot that was saved and has not become the database. It is
	// replaced, never changed in place.
	Snapshots []uint64
	// HasCopy is true while a defragmentation's copy exists.
	HasCopy bool
}

// checkpoint is the state machine and the configuration as of one entry.
type checkpoint struct {
	index, term uint64
	config      *pb.ConfState
	image       Image
	// unapplied is true if the image lacks the effect of the entry at index.
	unapplied bool
	// holds is the entry that the image is of, if it has been stamped with the index of another.
	holds *uint64
}

// stampedWith returns the same image under another checkpoint's consistent index.
func (c checkpoint) stampedWith(position checkpoint) checkpoint {
	return checkpoint{
		index: position.index, term: position.term, config: position.config,
		image: c.image, holds: cmp.Or(c.holds, new(c.index)),
	}
}

// NewDurable returns an empty disk.
func NewDurable() *Durable { return &Durable{log: newEntryLog()} }

// SnapshotTerm is the term of the last entry in the latest snapshot, or 0.
func (d *Durable) SnapshotTerm() uint64 { return d.snapshot.term }

// SnapshotIndex is the last entry in the latest snapshot, or 0.
func (d *Durable) SnapshotIndex() uint64 { return d.snapshot.index }

// LacksSnapshot reports whether the store is older than the latest snapshot, so that no start can use it.
func (d *Durable) LacksSnapshot() bool { return d.store.index < d.snapshot.index }

// save stores a Ready as one atomic write. From then on a restart would take its snapshot for the store.
func (d *Durable) save(snapshot *checkpoint, entries []*pb.Entry, hard *pb.HardState) {
	if snapshot != nil {
		must(d.log.ApplySnapshot(snapshot.snapshot()))
		d.store, d.snapshot, d.terms = *snapshot, *snapshot, nil
	}
	must(d.log.Append(entries))
	d.terms = d.terms.with(entries)
	if !raft.IsEmptyHardState(hard) {
		d.hard = hard
	}
}

// truncate forgets the entries up to an index.
func (d *Durable) truncate(index uint64) {
	if index >= d.shape("").First {
		must(d.log.Compact(index))
		d.terms = d.terms.from(index + 1)
	}
}

func (d *Durable) shape(member string) trace.Log {
	// MemoryStorage never fails these.
	first, _ := d.log.FirstIndex()
	last, _ := d.log.LastIndex()
	return trace.Log{Member: member, First: first, Last: last, Synced: last, Terms: d.terms}
}

func (c checkpoint) snapshot() *pb.Snapshot {
	return &pb.Snapshot{Metadata: &pb.SnapshotMetadata{Index: new(c.index), Term: new(c.term), ConfState: c.config}}
}

// termRuns is shared with events already emitted, so it is never changed in place.
type termRuns []trace.TermRun

// with returns the runs after entries are appended, replacing any that they overlap.
func (runs termRuns) with(entries []*pb.Entry) termRuns {
	if len(entries) == 0 {
		return runs
	}
	for len(runs) > 0 && runs[len(runs)-1].From >= entries[0].GetIndex() {
		runs = runs[:len(runs)-1]
	}
	for _, entry := range entries {
		if len(runs) == 0 || runs[len(runs)-1].Term != entry.GetTerm() {
			runs = append(slices.Clip(runs), trace.TermRun{From: entry.GetIndex(), Term: entry.GetTerm()})
		}
	}
	return runs
}

// from leaves out the runs that end before an index.
func (runs termRuns) from(index uint64) termRuns {
	for len(runs) > 1 && runs[1].From <= index {
		runs = runs[1:]
	}
	return runs
}
