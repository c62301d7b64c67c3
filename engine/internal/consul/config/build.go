package config

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"strings"
	"time"

	"raftarium/engine/internal/consuldb"
)

// builder turns merged settings into a Config, and checks them in Consul's order.
type builder struct {
	Config
	settings
	host Host
	// deferred are the mistakes that Consul reports only if its other checks pass.
	deferred []string
	// unchecked refuses a setting whose validity is not known here. unmodelled refuses a valid one.
	unchecked, unmodelled error
	httpsHosts            []string
}

func build(line commandLine, host Host) (*builder, error) {
	b := &builder{Config: Config{Dev: line.dev}, host: host}
	if err := b.mergeSources(line); err != nil {
		return nil, err
	}
	b.readDefinitions()
	if err := b.readPorts(); err != nil {
		return nil, err
	}
	err := b.readAddresses()
	b.readRest()
	b.refuseUncheckable()
	if b.unchecked != nil {
		return nil, b.unchecked
	}
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(b.checkIdentity(), b.checkBootstrap(), b.checkRest(), b.checkListeners()); err != nil {
		return nil, err
	}
	b.warnOfBootstrap()
	return b, listErrors(b.deferred)
}

func (b *builder) warn(format string, args ...any) {
	b.Warnings = append(b.Warnings, fmt.Sprintf(format, args...))
}

func (b *builder) deferError(format string, args ...any) {
	b.deferred = append(b.deferred, fmt.Sprintf(format, args...))
}

// replaceDeferred is for the mistakes of which Consul keeps only the last, losing any others before it.
func (b *builder) replaceDeferred(format string, args ...any) {
	b.deferred = nil
	b.deferError(format, args...)
}

func (b *builder) checkDuration(name, value string) {
	if _, err := time.ParseDuration(value); err != nil {
		// The Go that built Consul 1.7.3 put no quotes in this error.
		b.replaceDeferred("%s: invalid duration: %q: %s", name, value, strings.ReplaceAll(err.Error(), `"`, ""))
	}
}

// durationNames has the keys that Consul's errors call something else.
var durationNames = strings.NewReplacer(
	"gossip_lan.", "gossip_lan..", "gossip_wan.", "gossip_wan..", "telemetry.", "", "dns_config.recursor", "recursor",
)

func (b *builder) checkDurations(prefix string, of *shape, given settings) {
	for _, key := range sortedKeys(given) {
		if of.at(key).kind == durationKind {
			b.checkDuration(prefix+durationNames.Replace(key), given.text(key))
		}
	}
}

func (b *builder) readRest() {
	b.UI = b.isTrue("ui") || b.text("ui_dir") != ""
	serviceTTLs := entriesOf[string](b.settings, "dns_config.service_ttl")
	for _, service := range sortedKeys(serviceTTLs) {
		b.checkDuration(fmt.Sprintf("dns_config.service_ttl[%q]", service), serviceTTLs[service])
	}
	b.checkDurations("", agentShape, b.settings)
	for _, network := range elementsOf[string](b.settings, "http_config.allow_write_http_from") {
		if _, err := netip.ParsePrefix(strings.TrimSpace(network)); err != nil {
			b.deferError("allow_write_http_from: invalid cidr: %s", network)
		}
	}

	b.Server = b.isTrue("server")
	b.Bootstrap = b.isTrue("bootstrap")
	b.BootstrapExpect = b.integer("bootstrap_expect")
	b.NodeName = strings.TrimSpace(cmp.Or(b.text("node_name"), b.host.Name))
	b.NodeID = b.text("node_id")
	b.NodeMeta = entriesOf[string](b.settings, "node_meta")
	b.Datacenter = strings.ToLower(b.text("datacenter"))
	b.DataDir = b.text("data_dir")
	b.Join = b.joinAddresses("start_join")
	b.JoinWAN = b.joinAddresses("start_join_wan")
	b.RetryJoin = b.retry("")
	b.RetryJoinWAN = b.retry("_wan")
	b.Rejoin = b.isTrue("rejoin_after_leave")
	b.EncryptKey = b.text("encrypt")
	b.LogLevel = strings.ToUpper(b.text("log_level"))
	if b.LogLevel == "ERR" {
		b.LogLevel = "ERROR"
	}
	b.PIDFile = b.text("pid_file")
	b.LeaveOnTerminate = or(b.settings, "leave_on_terminate", !b.Server)
	b.SkipLeaveOnInterrupt = or(b.settings, "skip_leave_on_interrupt", b.Server)
	b.Autopilot = consuldb.AutopilotConfig{
		CleanupDeadServers:      b.isTrue("autopilot.cleanup_dead_servers"),
		LastContactThreshold:    b.duration("autopilot.last_contact_threshold"),
		MaxTrailingLogs:         uint64(b.integer("autopilot.max_trailing_logs")),
		MinQuorum:               uint(b.integer("autopilot.min_quorum")),
		ServerStabilizationTime: b.duration("autopilot.server_stabilization_time"),
		RedundancyZoneTag:       b.text("autopilot.redundancy_zone_tag"),
		DisableUpgradeMigration: b.isTrue("autopilot.disable_upgrade_migration"),
		UpgradeVersionTag:       b.text("autopilot.upgrade_version_tag"),
	}
	b.RaftMultiplier = b.integer("performance.raft_multiplier")
	b.RaftSnapshotThreshold = uint64(cmp.Or(b.integer("raft_snapshot_threshold"), 16384))
	b.RaftTrailingLogs = uint64(cmp.Or(b.integer("raft_trailing_logs"), 10240))
	b.SessionTTLMin = cmp.Or(b.duration("session_ttl_min"), 10*time.Second)
	b.ACLEnabled = or(b.settings, "acl.enabled", b.has("acl_datacenter"))
	b.MasterToken = b.aclToken("master")
	if !b.Server {
		b.MasterToken = cmp.Or(b.MasterToken, b.aclToken("agent"))
	}

	b.warnOfSettings()
	if b.BootstrapExpect == 1 {
		b.Bootstrap, b.BootstrapExpect = true, 0
		b.warn("BootstrapExpect is set to 1; this is the same as Bootstrap mode.")
	}
}

// retry reads the three keys that end in a suffix.
func (b *builder) retry(suffix string) Retry {
	return Retry{
		Addresses:   b.joinAddresses("retry_join" + suffix),
		Interval:    b.duration("retry_interval" + suffix),
		MaxAttempts: b.integer("retry_max" + suffix),
	}
}

// aclToken reads one of acl.tokens, or the older key that means the same. It is empty while ACLs are off.
func (b *builder) aclToken(name string) string {
	if !b.ACLEnabled {
		return ""
	}
	olderKey := "acl_" + name + "_token"
	if name == "default" {
		olderKey = "acl_token"
	}
	return or(b.settings, "acl.tokens."+name, b.text(olderKey))
}

var (
	datacenterName = regexp.MustCompile(`^[a-z0-9_-]+$`)
	uiPath         = regexp.MustCompile(`^[A-Za-z0-9/_-]+$`)
	apiPath        = regexp.MustCompile(`^/v\d+/$`)
)

func (b *builder) checkIdentity() error {
	content := "/" + strings.Trim(cmp.Or(b.text("ui_content_path"), "ui"), "/") + "/"
	altDomain, _, hasDot := strings.Cut(b.text("alt_domain"), ".")
	reserved := "service,connect,node,query,addr," + b.Datacenter
	switch {
	case b.RaftMultiplier < 1 || b.RaftMultiplier > 10:
		return fmt.Errorf("performance.raft_multiplier cannot be %d. Must be between 1 and 10", b.RaftMultiplier)
	case b.Datacenter == "":
		return errors.New("datacenter cannot be empty")
	case !datacenterName.MatchString(b.Datacenter):
		return fmt.Errorf("datacenter cannot be %q. Please use only [a-z0-9-_]", b.Datacenter)
	case b.DataDir == "" && !b.Dev:
		return errors.New("data_dir cannot be empty")
	case !uiPath.MatchString(content):
		return fmt.Errorf("ui-content-path can only contain alphanumeric, -, _, or /. received: %s", content)
	case apiPath.MatchString(content):
		return fmt.Errorf("ui-content-path cannot have 'v[0-9]'. received: %s", content)
	case !b.Dev && b.host.Files.Exists(b.DataDir) && !b.host.Files.IsDirectory(b.DataDir):
		return fmt.Errorf("data_dir %q is not a directory", b.DataDir)
	case b.NodeName == "":
		return errors.New("node_name cannot be empty")
	case b.text("segment") != "" || b.has("segments"):
		return errors.New("Network segments are not supported in this version of Consul")
	case hasDot && strings.Contains(","+reserved+",", ","+altDomain+","):
		return fmt.Errorf("alt_domain cannot start with {%s}", reserved)
	}
	return nil
}

const mustNotBeNegative = "%s cannot be %d. Must be greater than or equal to zero"

func (b *builder) checkBootstrap() error {
	switch expects := b.BootstrapExpect > 0; {
	case b.Bootstrap && !b.Server:
		return errors.New("'bootstrap = true' requires 'server = true'")
	case b.BootstrapExpect < 0:
		return fmt.Errorf(mustNotBeNegative, "bootstrap_expect", b.BootstrapExpect)
	case expects && !b.Server:
		return errors.New("'bootstrap_expect > 0' requires 'server = true'")
	case expects && b.Dev:
		return errors.New("'bootstrap_expect > 0' not allowed in dev mode")
	case expects && b.Bootstrap:
		return errors.New("'bootstrap_expect > 0' and 'bootstrap = true' are mutually exclusive")
	}
	return nil
}

func (b *builder) checkRest() error {
	primary := strings.ToLower(cmp.Or(b.text("primary_datacenter"), b.text("acl_datacenter"), b.Datacenter))
	switch {
	case b.integer("check_output_max_size") < 1:
		return errors.New("check_output_max_size must be positive, to discard check output use the " +
			"discard_check_output flag")
	case !datacenterName.MatchString(primary):
		return fmt.Errorf("acl_datacenter cannot be %q. Please use only [a-z0-9-_]", primary)
	case b.isTrue("ui") && b.text("ui_dir") != "":
		return errors.New("Both the ui and ui-dir flags were specified, please provide only one.\n" +
			"If trying to use your own web UI resources, use the ui-dir flag.\n" +
			"If using Consul version 0.7.0 or later, the web UI is included in the binary so use ui to enable it")
	}
	counts := []string{"autopilot.max_trailing_logs", "dns_config.udp_answer_limit", "dns_config.a_record_limit"}
	for _, key := range counts {
		if b.integer(key) < 0 {
			return fmt.Errorf(mustNotBeNegative, key, b.integer(key))
		}
	}
	if err := consuldb.ValidateMeta(b.NodeMeta, false); err != nil {
		return fmt.Errorf("node_meta invalid: %w", err)
	}
	if _, err := base64.StdEncoding.DecodeString(b.EncryptKey); err != nil {
		return fmt.Errorf("encrypt has invalid key: %w", err)
	}
	return nil
}

func (b *builder) warnOfSettings() {
	for _, rule := range elementsOf[string](b.settings, "telemetry.prefix_filter") {
		if rule == "" {
			b.warn("Cannot have empty filter rule in prefix_filter")
		} else if rule[0] != '+' && rule[0] != '-' {
			b.warn("Filter rule must begin with either '+' or '-': %q", rule)
		}
	}
	if b.has("acl_datacenter") {
		b.warn("The 'acl_datacenter' field is deprecated. Use the 'primary_datacenter' field instead.")
	}
}

func (b *builder) warnOfBootstrap() {
	const see = "See https://www.consul.io/docs/internals/consensus.html#deployment-table"
	switch expected := b.BootstrapExpect; {
	case b.Bootstrap:
		b.warn("bootstrap = true: do not enable unless necessary")
	case expected == 2:
		b.warn("bootstrap_expect = 2: A cluster with 2 servers will provide no failure tolerance. " + see)
	case expected > 2 && expected%2 == 0:
		b.warn("bootstrap_expect is even number: A cluster with an even number of servers does not achieve optimum " +
			"fault tolerance. " + see)
	}
	if b.BootstrapExpect > 0 {
		b.warn("bootstrap_expect > 0: expecting %d servers", b.BootstrapExpect)
	}
}
