package differential

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"raftarium/engine"
)

const (
	realConsul = "../../../../.tools/consul"
	// Only so that a hung Consul ends the test with a reason.
	patience = 2 * time.Minute
	// An agent compares itself with the catalog a second time, within 3 s of meeting a server.
	secondSync = 3500 * time.Millisecond
)

// requireConsul skips the test without a real Consul, or with RAFTARIUM_REQUIRE_REAL set fails it.
func requireConsul(t *testing.T) {
	t.Helper()
	if _, err := os.Stat(realConsul); err != nil {
		stop := t.Skip
		if os.Getenv("RAFTARIUM_REQUIRE_REAL") != "" {
			stop = t.Fatal
		}
		stop(".tools/consul is missing; `make .tools/consul` installs it")
	}
}

// realAgent is a process of real Consul, which is killed when the test ends.
type realAgent struct {
	url                 string
	serverPort, lanPort int
	client              *http.Client
	// syncedAt is when its first full sync ended. The next comes a minute later at the soonest.
	syncedAt time.Time
	// knownPanic is closed if it dies of a bug in its radix tree, which some seeds meet.
	knownPanic chan struct{}
}

func (a *realAgent) diesOfKnownPanic() bool {
	select {
	case <-a.knownPanic:
		return true
	case <-time.After(2 * time.Second):
		return false
	}
}

func startReal(t *testing.T, host string, settings map[string]any) *realAgent {
	t.Helper()
	for attempt := 1; ; attempt++ {
		agent, err := launch(t, host, settings)
		if err == nil {
			return agent
		}
		// Another process may take a port between our choosing it and Consul's binding it.
		if attempt == 3 || !strings.Contains(err.Error(), "address already in use") {
			t.Fatal(err)
		}
	}
}

// launch waits on Consul's log, not its port, so that no request can reach a stranger's server.
func launch(t *testing.T, host string, settings map[string]any) (*realAgent, error) {
	folder, httpPort := fastFolder(t), freePort(t, host)
	agent := &realAgent{serverPort: freePort(t, host), lanPort: freePort(t, host), knownPanic: make(chan struct{})}
	config := map[string]any{
		"data_dir": filepath.Join(folder, "data"), "bind_addr": host, "client_addr": host,
		"ports": map[string]int{
			"http": httpPort, "server": agent.serverPort, "serf_lan": agent.lanPort, "serf_wan": -1, "dns": -1,
		},
		"disable_update_check": true, "disable_anonymous_signature": true, "disable_coordinates": true,
		"performance": map[string]int{"raft_multiplier": 1},
	}
	maps.Copy(config, settings)
	agent.url = fmt.Sprintf("http://%s:%d", host, httpPort)
	text, _ := json.Marshal(config) // It is plain data.
	file := filepath.Join(folder, "config.json")
	if err := os.WriteFile(file, text, 0o600); err != nil {
		return nil, err
	}
	process := exec.CommandContext(t.Context(), realConsul, "agent", "-config-file", file) //nolint:gosec // our own tool
	// CONSUL_ variables would act as flags.
	process.Env = []string{}
	output, err := process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	process.Stderr = process.Stdout
	if err := process.Start(); err != nil {
		return nil, err
	}
	t.Cleanup(func() { _ = process.Wait() }) // The context has killed it by then.
	defer time.AfterFunc(patience, func() { _ = process.Process.Kill() }).Stop()

	var log strings.Builder
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, 1<<24) // An error is logged with its request.
	for lines.Scan() {
		fmt.Fprintln(&log, lines.Text())
		if strings.Contains(lines.Text(), "Synced node info") {
			agent.reportTrouble(t, lines)
			agent.syncedAt, agent.client = time.Now(), newClient(t)
			return agent, nil
		}
	}
	return nil, fmt.Errorf("Consul did not start:\n%s", &log)
}

// reportTrouble drains the log. If the test fails, it shows the last lines that are not routine, as errors of requests are.
func (a *realAgent) reportTrouble(t *testing.T, lines *bufio.Scanner) {
	const shown = 30
	trouble := make(chan []string, 1)
	go func() {
		var kept []string
		for lines.Scan() {
			line := lines.Text()
			if line == "panic: close of closed channel" {
				close(a.knownPanic)
			}
			if !strings.Contains(line, "[INFO]") && !strings.Contains(line, "[ERROR]") {
				kept = append(kept[max(0, len(kept)-shown):], line)
			}
		}
		trouble <- kept
	}()
	t.Cleanup(func() {
		if kept := <-trouble; kept != nil && t.Failed() {
			t.Logf("Consul's log:\n%s", strings.Join(kept, "\n"))
		}
	})
}

// fastFolder is in memory where that is possible, because Consul syncs its log for every write.
func fastFolder(t *testing.T) string {
	folder, err := os.MkdirTemp("/dev/shm", "raftarium-consul-") //nolint:usetesting // t.TempDir is on a disk.
	if err != nil {
		return t.TempDir()
	}
	t.Cleanup(func() { _ = os.RemoveAll(folder) }) // It is only a temporary folder.
	return folder
}

func newClient(t *testing.T) *http.Client {
	client := &http.Client{
		Transport: &http.Transport{DisableCompression: true}, Timeout: patience,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	t.Cleanup(client.CloseIdleConnections)
	return client
}

func freePort(t *testing.T, host string) int {
	listener, err := net.Listen("tcp", host+":0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

// request is one HTTP request. Its header is one line, or none.
type request struct{ method, target, header, body string }

type response struct {
	status int
	header http.Header
	body   string
}

func (a *realAgent) send(r request) (response, error) {
	sent, err := http.NewRequest(r.method, a.url+r.target, strings.NewReader(r.body))
	if err != nil {
		return response{}, err
	}
	if name, value, isGiven := strings.Cut(r.header, ": "); isGiven {
		sent.Header.Set(name, value)
	}
	answer, err := a.client.Do(sent)
	if err != nil {
		return response{}, err
	}
	defer answer.Body.Close()
	body, err := io.ReadAll(answer.Body)
	return response{answer.StatusCode, answer.Header, string(body)}, err
}

// simulatedAgent is reached as a user reaches it, with the shell's curl.
type simulatedAgent struct {
	run *engine.Run
	url string
}

func (a *simulatedAgent) execute(command string) (string, error) {
	result, err := a.run.Execute(command)
	if err == nil && result.Status != 0 {
		err = fmt.Errorf("status %d: %s", result.Status, result.Output)
	}
	return result.Output, err
}

func (a *simulatedAgent) send(r request) (response, error) {
	quote := func(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
	command := "curl -sSig -X " + r.method + " " + quote(a.url+r.target)
	if r.header != "" {
		command += " -H " + quote(r.header)
	}
	if r.body != "" {
		command += " --data-raw " + quote(r.body)
	}
	output, err := a.execute(command)
	if err != nil {
		return response{}, err
	}
	head, body, _ := strings.Cut(output, "\r\n\r\n")
	answer, err := http.ReadResponse(bufio.NewReader(strings.NewReader(head+"\r\n\r\n")), nil)
	if err != nil {
		return response{}, err
	}
	defer answer.Body.Close()
	return response{answer.StatusCode, answer.Header, body}, nil
}
