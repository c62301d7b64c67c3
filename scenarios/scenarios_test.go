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
	// Unlike PlayCopied, Play binds no ID, so the founders' must come out exactly as etcd's.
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

func TestIncidentsBreakACheckAndTheirTwinsAndTheLessonsDoNot(t *testing.T) {
	want := map[string]string{}
	for name, check := range map[string]string{
		"etcd-18667": "agreement", "etcd-18667-repair": "agreement",
		"consul-8351": "replica", "consul-8351-restore": "durability",
		"consul-leave": "availability", "consul-leave-0.5": "availability",
		"etcd-14685": "agreement", "etcd-17780": "agreement", "etcd-19179": "watch", "etcd-18055": "panic", "etcd-20271": "agreement",
		"etcd-13766": "agreement", "etcd-15247": "lease", "etcd-14370": "durability", "consul-4554": "replica",
		"cloudflare-2020": "availability", "etcd-6103": "availability", "consul-9609": "catch-up",
		"consul-two-holders": "lock", "etcd-11456": "lock", "etcd-14303": "watch", "etcd-18089": "watch", "etcd-15271": "watch",
		"etcd-15220": "watch", "etcd-17529": "watch", "etcd-20221": "watch", "etcd-20221-snapshot": "watch",
		"etcd-14571": "agreement",
	} {
		want[name], want[name+".fixed"] = "broken: "+check+": ", "ok\n"
	}
	catalogue := scenarios.Catalogue()
	for _, entry := range catalogue {
		if strings.HasPrefix(entry.Path, "lessons/") {
			want[entry.Name] = "ok\n"
		}
	}
	want["drill-restore"] = "broken: durability: " // Its solution undoes a delete.
	if len(catalogue) != len(want) {
		t.Errorf("the catalogue has %d stories, and this test knows %d", len(catalogue), len(want))
	}
	for _, entry := range catalogue {
		t.Run(entry.Name, func(t *testing.T) {
			t.Parallel()
			for seed := range uint64(seeds) {
				if verdict := play(t, entry.Path, entry.Content, seed+1); want[entry.Name] == "" || !strings.HasPrefix(verdict, want[entry.Name]) {
					t.Errorf("seed %d: the checks say %q", seed+1, verdict)
				}
			}
		})
	}
}

func TestTheExamplesInTheDocsRun(t *testing.T) {
	for path, setUp := range map[string]string{"../README.md": "sim cluster etcd --version 3.6", "../docs/consul.md": "true", "../docs/consul-agents.md": "true", "../docs/consul-template.md": "true", "../docs/consul-sessions.md": "true", "../docs/etcd.md": "true", "../docs/machines.md": "true", "../docs/http.md": "true", "../docs/tls.md": "true"} {
		content, err := os.ReadFile(filepath.Clean(path))
		if err != nil {
			t.Fatal(err)
		}
		play(t, path, append([]byte("```console\n$ "+setUp+"\n```\n"), content...), 1)
	}
}
