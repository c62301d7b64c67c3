package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"raftarium/engine"
	"raftarium/engine/release"
	"raftarium/engine/scenario"
	"raftarium/scenarios"
	"raftarium/server/internal/userfile"
)

// runner holds the flags of `raftarium run`.
type runner struct {
	cmd                           *cobra.Command
	seed                          uint64
	print, update, digest, checks bool
}

func runCommand() *cobra.Command {
	r := &runner{}
	r.cmd = &cobra.Command{
		Use:   "run NAME|FILE...",
		Short: "Run scenarios and compare their output with what they expect",
		Long: "Run scenarios and compare their output with what they expect.\n\n" +
			"In a page of documentation, each <raftarium-player> is a scenario of its own. Among several\n" +
			"files, a page with nothing to run is skipped.\n\n" +
			"NAME@VERSION runs an incident on a release that has its bug; `raftarium list --version` gives those.\n\n" +
			"A plain script expects no output. It fails if a command is not understood, a limit trips, `sim check`\n" +
			"finds something, or it ends by `exit N` or `set -e`.\n\n" +
			"A bug report is run as far as it can be. Each block is listed with what came of it, and the report fails\n" +
			"if our output differs from the reporter's, or if some of its commands or code could not run.\n\n" +
			"The exit status is 0 if all pass, 1 if one fails, and 2 if an input is unusable.",
		RunE: func(_ *cobra.Command, names []string) error { return r.runAll(expandPatterns(names)) },
	}
	flags := r.cmd.Flags()
	flags.Uint64Var(&r.seed, "seed", 1, "use this seed, whatever the scenario sets")
	flags.BoolVar(&r.print, "print", false, "print the transcript as it ran")
	flags.BoolVar(&r.update, "update", false, "rewrite the file's expected output, keeping globs that still match")
	flags.BoolVar(&r.digest, "digest", false, "print the run's digest")
	flags.BoolVar(&r.checks, "checks", false, "print the verdict of the checks at the end")
	return withAgainst(r)
}

// expandPatterns expands * and ? in names, which the shells of Windows leave to the program. A name
// that is a file, or that matches none, stays as it is.
func expandPatterns(names []string) (expanded []string) {
	for _, name := range names {
		matches, _ := filepath.Glob(name) // a malformed pattern is only a name
		if _, err := os.Lstat(name); err == nil || len(matches) == 0 {
			matches = []string{name}
		}
		expanded = append(expanded, matches...)
	}
	return expanded
}

func (r *runner) runAll(names []string) error {
	if len(names) == 0 {
		return errors.New("run needs a scenario: a file, or a name from `raftarium list`")
	}
	var worst exitStatus
	skipped := 0
	for _, name := range names {
		if len(names) > 1 && r.reporting() {
			r.cmd.Printf("# %s\n", name)
		}
		status, err := r.run(name)
		if empty, ok := errors.AsType[*scenario.NoCommandsError](err); ok && len(names) > 1 && isPage(name) {
			r.say("skip " + name + ": no commands\n")
			r.cmd.PrintErr(empty.Notes)
			skipped++
		} else if err != nil {
			r.cmd.PrintErrln("raftarium:", err)
			status = statusUnusable
		}
		worst = max(worst, status)
	}
	if skipped == len(names) {
		return fmt.Errorf("there are no commands in any of the %d files", skipped)
	}
	if worst != 0 {
		return worst
	}
	return nil
}

// isPage tells documentation, which need not have commands, from a file that is only there to be run.
func isPage(name string) bool {
	return slices.Contains([]string{".md", ".markdown", ".mdx", ".html", ".htm"}, strings.ToLower(filepath.Ext(name)))
}

func (r *runner) say(text string) {
	if r.reporting() {
		r.cmd.PrintErr(text)
	} else {
		r.cmd.Print(text)
	}
}

// reporting says that standard output is taken by something that a script may want to read.
func (r *runner) reporting() bool { return r.print || r.digest || r.checks }

func (r *runner) run(name string) (exitStatus, error) {
	source, builtIn, err := load(name)
	if err != nil {
		return 0, err
	}
	if builtIn && r.update {
		return 0, fmt.Errorf("%s is built in, so --update has no file to rewrite; give a file's path", name)
	}
	if source.note != "" {
		r.cmd.PrintErrf("%s: %s\n", name, source.note)
	}
	parts, err := scenario.ParsePage(source.Path, source.Content)
	if err != nil {
		return 0, err
	}
	if parts[0].IsReport() {
		return r.runReport(name, parts[0])
	}
	var results []*scenario.Result
	for i, part := range parts {
		if len(parts) > 1 && r.reporting() {
			r.cmd.Printf("# %s, scenario %d of %d\n", name, i+1, len(parts))
		}
		r.cmd.PrintErr(part.NotesText())
		result, err := r.play(part)
		if err != nil {
			return 0, err
		}
		results = append(results, result)
	}
	return r.judge(name, source.Content, results)
}

// runReport says "ok" only of a report whose every block ran and agrees.
func (r *runner) runReport(name string, report *scenario.Scenario) (exitStatus, error) {
	if r.update {
		return 0, fmt.Errorf("%s is read as a bug report, whose output is the reporter's; --print gives ours", name)
	}
	result, err := r.play(report)
	if err != nil {
		return 0, err
	}
	outcome := result.Outcome()
	word, status := outcome.Verdict, exitStatus(0)
	switch outcome.Verdict {
	case "differs":
		word, status = "FAIL", statusFailed
	case "incomplete":
		word, status = "INCOMPLETE", statusFailed
	}
	r.say(outcome.Text(name) + outcome.Summary + "\n" + word + " " + name + "\n")
	return status, nil
}

// options fixes the seed only if --seed was given.
func (r *runner) options() engine.Options {
	if r.cmd.Flags().Changed("seed") {
		return engine.Options{Seed: &r.seed}
	}
	return engine.Options{}
}

func (r *runner) play(parsed *scenario.Scenario) (*scenario.Result, error) {
	options := r.options()
	run := engine.New(options)
	defer run.Close()
	result, err := parsed.PlayCopied(run)
	for _, notice := range run.Notices() {
		r.cmd.PrintErrln("raftarium:", notice)
	}
	if r.print && options.Seed != nil {
		r.cmd.Print(result.SeededTranscript(r.seed))
	} else if r.print {
		r.cmd.Print(result.Transcript())
	}
	if err != nil {
		return nil, err
	}
	if r.checks {
		verdict, _ := run.Check()
		r.cmd.Print(verdict)
	}
	if r.digest {
		r.cmd.Println(run.Digest())
	}
	r.cmd.PrintErr(result.Warnings())
	return result, nil
}

func (r *runner) judge(name string, content []byte, results []*scenario.Result) (exitStatus, error) {
	var diff strings.Builder
	for _, result := range results {
		diff.WriteString(result.Diff())
	}
	switch {
	case diff.Len() == 0:
		if !r.reporting() {
			r.say("ok " + name + "\n")
		}
		return 0, nil
	case !r.update:
		r.say(diff.String() + "FAIL " + name + "\n")
		return statusFailed, nil
	case slices.ContainsFunc(results, (*scenario.Result).FailsAfterUpdate):
		r.say(diff.String() + "FAIL " + name + ": it was not updated, as new output would not mend it\n")
		return statusFailed, nil
	}
	if err := replaceFile(name, results[0].Updated(results[1:]...), content); err != nil {
		return 0, fmt.Errorf("%s was not updated: %w", name, err)
	}
	r.say("updated " + name + "\n")
	return 0, nil
}

// loaded is a file or a built-in story.
type loaded struct {
	scenarios.Entry
	// note says how an incident's run on another release differs from its own.
	note string
}

// load prefers a file to a story of the same name. NAME@VERSION is an incident on a release that has its bug.
func load(name string) (source loaded, builtIn bool, err error) {
	content, err := userfile.Read(name)
	if err == nil {
		return loaded{Entry: scenarios.Entry{Path: name, Content: content}}, false, nil
	}
	story, version, isMoved := strings.Cut(name, release.Separator)
	for _, entry := range scenarios.Catalogue() {
		if entry.Name != story {
			continue
		}
		if !isMoved {
			return loaded{Entry: entry}, true, nil
		}
		moved, err := release.Move(story, string(entry.Content), version)
		return loaded{scenarios.Entry{Name: name, Path: moved.Path, Content: []byte(moved.Source)}, moved.Note}, true, err
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s is neither a file nor a name from `raftarium list`", name)
	}
	return source, false, err
}
