package tools

import (
	"cmp"
	"errors"
	"path"
	"strings"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/files"
	"raftarium/engine/internal/shell"
)

// transfer is what cp and mv share: their options, and how they find each source's new name.
type transfer struct {
	folder                    string
	exact, noClobber, verbose bool
}

// mover copies or moves one source to exactly the name given, and returns a status.
type mover func(source, target string, isFolder bool) int

func (t *transfer) run(p *shell.Process, flags *pflag.FlagSet, move mover) int {
	flags.StringVarP(&t.folder, "target-directory", "t", "", "the folder to put the files in")
	flags.BoolVarP(&t.exact, "no-target-directory", "T", false, "never put the file into the last name")
	flags.BoolVarP(&t.noClobber, "no-clobber", "n", false, "replace nothing")
	flags.BoolVarP(&t.verbose, "verbose", "v", false, "name each file")
	flags.BoolP("force", "f", false, "never ask, as always")
	if !p.ParseFlags(flags, p.Args[1:]) {
		return shell.StatusUsage
	}
	sources, destination := flags.Args(), t.folder
	switch {
	case len(sources) == 0:
		return p.Fail(1, "missing file operand")
	case t.folder != "":
	case len(sources) == 1:
		return p.Fail(1, "missing destination file operand after '%s'", sources[0])
	case t.exact && len(sources) > 2:
		return p.Fail(1, "extra operand '%s'", sources[2])
	default:
		sources, destination = sources[:len(sources)-1], sources[len(sources)-1]
	}
	there, err := p.Files.Stat(destination)
	if !there.IsDirectory && (len(sources) > 1 || t.folder != "") {
		return failOn(p, cmp.Or(err, files.ErrNotDirectory), "target '%s'", destination)
	}
	return eachOperand(p, sources, func(source string) int {
		target := destination
		if there.IsDirectory && !t.exact {
			target = below(destination, path.Base(source))
		}
		original, err := p.Files.Stat(source)
		if err != nil && source != "/dev/null" {
			return failOn(p, err, "cannot stat '%s'", source)
		}
		replaced, err := p.Files.Stat(target)
		switch {
		case err != nil:
		case t.noClobber && (!original.IsDirectory || p.Args[0] == "mv"):
			return 0
		case p.Files.Locate(source) == p.Files.Locate(target):
			return p.Fail(1, "'%s' and '%s' are the same file", source, target)
		case original.IsDirectory && !replaced.IsDirectory:
			return p.Fail(1, "cannot overwrite non-directory '%s' with directory '%s'", target, source)
		case !original.IsDirectory && replaced.IsDirectory:
			return p.Fail(1, "cannot overwrite directory '%s' with non-directory", target)
		}
		return move(source, target, original.IsDirectory)
	})
}

func mv(p *shell.Process) int {
	var t transfer
	return t.run(p, newFlags(), func(source, target string, isFolder bool) int {
		err := files.ErrNotDirectory
		if isFolder || !strings.HasSuffix(target, "/") {
			err = p.Files.Rename(source, target)
		}
		if errors.Is(err, files.ErrInvalid) {
			return p.Fail(1, "cannot move '%s' to a subdirectory of itself, '%s'", source, target)
		}
		if err != nil {
			return failOn(p, err, "cannot move '%s' to '%s'", source, target)
		}
		if t.verbose {
			p.Printf("renamed '%s' -> '%s'\n", source, target)
		}
		return 0
	})
}

func cp(p *shell.Process) int {
	var t transfer
	flags := newFlags()
	recursive := flags.BoolP("recursive", "r", false, "copy folders")
	flags.BoolVarP(recursive, "Recursive", "R", false, "the same as -r")
	flags.BoolVarP(recursive, "archive", "a", false, "the same as -r")
	flags.BoolP("preserve", "p", false, "accepted; files have no owners or permissions")
	return t.run(p, flags, func(source, target string, isFolder bool) int {
		switch {
		case isFolder && !*recursive:
			return p.Fail(1, "-r not specified; omitting directory '%s'", source)
		case isFolder && p.Files.Locate(source).Contains(p.Files.Locate(target)):
			return p.Fail(1, "cannot copy a directory, '%s', into itself, '%s'", source, target)
		default:
			return t.copy(p, source, target)
		}
	})
}

func (t *transfer) copy(p *shell.Process, source, target string) (status int) {
	isFolder := p.Files.IsDirectory(source)
	var err error
	kind, changed := "regular file", true
	switch {
	case isFolder && p.Files.IsDirectory(target), t.noClobber && p.Files.Exists(target):
		changed = false
	case isFolder:
		kind, err = "directory", p.Files.MakeDirectory(target)
	case strings.HasSuffix(target, "/"):
		err = files.ErrNotDirectory
	case source == "/dev/null":
		err = p.Files.Write(target, "")
	default:
		err = files.Copy(p.Files, source, p.Files, target, p.Spend)
	}
	if err != nil {
		return failOn(p, err, "cannot create %s '%s'", kind, target)
	}
	if changed && t.verbose {
		p.Printf("'%s' -> '%s'\n", source, target)
	}
	for _, name := range list(p, source) {
		status = max(status, t.copy(p, below(source, name), below(target, name)))
	}
	return status
}
