package simctl

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/cli/workload"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consul"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/sim"
)

const maxRunningClients = 100

func clientVerbs() []verb {
	return []verb{
		{"load", "[NAME]", "send requests in the background, until `sim stop load`", defineLoad},
		{"holder", "[NAME]", "in the background, take a lock and add one to a counter outside the cluster", defineHolder},
		{"counter", "[LOCK]", "print the counter that a lock's holders add to", plain(showCounter)},
		{"cache", "[NAME]", "in the background, list etcd's keys and keep a copy fresh with a watch", defineCache},
		{"cached", "[CLIENT]", "print a cache's keys, or how they differ from the store's", defineCached},
		{"clients", "[CLIENT...]", "say what each background client has done; pause, resume, stop and crash take their names", plain(listClients)},
	}
}

// background is a client that the operator has started.
type background struct {
	name, kind string
	program    workload.Program
	task       *sim.Task
	// busyUntil is when a load stops sending. It is 0 for other clients, which may end at any time.
	busyUntil time.Duration
}

// clientFlags are those that every background client takes.
type clientFlags struct {
	endpoints *[]string
	wait      *bool
}

func declareClient(flags *pflag.FlagSet) clientFlags {
	return clientFlags{
		flags.StringSlice("endpoints", nil, "the members, client agents, site or cluster to talk to (default: all of the first cluster)"),
		flags.Bool("wait", false, "stay in the foreground, so that & makes it a job"),
	}
}

// loginTimeout is etcdctl's.
const loginTimeout = 2 * time.Second

// target names a new client, and finds its members. The client needs product, or any if that is "".
func (c *call) target(f clientFlags, kind, product string) (target workload.Target, err error) {
	if len(c.args) > 1 {
		return target, errUsage
	}
	if product != "" && len(*f.endpoints) == 0 {
		err = c.Ensure(c.Task, product)
	}
	err = errors.Join(err, c.ensureCluster())
	if err != nil {
		return target, err
	}
	words := *f.endpoints
	for _, group := range c.World.Groups {
		if len(words) == 0 && (product == "" || group.Product == product) {
			words = []string{group.Name}
		}
	}
	hosts, err := c.endpointsOf(words)
	if err != nil {
		return target, err
	}
	first, runs := hosts[0].Whereabouts(), consul.Product
	if m, isMember := hosts[0].(*member.Member); isMember {
		runs = m.Group.Product
	}
	if product != "" && runs != product {
		return target, fmt.Errorf("a %s needs %s, and %s runs %s", kind, product, first.Name, runs)
	}
	for _, h := range hosts {
		if h.Whereabouts().Cluster != first.Cluster {
			return target, fmt.Errorf("%s and %s are in different clusters; a client talks to one", first.Name, nameOf(h))
		}
		target.Endpoints = append(target.Endpoints, nameOf(h))
	}
	target.Consul, target.Token = runs == consul.Product, c.Getenv("CONSUL_HTTP_TOKEN")
	target.Name, err = c.clientName(kind)
	if err == nil && !target.Consul {
		err = c.logIn(&target)
	}
	return target, err
}

// logIn makes a client of etcd the user that etcdctl's variables name, and has it explain its first denial.
func (c *call) logIn(target *workload.Target) error {
	name, isExplained := target.Name, false
	target.Denied = func(why string) {
		if !isExplained {
			c.Hint("%s was denied: %s. Start it with ETCDCTL_USER=NAME:PASSWORD to choose its user.", name, why)
		}
		isExplained = true
	}
	user, password := c.Getenv("ETCDCTL_USER"), c.Getenv("ETCDCTL_PASSWORD")
	if password == "" {
		user, password, _ = strings.Cut(user, ":")
	}
	if user == "" {
		return nil
	}
	if password == "" {
		return errors.New("ETCDCTL_USER has no password, and none is asked for; use NAME:PASSWORD or ETCDCTL_PASSWORD")
	}
	target.Login = &client.Login{User: user, Password: password, Timeout: loginTimeout}
	return nil
}

// endpointsOf takes a site or a cluster for its members. A client agent must be named.
func (c *call) endpointsOf(words []string) ([]member.Host, error) {
	hosts, err := c.hosts(words...)
	hosts = slices.DeleteFunc(hosts, func(h member.Host) bool {
		_, isMember := h.(*member.Member)
		return !isMember && !slices.Contains(words, nameOf(h))
	})
	if err == nil && len(hosts) == 0 {
		err = fmt.Errorf("%s has no member; name its client agents", strings.Join(words, ","))
	}
	return hosts, err
}

// clientName returns the name that was given, or else the first free name of kind, kind2 and so on.
func (c *call) clientName(kind string) (string, error) {
	taken, running := c.takenNames(), 0
	for _, b := range c.clients {
		if !b.task.Done() {
			taken[b.name] = "running client"
			running++
		}
	}
	if running >= maxRunningClients {
		return "", fmt.Errorf("at most %d clients can run at once", maxRunningClients)
	}
	name := unusedName(taken, kind, kind)
	if len(c.args) > 0 {
		name = c.args[0]
	}
	return name, claim(taken, name, "client")
}

// launch runs a program on a task of its own. It replaces an ended client of the same name.
func (c *call) launch(f clientFlags, b *background) error {
	start := c.World.Loop.Go
	if *f.wait {
		start = c.Task.Go
	}
	var failure error
	b.task = start(func(task *sim.Task) {
		failure = b.program.Run(task)
		if failure != nil {
			c.Errorf("%s: %v\n", b.name, failure)
		}
	})
	c.clients = append(slices.DeleteFunc(c.clients, func(old *background) bool { return old.name == b.name }), b)
	if !*f.wait {
		return nil
	}
	defer func() { b.task.Terminate(c.Task.Forced) }()
	c.JoinAfter(b.busyUntil, b.task)
	if failure != nil {
		return errSilent
	}
	return nil
}

// LoadedUntil is when the first of the running loads ends by itself. It is 0 if none is running.
func (o *Operator) LoadedUntil() (until time.Duration) {
	for _, b := range o.clients {
		running := b.busyUntil > 0 && !b.task.Done() && !b.task.Paused()
		if running && (until == 0 || b.busyUntil < until) {
			until = b.busyUntil
		}
	}
	return until
}

func (o *Operator) client(name string) *background {
	if at := slices.IndexFunc(o.clients, func(b *background) bool { return b.name == name }); at >= 0 {
		return o.clients[at]
	}
	return nil
}

func (o *Operator) clientNames() (names []string) {
	for _, b := range o.clients {
		names = append(names, b.name)
	}
	return names
}

// clientSignal is what a verb does to a client, or nil.
func clientSignal(verb string) func(*sim.Task) {
	return map[string]func(*sim.Task){
		"pause": (*sim.Task).Pause, "resume": (*sim.Task).Continue,
		"stop":  func(task *sim.Task) { task.Terminate(false) },
		"crash": func(task *sim.Task) { task.Terminate(true) },
	}[verb]
}

// alsoOnClients lets the verbs that signal a member signal a client too.
func alsoOnClients(verb string, onMembers action) action {
	send := clientSignal(verb)
	if send == nil {
		return onMembers
	}
	return func(c *call) error {
		var clients []*background
		var others []string
		taken := c.takenNames()
		for name := range strings.SplitSeq(strings.Join(c.args, ","), ",") {
			if b := c.client(name); b != nil && taken[name] == "" {
				clients = append(clients, b)
			} else {
				others = append(others, name)
			}
		}
		if len(clients) == 0 {
			return onMembers(c)
		}
		c.args = others
		if len(others) > 0 {
			if err := onMembers(c); err != nil {
				return err
			}
		}
		for _, b := range clients {
			if !b.task.Done() {
				send(b.task)
			}
			if b.task.Killed() {
				c.Task.Join(b.task)
			}
		}
		return nil
	}
}

func listClients(c *call) error {
	for _, name := range c.args {
		if c.client(name) == nil {
			return fmt.Errorf("no client is named %q; `sim clients` lists them", name)
		}
	}
	for _, b := range c.clients {
		if len(c.args) == 0 || slices.Contains(c.args, b.name) {
			c.Printf("%s (%s, %s): %s\n", b.name, b.kind, b.state(), b.program.Summary())
		}
	}
	return nil
}

func (b *background) state() string {
	switch {
	case b.task.Done():
		return "ended"
	case b.task.Paused():
		return "paused"
	}
	return "running"
}
