// Package simctl is the `sim` command: what an operator does to machines and networks.
package simctl

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/check"
	"raftarium/engine/internal/cli/workload"
	"raftarium/engine/internal/consul"
	"raftarium/engine/internal/etcd"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/sim"
)

// Operator carries out the verbs on one run.
type Operator struct {
	World   *member.World
	Etcd    *etcd.Fleet
	Consul  *consul.Fleet
	Checker *check.Checker
	// Installers choose the release of a program, by its name.
	Installers map[string]func(version string) error
	actions    int                      // the number of actions ever scheduled
	trapsRun   bool                     // some trap has been given a command
	booting    map[string]*implicitBoot // by product
	// Schedule runs a script beside a terminal's foreground command at a time. A nil script interrupts it.
	Schedule func(terminal int, at time.Duration, text string, script *shell.Script) error
	// ScheduleKey takes what follows the word `terminal` in `sim at`.
	ScheduleKey func(at time.Duration, words []string) error
	// ReplayInputs takes the lines of `sim inputs`.
	ReplayInputs func(lines string) error
	// FoundedFirst is true if the run's first cluster came from `sim`, or is a default one that no command shaped.
	FoundedFirst bool
	// WantsOwnCluster is true if the latest client or server of etcd has no use for the default cluster as it is.
	WantsOwnCluster bool
	// SeedFixed makes `sim seed` yield to a seed given from outside.
	SeedFixed bool
	// Environment makes the background clients, and holds what they share.
	Environment *workload.Environment
	clients     []*background
}

// call is one use of a verb.
type call struct {
	*Operator
	*shell.Process
	args []string
}

type verb struct {
	name, arguments, summary string
	// define declares the verb's flags, and returns the action that reads them.
	define func(*pflag.FlagSet) action
}

type action func(*call) error

// errUsage is answered with the verb's usage.
var errUsage = errors.New("wrong arguments")

// errSilent fails a verb that has already printed its verdict.
var errSilent = errors.New("")

// declined is a verb that was understood, and that the state of the cluster did not allow. Like a
// failing etcdctl, that is an event of the run. Any other error of a verb makes a script fail.
type declined struct{ error }

func declinef(format string, args ...any) error { return declined{fmt.Errorf(format, args...)} }

// decline marks an error, if there is one, as declined.
func decline(err error) error {
	if err == nil {
		return nil
	}
	return declined{err}
}

func plain(act action) func(*pflag.FlagSet) action { return func(*pflag.FlagSet) action { return act } }

func verbs() []verb {
	return slices.Concat([]verb{
		{"cluster", "etcd|consul [NAME]", "start a cluster and wait for a leader", defineCluster},
		{"crash", "MEMBER...", "kill with SIGKILL: memory and unsynced writes are lost", onEach(member.Host.Crash)},
		{"stop", "MEMBER...", "stop with SIGTERM", plain(func(c *call) error { return c.signal("TERM", c.args) })},
		{"signal", "INT|TERM|KILL|STOP|CONT MEMBER...", "send a signal, and wait for its effect", plain(signal)},
		{"start", "MEMBER...", "start from what the disk holds, or start a newcomer", defineStart},
		{"pause", "MEMBER...", "freeze with SIGSTOP", plain(func(c *call) error { return c.signal("STOP", c.args) })},
		{"resume", "MEMBER...", "thaw with SIGCONT", onEach(member.Host.Resume)},
		{"wipe", "MEMBER...", "kill, and erase the disk", onEach(member.Host.Wipe)},
		{"partition", "a,b c...", "cut the links between groups of members or sites", plain(partition)},
		{"isolate", "MEMBER...", "cut every link of each member or site", plain(isolate)},
		{"heal", "[MEMBER...]", "mend every link, disk and watch stream and clear every trap, or those of some members", plain(heal)},
		{"link", "A B", "slow, thin out or mend one link", defineLink},
		{"hold", "FROM TO", "keep messages waiting as they arrive", defineRule(false)},
		{"drop", "FROM TO", "discard messages as they arrive, and those held", defineRule(true)},
		{"release", "FROM TO", "deliver held messages, and stop holding or dropping", defineRelease},
		{"elect", "MEMBER", "make a member the leader, or say why it cannot be", plain(elect)},
		{"timeout", "MEMBER...", "fire the election timer now", plain(timeout)},
		{"leader", "[CLUSTER...]", "print the leader", plain(leader)},
	}, faultVerbs(), clientVerbs(), []verb{
		{"bug", "on|off NAME [MEMBER...] | list", "bring back a historical bug", plain(switchBug)},
		{"use", "etcd|etcdctl VERSION", "choose the release that a program runs", plain(use)},
		{"seed", "[N]", "set or print the seed", defineSeed},
		{"at", "TIME|+DELAY COMMAND|interrupt|terminal N KEY", "do something later, even while another command runs", plain(at)},
		{"inputs", "<LINES", "replay what real programs did in a run that `raftarium up` saved", plain(replayInputs)},
		{"logs", "MEMBER...", "print recent log lines", plain(logs)},
		{"check", "", "say whether any invariant has been broken", plain(checkRun)},
	})
}

// Program returns `sim` for a shell.
func (o *Operator) Program() shell.Program {
	return shell.Program{Summary: "start clusters, and break machines and links: try `sim help`", Run: o.run}
}

func (o *Operator) run(p *shell.Process) int {
	if len(p.Args) == 1 || slices.Contains([]string{"help", "--help", "-h"}, p.Args[1]) {
		p.Printf("Usage: sim VERB [ARGUMENT...]. `sim VERB --help` says more.\n\n")
		for _, v := range verbs() {
			p.Printf("  %-10s %s\n", v.name, v.summary)
		}
		return 0
	}
	v, err := lookup(p.Args[1])
	if err != nil {
		return p.Refuse(shell.StatusUsage, "%v", err)
	}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	// What follows a time belongs to the command being scheduled.
	flags.SetInterspersed(v.name != "at")
	act := alsoOnClients(v.name, v.define(flags))
	usage := strings.TrimSpace(fmt.Sprintf("usage: sim %s %s\n%s", v.name, v.arguments, flags.FlagUsages()))
	err = flags.Parse(p.Args[2:])
	if errors.Is(err, pflag.ErrHelp) {
		p.Printf("sim %s: %s\n%s\n%s", v.name, v.summary, usage, notesOn(v.name))
		return 0
	}
	badFlags := err != nil
	if !badFlags {
		err = act(&call{o, p, flags.Args()})
	}
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errSilent):
		return 1
	}
	message := fmt.Sprintf("sim %s: %v", v.name, err)
	if _, ordinary := errors.AsType[declined](err); !ordinary {
		p.Report(message)
	}
	if badFlags || errors.Is(err, errUsage) {
		p.Errorf("%s\n%s\n", message, usage)
		return shell.StatusUsage
	}
	p.Errorf("%s\n", message)
	return 1
}

func lookup(name string) (verb, error) {
	var names []string
	for _, v := range verbs() {
		if v.name == name {
			return v, nil
		}
		names = append(names, v.name)
	}
	if near := shell.Suggest(name, names); len(near) > 0 {
		return verb{}, fmt.Errorf("no verb is named %q; did you mean %s?", name, strings.Join(near, " or "))
	}
	return verb{}, fmt.Errorf("no verb is named %q; `sim help` lists them", name)
}

// hosts resolves names of members, client agents, sites and clusters, given apart or joined by commas. It makes
// the default cluster if the run has none.
func (c *call) hosts(words ...string) ([]member.Host, error) {
	if len(words) == 0 {
		return nil, errUsage
	}
	if err := c.ensureCluster(); err != nil {
		return nil, err
	}
	var found []member.Host
	all := c.World.Hosts()
	for name := range strings.SplitSeq(strings.Join(words, ","), ",") {
		named := slices.DeleteFunc(slices.Clone(all), func(h member.Host) bool {
			place := h.Whereabouts()
			return name == "" || place.Site != name && place.Cluster != name
		})
		if at := slices.IndexFunc(all, func(h member.Host) bool { return nameOf(h) == name }); at >= 0 {
			named = all[at : at+1]
		} else if len(named) == 0 {
			_, err := c.World.Lookup(name)
			return nil, err
		}
		for _, h := range named {
			if !slices.Contains(found, h) {
				found = append(found, h)
			}
		}
	}
	return found, nil
}

func nameOf(h member.Host) string { return h.Whereabouts().Name }

// members is hosts for a verb that needs Raft. A site or a cluster stands for its members alone.
func (c *call) members(words ...string) (found []*member.Member, err error) {
	hosts, err := c.hosts(words...)
	names := strings.Split(strings.Join(words, ","), ",")
	for _, h := range hosts {
		if m, isMember := h.(*member.Member); isMember {
			found = append(found, m)
		} else if slices.Contains(names, nameOf(h)) {
			_, err = c.World.Lookup(nameOf(h))
			return nil, err
		}
	}
	if err == nil && len(found) == 0 {
		err = fmt.Errorf("%s has only client agents", strings.Join(names, ", "))
	}
	return found, err
}

func (c *call) ensureCluster() error {
	if len(c.World.Groups) > 0 || c.Consul.Launched {
		return nil
	}
	return c.Ensure(c.Task, etcd.Product)
}

// each applies a verb to every member named, once all the names have proved good.
func (c *call) each(do func(*member.Member) error) error {
	members, err := c.members(c.args...)
	for _, m := range members {
		if err := do(m); err != nil {
			return err
		}
	}
	return err
}

// eachHost is each for a verb that also takes client agents.
func (c *call) eachHost(do func(member.Host) error) error {
	hosts, err := c.hosts(c.args...)
	for _, h := range hosts {
		if err := do(h); err != nil {
			return err
		}
	}
	return err
}

func onEach(do func(member.Host)) func(*pflag.FlagSet) action {
	return plain(func(c *call) error {
		return c.eachHost(func(h member.Host) error {
			do(h)
			return nil
		})
	})
}

func (c *call) within(d time.Duration, ready func() bool) bool {
	return c.Task.Poll(c.Task.Now()+min(d, sim.Forever), ready)
}
