package etcdctl

import (
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/files"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/sim"
)

// This file is the commands that open a member's database, which no member may be running on.

// lockRetry is how often bbolt tries for the lock on a file.
const lockRetry = 50 * time.Millisecond

// lockedDatabase is a database that a member can have open.
type lockedDatabase interface {
	InUse() bool
	// Defragment shrinks the file to what is in use.
	Defragment()
}

func declareLockTimeout(flags *pflag.FlagSet) *time.Duration {
	return flags.Duration("timeout", 10*time.Second, "how long to wait for a member to let go of the database")
}

// openDatabase waits until no member has a database open. It returns nil for a file that no member has run on.
// Before 3.7 there is no timeout, and only a defragmentation says that it waits.
func (in *invocation) openDatabase(name string, timeout time.Duration, saysSo bool) (lockedDatabase, error) {
	info, err := in.Files.Stat(name)
	if err != nil {
		return nil, files.GoError("stat", name, err)
	}
	database, isMembers := info.Attachment.(lockedDatabase)
	if !isMembers {
		return nil, nil
	}
	if !in.release.givesUpOnLockers || timeout <= 0 {
		timeout = sim.Forever
	}
	for waited := time.Duration(0); database.InUse(); waited += lockRetry {
		if waited >= timeout {
			in.Errorf("panic: failed to open database\n")
			in.Hint("A running member has %s open. Stop it first, or ask it with etcdctl.", name)
			return nil, failure{statusPanic, errAlreadySaid}
		}
		if waited == time.Second && saysSo && !in.release.givesUpOnLockers {
			const format = "waiting for etcd to close and release its lock on %q. To defrag a running etcd instance, %s.\n"
			in.Errorf(format, name, in.release.adviceOnLocker())
		}
		in.Task.Sleep(lockRetry)
	}
	return database, nil
}

func defineOfflineDefrag(flags *pflag.FlagSet) action {
	dataDir := flags.String("data-dir", "", "the data folder of a member that is down")
	timeout := declareLockTimeout(flags)
	return func(in *invocation, _ []string) error {
		if !flags.Lookup("data-dir").Changed {
			return fail(statusError, `required flag(s) "data-dir" not set`)
		}
		err := in.defragmentFolder(*dataDir, *timeout)
		if err != nil {
			//nolint:staticcheck // The text is etcd's.
			err = fmt.Errorf("Failed to defragment etcd data[%s] (%w)", *dataDir, err)
		}
		return err
	}
}

func (in *invocation) defragmentFolder(dataDir string, timeout time.Duration) error {
	name := path.Join(dataDir, client.DatabaseFile)
	database, err := in.openDatabase(name, timeout, true)
	if database != nil {
		database.Defragment()
	} else if err == nil {
		// What a restore has written has no free space, so it only has to be readable.
		_, err = in.readBackup("open", name)
	}
	return err
}

func defineOfflineHashKV(flags *pflag.FlagSet) action {
	revision := flags.Int64("rev", 0, "hash the history up to this revision")
	timeout := declareLockTimeout(flags)
	return func(in *invocation, args []string) error {
		if len(args) != 1 {
			return fail(statusError, "accepts 1 arg(s), received %d", len(args))
		}
		if err := in.vetFormat(); err != nil {
			return err
		}
		if _, err := in.openDatabase(args[0], *timeout, false); err != nil {
			return err
		}
		backup, err := in.readBackup("stat", args[0])
		if err != nil {
			return err
		}
		in.Spend(int(backup.Size))
		hash, err := mvcc.Load(backup.Store).Hash(*revision)
		if err != nil {
			// The store's own error has no prefix from the server.
			return errors.New(strings.TrimPrefix(err.Error(), "etcdserver: "))
		}
		in.printReport(report{
			headings: []string{"hash", "hash revision", "compact revision"},
			rows:     [][]string{{fmt.Sprint(hash.Sum), fmt.Sprint(hash.Revision), fmt.Sprint(hash.Compacted)}},
			fields:   fields("Hash", hash.Sum, "Hash revision", hash.Revision, "Compact revision", hash.Compacted),
			json: struct {
				Hash            uint32 `json:"hash"`
				HashRevision    int64  `json:"hashRevision"`
				CompactRevision int64  `json:"compactRevision"`
			}{hash.Sum, hash.Revision, hash.Compacted},
		})
		return nil
	}
}
