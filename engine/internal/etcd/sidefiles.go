package etcd

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"raftarium/engine/internal/files"
	"raftarium/engine/internal/member"
)

// This file is what etcd keeps in a data folder beside the log and the database. No start depends on these files,
// and the folder may have been moved or removed under the process, so a failure to write one is passed over.

const (
	memberFolder = "member"
	// keptSnapshots is the default of --max-snapshots.
	keptSnapshots = 5

	receivedSuffix = ".snap.db"
	copyPrefix     = "db.tmp."
)

// spareLog is the space that a running member sets aside for the next file of its log.
type spareLog struct{}

func (spareLog) Copy() files.Attachment { return spareLog{} }
func (spareLog) Size() int64            { return logFileBytes }
func (spareLog) Removed()               {}

func (l *launch) sparePath() string { return path.Join(path.Dir(l.logPath()), "0.tmp") }

func (l *launch) reserveSpare() { _ = l.dataDisk.Attach(l.sparePath(), "", spareLog{}) }

// releaseSpare follows a clean stop. A crash leaves the file.
func (l *launch) releaseSpare() { _ = l.dataDisk.Remove(l.sparePath(), false) }

// markSnapshot leaves the file by which an operator sees that a snapshot was taken.
func (l *launch) markSnapshot(term, index uint64) {
	disk, folder := l.dataDisk, path.Dir(l.databasePath())
	_ = disk.Write(path.Join(folder, fmt.Sprintf("%016x-%016x.snap", term, index)), "This file marks a snapshot.\n")
	marks := slices.DeleteFunc(disk.List(folder), func(name string) bool { return !strings.HasSuffix(name, ".snap") })
	for _, old := range marks[:max(0, len(marks)-keptSnapshots)] {
		_ = disk.Remove(path.Join(folder, old), false)
	}
}

// showSideFiles writes and removes the received snapshots and a defragmentation's copy, as the backend has them.
func (l *launch) showSideFiles(side member.SideFiles) {
	disk, folder := l.dataDisk, path.Dir(l.databasePath())
	var wanted []string
	for _, index := range side.Snapshots {
		wanted = append(wanted, fmt.Sprintf("%016x%s", index, receivedSuffix))
	}
	if side.HasCopy {
		wanted = append(wanted, fmt.Sprint(copyPrefix, l.process.PID))
	}
	for _, name := range disk.List(folder) {
		isCopy := strings.HasPrefix(name, copyPrefix)
		if (isCopy || strings.HasSuffix(name, receivedSuffix)) && !slices.Contains(wanted, name) {
			_ = disk.Remove(path.Join(folder, name), false)
		}
	}
	for _, name := range wanted {
		_ = disk.Write(path.Join(folder, name), "This file stands for a database that is not in use yet.\n")
	}
}

// surveyFolder is etcd's first look at its data folder, before it binds a port.
func (l *launch) surveyFolder() error {
	disk, folder := l.dataDisk, l.options.DataDir
	if disk.Exists(folder) && !disk.IsDirectory(folder) {
		return startError{"fatal", "failed to list data directory", files.GoError("readdirent", folder, files.ErrNotDirectory)}
	}
	names := disk.List(folder)
	for _, name := range names {
		if name != memberFolder && name != "proxy" {
			l.log.warn("found invalid file under data directory", "filename", name, "data-dir", folder)
		}
	}
	switch isMember := slices.Contains(names, memberFolder); {
	case isMember && slices.Contains(names, "proxy"):
		return errors.New("invalid datadir; both member and proxy directories exist")
	case isMember:
		l.log.info("server has already been initialized", "data-dir", folder, "dir-type", memberFolder)
	default:
		l.log.info("Initialize and start etcd server", "data-dir", folder, "dir-type", "empty")
	}
	return nil
}
