// Package scenarios embeds the catalogue. Every file under this folder is also a test.
package scenarios

import (
	"cmp"
	"embed"
	"io/fs"
	"path"
	"slices"
	"strings"
)

//go:embed all:incidents all:lessons
var files embed.FS

// Entry is a story of the catalogue.
type Entry struct {
	// Name is the file's name without ".md". An incident's fixed twin is NAME.fixed.
	Name string
	// Path is relative to this folder.
	Path    string
	Content []byte
}

// course is the order of "Raft from zero": its lessons, and then the drills. No lesson uses a term of
// glossary.md before the step that defines it.
var course = []string{
	"why-raft", "election", "split-vote", "log-replication", "partitioned-leader", "quorum", "overwritten-entry",
	"stale-reads", "membership", "revisions", "timeouts", "snapshots", "watches-and-leases", "datacenters", "sessions",
	"drill-dead-member", "drill-no-space", "drill-restore", "drill-new-machine", "drill-mistyped-add",
	"drill-expired-certificate", "drill-locked-out", "drill-lost-quorum", "drill-outage",
}

// founding are the incidents to see first. Each stands for those whose names begin with its own.
var founding = []string{"etcd-18667", "consul-8351", "consul-leave"}

func rank(name string) int {
	if at := slices.IndexFunc(founding, func(first string) bool { return strings.HasPrefix(name, first) }); at >= 0 {
		return at
	}
	return len(founding) + 1 + slices.Index(course, name)
}

// Catalogue lists the founding incidents, the others by name, and then the lessons in the order of the course.
func Catalogue() []Entry {
	// Neither a fixed pattern nor an embedded file can fail.
	paths, _ := fs.Glob(files, "*/*.md")
	var entries []Entry
	for _, file := range paths {
		content, _ := files.ReadFile(file)
		entries = append(entries, Entry{strings.TrimSuffix(path.Base(file), ".md"), file, content})
	}
	slices.SortFunc(entries, func(a, b Entry) int {
		return cmp.Or(rank(a.Name)-rank(b.Name), strings.Compare(a.Name, b.Name))
	})
	return entries
}
