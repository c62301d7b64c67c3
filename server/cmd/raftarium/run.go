package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"raftarium/engine"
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
			"The exit status is 0 if all outputs match, 1 if one differs, and 2 if an input is unusable.",
		RunE: func(_ *cobra.Command, names []string) error { return r.runAll(names) },
	}
	flags := r.cmd.Flags()
	flags.Uint64Var(&r.seed, "seed", 1, "use this seed, whatever the scenario sets")
	flags.BoolVar(&r.print, "print", false, "print the transcript as it ran")
	flags.BoolVar(&r.update, "update", false, "rewrite the file's expected output, keeping globs that still match")
	flags.BoolVar(&r.digest, "digest", false, "print the run's digest")
	flags.BoolVar(&r.checks, "checks", false, "print the verdict of the checks at the end")
	return withAgainst(r)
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
		if errors.Is(err, scenario.ErrNoCommands) && len(names) > 1 && isPage(name) {
			r.say("skip " + name + ": no commands\n")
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
	parts, err := scenario.ParsePage(source.Path, source.Content)
	if err != nil {
		return 0, err
	}
	var results []*scenario.Result
	for i, part := range parts {
		if len(parts) > 1 && r.reporting() {
			r.cmd.Printf("# %s, scenario %d of %d\n", name, i+1, len(parts))
		}
		result, err := r.play(part)
		if err != nil {
			return 0, err
		}
		results = append(results, result)
	}
	return r.judge(name, source.Content, results)
}

func (r *runner) play(parsed *scenario.Scenario) (*scenario.Result, error) {
	var options engine.Options
	if r.cmd.Flags().Changed("seed") {
		options.Seed = &r.seed
	}
	run := engine.New(options)
	defer run.Close()
	result, err := parsed.Play(run)
	for _, notice := range run.Notices() {
		r.cmd.PrintErrln("raftarium:", notice)
	}
	if r.print {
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
	var diff string
	for _, result := range results {
		diff += result.Diff()
	}
	if updated := results[0].Updated(results[1:]...); r.update && !bytes.Equal(updated, content) {
		if err := replaceFile(name, updated); err != nil {
			return 0, fmt.Errorf("%s was not updated: %w", name, err)
		}
		r.say("updated " + name + "\n")
	} else if diff != "" {
		r.say(diff + "FAIL " + name + "\n")
		return statusDiffers, nil
	} else if !r.reporting() {
		r.say("ok " + name + "\n")
	}
	return 0, nil
}

// load prefers a file to a story of the same name.
func load(name string) (source scenarios.Entry, builtIn bool, err error) {
	content, err := userfile.Read(name)
	if err == nil {
		return scenarios.Entry{Path: name, Content: content}, false, nil
	}
	for _, entry := range scenarios.Catalogue() {
		if entry.Name == name {
			return entry, true, nil
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s is neither a file nor a name from `raftarium list`", name)
	}
	return source, false, err
}

// replaceFile swaps the content in at once, so that a failure leaves the old file whole, or none.
func replaceFile(name string, content []byte) error {
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(name); err == nil {
		if mode = info.Mode(); !mode.IsRegular() {
			return errors.New("it is not a regular file")
		} else if mode.Perm()&0o222 == 0 {
			return errors.New("it is read-only")
		}
		if name, err = filepath.EvalSymlinks(name); err != nil {
			return err
		}
	}
	draft, err := os.CreateTemp(filepath.Dir(name), ".raftarium-*")
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", filepath.Dir(name), failure.Err) // the draft's name would only puzzle
	} else if err != nil {
		return err
	}
	_, err = draft.Write(content)
	if err = errors.Join(err, draft.Chmod(mode), draft.Close()); err == nil {
		err = os.Rename(draft.Name(), name)
	}
	if err != nil {
		return errors.Join(err, os.Remove(draft.Name()))
	}
	return nil
}
