package member

import (
	"math"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"

	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

// wal is a process's view of its Raft log: what is in memory, what has been written, and what is synced.
type wal struct {
	disk    *sim.Disk
	durable *Durable
	// shape is the log in memory. It is ahead of the disk while a Ready is being saved.
	shape trace.Log
	// written is the last entry that was handed to the disk.
	written uint64
	syncing bool
}

func openWAL(member string, disk *sim.Disk, durable *Durable) *wal {
	return &wal{disk: disk, durable: durable, shape: durable.shape(member)}
}

// reload follows a change that was made straight to the disk, before Raft started.
func (w *wal) reload() { w.shape = w.durable.shape(w.shape.Member) }

// noteSnapshot empties the log in memory, which a snapshot has replaced.
func (w *wal) noteSnapshot(index uint64) {
	w.shape.First = index + 1
	w.shape.Last = index
	w.shape.Terms = nil
}

// noteAppended extends the log in memory, replacing any entries that the new ones overlap.
func (w *wal) noteAppended(entries []*pb.Entry) {
	w.shape.Synced = min(w.shape.Synced, entries[0].GetIndex()-1)
	w.shape.Last = entries[len(entries)-1].GetIndex()
	w.shape.Terms = termRuns(w.shape.Terms).with(entries)
}

// write hands a Ready to the disk as one atomic change, which a crash loses until it is synced.
func (w *wal) write(snapshot *checkpoint, entries []*pb.Entry, hard *pb.HardState) {
	durable := w.durable
	w.disk.Write(func() { durable.save(snapshot, entries, hard) })
	w.written = w.shape.Last
}

// writeHardState leaves a new hard state for whichever sync comes next.
func (w *wal) writeHardState(hard *pb.HardState) {
	if durable := w.durable; !raft.IsEmptyHardState(hard) {
		w.disk.Write(func() { durable.hard = hard })
	}
}

// sync suspends a routine until all that was written is durable.
func (w *wal) sync(routine *sim.Routine) {
	w.syncing = true
	w.disk.Sync(routine.Wake)
	routine.Suspend()
	w.syncing = false
	w.shape.Synced = w.shape.Last
}

// lastWritten is the last entry that any later sync is sure to make durable.
func (w *wal) lastWritten() uint64 { return max(w.written, w.shape.Synced) }

// cut forgets the entries up to an index.
func (w *wal) cut(index uint64) {
	w.durable.truncate(index)
	w.shape.First = index + 1
	w.shape.Terms = termRuns(w.shape.Terms).from(index + 1)
}

func (w *wal) lastEntry() (index, term uint64) {
	if runs := w.shape.Terms; len(runs) > 0 {
		return w.shape.Last, runs[len(runs)-1].Term
	}
	term, _ = w.durable.log.Term(w.shape.Last) // The log is empty, or all in a snapshot.
	return w.shape.Last, term
}

// entriesAfter returns the entries on disk beyond an index.
func (w *wal) entriesAfter(index uint64) []*pb.Entry {
	if index >= w.shape.Last {
		return nil
	}
	entries, err := w.durable.log.Entries(index+1, w.shape.Last+1, math.MaxUint64)
	must(err)
	return entries
}
