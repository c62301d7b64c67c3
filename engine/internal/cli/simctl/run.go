package simctl

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/record"
	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/sim"
)

func defineSeed(flags *pflag.FlagSet) action {
	keep := flags.Bool("keep", false, "pass over every later seed")
	return func(c *call) error {
		err := seed(c)
		c.SeedFixed = c.SeedFixed || *keep && err == nil
		return err
	}
}

func seed(c *call) error {
	if len(c.args) == 0 {
		c.Printf("%d\n", c.World.Random.Seed())
		return nil
	}
	value, err := strconv.ParseUint(c.args[0], 10, 64)
	if err != nil || len(c.args) > 1 {
		return fmt.Errorf("a seed is one whole number from 0 up, not %q", strings.Join(c.args, " "))
	}
	if !c.SeedFixed {
		c.World.Random.Reseed(value)
	}
	return nil
}

func at(c *call) error {
	if len(c.args) < 2 {
		return errUsage
	}
	delay, relative := strings.CutPrefix(c.args[0], "+")
	when, err := shell.ParseDuration(delay)
	if err != nil {
		return err
	}
	if relative {
		when += c.Task.Now()
	}
	when = sim.WholeMillisecond(when)
	if when < c.Task.Now().Truncate(time.Millisecond) {
		return fmt.Errorf("%s has passed: it is %s now. +%s would count from now", c.args[0], record.Seconds(c.Task.Now()), delay)
	}
	if c.args[1] == "terminal" {
		return c.countAction(func() error { return c.ScheduleKey(when, c.args[2:]) })
	}
	text := commandText(c.args[1:])
	if text == "interrupt" {
		return c.schedule(when, text, nil)
	}
	script, problem := shell.Parse(text)
	if problem != nil {
		return fmt.Errorf("%s: %s", text, problem.Cause)
	}
	return c.schedule(when, text, script)
}

func replayInputs(c *call) error {
	if len(c.args) > 0 {
		return errUsage
	}
	return c.ReplayInputs(c.ReadAllAtOnce())
}

// maxActions stops a chain of actions in which each schedules the next.
const maxActions = 100_000

func (c *call) schedule(when time.Duration, text string, script *shell.Script) error {
	return c.countAction(func() error { return c.Schedule(c.Terminal(), when, text, script) })
}

func (o *Operator) countAction(schedule func() error) error {
	if o.actions >= maxActions {
		return fmt.Errorf("this run has scheduled %d actions, which is the limit", maxActions)
	}
	err := schedule()
	if err == nil {
		o.actions++
	}
	return err
}

// TrapsRunCommands reports whether a trap has been given a command, which may then run at any time.
func (o *Operator) TrapsRunCommands() bool { return o.trapsRun }

// commandText takes one argument as a shell line, and several as the words of a command. A verb
// needs no `sim` before it.
func commandText(words []string) string {
	text := words[0]
	if len(words) > 1 {
		var quoted []string
		for _, word := range words {
			quoted = append(quoted, shell.Quote(word))
		}
		text = strings.Join(quoted, " ")
	}
	first, rest, _ := strings.Cut(text, " ")
	if _, err := lookup(first); err != nil {
		return text
	}
	// `timeout` is also a program, which takes a duration.
	limit, _, _ := strings.Cut(rest, " ")
	if _, err := shell.ParseDuration(limit); first == "timeout" && err == nil {
		return text
	}
	return "sim " + text
}

func checkRun(c *call) error {
	if len(c.args) > 0 {
		return errUsage
	}
	verdict, ok := c.Checker.Verdict()
	c.Printf("%s", verdict)
	if !ok {
		c.Report("sim check: " + verdict)
		return errSilent
	}
	return nil
}
