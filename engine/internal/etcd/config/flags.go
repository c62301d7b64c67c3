package config

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"raftarium/engine/internal/refusal"
)

// flagSet is etcd's flags for one series, such as 3.6. Each is modelled, accepted or refused.
type flagSet struct {
	*flag.FlagSet
	series string
	// notModelled is the first setting that would change the outcome in a way that the engine lacks.
	notModelled error
	configFile  string
	version     bool
	// isFile is true if the flags are set from a file.
	isFile bool
}

func newFlagSet(c *Config, series string) *flagSet {
	f := &flagSet{FlagSet: flag.NewFlagSet("etcd", flag.ContinueOnError), series: series}
	f.SetOutput(io.Discard)
	f.StringVar(&f.configFile, "config-file", "", "read a YAML file, in place of all other flags and variables")
	f.BoolVar(&f.version, "version", false, "print the version")
	f.declareMember(c)
	f.declareCluster(c)
	f.declareTLS("", &c.ClientTLS)
	f.declareTLS("peer-", &c.PeerTLS)
	f.declareStore(c)
	f.declareLogging(c)
	f.declareAccepted()
	f.declareV2Deprecation()
	f.declareRefused()
	return f
}

func (f *flagSet) text(value *string, name, usage string)  { f.StringVar(value, name, *value, usage) }
func (f *flagSet) boolean(value *bool, name, usage string) { f.BoolVar(value, name, *value, usage) }

func (f *flagSet) declareMember(c *Config) {
	f.text(&c.Name, "name", "the member's name")
	f.text(&c.DataDir, "data-dir", "its data folder (default NAME.etcd)")
	f.text(&c.WALDir, "wal-dir", "a folder for its log, if not in the data folder")
	f.Var(&c.ListenPeer, "listen-peer-urls", "the `URLs` at which it listens for peers")
	f.Var(&c.ListenClient, "listen-client-urls", "the `URLs` at which it listens for clients")
	f.Var(&c.ListenClientHTTP, "listen-client-http-urls", "`URLs` that serve HTTP, which leaves the others to gRPC")
	f.Var(&c.ListenMetrics, "listen-metrics-urls", "more `URLs` for /metrics and the health checks")
	f.Var(&c.AdvertisePeer, "initial-advertise-peer-urls", "the `URLs` that it gives its peers")
	f.Var(&c.AdvertiseClient, "advertise-client-urls", "the `URLs` that it gives clients")
	f.Var((*milliseconds)(&c.Settings.Heartbeat), "heartbeat-interval", "`milliseconds` between heartbeats")
	f.Var((*milliseconds)(&c.Settings.ElectionTimeout), "election-timeout", "the fewest `milliseconds` before an election")
	f.boolean(&c.Settings.HeadStart, "initial-election-tick-advance", "skip most of the first election timeout")
	f.boolean(&c.Settings.PreVote, "pre-vote", "poll the others before starting an election")
	f.UintVar(&c.SelfSignedYears, "self-signed-cert-validity", c.SelfSignedYears, "years that its own certificate lasts")
	f.UintVar(&c.AuthTokenTTL, "auth-token-ttl", c.AuthTokenTTL, "seconds that an unused token lasts")
	f.boolean(&c.Gateway, "enable-grpc-gateway", "serve the API as JSON under /v3")
}

func (f *flagSet) declareCluster(c *Config) {
	f.text(&c.InitialCluster, "initial-cluster", "every member, as NAME=PEER_URL,... (default: this one alone)")
	f.text(&c.InitialClusterToken, "initial-cluster-token", "mixed into the founders' IDs")
	f.Func("initial-cluster-state", "new or existing (default new)", func(state string) error {
		c.InitialClusterState = state
		// In a file, it is left to the checks of the whole configuration.
		if state != StateNew && state != StateExisting && !f.isFile {
			return errors.New("invalid value")
		}
		return nil
	})
	f.boolean(&c.ForceNewCluster, "force-new-cluster", "start as a cluster of one, with this member's data")
	f.boolean(&c.StrictReconfigCheck, "strict-reconfig-check", "refuse a membership change that would cost the quorum")
	for _, name := range f.graduated("max-learners") {
		f.IntVar(&c.MaxLearners, name, c.MaxLearners, "the most learners at a time")
	}
}

func (f *flagSet) declareTLS(prefix string, t *TLS) {
	port, allowedPrefix := "clients", "client-"
	if prefix != "" {
		port, allowedPrefix = "peers", prefix
		f.text(&t.AllowedCNs, "peer-cert-allowed-cn", "the common names that a peer's certificate may have")
		for _, name := range f.graduated("peer-skip-client-san-verification") {
			f.boolean(&t.SkipSANCheck, name, "do not look for a peer's address in its certificate")
		}
	}
	f.text(&t.CertFile, prefix+"cert-file", "its certificate for "+port)
	f.text(&t.KeyFile, prefix+"key-file", "the key of that certificate")
	f.text(&t.ClientCertFile, prefix+"client-cert-file", "another certificate, for when it connects to "+port)
	f.text(&t.ClientKeyFile, prefix+"client-key-file", "the key of that certificate")
	f.text(&t.TrustedCAFile, prefix+"trusted-ca-file", "the authority that the certificates of "+port+" must be from")
	f.boolean(&t.CertAuth, prefix+"client-cert-auth", "require a certificate of "+port)
	f.boolean(&t.Auto, prefix+"auto-tls", "make a certificate of its own for "+port)
	f.text(&t.AllowedHostnames, allowedPrefix+"cert-allowed-hostname", "hosts that the certificates of "+port+" must name")
}

func (f *flagSet) declareStore(c *Config) {
	f.Uint64Var(&c.Settings.SnapshotCount, "snapshot-count", c.Settings.SnapshotCount, "entries between snapshots")
	for _, name := range f.graduated("snapshot-catchup-entries") {
		f.Uint64Var(&c.Settings.CatchUpEntries, name, c.Settings.CatchUpEntries, "entries kept behind a snapshot")
	}
	f.Int64Var(&c.Quota, "quota-backend-bytes", c.Quota, "the size that the database may reach (default 2 GiB)")
	f.UintVar(&c.MaxTxnOps, "max-txn-ops", c.MaxTxnOps, "the most operations in a transaction")
	f.UintVar(&c.MaxRequestBytes, "max-request-bytes", c.MaxRequestBytes, "the size of the largest request")
	f.text(&c.CompactionMode, "auto-compaction-mode", "periodic or revision")
	f.text(&c.CompactionRetention, "auto-compaction-retention", "the history to keep: hours, a time, or revisions")
	for _, name := range f.graduated("compaction-batch-limit") {
		f.IntVar(&c.CompactionBatch, name, c.CompactionBatch, "rows that a compaction looks at between commits (default 1000)")
	}
	if f.series >= "3.5" {
		f.duration(&c.CompactionSleep, "compaction-sleep-interval", "its pause after each commit (default 10ms)")
	}
	f.duration(&c.CorruptCheck, "corrupt-check-time", "how often the leader compares hashes")
	f.duration(&c.ProgressNotifyInterval, "watch-progress-notify-interval", "time between progress notices")
	if f.series >= "3.6" {
		f.Func("feature-gates", "features, as InitialCorruptCheck=true", func(gates string) error {
			return f.setGates(c, gates)
		})
	}
	if f.series < "3.7" {
		f.boolean(&c.InitialCorruptCheck, "experimental-initial-corrupt-check", "compare hashes with its peers at a start")
	}
}

func (f *flagSet) declareLogging(c *Config) {
	f.text(&c.LogLevel, "log-level", "debug, info, warn, error, panic or fatal")
	f.text(&c.LogFormat, "log-format", "json or console")
	f.text(&c.LogOutputs, "log-outputs", "stderr, stdout or files")
	f.duration(&c.WarnApply, "warning-apply-duration", "log a read that takes longer")
	f.duration(&c.WarnRequest, "warning-unary-request-duration", "log a request that takes longer")
}

func (f *flagSet) duration(value *time.Duration, graduated, usage string) {
	for _, name := range f.graduated(graduated) {
		f.DurationVar(value, name, *value, usage)
	}
}

// graduated lists the names in this series of a flag that was experimental until 3.6, which has both.
func (f *flagSet) graduated(name string) (names []string) {
	if f.series >= "3.6" {
		names = append(names, name)
	}
	if f.series < "3.7" {
		names = append(names, "experimental-"+name)
	}
	return names
}

// declareAccepted declares the real flags that change nothing that the engine models. They have no usage.
func (f *flagSet) declareAccepted() {
	declare := func(define func(name string), names ...[]string) {
		for _, name := range slices.Concat(names...) {
			define(name)
		}
	}
	declare(func(name string) { f.Uint64(name, 0, "") },
		[]string{"max-snapshots", "max-wals", "backend-batch-limit", "max-concurrent-streams", "bcrypt-cost"},
		f.graduated("bootstrap-defrag-threshold-megabytes"),
		f.graduated("distributed-tracing-sampling-rate"))
	declare(func(name string) { f.Duration(name, 0, "") },
		[]string{"backend-batch-interval", "raft-read-timeout", "raft-write-timeout"},
		[]string{"grpc-keepalive-min-time", "grpc-keepalive-interval", "grpc-keepalive-timeout"},
		[]string{"discovery-dial-timeout", "discovery-request-timeout"},
		[]string{"discovery-keepalive-time", "discovery-keepalive-timeout"},
		f.graduated("downgrade-check-time"), f.graduated("compact-hash-check-time"))
	declare(func(name string) { f.Bool(name, false, "") },
		[]string{"socket-reuse-address", "enable-pprof", "enable-log-rotation"},
		[]string{"discovery-insecure-transport", "discovery-insecure-skip-tls-verify"},
		f.graduated("memory-mlock"), f.graduated("enable-distributed-tracing"))
	declare(func(name string) { f.String(name, "", "") },
		[]string{"backend-bbolt-freelist-type", "metrics", "logger", "log-rotation-config-json", "cors"},
		[]string{"cipher-suites", "tls-min-version", "tls-max-version", "discovery-fallback", "discovery-cert"},
		[]string{"discovery-key", "discovery-cacert", "discovery-user", "discovery-password"},
		f.graduated("distributed-tracing-address"), f.graduated("distributed-tracing-service-name"),
		f.graduated("distributed-tracing-instance-id"))
	if f.series < "3.7" {
		f.Bool("experimental-txn-mode-write-with-shared-buffer", false, "")
	}
	if f.series < "3.6" {
		f.String("discovery-proxy", "", "")
		for _, setting := range strings.Fields("failure-wait refresh-interval dial-timeout write-timeout read-timeout") {
			f.Uint("proxy-"+setting, 0, "")
		}
	}
	if f.series < "3.5" {
		f.Bool("debug", false, "")
		f.String("log-package-levels", "", "")
		f.String("experimental-backend-bbolt-freelist-type", "", "")
	}
}

// declareRefused declares the real flags that would change the outcome, and are not modelled.
func (f *flagSet) declareRefused() {
	for _, name := range []string{"discovery-srv", "discovery-srv-name", "discovery-endpoints", "discovery-token"} {
		f.refuse(name, "discovery; list the members with --initial-cluster")
	}
	f.refuse("auth-token", "tokens other than simple ones", "simple")
	f.refuse("client-crl-file", "revocation lists")
	f.refuse("peer-crl-file", "revocation lists")
	f.refuse("host-whitelist", "a list of allowed hosts", "*")
	f.refuseSwitch("unsafe-no-fsync", "a log that is never synced")
	f.refuseSwitch("socket-reuse-port", "two processes on one port")
	if f.series < "3.7" {
		f.refuse("discovery", "discovery; list the members with --initial-cluster")
		f.refuseSwitch("experimental-enable-lease-checkpoint", "lease checkpoints")
		f.refuseSwitch("experimental-enable-lease-checkpoint-persist", "lease checkpoints")
		f.refuseSwitch("experimental-compact-hash-check-enabled", "the check of compactions' hashes")
		f.refuseSwitch("experimental-stop-grpc-service-on-defrag", "gRPC's health service")
	}
	if f.series < "3.6" {
		f.refuseSwitch("enable-v2", "the v2 API")
		f.refuse("experimental-enable-v2v3", "the v2 API")
		f.refuse("proxy", "the v2 proxy", "off")
	}
}

// refuse declares a flag of which only the empty value, and any listed as harmless, can be honoured.
func (f *flagSet) refuse(name, feature string, harmless ...string) {
	f.Func(name, "", func(value string) error {
		if value != "" && !slices.Contains(harmless, value) {
			f.lack("--"+name, feature)
		}
		return nil
	})
}

func (f *flagSet) refuseSwitch(name, feature string) {
	f.BoolFunc(name, "", func(value string) error {
		on, err := strconv.ParseBool(value)
		if on {
			f.lack("--"+name, feature)
		}
		return err
	})
}

func (f *flagSet) lack(setting, feature string) {
	if f.notModelled == nil {
		f.notModelled = refusal.Errorf("%s is not supported: Raftarium does not model %s", setting, feature)
	}
}

// gates maps each feature gate to what the engine would need for it, or to "" if it needs nothing.
var gates = map[string]string{
	"InitialCorruptCheck": "", "TxnModeWriteWithSharedBuffer": "", "SetMemberLocalAddr": "", "FastLeaseKeepAlive": "",
	"PriorityRequest": "priorities among requests", "StopGRPCServiceOnDefrag": "gRPC's health service",
	"CompactHashCheck": "the check of compactions' hashes", "LeaseCheckpoint": "lease checkpoints",
	"LeaseCheckpointPersist": "lease checkpoints", "AllAlpha": "every feature", "AllBeta": "",
}

func (f *flagSet) setGates(c *Config, list string) error {
	for pair := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
		name, value, found := strings.Cut(strings.ReplaceAll(pair, " ", ""), "=")
		on, err := strconv.ParseBool(value)
		feature, known := gates[name]
		switch {
		case !found:
			return fmt.Errorf("missing bool value for %s", name)
		case err != nil:
			return fmt.Errorf("invalid value of %s=%s, err: %w", name, value, err)
		case !known:
			return fmt.Errorf("unrecognized feature gate: %s", name)
		case on && feature != "":
			f.lack("the feature gate "+name, feature)
		case name == "InitialCorruptCheck":
			c.InitialCorruptCheck = on
		}
	}
	return nil
}

// milliseconds is a duration that is given as a bare number.
type milliseconds time.Duration

func (m *milliseconds) String() string {
	return strconv.FormatInt(time.Duration(*m).Milliseconds(), 10)
}

func (m *milliseconds) Set(text string) error {
	count, err := strconv.ParseUint(text, 0, 32)
	if err != nil {
		return errors.New("parse error")
	}
	*m = milliseconds(time.Duration(count) * time.Millisecond)
	return nil
}

// help lists the flags that are modelled. The text is our own.
func (f *flagSet) help() string {
	var text strings.Builder
	text.WriteString("Usage:\n  etcd [flags]\n\nEach flag is also a variable: --data-dir is ETCD_DATA_DIR. " +
		"etcd's other flags are accepted if they change nothing here, and are otherwise refused.\n")
	f.VisitAll(func(declared *flag.Flag) {
		if kind, usage := flag.UnquoteUsage(declared); usage != "" {
			fmt.Fprintf(&text, "\n  %-46s %s", strings.TrimSpace("--"+declared.Name+" "+kind), usage)
		}
	})
	return text.String()
}
