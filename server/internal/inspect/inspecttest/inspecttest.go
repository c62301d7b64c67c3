// Package inspecttest writes data folders as etcd would, for histories that a real cluster cannot be made to have.
package inspecttest

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	bolt "go.etcd.io/bbolt"
	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"
	"go.etcd.io/etcd/server/v3/storage/wal"
	"go.etcd.io/raft/v3/raftpb"
	"go.uber.org/zap"
	"google.golang.org/protobuf/proto"
)

// Marshal takes a message that is known to be sound.
func Marshal(message proto.Message) []byte {
	data, err := proto.Marshal(message)
	if err != nil {
		panic(err)
	}
	return data
}

// Entry holds a request. With none, it is a new leader's.
func Entry(index, term uint64, request *pb.InternalRaftRequest) *raftpb.Entry {
	return &raftpb.Entry{Index: &index, Term: &term, Data: Marshal(request)}
}

// Change adds or removes the member mID.
func Change(index, term uint64, kind raftpb.ConfChangeType, id uint64) *raftpb.Entry {
	change := &raftpb.ConfChange{Type: &kind, NodeId: &id, Context: memberJSON(id)}
	return &raftpb.Entry{Index: &index, Term: &term, Type: raftpb.EntryConfChange.Enum(), Data: Marshal(change)}
}

func memberJSON(id uint64) []byte {
	data, _ := json.Marshal(map[string]any{"id": id, "name": fmt.Sprint("m", id)}) // It is plain data.
	return data
}

// Put is the request that writes one key.
func Put(key, value string) *pb.InternalRaftRequest {
	return &pb.InternalRaftRequest{Put: &pb.PutRequest{Key: []byte(key), Value: []byte(value)}}
}

// State is a hard state.
func State(term, vote, commit uint64) *raftpb.HardState {
	return &raftpb.HardState{Term: &term, Vote: &vote, Commit: &commit}
}

// WriteWAL makes FOLDER/member/wal with etcd's own writer. A file takes little room on disk, since it is not filled.
func WriteWAL(folder string, cluster, member uint64, write func(*wal.WAL) error) error {
	wal.SegmentSizeBytes = 64 << 10
	metadata := Marshal(&pb.Metadata{NodeID: &member, ClusterID: &cluster})
	w, err := wal.Create(zap.NewNop(), filepath.Join(folder, "member", "wal"), metadata)
	if err != nil {
		return err
	}
	w.SetUnsafeNoFsync()
	return errors.Join(write(w), w.Close())
}

// Row is one row of the bucket of keys.
type Row struct {
	Main, Sub   int64
	IsTombstone bool
	*mvccpb.KeyValue
}

// Store is a small model of etcd's.
type Store struct {
	Index     uint64
	Members   []uint64
	Rows      []Row
	Compacted int64
	// Live has the keys that exist.
	Live map[string]*mvccpb.KeyValue
	// Writes counts the entries that changed a key. The revision is one more.
	Writes int64
}

// Apply takes a transaction's first branch if it has no compares, and otherwise its second.
func (s *Store) Apply(request *pb.InternalRaftRequest) {
	if s.Live == nil {
		s.Live = map[string]*mvccpb.KeyValue{}
	}
	start := len(s.Rows)
	add := func(kv *mvccpb.KeyValue, isTombstone bool) {
		s.Rows = append(s.Rows, Row{s.Writes + 2, int64(len(s.Rows) - start), isTombstone, kv})
	}
	deleteIf := func(isDoomed func(*mvccpb.KeyValue) bool) {
		for _, key := range slices.Sorted(maps.Keys(s.Live)) {
			if isDoomed(s.Live[key]) {
				delete(s.Live, key)
				add(&mvccpb.KeyValue{Key: []byte(key)}, true)
			}
		}
	}
	puts, ops := []*pb.PutRequest{request.GetPut()}, request.GetTxn().GetSuccess()
	if len(request.GetTxn().GetCompare()) > 0 {
		ops = request.GetTxn().GetFailure()
	}
	for _, op := range ops {
		puts = append(puts, op.GetRequestPut())
	}
	for _, put := range puts {
		if put != nil {
			s.Live[string(put.Key)] = &mvccpb.KeyValue{Key: put.Key, Value: put.Value, Lease: put.Lease}
			add(s.Live[string(put.Key)], false)
		}
	}
	if deletion := request.GetDeleteRange(); deletion != nil {
		from, to := string(deletion.Key), string(deletion.RangeEnd)
		deleteIf(func(kv *mvccpb.KeyValue) bool {
			// A range that ends at or before its start is empty.
			key := string(kv.Key)
			return to == "" && key == from || from <= key && key < to
		})
	}
	if revoke := request.GetLeaseRevoke(); revoke != nil {
		deleteIf(func(kv *mvccpb.KeyValue) bool { return kv.Lease == revoke.ID })
	}
	if len(s.Rows) > start {
		s.Writes++
	}
	if revision := request.GetCompaction().GetRevision(); s.Compacted < revision && revision <= s.Writes+1 {
		s.compact(revision)
	}
}

func (s *Store) compact(revision int64) {
	s.Compacted = revision
	latest := map[string]*mvccpb.KeyValue{}
	for _, row := range s.Rows {
		if row.Main <= revision {
			latest[string(row.Key)] = row.KeyValue
		}
	}
	s.Rows = slices.DeleteFunc(s.Rows, func(row Row) bool {
		return row.Main <= revision && (row.IsTombstone || latest[string(row.Key)] != row.KeyValue)
	})
}

// DatabaseIn is the path of a data folder's database.
func DatabaseIn(folder string) string { return filepath.Join(folder, "member", "snap", "db") }

// Save adds the store to a database, which it makes if need be. A large one can be saved a few rows at a time.
func (s *Store) Save(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	db, err := bolt.Open(path, 0o600, &bolt.Options{NoSync: true, NoGrowSync: true})
	if err != nil {
		return err
	}
	return errors.Join(db.Update(s.write), db.Close())
}

func (s *Store) write(tx *bolt.Tx) (err error) {
	put := func(name string, key, value []byte) {
		bucket, failure := tx.CreateBucketIfNotExists([]byte(name))
		if failure == nil && key != nil {
			bucket.FillPercent = 0.9
			failure = bucket.Put(key, value)
		}
		err = errors.Join(err, failure)
	}
	put("key", nil, nil)
	put("meta", []byte("consistent_index"), binary.BigEndian.AppendUint64(nil, s.Index))
	put("meta", []byte("finishedCompactRev"), revisionKey(Row{Main: s.Compacted}))
	for _, id := range s.Members {
		put("members", fmt.Appendf(nil, "%x", id), memberJSON(id))
	}
	for _, row := range s.Rows {
		put("key", revisionKey(row), Marshal(row.KeyValue))
	}
	return err
}

func revisionKey(row Row) []byte {
	key := append(binary.BigEndian.AppendUint64(nil, uint64(row.Main)), '_')
	key = binary.BigEndian.AppendUint64(key, uint64(row.Sub))
	if row.IsTombstone {
		key = append(key, 't')
	}
	return key
}
