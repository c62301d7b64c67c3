package main

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"raftarium/static"
)

func raftarium(t *testing.T, args ...string) (status int, stdout, stderr string) {
	var out, errs bytes.Buffer
	status = execute(t.Context(), args, &out, &errs)
	return status, out.String(), errs.String()
}

func writeFile(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "a.t")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestCommands(t *testing.T) {
	good, differs, malformed := writeFile(t, "$ echo a\n* (glob)\n"), writeFile(t, "$ echo a\nb\n"), writeFile(t, "$ true\n$ echo (\n")
	seeded := writeFile(t, "sim seed 5\nsim seed\n")
	for _, test := range []struct {
		args           []string
		status         int
		stdout, stderr string // patterns
	}{
		{[]string{"list"}, 0, `(?m)^etcd-18667 +One transaction, two answers\n(.*\n)*etcd-18667.fixed +`, `^$`},
		{
			[]string{"list", "--version", "v3.5.2"}, 0, `(?m)^etcd-13766@3.5.2 +the store's .*\(since 3.5.0; fixed in 3.5.3\)$`,
			`^etcd 3.5.2 has \d+ of the bugs that Raftarium knows. It may have others.\n$`,
		},
		{[]string{"list", "--version", "0.6"}, 0, `^consul-leave-0.5@0.6.0 .*\nconsul-4554@0.6.0 .*\n$`, `^Consul 0.6.0 has 2 `},
		{[]string{"list", "--version", "3.3.27"}, 2, `^$`, `"3.3.27" is not modelled`},
		{[]string{"run", "--checks", "etcd-18089@3.5.9"}, 0, `^broken: watch: `, `on a model of etcd 3.5.9`},
		{[]string{"run", "etcd-18089@3.5.16"}, 2, `^$`, `etcd 3.5.16 does not have the bug etcd-18089`},
		{[]string{"run", "etcd-18667", "etcd-18667.fixed", good}, 0, `^(ok .*\n){3}$`, `^$`},
		{[]string{"run", differs, good}, 1, `a.t:1: not as expected(.*\n)+- b\n\+ a\nFAIL .*\nok `, `^$`},
		{[]string{"run", malformed, differs}, 2, `FAIL`, `^raftarium: .*a.t:2: syntax error`},
		{[]string{"run", "nothing"}, 2, `^$`, `nothing is neither a file nor a name`},
		{[]string{"run", t.TempDir()}, 2, `^$`, `is a directory`},
		{[]string{"run"}, 2, `^$`, `run needs a scenario`},
		{[]string{"run", "--seed", "x", good}, 2, `^$`, `invalid argument "x" for "--seed"`},
		{[]string{"run", "--update", "etcd-18667"}, 2, `^$`, `is built in`},
		{[]string{"run", "--print", differs}, 1, `^\$ echo a\na\n$`, `not as expected`},
		{[]string{"run", "--print", seeded}, 0, `\n5\n$`, `^$`},
		{[]string{"run", "--print", "--seed", "8", seeded}, 0, `\n8\n$`, `^$`},
		{[]string{"run", "--digest", good}, 0, `^[0-9a-f]{64}\n$`, `^$`},
		{[]string{"run", "--checks", "etcd-18667"}, 0, `^broken: agreement: .*\nbroken: linearizability: .*\n$`, `^$`},
		{[]string{"run", "--checks", "etcd-18667.fixed"}, 0, `^ok\n$`, `^$`},
		{[]string{"frobnicate"}, 2, `^$`, `unknown command`},
	} {
		status, stdout, stderr := raftarium(t, test.args...)
		if status != test.status || !regexp.MustCompile(test.stdout).MatchString(stdout) || !regexp.MustCompile(test.stderr).MatchString(stderr) {
			t.Errorf("%q: status %d\nstdout: %s\nstderr: %s", test.args, status, stdout, stderr)
		}
	}
}

func TestUpdateRewritesAFileOnlyIfItCouldBeRun(t *testing.T) {
	for before, after := range map[string]string{"$ echo a\nb\n": "$ echo a\na\n", "$ echo a\nb\n$ sleep infinity\n": "$ echo a\nb\n$ sleep infinity\n"} {
		path := writeFile(t, before)
		status, _, _ := raftarium(t, "run", "--update", path)
		got, _ := os.ReadFile(filepath.Clean(path))
		if beside, _ := os.ReadDir(filepath.Dir(path)); string(got) != after || (status == 0) != (before != after) || len(beside) != 1 {
			t.Errorf("%q became %q, with status %d and %d files", before, got, status, len(beside))
		}
	}
}

func TestServe(t *testing.T) {
	if _, built := static.Site(); !built {
		if status, _, stderr := raftarium(t, "serve", "--listen", "127.0.0.1:0"); status != 2 || !strings.Contains(stderr, "make build") {
			t.Errorf("with no site: status %d, %s", status, stderr)
		}
		return
	}
	ctx, stop := context.WithCancel(t.Context())
	printed, stdout := io.Pipe()
	status := make(chan int)
	go func() {
		status <- execute(ctx, []string{"serve", "--listen", ":0"}, stdout, stdout)
	}()
	line, _ := bufio.NewReader(printed).ReadString('\n')
	url := regexp.MustCompile(`http://127\.0\.0\.1:\d+/`).FindString(line)
	response, err := http.Get(url) //nolint:gosec // It is the test's own server.
	if err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	defer response.Body.Close()
	if page, _ := io.ReadAll(response.Body); !bytes.Contains(page, []byte("<title>Raftarium</title>")) {
		t.Errorf("got %s", page)
	}
	if taken, _, stderr := raftarium(t, "serve", "--listen", response.Request.Host); taken != 2 || !strings.Contains(stderr, "in use") {
		t.Errorf("on a port in use: status %d, %s", taken, stderr)
	}
	stop()
	if <-status != 0 {
		t.Error("it did not stop cleanly")
	}
}
