package simctl

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/etcd"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/sim"
	"raftarium/engine/internal/transport"
)

const (
	maxLatency    = time.Minute
	shortestBurst = 10 * time.Millisecond
)

// between visits each link from some members to others.
func between[Host comparable](senders, receivers []Host, visit func(from, to Host)) {
	for _, from := range senders {
		for _, to := range receivers {
			if from != to {
				visit(from, to)
			}
		}
	}
}

func (c *call) change(senders, receivers []member.Host, edit func(*sim.Fault)) {
	between(senders, receivers, func(from, to member.Host) {
		fault := c.World.Wire(from, to).Fault
		edit(&fault)
		c.World.SetFault(from, to, fault)
	})
}

func (c *call) changeBothWays(a, b []member.Host, edit func(*sim.Fault)) {
	c.change(a, b, edit)
	c.change(b, a, edit)
}

func reconnect(fault *sim.Fault) { fault.Cut, fault.Burst = false, sim.Burst{} }
func cut(fault *sim.Fault)       { fault.Cut, fault.Burst = true, sim.Burst{} }
func mend(fault *sim.Fault)      { *fault = sim.Fault{} }

func (c *call) allBut(members []member.Host) []member.Host {
	return slices.DeleteFunc(c.World.Hosts(), func(m member.Host) bool { return slices.Contains(members, m) })
}

// groups resolves each argument to members, none of which may be in two.
func (c *call) groups() ([][]member.Host, error) {
	if len(c.args) == 0 {
		return nil, errUsage
	}
	var groups [][]member.Host
	for _, word := range c.args {
		group, err := c.hosts(word)
		if err != nil {
			return nil, err
		}
		for _, m := range slices.Concat(groups...) {
			if slices.Contains(group, m) {
				return nil, fmt.Errorf("%s is on both sides", nameOf(m))
			}
		}
		groups = append(groups, group)
	}
	return groups, nil
}

func partition(c *call) error {
	groups, err := c.groups()
	if len(groups) == 1 {
		groups = append(groups, c.allBut(groups[0]))
	}
	for i, group := range groups {
		c.changeBothWays(group, slices.Concat(groups[i+1:]...), cut)
	}
	return err
}

func isolate(c *call) error {
	if _, err := c.hosts(c.args...); err != nil {
		return err
	}
	// The members of a site stay in touch with each other.
	for name := range strings.SplitSeq(strings.Join(c.args, ","), ",") {
		isolated, _ := c.hosts(name) // vetted above
		c.changeBothWays(isolated, c.allBut(isolated), cut)
	}
	return nil
}

func heal(c *call) (err error) {
	hosts := c.World.Hosts()
	if len(c.args) > 0 {
		hosts, err = c.hosts(c.args...)
	}
	c.changeBothWays(hosts, c.World.Hosts(), mend)
	var members []*member.Member
	for _, h := range hosts {
		if m, isMember := h.(*member.Member); isMember {
			members = append(members, m)
		}
	}
	between(members, c.World.Members(), func(a, b *member.Member) {
		a.LinkTo(b).Release(transport.Filter{}, 0)
		b.LinkTo(a).Release(transport.Filter{}, 0)
	})
	for _, m := range members {
		m.SetDiskFault(sim.DiskFault{})
		etcd.DelayWatches(m, 0)
		m.Traps.Clear()
	}
	return err
}

func defineLink(flags *pflag.FlagSet) action {
	latencyText := flags.String("latency", "", "time that each message takes, such as 200ms")
	baseText := flags.String("base-latency", "", "the link's own latency, which is no fault and outlasts mending; 0 for the default")
	lossText := flags.String("loss", "", "share of messages lost, such as 0.2 or 20%")
	burstText := flags.String("burst", "", "cut it and mend it in turn, for DOWN/UP, such as 2s/200ms")
	oneWay := flags.Bool("one-way", false, "alone: only messages from A to B get through; with another flag: change only that direction")
	restore := flags.Bool("restore", false, "mend the link")
	reconnects := flags.Bool("reconnect", false, "end a cut or a burst, and leave any latency and loss")
	return func(c *call) error {
		if len(c.args) != 2 || flags.NFlag() == 0 {
			return errUsage
		}
		latency, latencyErr := parseLatency(*latencyText)
		base, baseErr := parseLatency(*baseText)
		loss, lossErr := parseLoss(*lossText)
		burst, burstErr := parseBurst(*burstText)
		if err := errors.Join(latencyErr, baseErr, lossErr, burstErr); err != nil {
			return err
		}
		ends, err := c.groups()
		if err != nil {
			return err
		}
		edit := func(fault *sim.Fault) {
			if *restore {
				mend(fault)
			}
			if *reconnects {
				reconnect(fault)
			}
			if *latencyText != "" {
				fault.Latency = latency
			}
			if *lossText != "" {
				fault.Loss = loss
			}
			if *burstText != "" {
				fault.Burst = burst
			}
		}
		if *baseText != "" {
			setBase := func(from, to member.Host) { c.World.SetBaseLatency(from, to, base) }
			between(ends[0], ends[1], setBase)
			if !*oneWay {
				between(ends[1], ends[0], setBase)
			}
		}
		switch {
		case *oneWay && flags.NFlag() == 1:
			c.change(ends[0], ends[1], reconnect)
			c.change(ends[1], ends[0], cut)
		case *oneWay:
			c.change(ends[0], ends[1], edit)
		default:
			c.changeBothWays(ends[0], ends[1], edit)
		}
		return nil
	}
}

func parseLatency(text string) (time.Duration, error) {
	if text == "" {
		return 0, nil
	}
	latency, err := shell.ParseDuration(text)
	if err == nil && latency > maxLatency {
		err = fmt.Errorf("a latency of %s is over the limit of %v; a bare number is seconds", text, maxLatency)
	}
	return latency, err
}

func parseLoss(text string) (float64, error) {
	if text == "" {
		return 0, nil
	}
	number, percent := strings.CutSuffix(text, "%")
	loss, err := strconv.ParseFloat(number, 64)
	if percent {
		loss /= 100
	}
	if inRange := loss >= 0 && loss <= 1; err != nil || !inRange {
		return 0, fmt.Errorf("a loss of %q is not between 0 and 1, or 0%% and 100%%", text)
	}
	return loss, nil
}

func parseBurst(text string) (sim.Burst, error) {
	if text == "" {
		return sim.Burst{}, nil
	}
	downText, upText, _ := strings.Cut(text, "/")
	down, downErr := shell.ParseDuration(downText)
	up, upErr := shell.ParseDuration(upText)
	if downErr != nil || upErr != nil || min(down, up) < shortestBurst {
		return sim.Burst{}, fmt.Errorf("a burst of %q is not DOWN/UP, two times of at least %v, such as 2s/200ms", text, shortestBurst)
	}
	return sim.Burst{Down: min(down, sim.Forever), Up: min(up, sim.Forever)}, nil
}
