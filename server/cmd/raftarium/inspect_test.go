package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"raftarium/server/wire/inspection"
)

const incidents = "../../../engine/evidence/testdata"

// enterIncident works in a copy of one.
func enterIncident(t *testing.T, name string) {
	t.Helper()
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS(filepath.Join(incidents, name))); err != nil {
		t.Fatal(err)
	}
	t.Chdir(folder)
}

func TestInspectRefusesWhatItCannotDo(t *testing.T) {
	enterIncident(t, "etcd-18667")
	truth := readText(t, "truth.json")
	if err := os.Symlink("m1.log", "link.json"); err != nil {
		t.Fatal(err)
	}
	for args, cause := range map[string]string{
		"":                                "inspect needs a path",
		"m1.log m4.log":                   "m4.log: no such file",
		"truth.json --json":               "no input is a log",
		"m1.log -o out.svg":               "must end in .json or .html",
		"m1.log -o none/out.json":         "there is no folder none",
		"m1.log truth.json -o truth.json": "truth.json was not written: it is one of the inputs",
		". -o truth.json":                 "it is one of the inputs",
		"m1.log -o link.json":             "it is one of the inputs",
	} {
		status, stdout, stderr := raftarium(t, strings.Fields("inspect "+args)...)
		if status != statusUnusable || stdout != "" || !strings.Contains(stderr, cause) {
			t.Errorf("%s: status %d\n%s%s", args, status, stdout, stderr)
		}
	}
	if readText(t, "truth.json") != truth {
		t.Error("an input was overwritten")
	}
}

func TestInspectPrintsFactsAndWritesFiles(t *testing.T) {
	enterIncident(t, "etcd-18667")
	site := fstest.MapFS{"assets/inspection-1.html": {Data: []byte("<title>@@TITLE@@</title>@@RECORDING@@")}}
	for _, out := range []string{"out.json", "out.html"} {
		var stdout, stderr bytes.Buffer
		cmd := inspectWith(site)
		cmd.SetArgs([]string{"-", "m2.log", "m3.log", "data.tar.gz", "--json", "-o", out})
		cmd.SetIn(strings.NewReader(readText(t, "m1.log")))
		cmd.SetOut(&stdout)
		cmd.SetErr(&stderr)
		var facts struct {
			Members      json.RawMessage `json:"members"`
			Leaders      json.RawMessage `json:"leaders"`
			DivergedKeys json.RawMessage `json:"diverged_keys"`
		}
		if err := cmd.ExecuteContext(t.Context()); err != nil || json.Unmarshal(stdout.Bytes(), &facts) != nil {
			t.Fatalf("%v\n%s%s", err, &stdout, &stderr)
		}
		const want = `{"members":["m1","m2","m3"],"leaders":[{"term":2,"member":"m2"}],"diverged_keys":["k2","k4"]}`
		if got, _ := json.Marshal(facts); string(got) != want || !strings.Contains(stderr.String(), "but no values") {
			t.Errorf("%s\n%s", got, &stderr)
		}
	}
	if trace := readText(t, "out.json"); !strings.HasPrefix(trace, `{"raftarium":"inspection","format":1,`) {
		t.Errorf("%.100s", trace)
	}
	if page := readText(t, "out.html"); !strings.HasPrefix(page, "<title>An inspection</title>H4sI") {
		t.Errorf("%.100s", page)
	}
}

// inspectAndServe returns what the command has printed once it serves, and the page's URL.
func inspectAndServe(t *testing.T, args ...string) (summary, url string) {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	printed, output := io.Pipe()
	status := make(chan int, 1)
	go func() {
		status <- execute(ctx, args, output, output)
		_ = output.Close()
	}()
	t.Cleanup(func() {
		stop()
		if <-status != 0 {
			t.Errorf("%q did not stop cleanly:\n%s", args, summary)
		}
	})
	for lines := bufio.NewScanner(printed); !strings.Contains(summary, "Ctrl-C") && lines.Scan(); {
		summary += lines.Text() + "\n"
	}
	return summary, regexp.MustCompile(`http://127\.0\.0\.1:\d+/#inspect=\w+`).FindString(summary)
}

func TestInspectServesTheDocumentBehindItsToken(t *testing.T) {
	_, url := inspectAndServe(t, "inspect", filepath.Join(incidents, "etcd-18667"))
	address, token, _ := strings.Cut(url, "/#inspect=")
	for given, want := range map[string]int{token: http.StatusOK, "guess": http.StatusForbidden} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address+inspection.Path, nil)
		if err != nil {
			t.Fatal(err)
		}
		request.Header.Set("Authorization", "Bearer "+given)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		isDocument := bytes.HasPrefix(body, []byte(`{"raftarium":"inspection"`))
		if response.StatusCode != want || isDocument != (want == http.StatusOK) {
			t.Errorf("with the token %s: %.100s", given, body)
		}
	}
}
