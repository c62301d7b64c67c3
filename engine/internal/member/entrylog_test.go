package member

import (
	"errors"
	"math"
	"testing"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"
)

func TestAnEntryLogAnswersAsTheLibrarysStorageDoes(t *testing.T) {
	const last = 20
	ours, theirs := newEntryLog(), raft.NewMemoryStorage()
	for index := range uint64(last) {
		entry := []*pb.Entry{{Index: new(index + 1), Term: new(index/3 + 1)}}
		must(errors.Join(ours.Append(entry), theirs.Append(entry)))
	}
	for cut := uint64(2); cut <= last; cut += 2 {
		must(errors.Join(ours.Compact(cut), theirs.Compact(cut)))
		for index := range uint64(last + 1) {
			if got, want := answers(ours, index), answers(theirs, index); got != want {
				t.Fatalf("cut at %d, asked about %d: got %v, want %v", cut, index, got, want)
			}
		}
	}
	if held, _ := ours.MemoryStorage.FirstIndex(); held != last+1 {
		t.Errorf("the entries from %d were never freed", held)
	}
}

func TestAnEntryLogKnowsItsEndAfterItIsReplaced(t *testing.T) {
	ours, theirs := newEntryLog(), raft.NewMemoryStorage()
	compare := func(after string, index uint64) {
		if got, want := answers(ours, index), answers(theirs, index); got != want {
			t.Errorf("after %s: got %v, want %v", after, got, want)
		}
	}
	entry := func(index, term uint64) *pb.Entry { return &pb.Entry{Index: &index, Term: &term} }
	for _, entries := range [][]*pb.Entry{{entry(1, 1), entry(2, 1), entry(3, 1)}, {entry(2, 2)}} {
		must(errors.Join(ours.Append(entries), theirs.Append(entries)))
	}
	compare("a conflict", 2)
	snapshot := &pb.Snapshot{Metadata: &pb.SnapshotMetadata{Index: new(uint64(9)), Term: new(uint64(4))}}
	must(errors.Join(ours.ApplySnapshot(snapshot), theirs.ApplySnapshot(snapshot)))
	compare("a snapshot", 9)
}

func answers(log raft.Storage, index uint64) [6]any {
	first, _ := log.FirstIndex()
	last, _ := log.LastIndex()
	term, termErr := log.Term(index)
	entries, entriesErr := log.Entries(index, last+1, math.MaxUint64)
	return [...]any{first, last, term, termErr, len(entries), entriesErr}
}
