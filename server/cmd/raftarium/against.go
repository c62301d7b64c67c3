package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"raftarium/engine"
	"raftarium/engine/scenario"
	"raftarium/server/internal/bridge/remote"
	"raftarium/server/internal/bridge/target"
)

// withAgainst gives `run` the flags for a real cluster, and takes over when --against is set.
func withAgainst(r *runner) *cobra.Command {
	flags, simulate := r.cmd.Flags(), r.cmd.RunE
	var simulatorOnly []string
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Name != "print" && flag.Name != "seed" {
			simulatorOnly = append(simulatorOnly, flag.Name)
		}
	})
	addresses := flags.StringSlice("against", nil, "run on the real, empty cluster at these `ADDRESSES`, and write to it")
	settings := target.DeclareCredentials(flags)
	r.cmd.RunE = func(cmd *cobra.Command, names []string) error {
		if !flags.Changed("against") {
			return simulate(cmd, names)
		}
		for _, name := range simulatorOnly {
			if flags.Changed(name) {
				return fmt.Errorf("--%s cannot be used with --against", name)
			}
		}
		if len(names) != 1 || len(*addresses) == 0 {
			return errors.New("--against needs an address, and takes one scenario, since each needs an empty cluster")
		}
		return r.against(names[0], *addresses, *settings)
	}
	return r.cmd
}

func (r *runner) against(name string, addresses []string, settings target.Settings) error {
	source, _, err := load(name)
	if err != nil {
		return err
	}
	parsed, err := scenario.Parse(source.Path, source.Content)
	if err != nil {
		return err
	}
	if parsed.IsReport() {
		return fmt.Errorf("%s is read as a bug report, which runs only in the simulator; --print makes a transcript of it", name)
	}
	r.cmd.PrintErr(parsed.NotesText())
	plan, err := remote.NewPlan(parsed)
	if err != nil {
		return fmt.Errorf("%s was not run: %w", name, err)
	}
	if plan.Consul {
		settings.Consul = addresses
	} else {
		settings.Etcd = addresses
	}
	targets, err := settings.Resolve(os.Getenv)
	if err != nil {
		return err
	}
	parsed, err = r.withExpectations(parsed)
	if err != nil {
		return err
	}
	run, err := plan.Begin(r.cmd.Context(), targets)
	if err != nil {
		return fmt.Errorf("%s was not run: %w", name, err)
	}
	defer run.Close()
	for _, note := range run.Notes {
		r.cmd.PrintErrln("note:", note)
	}
	result, err := parsed.Play(run)
	if r.print {
		r.cmd.Print(result.Transcript())
	}
	if err != nil {
		return err
	}
	say := r.cmd.Print
	if r.print {
		say = r.cmd.PrintErr
	}
	if diff := result.Diff(); diff != "" {
		say(diff + "FAIL " + name + "\n")
		return exitStatus(statusFailed)
	}
	say("ok " + name + "\n")
	return nil
}

// withExpectations makes a plain script expect what the simulator does.
func (r *runner) withExpectations(parsed *scenario.Scenario) (*scenario.Scenario, error) {
	simulator := engine.New(r.options())
	defer simulator.Close()
	return parsed.Expecting(simulator)
}
