// Package hunt searches seeded random scenarios for one that breaks a check, and shrinks it. Like
// the engine, it is a pure function. Each call does one short run, so a caller can share the seeds
// among threads or draw progress in between.
package hunt

import (
	"fmt"
	"slices"
	"time"

	"raftarium/engine"
	"raftarium/engine/internal/bug"
	"raftarium/engine/scenario"
)

// Hunter tries seeds with some switches on. It holds no state, so threads may share one.
type Hunter struct {
	bugs []bug.Name
	// product, if set, is the only one whose seeds are tried.
	product string
}

// New makes a hunter. The only error is a name that is no switch's.
func New(bugs ...string) (Hunter, error) {
	var h Hunter
	for _, text := range bugs {
		name, err := bug.Lookup(text)
		if err != nil {
			return h, fmt.Errorf("no switch is named %q; there are %s", text, switchNames())
		}
		if !slices.Contains(h.bugs, name) {
			h.bugs = append(h.bugs, name)
		}
	}
	return h, nil
}

// Only returns a hunter that skips the seeds of every other product.
func (h Hunter) Only(product string) (Hunter, error) {
	if product != "etcd" && product != "consul" {
		return h, fmt.Errorf("no product is named %q; there are etcd and consul", product)
	}
	for _, name := range h.bugs {
		if name.Product() != product {
			return h, fmt.Errorf("the switch %s is not one of %s's", name, product)
		}
	}
	h.product = product
	return h, nil
}

func switchNames() (list string) {
	for i, s := range bug.All() {
		if i > 0 {
			list += ", "
		}
		list += string(s.Name)
	}
	return list
}

// Find is a scenario that breaks a check.
type Find struct {
	Seed uint64
	// Check names the check, Text says what it found, and At is when.
	Check, Text string
	At          time.Duration
	// Commands are all that ran. The last is `sim check`.
	Commands []Command
	// End is when the last command ended, and Digest is the run's then.
	End    time.Duration
	Digest string
	script script
}

// Command is a command, what it printed, and when it was given.
type Command struct {
	engine.Exchange
	Start time.Duration
}

// Transcript is the find as a scenario file.
func (f *Find) Transcript() string {
	var exchanges []engine.Exchange
	for _, command := range f.Commands {
		exchanges = append(exchanges, command.Exchange)
	}
	return scenario.Format(exchanges)
}

// Try plays one seed, and returns nil if nothing breaks. With switches on, it skips a seed whose product
// has none of them, and passes over a run that breaks without them too.
func (h Hunter) Try(seed uint64) *Find {
	g := newGenerator(seed)
	if !h.wants(g.product) {
		return nil
	}
	switches := h.switchesOf(g.product)
	t := newTrial(switches)
	defer t.run.Close()
	s := g.play(t)
	s.switches = switches
	if find := t.conclude(s); find != nil && find.needsItsSwitches() {
		return find
	}
	return nil
}

func (h Hunter) wants(product string) bool {
	return (h.product == "" || h.product == product) && (len(h.bugs) == 0 || len(h.switchesOf(product)) > 0)
}

func (h Hunter) switchesOf(product string) []bug.Name {
	return slices.DeleteFunc(slices.Clone(h.bugs), func(name bug.Name) bool { return name.Product() != product })
}

// needsItsSwitches plays the find's very commands with its switches off, and is true if nothing breaks then.
// One switch may bring another that it needs, and that other one's damage is not what was asked for.
func (f *Find) needsItsSwitches() bool {
	control := f.script
	if len(control.switches) == 0 {
		return true
	}
	var commands []string
	for _, command := range f.Commands[len(control.switches):] {
		commands = append(commands, command.Command)
	}
	control.body = commands[len(control.setUp):][:len(control.body)]
	for _, name := range control.switches {
		control.setUp = slices.Concat([]string{"sim bug off " + string(name)}, control.setUp)
	}
	return control.replay(f.Check) == nil
}
