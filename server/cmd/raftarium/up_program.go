package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
)

// A shell gives this status, plus the signal's number, to a program that a signal has ended.
const statusSignaled = 128

// supervise runs a program to its end, passes signals on to it, and returns its status.
func (u *upper) supervise(program, variables []string, signals <-chan os.Signal) (int, error) {
	child := exec.CommandContext(u.cmd.Context(), program[0], program[1:]...) //nolint:gosec // The user names the program.
	child.Stdin, child.Stdout, child.Stderr = u.cmd.InOrStdin(), u.cmd.OutOrStdout(), u.cmd.ErrOrStderr()
	child.Env = append(slices.DeleteFunc(os.Environ(), namesRealCluster), variables...)
	if err := child.Start(); err != nil {
		return 0, fmt.Errorf("%s did not start: %w", program[0], err)
	}
	ended := make(chan error, 1)
	go func() { ended <- child.Wait() }()
	for {
		select {
		case received := <-signals:
			// The terminal has sent these to the program already, and many programs take a second one as "quit at once".
			isFromKeys := (received == os.Interrupt || received == syscall.SIGQUIT) && sharesKeysWith(child.Process)
			if !isFromKeys {
				_ = child.Process.Signal(received) // It may just have ended.
			}
		case err := <-ended:
			exit, hasStatus := errors.AsType[*exec.ExitError](err)
			if !hasStatus {
				return 0, err
			}
			if end, ok := exit.Sys().(syscall.WaitStatus); ok && end.Signaled() {
				return statusSignaled + int(end.Signal()), nil
			}
			return exit.ExitCode(), nil
		}
	}
}

// namesRealCluster is true of an inherited address, which would lead the program out of the simulation.
func namesRealCluster(variable string) bool {
	return strings.HasPrefix(variable, "ETCDCTL_ENDPOINTS=") || strings.HasPrefix(variable, "CONSUL_HTTP_ADDR=")
}
