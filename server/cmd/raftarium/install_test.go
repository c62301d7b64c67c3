package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"raftarium/static"
)

func TestVersion(t *testing.T) {
	version = "1.2.3"
	defer func() { version = "" }()
	_, command, _ := raftarium(t, "version")
	if _, flag, _ := raftarium(t, "--version"); flag != command || !strings.HasPrefix(command, "raftarium 1.2.3 (go") {
		t.Errorf("the command printed %q and the flag %q", command, flag)
	}
}

func TestCompletionOffersStoriesAndFiles(t *testing.T) {
	t.Chdir(filepath.Dir(writeFile(t, "")))
	if _, offers, _ := raftarium(t, "__complete", "run", ""); !strings.Contains(offers, "\nelection\n") || !strings.Contains(offers, "\na.t\n") {
		t.Errorf("got %s", offers)
	}
	if _, offers, _ := raftarium(t, "__complete", "run", "docs/"); offers != ":0\n" {
		t.Errorf("a path is not left to the shell: %q", offers)
	}
}

func TestSiteAsksBeforeReplacingAPage(t *testing.T) {
	if _, built := static.Site(); !built {
		t.Skip("the site is not built")
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "index.html"), []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	if status, _, stderr := raftarium(t, "site", dir); status != 2 || !strings.Contains(stderr, "index.html; choose another folder, or add --force") {
		t.Errorf("status %d, %s", status, stderr)
	}
	for _, args := range [][]string{{"site", "--force", dir}, {"site", dir}} {
		if status, _, stderr := raftarium(t, args...); status != 0 {
			t.Errorf("%q: status %d, %s", args, status, stderr)
		}
	}
}
