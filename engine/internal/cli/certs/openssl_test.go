package certs_test

import (
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"raftarium/engine"
	"raftarium/engine/internal/sim"
)

var (
	// leftOut is what only cryptography gives, and the library's stack of causes.
	leftOut = regexp.MustCompile(`(?m)^(?:[0-9A-F]{16}:error:.*|` +
		` +(?:Modulus:|pub:|ED25519 Public-Key:|Exponent: .*|Signature Algorithm: .*)(?:\n +[0-9a-f:]+$)*|` +
		` +Signature Value:(?:\n +[0-9a-f:]+$)*| +X509v3 \w+ Key Identifier: \n.*)\n`)
	date = regexp.MustCompile(`\w{3} [ \d]\d \d\d:\d\d:\d\d \d{4} GMT`)
)

// inDays writes each date as the days since a start.
func inDays(text string, start time.Time) string {
	return date.ReplaceAllStringFunc(text, func(printed string) string {
		at, _ := time.Parse("Jan _2 15:04:05 2006 GMT", printed)
		return at.Sub(start).Round(24 * time.Hour).String()
	})
}

func TestOpenSSLPrintsWhatTheRealOneDoes(t *testing.T) {
	// Later series space a name's parts differently.
	version, _ := exec.CommandContext(t.Context(), "openssl", "version").Output()
	if !strings.HasPrefix(string(version), "OpenSSL 3.0.") {
		t.Skip("needs OpenSSL 3.0")
	}
	content, err := os.ReadFile("testdata/openssl.sh")
	if err != nil {
		t.Fatal(err)
	}
	run, folder := engine.New(engine.Options{}), t.TempDir()
	defer run.Close()
	for _, line := range strings.Split(strings.TrimSpace(string(content)), "\n")[1:] {
		command := exec.CommandContext(t.Context(), "bash", "--norc", "-c", line) //nolint:gosec // The script is ours.
		command.Dir = folder
		output, err := command.CombinedOutput()
		if err != nil && !errors.As(err, new(*exec.ExitError)) {
			t.Fatal(err)
		}
		result, err := run.Execute(line)
		if err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		got := inDays(result.Output, sim.Epoch)
		//nolint:forbidigo // The real program has the real clock.
		want := inDays(leftOut.ReplaceAllString(string(output), ""), time.Now())
		if status := command.ProcessState.ExitCode(); got != want || result.Status != status {
			t.Errorf("%s\ngot, with status %d:\n%s\nwant, with status %d:\n%s", line, result.Status, got, status, want)
		}
	}
}
