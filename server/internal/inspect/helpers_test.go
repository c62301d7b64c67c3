package inspect_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/server/v3/storage/wal"
	"go.etcd.io/raft/v3/raftpb"

	"raftarium/engine/trace"
	"raftarium/server/internal/inspect"
	"raftarium/server/internal/inspect/inspecttest"
	"raftarium/server/wire/inspection"
)

// incidents are recordings of real clusters, each with a truth.json.
const incidents = "../../../engine/evidence/testdata"

type failer interface {
	Helper()
	Fatal(...any)
}

func must(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, paths ...string) *inspection.Document {
	t.Helper()
	document, err := inspect.Read(t.Context(), paths, inspect.Options{})
	must(t, err)
	return document
}

func readFile(t *testing.T, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Clean(name))
	must(t, err)
	return content
}

func writeFile(t *testing.T, name string, content []byte) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(name), 0o700))
	must(t, os.WriteFile(name, content, 0o600))
	return name
}

// expect compares the printed forms.
func expect(t *testing.T, what string, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Errorf("%s: got %s, want %s", what, text, want)
	}
}

// expectProblems takes a pattern for each problem, in any order.
func expectProblems(t *testing.T, document *inspection.Document, patterns ...string) {
	t.Helper()
	problems := inspect.Problems(document)
	for _, pattern := range patterns {
		if !slices.ContainsFunc(problems, regexp.MustCompile(pattern).MatchString) {
			t.Errorf("no problem matches %q", pattern)
		}
	}
	if t.Failed() || len(problems) != len(patterns) {
		t.Errorf("the problems are:\n%s", strings.Join(problems, "\n"))
	}
}

func expectSaid(t *testing.T, document *inspection.Document, phrases ...string) {
	t.Helper()
	text := inspect.Text(document)
	for _, phrase := range phrases {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), phrase) {
			t.Errorf("the summary lacks %q:\n%s", phrase, text)
		}
	}
}

func leadersOf(document *inspection.Document) (leaders []string) {
	for _, leader := range inspect.FactsOf(document).Leaders {
		leaders = append(leaders, fmt.Sprint(leader.Term, ":", leader.Member))
	}
	return leaders
}

func eventsOf[E trace.Event](t *testing.T, document *inspection.Document) (events []E) {
	t.Helper()
	for _, raw := range document.Trace.Events {
		stamped, err := trace.Decode(raw)
		must(t, err)
		if event, isWanted := stamped.Event.(E); isWanted {
			events = append(events, event)
		}
	}
	return events
}

// everyOutput is the summary, the problems, the facts and the document.
func everyOutput(t *testing.T, document *inspection.Document) string {
	t.Helper()
	encoded, err := json.Marshal([]any{document, inspect.FactsOf(document)})
	must(t, err)
	return inspect.Text(document) + strings.Join(inspect.Problems(document), "\n") + string(encoded)
}

// history is the requests of a cluster of m1, m2 and m3, which m1 has led since term 2. The first is entry 4.
type history []*pb.InternalRaftRequest

const (
	founders  = 3
	clusterID = 0xc1
)

func puts(count int) (h history) {
	for i := range count {
		h = append(h, inspecttest.Put(fmt.Sprint("k", i), fmt.Sprint("v", i)))
	}
	return h
}

func (h history) entries() (entries []*raftpb.Entry) {
	for id := uint64(1); id <= founders; id++ {
		entries = append(entries, inspecttest.Change(id, 1, raftpb.ConfChangeAddNode, id))
	}
	for _, request := range h {
		entries = append(entries, inspecttest.Entry(uint64(len(entries)+1), 2, request))
	}
	return entries
}

// store has applied the whole history, apart from the requests at the lost places.
func (h history) store(lost ...int) *inspecttest.Store {
	store := &inspecttest.Store{Index: uint64(founders + len(h)), Members: []uint64{1, 2, 3}}
	for place, request := range h {
		if !slices.Contains(lost, place) {
			store.Apply(request)
		}
	}
	return store
}

func (h history) writeWAL(t failer, folder string, cluster, member uint64) {
	t.Helper()
	must(t, inspecttest.WriteWAL(folder, cluster, member, func(w *wal.WAL) error {
		for batch := range slices.Chunk(h.entries(), 100) {
			if err := w.Save(inspecttest.State(2, 1, batch[len(batch)-1].GetIndex()), batch); err != nil {
				return err
			}
		}
		return nil
	}))
}

// write makes a member's data folder, whose name says nothing of the member's.
func (h history) write(t failer, root string, member uint64, lost ...int) string {
	t.Helper()
	folder := filepath.Join(root, fmt.Sprint("disk", 9-member))
	h.writeWAL(t, folder, clusterID, member)
	must(t, h.store(lost...).Save(inspecttest.DatabaseIn(folder)))
	return folder
}

func gzipped(t *testing.T, content []byte) []byte {
	t.Helper()
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // The level is valid.
	_, err := writer.Write(content)
	must(t, err)
	must(t, writer.Close())
	return packed.Bytes()
}

// tarOf packs a folder's files, each under the name that rename gives it, and then more headers with no content.
func tarOf(t *testing.T, root string, rename func(string) string, more ...*tar.Header) []byte {
	t.Helper()
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	must(t, fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content := readFile(t, filepath.Join(root, name))
		must(t, archive.WriteHeader(&tar.Header{Name: rename(name), Size: int64(len(content)), Mode: 0o600}))
		_, err = archive.Write(content)
		return err
	}))
	for _, header := range more {
		must(t, archive.WriteHeader(header))
	}
	must(t, archive.Close())
	return packed.Bytes()
}

func unchanged(name string) string { return name }
