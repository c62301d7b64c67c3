package consul

import (
	"fmt"
	"regexp"
	"strconv"
	"time"

	"raftarium/engine/internal/bug"
	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/member"
)

// DefaultVersion is the release that the model was compared with.
const DefaultVersion = "1.7.3"

var versionPattern = regexp.MustCompile(`^v?([01])\.(\d{1,2})(\.\d{1,2})?$`)

// Options are the settings of an agent that `sim` can give, beyond Raft's.
type Options struct {
	// BootstrapExpect is how many servers must meet before they form a cluster. Bootstrap makes
	// this one form it alone. Both are ignored once there is Raft data.
	BootstrapExpect int
	Bootstrap       bool
	// Join lists the servers to contact, until one answers. Nil is all those of its datacenter.
	Join                 []string
	LeaveOnTerminate     bool
	SkipLeaveOnInterrupt bool
	// Autopilot stages a new server as a non-voter. Its configuration counts only if this server is the first leader.
	Autopilot       bool
	AutopilotConfig consuldb.AutopilotConfig
	// ACLToken, if set, is the one token that is not denied everything.
	ACLToken string
	// Legacy is a release before 0.7, in which Bootstrap overrides existing data.
	Legacy bool
}

// ParseRelease reads a version from 0.5 to 1.x.
func ParseRelease(text string) (member.Release, error) {
	parts := versionPattern.FindStringSubmatch(text)
	series := 0 // 107 for 1.7
	if parts != nil {
		major, _ := strconv.Atoi(parts[1])
		minor, _ := strconv.Atoi(parts[2])
		series = major*100 + minor
	}
	if series < 5 {
		return member.Release{}, fmt.Errorf("version %q of Consul is not modelled; use one from 0.5 to 1.x, such as %s", text, DefaultVersion)
	}
	version := parts[1] + "." + parts[2] + parts[3]
	if parts[3] == "" {
		version += ".0"
		if series == 107 {
			version = DefaultVersion
		}
	}
	// From 0.8 on, only the bug switches tell a release from the default one.
	modelledAs := ""
	if series >= 8 && version != DefaultVersion {
		modelledAs = DefaultVersion
	}
	legacy := series < 7
	return member.Release{
		Version: version, ModelledAs: modelledAs,
		Settings: member.Settings{
			Heartbeat: 500 * time.Millisecond, ElectionTimeout: 5 * time.Second, CheckQuorum: true, SteadyTimer: true, EagerConfig: true,
			SnapshotCount: 16_384, CatchUpEntries: 10_240, ForgetfulFollowers: true,
		},
		Shipped: bug.InRelease(Product, version), Bugs: bug.InRelease(Product, version),
		Options: Options{
			SkipLeaveOnInterrupt: !legacy, Autopilot: series >= 8, Legacy: legacy,
			AutopilotConfig: consuldb.AutopilotConfig{
				CleanupDeadServers: series >= 8, LastContactThreshold: 200 * time.Millisecond, MaxTrailingLogs: 250,
				ServerStabilizationTime: 10 * time.Second,
			},
		},
	}, nil
}
