package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	ports "raftarium/server/internal/listen"
)

func execCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "exec COMMAND",
		Short: "Run one shell line in the run of `raftarium up`, such as a fault",
		Long: "Run one line of the simulated shell in the run at RAFTARIUM_URL, with its output and its exit status.\n\n" +
			"  raftarium exec 'sim crash $(sim leader)'",
		RunE: func(cmd *cobra.Command, args []string) error {
			address := os.Getenv("RAFTARIUM_URL")
			if len(args) != 1 {
				return errors.New("exec takes the whole line as one argument, in quotes: raftarium exec 'sim crash m1'")
			} else if address == "" {
				return errors.New("RAFTARIUM_URL is not set; `raftarium up` prints it, and sets it for its program")
			}
			status, err := ports.Exec(cmd.Context(), address, args[0], cmd.OutOrStdout(), cmd.ErrOrStderr())
			if err == nil && status != 0 {
				return exitStatus(status)
			}
			return err
		},
	}
}
