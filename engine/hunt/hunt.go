// Package hunt searches seeded random scenarios for one that breaks a check, and shrinks it. Like
// the engine, it is a pure function. Each call does one short run, so a caller can share the seeds
// among threads or draw progress in between.
package hunt

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"raftarium/engine"
	"raftarium/engine/internal/bug"
	"raftarium/engine/scenario"
)

const (
	// A healed cluster gets this long to become whole, which is longer than any check waits.
	healingTime = 2 * time.Minute
	// convergence is a Find's Check when a healed cluster does not recover and no check says why.
	convergence = "convergence"
	// engineFault is a Find's Check when a run ends in engine.ErrEngineFault.
	engineFault = "engine-fault"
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

// Try runs one seed's scenario, and returns nil if nothing breaks. With switches on, it skips a seed
// whose product has none of them.
func (h Hunter) Try(seed uint64) *Find {
	s, wanted := h.script(seed)
	if !wanted {
		return nil
	}
	return s.play()
}

// script adds the switches to a scenario that was made with no knowledge of them.
func (h Hunter) script(seed uint64) (s script, wanted bool) {
	s = generate(seed)
	for _, name := range h.bugs {
		if name.Product() == s.product {
			s.setUp, wanted = slices.Insert(s.setUp, 0, "sim bug on "+string(name)), true
		}
	}
	return s, wanted || len(h.bugs) == 0 && (h.product == "" || h.product == s.product)
}

// script is a scenario without the commands that heal the cluster at its end.
type script struct {
	seed        uint64
	product     string
	clusters    string // their names, as an argument
	setUp, body []string
	// stop ends the clients that would never let the log stand still.
	stop []string
}

// trial is a script being played.
type trial struct {
	run      *engine.Run
	commands []Command
}

// do runs commands until a safety check is broken, and reports whether one is.
func (t *trial) do(commands ...string) (broken bool) {
	for _, command := range commands {
		start := t.run.Now()
		// Every command that can block is under `timeout`, so only an engine fault matters here.
		exchange, err := t.run.Execute(command)
		t.commands = append(t.commands, Command{exchange, start})
		if errors.Is(err, engine.ErrEngineFault) || slices.ContainsFunc(t.run.Findings(), isUnsafe) {
			return true
		}
	}
	return false
}

// isUnsafe leaves out the checks of liveness. Faults may rightly break those, until they are healed.
func isUnsafe(f engine.Finding) bool { return isSafety(f.Check) }

func isSafety(check string) bool {
	return check != "availability" && check != "catch-up" && check != convergence
}

// play returns nil if the run is safe throughout, and whole once it has healed.
func (s script) play() *Find {
	t := &trial{run: engine.New(engine.Options{})}
	defer t.run.Close()
	if t.do(s.setUp...) || t.do(s.body...) || t.heal(s) {
		return t.find(s, isUnsafe)
	}
	if t.run.Straggler() == "" {
		return nil
	}
	return t.find(s, func(f engine.Finding) bool { return !f.Repaired })
}

// playUnhealed is play for a script that is known to break a safety check with no more commands.
func (s script) playUnhealed() *Find {
	t := &trial{run: engine.New(engine.Options{})}
	defer t.run.Close()
	if t.do(s.setUp...) || t.do(s.body...) {
		return t.find(s, isUnsafe)
	}
	return nil
}

// heal ends every fault and waits until the clusters are whole. It reports whether safety broke.
func (t *trial) heal(s script) (broken bool) {
	broken = t.do("sim heal", "sim resume "+s.clusters) || t.do(s.stop...)
	refused := map[string]bool{} // a member that has been removed does not start
	for wait, end := 2, t.run.Now()+healingTime; !broken && t.run.Now() < end; wait *= 4 {
		// A member that was being added, or was leaving, may only now be there to start.
		for _, name := range t.run.Down() {
			if !refused[name] && !broken {
				broken = t.do("sim start " + name)
				refused[name] = t.commands[len(t.commands)-1].Status != 0
			}
		}
		broken = broken || t.do(fmt.Sprintf("sleep %ds", wait))
		if t.run.Straggler() == "" {
			break
		}
	}
	return broken
}

func (t *trial) find(s script, counts func(engine.Finding) bool) *Find {
	f := &Find{Seed: s.seed, Check: convergence, Text: "after healing, " + t.run.Straggler(), At: t.run.Now(), script: s}
	findings := t.run.Findings()
	if at := slices.IndexFunc(findings, counts); at >= 0 {
		f.Check = findings[at].Check
		f.Text = findings[at].Text
		f.At = findings[at].At
	}
	if err := t.run.Err(); errors.Is(err, engine.ErrEngineFault) {
		f.Check, f.At = engineFault, t.run.Now()
		f.Text, _, _ = strings.Cut(err.Error(), "\n")
	}
	if isSafety(f.Check) {
		// The body becomes just what ran, so that any healing in it can be shrunk too.
		f.script.setUp, f.script.body = s.setUp[:min(len(s.setUp), len(t.commands))], nil
		for _, command := range t.commands[len(f.script.setUp):] {
			f.script.body = append(f.script.body, command.Command)
		}
	}
	t.do("sim check")
	f.Commands = t.commands
	f.End = t.run.Now()
	f.Digest = t.run.Digest()
	return f
}
