package member

import (
	"slices"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"

	"raftarium/engine/trace"
)

// durable is what a member's disk holds. It changes only when a sync completes.
type durable struct {
	log   *raft.MemoryStorage
	terms termRuns
	hard  *pb.HardState
	// store is the state machine's last commit. The log is never cut beyond it.
	store checkpoint
	// snapshot is the commit at which the count towards the next snapshot began.
	snapshot checkpoint
}

// checkpoint is the state machine and the configuration as of one entry.
type checkpoint struct {
	index, term uint64
	config      *pb.ConfState
	image       Image
	// unapplied is true if the image lacks the effect of the entry at index.
	unapplied bool
}

func newDurable() *durable { return &durable{log: raft.NewMemoryStorage()} }

// save stores a Ready as one atomic write.
func (d *durable) save(snapshot *checkpoint, entries []*pb.Entry, hard *pb.HardState) {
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
func (d *durable) truncate(index uint64) {
	if index >= d.shape("").First {
		must(d.log.Compact(index))
		d.terms = d.terms.from(index + 1)
	}
}

func (d *durable) shape(member string) trace.Log {
	// MemoryStorage never fails these.
	first, _ := d.log.FirstIndex()
	last, _ := d.log.LastIndex()
	return trace.Log{Member: member, First: first, Last: last, Synced: last, Terms: d.terms}
}

// storage is the library's view of the disk.
type storage struct {
	*raft.MemoryStorage
	node *Node
}

// InitialState resumes from the store's last commit, which may be ahead of an unsynced commit index.
func (s storage) InitialState() (*pb.HardState, *pb.ConfState, error) {
	disk := s.node.durable
	hard := &pb.HardState{
		Term: new(disk.hard.GetTerm()), Vote: new(disk.hard.GetVote()),
		Commit: new(max(disk.hard.GetCommit(), disk.store.index)),
	}
	if s.node.applied < s.node.replayUntil {
		hard.Commit = new(s.node.applied)
	}
	return hard, pb.EnsureConfState(disk.store.config), nil
}

// Entries gives the library no more than fit in one append, so that its flow control counts each.
func (s storage) Entries(from, to, maxBytes uint64) ([]*pb.Entry, error) {
	if limit := uint64(s.node.Settings.MaxEntriesPerAppend); limit > 0 {
		to = from + min(to-from, limit)
	}
	return s.MemoryStorage.Entries(from, to, maxBytes)
}

// Snapshot is of the present, as in etcd, so it always names a newly added member.
func (s storage) Snapshot() (*pb.Snapshot, error) { return s.node.position().snapshot(), nil }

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

// must turns a broken storage invariant into a crash of the member.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
