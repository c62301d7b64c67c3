package etcd

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/files"
	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/refusal"
)

// etcd sets aside this much for each file of its log.
const logFileBytes = 64_000_000

// This is what `cat` shows of the two files that hold a member's data.
const (
	logText      = "This file stands for a member's Raft log. It can be moved, copied and removed.\n"
	databaseText = "This file stands for a member's database. It can be moved, copied and removed.\n"
)

// identity is what a log says of its member.
type identity struct {
	founding
	memberID uint64
	cluster  *cluster
	name     string
	// founders is set if the member writes the first configuration itself. They are in the order of its entries.
	founders []uint64
}

// storedFile is what the log or the database of a data folder stands for. A member that runs writes to the disk
// behind both. A copy of either is frozen.
type storedFile struct {
	identity
	isLog bool
	// Exactly one of these is set.
	live   *member.Durable
	frozen *member.DurableCopy
}

func (f *storedFile) contents() *member.DurableCopy {
	if f.live != nil {
		return f.live.Copy()
	}
	return f.frozen
}

func (f *storedFile) Copy() files.Attachment {
	return &storedFile{identity: f.identity, isLog: f.isLog, frozen: f.contents()}
}

func (f *storedFile) Size() int64 {
	if f.isLog {
		return logFileBytes
	}
	if image, _ := f.contents().Store(); image != nil {
		state := image.(data)
		return state.databaseSize()
	}
	return (emptyPages + 1) * pageBytes
}

// Removed shows a member that is down as wiped. One that runs has the file open, and goes on.
func (f *storedFile) Removed() {
	if s := f.user(); f.isLog && s != nil && !s.isLive() {
		s.WipeRaft()
	}
}

// user is the seat that last ran on this very file, if it has run on no other since.
func (f *storedFile) user() *seat {
	return findSeat(f.cluster.seats, func(s *seat) bool { return s.Durable() == f.live })
}

func (f *storedFile) Snapshot() (client.Snapshot, bool) {
	image, index := f.contents().Store()
	if image == nil || f.isLog {
		return client.Snapshot{}, false
	}
	state := image.(data)
	return f.cluster.backUp(&state, index), true
}

func (l *launch) databasePath() string { return path.Join(l.options.DataDir, client.DatabaseFile) }

func (l *launch) logPath() string { return logPathOf(l.options) }

func logPathOf(o Options) string {
	if o.WALDir != "" {
		return path.Join(o.WALDir, client.LogFile)
	}
	return path.Join(o.DataDir, client.LogFolder, client.LogFile)
}

func storedAt(disk files.FS, name string) *storedFile {
	info, _ := disk.Stat(name) // A file that is missing has no attachment.
	stored, _ := info.Attachment.(*storedFile)
	return stored
}

// lockHolder is the process that has the data folder open, if there is one.
func (l *launch) lockHolder() *machine.Process {
	if stored := storedAt(l.dataDisk, l.databasePath()); stored != nil {
		if s := stored.user(); s != nil && s.isLive() {
			return s.process
		}
	}
	return nil
}

// folder is what a data folder holds when a process starts.
type folder struct {
	// log is nil if the member has not run from this folder. restoration is then set if a backup has been put there.
	log, database *storedFile
	restoration   *client.Restoration
}

// readFolder opens the data folder as etcd does, which makes the database if there is none.
func (l *launch) readFolder() (found folder, err error) {
	disk, database := l.dataDisk, l.databasePath()
	if !disk.Exists(database) {
		if err := disk.WriteAll(database, ""); err != nil {
			return found, fmt.Errorf("cannot access data directory: %w", files.GoError("mkdir", l.options.DataDir, err))
		}
	}
	found.log = storedAt(disk, l.logPath())
	found.database = storedAt(disk, database)
	text, _ := disk.Read(database) // A folder of that name reads as empty, and fails when it is written.
	switch hasLog := disk.Exists(l.logPath()); {
	case strings.HasPrefix(text, client.SnapshotHeader):
		const format = "%s is a backup that was copied into place, and Raftarium does not model what etcd makes of " +
			"that; fill a new data folder from it with `etcdutl snapshot restore`"
		return found, refusal.Errorf(format, database)
	case text != "" && found.database == nil && !json.Valid([]byte(text)):
		return found, startError{"panic", "failed to open database", errors.New("invalid database")}
	case hasLog && found.log == nil && text != "" && found.database == nil:
		found.restoration = &client.Restoration{}
		err := json.Unmarshal([]byte(text), found.restoration)
		if err != nil || found.restoration.Founders[found.restoration.Name] == nil {
			return found, startError{"panic", "failed to open database", errors.New("invalid database")}
		}
	case hasLog && (found.log == nil || !found.log.isLog):
		return found, startError{"fatal", "failed to open WAL", errors.New("wal: snapshot not found")}
	case !hasLog && text != "" || found.log != nil && text != "" && found.database == nil:
		const format = "%s is a database without its log, or with another's, and Raftarium does not model " +
			"what etcd makes of that; remove the whole data folder, or fill a new one with `etcdutl snapshot restore`"
		return found, refusal.Errorf(format, database)
	}
	return found, nil
}

var errNoSnapshotFile = startError{
	"panic", "failed to recover v3 backend from snapshot",
	errors.New("failed to find database snapshot file (snap: snapshot file doesn't exist)"),
}

// disk puts a folder's log and database together, if they are not those of one disk already.
func (f folder) disk() (*member.Durable, error) {
	if f.database != nil && f.log.live != nil && f.log.live == f.database.live {
		if f.log.live.LacksSnapshot() {
			return nil, errNoSnapshotFile
		}
		return f.log.live, nil
	}
	log := f.log.contents()
	var database *member.DurableCopy
	var index uint64
	if f.database != nil {
		database = f.database.contents()
		_, index = database.Store()
	}
	base, last := log.Span()
	switch {
	case f.database != nil && f.database.clusterID != f.log.clusterID || index > last:
		return nil, refusal.Errorf("the database is ahead of the log beside it, or is another cluster's, " +
			"and Raftarium does not model what etcd makes of that")
	case index < max(base, log.SnapshotIndex()):
		return nil, errNoSnapshotFile
	default:
		return log.WithStoreOf(database).Open(), nil
	}
}

// keepData ties the folder's two files to the disk that the member is about to run on.
func (l *launch) keepData() error {
	disk, durable := l.dataDisk, l.origin.disk
	if stored := storedAt(disk, l.logPath()); stored == nil || stored.live != durable {
		id := l.origin.identity
		id.name = l.options.Name
		err := errors.Join(
			disk.Attach(l.logPath(), logText, &storedFile{identity: id, isLog: true, live: durable}),
			disk.Attach(l.databasePath(), databaseText, &storedFile{identity: id, live: durable}),
		)
		if err != nil {
			return fmt.Errorf("cannot write to member directory: %w", err)
		}
	}
	l.reserveSpare()
	l.seat.Mount(durable)
	l.seat.takeID(l.origin.memberID)
	return nil
}

// erase removes the data folder that the member last used, or would use.
func (s *seat) erase() {
	if s.machine == nil {
		return
	}
	disk, options := s.dataDisk(), s.options()
	// Either may be gone already.
	_ = disk.Remove(options.DataDir, true)
	_ = disk.Remove(options.WALDir, true)
}

func (s *seat) dataDisk() files.FS {
	if s.launch != nil && s.launch.process.Machine == s.machine {
		return s.launch.dataDisk
	}
	return s.machine.Disk.In("/")
}
