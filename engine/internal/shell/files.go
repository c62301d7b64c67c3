package shell

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

const (
	home         = "/home/user"
	maxFileBytes = 16 << 20
)

// The texts are the C library's, as shell tools print them.
var (
	errNoFile    = errors.New("No such file or directory") //nolint:staticcheck // See above.
	errDirectory = errors.New("Is a directory")            //nolint:staticcheck // See above.
	errFileSize  = errors.New("File too large")            //nolint:staticcheck // See above.
)

// Files is an in-memory file system, by absolute path. A directory exists while a file is in it.
type Files map[string][]byte

func absolute(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(home, name)
}

// Read returns a file's content.
func (f Files) Read(name string) (string, error) {
	content, ok := f[absolute(name)]
	switch {
	case ok || name == "/dev/null":
		return string(content), nil
	case f.IsDirectory(name):
		return "", errDirectory
	default:
		return "", errNoFile
	}
}

// Write replaces a file's content.
func (f Files) Write(name, content string) error {
	file, err := f.open(name, false)
	if err == nil {
		_, err = file.Write([]byte(content))
	}
	return err
}

// Remove deletes a file, or with recursive a directory and all in it.
func (f Files) Remove(name string, recursive bool) error {
	if _, err := f.Read(name); err != nil && (!recursive || !errors.Is(err, errDirectory)) {
		return err
	}
	maps.DeleteFunc(f, func(file string, _ []byte) bool {
		return file == absolute(name) || strings.HasPrefix(file, directoryPrefix(name))
	})
	return nil
}

// IsDirectory reports whether a name is a directory.
func (f Files) IsDirectory(name string) bool {
	return name != "" && (strings.HasPrefix(home+"/", directoryPrefix(name)) || len(f.List(name)) > 0)
}

// List returns the names in a directory, sorted.
func (f Files) List(directory string) []string {
	var names []string
	for file := range f {
		if rest, ok := strings.CutPrefix(file, directoryPrefix(directory)); ok {
			name, _, _ := strings.Cut(rest, "/")
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func directoryPrefix(name string) string { return strings.TrimSuffix(absolute(name), "/") + "/" }

// open makes a file if need be, and returns a writer that adds to its end.
func (f Files) open(name string, keep bool) (*fileWriter, error) {
	if name == "" || f.IsDirectory(name) {
		_, err := f.Read(name)
		return nil, err
	}
	name = absolute(name)
	if _, exists := f[name]; !keep || !exists {
		f[name] = nil
	}
	return &fileWriter{files: f, name: name}, nil
}

type fileWriter struct {
	files Files
	name  string
	err   error
}

func (w *fileWriter) Write(data []byte) (int, error) {
	if len(w.files[w.name])+len(data) > maxFileBytes {
		w.err = errFileSize
		return 0, w.err
	}
	w.files[w.name] = append(w.files[w.name], data...)
	return len(data), nil
}

// readDir serves globbing.
func (f Files) readDir(directory string) ([]fs.DirEntry, error) {
	if !f.IsDirectory(directory) {
		return nil, fs.ErrNotExist
	}
	var entries []fs.DirEntry
	for _, name := range f.List(directory) {
		entries = append(entries, dirEntry{name, f.IsDirectory(path.Join(directory, name))})
	}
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
