// Package scenarios embeds the catalogue. Every file under this folder is also a test.
package scenarios

import (
	"embed"
	"io/fs"
	"path"
	"slices"
	"strings"
)

//go:embed all:incidents
var files embed.FS

// Entry is a story of the catalogue.
type Entry struct {
	// Name is the file's name without ".md". An incident's fixed twin is NAME.fixed.
	Name string
	// Path is relative to this folder.
	Path    string
	Content []byte
}

// Catalogue lists the stories by name.
func Catalogue() []Entry {
	// Neither a fixed pattern nor an embedded file can fail.
	paths, _ := fs.Glob(files, "*/*.md")
	var entries []Entry
	for _, file := range paths {
		content, _ := files.ReadFile(file)
		entries = append(entries, Entry{strings.TrimSuffix(path.Base(file), ".md"), file, content})
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries
}
