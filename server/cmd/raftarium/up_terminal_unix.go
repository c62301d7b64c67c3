//go:build unix

package main

import (
	"os"

	"golang.org/x/sys/unix"
)

// sharesKeysWith reports whether this process is a terminal's foreground job, and a child is still in its group.
// The terminal's keys then signal both.
func sharesKeysWith(child *os.Process) bool {
	if group, err := unix.Getpgid(child.Pid); err != nil || group != os.Getpid() {
		return false
	}
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	group, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && group == os.Getpid()
}
