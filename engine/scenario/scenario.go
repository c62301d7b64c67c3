// Package scenario reads, runs, compares and writes scenario files: transcripts, Markdown stories,
// plain scripts and bug reports. docs/scenarios.md describes the format.
package scenario

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"raftarium/engine/internal/console"
)

const maxFileBytes = 16 << 20

// Saved runs carry this line, so that an old release can refuse a format that it does not know.
const formatLine = "# Raftarium scenario, format 1"

var formatPattern = regexp.MustCompile(`^\s*(?:#|<!--) Raftarium scenario, format (\d+)\b`)

// ErrNoCommands is a file with nothing to run.
var ErrNoCommands = errors.New("there are no commands in it")

// NoCommandsError is ErrNoCommands, with the notes on the blocks that were skipped.
type NoCommandsError struct{ Name, Notes string }

func (e *NoCommandsError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%s: %v\n%s", e.Name, ErrNoCommands, e.Notes), "\n")
}

func (e *NoCommandsError) Unwrap() error { return ErrNoCommands }

// Scenario is a parsed file.
type Scenario struct {
	// Title is a story's first heading, or else the file's name.
	Title string
	// Steps starts with an untitled step for what precedes the first heading, and then has a step for
	// each heading of a story.
	Steps []Step
	// Notes says which blocks were skipped, and why.
	Notes []Note

	name    string
	file    []byte   // as it was given
	content string   // the file's text, without its byte-order mark
	source  []string // the lines of the content
	spans   []span   // where each line of the source is in the content
	// inline has the lines that are HTML, and their spans without the tags around them.
	inline   map[int]span
	newline  string
	commands []*command
	// legacyLine is the first line, from 1, that shows the file to be in a legacy encoding, or else 0.
	legacyLine int
	// report is nil unless the file was read as a bug report.
	report *report
}

// span is a range of bytes.
type span struct{ start, end int }

// Step is a part of a story.
type Step struct {
	Title string
	// Prose is the narration, in Markdown.
	Prose    string
	Commands []string
	// Copied has, for each command, the lines of its expected output that may hold IDs. It ends at the last
	// command that has any. engine.Run.ExecuteCopied takes them.
	Copied []string
}

// command is one command of a file, and where it stands there.
type command struct {
	text        string
	first, last int    // its lines in the source, from 0
	margin      string // what Markdown puts before each of them
	prompt      console.Prompt
	// checked is false in a plain script, which expects nothing.
	checked     bool
	expected    []expectation
	status      int
	resultLines []int // of its output and status, in the source
	// programs names the programs that the command may run.
	programs []string
	// suspectComment is the first comment among the output that may have been meant as a command, if any.
	suspectComment *line
	// dialogue says that the command's input was written among its output, as a terminal shows it.
	dialogue bool
	// reported is nil unless the command is a bug report's.
	reported *reported
}

// line is a line of shell session, without what Markdown put before it.
type line struct {
	text, margin string
	index        int
}

// Parse reads a file. Its name decides whether it is Markdown, and labels errors.
func Parse(name string, content []byte) (*Scenario, error) {
	s, err := open(name, content)
	if err != nil {
		return nil, err
	}
	if s.looksLikeReport() {
		if err := s.parseReport(); err != nil {
			return nil, err
		}
		return s, nil
	}
	strict := *s
	if s.isMarkdown() {
		return s.orReport(strict.parseStory())
	}
	return s.orReport(strict.finish(strict.parseText()))
}

// open cuts a file into lines.
func open(name string, content []byte) (*Scenario, error) {
	if len(content) > maxFileBytes {
		return nil, fmt.Errorf("%s: it is over the limit of %d MiB for a scenario file", name, maxFileBytes>>20)
	}
	text, err := decode(content)
	if err != nil {
		return nil, fmt.Errorf("%s:1: %w", name, err)
	}
	s := &Scenario{Title: path.Base(name), name: name, file: content, content: text, newline: "\n"}
	separator := "\n"
	// The first line decides, since output may hold carriage returns of its own.
	if first, _, found := strings.Cut(text, "\n"); found && strings.HasSuffix(first, "\r") {
		s.newline = "\r\n"
	} else if !found && strings.Contains(text, "\r") {
		s.newline, separator = "\r", "\r"
	}
	start := 0
	for whole := range strings.SplitAfterSeq(text, separator) {
		bare := strings.TrimSuffix(strings.TrimSuffix(whole, "\r\n"), separator)
		s.source = append(s.source, bare)
		s.spans = append(s.spans, span{start, start + len(bare)})
		start += len(whole)
	}
	return s, s.checkFormat()
}

// checkFormat reads the mark on the first line that is neither blank nor front matter.
func (s *Scenario) checkFormat() error {
	for i := s.frontMatter(); i < len(s.source); i++ {
		text := tidy(s.source[i])
		if mark := formatPattern.FindStringSubmatch(text); mark != nil && mark[1] != "1" {
			return s.errorAt(i, "this file is in a newer format (%s) than this release can read; upgrade Raftarium to open it", mark[1])
		} else if text != "" {
			break
		}
	}
	return nil
}

// Source is the file's text, in UTF-8 whatever its encoding was.
func (s *Scenario) Source() string { return s.content }

func (s *Scenario) isMarkdown() bool {
	return slices.Contains([]string{".md", ".markdown", ".mdx"}, strings.ToLower(path.Ext(s.name)))
}

func (s *Scenario) finish(err error) (*Scenario, error) {
	if err != nil {
		return nil, err
	}
	if len(s.commands) == 0 && strings.Contains(s.content, "\x00") {
		return nil, fmt.Errorf("%s:1: %w", s.name, errNotText)
	}
	noteLegacyEncoding(s)
	if len(s.commands) == 0 {
		return nil, &NoCommandsError{Name: s.name, Notes: s.NotesText()}
	}
	s.fillCopied()
	return s, nil
}

// NotesText is a line for each note, with the file's name.
func (s *Scenario) NotesText() string {
	var text strings.Builder
	for _, note := range s.Notes {
		fmt.Fprintf(&text, "%s:%d: %s\n", s.name, note.Line, note.Text)
	}
	return text.String()
}

// IsScript reports whether the scenario is a report, or some command expects nothing. Such a scenario ends at `exit`.
func (s *Scenario) IsScript() bool {
	return s.IsReport() || slices.ContainsFunc(s.commands, func(c *command) bool { return !c.checked })
}

func (s *Scenario) parseText() error {
	if kind := s.otherKind(); kind != "" {
		return s.looksLike(kind)
	}
	var lines []line
	for i, text := range s.source {
		lines = append(lines, line{text: text, index: i})
	}
	return s.explainScript(s.parseLines(lines))
}

// parseLines reads a scenario with no headings.
func (s *Scenario) parseLines(lines []line) error {
	err := s.parseSession(lines)
	s.Steps = []Step{{}}
	for _, c := range s.commands {
		s.Steps[0].Commands = append(s.Steps[0].Commands, c.text)
	}
	return err
}

func (s *Scenario) errorAt(index int, format string, args ...any) error {
	cause := fmt.Sprintf(format, args...)
	if index < len(s.source) && !utf8.ValidString(s.source[index]) {
		// Whatever else seems wrong with the line may only follow from its encoding.
		cause = notUTF8
	}
	return fmt.Errorf("%s:%d: %s", s.name, index+1, cause)
}
