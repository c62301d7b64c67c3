// Package files is the machines' file systems, in memory. It has folders and files, and no owners,
// permissions or links.
package files

import (
	"errors"
	"path"
	"strings"
	"time"

	"raftarium/engine/internal/refusal"
)

// The limits hold for all the disks of a run together.
const (
	MaxFileBytes = 16 << 20
	maxDiskBytes = 128 << 20
	maxFiles     = 20_000
	maxPathBytes = 1024
)

// Home is the folder in which a login starts.
const Home = "/home/user"

// The texts are the C library's, as shell tools print them.
//
//nolint:staticcheck // See above.
var (
	ErrNotExist     = errors.New("No such file or directory")
	ErrExist        = errors.New("File exists")
	ErrIsDirectory  = errors.New("Is a directory")
	ErrNotDirectory = errors.New("Not a directory")
	ErrNotEmpty     = errors.New("Directory not empty")
	ErrInvalid      = errors.New("Invalid argument")
)

var (
	errFileSize  = refusal.Errorf("File too large (the limit is %d MiB)", MaxFileBytes>>20)
	errDiskSize  = refusal.Errorf("No space left on device (the limit is %d MiB in all)", maxDiskBytes>>20)
	errFileCount = refusal.Errorf("No space left on device (the limit is %d files and folders)", maxFiles)
	errPathSize  = refusal.Errorf("File name too long (the limit is %d bytes)", maxPathBytes)
)

// GoError words an error of this package as Go's os package does, as in "open a: no such file or directory".
func GoError(operation, name string, err error) error {
	if refusal.Is(err) {
		return err
	}
	return errors.New(operation + " " + name + ": " + strings.ToLower(err.Error()))
}

// Pool is the space that the disks of a run share.
type Pool struct {
	now          func() time.Duration
	count, bytes int
}

// NewPool makes a pool whose files are dated by a clock.
func NewPool(now func() time.Duration) *Pool { return &Pool{now: now} }

// Disk is one machine's files.
type Disk struct {
	pool   *Pool
	root   *node
	mounts []mount
}

// mount makes a path, with all below it, stand for a path on some disk.
type mount struct {
	at     string
	disk   *Disk
	target string
}

// node is a file or a folder.
type node struct {
	// children is nil for a file.
	children   map[string]*node
	content    []byte
	attachment Attachment
	modified   time.Duration
	// unlinked is true once the node has been removed. A program may still have it open.
	unlinked bool
}

// Attachment is live state that a file stands for, such as a Raft log. It moves with the file.
type Attachment interface {
	// Copy returns the state as it is now, for a copy of the file.
	Copy() Attachment
	// Size is the file's size in bytes.
	Size() int64
	// Removed is called when the file is removed or overwritten.
	Removed()
}

var standardFolders = []string{
	Home, "/root", "/tmp", "/opt", "/mnt", "/srv", "/data", "/etc/default", "/etc/systemd/system",
	"/var/lib", "/var/log", "/var/tmp", "/var/backups", "/usr/local/bin", "/usr/lib/systemd/system", "/lib/systemd/system",
}

// NewDisk makes a disk that has the usual empty folders. They do not count against the limit on files.
func (p *Pool) NewDisk() *Disk {
	d := &Disk{pool: p, root: &node{children: map[string]*node{}}}
	for _, folder := range standardFolders {
		at := d.root
		for name := range strings.SplitSeq(folder[1:], "/") {
			if at.children[name] == nil {
				at.children[name] = &node{children: map[string]*node{}}
			}
			at = at.children[name]
		}
	}
	return d
}

// Mount makes an absolute path on this disk stand for one on another, or for another path on this one.
// Removing or renaming the path acts on its target. The target must not lead back to the path.
func (d *Disk) Mount(at string, to *Disk, target string) {
	d.mounts = append(d.mounts, mount{at, to, target})
}

// In returns the disk as a program sees it from a working directory.
func (d *Disk) In(directory string) FS { return FS{d, directory} }

// Location is a path with its mounts followed. Two names for one place have equal locations.
type Location struct {
	disk *Disk
	path string
}

func (d *Disk) locate(absolute string) Location {
	for _, m := range d.mounts {
		if within(absolute, m.at) {
			return m.disk.locate(m.target + absolute[len(m.at):])
		}
	}
	return Location{d, absolute}
}

func within(name, folder string) bool {
	return name == folder || strings.HasPrefix(name, strings.TrimSuffix(folder, "/")+"/")
}

// Contains reports whether another location is this one or below it.
func (l Location) Contains(other Location) bool {
	return l.disk == other.disk && within(other.path, l.path)
}

func (l Location) find() (*node, error) {
	at := l.disk.root
	for name := range strings.FieldsFuncSeq(l.path, func(r rune) bool { return r == '/' }) {
		if at.children == nil {
			return nil, ErrNotDirectory
		}
		at = at.children[name]
		if at == nil {
			return nil, ErrNotExist
		}
	}
	return at, nil
}

// parent returns the folder that holds the location, and its name there.
func (l Location) parent() (folder *node, name string, err error) {
	if l.path == "/" {
		return nil, "", ErrInvalid
	}
	if len(l.path) > maxPathBytes {
		return nil, "", errPathSize
	}
	folder, err = Location{l.disk, path.Dir(l.path)}.find()
	if err == nil && folder.children == nil {
		err = ErrNotDirectory
	}
	return folder, path.Base(l.path), err
}

// create puts a new, empty node at a location that has none.
func (l Location) create(isFolder bool) (*node, error) {
	folder, name, err := l.parent()
	if err != nil {
		return nil, err
	}
	pool := l.disk.pool
	if pool.count >= maxFiles {
		return nil, errFileCount
	}
	pool.count++
	created := &node{modified: pool.now()}
	if isFolder {
		created.children = map[string]*node{}
	}
	folder.children[name] = created
	return created, nil
}

// truncate empties a file.
func (p *Pool) truncate(file *node) {
	p.bytes -= len(file.content)
	file.content = nil
	file.modified = p.now()
	if attachment := file.attachment; attachment != nil {
		file.attachment = nil
		attachment.Removed()
	}
}

// release frees a node that is no longer in any folder, with all below it.
func (p *Pool) release(removed *node) {
	for _, name := range removed.names() {
		p.release(removed.children[name])
	}
	p.count--
	removed.unlinked = true
	p.truncate(removed)
}
