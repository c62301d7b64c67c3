// Command raftarium serves the playground and runs scenario files.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"raftarium/engine/scenario"
	"raftarium/scenarios"
)

// Exit statuses.
const (
	statusFailed   = 1
	statusUnusable = 2
)

// exitStatus ends a command that has already said why.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() { os.Exit(execute(context.Background(), os.Args[1:], os.Stdout, os.Stderr)) }

func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:           "raftarium",
		Short:         "Real Raft clusters in simulated time, in a web page or from a file",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(serveCommand(), listCommand(), runCommand(), exportCommand(), huntCommand(), siteCommand())
	root.AddCommand(upCommand(), execCommand(), inspectCommand())
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	addVersion(root)
	addCompletion(root)

	err := root.ExecuteContext(ctx)
	var status exitStatus
	if err != nil && !errors.As(err, &status) {
		root.PrintErrln("raftarium:", err)
		return statusUnusable
	}
	return int(status)
}

func listCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the built-in stories",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			for _, entry := range scenarios.Catalogue() {
				story, err := scenario.Parse(entry.Path, entry.Content)
				if err != nil {
					return err
				}
				_, _ = fmt.Fprintf(table, "%s\t%s\n", entry.Name, story.Title) // Flush reports any failure
			}
			return table.Flush()
		},
	}
}
