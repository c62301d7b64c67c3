package inspect

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"raftarium/engine/evidence"
	"raftarium/engine/outside"
	"raftarium/server/internal/inspect/datadir"
)

const maxFiles = 10_000

var errTooManyFiles = fmt.Errorf("the paths hold over %d files; name the logs and data folders themselves", maxFiles)

// gatherer goes through the paths once. It reads each log as it comes, and notes where the data is.
type gatherer struct {
	Options
	ctx      context.Context
	scratch  string
	logs     *evidence.Reader
	problems *problems

	walFiles, databases []dataFile
	isTaken             map[string]bool
	files               int
	hasSeenConsul       bool
}

// dataFile is a file of a WAL, or a database. Its folder is the same however the user has spelt the path.
type dataFile struct {
	datadir.File
	folder string
}

// input is a file's content, from the disk, an archive or a pipe.
type input struct {
	// name is for the user, and place is an absolute path with forward slashes that may lead through archives.
	name, place string
	content     io.Reader
	// path is set if the content is that of a regular file as it stands.
	path string
	// budget and depth bound what is unpacked from one file.
	budget *budget
	depth  int
}

func (g *gatherer) gather(paths []string) error {
	for _, name := range paths {
		if _, err := os.Stat(name); name != "-" && err != nil {
			return fmt.Errorf("%s: %w", outside.Display(name), causeOf(err))
		}
	}
	for _, name := range paths {
		if err := g.takePath(name); err != nil {
			return err
		}
	}
	return g.ctx.Err()
}

func (g *gatherer) takePath(name string) error {
	if name == "-" {
		if file, isFile := g.Stdin.(*os.File); isFile && g.isOutput(file.Stat()) {
			return ErrOutputIsInput
		}
		return g.takePipe("standard input", func() (io.ReadCloser, error) { return io.NopCloser(g.Stdin), nil })
	}
	name = widen(name)
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return g.takeFolder(name)
	case info.Mode().IsRegular():
		return g.takeFile(name, info)
	default:
		return g.takePipe(name, func() (io.ReadCloser, error) { return os.Open(name) }) //nolint:gosec // The user names it.
	}
}

// widen turns member/wal, member/snap or member/snap/db into the folder of both, since only a WAL says whose the
// database is.
func widen(name string) string {
	absolute, _ := filepath.Abs(name) // With no working folder, the path matches nothing.
	for ending, up := range map[string]string{"/wal": "..", "/snap": "..", "/snap/db": "../.."} {
		if !strings.HasSuffix(filepath.ToSlash(absolute), ending) {
			continue
		}
		member := filepath.Join(name, up)
		_, walErr := os.Stat(filepath.Join(member, "wal"))
		_, snapErr := os.Stat(filepath.Join(member, "snap"))
		if walErr == nil && snapErr == nil {
			return member
		}
	}
	return name
}

// takeFolder follows links to files, of which a kubelet's folder of logs consists, and not links to folders.
func (g *gatherer) takeFolder(root string) error {
	scratch, _ := os.Stat(g.scratch) // Without it, no folder is taken for it.
	// The separator makes the walk enter a root that is a link.
	return filepath.WalkDir(root+string(filepath.Separator), func(name string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = os.Stat(name)
		}
		switch {
		case err != nil:
			g.problems.add(name, err)
		case entry.IsDir() && os.SameFile(info, scratch):
			return fs.SkipDir
		case info.Mode().IsRegular():
			return g.takeFile(name, info)
		case !entry.IsDir():
			g.problems.add(name, errors.New("it is a link to a folder, or a special file; to have it read, name it"))
		}
		return g.ctx.Err()
	})
}

func (g *gatherer) isOutput(info fs.FileInfo, err error) bool {
	output, outputErr := os.Stat(g.Output)
	return err == nil && outputErr == nil && os.SameFile(info, output)
}

func (g *gatherer) takeFile(name string, info fs.FileInfo) error {
	if g.isOutput(info, nil) {
		return ErrOutputIsInput
	}
	place, err := filepath.Abs(name)
	if err != nil {
		return err
	}
	target, _ := filepath.EvalSymlinks(place) // If this fails, so does Open.
	if target != "" && g.isTaken[target] {
		return nil
	}
	g.isTaken[target] = true
	file, err := os.Open(name) //nolint:gosec // The user names the file.
	if err != nil {
		g.problems.add(name, err)
		return nil
	}
	defer func() { _ = file.Close() }() // It was only read.
	return g.takeOutermost(input{name: name, place: filepath.ToSlash(place), content: file, path: name})
}

// takePipe reads on a goroutine of its own, so that Ctrl-C is heard while the pipe is silent.
func (g *gatherer) takePipe(name string, open func() (io.ReadCloser, error)) error {
	reader, writer := io.Pipe()
	defer func() { _ = reader.Close() }() // Closing a pipe cannot fail.
	defer context.AfterFunc(g.ctx, func() { writer.CloseWithError(g.ctx.Err()) })()
	go func() {
		source, err := open()
		if err == nil {
			_, err = io.Copy(writer, source)
			_ = source.Close() // It was only read.
		}
		writer.CloseWithError(err)
	}()
	return g.takeOutermost(input{name: name, place: name + "/content", content: reader})
}

func (g *gatherer) takeOutermost(in input) error {
	in.budget = &budget{ctx: g.ctx}
	in.content = in.budget.meter(in.content, &in.budget.packed)
	g.take(in)
	if in.budget.isSpent {
		g.problems.add(in.name, errOverBudget)
	}
	if g.files > maxFiles {
		return errTooManyFiles
	}
	return g.ctx.Err()
}

// These patterns match the end of a file's place.
var (
	// A *.snap has no keys of the v3 API, and the rest are spare space, a copy from before a repair, or macOS's own.
	needlessPattern = regexp.MustCompile(
		`/([0-9a-f]{16}-[0-9a-f]{16}\.snap|[01]\.tmp|[^/]*\.(wal|snap)\.broken|\._[^/]*|\.DS_Store)$`)
	leftoverPattern = regexp.MustCompile(`/snap/([0-9a-f]{16}\.snap\.db|db\.tmp[^/]*|tmp\d+)$`)
	consulPattern   = regexp.MustCompile(`/(raft/(raft\.db|peers\.info|snapshots/.*)|state\.bin|node-id|` +
		`checkpoint-signature|acl-tokens\.json|serf/(local|remote)\.(snapshot|keyring))$`)
)

// take goes by a file's content. Its name counts only where etcd or Consul has chosen it.
func (g *gatherer) take(in input) {
	g.files++
	switch {
	case needlessPattern.MatchString(in.place):
		return
	case leftoverPattern.MatchString(in.place):
		g.problems.add(in.name, errors.New("it is left over from a transfer or a defragmentation, and was not read"))
		return
	case consulPattern.MatchString(in.place):
		if !g.hasSeenConsul {
			g.problems.add(in.name, datadir.ErrConsul)
		}
		g.hasSeenConsul = true
		return
	}
	buffered := bufio.NewReaderSize(in.content, 64<<10)
	head, _ := buffered.Peek(512) // A failure comes again to whatever reads on.
	in.content = buffered
	hasAt := func(offset int, magic string) bool {
		return bytes.HasPrefix(head[min(offset, len(head)):], []byte(magic))
	}
	switch {
	case hasAt(0, "\x1f\x8b"):
		g.takeGzip(in)
	case hasAt(257, "ustar\x0000") || hasAt(257, "ustar  \x00"):
		g.takeTar(in)
	case hasAt(16, "\xed\xda\x0c\xed") || path.Base(in.place) == "db" || path.Ext(in.place) == ".db":
		g.databases = g.keep(g.databases, in)
	// A WAL starts with the length of a short record, and then that record's type, which is a checksum's.
	case hasAt(1, "\x00\x00\x00\x00\x00\x00") && hasAt(8, "\x08\x04\x10") || path.Ext(in.place) == ".wal":
		g.walFiles = g.keep(g.walFiles, in)
	default:
		g.logs.Read(in.name, in.content)
	}
}

// keep adds a file to a list of those that are read later, which needs it on disk.
func (g *gatherer) keep(list []dataFile, in input) []dataFile {
	if in.path == "" {
		var err error
		in.path, err = spool(g.scratch, in.content)
		if err != nil {
			if !in.budget.isSpent {
				g.problems.add(in.name, err)
			}
			return list
		}
	}
	return append(list, dataFile{datadir.File{Name: in.name, Path: in.path}, path.Dir(in.place)})
}
