// Package scenario reads, runs, compares and writes scenario files: transcripts, Markdown stories
// and plain scripts. docs/scenarios.md describes the format.
package scenario

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

const byteOrderMark = "\ufeff"

// Saved runs carry this line, so that an old release can refuse a format that it does not know.
const formatLine = "# Raftarium scenario, format 1"

var formatPattern = regexp.MustCompile(`^# Raftarium scenario, format \d+\b`)

// Scenario is a parsed file.
type Scenario struct {
	// Title is a story's first heading, or else the file's name.
	Title string
	// Steps has one for each heading of a story, after one with no title for what precedes them.
	// A file with no headings has only that one.
	Steps []Step

	name     string
	source   []string // the file's lines
	newline  string
	marked   bool // with a byte order mark
	commands []*command
}

// Step is a part of a story.
type Step struct {
	Title string
	// Prose is the narration, in Markdown.
	Prose    string
	Commands []string
}

// command is one command of a file, and where it stands there.
type command struct {
	text        string
	first, last int    // its lines in the source, from 0
	margin      string // what Markdown puts before each of them
	// checked is false in a plain script, which expects nothing.
	checked     bool
	expected    []expectation
	status      int
	resultLines []int // of its output and status, in the source
	// dialogue says that its input was written among its output, as a terminal shows it.
	dialogue bool
}

// line is a line of shell session, without what Markdown put before it.
type line struct {
	text, margin string
	index        int
}

// Parse reads a file. Its name decides whether it is Markdown, and labels errors.
func Parse(name string, content []byte) (*Scenario, error) {
	s := &Scenario{Title: path.Base(name), name: name, newline: "\n"}
	text, marked := strings.CutPrefix(string(content), byteOrderMark)
	if strings.Contains(text, "\r\n") {
		s.newline = "\r\n"
	} else if !strings.Contains(text, "\n") && strings.Contains(text, "\r") {
		text, s.newline = strings.ReplaceAll(text, "\r", "\n"), "\r"
	}
	s.source, s.marked = strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), marked
	if first := s.source[0]; strings.Contains(first, "\x00") || strings.HasPrefix(first, "\xff\xfe") || strings.HasPrefix(first, "\xfe\xff") {
		return nil, s.errorAt(0, "this is UTF-16 or binary data; save the file as UTF-8 text")
	} else if version := formatPattern.FindString(first); version != "" && version != formatLine {
		return nil, s.errorAt(0, "this file is in a newer format than this release of Raftarium can read")
	}

	var err error
	if slices.Contains([]string{".md", ".markdown"}, strings.ToLower(path.Ext(name))) {
		err = s.parseStory()
	} else {
		err = s.parseText()
	}
	if err == nil && len(s.commands) == 0 {
		err = errors.New(name + ": there are no commands in it")
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Scenario) parseText() error {
	var lines []line
	for i, text := range s.source {
		lines = append(lines, line{text: text, index: i})
	}
	err := s.parseSession(lines)
	s.Steps = []Step{{}}
	for _, c := range s.commands {
		s.Steps[0].Commands = append(s.Steps[0].Commands, c.text)
	}
	return err
}

func (s *Scenario) errorAt(index int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", s.name, index+1, fmt.Sprintf(format, args...))
}
