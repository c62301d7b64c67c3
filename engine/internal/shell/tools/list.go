package tools

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"raftarium/engine/internal/files"
	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/sim"
)

// blockBytes is the unit in which a disk gives space, and the size of a folder, as on ext4.
const blockBytes = 4096

type entry struct {
	name string
	files.Info
}

func (e entry) size() int64 {
	if e.IsDirectory {
		return blockBytes
	}
	return e.Size
}

func (e entry) space() int64 { return (e.size() + blockBytes - 1) / blockBytes * blockBytes }

// humanSize rounds up, as coreutils' -h does.
func humanSize(bytes int64) string {
	size, unit := float64(bytes), -1
	for size >= 1024 {
		size /= 1024
		unit++
	}
	switch tenths := math.Ceil(size*10) / 10; {
	case unit < 0:
		return strconv.FormatInt(bytes, 10)
	case tenths < 10:
		return fmt.Sprintf("%.1f%c", tenths, "KMGTPE"[unit])
	default:
		return fmt.Sprintf("%.0f%c", math.Ceil(size), "KMGTPE"[unit])
	}
}

// listing is a run of ls, which prints as GNU's does into a pipe.
type listing struct {
	*shell.Process
	all, almostAll, long, human, recursive bool
	byTime, bySize, reverse                bool
	titled, printed                        bool
}

func ls(p *shell.Process) (status int) {
	l := listing{Process: p}
	flags := newFlags()
	flags.BoolP("one", "1", true, "one name a line, as always")
	flags.BoolVarP(&l.all, "all", "a", false, "also names that start with a dot")
	flags.BoolVarP(&l.almostAll, "almost-all", "A", false, "the same, without . and ..")
	flags.BoolVarP(&l.long, "long", "l", false, "sizes and dates")
	flags.BoolVarP(&l.human, "human-readable", "h", false, "sizes such as 4.0K")
	flags.BoolVarP(&l.recursive, "recursive", "R", false, "also the folders below")
	flags.BoolVarP(&l.byTime, "by-time", "t", false, "newest first")
	flags.BoolVarP(&l.bySize, "by-size", "S", false, "largest first")
	flags.BoolVarP(&l.reverse, "reverse", "r", false, "the other way round")
	asFiles := flags.BoolP("directory", "d", false, "folders themselves, and not what is in them")
	acceptColor(flags)
	if !p.ParseFlags(flags, p.Args[1:]) {
		return shell.StatusUsage
	}
	names := flags.Args()
	if len(names) == 0 {
		names = []string{"."}
	}
	var plain, folders []entry
	for _, name := range names {
		p.Spend(fileSteps)
		switch info, err := p.Files.Stat(name); {
		case err != nil:
			status = p.Fail(shell.StatusUsage, "cannot access '%s': %v", name, err)
		case info.IsDirectory && !*asFiles:
			folders = append(folders, entry{name, info})
		default:
			plain = append(plain, entry{name, info})
		}
	}
	l.titled, l.printed = len(names) > 1 || l.recursive, len(plain) > 0
	l.print(".", l.sorted(plain))
	for _, folder := range l.sorted(folders) {
		l.folder(folder.name)
	}
	return status
}

func (l *listing) sorted(entries []entry) []entry {
	slices.SortFunc(entries, func(a, b entry) int {
		order := 0
		if l.bySize {
			order = cmp.Compare(b.size(), a.size())
		} else if l.byTime {
			order = cmp.Compare(b.Modified, a.Modified)
		}
		return cmp.Or(order, strings.Compare(a.name, b.name))
	})
	if l.reverse {
		slices.Reverse(entries)
	}
	return entries
}

func (l *listing) folder(folder string) {
	if l.printed {
		l.Printf("\n")
	}
	if l.titled {
		l.Printf("%s:\n", folder)
	}
	l.printed = true
	names := list(l.Process, folder)
	if l.all {
		names = append(names, ".", "..")
	}
	var entries []entry
	var space int64
	for _, name := range names {
		info, err := l.Files.Stat(below(folder, name))
		if err == nil && (l.all || l.almostAll || name[0] != '.') {
			entries = append(entries, entry{name, info})
			space += entry{name, info}.space()
		}
	}
	if l.long && l.human {
		l.Printf("total %s\n", humanSize(space))
	} else if l.long {
		l.Printf("total %d\n", space>>10)
	}
	l.print(folder, l.sorted(entries))
	for _, e := range entries {
		if l.recursive && e.IsDirectory && e.name != "." && e.name != ".." {
			l.folder(below(folder, e.name))
		}
	}
}

func (l *listing) print(folder string, entries []entry) {
	sizes, width := make([]string, len(entries)), 0
	for i, e := range entries {
		sizes[i] = strconv.FormatInt(e.size(), 10)
		if l.human {
			sizes[i] = humanSize(e.size())
		}
		width = max(width, len(sizes[i]))
	}
	for i, e := range entries {
		if l.long {
			mode, links := "-rw-r--r--", 1
			if e.IsDirectory {
				mode, links = "drwxr-xr-x", 2+countFolders(l.Process, l.Files.In(folder).Absolute(e.name))
			}
			date := l.Task.Date(sim.Epoch).Add(e.Modified - l.Task.Now()).UTC().Format("Jan _2 15:04")
			l.Printf("%s %d user user %*s %s ", mode, links, width, sizes[i], date)
		}
		l.Printf("%s\n", e.name)
	}
}

func countFolders(p *shell.Process, folder string) (count int) {
	for _, name := range list(p, folder) {
		if p.Files.IsDirectory(below(folder, name)) {
			count++
		}
	}
	return count
}

func du(p *shell.Process) int {
	flags := newFlags()
	summary := flags.BoolP("summarize", "s", false, "one line for each name")
	human := flags.BoolP("human-readable", "h", false, "sizes such as 4.0K")
	all := flags.BoolP("all", "a", false, "files as well as folders")
	withTotal := flags.BoolP("total", "c", false, "also a total")
	inBytes := flags.BoolP("bytes", "b", false, "lengths in bytes")
	inMebibytes := flags.BoolP("mebibytes", "m", false, "in MiB")
	flags.BoolP("kibibytes", "k", true, "in KiB, which is the default")
	deepest := flags.IntP("max-depth", "d", math.MaxInt32, "how many levels to print")
	if !p.ParseFlags(flags, p.Args[1:]) {
		return shell.StatusUsage
	}
	show := func(bytes int64, name string) {
		switch {
		case *human:
			p.Printf("%s\t%s\n", humanSize(bytes), name)
		case *inBytes:
			p.Printf("%d\t%s\n", bytes, name)
		case *inMebibytes:
			p.Printf("%d\t%s\n", (bytes+1<<20-1)>>20, name)
		default:
			p.Printf("%d\t%s\n", bytes>>10, name)
		}
	}
	var measure func(name string, depth int) int64
	measure = func(name string, depth int) int64 {
		info, _ := p.Files.Stat(name) // A file that has gone meanwhile takes no space.
		bytes := entry{Info: info}.space()
		if *inBytes {
			bytes = entry{Info: info}.size()
		}
		for _, inner := range list(p, name) {
			bytes += measure(below(name, inner), depth+1)
		}
		if depth == 0 || !*summary && depth <= *deepest && (info.IsDirectory || *all) {
			show(bytes, name)
		}
		return bytes
	}
	names := flags.Args()
	if len(names) == 0 {
		names = []string{"."}
	}
	var total int64
	status := eachOperand(p, names, func(name string) int {
		if _, err := p.Files.Stat(name); err != nil {
			return failOn(p, err, "cannot access '%s'", name)
		}
		total += measure(name, 0)
		return 0
	})
	if *withTotal {
		show(total, "total")
	}
	return status
}
