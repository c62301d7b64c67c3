package files

import (
	"errors"
	"maps"
	"path"
	"slices"
	"time"
)

// FS is a disk as a program sees it: a relative name starts from the working directory.
type FS struct {
	disk      *Disk
	directory string
}

// Info describes a file or a folder.
type Info struct {
	IsDirectory bool
	Size        int64
	// Modified is a time in the run.
	Modified   time.Duration
	Attachment Attachment
}

// Directory is the working directory.
func (f FS) Directory() string { return f.directory }

// In returns the same disk from another working directory, which it does not check.
func (f FS) In(directory string) FS { return FS{f.disk, f.Absolute(directory)} }

// Absolute returns a clean path from the root.
func (f FS) Absolute(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(f.directory, name)
}

// Locate says which place a name stands for, whether or not anything is there.
func (f FS) Locate(name string) Location { return f.disk.locate(f.Absolute(name)) }

func (f FS) find(name string) (*node, error) {
	if name == "" {
		return nil, ErrNotExist
	}
	return f.Locate(name).find()
}

// Stat describes what has a name.
func (f FS) Stat(name string) (Info, error) {
	found, err := f.find(name)
	if err != nil {
		return Info{}, err
	}
	info := Info{found.children != nil, int64(len(found.content)), found.modified, found.attachment}
	if found.attachment != nil {
		info.Size = found.attachment.Size()
	}
	return info, nil
}

// Exists reports whether a file or a folder has a name.
func (f FS) Exists(name string) bool {
	_, err := f.find(name)
	return err == nil
}

// IsDirectory reports whether a folder has a name.
func (f FS) IsDirectory(name string) bool {
	found, err := f.find(name)
	return err == nil && found.children != nil
}

// List returns the names in a folder, sorted. It returns none for anything else.
func (f FS) List(directory string) []string {
	found, err := f.Locate(directory).find()
	if err != nil {
		return nil
	}
	names, absolute := found.names(), f.Absolute(directory)
	for _, m := range f.disk.mounts {
		if path.Dir(m.at) == absolute && f.Exists(m.at) {
			names = append(names, path.Base(m.at))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (n *node) names() []string { return slices.Sorted(maps.Keys(n.children)) }

// Read returns a file's content.
func (f FS) Read(name string) (string, error) {
	if name == "/dev/null" {
		return "", nil
	}
	found, err := f.find(name)
	switch {
	case err != nil:
		return "", err
	case found.children != nil:
		return "", ErrIsDirectory
	default:
		return string(found.content), nil
	}
}

// Write replaces a file's content. The file's folder must exist.
func (f FS) Write(name, content string) error {
	file, err := f.Open(name, false)
	if err == nil {
		_, err = file.Write([]byte(content))
	}
	return err
}

// WriteAll is Write, after making whichever folders are missing.
func (f FS) WriteAll(name, content string) error {
	if folder := path.Dir(f.Absolute(name)); !f.Exists(folder) {
		if err := f.MakeDirectories(folder); err != nil {
			return err
		}
	}
	return f.Write(name, content)
}

// Attach is WriteAll for a file that stands for live state. The content is what a reader of the file sees.
func (f FS) Attach(name, content string, attachment Attachment) error {
	if err := f.WriteAll(name, content); err != nil {
		return err
	}
	file, err := f.find(name)
	if err == nil {
		file.attachment = attachment
	}
	return err
}

// Open makes a file if need be, empties it unless told to keep it, and returns a writer that adds to its end.
func (f FS) Open(name string, keep bool) (*Writer, error) {
	if name == "/dev/null" {
		return &Writer{file: &node{unlinked: true}}, nil
	}
	file, err := f.find(name)
	if errors.Is(err, ErrNotExist) && name != "" {
		file, err = f.Locate(name).create(false)
	}
	switch {
	case err != nil:
		return nil, err
	case file.children != nil:
		return nil, ErrIsDirectory
	case !keep:
		f.disk.pool.truncate(file)
	}
	return &Writer{pool: f.disk.pool, file: file}, nil
}

// Writer adds to a file, wherever that is moved.
type Writer struct {
	pool *Pool
	file *node
	err  error
}

func (w *Writer) Write(data []byte) (int, error) {
	switch {
	case w.err != nil:
	case w.file.unlinked:
		return len(data), nil
	case len(w.file.content)+len(data) > MaxFileBytes:
		w.err = errFileSize
	case w.pool.bytes+len(data) > maxDiskBytes:
		w.err = errDiskSize
	}
	if w.err != nil {
		return 0, w.err
	}
	w.pool.bytes += len(data)
	w.file.content = append(w.file.content, data...)
	w.file.modified = w.pool.now()
	return len(data), nil
}

// Err is the error of the first write that failed, after which all do.
func (w *Writer) Err() error { return w.err }

// MakeDirectory makes one folder, in a folder that exists.
func (f FS) MakeDirectory(name string) error {
	_, err := f.find(name)
	if err == nil {
		return ErrExist
	}
	if name != "" {
		_, err = f.Locate(name).create(true)
	}
	return err
}

// MakeDirectories makes a folder, and whichever of the folders above it are missing.
func (f FS) MakeDirectories(name string) error {
	if f.IsDirectory(name) {
		return nil
	}
	if len(f.Absolute(name)) > maxPathBytes {
		return errPathSize
	}
	if above := path.Dir(f.Absolute(name)); !f.Exists(above) {
		if err := f.MakeDirectories(above); err != nil {
			return err
		}
	}
	return f.MakeDirectory(name)
}

// Remove deletes a file, or with recursive a folder and all in it.
func (f FS) Remove(name string, recursive bool) error {
	found, err := f.find(name)
	if err != nil {
		return err
	}
	if found.children != nil && !recursive {
		return ErrIsDirectory
	}
	folder, base, err := f.Locate(name).parent()
	if err != nil {
		return err
	}
	delete(folder.children, base)
	f.disk.pool.release(found)
	return nil
}

// Rename moves a file or a folder, by the rules of rename(2): it replaces a file or an empty folder.
func (f FS) Rename(from, to string) error {
	moved, err := f.find(from)
	if err != nil {
		return err
	}
	source, target := f.Locate(from), f.Locate(to)
	if source == target {
		return nil
	}
	oldFolder, oldName, err := source.parent()
	if err != nil {
		return err
	}
	newFolder, newName, err := target.parent()
	if err != nil {
		return err
	}
	replaced := newFolder.children[newName]
	switch {
	case source.Contains(target):
		return ErrInvalid
	case replaced == nil:
	case replaced.children == nil && moved.children != nil:
		return ErrNotDirectory
	case replaced.children != nil && moved.children == nil:
		return ErrIsDirectory
	case len(replaced.children) > 0:
		return ErrNotEmpty
	}
	delete(oldFolder.children, oldName)
	newFolder.children[newName] = moved
	if replaced != nil {
		f.disk.pool.release(replaced)
	}
	return nil
}

// Copy copies a file, or a folder with all in it, to exactly the name given. A folder is merged into one
// that is there. Spend is told the size of each file first, so that the caller can count the work.
func Copy(from FS, source string, to FS, target string, spend func(bytes int)) error {
	original, err := from.find(source)
	if err != nil {
		return err
	}
	if from.Locate(source).Contains(to.Locate(target)) {
		return ErrInvalid
	}
	spend(len(original.content))
	if original.children == nil {
		return to.copyFile(original, target)
	}
	if !to.IsDirectory(target) {
		if err := to.MakeDirectory(target); err != nil {
			return err
		}
	}
	for _, name := range from.List(source) {
		if err := Copy(from, path.Join(source, name), to, path.Join(target, name), spend); err != nil {
			return err
		}
	}
	return nil
}

func (f FS) copyFile(original *node, name string) error {
	copied, err := f.Open(name, false)
	if err == nil {
		_, err = copied.Write(original.content)
	}
	if err == nil && original.attachment != nil {
		copied.file.attachment = original.attachment.Copy()
	}
	return err
}
