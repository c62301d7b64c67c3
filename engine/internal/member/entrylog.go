package member

import (
	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"
)

// entryLog is the library's MemoryStorage with a cheap Compact. The library's own copies every entry that it
// keeps, and etcd cuts its log every 100 entries and keeps 5,000. That was a seventh of all that a run allocated.
type entryLog struct {
	*raft.MemoryStorage
	// cut is the last entry that has been compacted. Those after freed are only hidden.
	cut, freed uint64
	// last and lastTerm spare a lock, since the library asks for them many times for each entry. That
	// makes a loaded cluster about 2% faster in WebAssembly.
	last, lastTerm uint64
}

func newEntryLog() *entryLog { return &entryLog{MemoryStorage: raft.NewMemoryStorage()} }

// Compact hides the entries up to an index, and frees them once they outnumber the rest.
func (l *entryLog) Compact(index uint64) error {
	l.cut = index
	if index <= l.last && index-l.freed < l.last-index {
		return nil
	}
	l.freed = index
	return l.MemoryStorage.Compact(index)
}

func (l *entryLog) ApplySnapshot(snapshot *pb.Snapshot) error {
	l.cut = snapshot.GetMetadata().GetIndex()
	l.freed = l.cut
	return l.noteLast(l.MemoryStorage.ApplySnapshot(snapshot))
}

func (l *entryLog) Append(entries []*pb.Entry) error {
	return l.noteLast(l.MemoryStorage.Append(entries))
}

// noteLast follows a change of the log's end, and passes on its error.
func (l *entryLog) noteLast(err error) error {
	// Neither call can fail: the storage always knows its last entry.
	l.last, _ = l.MemoryStorage.LastIndex()
	l.lastTerm, _ = l.MemoryStorage.Term(l.last)
	return err
}

func (l *entryLog) LastIndex() (uint64, error) { return l.last, nil }

func (l *entryLog) FirstIndex() (uint64, error) { return l.cut + 1, nil }

func (l *entryLog) Term(index uint64) (uint64, error) {
	if index < l.cut {
		return 0, raft.ErrCompacted
	}
	if index == l.last {
		return l.lastTerm, nil
	}
	return l.MemoryStorage.Term(index)
}

func (l *entryLog) Entries(from, to, maxBytes uint64) ([]*pb.Entry, error) {
	if from <= l.cut {
		return nil, raft.ErrCompacted
	}
	return l.MemoryStorage.Entries(from, to, maxBytes)
}
