package simctl

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/bug"
	"raftarium/engine/internal/consul"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/sim"
)

func signal(c *call) error {
	if len(c.args) == 0 {
		return errUsage
	}
	return c.signal(strings.TrimPrefix(strings.ToUpper(c.args[0]), "SIG"), c.args[1:])
}

// signal sends a signal to all the named members at the same instant.
func (c *call) signal(name string, names []string) error {
	effect := map[string]func(member.Host, *sim.Task){
		"INT":  func(m member.Host, task *sim.Task) { m.Terminate(task, true) },
		"TERM": func(m member.Host, task *sim.Task) { m.Terminate(task, false) },
		"KILL": func(m member.Host, _ *sim.Task) { m.Crash() },
		"STOP": func(m member.Host, _ *sim.Task) { m.Pause() },
		"CONT": func(m member.Host, _ *sim.Task) { m.Resume() },
	}[name]
	if effect == nil {
		return fmt.Errorf("signal %s is not modelled; use INT, TERM, KILL, STOP or CONT", name)
	}
	members, err := c.hosts(names...)
	var deliveries []func(*sim.Task)
	for _, m := range members {
		if name == "STOP" && !isUp(m) {
			return notRunning(m)
		}
		deliveries = append(deliveries, func(task *sim.Task) { effect(m, task) })
	}
	c.Task.Parallel(deliveries)
	return err
}

func notRunning(m member.Host) error {
	remedy := "start"
	if m.Status() == member.Paused {
		remedy = "resume"
	}
	return declinef("%s is %s; `sim %s %s` brings it back", nameOf(m), m.Status(), remedy, nameOf(m))
}

func isUp(h member.Host) bool { return h.Status() == member.Running || h.Status() == member.Paused }

func defineStart(flags *pflag.FlagSet) action {
	config := declareConfiguration(flags)
	cluster := flags.String("cluster", "", "the cluster of a newcomer")
	asClient := flags.Bool("client", false, "Consul: a newcomer is a client agent")
	return func(c *call) error {
		if len(c.args) == 0 {
			return errUsage
		}
		if err := c.ensureCluster(); err != nil {
			return err
		}
		if *asClient {
			return c.startClients(*cluster, flags)
		}
		if err := c.placeAdded(); err != nil {
			return err
		}
		if err := c.addNewcomers(*cluster, config); err != nil {
			return err
		}
		return c.eachHost(func(h member.Host) error {
			m, isMember := h.(*member.Member)
			switch {
			case h.Status() == member.Paused:
				return notRunning(h)
			case !isMember && flags.NFlag() > 0 && slices.Contains(c.args, nameOf(h)):
				return fmt.Errorf("%s is a client agent, which takes no settings here; edit its configuration", nameOf(h))
			case !isMember:
				return decline(h.Start())
			case *cluster != "" && *cluster != m.Group.Name:
				return fmt.Errorf("%s belongs to %s, not %s", m.Name, m.Group.Name, *cluster)
			case m.Running() && flags.NFlag() > 0:
				return fmt.Errorf("%s is running, so its settings cannot change; `sim stop %s` first", m.Name, m.Name)
			}
			if err := config.configure(c.Operator, m.Group.Product, m); err != nil {
				return err
			}
			return decline(m.Start())
		})
	}
}

// placeAdded gives a site to each machine that `etcdctl member add` made, at its first start: the one
// after its name, as in m4@west, or else that of its cluster's first member.
func (c *call) placeAdded() error {
	specs := strings.Split(strings.Join(c.args, ","), ",")
	for i, spec := range specs {
		name, site, placed := strings.Cut(spec, "@")
		m, err := c.World.Lookup(name)
		if err != nil {
			continue
		}
		specs[i] = name
		if m.Site != "" || m.ID != 0 {
			if placed && site != m.Site {
				return refusal.Errorf("%s cannot move to site %s; a machine gets its site at its first start", name, site)
			}
			continue
		}
		if !placed {
			site = m.Group.Members[0].Site
		} else if err := claimSite(c.takenNames(), site); err != nil {
			return err
		}
		if site != "" {
			m.Place(site)
		}
	}
	c.args = specs
	return nil
}

// addNewcomers makes a machine for each name that is new, with the settings of the cluster's first.
func (c *call) addNewcomers(cluster string, config *configuration) error {
	taken, names := c.takenNames(), strings.Split(strings.Join(c.args, ","), ",")
	specs := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return taken[name] != "" })
	if len(specs) == 0 {
		return nil
	}
	group, err := c.groupToJoin(specs[0], cluster, config.join)
	if err != nil {
		return err
	}
	if err := config.vetJoin(c.World, group, true); err != nil {
		return err
	}
	members, err := newMembers(taken, specs, "")
	if err != nil {
		return err
	}
	if len(group.Members)+len(members) > member.MaxMachines || len(c.World.Members())+len(members) > member.MaxMembers {
		return fmt.Errorf("a cluster can have at most %d machines over its life, and a run %d", member.MaxMachines, member.MaxMembers)
	}
	for _, m := range members {
		m.Release = group.Members[0].Release
		m.Bugs = maps.Clone(m.Bugs)
		options := m.Options.(consul.Options)
		options.Bootstrap, options.Join = false, nil
		m.Options = options
		if err := config.configure(c.Operator, group.Product, m); err != nil {
			return err
		}
	}
	if err := c.Consul.AddServers(group, members); err != nil {
		return err
	}
	for i, name := range names {
		names[i], _, _ = strings.Cut(name, "@")
	}
	c.args = names
	return nil
}

// startClients adds client agents to a datacenter.
func (c *call) startClients(cluster string, flags *pflag.FlagSet) error {
	if cluster == "" || flags.NFlag() != 2 {
		return errors.New("--client takes --cluster, and no other flag")
	}
	places, err := newClients(c.takenNames(), strings.Split(strings.Join(c.args, ","), ","))
	if err != nil {
		return err
	}
	group, err := c.groupToJoin(places[0].Name, cluster, nil)
	if err != nil {
		return err
	}
	return c.addClients(group, places)
}

func (o *Operator) addClients(group *member.Group, places []member.Whereabouts) error {
	added, err := o.Consul.AddClients(group, places)
	for _, h := range added {
		err = cmp.Or(err, decline(h.Start()))
	}
	return err
}

// groupToJoin finds the cluster of a new member. The command must name it, so that a mistyped name
// does not make a machine.
func (c *call) groupToJoin(newcomer, cluster string, join []string) (*member.Group, error) {
	for _, m := range c.World.Members() {
		if m.Group.Name != cluster && (cluster != "" || !slices.Contains(join, m.Name)) {
			continue
		}
		if m.Group.Product != consul.Product {
			return nil, fmt.Errorf("%s cannot join %s until `etcdctl member add %[1]s --peer-urls=URL` has announced it", newcomer, m.Group.Name)
		}
		return m.Group, nil
	}
	if cluster != "" {
		return nil, fmt.Errorf("no cluster is named %q", cluster)
	}
	if len(join) > 0 {
		_, err := c.World.Lookup(join[0])
		return nil, fmt.Errorf("--join: %w", err)
	}
	_, err := c.World.Lookup(newcomer)
	return nil, fmt.Errorf("%w. A newcomer needs --cluster or --join", err)
}

func logs(c *call) error {
	return c.eachHost(func(h member.Host) error {
		for _, line := range h.Journal() {
			c.Printf("%s %s\n", nameOf(h), line)
		}
		return nil
	})
}

func switchBug(c *call) error {
	if slices.Equal(c.args, []string{"list"}) {
		listBugs(c)
		return nil
	}
	if len(c.args) < 2 || c.args[0] != "on" && c.args[0] != "off" {
		return errUsage
	}
	name, err := bug.Lookup(c.args[1])
	if err != nil {
		return err
	}
	on, members, isForAll := c.args[0] == "on", c.World.Members(), len(c.args) == 2
	if !isForAll {
		members, err = c.members(c.args[2:]...)
		if err != nil {
			return err
		}
	}
	for _, m := range members {
		if m.Group.Product != name.Product() && !isForAll {
			return fmt.Errorf("%s runs %s, which does not have %s", m.Name, m.Group.Product, name)
		}
	}
	set := func(name bug.Name) {
		if isForAll {
			c.World.Bugs[name] = on
		}
		for _, m := range members {
			if m.Group.Product == name.Product() {
				m.SetBug(name, on)
			}
		}
	}
	set(name)
	if needed := name.Needs(); on && needed != "" {
		if !c.World.Bugs[needed] {
			c.Printf("%s is on too, since %s cannot show without it\n", needed, name)
		}
		set(needed)
	}
	return nil
}

func listBugs(c *call) {
	for _, known := range bug.All() {
		state := "off"
		var affected []string
		for _, m := range c.World.Members() {
			if m.Bugs[known.Name] {
				affected = append(affected, m.Name)
			}
		}
		if len(affected) > 0 {
			state = "on (" + strings.Join(affected, ",") + ")"
		} else if c.World.Bugs[known.Name] && len(c.World.Groups) == 0 {
			state = "on"
		}
		c.Printf("%s  %s  %s: %s\n", known.Name, state, known.Versions(), known.Summary)
	}
}
