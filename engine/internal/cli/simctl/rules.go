package simctl

import (
	"errors"
	"fmt"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/member"
	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/transport"
)

// declareRule declares the flags that pick messages, and returns a way to read them.
func declareRule(flags *pflag.FlagSet, countUsage string) func() (transport.Rule, error) {
	var rule transport.Rule
	flags.StringSliceVar(&rule.Types, "type", nil, "only these types, such as append, vote-answer or MsgApp")
	flags.Uint64Var(&rule.Index, "index", 0, "only messages that carry or acknowledge this entry")
	flags.IntVar(&rule.Count, "count", 0, countUsage)
	sent := flags.String("sent", "", "only the message sent at this time, such as 1.234567")
	return func() (_ transport.Rule, err error) {
		if flags.Changed("sent") {
			rule.Sent, err = shell.ParseDuration(*sent)
			if err != nil {
				return rule, fmt.Errorf("--sent: %w", err)
			}
		}
		switch {
		case flags.Changed("type") && len(rule.Types) == 0:
			err = errors.New("--type names no type")
		case flags.Changed("count") && rule.Count < 1:
			err = errors.New("--count must be at least 1")
		case flags.Changed("index") && rule.Index == 0:
			err = errors.New("--index must be at least 1")
		case flags.Changed("sent") && rule.Sent == 0:
			err = errors.New("--sent must be later than 0")
		case flags.Changed("sent") && rule.Count > 1:
			err = errors.New("--sent names one message, so --count cannot be more")
		default:
			err = rule.Vet()
		}
		return rule, err
	}
}

// eachLink visits the links from the members of the first argument to those of the second.
func (c *call) eachLink(visit func(from, to *member.Member)) error {
	if len(c.args) != 2 {
		return errUsage
	}
	senders, err := c.members(c.args[0])
	if err != nil {
		return err
	}
	receivers, err := c.members(c.args[1])
	if err != nil {
		return err
	}
	if len(senders) == 1 && len(receivers) == 1 && senders[0] == receivers[0] {
		return fmt.Errorf("%s sends no messages to itself", senders[0].Name)
	}
	between(senders, receivers, visit)
	return nil
}

func defineRule(drop bool) func(*pflag.FlagSet) action {
	return func(flags *pflag.FlagSet) action {
		read := declareRule(flags, "end the rule after this many messages on each link")
		after := flags.Int("after", 0, "first let this many pass on each link")
		return func(c *call) error {
			rule, err := read()
			if err != nil {
				return err
			}
			rule.Drop = drop
			rule.After = *after
			if rule.After < 0 {
				return errors.New("--after cannot be negative")
			}
			var refusals []error
			found := false
			err = c.eachLink(func(from, to *member.Member) {
				if err := from.LinkTo(to).AddRule(rule); !errors.Is(err, transport.ErrNoSuchMessage) {
					found = true
					refusals = append(refusals, err)
				}
			})
			if err == nil && !found {
				return transport.ErrNoSuchMessage
			}
			return errors.Join(append(refusals, err)...)
		}
	}
}

func defineRelease(flags *pflag.FlagSet) action {
	read := declareRule(flags, "deliver only the first this many on each link, and keep the rules")
	return func(c *call) error {
		rule, err := read()
		if err != nil {
			return err
		}
		return c.eachLink(func(from, to *member.Member) { from.LinkTo(to).Release(rule.Filter, rule.Count) })
	}
}
