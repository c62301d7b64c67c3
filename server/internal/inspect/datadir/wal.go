// Package datadir reads the WAL and the database of an etcd member. It opens every file read-only, and holds
// neither the entries nor the rows in memory.
package datadir

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/client/pkg/v3/fileutil"
	"go.etcd.io/etcd/server/v3/storage/wal"
	"go.etcd.io/etcd/server/v3/storage/wal/walpb"
	"go.etcd.io/raft/v3/raftpb"
	"google.golang.org/protobuf/proto"
)

// File is a file on disk. Name is what the user knows it by, which differs from Path if it came out of an archive.
type File struct{ Name, Path string }

// Damage is why some or all of a file could not be read.
type Damage struct {
	File  string
	Cause error
}

// WAL is what a first reading of a member's WAL has found.
type WAL struct {
	MemberID, ClusterID uint64
	// Term, Vote and Commit are its last hard state.
	Term, Vote, Commit uint64
	// Votes has the member's vote in each term in which it cast one.
	Votes map[uint64]uint64
	// TermStarts has the lowest index of any entry of each term, even of one that was later overwritten.
	TermStarts map[uint64]uint64
	// Names are those that its entries give to members.
	Names map[uint64]string
	// IsRestored says that it began from a backup, so its indexes have nothing to do with the backup's.
	IsRestored bool
	Log        Log

	damage   []Damage
	segments []segment
	// crc is the running checksum at the end of the last file, or 0 if that file was not read to its end.
	crc uint32
}

// segment is one file of a WAL, with the lowest and highest index among its entries.
type segment struct {
	File
	lowest, highest uint64
}

// ReadWALs takes the files of one folder, in order, and reads each up to its first damage. There is more than one
// WAL if the files are of several members.
func ReadWALs(ctx context.Context, files []File) (wals []*WAL, damage []Damage) {
	filesOf := map[*WAL][]File{}
	for _, file := range files {
		w := &WAL{Votes: map[uint64]uint64{}, TermStarts: map[uint64]uint64{}, Names: map[uint64]string{}}
		if err := w.identify(ctx, file); err != nil {
			damage = append(damage, Damage{file.Name, err})
			continue
		}
		isSame := func(other *WAL) bool { return other.MemberID == w.MemberID && other.ClusterID == w.ClusterID }
		if at := slices.IndexFunc(wals, isSame); at >= 0 {
			w = wals[at]
		} else {
			wals = append(wals, w)
		}
		filesOf[w] = append(filesOf[w], file)
	}
	for _, w := range wals {
		w.read(ctx, filesOf[w])
		damage = append(damage, w.damage...)
	}
	return wals, damage
}

// identify reads the IDs with which every file starts.
func (w *WAL) identify(ctx context.Context, file File) error {
	var metadata etcdserverpb.Metadata
	_, err := eachRecord(ctx, file.Path, func(record *walpb.Record) error {
		if record.GetType() == wal.CrcType {
			return nil
		}
		if record.GetType() == wal.MetadataType && proto.Unmarshal(record.Data, &metadata) == nil {
			w.MemberID, w.ClusterID = metadata.GetNodeID(), metadata.GetClusterID()
		}
		return io.EOF
	})
	if isUnreadable(err) {
		return err
	}
	if w.MemberID == 0 {
		return errors.New("it does not start as a file of etcd's WAL does")
	}
	return nil
}

func isUnreadable(err error) bool {
	_, is := errors.AsType[*os.PathError](err)
	return is
}

func (w *WAL) read(ctx context.Context, files []File) {
	for i, file := range files {
		err := w.readSegment(ctx, file)
		if err == nil {
			continue
		}
		w.crc = 0
		if i < len(files)-1 {
			// What could not be read may have overwritten these.
			w.Log.truncate(w.Commit + 1)
		}
		w.damage = append(w.damage, Damage{file.Name, err})
	}
}

func (w *WAL) readSegment(ctx context.Context, file File) error {
	current := segment{File: file}
	end, err := eachRecord(ctx, file.Path, func(record *walpb.Record) error { return w.take(record, &current) })
	w.segments = append(w.segments, current)
	if err == nil {
		err = checkRestIsBlank(file.Path, end.offset)
	}
	w.crc = end.crc

	extent := "It was read up to there."
	if current.highest > 0 {
		extent = fmt.Sprintf("It was read up to there, which is entry %d.", w.Log.Last())
	}
	switch {
	case isUnreadable(err):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("the WAL is torn at byte %d, as by a crash during a write or a copy cut short. %s",
			end.offset, extent)
	case errors.Is(err, walpb.ErrCRCMismatch):
		return fmt.Errorf("the WAL is corrupt at byte %d: a record does not match its checksum. %s", end.offset, extent)
	case err != nil:
		return fmt.Errorf("the WAL is corrupt at byte %d: %w. %s", end.offset, err, extent)
	}
	return nil
}

func (w *WAL) take(record *walpb.Record, current *segment) error {
	switch record.GetType() {
	case wal.CrcType:
		if w.crc != 0 && w.crc != record.GetCrc() {
			w.Log.truncate(w.Commit + 1)
			cause := errors.New("a part of the WAL is missing before this file")
			w.damage = append(w.damage, Damage{current.Name, cause})
		}
	case wal.MetadataType:
	case wal.StateType:
		var state raftpb.HardState
		if err := proto.Unmarshal(record.Data, &state); err != nil {
			return err
		}
		w.Term, w.Vote, w.Commit = state.GetTerm(), state.GetVote(), state.GetCommit()
		if w.Vote != 0 {
			w.Votes[w.Term] = w.Vote
		}
	case wal.SnapshotType:
		var mark walpb.Snapshot
		if err := proto.Unmarshal(record.Data, &mark); err != nil {
			return err
		}
		w.takeSnapshotMark(mark.GetIndex(), mark.GetTerm())
	case wal.EntryType:
		var entry raftpb.Entry
		if err := proto.Unmarshal(record.Data, &entry); err != nil {
			return err
		}
		w.takeEntry(&entry, current)
	default:
		return fmt.Errorf("a record has the unknown type %d", record.GetType())
	}
	return nil
}

func (w *WAL) takeSnapshotMark(index, term uint64) {
	// A cluster's first leader has term 2, so only a restore makes a snapshot in term 1.
	w.IsRestored = w.IsRestored || index > 0 && term == 1
	if index > w.Commit && w.Log.TermAt(index) != term {
		// The snapshot came from a leader, and replaces whatever was undecided.
		w.Log.truncate(w.Commit + 1)
	}
}

func (w *WAL) takeEntry(entry *raftpb.Entry, current *segment) {
	index, term := entry.GetIndex(), entry.GetTerm()
	if current.lowest == 0 || index < current.lowest {
		current.lowest = index
	}
	current.highest = max(current.highest, index)
	if start, isKnown := w.TermStarts[term]; !isKnown || index < start {
		w.TermStarts[term] = index
	}
	w.Log.add(entry)
	if id, name := Decode(entry).NamedMember(); name != "" {
		w.Names[id] = name
	}
}

// Entries reads the entries of the final log again, in order, from one index up to and including another.
func (w *WAL) Entries(ctx context.Context, from, to uint64, visit func(*raftpb.Entry)) error {
	for _, s := range w.segments {
		if from > to {
			break
		}
		if s.highest < from || s.lowest > to {
			continue
		}
		_, err := eachRecord(ctx, s.Path, func(record *walpb.Record) error {
			var entry raftpb.Entry
			if record.GetType() != wal.EntryType || proto.Unmarshal(record.Data, &entry) != nil {
				return nil
			}
			if index := entry.GetIndex(); from <= index && index <= to && w.Log.holds(&entry) {
				visit(&entry)
				from = index + 1
			}
			if from > to {
				return io.EOF
			}
			return nil
		})
		// The first reading has reported any damage, but a running member may have purged the file since.
		if isUnreadable(err) {
			return fmt.Errorf("%s could not be read a second time: %w", s.Name, err)
		}
	}
	return ctx.Err()
}

// position is the end of the last sound record of a file.
type position struct {
	offset int64
	crc    uint32
}

// eachRecord uses etcd's decoder and not its ReadAll, which keeps every entry and panics on a damaged one.
func eachRecord(ctx context.Context, path string, visit func(*walpb.Record) error) (position, error) {
	file, err := os.Open(path) //nolint:gosec // The user names the file.
	if err != nil {
		return position{}, err
	}
	defer func() { _ = file.Close() }() // It was only read.
	decoder := wal.NewDecoder(fileutil.NewFileReader(file))
	var end position
	for record := new(walpb.Record); ctx.Err() == nil; {
		err := decoder.Decode(record)
		if errors.Is(err, io.EOF) {
			return end, nil
		}
		if err == nil {
			err = visit(record)
		}
		if err != nil {
			return end, err
		}
		if record.GetType() == wal.CrcType {
			decoder.UpdateCRC(record.GetCrc())
		}
		end = position{decoder.LastOffset(), decoder.LastCRC()}
	}
	return end, ctx.Err()
}

// checkRestIsBlank finds records after a sector that was never written. The decoder takes that sector for the end.
func checkRestIsBlank(path string, offset int64) error {
	file, err := os.Open(path) //nolint:gosec // The user names the file.
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // It was only read.
	for block := make([]byte, 1<<20); ; offset += int64(len(block)) {
		n, err := file.ReadAt(block, offset)
		switch {
		case bytes.Count(block[:n], []byte{0}) < n:
			return io.ErrUnexpectedEOF
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
	}
}
