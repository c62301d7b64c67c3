package etcdctl

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"path"
	"strings"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/sim"
)

// A snapshot file is this line and then JSON. It lives only inside one run.
const snapshotHeader = "Raftarium etcd snapshot\n"

// A revision bumped by more than this could overflow.
const maxBump = 1 << 60

func defineSnapshotSave(*pflag.FlagSet) action {
	return func(in *invocation, args []string) error {
		if len(args) != 1 {
			return fail(statusBadArguments, "snapshot save expects one argument <filename>")
		}
		const notOne = "snapshot must be requested to one selected node, not multiple %v"
		if in.noEndpoints {
			return fail(statusInterrupted, notOne, in.endpoints)
		}
		etcd, err := in.connect()
		if err != nil {
			return err
		}
		if endpoints := etcd.Endpoints(); len(endpoints) != 1 {
			return fail(statusInterrupted, notOne, endpoints)
		}
		deadline := sim.Forever
		if in.timeoutGiven {
			deadline = in.deadline()
		}
		snapshot, err := etcd.Snapshot(deadline)
		if err == nil {
			err = in.Files.Write(args[0], snapshotHeader+toJSON(snapshot)+"\n")
		}
		if err != nil {
			return fail(statusInterrupted, "%w", err)
		}
		in.Printf("Snapshot saved at %s\n", args[0])
		if snapshot.Version != "" {
			in.Printf("Server version %s\n", snapshot.Version)
		}
		return nil
	}
}

func (in *invocation) readSnapshot(verb string, args []string) (snapshot client.Snapshot, text string, err error) {
	if len(args) != 1 {
		return snapshot, "", fail(statusBadArguments, "snapshot %s requires exactly one argument", verb)
	}
	content, err := in.Files.Read(args[0])
	if err != nil {
		return snapshot, "", fmt.Errorf("stat %s: %s", args[0], strings.ToLower(err.Error()))
	}
	text, ok := strings.CutPrefix(content, snapshotHeader)
	if !ok || json.Unmarshal([]byte(text), &snapshot) != nil {
		return snapshot, "", fmt.Errorf("%s was not written by `etcdctl snapshot save`", args[0])
	}
	return snapshot, text, nil
}

func defineSnapshotStatus(*pflag.FlagSet) action {
	return func(in *invocation, args []string) error {
		snapshot, text, err := in.readSnapshot("status", args)
		if err == nil {
			err = in.vetFormat()
		}
		if err != nil {
			return err
		}
		status := struct {
			Hash      uint32 `json:"hash"`
			Revision  int64  `json:"revision"`
			TotalKey  int    `json:"totalKey"`
			TotalSize int64  `json:"totalSize"`
			Version   string `json:"version"`
		}{crc32.ChecksumIEEE([]byte(text)), 0, len(mvcc.Load(snapshot.Store).Live()), snapshot.Size, snapshot.Version}
		if rows := snapshot.Store.Rows; len(rows) > 0 {
			status.Revision = rows[len(rows)-1].ModRevision
		}
		in.printReport(report{
			headings: []string{"hash", "revision", "total keys", "total size", "version"}, json: status,
			rows:   [][]string{{fmt.Sprintf("%x", status.Hash), fmt.Sprint(status.Revision), fmt.Sprint(status.TotalKey), byteSize(status.TotalSize), status.Version}},
			fields: fields("Hash", status.Hash, "Revision", status.Revision, "Keys", status.TotalKey, "Size", status.TotalSize, "Version", bare(status.Version)),
		})
		return nil
	}
}

func defineSnapshotRestore(flags *pflag.FlagSet) action {
	name := flags.String("name", "", "the member to restore")
	folder := flags.String("data-dir", "", "its data folder, which must be /data/NAME, and empty")
	cluster := flags.String("initial-cluster", "", "the founders, as NAME=PEER_URL,... (default: this member alone)")
	peerURL := flags.String("initial-advertise-peer-urls", "http://localhost:2380", "this member's peer URL")
	token := flags.String("initial-cluster-token", "etcd-cluster", "mixed into the new IDs")
	bump := flags.Int64("bump-revision", 0, "raise the revision by this much")
	markCompacted := flags.Bool("mark-compacted", false, "count all history as compacted, so that watchers start again")
	flags.Bool("skip-hash-check", false, "accepted; no hash is checked")
	return func(in *invocation, args []string) error {
		snapshot, _, err := in.readSnapshot("restore", args)
		if err != nil {
			return err
		}
		if (*bump > 0) != *markCompacted || *bump < 0 {
			return fail(statusBadArguments, "--mark-compacted required if --revision-bump > 0")
		}
		if *bump > maxBump {
			return refuse(statusBadArguments, "--bump-revision may be at most %d", int64(maxBump))
		}
		member := cmp.Or(*name, path.Base(*folder))
		dataPath := "/data/" + member + "/"
		if *name+*folder == "" || *folder != "" && path.Clean(*folder)+"/" != dataPath {
			return fail(statusBadArguments, "a member's data folder here is /data/NAME; give --name NAME or --data-dir /data/NAME")
		}
		if len(in.Files.List(dataPath)) > 0 {
			return fmt.Errorf("data-dir %q not empty or could not be read", path.Clean(dataPath))
		}
		restored := client.Restoration{Snapshot: snapshot, Founders: map[string]string{}, Token: *token}
		for founder := range strings.SplitSeq(cmp.Or(*cluster, member+"="+*peerURL), ",") {
			founderName, url, _ := strings.Cut(founder, "=")
			if _, err := parsePeerURLs(url); err != nil {
				return err
			}
			restored.Founders[founderName] = url
		}
		if restored.Founders[member] == "" {
			return fmt.Errorf("couldn't find local name %q in the initial cluster configuration", member)
		}
		if *markCompacted {
			store := mvcc.Load(mvcc.Dump{Revision: snapshot.Store.Revision + *bump, Compacted: snapshot.Store.Compacted, Rows: snapshot.Store.Rows, Leases: snapshot.Store.Leases})
			_ = store.Compact(store.Revision()) // it is above any earlier compaction
			restored.Store = store.Dump()
		}
		return in.Files.WriteAll(dataPath+client.RestorationFile, toJSON(restored))
	}
}

func defineDefrag(flags *pflag.FlagSet) action {
	list := declareCluster(flags)
	return func(in *invocation, _ []string) (failed error) {
		endpoints, err := list(in)
		for _, endpoint := range endpoints {
			start := in.Task.Now()
			etcd, err := in.dial(in.Task, []string{endpoint})
			if err == nil {
				err = etcd.Defragment(in.deadline())
			}
			if took := in.Task.Now() - start; err != nil {
				in.Errorf("Failed to defragment etcd member[%s]. took %v. (%v)\n", endpoint, took, err)
				failed = errAlreadySaid
			} else {
				in.Printf("Finished defragmenting etcd member[%s]. took %v\n", endpoint, took)
			}
		}
		return cmp.Or(err, failed)
	}
}

func defineAlarm(verb string) func(*pflag.FlagSet) action {
	act := func(in *invocation, args []string) error {
		if len(args) != 0 {
			return fail(statusBadArguments, "alarm %s command accepts no arguments", verb)
		}
		etcd, err := in.connect()
		if err != nil {
			return err
		}
		list, err := etcd.Alarms(in.deadline())
		if verb == "disarm" {
			list.Header = client.Header{}
		}
		simple, asFields := "", in.headerFields(list.Header)
		for _, alarm := range list.Alarms {
			if verb == "disarm" && err == nil {
				_, err = etcd.Disarm(in.deadline(), alarm)
			}
			simple, asFields = simple+alarm.String()+"\n", asFields+fields("MemberID", in.id(alarm.MemberID), "AlarmType", alarm.Type)+"\n"
		}
		if err != nil {
			return err
		}
		return in.printAs(simple, list, asFields)
	}
	return func(*pflag.FlagSet) action { return act }
}
