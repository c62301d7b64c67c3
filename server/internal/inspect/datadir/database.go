package datadir

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strconv"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"
	"google.golang.org/protobuf/proto"
)

const (
	// The file is mapped afresh after this many bytes of rows, since a page stays resident until it is unmapped.
	// The kernel also maps up to 15 neighbours of each page that is read, and a page may be a quarter full.
	remapBytes = 1 << 20
	// etcd takes requests of 1.5 MiB by default, and advises against more than 10 MiB.
	maxRowBytes = 64 << 20
	lockTimeout = 200 * time.Millisecond
	// A revision is 8 bytes, an underscore and 8 more. A tombstone has a "t" after that.
	revisionBytes = 17
)

var keyBucket = []byte("key")

// ErrConsul is the cause given for Consul's files.
var ErrConsul = errors.New("it is Consul's data, which inspect does not read; give it Consul's logs")

// Database is a member's store, or a snapshot of one.
type Database struct {
	File
	// Index is its consistent index, which is the last entry that it has recorded as applied.
	Index uint64
	// Revision is the store's, and Compacted the revision before which its history may be gone.
	Revision, Compacted int64
	Bytes               int64
	ClusterVersion      string
	Members             []Member
	Removed             []uint64
	Alarms              []*pb.AlarmMember
	// IsSnapshot says that it ends with the checksum that `etcdctl snapshot save` adds.
	IsSnapshot bool

	// lock holds the shared lock from start to end, so that no etcd can open the file between two mappings.
	lock *bolt.DB
}

// Member is a member as etcd stores it.
type Member struct {
	ID        uint64   `json:"id"`
	Name      string   `json:"name"`
	PeerURLs  []string `json:"peerURLs"`
	IsLearner bool     `json:"isLearner"`
}

// Revision is the place of a row.
type Revision struct{ Main, Sub int64 }

// Row is one change to a key. Of a tombstone, only the key is known.
type Row struct {
	*mvccpb.KeyValue
	Revision    Revision
	IsTombstone bool
}

// OpenDatabase reads all but the rows. Close the database when done.
func OpenDatabase(ctx context.Context, file File) (*Database, error) {
	d := &Database{File: file}
	raw, err := os.Open(file.Path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = raw.Close() }() // It was only read.
	if err := d.checkSize(raw); err != nil {
		return nil, err
	}
	d.lock, err = open(file.Path)
	if err != nil {
		return nil, err
	}
	err = view(d.lock, func(tx *bolt.Tx) error {
		if tx.Size() > d.Bytes {
			return fmt.Errorf("the database is cut short: it has %d bytes of %d", d.Bytes, tx.Size())
		}
		if err := checkBuckets(ctx, tx, raw); err != nil {
			return err
		}
		return d.readFacts(tx)
	})
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// Close releases the lock.
func (d *Database) Close() { _ = d.lock.Close() } // It was only read.

// checkSize also verifies a snapshot's checksum, which etcd recognises by the size.
func (d *Database) checkSize(file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	d.Bytes = info.Size()
	if d.Bytes == 0 {
		return errors.New("the database is empty")
	}
	d.IsSnapshot = d.Bytes%512 == sha256.Size
	if !d.IsSnapshot {
		return nil
	}
	hash := sha256.New()
	if _, err := io.CopyN(hash, file, d.Bytes-sha256.Size); err != nil {
		return err
	}
	stored, err := io.ReadAll(file)
	if err == nil && !bytes.Equal(stored, hash.Sum(nil)) {
		return errors.New("the snapshot is corrupt: it does not match the SHA-256 checksum at its end")
	}
	return err
}

func open(path string) (db *bolt.DB, err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer recoverAsCorruption(&err)
	db, err = bolt.Open(path, 0, &bolt.Options{ReadOnly: true, Timeout: lockTimeout, NoStatistics: true})
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, errors.New("the database is locked, as by a running etcd; " +
			"stop that member, or inspect what `etcdctl snapshot save` writes")
	}
	if errors.Is(err, bolterrors.ErrInvalid) {
		return nil, errors.New("it is not a bbolt database, or its first pages are corrupt")
	}
	if err != nil && !isUnreadable(err) {
		return nil, corruption("%w", err)
	}
	return db, err
}

// view survives a damaged file, on which bbolt panics or reads outside its mapping.
func view(db *bolt.DB, read func(*bolt.Tx) error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer recoverAsCorruption(&err)
	return db.View(read)
}

func recoverAsCorruption(err *error) {
	if cause := recover(); cause != nil {
		*err = corruption("bbolt could not read a page (%v)", cause)
	}
}

func corruption(format string, args ...any) error {
	return fmt.Errorf("the database is corrupt: "+format, args...)
}

// viewAfresh reads through a mapping of its own, and so leaves no pages resident.
func (d *Database) viewAfresh(read func(keys *bolt.Bucket) error) error {
	db, err := open(d.Path)
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }() // It was only read.
	return view(db, func(tx *bolt.Tx) error { return read(tx.Bucket(keyBucket)) })
}

func (d *Database) readFacts(tx *bolt.Tx) error {
	keys, meta := tx.Bucket(keyBucket), tx.Bucket([]byte("meta"))
	if tx.Bucket([]byte("logs")) != nil && tx.Bucket([]byte("conf")) != nil {
		return ErrConsul
	}
	if keys == nil || meta == nil {
		return errors.New("it is a bbolt database, but not etcd's")
	}
	if index := meta.Get([]byte("consistent_index")); len(index) == 8 {
		d.Index = binary.BigEndian.Uint64(index)
	}
	for _, mark := range []string{"scheduledCompactRev", "finishedCompactRev"} {
		d.Compacted = max(d.Compacted, parseRevision(meta.Get([]byte(mark))).Main)
	}
	last, _ := keys.Cursor().Last()
	d.Revision = max(parseRevision(last).Main, d.Compacted, 1)

	return errors.Join(
		eachIn(tx, "cluster", func(key, value []byte) error {
			if string(key) == "clusterVersion" {
				d.ClusterVersion = string(value)
			}
			return nil
		}),
		eachIn(tx, "members", func(_, value []byte) error {
			d.Members = append(d.Members, Member{})
			return json.Unmarshal(value, &d.Members[len(d.Members)-1])
		}),
		eachIn(tx, "members_removed", func(key, _ []byte) error {
			id, err := strconv.ParseUint(string(key), 16, 64)
			d.Removed = append(d.Removed, id)
			return err
		}),
		eachIn(tx, "alarm", func(key, _ []byte) error {
			d.Alarms = append(d.Alarms, &pb.AlarmMember{})
			return proto.Unmarshal(key, d.Alarms[len(d.Alarms)-1])
		}))
}

func eachIn(tx *bolt.Tx, name string, visit func(key, value []byte) error) error {
	bucket := tx.Bucket([]byte(name))
	if bucket == nil {
		return nil
	}
	return bucket.ForEach(func(key, value []byte) error {
		// The cause is left out, since a damaged row can reach into a neighbour that holds a value.
		if len(key)+len(value) > maxRowBytes || visit(key, value) != nil {
			return corruption("a row of the bucket %q cannot be decoded", name)
		}
		return nil
	})
}

func parseRevision(key []byte) Revision {
	if len(key) < revisionBytes {
		return Revision{}
	}
	return Revision{int64(binary.BigEndian.Uint64(key)), int64(binary.BigEndian.Uint64(key[9:]))}
}

func (r Revision) bytes() []byte {
	key := append(binary.BigEndian.AppendUint64(nil, uint64(r.Main)), '_')
	return binary.BigEndian.AppendUint64(key, uint64(r.Sub))
}

// Rows visits the store's history, oldest first.
func (d *Database) Rows(ctx context.Context, visit func(Row)) error {
	var next, previous []byte
	for ctx.Err() == nil {
		err := d.viewAfresh(func(keys *bolt.Bucket) error {
			cursor := keys.Cursor()
			key, value := cursor.Seek(next)
			for read := 0; key != nil && read < remapBytes; key, value = cursor.Next() {
				row, isSound := decodeRow(key, value)
				if !isSound || bytes.Compare(key, previous) <= 0 {
					return corruption("the row after revision %d cannot be decoded", parseRevision(previous).Main)
				}
				// A restore that bumps the revision leaves a row with no key.
				if len(row.Key) > 0 {
					visit(row)
				}
				previous = append(previous[:0], key...)
				read += len(key) + len(value)
			}
			next = bytes.Clone(key)
			return nil
		})
		if err != nil || next == nil {
			return err
		}
	}
	return ctx.Err()
}

func decodeRow(key, value []byte) (row Row, isSound bool) {
	row = Row{&mvccpb.KeyValue{}, parseRevision(key), len(key) == revisionBytes+1 && key[revisionBytes] == 't'}
	isRevision := (len(key) == revisionBytes || row.IsTombstone) && key[8] == '_'
	return row, isRevision && len(value) <= maxRowBytes && proto.Unmarshal(value, row.KeyValue) == nil
}

// Value reads the value of a row that Rows has visited.
func (d *Database) Value(revision Revision) ([]byte, error) {
	var row mvccpb.KeyValue
	err := d.viewAfresh(func(keys *bolt.Bucket) error { return proto.Unmarshal(keys.Get(revision.bytes()), &row) })
	return row.Value, err
}
