package shell

import (
	"errors"
	"io/fs"
	"path"
)

// readDir serves globbing, and counts its work.
func (r *runner) readDir(directory string) ([]fs.DirEntry, error) {
	r.spend(statementSteps + len(directory))
	disk := r.scope.files
	if !disk.Exists(directory) {
		return nil, fs.ErrNotExist
	}
	// The library also asks this of a plain name after a pattern, as in */node-id, to learn whether it exists.
	if !disk.IsDirectory(directory) {
		return nil, fs.ErrInvalid
	}
	var entries []fs.DirEntry
	for _, name := range disk.List(directory) {
		r.spend(ItemSteps + len(directory))
		entries = append(entries, dirEntry{name, disk.IsDirectory(path.Join(directory, name))})
	}
	r.spendOnGlob(entries)
	return entries, nil
}

type dirEntry struct {
	name      string
	directory bool
}

func (e dirEntry) Name() string               { return e.name }
func (e dirEntry) IsDir() bool                { return e.directory }
func (e dirEntry) Info() (fs.FileInfo, error) { return nil, errors.ErrUnsupported }

func (e dirEntry) Type() fs.FileMode {
	if e.directory {
		return fs.ModeDir
	}
	return 0
}
