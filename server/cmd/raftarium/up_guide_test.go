package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	guideBlockPattern = regexp.MustCompile("(?s)```text\n\\$ (go build[^\n]*)\n(.*?)```")
	guideFixPattern   = regexp.MustCompile("```diff\n-(.*)\n\\+(.*)\n```")
)

func readText(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Clean(name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestTheGuideBreaksAndMendsItsProgram(t *testing.T) {
	guide, source := readText(t, "../../../docs/up.md"), readText(t, "../../examples/cache/main.go")
	blocks, fix := guideBlockPattern.FindAllStringSubmatch(guide, -1), guideFixPattern.FindStringSubmatch(guide)
	if len(blocks) != 2 || fix == nil || !strings.Contains(source, fix[1]) {
		t.Fatalf("the guide has %d runs, and the fix %q", len(blocks), fix)
	}
	bin := t.TempDir()
	build := exec.CommandContext(t.Context(), "go", "build", "-o", bin, ".") //nolint:gosec // The folder is the test's.
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	// The copy of the program is a module of its own, with this one's requirements.
	files := map[string]string{
		"go.mod": readText(t, "../../../go.mod"), "go.sum": readText(t, "../../../go.sum"),
		"outage.sh": readText(t, "../../examples/cache/outage.sh"),
	}
	for i, program := range []string{source, strings.Replace(source, fix[1], fix[2], 1)} {
		folder := t.TempDir()
		files["main.go"] = program
		for name, content := range files {
			if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		shell := exec.CommandContext(t.Context(), "sh", "-c", blocks[i][1]) //nolint:gosec // The line is the guide's.
		shell.Dir, shell.Env = folder, append(os.Environ(), "PATH="+bin+":"+os.Getenv("PATH"))
		if output, err := shell.CombinedOutput(); err != nil || string(output) != blocks[i][2] {
			t.Errorf("%s: %v\n%s", blocks[i][1], err, output)
		}
	}
}
