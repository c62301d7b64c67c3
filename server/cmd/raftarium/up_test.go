package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
)

// upRun is a `raftarium up` with no program.
type upRun struct {
	variables map[string]string
	stop      func() (status int, stderr string)
}

func startUp(t *testing.T, args ...string) upRun {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(cancel)
	reader, writer := io.Pipe()
	var stderr bytes.Buffer
	ended := make(chan int, 1)
	go func() {
		ended <- execute(ctx, append([]string{"up", "--free-ports"}, args...), writer, &stderr)
		_ = writer.Close()
	}()
	run := upRun{map[string]string{}, func() (int, string) {
		cancel()
		return <-ended, stderr.String()
	}}
	for lines := bufio.NewScanner(reader); run.variables["RAFTARIUM_URL"] == ""; {
		if !lines.Scan() {
			t.Fatalf("up ended with %d: %s", <-ended, &stderr)
		}
		name, value, _ := strings.Cut(strings.TrimPrefix(lines.Text(), "export "), "=")
		run.variables[name] = value
	}
	t.Setenv("RAFTARIUM_URL", run.variables["RAFTARIUM_URL"])
	return run
}

func (u upRun) endpoints() []string { return strings.Split(u.variables["ETCDCTL_ENDPOINTS"], ",") }

func dialUp(t *testing.T, config clientv3.Config) *clientv3.Client {
	t.Helper()
	config.Logger = zap.NewNop()
	etcd, err := clientv3.New(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = etcd.Close() })
	return etcd
}

func mustExec(t *testing.T, command string) {
	t.Helper()
	if status, _, stderr := raftarium(t, "exec", command); status != 0 {
		t.Fatalf("%s: status %d: %s", command, status, stderr)
	}
}

// fetch returns the status, or 0 if no answer came.
func fetch(t *testing.T, method, url, body string, header ...string) (int, string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	for field := range slices.Chunk(header, 2) {
		request.Header.Set(field[0], field[1])
	}
	request.Host = request.Header.Get("Host")
	response, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(answer)
}

func TestASavedRunReplaysWithItsDigestAndWithoutSecrets(t *testing.T) {
	file := filepath.Join(t.TempDir(), "run.t")
	run := startUp(t, "--save", file, "-c", "sim cluster etcd; sim elect m1; sim cluster consul")
	etcd := dialUp(t, clientv3.Config{Endpoints: run.endpoints()[1:]})
	changes := etcd.Watch(t.Context(), "a", clientv3.WithRev(1))
	mustExec(t, "sim crash m1; until [ -n \"$(sim leader etcd 2>/dev/null)\" ]; do sleep 0.1; done; sleep 0.3")
	if _, err := etcd.Put(t.Context(), "a", "\xff\x00"); err != nil {
		t.Fatal(err)
	}
	if events := (<-changes).Events; len(events) != 1 || string(events[0].GetKv().GetValue()) != "\xff\x00" {
		t.Errorf("the watch gave %v", events)
	}
	if _, err := etcd.UserAdd(t.Context(), "root", "open-sesame"); err != nil {
		t.Fatal(err)
	}
	mustExec(t, "export ETCDCTL_ENDPOINTS=m2; etcdctl user grant-role root root; etcdctl auth enable")
	root := dialUp(t, clientv3.Config{Endpoints: run.endpoints()[1:], Username: "root", Password: "open-sesame"})
	if _, err := root.Put(t.Context(), "b", "1"); err != nil {
		t.Fatal(err)
	}
	for body, want := range map[string]int{
		`{"name": "root", "password": "open-sesame"} and more`: http.StatusOK,
		`{"name": "root", "password": "open-sesame"`:           http.StatusBadRequest,
		`{"name": "root", "pasword": "open-sesame"}`:           http.StatusBadRequest,
		`{"name": "root", "password": ["open-sesame"]}`:        http.StatusBadRequest,
		`name=root&password=open-sesame`:                       http.StatusBadRequest,
	} {
		if status, answer := fetch(t, "POST", run.endpoints()[1]+"/v3/auth/authenticate", body); status != want {
			t.Errorf("%s: %d %s", body, status, answer)
		}
	}
	consul := "http://" + run.variables["CONSUL_HTTP_ADDR"] + "/v1/kv/a"
	fetch(t, "PUT", consul+"?token=real-token", "\xfe'\nEOF\n", "X-Consul-Token", "real-token", "Cookie", "real-token")
	if status, body := fetch(t, "GET", consul+"?raw", "", "Authorization", "Bearer real-token"); body != "\xfe'\nEOF\n" {
		t.Errorf("Consul answered %d %q", status, body)
	}

	status, said := run.stop()
	digest := regexp.MustCompile(`whose digest is (\w+)`).FindStringSubmatch(said)
	if status != 0 || digest == nil {
		t.Fatalf("status %d: %s", status, said)
	}
	if status, replayed, stderr := raftarium(t, "run", "--digest", file); status != 0 || replayed != digest[1]+"\n" {
		t.Errorf("the replay has status %d and digest %s, not %s: %s", status, replayed, digest[1], stderr)
	}
	if saved := readText(t, file); strings.Contains(saved, "open-sesame") || strings.Contains(saved, "real-token") {
		t.Errorf("the file holds a secret:\n%s", saved)
	}
}

func TestACrashedMemberRefusesAndAPausedOneHangs(t *testing.T) {
	run := startUp(t)
	defer run.stop()
	version := run.endpoints()[2] + "/version"
	mustExec(t, "sim crash m3")
	if status, why := fetch(t, "GET", version, ""); status != 0 || !strings.Contains(why, "refused") {
		t.Errorf("after a crash: %d %s", status, why)
	}
	mustExec(t, "sim start m3")
	if status, why := fetch(t, "GET", version, ""); status != http.StatusOK {
		t.Errorf("after a start: %d %s", status, why)
	}
	mustExec(t, "sim pause m3")
	answered := make(chan int, 1)
	go func() {
		status, _ := fetch(t, "GET", version, "")
		answered <- status
	}()
	select {
	case status := <-answered:
		t.Fatalf("a paused member answered %d", status)
	case <-time.After(300 * time.Millisecond):
	}
	mustExec(t, "sim resume m3")
	if status := <-answered; status != http.StatusOK {
		t.Errorf("after it was resumed: %d", status)
	}
}

func TestNoWebSiteReachesAPort(t *testing.T) {
	run := startUp(t, "-c", "sim cluster etcd --endpoints 10.0.0.1,10.0.0.2,10.0.0.3; sim cluster consul")
	defer run.stop()
	for _, url := range []string{run.endpoints()[1] + "/version", "http://" + run.variables["CONSUL_HTTP_ADDR"] + "/v1/status/leader"} {
		if status, why := fetch(t, "GET", url, ""); !strings.HasPrefix(url, "http://127.0.0.1:") || status != http.StatusOK {
			t.Errorf("%s: %d %s", url, status, why)
		}
		for _, header := range [][]string{{"Origin", "http://localhost:3000"}, {"Host", "site.example"}, {"Sec-Fetch-Site", "cross-site"}} {
			if status, _ := fetch(t, "GET", url, "", header...); status != http.StatusForbidden {
				t.Errorf("%s with %q: %d", url, header, status)
			}
		}
	}
}

func TestExec(t *testing.T) {
	run := startUp(t, "-c", "greeting=hello")
	url := run.variables["RAFTARIUM_URL"]
	if status, stdout, stderr := raftarium(t, "exec", "echo $greeting; echo no >&2; exit 7"); status != 7 || stdout != "hello\n" || stderr != "no\n" {
		t.Errorf("status %d, with %q and %q", status, stdout, stderr)
	}
	expectRefusal := func(url, want string) {
		t.Setenv("RAFTARIUM_URL", url)
		if status, _, stderr := raftarium(t, "exec", "sim crash m1"); status != statusUnusable || !strings.Contains(stderr, want) {
			t.Errorf("%q: status %d: %s", url, status, stderr)
		}
	}
	expectRefusal(url+"x", "403")
	expectRefusal("", "RAFTARIUM_URL is not set")
	expectRefusal(strings.Split(url, "#")[0], "is not one that")
	run.stop()
	expectRefusal(url, "is `raftarium up` still running?")
}

func TestABinaryWithNoSiteSaysSoAndStillServes(t *testing.T) {
	built := embeddedSite
	defer func() { embeddedSite = built }()
	embeddedSite = func() (fs.FS, bool) { return nil, false }
	run := startUp(t)
	defer run.stop()
	status, body := fetch(t, "GET", run.variables["RAFTARIUM_URL"], "")
	if status != http.StatusNotFound || !strings.Contains(body, "make build") {
		t.Errorf("the page gave %d %s", status, body)
	}
	mustExec(t, "etcdctl put a 1")
	if _, body := fetch(t, "POST", run.endpoints()[0]+"/v3/kv/range", `{"key":"YQ=="}`); !strings.Contains(body, "MQ==") {
		t.Errorf("a member gave %s", body)
	}
}

func TestUpSaysWhatItsSetUpSkippedOrAssumed(t *testing.T) {
	const player = "```raftarium\n$ sim cluster etcd\n```\n\n"
	for _, test := range []struct {
		name, content string
		status        int
		stderr        string
	}{
		{"a.md", "```console\n$ sim cluster etcd\n```\n\n```\netcdctl put a 1\n```\n", 0, "a.md:5: skipped"},
		{"a.sh", "sim cluster etcd\netcdctl lease revoke 1\n", 0, "a.sh:2: Error:"},
		{"a.sh", "sim cluster consul --version 1.9.16\n", 0, "is modelled as 1.7.3"},
		{"a.md", player + player, statusUnusable, "has 2 scenarios"},
	} {
		file := filepath.Join(t.TempDir(), test.name)
		if err := os.WriteFile(file, []byte(test.content), 0o600); err != nil {
			t.Fatal(err)
		}
		status, _, stderr := raftarium(t, "up", "--free-ports", file, "--", "true")
		if status != test.status || !strings.Contains(stderr, test.stderr) {
			t.Errorf("%q: status %d: %s", test.content, status, stderr)
		}
	}
}

func TestUpWithAProgram(t *testing.T) {
	taken, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	t.Setenv("CONSUL_HTTP_ADDR", "inherited")
	for _, test := range []struct {
		args           []string
		status         int
		stdout, stderr string // patterns
	}{
		{[]string{"--", "sh", "-c", `echo $ETCDCTL_ENDPOINTS "[$CONSUL_HTTP_ADDR]"; exit 5`}, 5, `^(http://127.0.0.1:\d+[, ]){3}\[\]\n$`, `m3 of etcd is at`},
		{[]string{"--", "sh", "-c", "kill -TERM $$"}, 143, `^$`, ``},
		{[]string{"--", "sh", "-c", "trap 'exit 9' HUP; kill -HUP $PPID; while sleep 0.05; do :; done"}, 9, `^$`, ``},
		{[]string{"etcd-18667", "--", "true"}, 1, `^$`, `broken: agreement`},
		{[]string{"--", "no-such-program"}, 2, `^$`, `no-such-program did not start`},
		{[]string{"-c", "sim crash nobody", "--", "echo", "ran"}, 2, `^$`, `nobody(.*\n)+.*have failed`},
		{[]string{"--save", t.TempDir() + "/none/run.t", "--", "echo", "ran"}, 2, `^$`, `--save .*no such file`},
		{[]string{"--save", t.TempDir() + "/run.md", "--", "echo", "ran"}, 2, `^$`, `end it in \.t`},
		{[]string{"sh", "script"}, 2, `^$`, `put -- before a program`},
		{
			[]string{"--free-ports=false", "-c", fmt.Sprint("sim cluster etcd --endpoints ", taken.Addr()), "--", "echo", "ran"},
			2, `^$`, `m1 cannot have its usual port; --free-ports`,
		},
	} {
		status, stdout, stderr := raftarium(t, append([]string{"up", "--free-ports"}, test.args...)...)
		if status != test.status || !regexp.MustCompile(test.stdout).MatchString(stdout) || !regexp.MustCompile(test.stderr).MatchString(stderr) {
			t.Errorf("%q: status %d\nstdout: %s\nstderr: %s", test.args, status, stdout, stderr)
		}
	}
}
