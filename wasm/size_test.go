package main_test

import (
	"bytes"
	"os"
	"os/exec"
	"regexp"
	"testing"
)

// One call of reflect's Method, or of MethodByName with a variable, keeps every exported method of the
// program. That is a tenth of the download.
func TestTheLinkerCanDropUnusedMethods(t *testing.T) {
	build := exec.CommandContext(t.Context(), "go", "build", "-trimpath", "-ldflags=-dumpdep", "-o", os.DevNull, ".") //nolint:gosec // All are constants.
	build.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	edges, err := build.CombinedOutput()
	if err != nil || !bytes.Contains(edges, []byte("main.main")) {
		t.Fatalf("%v: %.500s", err, edges)
	}
	if culprit := regexp.MustCompile(`.*<ReflectMethod>.*`).Find(edges); culprit != nil {
		t.Errorf("methods are looked up by name: %s", culprit)
	}
}
