package shell

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"raftarium/engine/internal/refusal"
)

const (
	home         = "/home/user"
	maxFileBytes = 16 << 20
	maxDiskBytes = 128 << 20
	maxFiles     = 5000
	maxPathBytes = 1024
)

// The texts are the C library's, as shell tools print them.
var (
	errNoFile    = errors.New("No such file or directory") //nolint:staticcheck // See above.
	errDirectory = errors.New("Is a directory")            //nolint:staticcheck // See above.
	errFileSize  = refusal.Errorf("File too large (the limit is %d MiB)", maxFileBytes>>20)
	errDiskSize  = refusal.Errorf("No space left on device (the limit is %d MiB in all)", maxDiskBytes>>20)
	errFileCount = refusal.Errorf("No space left on device (the limit is %d files)", maxFiles)
	errPathSize  = refusal.Errorf("File name too long (the limit is %d bytes)", maxPathBytes)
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
	prefix := directoryPrefix(name)
	delete(f, absolute(name))
	maps.DeleteFunc(f, func(file string, _ []byte) bool { return strings.HasPrefix(file, prefix) })
	return nil
}

// IsDirectory reports whether a name is a directory.
func (f Files) IsDirectory(name string) bool {
	return name != "" && (strings.HasPrefix(home+"/", directoryPrefix(name)) || len(f.List(name)) > 0)
}

// List returns the names in a directory, sorted.
func (f Files) List(directory string) []string {
	var names []string
	prefix := directoryPrefix(directory)
	for file := range f {
		if rest, ok := strings.CutPrefix(file, prefix); ok {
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
	switch _, exists := f[name]; {
	case len(name) > maxPathBytes:
		return nil, errPathSize
	case !exists && len(f) >= maxFiles:
		return nil, errFileCount
	case !keep || !exists:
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
	content := w.files[w.name]
	switch size := len(content) + len(data); {
	case w.err != nil:
	case size > maxFileBytes:
		w.err = errFileSize
	// The total is summed only when the file must grow.
	case size > cap(content) && w.files.size()+len(data) > maxDiskBytes:
		w.err = errDiskSize
	}
	if w.err != nil {
		return 0, w.err
	}
	w.files[w.name] = append(content, data...)
	return len(data), nil
}

func (f Files) size() (bytes int) {
	for _, content := range f {
		bytes += len(content)
	}
	return bytes
}

// readDir serves globbing.
func (f Files) readDir(directory string) ([]fs.DirEntry, error) {
	if !f.IsDirectory(directory) {
		return nil, fs.ErrNotExist
	}
	var entries []fs.DirEntry
	for _, name := range f.List(directory) {
		_, isFile := f[absolute(path.Join(directory, name))]
		entries = append(entries, dirEntry{name, !isFile})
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
