package simctl

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/member"
	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/sim"
	"raftarium/engine/internal/trap"
)

const (
	maxChaosFaults = 1000
	// repairTime covers the commands that end a fault, which come a millisecond apart.
	repairTime = 3 * time.Millisecond
	// These defaults are in election timeouts: how long chaos lasts, and how often a fault begins.
	chaosTimeouts, timeoutsPerFault = 30, 3
)

// episode is one fault that Raft promises to survive, and what ends it. In both, $a is the member
// that it is about, and $b a peer.
type episode struct {
	kind, begin, end string
}

// step is a command in a plan.
type step struct {
	at      time.Duration
	command string
}

// chaos draws a plan. No member is the subject of two faults at once, so no command of it can fail.
type chaos struct {
	random      *sim.Stream
	members     []*member.Member
	kinds       []string
	every, stop time.Duration
	busyUntil   map[*member.Member]time.Duration
	steps       []step
}

func chaosKinds() []string { return []string{"crash", "pause", "partition", "link", "disk", "trap"} }

func defineChaos(flags *pflag.FlagSet) action {
	flags.String("for", "", "how long it goes on (30 election timeouts)")
	flags.String("every", "", "the mean time from one fault to the next (3 election timeouts)")
	kinds := flags.StringSlice("faults", chaosKinds(), "the kinds to draw from")
	dryRun := flags.Bool("dry-run", false, "only print the commands")
	return func(c *call) error {
		length, lengthErr := positive(flags, "for")
		every, everyErr := positive(flags, "every")
		if err := errors.Join(lengthErr, everyErr, vetKinds(*kinds)); err != nil {
			return err
		}
		members, err := c.chaosMembers()
		if err != nil {
			return err
		}
		timeout := members[0].Settings.ElectionTimeout
		length, every = cmp.Or(length, chaosTimeouts*timeout), cmp.Or(every, timeoutsPerFault*timeout)
		if length/every > maxChaosFaults {
			return fmt.Errorf("a fault every %v for %v is more than %d faults", every, length, maxChaosFaults)
		}
		plan := chaos{
			random: c.World.Random.Stream("chaos"), members: members, kinds: *kinds,
			every: every, stop: sim.WholeMillisecond(c.Task.Now() + length), busyUntil: map[*member.Member]time.Duration{},
		}
		for _, s := range plan.draw(c.Task.Now()) {
			c.Printf("sim at %d.%03d %s\n", s.at/time.Second, s.at%time.Second/time.Millisecond, s.command)
			if *dryRun {
				continue
			}
			script, _ := shell.Parse("sim " + s.command) // it holds only plain words
			if err := c.schedule(s.at, "sim "+s.command, script); err != nil {
				return err
			}
		}
		return nil
	}
}

func vetKinds(kinds []string) error {
	for _, kind := range kinds {
		if !slices.Contains(chaosKinds(), kind) {
			return fmt.Errorf("no kind of fault is named %q; there are %s", kind, strings.Join(chaosKinds(), ", "))
		}
	}
	if len(kinds) == 0 {
		return errors.New("--faults names no kind")
	}
	return nil
}

// chaosMembers returns the members that chaos may disturb. Those that are down were stopped on purpose.
func (c *call) chaosMembers() ([]*member.Member, error) {
	err := c.ensureCluster()
	members := c.World.Members()
	if err == nil && len(c.args) > 0 {
		members, err = c.members(c.args...)
	}
	members = slices.DeleteFunc(members, func(m *member.Member) bool { return !m.Running() })
	if err == nil && len(members) == 0 {
		err = declinef("none of the members is running")
	}
	return members, err
}

func pick[T any](random *sim.Stream, from ...T) T { return from[random.Below(len(from))] }

func (c *chaos) draw(now time.Duration) []step {
	gap := func() time.Duration { return sim.NextMillisecond(c.random.Between(0, 2*c.every)) }
	for at := sim.WholeMillisecond(now) + gap(); at < c.stop-repairTime; at += gap() {
		if free := slices.DeleteFunc(slices.Clone(c.members), func(m *member.Member) bool { return c.busyUntil[m] >= at }); len(free) > 0 {
			c.strike(pick(c.random, free...), at)
		}
	}
	slices.SortStableFunc(c.steps, func(a, b step) int { return cmp.Compare(a.at, b.at) })
	var names []string
	for _, m := range c.members {
		names = append(names, m.Name)
	}
	return append(c.steps, step{c.stop, "heal " + strings.Join(names, ",")})
}

func (c *chaos) strike(m *member.Member, at time.Duration) {
	timeout := m.Settings.ElectionTimeout
	// Some faults are too short for anyone to notice, most force an election, and a few outlast leases.
	length := c.random.Between(0, pick(c.random, timeout/2, 4*timeout, 4*timeout, 16*timeout))
	end := min(sim.NextMillisecond(at+length), c.stop-repairTime)
	peers := slices.DeleteFunc(slices.Clone(c.members), func(peer *member.Member) bool { return peer == m || peer.Group != m.Group })
	peer := ""
	if len(peers) > 0 {
		peer = pick(c.random, peers...).Name
	}
	kind := pick(c.random, c.kinds...)
	choices := slices.DeleteFunc(c.episodes(timeout, end-at), func(e episode) bool {
		return e.kind != kind || peer == "" && strings.Contains(e.begin, "$b")
	})
	if len(choices) == 0 {
		return
	}
	chosen, names := pick(c.random, choices...), strings.NewReplacer("$a", m.Name, "$b", peer)
	c.steps = append(c.steps, step{at, names.Replace(chosen.begin)})
	c.busyUntil[m] = end + repairTime
	for i, command := range strings.Split(chosen.end, "; ") {
		if command != "" {
			c.steps = append(c.steps, step{end + time.Duration(i)*time.Millisecond, names.Replace(command)})
		}
	}
}

func (c *chaos) episodes(timeout, length time.Duration) []episode {
	upTo := func(limit time.Duration) string {
		return fmt.Sprintf("%dms", max(c.random.Between(0, min(limit, maxLatency)), shortestBurst).Milliseconds())
	}
	setTrap, mend := "trap $a "+string(pick(c.random, trap.CommonPoints()...).Point), "link $a $b --restore"
	return []episode{
		{"crash", "crash $a", "start $a"},
		{"pause", "pause $a", "resume $a"},
		{"partition", "isolate $a", "heal $a"},
		{"partition", "partition $a $b", mend},
		{"link", "link $a $b --one-way", mend},
		{"link", fmt.Sprintf("link $a $b --loss %d%%", 10+c.random.Below(60)), mend},
		{"link", "link $a $b --latency " + upTo(timeout), mend},
		{"link", "link $a $b --burst " + upTo(3*timeout) + "/" + upTo(timeout), mend},
		{"disk", "disk $a --latency " + upTo(timeout/4), "disk $a --restore"},
		{"disk", fmt.Sprintf("disk $a --stall %dms", length.Milliseconds()), ""},
		{"trap", setTrap, "trap $a --clear"},
		{"trap", setTrap, "crash $a; trap $a --clear; start $a"},
		{"trap", setTrap + " --crash", "trap $a --clear; start $a"},
	}
}
