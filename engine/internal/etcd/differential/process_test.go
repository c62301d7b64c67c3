package differential

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const (
	repository = "../../../.."
	realEtcd   = ".tools/etcd"
	// Only so that a hung etcd ends the test with a reason.
	patience = 2 * time.Minute
)

func buildEtcd(t *testing.T) (binary string) {
	t.Helper()
	if output, err := exec.Command("make", "-C", repository, realEtcd).CombinedOutput(); err != nil {
		t.Fatalf("this test needs a real etcd, and `make %s` failed: %v\n%s", realEtcd, err, output)
	}
	return filepath.Join(repository, realEtcd)
}

// startEtcd runs an empty single member until the test ends.
func startEtcd(t *testing.T, binary string) gateway {
	t.Helper()
	for attempt := 1; ; attempt++ {
		url, err := launch(t, binary)
		if err == nil {
			connection := &http.Client{Transport: &http.Transport{}, Timeout: patience}
			t.Cleanup(connection.CloseIdleConnections)
			return gateway{url: url, http: connection}
		}
		// Another process may take a port between our choosing it and etcd's binding it.
		if attempt == 3 || !strings.Contains(err.Error(), "address already in use") {
			t.Fatal(err)
		}
	}
}

// launch waits on etcd's log, not its port, so that no request can reach a stranger's server.
func launch(t *testing.T, binary string) (url string, err error) {
	url, peer := freeURL(t), freeURL(t)
	process := exec.CommandContext(t.Context(), binary, //nolint:gosec // our own build
		"--data-dir", filepath.Join(t.TempDir(), "data"), "--unsafe-no-fsync",
		"--bcrypt-cost", "4", "--auth-token-ttl", "86400",
		"--listen-client-urls", url, "--advertise-client-urls", url,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer)
	process.Env = []string{} // ETCD_ variables would act as flags
	stderr, err := process.StderrPipe()
	if err != nil {
		return "", err
	}
	if err := process.Start(); err != nil {
		return "", err
	}
	t.Cleanup(func() { _ = process.Wait() }) // the context has killed it by then

	var log strings.Builder
	lines := bufio.NewScanner(stderr)
	lines.Buffer(nil, 1<<24) // a slow request is logged whole
	for lines.Scan() {
		if strings.Contains(lines.Text(), "serving client traffic") {
			reportCrash(t, lines)
			return url, nil
		}
		fmt.Fprintln(&log, lines.Text())
	}
	return "", fmt.Errorf("etcd did not start:\n%s", &log)
}

// reportCrash drains the log. If the test fails, it shows any fatal error or panic in it.
func reportCrash(t *testing.T, lines *bufio.Scanner) {
	crash := make(chan string)
	go func() {
		var text strings.Builder
		for lines.Scan() {
			if line := lines.Text(); !strings.HasPrefix(line, "{") || strings.HasPrefix(line, `{"level":"fatal"`) {
				fmt.Fprintln(&text, line)
			}
		}
		crash <- text.String()
	}()
	t.Cleanup(func() {
		if text := <-crash; text != "" && t.Failed() {
			t.Logf("etcd's log:\n%s", text)
		}
	})
}

func freeURL(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return "http://" + listener.Addr().String()
}
