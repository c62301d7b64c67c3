//go:build unix

package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/server/v3/storage/wal"
	"go.etcd.io/raft/v3/raftpb"

	"raftarium/server/internal/inspect/inspecttest"
)

// The full size. Every key is different, which is the hard case for a comparison.
const (
	logBytes    = 1e9
	keys        = 3_600_000
	valueBytes  = 400
	walEntries  = 50_000
	divergedKey = "/registry/diverged"
	clusterID   = 0xc1
)

// writeIncident makes the logs of three members, and the data folders of two. Their databases differ in one key.
func writeIncident(folder string, share float64) error {
	first, second := filepath.Join(folder, "m1"), filepath.Join(folder, "m2")
	count := int(keys * share)
	store := &inspecttest.Store{Members: []uint64{1, 2, 3}}
	for from := 0; from < count; from += 50_000 {
		for i := from; i < min(from+50_000, count); i++ {
			store.Apply(put(i))
		}
		store.Index = uint64(count + 1)
		if err := store.Save(inspecttest.DatabaseIn(first)); err != nil {
			return err
		}
		store.Rows, store.Live = nil, nil
	}
	if err := os.CopyFS(second, os.DirFS(first)); err != nil {
		return err
	}
	last := inspecttest.Put(divergedKey, "lost on m1")
	store.Apply(last)
	var entries []*raftpb.Entry
	for i := count - int(walEntries*share); i < count; i++ {
		entries = append(entries, inspecttest.Entry(uint64(i+1), 2, put(i)))
	}
	entries = append(entries, inspecttest.Entry(store.Index, 2, last))
	return errors.Join(
		store.Save(inspecttest.DatabaseIn(second)), writeWAL(first, 1, entries), writeWAL(second, 2, entries),
		writeLog(folder, 1, share), writeLog(folder, 2, share), writeLog(folder, 3, share))
}

func put(i int) *pb.InternalRaftRequest {
	return inspecttest.Put(fmt.Sprintf("/registry/pods/team-%d/pod-%d", i%97, i), strings.Repeat("v", valueBytes))
}

func writeWAL(folder string, member uint64, entries []*raftpb.Entry) error {
	return inspecttest.WriteWAL(folder, clusterID, member, func(w *wal.WAL) (err error) {
		for batch := range slices.Chunk(entries, 5000) {
			err = errors.Join(err, w.Save(inspecttest.State(2, 1, batch[len(batch)-1].GetIndex()), batch))
		}
		return err
	})
}

// The lines are as etcd 3.7 words them. Every one tells an event, which is the hard case for a reader of logs.
const (
	publishLine = `"caller":"etcdserver/server.go:1804","msg":"published local member to cluster through raft",` +
		`"local-member-id":"%d","local-member-attributes":"{Name:m%[1]d ClientURLs:[http://127.0.0.1:2379]}",` +
		`"cluster-id":"c1"`
	roleLine    = `"logger":"raft","caller":"v3@v3.7.0/raft.go:970","msg":"%d became %s at term %d"`
	syncLine    = `"caller":"wal/wal.go:845","msg":"slow fdatasync","took":"1.%03ds","expected-duration":"1s"`
	requestLine = `"caller":"txn/util.go:93","msg":"apply request took too long","took":"1%02d.5ms",` +
		`"expected-duration":"100ms","prefix":"read-only range ","request":"key:\"/registry/pods/pod-%d\" ",` +
		`"response":"range_response_count:1 size:4096"`
	linesPerTerm = 2000
	lineBytes    = 285
)

func writeLog(folder string, member int, share float64) error {
	file, err := os.Create(filepath.Join(folder, fmt.Sprintf("m%d.log", member))) //nolint:gosec // The caller names it.
	if err != nil {
		return err
	}
	writer, start := bufio.NewWriter(file), time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for i := range int(logBytes * share / 3 / lineBytes) {
		level, fields := "warn", fmt.Sprintf(requestLine, i%100, i)
		switch term := i/linesPerTerm + 2; {
		case i == 0:
			level, fields = "info", fmt.Sprintf(publishLine, member)
		case i%linesPerTerm == 1 && term%3+1 == member:
			level, fields = "info", fmt.Sprintf(roleLine, member, "leader", term)
		case i%linesPerTerm == 1:
			level, fields = "info", fmt.Sprintf(roleLine, member, "follower", term)
		case i%50 == 0:
			fields = fmt.Sprintf(syncLine, i%1000)
		}
		stamp := start.Add(time.Duration(i) * 200 * time.Millisecond).Format("2006-01-02T15:04:05.000000Z")
		_, _ = fmt.Fprintf(writer, `{"level":%q,"ts":%q,%s}`+"\n", level, stamp, fields) // Flush reports any failure.
	}
	return errors.Join(writer.Flush(), file.Close())
}
