//go:build unix

package clienttest

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

// Only so that a hung test ends with a reason.
const patience = 2 * time.Minute

// run is one `raftarium up --free-ports`.
type run struct {
	t       *testing.T
	program string
	url     string
	// addresses has the real HOST:PORT of each member.
	addresses map[string]string
	// finding is part of what the checks must say at the end. If it is empty, they must hold.
	finding string
}

var memberPattern = regexp.MustCompile(`^(\S+) of \S+ is at http://(\S+)`)

// up starts a run that lasts as long as the test. The run's checks then judge it too.
func up(t *testing.T, commands string) *run {
	t.Helper()
	r := &run{t: t, program: raftarium(t), addresses: map[string]string{}}
	process := exec.Command(r.program, "up", "--free-ports", "-c", commands) //nolint:gosec // The program is ours.
	output, err := process.StdoutPipe()
	must(t, err)
	process.Stderr = process.Stdout
	must(t, process.Start())
	var said strings.Builder
	lines := bufio.NewScanner(output)
	for r.url == "" && lines.Scan() {
		said.WriteString(lines.Text() + "\n")
		if member := memberPattern.FindStringSubmatch(lines.Text()); member != nil {
			r.addresses[member[1]] = member[2]
		} else if url, isURL := strings.CutPrefix(lines.Text(), "export RAFTARIUM_URL="); isURL {
			r.url = strings.Trim(url, `'"`)
		}
	}
	t.Cleanup(func() {
		_ = process.Process.Signal(os.Interrupt) // If it has ended, Wait says how.
		for lines.Scan() {
			said.WriteString(lines.Text() + "\n")
		}
		if err := process.Wait(); (err != nil) != (r.finding != "") || !strings.Contains(said.String(), r.finding) {
			t.Errorf("raftarium up: %v\n%s", err, &said)
		}
	})
	if r.url == "" {
		t.Fatal("raftarium up printed no URL")
	}
	return r
}

func raftarium(t *testing.T) string {
	t.Helper()
	if os.Getenv("RAFTARIUM_BIN") == "" {
		t.Skip("RAFTARIUM_BIN is not set; `make test-clients` runs this")
	}
	path, err := filepath.Abs(os.Getenv("RAFTARIUM_BIN"))
	must(t, err)
	return path
}

// exec runs a line in the simulated shell, and returns what it printed.
func (r *run) exec(line string) string {
	r.t.Helper()
	process := exec.CommandContext(patient(r.t), r.program, "exec", line) //nolint:gosec // The program is ours.
	process.Env = []string{"RAFTARIUM_URL=" + r.url}
	output, err := process.CombinedOutput()
	if err != nil {
		r.t.Fatalf("%s: %v\n%s", line, err, output)
	}
	return strings.TrimSpace(string(output))
}

// client connects etcd's own library to some members.
func (r *run) client(config clientv3.Config, members ...string) *clientv3.Client {
	r.t.Helper()
	for _, member := range members {
		config.Endpoints = append(config.Endpoints, r.addresses[member])
	}
	config.Logger = zap.NewNop()
	client, err := clientv3.New(config)
	must(r.t, err)
	r.t.Cleanup(func() { _ = client.Close() })
	return client
}

// dial makes a connection that never tries a call again, as those of other languages do not.
func dial(t *testing.T, address string) *grpc.ClientConn {
	t.Helper()
	connection, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
	must(t, err)
	t.Cleanup(func() { _ = connection.Close() })
	return connection
}

func patient(t *testing.T) context.Context { return within(t, patience) }

func within(t *testing.T, limit time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	t.Cleanup(cancel)
	return ctx
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// together runs subtests a few at a time. They mostly wait, so the number of processors is no guide.
func together(t *testing.T, names []string, test func(t *testing.T, name string)) {
	var all sync.WaitGroup
	slots := make(chan struct{}, 4)
	for _, name := range names {
		slots <- struct{}{}
		all.Go(func() {
			defer func() { <-slots }()
			t.Run(name, func(t *testing.T) { test(t, name) })
		})
	}
	all.Wait()
}
