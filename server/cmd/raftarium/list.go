package main

import (
	"cmp"
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"raftarium/engine/release"
	"raftarium/engine/scenario"
	"raftarium/scenarios"
)

func listCommand() *cobra.Command {
	var version string
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the built-in stories, or the known bugs of a release",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("version") {
				return listBugs(cmd, version)
			}
			return listStories(cmd)
		},
	}
	cmd.Flags().StringVar(&version, "version", "", "list the known bugs of this `VERSION` of etcd or Consul")
	return cmd
}

func listStories(cmd *cobra.Command) error {
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	for _, entry := range scenarios.Catalogue() {
		story, err := scenario.Parse(entry.Path, entry.Content)
		if err != nil {
			return err
		}
		_, _ = fmt.Fprintf(table, "%s\t%s\n", entry.Name, story.Title) // Flush reports any failure
	}
	return table.Flush()
}

// listBugs starts each row with the name under which `raftarium run` shows the bug on that release.
func listBugs(cmd *cobra.Command, version string) error {
	known, err := release.Parse(version)
	if err != nil {
		return err
	}
	incidents := map[string]string{}
	for _, entry := range scenarios.Catalogue() {
		if shown, found := release.BugOf(entry.Name, string(entry.Content)); found && incidents[shown.Name] == "" {
			incidents[shown.Name] = entry.Name + release.Separator + known.Version
		}
	}
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	for _, each := range known.Bugs {
		name := cmp.Or(incidents[each.Name], each.Name+" (no story)")
		_, _ = fmt.Fprintf(table, "%s\t%s (%s)\n", name, each.Summary, each.Versions()) // Flush reports any failure
	}
	if err := table.Flush(); err != nil {
		return err
	}
	cmd.PrintErrf("%s has %d of the bugs that Raftarium knows. It may have others.\n", known, len(known.Bugs))
	return nil
}
