package inspect_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"go.etcd.io/etcd/server/v3/storage/wal"
	"go.etcd.io/etcd/server/v3/storage/wal/walpb"
	"go.etcd.io/raft/v3/raftpb"

	"raftarium/engine/trace"
	"raftarium/server/internal/inspect/inspecttest"
)

func walFilesIn(t *testing.T, folder string) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(folder, "member", "wal", "*.wal"))
	must(t, err)
	return files
}

func entriesOf(term uint64, from, to uint64) (entries []*raftpb.Entry) {
	for index := from; index <= to; index++ {
		entries = append(entries, inspecttest.Entry(index, term, inspecttest.Put(fmt.Sprint("term", term), "v")))
	}
	return entries
}

func TestLaterEntriesReplaceEarlierOnesAndASnapshotLeavesAGap(t *testing.T) {
	root, state := t.TempDir(), inspecttest.State
	must(t, inspecttest.WriteWAL(filepath.Join(root, "a"), clusterID, 1, func(w *wal.WAL) error {
		return errors.Join(
			w.Save(state(2, 1, 4), append(history{}.entries(), entriesOf(2, 4, 9)...)),
			w.Save(state(3, 2, 5), entriesOf(3, 5, 6)))
	}))
	must(t, inspecttest.WriteWAL(filepath.Join(root, "b"), clusterID, 2, func(w *wal.WAL) error {
		return errors.Join(
			w.Save(state(2, 1, 4), append(history{}.entries(), entriesOf(2, 4, 9)...)),
			w.SaveSnapshot(&walpb.Snapshot{Index: new(uint64(20)), Term: new(uint64(4)), ConfState: &raftpb.ConfState{}}),
			w.Save(state(4, 0, 21), entriesOf(4, 21, 22)))
	}))
	document := read(t, root)
	var logs, labels []string
	for _, log := range eventsOf[trace.Log](t, document) {
		logs = append(logs, fmt.Sprint(log.Member, " ", log.First, log.Last, log.Terms))
	}
	for _, entry := range eventsOf[trace.Entry](t, document)[founders:] {
		labels = append(labels, fmt.Sprint(entry.Index, ":", entry.Label))
	}
	expect(t, "logs", logs, "[m1 1 6 [{1 1} {4 2} {5 3}] m2 21 22 [{21 4}]]")
	expect(t, "entries", labels, "[4:put term2 5:put term3 6:put term3 21:put term4 22:put term4]")
	expect(t, "fork", document.Data.Clusters[0].Fork, "0")
	expect(t, "leaders", leadersOf(document), "[2:m1]")
	expectSaid(t, document, "Terms 3 and 4 had a leader, but these WALs hold too few votes", "There is no data folder of m3.")
}

func TestAMajorityIsCountedAmongTheVotersOfItsTime(t *testing.T) {
	root, add := t.TempDir(), raftpb.ConfChangeAddNode
	must(t, inspecttest.WriteWAL(root, clusterID, 1, func(w *wal.WAL) error {
		return errors.Join(
			w.Save(inspecttest.State(2, 1, 4), []*raftpb.Entry{
				inspecttest.Change(1, 1, add, 1), inspecttest.Entry(2, 2, nil),
				inspecttest.Change(3, 2, add, 2), inspecttest.Change(4, 2, add, 3),
			}),
			w.Save(inspecttest.State(3, 1, 5), entriesOf(3, 5, 5)))
	}))
	expect(t, "leaders", leadersOf(read(t, root)), "[2:m1]")
}

func TestVotesProveALeaderAfterTheFirstFilesArePurged(t *testing.T) {
	root := t.TempDir()
	for member := range uint64(2) {
		must(t, os.Remove(walFilesIn(t, puts(4000).write(t, root, member+1))[0]))
	}
	document := read(t, root)
	expectProblems(t, document)
	expect(t, "leaders", leadersOf(document), "[2:m1]")
}

func TestADamagedWALIsReadUpToTheDamage(t *testing.T) {
	for name, test := range map[string]struct {
		damage  func(content []byte, at int) []byte
		problem string
	}{
		"cut short":   {func(c []byte, at int) []byte { return c[:at] }, "torn"},
		"blank tail":  {func(c []byte, at int) []byte { clear(c[at:]); return c }, "torn|corrupt"},
		"flipped bit": {func(c []byte, at int) []byte { c[at] ^= 1; return c }, "corrupt.*checksum"},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			puts(90).write(t, root, 2)
			file := walFilesIn(t, puts(90).write(t, root, 1))[0]
			content := readFile(t, file)
			writeFile(t, file, test.damage(content, bytes.Index(content, []byte("k50"))))
			document := read(t, root)
			expectProblems(t, document, `\.wal: the WAL is (`+test.problem+`).* up to there, which is entry 53\.$`)
			cluster := document.Data.Clusters[0]
			expect(t, "the rest", []any{cluster.Stores[0].WAL.Last, cluster.Stores[1].WAL.Last, cluster.Verdict}, "[53 93 agree]")
		})
	}
}

func TestAMissingFileOfAWALIsNoticed(t *testing.T) {
	folder := puts(6000).write(t, t.TempDir(), 1)
	must(t, os.Remove(walFilesIn(t, folder)[1]))
	document := read(t, folder)
	expectProblems(t, document, `02-.*\.wal: a part of the WAL is missing before this file`)
	expect(t, "last entry", document.Data.Clusters[0].Stores[0].WAL.Last, "6003")
}

func TestLooseWALFilesAreMatchedByTheirIDs(t *testing.T) {
	root, loose := t.TempDir(), t.TempDir()
	for member, name := range map[uint64]string{1: "m2.wal", 2: "m1"} {
		writeFile(t, filepath.Join(loose, name), readFile(t, walFilesIn(t, puts(int(member)).write(t, root, member))[0]))
	}
	writeFile(t, filepath.Join(loose, "notes.wal"), []byte("Not a WAL at all.\n"))
	document := read(t, loose)
	stores := document.Data.Clusters[0].Stores
	expect(t, "stores", []any{stores[0].Name, stores[0].WAL.Last, stores[1].Name, stores[1].WAL.Last}, "[m1 4 m2 5]")
	expectProblems(t, document, `notes\.wal: it does not start as a file of etcd's WAL does`)
}
