// Package clients runs the storage tests of Kubernetes, and the recipes of etcd's client library, against
// `raftarium up`. `make test-clients` runs it.
package clients

import (
	"bufio"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
)

// cluster is one `raftarium up --free-ports`.
type cluster struct {
	t *testing.T
	// variables are those that it printed.
	variables map[string]string
}

// up starts a run that lasts as long as the test. The test fails unless the run's checks hold at its end.
func up(t *testing.T, commands string) cluster {
	t.Helper()
	if os.Getenv("RAFTARIUM_BIN") == "" {
		t.Fatal("RAFTARIUM_BIN must be the absolute path of raftarium; `make test-clients` sets it")
	}
	process := exec.Command(os.Getenv("RAFTARIUM_BIN"), "up", "--free-ports", "-c", commands) //nolint:gosec // It is ours.
	var complaints strings.Builder
	process.Stderr = &complaints
	output, err := process.StdoutPipe()
	must(t, err)
	must(t, process.Start())
	t.Cleanup(func() {
		_ = process.Process.Signal(os.Interrupt) // If it has ended, Wait says how.
		if err := process.Wait(); err != nil {
			t.Errorf("raftarium up: %v\n%s", err, &complaints)
		}
	})
	c := cluster{t, map[string]string{}}
	for lines := bufio.NewScanner(output); c.variables["RAFTARIUM_URL"] == ""; {
		if !lines.Scan() {
			t.Fatal("raftarium up printed no URL")
		}
		name, value, _ := strings.Cut(strings.TrimPrefix(lines.Text(), "export "), "=")
		c.variables[name] = strings.Trim(value, `'"`)
	}
	return c
}

// config spreads a client's calls over all the members.
func (c cluster) config() clientv3.Config {
	return clientv3.Config{Endpoints: strings.Split(c.variables["ETCDCTL_ENDPOINTS"], ","), Logger: zap.NewNop()}
}

// exec runs a line in the simulated shell.
func (c cluster) exec(line string) {
	c.t.Helper()
	process := exec.CommandContext(c.t.Context(), os.Getenv("RAFTARIUM_BIN"), "exec", line) //nolint:gosec // It is ours.
	process.Env = []string{"RAFTARIUM_URL=" + c.variables["RAFTARIUM_URL"]}
	if output, err := process.CombinedOutput(); err != nil {
		c.t.Fatalf("%s: %v\n%s", line, err, output)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// together runs subtests a few at a time. They mostly wait, so the number of processors is no guide.
func together[Test any](t *testing.T, tests map[string]Test, run func(*testing.T, Test)) {
	var all sync.WaitGroup
	slots := make(chan struct{}, 4)
	for _, name := range slices.Sorted(maps.Keys(tests)) {
		slots <- struct{}{}
		all.Go(func() {
			defer func() { <-slots }()
			t.Run(name, func(t *testing.T) { run(t, tests[name]) })
		})
	}
	all.Wait()
}
