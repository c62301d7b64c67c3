package simctl

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/cli/workload"
	"raftarium/engine/internal/etcd"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/record"
	"raftarium/engine/internal/shell"
)

const (
	defaultLock = "lock"
	// These are Consul's bounds, in seconds.
	shortestSessionTTL, longestSessionTTL = 10, 86400
)

func defineHolder(flags *pflag.FlagSet) action {
	common := declareClient(flags)
	var plan workload.HolderPlan
	flags.StringVar(&plan.Lock, "lock", defaultLock, "the lock's name; each lock has its own counter")
	flags.Int64Var(&plan.TTL, "ttl", 5, "the `seconds` that its lease lasts without a renewal; on Consul, 10 or more")
	lockDelay := flags.String("lock-delay", "15s", "on Consul, the `time` that a lost lock stays out of reach")
	work := flags.String("work", "1s", "the `time` between reading the counter and writing it")
	flags.IntVar(&plan.Rounds, "rounds", 1, "how many times to ask for the lock; 0 is until stopped")
	flags.BoolVar(&plan.Fence, "fence", false, "show the counter a token, so that it refuses a holder who has been overtaken")
	return func(c *call) (err error) {
		switch {
		case plan.Lock == "":
			return errors.New("--lock needs a name")
		case plan.TTL < 1:
			return fmt.Errorf("--ttl must be 1 or more, not %d", plan.TTL)
		case plan.Rounds < 0:
			return fmt.Errorf("--rounds must be 0 or more, not %d", plan.Rounds)
		}
		plan.Work, err = shell.ParseDuration(*work)
		if err != nil {
			return fmt.Errorf("--work: %w", err)
		}
		plan.Target, err = c.target(common, "holder", c.lockService(common))
		if err != nil {
			return err
		}
		if err := fitToConsul(&plan, flags, *lockDelay); err != nil {
			return err
		}
		plan.Log = c.Out
		return c.launch(common, &background{name: plan.Name, kind: "holder", program: c.Environment.Holder(plan)})
	}
}

// lockService is the product that a holder uses: any that it is pointed at, or else etcd, unless there is only Consul.
func (c *call) lockService(f clientFlags) string {
	isEtcd := func(group *member.Group) bool { return group.Product == etcd.Product }
	if len(*f.endpoints) > 0 || len(c.World.Groups) > 0 && !slices.ContainsFunc(c.World.Groups, isEtcd) {
		return ""
	}
	return etcd.Product
}

// fitToConsul reads the flags that mean something else there, or nothing on etcd.
func fitToConsul(plan *workload.HolderPlan, flags *pflag.FlagSet, lockDelay string) (err error) {
	switch {
	case !plan.Consul && flags.Changed("lock-delay"):
		return errors.New("--lock-delay is for Consul; etcd has no such delay")
	case !plan.Consul:
		return nil
	case !flags.Changed("ttl"):
		plan.TTL = shortestSessionTTL
	case plan.TTL < shortestSessionTTL || plan.TTL > longestSessionTTL:
		const format = "--ttl must be from %d to %d on Consul, not %d"
		return fmt.Errorf(format, shortestSessionTTL, longestSessionTTL, plan.TTL)
	}
	plan.LockDelay, err = shell.ParseDuration(lockDelay)
	if err != nil {
		return fmt.Errorf("--lock-delay: %w", err)
	}
	return nil
}

func showCounter(c *call) error {
	lock := defaultLock
	if len(c.args) > 1 {
		return errUsage
	} else if len(c.args) == 1 {
		lock = c.args[0]
	}
	counter := c.Environment.Counter(lock)
	if counter == nil {
		return fmt.Errorf("no `sim holder` has asked for a lock named %q", lock)
	}
	c.Printf("%d, after %s\n", counter.Value, record.Count(counter.Increments, "increment"))
	return nil
}
