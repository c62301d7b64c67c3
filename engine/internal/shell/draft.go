package shell

import (
	"fmt"
	"slices"
	"strings"
)

// maxCommandLines bounds a command, because each new line makes the draft parse all its lines again.
// The lines of a here-document do not count.
const maxCommandLines = 500

// Draft gathers lines until they make a command.
type Draft struct {
	lines   []string
	script  *Script
	problem *SyntaxError
	parses  int
}

// Add takes the next line.
func (d *Draft) Add(line string) {
	if d.Open() && d.problem.closers != nil {
		if !slices.Contains(d.problem.closers, strings.TrimSpace(line)) {
			// A long here-document is parsed once, not at every line.
			d.lines = append(d.lines, line)
			return
		}
		// Copied text often gains trailing spaces, which nobody can see.
		line = strings.TrimRight(line, " \t")
	}
	d.lines = append(d.lines, line)
	d.script, d.problem = Parse(d.Text())
	if d.Open() {
		d.parses++
		if d.parses >= maxCommandLines {
			d.problem = &SyntaxError{Line: 1, Cause: fmt.Sprintf("the command has not ended after %d lines, which is the limit", maxCommandLines)}
		}
	}
}

// Text is the lines so far.
func (d *Draft) Text() string { return strings.Join(d.lines, "\n") }

// Open reports whether the command needs more lines.
func (d *Draft) Open() bool { return d.problem != nil && d.problem.Incomplete }

// TooLong is nil unless the command was given up for its length.
func (d *Draft) TooLong() *SyntaxError {
	if d.parses < maxCommandLines {
		return nil
	}
	return d.problem
}

// Valid reports whether the lines so far can be run.
func (d *Draft) Valid() bool { return d.script != nil }

// Empty reports whether there is nothing to run, as in a comment.
func (d *Draft) Empty() bool { return d.Valid() && len(d.script.statements) == 0 }

// CutContinuationPrompt strips the "> " that a terminal shows before a command's later lines.
func CutContinuationPrompt(line string) (rest string, found bool) {
	if line == ">" {
		return "", true
	}
	return strings.CutPrefix(line, "> ")
}
