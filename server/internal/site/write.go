package site

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// ledgerName lists every version of an unhashed file that Write has put in a folder.
	// A file that matches none of them is the user's.
	ledgerName  = ".raftarium-site"
	headersName = "_headers"
	// noJekyllName stops GitHub Pages from running Jekyll over the files.
	noJekyllName = ".nojekyll"
)

// ConflictError names files that are in the way: Write did not make them, or they were edited since.
type ConflictError struct{ Paths []string }

func (e *ConflictError) Error() string {
	return "will not overwrite what raftarium did not write: " + strings.Join(e.Paths, ", ")
}

type file struct {
	name    string
	content []byte
}

func (f file) ledgerLine() string { return digest(f.content) + "  " + f.name + "\n" }

// Write copies files into dir, with settings for common hosts. It deletes nothing, so pages of an earlier
// version still find their own assets. Unless force is set, a conflict stops it before it writes anything.
// The user's own host settings are never replaced; their paths are returned.
func Write(files fs.FS, dir string, force bool) (kept []string, err error) {
	all, err := collect(files)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil { //nolint:gosec // A web server must read it.
		return nil, err
	}
	ledger, err := os.ReadFile(filepath.Clean(filepath.Join(dir, ledgerName)))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}

	var pending []file
	var conflicts []string
	for _, next := range all {
		target := filepath.Join(dir, filepath.FromSlash(next.name))
		old, err := os.ReadFile(filepath.Clean(target))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		current := err == nil && bytes.Equal(old, next.content)
		// A hashed name with other content is a damaged copy of ours.
		foreign := err == nil && !current && !hashed(next.name) && !bytes.Contains(ledger, []byte(file{next.name, old}.ledgerLine()))
		switch {
		case foreign && (next.name == headersName || next.name == noJekyllName):
			kept = append(kept, target)
			continue
		case foreign && !force:
			conflicts = append(conflicts, target)
		case !current:
			pending = append(pending, next)
		}
		if line := next.ledgerLine(); !hashed(next.name) && !bytes.Contains(ledger, []byte(line)) {
			ledger = append(ledger, line...)
		}
	}
	if len(conflicts) > 0 {
		return nil, &ConflictError{conflicts}
	}

	// The ledger goes first, so that an interrupted run can be repeated.
	for _, next := range slices.Insert(pending, 0, file{ledgerName, ledger}) {
		if err := put(filepath.Join(dir, filepath.FromSlash(next.name)), next.content); err != nil {
			return nil, err
		}
	}
	return kept, nil
}

// collect puts assets before the files that name them, so that a live site is whole at every moment.
func collect(files fs.FS) ([]file, error) {
	var assets, entries []file
	patterns := []string{"assets/*", ""}
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, name)
		if hashed(name) {
			assets = append(assets, file{name, content})
		} else {
			entries, patterns = append(entries, file{name, content}), append(patterns, name)
		}
		return err
	})
	return slices.Concat(assets, []file{{noJekyllName, nil}, {headersName, headerRules(patterns)}}, entries), err
}

// headerRules is in the format of Netlify and Cloudflare Pages. It has no rule for /*, since other files may share the host.
func headerRules(patterns []string) []byte {
	var rules []byte
	for _, pattern := range patterns {
		rules = fmt.Appendf(rules, "/%s\n  Cache-Control: %s\n", pattern, cacheControl(pattern))
		for _, pair := range publicHeaders {
			rules = fmt.Appendf(rules, "  %s: %s\n", pair[0], pair[1])
		}
	}
	return rules
}

// put swaps the content in at once, so that no reader gets half a file.
func put(target string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil { //nolint:gosec // A web server must read it.
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(target), ".raftarium-draft-*")
	if err != nil {
		return err
	}
	_, err = draft.Write(content)
	err = errors.Join(err, draft.Chmod(0o644), draft.Close())
	if err == nil {
		err = os.Rename(draft.Name(), target)
	}
	if err != nil {
		return errors.Join(err, os.Remove(draft.Name()))
	}
	return nil
}
