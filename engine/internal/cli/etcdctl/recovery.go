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
	"raftarium/engine/internal/files"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/sim"
)

const saveUsage = "snapshot save expects one argument <filename>"

func defineSnapshotSave(*pflag.FlagSet) action {
	return func(in *invocation, args []string) error {
		if len(args) != 1 {
			return fail(statusBadArguments, saveUsage)
		}
		const notOne = "snapshot must be requested to one selected node, not multiple %v"
		if in.noEndpoints {
			return fail(statusInterrupted, notOne, in.endpoints)
		}
		etcd, err := in.connect()
		if err != nil {
			return withLoginStatus(statusInterrupted, err)
		}
		if endpoints := etcd.Endpoints(); len(endpoints) != 1 {
			return fail(statusInterrupted, notOne, endpoints)
		}
		if folder := path.Dir(args[0]); !in.Files.IsDirectory(folder) {
			_, err := in.Files.Stat(folder)
			part := args[0] + ".part"
			return fail(statusInterrupted, "could not open %s (%w)", part, files.GoError("open", part, cmp.Or(err, files.ErrNotDirectory)))
		}
		deadline := sim.Forever
		if in.timeoutGiven {
			deadline = in.deadline()
		}
		snapshot, err := etcd.Snapshot(deadline)
		if err == nil {
			err = in.Files.Write(args[0], client.SnapshotHeader+toJSON(snapshot)+"\n")
		}
		if err != nil {
			return fail(statusInterrupted, "%w", err)
		}
		in.Printf("Snapshot saved at %s\n", args[0])
		if snapshot.Version != "" && in.release.knowsStorage {
			in.Printf("Server version %s\n", snapshot.Version)
		}
		return nil
	}
}

// backup is a file that holds a store.
type backup struct {
	client.Snapshot
	// hasHash is false for a database that was copied from a data folder.
	hasHash bool
}

// readBackup reads a file of `snapshot save`, or a member's database. Operation names the call that finds it missing.
func (in *invocation) readBackup(operation, name string) (found backup, err error) {
	content, err := in.ReadFile(name)
	if err != nil {
		return found, files.GoError(operation, name, err)
	}
	info, _ := in.Files.Stat(name) // It has just been read.
	text, isSaved := strings.CutPrefix(content, client.SnapshotHeader)
	isReadable := false
	if database, isDatabase := info.Attachment.(client.Database); isDatabase {
		found.Snapshot, isReadable = database.Snapshot()
	} else {
		isReadable = json.Unmarshal([]byte(text), &found.Snapshot) == nil && found.Store.Revision > 0
	}
	if !isReadable {
		return found, fmt.Errorf("%s was not written by `etcdctl snapshot save`", name)
	}
	found.hasHash = isSaved
	return found, nil
}

func defineSnapshotStatus(*pflag.FlagSet) action {
	return func(in *invocation, args []string) error {
		if len(args) != 1 {
			return fail(statusBadArguments, "snapshot status requires exactly one argument")
		}
		snapshot, err := in.readBackup("stat", args[0])
		if err == nil {
			err = in.vetFormat()
		}
		if err != nil {
			return err
		}
		in.printReport(in.describeBackup(snapshot.Snapshot))
		return nil
	}
}

func (in *invocation) describeBackup(snapshot client.Snapshot) report {
	status := struct {
		Hash      uint32  `json:"hash"`
		Revision  int64   `json:"revision"`
		TotalKey  int     `json:"totalKey"`
		TotalSize int64   `json:"totalSize"`
		Version   *string `json:"version,omitempty"`
	}{Hash: crc32.ChecksumIEEE([]byte(toJSON(snapshot) + "\n")), TotalSize: snapshot.Size}
	store := snapshot.Store
	if len(store.Rows) > 0 {
		status.Revision = store.Rows[len(store.Rows)-1].ModRevision
	}
	if in.release.knowsStorage {
		status.TotalKey, status.Version = len(mvcc.Load(store).Live()), &snapshot.Version
	} else {
		// The real count also has a few rows about the members and the database itself.
		status.TotalKey = len(store.Rows) + len(store.Leases) + len(snapshot.Auth.Users) + len(snapshot.Auth.Roles)
	}
	out := report{
		headings: []string{"hash", "revision", "total keys", "total size", "version"}, json: status,
		rows: [][]string{{
			fmt.Sprintf("%x", status.Hash), fmt.Sprint(status.Revision), fmt.Sprint(status.TotalKey),
			byteSize(status.TotalSize), snapshot.Version,
		}},
		fields: fields("Hash", status.Hash, "Revision", status.Revision, "Keys", status.TotalKey, "Size", status.TotalSize) +
			fieldsIf(in.release.knowsStorage, "Version", bare(snapshot.Version)),
	}
	if !in.release.knowsStorage {
		out.without("version")
	}
	return out
}

func defineDefrag(flags *pflag.FlagSet) action {
	list := declareCluster(flags)
	dataDir := flags.String("data-dir", "", "before 3.6: work on the data folder of a member that is down")
	flags.Lookup("data-dir").Hidden = true
	return func(in *invocation, _ []string) (failed error) {
		if *dataDir != "" {
			return in.defragmentAsEtcdctl(*dataDir)
		}
		endpoints, err := list(in)
		for _, endpoint := range endpoints {
			start := in.Task.Now()
			etcd, err := in.dial(in.Task, []string{endpoint})
			if isLoginError(err) {
				return err
			}
			if err == nil {
				err = etcd.Defragment(in.deadline())
			}
			var took, stop string
			if in.release.timesDefrag {
				took, stop = fmt.Sprint(". took ", in.Task.Now()-start), "."
			}
			if err != nil {
				in.Errorf("Failed to defragment etcd member[%s]%s%s (%v)\n", endpoint, took, stop, err)
				in.hintDenied(err)
				failed = errAlreadySaid
			} else {
				in.Printf("Finished defragmenting etcd member[%s]%s\n", endpoint, took)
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
			simple, asFields = simple+in.release.alarmLine(alarm)+"\n", asFields+fields("MemberID", in.id(alarm.MemberID), "AlarmType", alarm.Type)+"\n"
		}
		if err != nil {
			return err
		}
		return in.printAs(simple, list, asFields)
	}
	return func(*pflag.FlagSet) action { return act }
}
