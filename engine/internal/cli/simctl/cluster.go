package simctl

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/etcd"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/sim"
)

const (
	defaultMembers    = 3
	maxClusterMembers = 9
	maxRunMembers     = 250 // each takes one loopback address
	// A cluster gets this many election timeouts to start, or a member to be elected.
	patience = 30
)

var validName = regexp.MustCompile(`^[A-Za-z][\w.-]{0,31}$`)

// configuration is a release and the server settings that override its defaults.
type configuration struct {
	flags               *pflag.FlagSet
	version             string
	settings            member.Settings
	heartbeat, election milliseconds
}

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

func declareConfiguration(flags *pflag.FlagSet) *configuration {
	c := &configuration{flags: flags}
	flags.StringVar(&c.version, "version", "", "the etcd release, 3.4 to 3.7, with its defaults and bugs")
	flags.BoolVar(&c.settings.PreVote, "pre-vote", false, "poll the others before starting an election (on from 3.5)")
	flags.BoolVar(&c.settings.CheckQuorum, "check-quorum", false, "a leader that hears no majority steps down (on)")
	flags.Uint64Var(&c.settings.SnapshotCount, "snapshot-count", 0, "entries between snapshots (10000 from 3.6)")
	flags.Uint64Var(&c.settings.CatchUpEntries, "snapshot-catchup-entries", 0, "entries kept behind a snapshot (5000)")
	flags.Var(&c.heartbeat, "heartbeat-interval", "time between heartbeats (100)")
	flags.Var(&c.election, "election-timeout", "the shortest wait before an election (1000)")
	return c
}

// configure sets a member's release, if one is given or it has none, and then any settings given.
// It changes nothing if they do not hold together.
func (c *configuration) configure(world *member.World, m *member.Member) error {
	release := etcd.Release{Version: m.Version, Settings: m.Settings, Bugs: m.Bugs}
	if c.flags.Changed("version") || m.Version == "" {
		version := etcd.DefaultVersion
		if c.flags.Changed("version") {
			version = c.version
		}
		var err error
		if release, err = etcd.ParseRelease(version); err != nil {
			return err
		}
		maps.Copy(release.Bugs, world.Bugs)
	}
	s := &release.Settings
	c.flags.Visit(func(flag *pflag.Flag) {
		switch flag.Name {
		case "pre-vote":
			s.PreVote = c.settings.PreVote
		case "check-quorum":
			s.CheckQuorum = c.settings.CheckQuorum
		case "snapshot-count":
			s.SnapshotCount = c.settings.SnapshotCount
		case "snapshot-catchup-entries":
			s.CatchUpEntries = c.settings.CatchUpEntries
		case "heartbeat-interval":
			s.Heartbeat = time.Duration(c.heartbeat)
		case "election-timeout":
			s.ElectionTimeout = time.Duration(c.election)
		}
	})
	switch {
	case s.Heartbeat < time.Millisecond:
		return errors.New("--heartbeat-interval must be at least 1ms")
	case s.ElectionTimeout > 50*time.Second:
		return fmt.Errorf("--election-timeout[%v] is too long, and should be set less than 50s", s.ElectionTimeout)
	case s.ElectionTimeout/5 < s.Heartbeat:
		return fmt.Errorf("--election-timeout[%v] should be at least as 5 times as --heartbeat-interval[%v]", s.ElectionTimeout, s.Heartbeat)
	}
	m.Version, m.Settings, m.Bugs = release.Version, release.Settings, release.Bugs
	return nil
}

func defineCluster(flags *pflag.FlagSet) action {
	config := declareConfiguration(flags)
	names := flags.StringSlice("members", nil, "their names, as a,b,c or a@east,b@west; or how many (3)")
	token := flags.String("initial-cluster-token", etcd.DefaultToken, "mixed into the IDs")
	return func(c *call) error {
		if len(c.args) == 0 || len(c.args) > 2 {
			return errUsage
		}
		if c.args[0] != etcd.Product {
			return fmt.Errorf("%q is not a kind of cluster that Raftarium has; use etcd", c.args[0])
		}
		name := ""
		if len(c.args) == 2 {
			name = c.args[1]
		}
		return c.found(c.Task, name, *token, *names, config)
	}
}

// EnsureEtcd makes the default cluster if the run has no etcd yet.
func (o *Operator) EnsureEtcd(task *sim.Task) error {
	if len(etcd.Members(o.World)) > 0 {
		return nil
	}
	return o.found(task, "", etcd.DefaultToken, nil, declareConfiguration(pflag.NewFlagSet("", pflag.ContinueOnError)))
}

func (o *Operator) found(task *sim.Task, name, token string, specs []string, config *configuration) error {
	taken := o.takenNames()
	if name == "" {
		name = unusedName(taken, etcd.Product, etcd.Product, 2)
	}
	if err := claim(taken, name); err != nil {
		return err
	}
	members, err := newMembers(taken, specs)
	if err != nil {
		return err
	}
	if len(o.World.Members())+len(members) > maxRunMembers {
		return fmt.Errorf("a run can have at most %d members", maxRunMembers)
	}
	for _, m := range members {
		if err := config.configure(o.World, m); err != nil {
			return err
		}
	}
	group := etcd.NewGroup(o.World, name, token, members)
	o.World.Found(group)
	limit := patience * members[0].Settings.ElectionTimeout
	if !task.Poll(task.Now()+limit, func() bool { return etcd.Settled(group) }) && group.Leader() == nil {
		return fmt.Errorf("cluster %s elected no leader in %v", name, limit)
	}
	return nil
}

// takenNames maps each name in use to what it names.
func (o *Operator) takenNames() map[string]string {
	taken := map[string]string{}
	for _, m := range o.World.Members() {
		taken[m.Name], taken[m.Group.Name], taken[m.Site] = "member", "cluster", "site"
	}
	return taken
}

func unusedName(taken map[string]string, first, stem string, number int) string {
	for name := first; ; name, number = stem+strconv.Itoa(number), number+1 {
		if taken[name] == "" {
			return name
		}
	}
}

func claim(taken map[string]string, name string) error {
	if !validName.MatchString(name) {
		return fmt.Errorf("%q cannot be a name: start with a letter, and use up to 32 letters, digits, dots, dashes and underscores", name)
	}
	if taken[name] != "" {
		return fmt.Errorf("there is already a %s named %s", taken[name], name)
	}
	taken[name] = "member or cluster"
	return nil
}

func newMembers(taken map[string]string, specs []string) ([]*member.Member, error) {
	count := len(specs)
	if count == 0 {
		count = defaultMembers
	} else if n, err := strconv.Atoi(specs[0]); err == nil && count == 1 {
		count, specs = n, nil
	}
	if count < 1 || count > maxClusterMembers {
		return nil, fmt.Errorf("a cluster has 1 to %d members, not %d", maxClusterMembers, count)
	}
	var members []*member.Member
	for i := range count {
		spec := unusedName(taken, "m1", "m", 2)
		if specs != nil {
			spec = specs[i]
		}
		name, site, placed := strings.Cut(spec, "@")
		if err := claim(taken, name); err != nil {
			return nil, err
		}
		if placed && taken[site] != "site" && taken[site] != "cluster" {
			if !validName.MatchString(site) || site == name || taken[site] == "member" {
				return nil, fmt.Errorf("%q cannot be the name of a site", site)
			}
			taken[site] = "site"
		}
		members = append(members, &member.Member{Name: name, Site: site})
	}
	return members, nil
}
