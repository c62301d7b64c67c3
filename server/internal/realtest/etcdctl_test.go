package realtest_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"raftarium/engine"
	"raftarium/server/internal/realtest"
)

// variable lists what differs from one run to the next, and what stands for it.
var variable = []struct {
	pattern *regexp.Regexp
	with    string
}{
	// The real program's log is left out, and the help is our own.
	{regexp.MustCompile(`(?m)^(\{"level".*|20\d\d[-/].*)\n`), ""},
	{regexp.MustCompile(`(?s)(Error: unknown (?:flag|command)[^\n]*\n).*`), "$1"},
	{regexp.MustCompile(`[\d.]+[µm]?s\b|[\d.]+ [kMG]?B\b|\b[\da-f]*\d[\da-f]*\b`), "N"},
	{regexp.MustCompile(`([-─ ])[-─ ]+`), "$1"},
}

func shape(output string, status int) string {
	for _, v := range variable {
		output = v.pattern.ReplaceAllString(output, v.with)
	}
	return fmt.Sprintf("%s[%d]", output, status)
}

// Each client runs testdata/etcdctl.sh on a real member, and so does ours on a simulated one. `make real` installs
// the client of 3.4. Those of 3.5 and 3.6 are compared if .tools has them, each with its etcdutl.
func TestEachReleaseOfEtcdctlPrintsWhatTheRealOneDoes(t *testing.T) {
	script, err := os.ReadFile("testdata/etcdctl.sh")
	if err != nil {
		t.Fatal(err)
	}
	for _, series := range []string{"3.4", "3.5", "3.6"} {
		t.Run(series, func(t *testing.T) {
			server, cluster := realtest.Etcd37, "3.7"
			tools := filepath.Dir(realtest.Program(t, server))
			if series == "3.4" {
				server, cluster = realtest.Etcd34, "3.4"
				realtest.Program(t, "etcdctl-3.4")
			} else if _, err := os.Stat(filepath.Join(tools, "etcdctl-"+series)); err != nil {
				t.Skip(err)
			}
			folder := t.TempDir()
			endpoint := realtest.StartEtcd(t, server, 1)[0].URL
			environment := []string{"PATH=" + os.Getenv("PATH"), "ETCDCTL_ENDPOINTS=" + endpoint, "S=" + series}
			const programs = `etcdctl() { "$0/etcdctl-$S" "$@"; }; etcdutl() { "$0/etcdutl-$S" "$@"; }; `
			run := engine.New(engine.Options{})
			defer run.Close()
			const setUp = "sim cluster etcd --members m1 --version %s; sim use etcdctl %s; " +
				"export ETCDCTL_ENDPOINTS=http://127.0.0.1:2379"
			if _, err := run.Execute(fmt.Sprintf(setUp, cluster, series)); err != nil {
				t.Fatal(err)
			}
			for _, line := range strings.Split(strings.TrimSpace(string(script)), "\n") {
				if strings.HasPrefix(line, "#") || series == "3.4" && strings.Contains(line, "etcdutl") {
					continue
				}
				//nolint:gosec // The script is ours.
				command := exec.CommandContext(t.Context(), "bash", "--norc", "-c", programs+line, tools)
				command.Dir, command.Env = folder, environment
				output, err := command.CombinedOutput()
				if err != nil && !errors.As(err, new(*exec.ExitError)) {
					t.Fatal(err)
				}
				result, err := run.Execute(line)
				if err != nil {
					t.Fatalf("%s: %v", line, err)
				}
				want := shape(string(output), command.ProcessState.ExitCode())
				if got := shape(result.Output, result.Status); got != want {
					t.Errorf("%s\n got: %s\nwant: %s", line, got, want)
				}
			}
		})
	}
}
