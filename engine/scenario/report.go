package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"raftarium/engine"
	"raftarium/engine/internal/console"
)

// A bug report was written for people, and not for us. A story's mistakes are errors, for its author to mend.
// A report is read for what can run, and all the rest is skipped with a reason.

const (
	// maxReportBytes is sixteen times what GitHub takes for an issue.
	maxReportBytes = 1 << 20
	// Each line of an unfinished command has all of that command parsed again.
	maxReportCommandLines = 3000
)

// commandLineCount counts the lines that one pass over a report has taken for commands.
type commandLineCount int

// addTo adds a line to a command. Past the limit it parses nothing, since the report will be refused.
func (count *commandLineCount) addTo(draft *console.Draft, text string) {
	*count++
	if *count > maxReportCommandLines {
		*draft = console.Draft{}
		return
	}
	draft.Add(text)
}

var (
	reportNamePattern = regexp.MustCompile(`(?i)(?:^|[^a-z])(?:report|issue|bug)(?:[^a-z]|$)`)
	// templateHeadingPattern is a heading of etcd's, Consul's, Kubernetes' or GitHub's issue template, as
	// Markdown or as copied from the rendered page.
	templateHeadingPattern = regexp.MustCompile(`(?i)^[#*_ ]*(bug report criteria|what happened\??|describe the bug|` +
		`what (?:did you expect|you expected)(?: to happen)?\??|(?:expected|actual) behaviou?r|overview of the issue|` +
		`how (?:can we|to) reproduce(?: it)?(?: \(.*\))?\??|(?:steps )?to reproduce|reproduction steps|` +
		`anything else we need to know\??|etcd (?:version|configuration|debug information) \((?:please|command).*\)|` +
		`relevant log output|log fragments|consul info for both client and server|` +
		`operating system and environment details)[*_: \t]*$`)
	// ownFilePattern finds what only a file that was written for Raftarium has.
	ownFilePattern = regexp.MustCompile("(?m)(?:^|[$;&|])[ \t]*sim [a-z]|Raftarium scenario, format|<raftarium-player|" +
		"(?:```|~~~)[ \t{.]*raftarium|<!--\\s*(?:goal|subject:)")
)

// report is what a scenario that was read as a bug report knows besides its commands.
type report struct {
	blocks []*block
	// assumed has a sentence for each release that the report is run on.
	assumed []string
	// unfencedLines are counted as the blocks are found, and blockLines as they are read.
	unfencedLines, blockLines commandLineCount
}

// IsReport reports whether the file was read as a bug report. Result.Outcome then says what came of it.
func (s *Scenario) IsReport() bool { return s.report != nil }

// mayBeReport is false for a transcript, a script, a web page, and a story that was written for Raftarium.
func (s *Scenario) mayBeReport() bool {
	isOther := slices.Contains([]string{".t", ".sh", ".html", ".htm"}, strings.ToLower(path.Ext(s.name)))
	return !isOther && (s.isMarkdown() || s.opensWithProse()) && !ownFilePattern.MatchString(s.content)
}

func (s *Scenario) opensWithProse() bool {
	first := slices.IndexFunc(s.source, func(text string) bool { return hasText(text) && text[0] != '#' })
	if first < 0 || strings.HasPrefix(s.content, "#!") || slices.ContainsFunc(s.source[:first], console.IsRootCommand) {
		return false
	}
	_, isSession := console.FindPrompt(s.source[first : first+1])
	return !isSession && !opensUnfencedSession(s.source[first]) && !isLogLine(s.source[first])
}

// looksLikeReport goes by the file's name, and by the headings of issue templates.
func (s *Scenario) looksLikeReport() bool {
	isNamedSo := reportNamePattern.MatchString(path.Base(s.name))
	return s.mayBeReport() && (isNamedSo || slices.ContainsFunc(s.source, isTemplateHeading))
}

func isTemplateHeading(text string) bool { return templateHeadingPattern.MatchString(tidy(text)) }

// orReport passes on what the strict reading gave, unless that failed on prose with commands that can run, or
// would never get past a server that it starts, as a runbook for several terminals would not.
// The strict reading must have been made on a copy of the scenario.
func (s *Scenario) orReport(strict *Scenario, err error) (*Scenario, error) {
	_, isEmpty := errors.AsType[*NoCommandsError](err)
	wouldHang := err == nil && slices.ContainsFunc(strict.commands, (*command).leavesServerRunning)
	if err == nil && !wouldHang || isEmpty || len(s.content) > maxReportBytes || !s.mayBeReport() {
		return strict, err
	}
	fences, _ := s.findFences()
	if !wouldHang && (slices.ContainsFunc(fences, fence.isConsole) || !slices.ContainsFunc(s.source, isSentence)) {
		return strict, err
	}
	if s.parseReport() != nil || !s.report.runs() {
		return strict, err
	}
	return s, nil
}

func (r *report) runs() bool {
	return slices.ContainsFunc(r.blocks, func(b *block) bool { return b.skipped == "" })
}

// parseReport reads the file as a bug report. It fails only at a limit: at worst, every block is skipped.
func (s *Scenario) parseReport() error {
	if len(s.content) > maxReportBytes {
		return fmt.Errorf("%s: it is over the limit of %d MiB for a bug report; cut its logs short", s.name, maxReportBytes>>20)
	}
	trial := engine.New(engine.Options{})
	defer trial.Close()
	s.report = &report{}
	sections := s.findSections()
	reader := &blockReader{scenario: s, hasProgram: trial.HasProgram, defined: map[string]bool{}}
	for _, part := range sections {
		reader.readSection(part)
	}
	if max(s.report.unfencedLines, s.report.blockLines) > maxReportCommandLines {
		return fmt.Errorf("%s: it is over the limit of %d lines of commands for a bug report", s.name, maxReportCommandLines)
	}
	skipBeforeOwnServer(sections)
	setUp := s.assumeReleases(trial)
	s.assemble(sections, setUp)
	for _, b := range s.report.blocks {
		if b.skipped != "" {
			s.noteSkipped(b.fence, b.skipped)
		}
	}
	s.fillCopied()
	return nil
}

// assemble makes a step of each section that says something, and a last one for what came of them all.
func (s *Scenario) assemble(sections []*section, setUp []*command) {
	add := func(b *block, commands ...*command) {
		step := &s.Steps[len(s.Steps)-1]
		for _, c := range commands {
			if b != nil {
				b.places = append(b.places, len(s.commands))
			}
			step.Commands = append(step.Commands, c.text)
			s.commands = append(s.commands, c)
		}
	}
	s.Title, s.Steps = "Bug report", []Step{{}}
	add(nil, setUp...)
	others := &terminals{servers: map[string]int{}, variables: map[string]string{}}
	for i, part := range sections {
		prose := s.proseOf(part)
		isTitle := i == 1 && s.Steps[0].Prose == "" && !isTemplateHeading(s.source[part.start-1])
		switch {
		case isTitle:
			s.Title, s.Steps[0].Prose = part.title, prose
		case i == 0:
			s.Steps[0].Prose = prose
		case len(part.blocks) > 0 || prose != "" && !strings.EqualFold(part.title, "Bug report criteria"):
			s.Steps = append(s.Steps, Step{Title: part.title, Prose: prose})
		}
		for _, b := range part.blocks {
			b.step = len(s.Steps) - 1
			s.report.blocks = append(s.report.blocks, b)
			if b.skipped == "" {
				add(b, others.start(b)...)
			}
		}
	}
	s.Steps[0].Prose = cmp.Or(s.Steps[0].Prose, "Each section of the report is a step. The last step says what came of them.")
	s.Steps = append(s.Steps, Step{Title: "What came of it"})
	for _, reading := range others.readings {
		add(reading.block, reading.command)
	}
}
