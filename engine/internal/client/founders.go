package client

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"raftarium/engine/internal/machine"
)

// InitialCluster is the value of etcd's --initial-cluster: each member's peer URLs, by its name. Both etcd
// and `snapshot restore` read and check it, with etcd's errors.
type InitialCluster map[string]URLs

// ParseInitialCluster reads NAME=URL,NAME=URL. A name may come more than once.
func ParseInitialCluster(text string) (InitialCluster, error) {
	cluster := InitialCluster{}
	for pair := range strings.SplitSeq(text, ",") {
		if pair == "" {
			continue
		}
		name, url, _ := strings.Cut(pair, "=")
		urls, err := ParseURLs(url)
		if err != nil {
			return nil, err
		}
		cluster[name] = append(cluster[name], urls...).sorted()
	}
	return cluster, nil
}

// Names lists the members, sorted.
func (c InitialCluster) Names() []string { return slices.Sorted(maps.Keys(c)) }

func (c InitialCluster) String() string {
	var pairs []string
	for _, name := range c.Names() {
		for _, url := range c[name] {
			pairs = append(pairs, name+"="+url.String())
		}
	}
	return strings.Join(pairs, ",")
}

// VerifyJoin makes the checks for a member that joins a cluster which exists.
func (c InitialCluster) VerifyJoin(name string) error {
	if c[name] == nil {
		return fmt.Errorf("couldn't find local name %q in the initial cluster configuration", name)
	}
	seen := map[URL]bool{}
	for _, member := range c.Names() {
		for _, url := range c[member] {
			if seen[url] {
				return fmt.Errorf("initial cluster %s has duplicate url", c)
			}
			seen[url] = true
		}
	}
	return nil
}

// VerifyBootstrap makes the checks for a founder, which must also advertise the URLs that are listed for it.
func (c InitialCluster) VerifyBootstrap(name string, advertised URLs, network *machine.Network) error {
	if c[name] == nil {
		return c.VerifyJoin(name)
	}
	mismatch := advertised.Match(c[name], network)
	if mismatch == nil {
		return c.VerifyJoin(name)
	}
	without := func(all, others URLs) URLs {
		return slices.DeleteFunc(slices.Clone(all), func(u URL) bool { return slices.Contains(others, u) })
	}
	if missing := without(c[name], advertised); len(missing) > 0 {
		const format = "--initial-cluster has %s but missing from --initial-advertise-peer-urls=%s (%w)"
		return fmt.Errorf(format, InitialCluster{name: missing}, advertised, mismatch)
	}
	return errors.New("--initial-advertise-peer-urls has " + without(advertised, c[name]).String() +
		" but missing from --initial-cluster=" + InitialCluster{name: advertised}.String())
}

// SnapshotHeader opens a file of `snapshot save`, before the Snapshot as JSON. It lives only inside one run.
const SnapshotHeader = "Raftarium etcd snapshot\n"

// Restoration is what `snapshot restore` leaves in a data folder, as DatabaseFile.
type Restoration struct {
	Snapshot
	// Name is the member that the folder is for.
	Name     string
	Founders InitialCluster
	Token    string
}

// Database is what a member's DatabaseFile stands for, once the member has run.
type Database interface {
	// Snapshot returns its store as last committed. It is false if nothing has been.
	Snapshot() (Snapshot, bool)
}

// The files of an etcd member's data folder. The log's folder can be elsewhere.
const (
	DatabaseFile = "member/snap/db"
	LogFolder    = "member/wal"
	LogFile      = "0000000000000000-0000000000000000.wal"
)
