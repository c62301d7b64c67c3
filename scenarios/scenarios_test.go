package scenarios_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"raftarium/engine"
	"raftarium/engine/scenario"
	"raftarium/scenarios"
)

const seeds = 20

func play(t *testing.T, path string, content []byte, seed uint64) (verdict string) {
	t.Helper()
	parsed, err := scenario.Parse(path, content)
	if err != nil {
		t.Fatal(err)
	}
	run := engine.New(engine.Options{Seed: &seed})
	defer run.Close()
	result, err := parsed.Play(run)
	if err != nil {
		t.Fatalf("seed %d: %v", seed, err)
	}
	if diff := result.Diff(); diff != "" {
		t.Fatalf("seed %d:\n%s", seed, diff)
	}
	verdict, _ = run.Check()
	return verdict
}

func TestRecordingsOfRealSystemsMatchUnderEverySeed(t *testing.T) {
	recordings, err := fs.Glob(os.DirFS("."), "conformance/*/*.t")
	if err != nil || len(recordings) == 0 {
		t.Fatalf("no recordings found: %v", err)
	}
	for _, path := range recordings {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			content, err := os.ReadFile(filepath.Clean(path))
			if err != nil {
				t.Fatal(err)
			}
			for seed := range uint64(seeds) {
				play(t, path, content, seed+1)
			}
		})
	}
}

func TestIncidentsBreakACheckAndTheirTwinsDoNot(t *testing.T) {
	names := map[string]bool{}
	for _, entry := range scenarios.Catalogue() {
		names[entry.Name] = true
		for seed := range uint64(seeds) {
			verdict := play(t, entry.Path, entry.Content, seed+1)
			if fixed := strings.HasSuffix(entry.Name, ".fixed"); fixed != (verdict == "ok\n") {
				t.Errorf("%s, seed %d: the checks say %q", entry.Name, seed+1, verdict)
			}
		}
	}
	if !names["etcd-18667"] || !names["etcd-18667.fixed"] {
		t.Errorf("the catalogue has only %v", names)
	}
}
