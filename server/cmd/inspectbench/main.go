//go:build unix

// Command inspectbench makes a large incident, and measures `raftarium inspect` on it. ui/bench/inspect.mjs runs it.
//
//	inspectbench write FOLDER SHARE
//	inspectbench measure RAFTARIUM FOLDER
//
// These are two processes, because a child starts with its parent's peak of resident memory.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"syscall"
	"time"

	"raftarium/server/internal/inspect"
)

func main() {
	err := errors.New("usage: inspectbench write FOLDER SHARE, or inspectbench measure RAFTARIUM FOLDER")
	if len(os.Args) == 4 && os.Args[1] == "measure" {
		err = measure(os.Args[2], os.Args[3])
	} else if len(os.Args) == 4 && os.Args[1] == "write" {
		var share float64
		share, err = strconv.ParseFloat(os.Args[3], 64)
		if err == nil {
			err = writeIncident(os.Args[2], share)
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "inspectbench:", err)
		os.Exit(1)
	}
}

// measure prints one line of JSON. The peak counts the pages of files that are mapped.
func measure(program, folder string) error {
	command := exec.Command(program, "inspect", folder, "--json") //nolint:gosec // The program is the one under test.
	command.Stderr = os.Stderr
	start := time.Now()
	output, err := command.Output()
	seconds := time.Since(start).Seconds()
	var facts inspect.Facts
	if err := errors.Join(err, json.Unmarshal(output, &facts)); err != nil {
		return err
	}
	if lines := facts.Report.Lines; !slices.Equal(facts.DivergedKeys, []string{divergedKey}) || lines.NotUnderstood > 0 {
		return fmt.Errorf("the answer is wrong: the keys are %v, and the lines %+v", facts.DivergedKeys, lines)
	}
	peak := command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	return json.NewEncoder(os.Stdout).Encode(map[string]any{
		"seconds": seconds, "peakBytes": peak, "lines": facts.Report.Lines.Read,
		"cpuSeconds": (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds(),
		"database":   facts.Data.Clusters[0].Stores[0].Database,
	})
}
