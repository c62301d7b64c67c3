package consul

import (
	"encoding/binary"
	"slices"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/record"
	"raftarium/engine/trace"
)

// Consul keeps no history, so the store is compacted whenever this many changes have piled up.
const changesBetweenCompactions = 1024

// store is Consul's keys on the shared btree store. Each row's value holds the pair's flags and
// indexes before its bytes.
type store struct {
	keys, tombstones *mvcc.Store
	latest           uint64 // the index of the last change to any key
	// offset is added to Raft's index. A restore raises it, so that indexes never fall below a backup's.
	offset uint64
}

func newStore() store { return store{keys: mvcc.New(), tombstones: mvcc.New()} }

func (s store) clone() store { return store{s.keys.Clone(), s.tombstones.Clone(), s.latest, s.offset} }

func run(on *mvcc.Store, op mvcc.Op) []client.Pair {
	result, _, err := on.Apply(op, mvcc.ExecuteReads)
	if err != nil {
		panic(err)
	}
	if on.Revision()-on.Compacted() > changesBetweenCompactions && op.Range == nil {
		_ = on.Compact(on.Revision()) // the latest revision can always be compacted
	}
	var pairs []client.Pair
	for _, kv := range result.KVs {
		pairs = append(pairs, decodePair(kv))
	}
	return pairs
}

func decodePair(kv mvcc.KeyValue) client.Pair {
	row := []byte(kv.Value)
	number := func(i int) uint64 { return binary.BigEndian.Uint64(row[8*i:]) }
	return client.Pair{Key: string(kv.Key), Flags: number(0), CreateIndex: number(1), ModifyIndex: number(2), Value: row[24:]}
}

func put(on *mvcc.Store, pair client.Pair) {
	var row []byte
	for _, number := range []uint64{pair.Flags, pair.CreateIndex, pair.ModifyIndex} {
		row = binary.BigEndian.AppendUint64(row, number)
	}
	run(on, mvcc.Op{Put: &mvcc.Put{Key: mvcc.Bytes(pair.Key), Value: mvcc.Bytes(append(row, pair.Value...))}})
}

func spanOf(key string, recurse bool) mvcc.Span {
	if recurse {
		return mvcc.Prefix(mvcc.Bytes(key))
	}
	return mvcc.Span{Key: mvcc.Bytes(key)}
}

func scan(on *mvcc.Store, key string, recurse bool) []client.Pair {
	return run(on, mvcc.Op{Range: &mvcc.Range{Span: spanOf(key, recurse)}})
}

// write reports false if a check-and-set failed. A write that changes nothing moves no index.
func (s *store) write(w client.Write, raftIndex uint64) (changes []trace.Key, ok bool) {
	index, old := raftIndex+s.offset, scan(s.keys, w.Key, w.Recurse)
	var before client.Pair
	if len(old) > 0 {
		before = old[0]
	}
	switch {
	case w.Delete && len(old) == 0:
		return nil, true
	case w.CAS != nil && *w.CAS != before.ModifyIndex:
		return nil, false
	case w.Delete:
		run(s.keys, mvcc.Op{Delete: &mvcc.Delete{Span: spanOf(w.Key, w.Recurse)}})
		if w.Key != "" {
			put(s.tombstones, client.Pair{Key: w.Key, ModifyIndex: index})
		}
		s.latest = index
		return differences(old, nil), true
	case len(old) > 0 && before.Flags == w.Flags && slices.Equal(before.Value, w.Value):
		return nil, true
	}
	pair := client.Pair{Key: w.Key, Value: w.Value, Flags: w.Flags, CreateIndex: before.CreateIndex, ModifyIndex: index}
	if len(old) == 0 {
		pair.CreateIndex = index
	}
	put(s.keys, pair)
	s.latest = index
	return differences(old, []client.Pair{pair}), true
}

func (s *store) backup(raftIndex, term uint64) client.Backup {
	return client.Backup{
		Index: raftIndex + s.offset, Term: term, Latest: s.latest,
		Pairs: scan(s.keys, "", true), Tombstones: scan(s.tombstones, "", true),
	}
}

// restore brings the keys back with their old indexes.
func (s *store) restore(backup client.Backup, raftIndex uint64) []trace.Key {
	old, offset := scan(s.keys, "", true), max(s.offset, backup.Index+1-min(raftIndex, backup.Index+1))
	*s = newStore()
	s.latest, s.offset = backup.Latest, offset
	for _, pair := range backup.Pairs {
		put(s.keys, pair)
	}
	for _, tombstone := range backup.Tombstones {
		put(s.tombstones, tombstone)
	}
	return differences(old, backup.Pairs)
}

// differences lists the changes that turn one set of pairs into another.
func differences(old, now []client.Pair) (changes []trace.Key) {
	before, kept := map[string]*string{}, map[string]bool{}
	for _, pair := range old {
		before[pair.Key] = new(record.DisplayValue(string(pair.Value)))
	}
	for _, pair := range now {
		kept[pair.Key] = true
		changes = append(changes, trace.Key{
			Key: record.Display(pair.Key), Value: record.DisplayValue(string(pair.Value)), Revision: int64(pair.ModifyIndex), Before: before[pair.Key],
		})
	}
	for _, pair := range old {
		if !kept[pair.Key] {
			changes = append(changes, trace.Key{Key: record.Display(pair.Key), Deleted: true, Before: before[pair.Key]})
		}
	}
	return changes
}
