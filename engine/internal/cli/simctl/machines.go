package simctl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/bug"
	"raftarium/engine/internal/member"
)

func stop(c *call) error {
	return c.each(func(m *member.Member) error {
		m.Stop(c.Task)
		return nil
	})
}

func pause(c *call) error {
	return c.each(func(m *member.Member) error {
		if m.Node() == nil {
			return notRunning(m)
		}
		m.Pause()
		return nil
	})
}

func notRunning(m *member.Member) error {
	remedy := "start"
	if m.Status() == member.Paused {
		remedy = "resume"
	}
	return fmt.Errorf("%s is %s; `sim %s %s` brings it back", m.Name, m.Status(), remedy, m.Name)
}

func defineStart(flags *pflag.FlagSet) action {
	config := declareConfiguration(flags)
	return func(c *call) error {
		reconfigured := slices.ContainsFunc(c.Args[2:], func(arg string) bool { return !slices.Contains(c.args, arg) })
		return c.each(func(m *member.Member) error {
			switch {
			case m.Status() == member.Paused:
				return notRunning(m)
			case m.Running() && reconfigured:
				return fmt.Errorf("%s is running, so its settings cannot change; `sim stop %s` first", m.Name, m.Name)
			}
			err := config.configure(c.World, m)
			if err == nil {
				m.Start()
			}
			return err
		})
	}
}

func logs(c *call) error {
	return c.each(func(m *member.Member) error {
		for _, line := range m.Journal() {
			c.Printf("%s %s\n", m.Name, line)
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
	on, members := c.args[0] == "on", c.World.Members()
	if len(c.args) == 2 {
		c.World.Bugs[name] = on
	} else if members, err = c.members(c.args[2:]...); err != nil {
		return err
	}
	for _, m := range members {
		m.SetBug(name, on)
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
		c.Printf("%s  %s  %s: %s\n", known.Name, state, known.Versions, known.Summary)
	}
}
