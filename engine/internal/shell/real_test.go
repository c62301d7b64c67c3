package shell_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/shell/tools"
	"raftarium/engine/internal/sim"
)

// outcome is what is compared. A script that wants its errors compared word for word sends them to its output.
type outcome struct {
	output     string
	status     int
	complained bool
}

// Each line of testdata/*.sh is a script, with the indented lines that follow it. It runs in an empty folder,
// in the simulated shell and in the real bash. The real one runs on this machine, so a script names only
// files below that folder.
func TestScriptsDoWhatTheyDoInBash(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.sh")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no scripts: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			searchPath := realPrograms(t, filepath.Base(path) == "jq.sh")
			for _, script := range readScripts(t, path) {
				if got, want := simulate(t, script), runBash(t, script, searchPath); got != want {
					t.Errorf("%s\n  got: %#v\n want: %#v", script, got, want)
				}
			}
		})
	}
}

func readScripts(t *testing.T, path string) (scripts []string) {
	content, err := os.ReadFile(filepath.Clean(path))
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.SplitSeq(string(content), "\n") {
		if rest, continues := strings.CutPrefix(line, "  "); continues {
			scripts[len(scripts)-1] += "\n" + rest
		} else if line != "" && line[0] != '#' {
			scripts = append(scripts, line)
		}
	}
	return scripts
}

// realPrograms returns the PATH for bash. It skips the test on a machine that lacks the programs.
func realPrograms(t *testing.T, needsJQ bool) string {
	jqFolder, _ := filepath.Abs("../../../.tools/jq-1.7/bin")
	err := exec.CommandContext(t.Context(), "bash", "-c", "ls --version | grep -q GNU && sed --version").Run()
	if err == nil && needsJQ {
		_, err = os.Stat(filepath.Join(jqFolder, "jq"))
	}
	if err != nil && os.Getenv("RAFTARIUM_REQUIRE_REAL") != "" {
		t.Fatal(err)
	}
	if err != nil {
		t.Skipf("needs bash, GNU's tools and `make real`: %v", err)
	}
	return jqFolder + string(filepath.ListSeparator) + os.Getenv("PATH")
}

func runBash(t *testing.T, script, searchPath string) outcome {
	var output, errorOutput strings.Builder
	//nolint:gosec // The scripts are ours.
	command := exec.CommandContext(t.Context(), "bash", "--norc", "-c", script, "sh")
	command.Dir, command.Stdout, command.Stderr = t.TempDir(), &output, &errorOutput
	command.Env = []string{"PATH=" + searchPath, "LC_ALL=C", "TZ=UTC", "HOME=" + command.Dir, "TMPDIR=" + command.Dir}
	if err := command.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return outcome{output.String(), command.ProcessState.ExitCode(), errorOutput.Len() > 0}
}

func simulate(t *testing.T, text string) outcome {
	script, problem := shell.Parse(text)
	if problem != nil {
		return outcome{problem.Error(), shell.StatusUsage, true}
	}
	loop := &sim.Loop{}
	defer loop.Close()
	loop.OnPanic = func(cause sim.Panic) { t.Errorf("%s: %v", text, cause) }
	sh := shell.New(loop, sim.NewRandom(1).Stream("shell"), machine.NewNetwork(loop).Local, tools.All())
	var output, errorOutput strings.Builder
	status := -1
	task := loop.Go(func(task *sim.Task) {
		status, _ = sh.Run(task, script, shell.Streams{In: shell.TextInput(""), Out: &output, Err: &errorOutput})
	})
	for !task.Done() {
		if !loop.Step(sim.Forever) {
			t.Fatalf("%s: it never ends", text)
		}
	}
	if errorOutput.Len() > 0 {
		t.Logf("%.60s: %s", text, errorOutput.String())
	}
	return outcome{output.String(), status, errorOutput.Len() > 0}
}
