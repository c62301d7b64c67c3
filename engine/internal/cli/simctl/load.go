package simctl

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/cli/workload"
	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/sim"
)

const (
	slowestLoad, fastestLoad = 0.001, 10_000 // operations a second
	maxLoadClients           = 1000
	maxWeight                = 1_000_000
)

func defineLoad(flags *pflag.FlagSet) action {
	common := declareClient(flags)
	var plan workload.LoadPlan
	rate := flags.Float64("rate", 10, "operations a second, over all its clients")
	duration := flags.String("duration", "", "end after this `time`, such as 30s (default: never)")
	timeout := flags.String("timeout", "2s", "give an operation up after this `time`")
	mix := flags.String("mix", "put", "the `operations` put, get, del and cas, with weights, such as put=3,get,cas")
	flags.IntVar(&plan.Clients, "clients", 8, "how many operations may be under way; one that finds no free client is skipped")
	flags.IntVar(&plan.Keys, "keys", 10, "how many keys to draw from")
	flags.StringVar(&plan.Prefix, "prefix", "k", "what comes before a key's number")
	return func(c *call) (err error) {
		switch {
		case !(*rate >= slowestLoad && *rate <= fastestLoad):
			return fmt.Errorf("--rate must be from %v to %d a second, not %v", slowestLoad, fastestLoad, *rate)
		case plan.Clients < 1 || plan.Clients > maxLoadClients:
			return fmt.Errorf("--clients must be from 1 to %d, not %d", maxLoadClients, plan.Clients)
		case plan.Keys < 1:
			return fmt.Errorf("--keys must be 1 or more, not %d", plan.Keys)
		}
		plan.Interval, plan.Duration = time.Duration(1e6 / *rate)*time.Microsecond, sim.Forever
		if flags.Changed("duration") {
			plan.Duration, err = positiveTime("duration", *duration)
			if err != nil {
				return err
			}
		}
		plan.Timeout, err = positiveTime("timeout", *timeout)
		if err != nil {
			return err
		}
		plan.Mix, err = parseMix(*mix)
		if err != nil {
			return err
		}
		plan.Target, err = c.target(common, "load", "")
		if err != nil {
			return err
		}
		return c.launch(common, &background{name: plan.Name, kind: "load", program: c.Environment.Load(plan), busyUntil: c.Task.Now() + plan.Duration})
	}
}

func positiveTime(flag, text string) (time.Duration, error) {
	d, err := shell.ParseDuration(text)
	if err == nil && d == 0 {
		err = errors.New("it must be more than 0")
	}
	if err != nil {
		return 0, fmt.Errorf("--%s: %w", flag, err)
	}
	return d, nil
}

func parseMix(text string) (mix []workload.Share, err error) {
	total := 0
	for part := range strings.SplitSeq(text, ",") {
		name, weight, weighted := strings.Cut(part, "=")
		share := workload.Share{Operation: workload.Operation(name), Weight: 1}
		if !slices.Contains([]workload.Operation{workload.Put, workload.Get, workload.Delete, workload.Swap}, share.Operation) {
			return nil, fmt.Errorf("--mix: no operation is named %q; use put, get, del or cas", name)
		}
		if weighted {
			share.Weight, err = strconv.Atoi(weight)
			if err != nil || share.Weight < 0 || share.Weight > maxWeight {
				return nil, fmt.Errorf("--mix: the weight of %s must be a whole number from 0 to %d, not %q", name, maxWeight, weight)
			}
		}
		mix = append(mix, share)
		total += share.Weight
	}
	if total == 0 {
		return nil, errors.New("--mix: every weight is 0")
	}
	return mix, nil
}
