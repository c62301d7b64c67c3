// Package config is how an etcd server is configured: its options, and the flags, variables and file that
// set them. The errors are etcd's.
package config

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/refusal"
)

// These are etcd's defaults.
const (
	DefaultName  = "default"
	DefaultToken = "etcd-cluster"
)

// The values of --initial-cluster-state.
const (
	StateNew      = "new"
	StateExisting = "existing"
)

const (
	longestElectionTimeout = 50 * time.Second
	shortestRetention      = time.Second
)

// Config is all that a server starts with.
type Config struct {
	Settings member.Settings
	Options
}

// Options are a server's settings beyond Raft's.
type Options struct {
	Name string
	// WALDir is empty if the log is in the data folder.
	DataDir, WALDir string

	ListenPeer, ListenClient, ListenClientHTTP, ListenMetrics client.URLs
	AdvertisePeer, AdvertiseClient                            client.URLs
	ClientTLS, PeerTLS                                        TLS
	// SelfSignedYears is how long a certificate lasts that the server makes for itself.
	SelfSignedYears uint

	// These three matter only to a start with no log. `sim start` leaves the state empty, to have it chosen.
	InitialCluster, InitialClusterToken, InitialClusterState string
	ForceNewCluster                                          bool
	// StrictReconfigCheck refuses a membership change after which the members that are up would be no quorum.
	StrictReconfigCheck bool
	MaxLearners         int

	// Quota is the size that its database may reach, in bytes. 0 is 2 GiB.
	Quota                      int64
	MaxTxnOps, MaxRequestBytes uint
	// CorruptCheck is how often a leader compares hashes. 0 is never.
	CorruptCheck        time.Duration
	InitialCorruptCheck bool
	// CompactionMode and CompactionRetention are as given to --auto-compaction-mode and -retention.
	CompactionMode, CompactionRetention string
	// A compaction looks at CompactionBatch rows, commits, and sleeps for CompactionSleep. 0 is etcd's default.
	CompactionBatch int
	CompactionSleep time.Duration

	ProgressNotifyInterval time.Duration

	// AuthTokenTTL is in seconds.
	AuthTokenTTL uint
	// Gateway is true if it serves its API as JSON too.
	Gateway bool

	LogLevel, LogFormat, LogOutputs string
	// A read that takes longer than WarnApply is logged, and any request that takes longer than WarnRequest.
	WarnApply, WarnRequest time.Duration
}

// TLS is the settings for one kind of port.
type TLS struct {
	CertFile, KeyFile, TrustedCAFile string
	// ClientCertFile and ClientKeyFile replace the first two when the server is the one that connects.
	ClientCertFile, ClientKeyFile string
	CertAuth, Auto                bool
	// AllowedCNs and AllowedHostnames have commas between their items.
	AllowedCNs, AllowedHostnames string
	SkipSANCheck                 bool
}

// Empty reports whether there is no certificate to serve with.
func (t TLS) Empty() bool { return t.CertFile == "" && t.KeyFile == "" }

// Defaults returns the options of a server that is given none.
func Defaults() Options {
	local := func(port string) client.URLs {
		return client.URLs{{Address: machine.Address{Host: "localhost", Port: port}}}
	}
	return Options{
		Name:       DefaultName,
		ListenPeer: local("2380"), AdvertisePeer: local("2380"),
		ListenClient: local("2379"), AdvertiseClient: local("2379"),
		SelfSignedYears:     1,
		InitialClusterToken: DefaultToken, StrictReconfigCheck: true, MaxLearners: 1,
		MaxTxnOps: 128, MaxRequestBytes: 1536 << 10, ProgressNotifyInterval: 10 * time.Minute,
		AuthTokenTTL: 300, Gateway: true,
		LogLevel: "info", LogFormat: "json", LogOutputs: "default",
		WarnApply: 100 * time.Millisecond, WarnRequest: 300 * time.Millisecond,
	}
}

// Retention is how much history automatic compaction keeps: an age or a count, or with neither, all.
type Retention struct {
	Age       time.Duration
	Revisions int64
}

// Retention reads the options for automatic compaction.
func (o Options) Retention() (Retention, error) {
	if o.CompactionMode != "" && o.CompactionMode != "periodic" && o.CompactionMode != "revision" {
		return Retention{}, fmt.Errorf("--auto-compaction-mode is periodic or revision, not %q", o.CompactionMode)
	}
	count, err := strconv.ParseUint(o.CompactionRetention, 10, 20)
	switch {
	case o.CompactionRetention == "":
		return Retention{}, nil
	case o.CompactionMode == "revision":
		count, err = strconv.ParseUint(o.CompactionRetention, 10, 63)
		if err != nil {
			err = errors.New("--auto-compaction-retention must be a number of revisions in that mode")
		}
		return Retention{Revisions: int64(count)}, err
	case err == nil:
		return Retention{Age: time.Duration(count) * time.Hour}, nil
	}
	age, err := time.ParseDuration(o.CompactionRetention)
	if err != nil || age < shortestRetention && age != 0 {
		const format = "--auto-compaction-retention must be hours, or a time from %v such as 5m, not %q"
		return Retention{}, fmt.Errorf(format, shortestRetention, o.CompactionRetention)
	}
	return Retention{Age: age}, nil
}

// Vet refuses options of `sim` with which etcd would not start.
func (o Options) Vet() error {
	if state := o.InitialClusterState; state != "" && state != StateNew && state != StateExisting {
		return fmt.Errorf("--initial-cluster-state is new or existing, not %q", state)
	}
	_, err := o.Retention()
	return err
}

// validate makes etcd's own checks of a whole configuration, in its order.
func (c *Config) validate() error {
	for _, check := range []func() error{c.validateLogging, c.validateURLs, c.validateTiming, c.validateCompaction} {
		if err := check(); err != nil {
			return err
		}
	}
	if c.InitialClusterState != StateNew && c.InitialClusterState != StateExisting {
		return fmt.Errorf("unexpected clusterState %q", c.InitialClusterState)
	}
	return nil
}

// Levels are those of the log, from the most talkative.
var Levels = []string{"debug", "info", "warn", "error", "panic", "fatal"}

func (c *Config) validateLogging() error {
	if !slices.Contains(Levels, c.LogLevel) {
		return Panic{fmt.Errorf("unrecognized level: %q", c.LogLevel)}
	}
	if c.LogFormat != "json" && c.LogFormat != "console" {
		return fmt.Errorf("unknown log format: %s, supported values json, console", c.LogFormat)
	}
	return nil
}

func (c *Config) validateURLs() error {
	for _, url := range slices.Concat(c.ListenPeer, c.ListenClient, c.ListenClientHTTP, c.ListenMetrics) {
		if url.Host != "localhost" && !machine.IsIP(url.Host) {
			return fmt.Errorf("expected IP in URL for binding (%s)", url)
		}
	}
	for _, url := range c.AdvertisePeer {
		if url.Host == "" {
			const format = `--initial-advertise-peer-urls %q must be "host:port" (unexpected empty host (%s))`
			return fmt.Errorf(format, c.AdvertisePeer.String(), url)
		}
	}
	for _, url := range c.AdvertiseClient {
		if url.Host == "" {
			const format = `--advertise-client-urls %q must be in the format "host:port", "unix:/path/to/socket" or ` +
				`"unixs:/path/to/socket" (unexpected empty host (%s))`
			return fmt.Errorf(format, c.AdvertiseClient.String(), url)
		}
	}
	if len(c.ListenClient) > 0 && len(c.AdvertiseClient) == 0 {
		return errors.New("--advertise-client-urls is required when --listen-client-urls is set explicitly")
	}
	if len(c.ListenClient) == 0 || len(c.ListenPeer) == 0 || len(c.AdvertisePeer) == 0 {
		return refusal.Errorf("a member with an empty list of client or peer URLs is not modelled")
	}
	return nil
}

func (c *Config) validateTiming() error {
	heartbeat, election := c.Settings.Heartbeat.Milliseconds(), c.Settings.ElectionTimeout.Milliseconds()
	switch {
	case heartbeat == 0:
		return errors.New("--heartbeat-interval must be >0 (set to 0ms)")
	case election == 0:
		return errors.New("--election-timeout must be >0 (set to 0ms)")
	case 5*heartbeat > election:
		const format = "--election-timeout[%vms] should be at least as 5 times as --heartbeat-interval[%vms]"
		return fmt.Errorf(format, election, heartbeat)
	case c.Settings.ElectionTimeout > longestElectionTimeout:
		const format = "--election-timeout[%vms] is too long, and should be set less than %vms"
		return fmt.Errorf(format, election, longestElectionTimeout.Milliseconds())
	default:
		return nil
	}
}

func (c *Config) validateCompaction() error {
	if mode := c.CompactionMode; mode != "" && mode != "periodic" && mode != "revision" {
		return fmt.Errorf("unknown auto-compaction-mode %q", mode)
	}
	_, err := c.Retention()
	if err == nil {
		return nil
	}
	if _, unreadable := time.ParseDuration(c.CompactionRetention); unreadable != nil {
		return fmt.Errorf("error parsing CompactionRetention: %w", unreadable)
	}
	return refusal.Mark(err)
}
