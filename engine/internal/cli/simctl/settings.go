package simctl

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/consul"
	"raftarium/engine/internal/etcd"
	"raftarium/engine/internal/member"
)

// configuration is a release, and the server settings that override its defaults.
type configuration struct {
	flags    *pflag.FlagSet
	version  string
	join     []string
	settings []setting
}

// values is all that flags can set. Only one product's options are used.
type values struct {
	member.Settings
	consul consul.Options
	etcd   etcd.Options
}

// setting is a flag, and what it changes.
type setting struct {
	flag  string
	apply func(*values)
}

// A flag's usage starts with one of these if only that product has it.
const (
	consulOnly = "Consul: "
	etcdOnly   = "etcd: "
)

// milliseconds is a flag that etcd takes as a bare number. A unit is welcome too.
type milliseconds time.Duration

func (m *milliseconds) String() string {
	return strconv.FormatInt(time.Duration(*m).Milliseconds(), 10)
}
func (m *milliseconds) Type() string { return "ms" }

func (m *milliseconds) Set(text string) error {
	if _, err := strconv.Atoi(text); err == nil {
		text += "ms"
	}
	d, err := time.ParseDuration(text)
	*m = milliseconds(d)
	return err
}

// bind makes a flag's value go to a field, if the flag is given.
func bind[T any](c *configuration, declare func(string, T, string) *T, name, usage string, field func(*values) *T) {
	value := declare(name, *new(T), usage)
	c.settings = append(c.settings, setting{name, func(v *values) { *field(v) = *value }})
}

func declareConfiguration(flags *pflag.FlagSet) *configuration {
	c := &configuration{flags: flags}
	// Consul spells its settings with underscores, and has other names for two of them. Older
	// releases of etcd call two experimental.
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		name = strings.ReplaceAll(name, "_", "-")
		if other, ok := map[string]string{
			"raft-snapshot-threshold": "snapshot-count", "raft-trailing-logs": "snapshot-catchup-entries",
			"trailing-logs": "snapshot-catchup-entries", "retry-join": "join",
			"experimental-corrupt-check-time": "corrupt-check-time", "experimental-snapshot-catchup-entries": "snapshot-catchup-entries",
		}[name]; ok {
			name = other
		}
		return pflag.NormalizedName(name)
	})
	millis := func(name string, _ time.Duration, usage string) *time.Duration {
		value := new(time.Duration)
		flags.Var((*milliseconds)(value), name, usage)
		return value
	}
	flags.StringVar(&c.version, "version", "", "the release, with its defaults and bugs: etcd 3.4 to 3.7, or Consul 0.5 to 1.x")
	bind(c, flags.Bool, "pre-vote", "poll the others before starting an election", func(v *values) *bool { return &v.PreVote })
	bind(c, flags.Bool, "check-quorum", "a leader that hears no majority steps down", func(v *values) *bool { return &v.CheckQuorum })
	bind(c, flags.Uint64, "snapshot-count", "entries between snapshots", func(v *values) *uint64 { return &v.SnapshotCount })
	bind(c, flags.Uint64, "snapshot-catchup-entries", "entries kept behind a snapshot", func(v *values) *uint64 { return &v.CatchUpEntries })
	bind(c, flags.Duration, "snapshot-install", "how long a member takes to receive a snapshot", func(v *values) *time.Duration { return &v.SnapshotInstall })
	bind(c, flags.Int, "max-entries-per-append", "the most entries in one append; 0 is no limit", func(v *values) *int { return &v.MaxEntriesPerAppend })
	bind(c, millis, "heartbeat-interval", "time between heartbeats", func(v *values) *time.Duration { return &v.Heartbeat })
	bind(c, millis, "election-timeout", "the shortest wait before an election", func(v *values) *time.Duration { return &v.ElectionTimeout })

	bind(c, flags.Int64, "quota-backend-bytes", etcdOnly+"the size that the database may reach", func(v *values) *int64 { return &v.etcd.Quota })
	bind(c, flags.Duration, "corrupt-check-time", etcdOnly+"how often the leader compares hashes", func(v *values) *time.Duration { return &v.etcd.CorruptCheck })
	bind(c, flags.String, "auto-compaction-mode", etcdOnly+"periodic or revision", func(v *values) *string { return &v.etcd.CompactionMode })
	bind(c, flags.String, "auto-compaction-retention", etcdOnly+"the history to keep: hours, a time, or revisions", func(v *values) *string { return &v.etcd.CompactionRetention })
	bind(c, flags.Int, "compaction-batch-limit", etcdOnly+"the rows that a compaction looks at between commits", func(v *values) *int { return &v.etcd.CompactionBatch })
	bind(c, flags.Bool, "force-new-cluster", etcdOnly+"start as a cluster of one, with this member's data", func(v *values) *bool { return &v.etcd.ForceNewCluster })
	bind(c, flags.Bool, "strict-reconfig-check", etcdOnly+"refuse a membership change that would cost the quorum", func(v *values) *bool { return &v.etcd.StrictReconfigCheck })
	bind(c, flags.String, "initial-cluster-state", etcdOnly+"new or existing, for a start on an empty disk", func(v *values) *string { return &v.etcd.InitialClusterState })
	bind(c, flags.Int, "bootstrap-expect", consulOnly+"servers that must meet to form a cluster", func(v *values) *int { return &v.consul.BootstrapExpect })
	bind(c, flags.Bool, "bootstrap", consulOnly+"form a cluster alone", func(v *values) *bool { return &v.consul.Bootstrap })
	bind(c, flags.Bool, "leave-on-terminate", consulOnly+"leave on SIGTERM", func(v *values) *bool { return &v.consul.LeaveOnTerminate })
	bind(c, flags.Bool, "skip-leave-on-interrupt", consulOnly+"do not leave on SIGINT", func(v *values) *bool { return &v.consul.SkipLeaveOnInterrupt })
	bind(c, flags.Bool, "cleanup-dead-servers", consulOnly+"autopilot removes failed servers", func(v *values) *bool { return &v.consul.AutopilotConfig.CleanupDeadServers })
	bind(c, flags.String, "acl-token", consulOnly+"deny every request without this token", func(v *values) *string { return &v.consul.ACLToken })
	flags.StringSliceVar(&c.join, "join", nil, "Consul servers to keep trying to join, or none (default: all of its datacenter)")
	c.settings = append(c.settings, setting{"join", func(v *values) { v.consul.Join = append([]string{}, c.join...) }})
	return c
}

// configure sets a member's release, if one is given or it has none, and then any settings given.
// It changes nothing if they do not hold together.
func (c *configuration) configure(o *Operator, product string, m *member.Member) (err error) {
	release := m.Release
	if c.flags.Changed("version") || m.Version == "" {
		release, err = c.newRelease(o, product, m.Release)
		if err != nil {
			return err
		}
	}
	chosen, foreign := values{Settings: release.Settings}, consulOnly
	chosen.etcd, _ = release.Options.(etcd.Options)
	chosen.etcd.InitialClusterState = "" // It holds for one start.
	if product == consul.Product {
		chosen.consul, foreign = release.Options.(consul.Options), etcdOnly
	}
	for _, s := range c.settings {
		if flag := c.flags.Lookup(s.flag); flag.Changed && strings.HasPrefix(flag.Usage, foreign) {
			return fmt.Errorf("--%s is a setting of %s, not of %s", s.flag, strings.TrimSuffix(foreign, ": "), product)
		} else if flag.Changed {
			s.apply(&chosen)
		}
	}
	if err := chosen.etcd.Vet(); err != nil {
		return err
	}
	if chosen.consul.Bootstrap && chosen.consul.BootstrapExpect > 0 && c.flags.Changed("bootstrap") && c.flags.Changed("bootstrap-expect") {
		return errors.New("'bootstrap_expect > 0' and 'bootstrap = true' are mutually exclusive")
	}
	release.Settings = chosen.Settings
	release.Options = chosen.etcd
	if product == consul.Product {
		release.Options = chosen.consul
	}
	if err := c.vetJoin(o.World, m.Group, false); err != nil {
		return err
	}
	if err := vetSettings(release.Settings); err != nil {
		return err
	}
	m.Release = release
	return nil
}

// vetJoin refuses a --join that names another cluster. Newcomers may name each other, unknown as they are.
func (c *configuration) vetJoin(world *member.World, group *member.Group, newcomers bool) error {
	for _, name := range c.join {
		switch peer, err := world.Lookup(name); {
		case name == "none" || group == nil || err != nil && newcomers:
		case err != nil:
			return err
		case peer.Group != group:
			return fmt.Errorf("--join: %s belongs to %s, not %s", peer.Name, peer.Group.Name, group.Name)
		}
	}
	return nil
}

// newRelease keeps what an operator had set, which is whatever differs from the old release's defaults.
func (c *configuration) newRelease(o *Operator, product string, old member.Release) (member.Release, error) {
	parse, release := etcd.ParseRelease, o.Etcd.Release()
	var err error
	if product == consul.Product {
		parse = consul.ParseRelease
		release, err = parse(consul.DefaultVersion)
	}
	if c.flags.Changed("version") {
		release, err = parse(c.version)
	}
	if err != nil {
		return release, err
	}
	for name, on := range o.World.Bugs {
		if name.Product() == product {
			release.Bugs[name] = on
		}
	}
	if defaults, err := parse(old.Version); err == nil {
		release.Settings = carryOver(release.Settings, defaults.Settings, old.Settings)
		if options, ok := release.Options.(consul.Options); ok {
			release.Options = carryOver(options, defaults.Options.(consul.Options), old.Options.(consul.Options))
		} else {
			release.Options = old.Options
		}
	}
	return release, nil
}

// carryOver returns fresh, with each field in which chosen differs from defaults taken from chosen.
func carryOver[T any](fresh, defaults, chosen T) T {
	to, was, is := reflect.ValueOf(&fresh).Elem(), reflect.ValueOf(defaults), reflect.ValueOf(chosen)
	for i := range to.NumField() {
		if !reflect.DeepEqual(was.Field(i).Interface(), is.Field(i).Interface()) {
			to.Field(i).Set(is.Field(i))
		}
	}
	return fresh
}

func vetSettings(s member.Settings) error {
	switch {
	case s.Heartbeat < time.Millisecond:
		return errors.New("--heartbeat-interval must be at least 1ms")
	case s.ElectionTimeout > 50*time.Second:
		return fmt.Errorf("--election-timeout[%v] is too long, and should be set less than 50s", s.ElectionTimeout)
	case s.ElectionTimeout/5 < s.Heartbeat:
		return fmt.Errorf("--election-timeout[%v] should be at least as 5 times as --heartbeat-interval[%v]", s.ElectionTimeout, s.Heartbeat)
	case s.MaxEntriesPerAppend < 0:
		return errors.New("--max-entries-per-append cannot be negative")
	case s.SnapshotInstall < 0:
		return errors.New("--snapshot-install cannot be negative")
	}
	return nil
}

// chooseFounders has new Consul servers expect each other, or with --bootstrap the first go ahead
// alone. It reports whether they will elect a leader with no further help.
func (c *configuration) chooseFounders(members []*member.Member) bool {
	var first consul.Options
	for i, m := range slices.Backward(members) {
		first = m.Options.(consul.Options)
		if !c.flags.Changed("bootstrap-expect") && !first.Bootstrap {
			first.BootstrapExpect = len(members)
		}
		first.Bootstrap = first.Bootstrap && i == 0
		m.Options = first
	}
	alone := slices.Contains(first.Join, "none") && len(members) > 1
	return !alone && (first.Bootstrap || first.BootstrapExpect > 0 && first.BootstrapExpect <= len(members))
}
