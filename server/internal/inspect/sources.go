package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"raftarium/server/internal/inspect/datadir"
)

// This is the limit on databases, and also on WALs, since every two of a cluster are compared.
const maxSources = 20

var errTooManySources = fmt.Errorf("it was not read, since the limit is %d databases and %[1]d WALs", maxSources)

// source is a member's data folder, a snapshot, or a WAL or a database on its own.
type source struct {
	// origin is the folder or file, as the user knows it.
	origin string
	wal    *datadir.WAL
	db     *datadir.Database
	// name and isMember are set once its cluster is known. Of several folders of one member, one is the member.
	name     string
	isMember bool
	// hasPassedFailure says that its applied index comes from its log, and is past the one that its database records.
	hasPassedFailure bool
}

// progress is how far it has got in the log.
func (s *source) progress() (index uint64) {
	if s.wal != nil {
		index = max(s.wal.Commit, s.wal.Log.Last())
	}
	if s.db != nil {
		index = max(index, s.db.Index)
	}
	return index
}

// memberIDs are all that it has heard of.
func (s *source) memberIDs() (ids []uint64) {
	if s.wal != nil {
		ids = append(slices.Collect(maps.Keys(s.wal.Names)), s.wal.MemberID)
	}
	if s.db != nil {
		ids = append(ids, memberIDsIn(s.db)...)
	}
	return ids
}

func memberIDsIn(db *datadir.Database) []uint64 {
	ids := slices.Clone(db.Removed)
	for _, member := range db.Members {
		ids = append(ids, member.ID)
	}
	return ids
}

// openSources reads each WAL, and opens each database. A database has no ID of its own, so it is that of the member
// whose WAL lies beside it.
func openSources(ctx context.Context, walFiles, databases []dataFile, problems *problems) []*source {
	var sources []*source
	homes := map[string][]*source{}
	for _, files := range groupByFolder(walFiles) {
		origin := filepath.Dir(files.files[0].Name)
		if len(sources) >= maxSources {
			problems.add(origin, errTooManySources)
			continue
		}
		wals, damage := datadir.ReadWALs(ctx, files.files)
		for _, d := range damage {
			problems.add(d.File, d.Cause)
		}
		for _, w := range wals {
			s := &source{origin: origin, wal: w}
			home := strings.TrimSuffix(files.folder, "/wal")
			sources, homes[home] = append(sources, s), append(homes[home], s)
		}
	}
	opened := 0
	for _, file := range databases {
		if opened == maxSources {
			problems.add(file.Name, errTooManySources)
			continue
		}
		db, err := datadir.OpenDatabase(ctx, file.File)
		if err != nil {
			problems.add(file.Name, err)
			continue
		}
		opened++
		if owners := homes[strings.TrimSuffix(file.folder, "/snap")]; len(owners) == 1 && owners[0].adopt(db, problems) {
			continue
		}
		sources = append(sources, &source{origin: file.Name, db: db})
	}
	return sources
}

type walFolder struct {
	folder string
	files  []datadir.File
}

// groupByFolder puts the files in order of name, which is the order in which etcd wrote them.
func groupByFolder(files []dataFile) (folders []walFolder) {
	slices.SortStableFunc(files, func(a, b dataFile) int {
		return cmp.Or(cmp.Compare(a.folder, b.folder), cmp.Compare(filepath.Base(a.Name), filepath.Base(b.Name)))
	})
	for _, file := range files {
		if len(folders) == 0 || folders[len(folders)-1].folder != file.folder {
			folders = append(folders, walFolder{folder: file.folder})
		}
		last := &folders[len(folders)-1]
		last.files = append(last.files, file.File)
	}
	return folders
}

// adopt takes the database beside its WAL, unless the IDs say that it is a stranger's.
func (s *source) adopt(db *datadir.Database, problems *problems) bool {
	if s.db != nil || strings.TrimSuffix(path.Base(filepath.ToSlash(db.Name)), ".gz") != "db" {
		return false
	}
	// A member that has just joined may not have applied its own addition.
	isKnown := func(id uint64) bool { return id == s.wal.MemberID || s.wal.Names[id] != "" }
	if ids := memberIDsIn(db); len(ids) > 0 && !slices.ContainsFunc(ids, isKnown) {
		problems.add(db.Name, errors.New("it is of another cluster than the WAL beside it, so it is read on its own"))
		return false
	}
	s.db = db
	if filepath.Base(s.origin) == "wal" {
		s.origin = filepath.Dir(s.origin)
	}
	// What has been applied is committed. The WAL may not say so yet, since a commit index needs no sync.
	s.wal.Commit = max(s.wal.Commit, min(db.Index, s.wal.Log.Last()))
	return true
}

func closeSources(sources []*source) {
	for _, s := range sources {
		if s.db != nil {
			s.db.Close()
		}
	}
}
