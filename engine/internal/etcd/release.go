package etcd

import (
	"fmt"
	"maps"
	"regexp"
	"time"

	"raftarium/engine/internal/bug"
	"raftarium/engine/internal/etcd/config"
	"raftarium/engine/internal/member"
)

// DefaultVersion is the release that a cluster runs unless told otherwise.
const DefaultVersion = "3.7.4"

var versionPattern = regexp.MustCompile(`^v?(3\.[4-7])(\.\d{1,3}(-(alpha|beta|rc)\.\d)?)?$`)

// newestKnown is the last release of each series whose source the model follows.
var newestKnown = map[string]string{"3.4": "3.4.45", "3.5": "3.5.37", "3.6": "3.6.18", "3.7": DefaultVersion}

// Options are a server's settings beyond Raft's.
type Options = config.Options

// ParseRelease reads a version such as 3.6.17. A bare series stands for its reference patch.
func ParseRelease(text string) (member.Release, error) {
	parts := versionPattern.FindStringSubmatch(text)
	if parts == nil {
		return member.Release{}, fmt.Errorf("etcd %q is not modelled; use a version from 3.4 to 3.7, such as 3.6.17", text)
	}
	series, version := parts[1], parts[1]+parts[2]
	if parts[2] == "" {
		version = map[string]string{"3.4": "3.4.23", "3.5": "3.5.37", "3.6": "3.6.17", "3.7": DefaultVersion}[series]
	}
	settings := member.Settings{
		Heartbeat: 100 * time.Millisecond, ElectionTimeout: time.Second,
		PreVote: series >= "3.5", CheckQuorum: true, SnapshotCount: 10_000, CatchUpEntries: 5_000, HeadStart: true,
	}
	if series < "3.6" {
		settings.SnapshotCount = 100_000
	} else {
		settings.TrimEvery = 100
	}
	release := member.Release{
		Version: version, Settings: settings, Options: config.Defaults(),
		Shipped: bug.InRelease(Product, version), Bugs: bug.InRelease(Product, version),
	}
	if newest := newestKnown[series]; bug.Before(newest, version) {
		release.ModelledAs = newest
	}
	return release, nil
}

// defaultRelease has every switch off, even those of faults that its version has. Naming the version turns them on.
func defaultRelease() member.Release {
	release, _ := ParseRelease(DefaultVersion) // It is a good one.
	release.Shipped = bug.Set{}
	return asShipped(release)
}

// asShipped returns a release as it was before an operator changed any setting or switch.
func asShipped(changed member.Release) member.Release {
	release, _ := ParseRelease(changed.Version) // It has been parsed before.
	release.Shipped, release.Bugs = changed.Shipped, maps.Clone(changed.Shipped)
	return release
}

// seriesOf turns 3.6.17 into 3.6.
func seriesOf(version string) string { return version[:len("3.x")] }
