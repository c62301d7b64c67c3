package main

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
)

// inFolder moves the test to a new folder that holds these files.
func inFolder(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, content := range files {
		if err := os.WriteFile(name, []byte(strings.ReplaceAll(content, "'''", "```")), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func contentOf(name string) string {
	content, _ := os.ReadFile(filepath.Clean(name))
	return string(content)
}

func export(site fstest.MapFS, args string) (stderr string, err error) {
	var errs bytes.Buffer
	cmd := exportFrom(site)
	cmd.SilenceUsage, cmd.SilenceErrors = true, true
	cmd.SetArgs(strings.Fields(args))
	cmd.SetErr(&errs)
	err = cmd.Execute()
	return errs.String(), err
}

func TestExportWritesWhatTheEndingAsksFor(t *testing.T) {
	inFolder(t, map[string]string{"a.t": "$ echo a\nb\n"})
	for _, test := range []struct{ args, out, content, stderr string }{
		{"etcd-18667", "a.svg", `^<svg .*\n<title>One transaction, two answers: Raft logs · Step 6 of 6`, `^$`},
		{"etcd-18667 --view topology --step 0", "a.svg", `Topology · Introduction`, `^$`},
		{"./a.t", "a.JSON", `^\{"format":1,"story":\{"name":"a.t","title":"a.t","path":"a.t"`, `^./a.t:1: warning: .*\n- b\n\+ a\n$`},
	} {
		stderr, err := export(nil, test.args+" -o "+test.out)
		if err != nil || !regexp.MustCompile(test.content).MatchString(contentOf(test.out)) || !regexp.MustCompile(test.stderr).MatchString(stderr) {
			t.Errorf("%s: %v, %s\n%.300s", test.args, err, stderr, contentOf(test.out))
		}
	}
}

func TestAFailedExportSaysWhyAndTouchesNothing(t *testing.T) {
	files := map[string]string{"old.svg": "old", "old.html": "old", "self.json": "echo\n", "bad.t": "$ echo (\n"}
	inFolder(t, files)
	for args, want := range map[string]string{
		"-o old.svg":                     "needs one scenario",
		"election":                       "needs -o OUT",
		"election -o a.png":              "must end in .svg, .html or .json",
		"election -o old.svg --view x":   "there are logs, topology and messages",
		"etcd-18667 -o old.svg --step 7": "its steps are 0 (the introduction) to 6",
		"election -o a.json --view logs": "--view is only for .svg",
		"election -o old.html --step 1":  "--step is only for .svg",
		"election -o old.html":           "make build",
		"election -o missing/a.svg":      "missing/a.svg was not written: missing: ",
		"self.json -o ./self.json":       "is the scenario itself",
		"bad.t -o old.svg":               "bad.t:1: syntax error",
		"nothing -o old.svg":             "neither a file nor a name",
	} {
		if _, err := export(nil, args); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", args, err, want)
		}
	}
	left, _ := os.ReadDir(".")
	for _, file := range left {
		if want, known := files[file.Name()]; !known || contentOf(file.Name()) != want {
			t.Errorf("%s was written", file.Name())
		}
	}
}

func TestTheOfflinePageHoldsTheRecordingAndTheEngine(t *testing.T) {
	inFolder(t, map[string]string{"a.md": "# </title> @@ENGINE@@\n'''sh\necho\n'''\n"})
	site := fstest.MapFS{
		"assets/offline-1.html": {Data: []byte("@@TITLE@@\n@@RECORDING@@\n@@ENGINE@@")},
		"assets/engine-2.wasm":  {Data: []byte("wasm")},
	}
	for _, out := range []string{"a.html", "a.json"} {
		if _, err := export(site, "a.md -o "+out); err != nil {
			t.Fatal(err)
		}
	}
	parts := strings.Split(contentOf("a.html"), "\n")
	if parts[0] != "&lt;/title&gt; @@ENGINE@@" {
		t.Errorf("the title is %s", parts[0])
	}
	for i, want := range []string{contentOf("a.json"), "wasm"} {
		zip, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(parts[i+1])))
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := io.ReadAll(zip); string(got) != want {
			t.Errorf("got %.100s, want %.100s", got, want)
		}
	}
}
