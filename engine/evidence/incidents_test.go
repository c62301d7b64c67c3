package evidence

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// incidents are recordings of real clusters in testdata, each with what is known to have happened in its truth.json.
var incidents = []string{"etcd-leader-killed-then-paused", "etcd-18667", "consul-leader-killed-then-leave"}

// operations are recordings of handovers, pauses, lost quorums, learners, snapshots, alarms and restarts.
var operations = []string{
	"etcd-3.4-operations", "etcd-console-operations", "consul-json-and-text", "etcd-3.4-zap",
	"etcd-member-replaced", "consul-five-servers",
}

type file struct{ name, content string }

func load(t testing.TB, folder string) (files []file) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join("testdata", folder, "*.log*"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no logs in %s: %v", folder, err)
	}
	for _, path := range paths {
		content, err := os.ReadFile(path) //nolint:gosec // The path is the test's own.
		if err != nil {
			t.Fatal(err)
		}
		if strings.HasSuffix(path, ".gz") {
			unzipped, err := gzip.NewReader(bytes.NewReader(content))
			if err != nil {
				t.Fatal(err)
			}
			if content, err = io.ReadAll(unzipped); err != nil {
				t.Fatal(err)
			}
		}
		files = append(files, file{strings.TrimSuffix(filepath.Base(path), ".gz"), string(content)})
	}
	return files
}

func read(files ...file) *Report { return readWith(Options{}, files...) }

func readWith(options Options, files ...file) *Report {
	reader := NewReader(options)
	for _, f := range files {
		reader.Read(f.name, strings.NewReader(f.content))
	}
	return reader.Report()
}

// outline is a cluster's members and leaders, as truth.json gives them.
func outline(c Cluster) string {
	var members []string
	var leaders [][]any
	for _, m := range c.Members {
		members = append(members, m.Name)
	}
	for _, l := range c.Leaders {
		leaders = append(leaders, []any{l.Term, l.Leader})
	}
	return fmt.Sprint(members, leaders)
}

func truthOf(t testing.TB, incident string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", incident, "truth.json")) //nolint:gosec // The path is the test's own.
	if err != nil {
		t.Fatal(err)
	}
	var truth struct {
		Members []string
		Leaders [][]any
	}
	if err := json.Unmarshal(content, &truth); err != nil {
		t.Fatal(err)
	}
	return fmt.Sprint(truth.Members, truth.Leaders)
}

func onlyCluster(t testing.TB, report *Report) Cluster {
	t.Helper()
	if len(report.Clusters) != 1 {
		t.Fatalf("there are %d clusters, want 1:\n%s", len(report.Clusters), summaryOf(report))
	}
	return report.Clusters[0]
}

func summaryOf(report *Report) string {
	var text strings.Builder
	for _, sentence := range report.Summary {
		text.WriteString(sentence.Text + optional(" [%s]", sentence.Story) + "\n")
	}
	return text.String()
}

func TestIncidentsMatchTheirTruth(t *testing.T) {
	for _, incident := range incidents {
		t.Run(incident, func(t *testing.T) {
			report := read(load(t, incident)...)
			c := onlyCluster(t, report)
			if got, want := outline(c), truthOf(t, incident); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
			if report.Lines.NotUnderstood != 0 || len(report.Problems) != 0 || len(c.Clocks) != 0 {
				t.Errorf("a whole log of one machine has complaints:\n%s", summaryOf(report))
			}
			if slices.ContainsFunc(report.Events, func(e Event) bool { return e.Kind == Crashed }) {
				t.Error("a kill, which logs nothing, is shown as a crash")
			}
		})
	}
}
