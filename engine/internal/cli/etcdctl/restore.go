package etcdctl

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/files"
	"raftarium/engine/internal/mvcc"
)

// A revision bumped by more than this could overflow.
const maxBump = 1 << 60

const (
	defaultName    = "default"
	defaultPeerURL = "http://localhost:2380"
)

// restoreFlags are those of `snapshot restore`.
type restoreFlags struct {
	name, dataDir, walDir, cluster, peerURLs, token string
	bump                                            int64
	markCompacted, skipHashCheck                    bool
}

func defineSnapshotRestore(flags *pflag.FlagSet) action {
	var f restoreFlags
	flags.StringVar(&f.name, "name", "", "the member to restore (default \"default\")")
	flags.StringVar(&f.dataDir, "data-dir", "", "its data folder, which must be new or empty (default NAME.etcd)")
	flags.StringVar(&f.walDir, "wal-dir", "", "a folder for its log, if not in the data folder")
	flags.StringVar(&f.cluster, "initial-cluster", "", "the founders, as NAME=PEER_URL,...")
	flags.StringVar(&f.peerURLs, "initial-advertise-peer-urls", "", "this member's peer URLs (default "+defaultPeerURL+")")
	flags.StringVar(&f.token, "initial-cluster-token", "etcd-cluster", "mixed into the new IDs")
	flags.Int64Var(&f.bump, "bump-revision", 0, "raise the revision by this much")
	flags.BoolVar(&f.markCompacted, "mark-compacted", false, "count all history as compacted, so that watchers start again")
	flags.BoolVar(&f.skipHashCheck, "skip-hash-check", false, "accept a database that was copied from a data folder")
	flags.Uint64("initial-memory-map-size", 0, "accepted; no file is mapped")
	return func(in *invocation, args []string) error {
		if len(args) != 1 {
			return fail(statusBadArguments, "snapshot restore requires exactly one argument")
		}
		if (f.bump > 0) != f.markCompacted || f.bump < 0 {
			return fail(statusBadArguments, "--mark-compacted required if --revision-bump > 0")
		}
		if f.bump > maxBump {
			return refuse(statusBadArguments, "--bump-revision may be at most %d", int64(maxBump))
		}
		f.fillIn(in)
		return f.restore(in, args[0])
	}
}

// fillIn gives the flags their defaults. The members that `sim` starts have none of etcd's defaults, so for one
// of those it is enough to name it or its folder.
func (f *restoreFlags) fillIn(in *invocation) {
	named, isInData := strings.CutPrefix(in.Files.Absolute(f.dataDir), "/data/")
	if f.dataDir == "" {
		named, isInData = f.name, len(in.Files.List("/data/"+f.name)) == 0
	}
	if isInData && cmp.Or(f.name, named) == named && in.isSimulated(named) {
		f.name = named
		f.dataDir = cmp.Or(f.dataDir, "/data/"+named)
		f.cluster = cmp.Or(f.cluster, named+"="+cmp.Or(f.peerURLs, defaultPeerURL))
		list, _ := client.ParseInitialCluster(f.cluster) // restore reports the error.
		f.peerURLs = cmp.Or(f.peerURLs, list[named].String())
	}
	f.name = cmp.Or(f.name, defaultName)
	f.dataDir = cmp.Or(f.dataDir, f.name+".etcd")
	f.cluster = cmp.Or(f.cluster, defaultName+"="+defaultPeerURL)
	f.peerURLs = cmp.Or(f.peerURLs, defaultPeerURL)
}

func (f *restoreFlags) restore(in *invocation, file string) error {
	advertised, badURLs := client.ParseURLs(f.peerURLs)
	founders, badList := client.ParseInitialCluster(f.cluster)
	if err := cmp.Or(badURLs, badList); err != nil {
		return err
	}
	if err := founders.VerifyBootstrap(f.name, advertised, in.Machine().Network); err != nil {
		return err
	}
	if in.Files.Exists(f.dataDir) && !in.release.restoresIntoEmpty {
		return fmt.Errorf("data-dir %q exists", f.dataDir)
	}
	if in.Files.Exists(f.dataDir) && (!in.Files.IsDirectory(f.dataDir) || len(in.Files.List(f.dataDir)) > 0) {
		return fmt.Errorf("data-dir %q not empty or could not be read", path.Clean(f.dataDir))
	}
	if in.Files.Exists(f.walDir) {
		return fmt.Errorf("wal-dir %q exists", f.walDir)
	}
	backup, err := in.readBackup("open", file)
	if err != nil {
		return err
	}
	if !backup.hasHash && !f.skipHashCheck {
		// The real program has copied the database by now, so a second try finds the folder not empty.
		err := in.Files.WriteAll(path.Join(f.dataDir, client.DatabaseFile), "")
		return cmp.Or(err, errors.New("snapshot missing hash but --skip-hash-check=false"))
	}
	restored := client.Restoration{Snapshot: backup.Snapshot, Name: f.name, Founders: founders, Token: f.token}
	if f.markCompacted {
		restored.Store.Revision += f.bump
		store := mvcc.Load(restored.Store)
		_ = store.Compact(store.Revision()) // It is above any earlier compaction.
		restored.Store = store.Dump()
	}
	return f.write(in.Files, restored)
}

// write fills the data folder. Its log starts after one entry for each founder, in term 1.
func (f *restoreFlags) write(disk files.FS, restored client.Restoration) error {
	database := path.Join(f.dataDir, client.DatabaseFile)
	marker := path.Join(path.Dir(database), fmt.Sprintf("%016x-%016x.snap", 1, len(restored.Founders)))
	log := path.Join(cmp.Or(f.walDir, path.Join(f.dataDir, client.LogFolder)), client.LogFile)
	const standIn = "This file stands for part of a restored member's data.\n"
	for _, file := range [][2]string{{database, toJSON(restored)}, {marker, standIn}, {log, standIn}} {
		if err := disk.WriteAll(file[0], file[1]); err != nil {
			return files.GoError("open", file[0], err)
		}
	}
	return nil
}
