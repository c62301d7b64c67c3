package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func folderWith(t *testing.T, mode os.FileMode, files map[string]string) string {
	dir := filepath.Join(t.TempDir(), "package")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), mode); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestNoticesFollowWhatIsLinked(t *testing.T) {
	t.Chdir("../..")
	npm := folderWith(t, 0o600, map[string]string{"package.json": `{"name":"a","version":"1.0.0"}`, "LICENSE.md": "its terms", "NOTICE": "its notice"})
	var notices strings.Builder
	if err := printNotices(&notices, strings.NewReader(npm), []string{"windows/amd64"}); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"\na 1.0.0\n", "its terms", "its notice", "The Go runtime", "go.etcd.io/raft/v3", "safejs", "mousetrap"} {
		if !strings.Contains(notices.String(), want) {
			t.Errorf("%q is missing", want)
		}
	}
	if strings.Contains(notices.String(), "pgregory.net/rapid") {
		t.Error("it lists a module that only tests use")
	}
}

func TestADependencyWithNoLicenceIsRefused(t *testing.T) {
	_, err := dependencies{"a 1.0.0": folderWith(t, 0o600, map[string]string{"NOTICE": "not a licence"})}.describe("")
	if err == nil || !strings.Contains(err.Error(), "a 1.0.0 has no licence file") {
		t.Errorf("got %v", err)
	}
}

func TestArchivesIgnoreTheMachinesModesAndClock(t *testing.T) {
	for _, name := range []string{"a.tar.gz", "a.zip"} {
		var packed [][]byte
		for _, mode := range []os.FileMode{0o600, 0o755} {
			out := filepath.Join(t.TempDir(), name)
			if err := archive(folderWith(t, mode, map[string]string{"raftarium": "a", "LICENSE": "b"}), out, time.Unix(1e9, 0)); err != nil {
				t.Fatal(err)
			}
			content, _ := os.ReadFile(filepath.Clean(out))
			packed = append(packed, content)
		}
		if len(packed[0]) == 0 || !bytes.Equal(packed[0], packed[1]) {
			t.Errorf("%s differs", name)
		}
	}
}
