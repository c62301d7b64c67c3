// Command raftarium serves the playground and runs scenario files.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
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
