package inspect_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"raftarium/engine/trace"
	"raftarium/server/internal/inspect"
	"raftarium/server/wire/inspection"
)

func TestEachIncidentMatchesItsTruth(t *testing.T) {
	for _, name := range []string{"etcd-18667", "etcd-leader-killed-then-paused", "consul-leader-killed-then-leave"} {
		folder := filepath.Join(incidents, name)
		var truth struct {
			Members      []string
			Leaders      [][]any
			DivergedKeys []string `json:"diverged_keys"`
		}
		must(t, json.Unmarshal(readFile(t, filepath.Join(folder, "truth.json")), &truth))
		var leaders []string
		for _, leader := range truth.Leaders {
			leaders = append(leaders, fmt.Sprint(leader[0], ":", leader[1]))
		}
		// The data must give the same answers without the logs.
		archives, _ := filepath.Glob(filepath.Join(folder, "*.tar.gz")) // The pattern is valid.
		for _, path := range append(archives, folder) {
			t.Run(filepath.Base(path), func(t *testing.T) {
				document := read(t, path)
				facts := inspect.FactsOf(document)
				expect(t, "members", facts.Members, fmt.Sprint(truth.Members))
				expect(t, "leaders", leadersOf(document), fmt.Sprint(leaders))
				expect(t, "diverged keys", facts.DivergedKeys, fmt.Sprint(truth.DivergedKeys))
				if path == folder {
					expectProblems(t, document, `truth\.json`, `summary\.txt`)
				} else {
					expectProblems(t, document)
				}
			})
		}
	}
}

func TestTheTransactionsOf18667AreBlamedAndDrawn(t *testing.T) {
	document := read(t, filepath.Join(incidents, "etcd-18667"))
	blamed, entries := document.Data.Clusters[0].Blamed, eventsOf[trace.Entry](t, document)
	findings := slices.DeleteFunc(eventsOf[trace.Finding](t, document), func(f trace.Finding) bool { return f.Index == 0 })
	if len(blamed) != 2 || len(findings) != 2 {
		t.Fatalf("blamed %v, with the findings %v", blamed, findings)
	}
	for i, want := range []string{"transaction [k2] [m1] get k1 @10", "transaction [k4] [m2] get k1 @1000"} {
		entry := entries[findings[i].Index-1]
		read := entry.Steps[len(entry.Steps)-1].Text
		expect(t, "blame", fmt.Sprint(entry.Kind, " ", blamed[i].Keys, findings[i].Members, " ", read), want)
	}
	for _, log := range eventsOf[trace.Log](t, document) {
		expect(t, "the log of "+log.Member, []uint64{log.First, log.Last}, fmt.Sprintf("[1 %d]", len(entries)))
	}
	values := map[string][]string{}
	for _, keys := range eventsOf[trace.Keys](t, document) {
		for _, key := range keys.Keys {
			values[key.Key] = append(values[key.Key], key.Value)
		}
	}
	if k1, k2 := values["k1"], values["k2"]; len(slices.Compact(k1)) != 1 || k2[0] == k2[1] || k2[1] != k2[2] {
		t.Errorf("the key table has %q for k1 and %q for k2", k1, k2)
	}
	expectSaid(t, document, "m1 logged that it failed to apply the entry", "run --print etcd-18667")
}

// These two were recorded at the same URLs, and so have the same IDs.
func TestClustersWithTheSameIDsAreToldApartByTheirHistories(t *testing.T) {
	document := read(t, filepath.Join(incidents, "etcd-18667", "data.tar.gz"),
		filepath.Join(incidents, "etcd-leader-killed-then-paused", "data.tar.gz"),
		filepath.Join(incidents, "etcd-leader-killed-then-paused", "snapshot.db"))
	expectProblems(t, document, "2 clusters.*the same cluster ID.*share no history")
	expect(t, "diverged keys", inspect.FactsOf(document).DivergedKeys, "[k2 k4]")
	expect(t, "stores of the second", len(document.Data.Clusters[1].Stores), "4")
}

func TestASnapshotAloneNamesItsMembersAndShowsItsKeys(t *testing.T) {
	snapshot := readFile(t, filepath.Join(incidents, "etcd-leader-killed-then-paused", "snapshot.db"))
	for _, content := range [][]byte{snapshot, gzipped(t, snapshot)} {
		document, err := inspect.Read(t.Context(), []string{"-"}, inspect.Options{Stdin: bytes.NewReader(content)})
		must(t, err)
		store := document.Data.Clusters[0].Stores[0]
		expect(t, "members", inspect.FactsOf(document).Members, "[m1 m2 m3]")
		expect(t, "kind and leaders", []any{store.Kind, leadersOf(document)}, "[snapshot []]")
		if keys := eventsOf[trace.Keys](t, document); len(keys[0].Keys) == 0 || len(keys[0].Keys) != store.Database.Keys {
			t.Errorf("the table has %d keys of %d", len(keys[0].Keys), store.Database.Keys)
		}
	}
}

// Users keep what -o writes, so every release must read this file.
func TestFormat1StillOpens(t *testing.T) {
	decoder := json.NewDecoder(bytes.NewReader(readFile(t, "../../wire/inspection/testdata/format-1.json")))
	decoder.DisallowUnknownFields()
	var document inspection.Document
	must(t, decoder.Decode(&document))
	expect(t, "marks", []any{document.Raftarium, document.Format}, "[inspection 1]")
	expect(t, "facts", []any{inspect.FactsOf(&document).DivergedKeys, leadersOf(&document)}, "[[k2 k4] [2:m2]]")
	expect(t, "stores", len(eventsOf[trace.Keys](t, &document)), "3")
}
