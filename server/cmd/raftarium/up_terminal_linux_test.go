package main

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

func openTerminal(t *testing.T) *os.File {
	t.Helper()
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil {
		t.Skip("there are no terminals:", err)
	}
	t.Cleanup(func() { _ = master.Close() })
	number, err := unix.IoctlGetInt(int(master.Fd()), unix.TIOCGPTN)
	if err == nil {
		err = unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0)
	}
	if err != nil {
		t.Fatal(err)
	}
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = terminal.Close() })
	return terminal
}

// The test runs itself again, once as a terminal's foreground job and once with no terminal.
func TestOnlyAProgramInTheForegroundJobGetsCtrlCFromTheTerminal(t *testing.T) {
	const variable = "RAFTARIUM_TEST_HAS_TERMINAL"
	if hasTerminal := os.Getenv(variable); hasTerminal != "" {
		for _, leavesGroup := range []bool{false, true} {
			child := exec.CommandContext(t.Context(), "sleep", "60")
			child.SysProcAttr = &syscall.SysProcAttr{Setpgid: leavesGroup}
			if err := child.Start(); err != nil {
				t.Fatal(err)
			}
			if got, want := sharesKeysWith(child.Process), hasTerminal == "true" && !leavesGroup; got != want {
				t.Errorf("with a group of its own (%v), got %v", leavesGroup, got)
			}
			_ = child.Process.Kill()
			_ = child.Wait()
		}
		return
	}
	for _, hasTerminal := range []bool{true, false} {
		job := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$") //nolint:gosec // It is this test.
		job.Env = append(os.Environ(), fmt.Sprint(variable, "=", hasTerminal))
		job.Stdin = openTerminal(t)
		job.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: hasTerminal}
		if output, err := job.CombinedOutput(); err != nil {
			t.Errorf("with a terminal (%v): %v\n%s", hasTerminal, err, output)
		}
	}
}
