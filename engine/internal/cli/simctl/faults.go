package simctl

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/etcd"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/sim"
	"raftarium/engine/internal/trap"
)

const maxTrapCount = 1000

func faultVerbs() []verb {
	return []verb{
		{"disk", "MEMBER...", "slow, stall or mend a disk", defineDisk},
		{"watches", "MEMBER...", "slow or mend an etcd member's watch streams", defineWatches},
		{"trap", "MEMBER [POINT]", "hold or crash a member at a point in its work", defineTrap},
		{"chaos", "[MEMBER...]", "cause seeded random faults for a time, then heal", defineChaos},
	}
}

// notesOn is what a verb's help says after its flags.
func notesOn(verb string) (notes string) {
	if verb == "trap" {
		notes = "points:\n"
		for _, place := range trap.Points() {
			notes += fmt.Sprintf("  %-22s %s\n", place.Point, place.Summary)
		}
	}
	return notes
}

// positive reads a flag that is a time above zero. One that was not given is 0.
func positive(flags *pflag.FlagSet, name string) (time.Duration, error) {
	flag := flags.Lookup(name)
	if !flag.Changed {
		return 0, nil
	}
	d, err := shell.ParseDuration(flag.Value.String())
	switch {
	case err != nil:
		return 0, fmt.Errorf("--%s: %w", name, err)
	case d < time.Microsecond:
		return 0, fmt.Errorf("--%s must be more than 0", name)
	}
	return min(d, sim.Forever), nil
}

func defineDisk(flags *pflag.FlagSet) action {
	flags.String("latency", "", "time that each sync takes, such as 50ms")
	flags.String("stall", "", "complete no sync for this long, such as 30s")
	restore := flags.Bool("restore", false, "mend the disk")
	return func(c *call) error {
		if flags.NFlag() == 0 {
			return errUsage
		}
		latency, latencyErr := positive(flags, "latency")
		stall, stallErr := positive(flags, "stall")
		if err := errors.Join(latencyErr, stallErr); err != nil {
			return err
		}
		if latency > maxLatency {
			return fmt.Errorf("a latency of %v is over the limit of %v; a bare number is seconds", latency, maxLatency)
		}
		return c.each(func(m *member.Member) error {
			fault := m.DiskFault()
			if *restore {
				fault = sim.DiskFault{}
			}
			if latency > 0 {
				fault.Latency = latency
			}
			if stall > 0 {
				fault.StalledUntil = c.Task.Now() + stall
			}
			m.SetDiskFault(fault)
			return nil
		})
	}
}

func defineWatches(flags *pflag.FlagSet) action {
	flags.String("delay", "", "time that each stream sleeps before it sends a response, such as 1s")
	restore := flags.Bool("restore", false, "send at full speed again")
	return func(c *call) error {
		delay, err := positive(flags, "delay")
		switch {
		case err != nil:
			return err
		case *restore == (delay > 0):
			return errUsage
		case delay > maxLatency:
			return fmt.Errorf("a delay of %v is over the limit of %v; a bare number is seconds", delay, maxLatency)
		}
		members, err := c.members(c.args...)
		for _, m := range members {
			if m.Group.Product != etcd.Product {
				return fmt.Errorf("%s runs %s, which has no watch streams", m.Name, m.Group.Product)
			}
		}
		for _, m := range members {
			etcd.DelayWatches(m, delay)
		}
		return err
	}
}

func defineTrap(flags *pflag.FlagSet) action {
	read := declareTrap(flags)
	release := flags.Bool("release", false, "with no point: let what is held go on, and keep the traps")
	remove := flags.Bool("clear", false, "with no point: remove the traps, and let what is held go on")
	return func(c *call) error {
		if *release || *remove {
			if flags.NFlag() > 1 {
				return errors.New("--release and --clear take no other flag")
			}
			return c.letGo(*remove)
		}
		if len(c.args) < 2 {
			return errUsage
		}
		last := len(c.args) - 1
		wanted, err := read(c, trap.Point(c.args[last]))
		if err != nil {
			return err
		}
		c.args = c.args[:last]
		isEtcds := slices.ContainsFunc(trap.EtcdPoints(), func(place trap.Place) bool { return place.Point == wanted.Point })
		return c.each(func(m *member.Member) error {
			if isEtcds && m.Group.Product != etcd.Product {
				return fmt.Errorf("%s runs %s, and only etcd has the point %s", m.Name, m.Group.Product, wanted.Point)
			}
			return m.Traps.Add(wanted)
		})
	}
}

func (c *call) letGo(remove bool) error {
	members, err := c.members(c.args...)
	freed := remove
	for _, m := range members {
		if remove {
			m.Traps.Clear()
		} else if m.Traps.Release() {
			freed = true
		}
	}
	if err == nil && !freed {
		return declinef("nothing is held there; --clear removes a trap that has not been reached")
	}
	return err
}

// declareTrap declares the flags that make a trap, and returns a way to read them.
func declareTrap(flags *pflag.FlagSet) func(*call, trap.Point) (trap.Trap, error) {
	var wanted trap.Trap
	hold := flags.Bool("hold", false, "keep it there until --release; this is the default, unless --run is given")
	flags.String("for", "", "hold it for this long, such as 2s")
	crash := flags.Bool("crash", false, "kill it there with SIGKILL")
	command := flags.String("run", "", "start this verb or shell line at the next millisecond")
	flags.StringVar(&wanted.Key, "key", "", "only at an entry that may write this key")
	flags.IntVar(&wanted.Count, "count", 1, "act this many times")
	flags.IntVar(&wanted.After, "after", 0, "first let it pass this many times")
	return func(c *call, point trap.Point) (_ trap.Trap, err error) {
		wanted.For, err = positive(flags, "for")
		if err != nil {
			return wanted, err
		}
		wanted.Point, wanted.Action = point, trap.Hold
		holds := *hold || wanted.For > 0
		if *crash {
			wanted.Action = trap.Kill
		} else if flags.Changed("run") && !holds {
			wanted.Action = trap.Pass
		}
		at := slices.IndexFunc(trap.Points(), func(place trap.Place) bool { return place.Point == point })
		switch {
		case at < 0:
			err = fmt.Errorf("no point is named %q; `sim trap --help` lists them", point)
		case *crash && holds:
			err = errors.New("a trap either holds or crashes; to do both, add --run with `sleep` and `sim crash` to a hold")
		case flags.Changed("key") && wanted.Key == "":
			err = errors.New("--key names no key")
		case wanted.Key != "" && !trap.Points()[at].Keyed:
			err = fmt.Errorf("%s is not about one entry, so it takes no --key", point)
		case wanted.Count < 1 || wanted.Count > maxTrapCount:
			err = fmt.Errorf("--count must be from 1 to %d", maxTrapCount)
		case wanted.After < 0:
			err = errors.New("--after cannot be negative")
		case flags.Changed("run") && *command == "":
			err = errors.New("--run names no command")
		case flags.Changed("run"):
			wanted.Command = commandText([]string{*command})
			wanted.Run, err = c.later(wanted.Command)
		}
		return wanted, err
	}
}

// later returns a way to start a command beside whatever is running then.
func (o *Operator) later(text string) (func(), error) {
	script, problem := shell.Parse(text)
	if problem != nil {
		return nil, fmt.Errorf("%s: %s", text, problem.Cause)
	}
	o.trapsRun = true
	// This fails only if thousands of actions are waiting, and then there is no command to tell.
	return func() { _ = o.Schedule(1, o.World.Loop.Now(), text, script) }, nil
}
