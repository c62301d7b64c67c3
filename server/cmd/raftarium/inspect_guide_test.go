package main

import (
	"bytes"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
)

var (
	inspectBlockPattern = regexp.MustCompile("(?s)```text\n(\\$ raftarium inspect .*?)```")
	// These differ from run to run.
	varyingPattern = regexp.MustCompile(`bytes, [0-9a-f]{8}|:\d+/#inspect=\w+`)
)

func TestTheGuideToInspectPrintsWhatItShows(t *testing.T) {
	var examples []string
	for _, block := range inspectBlockPattern.FindAllStringSubmatch(readText(t, "../../../docs/inspect.md"), -1) {
		examples = append(examples, strings.Split(block[1], "$ raftarium ")[1:]...)
	}
	if len(examples) < 5 {
		t.Fatalf("the guide has %d commands", len(examples))
	}
	enterIncident(t, "etcd-18667")
	for _, example := range examples {
		command, shown, _ := strings.Cut(varyingPattern.ReplaceAllString(example, "?"), "\n")
		printed := varyingPattern.ReplaceAllString(runExample(t, strings.Fields(command)), "?")
		// A line of only an ellipsis stands for any lines.
		pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(shown), "…\n", `(.*\n)*`) + "$"
		if !regexp.MustCompile(pattern).MatchString(printed) {
			t.Errorf("%s printed:\n%s", command, printed)
		}
	}
}

func runExample(t *testing.T, args []string) string {
	t.Helper()
	if line := strings.Join(args, " "); !strings.Contains(line, " -o ") && !strings.Contains(line, " --json") {
		printed, _ := inspectAndServe(t, args...)
		return printed
	}
	var printed bytes.Buffer
	cmd := inspectWith(fstest.MapFS{"assets/inspection-1.html": {}})
	cmd.SetArgs(args[1:])
	cmd.SetOut(&printed)
	cmd.SetErr(&printed)
	if err := cmd.ExecuteContext(t.Context()); err != nil {
		t.Fatal(err)
	}
	return printed.String()
}
