package simctl

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/cli/workload"
	"raftarium/engine/internal/etcd"
)

// shortestProgressPeriod bounds the requests that one cache makes.
const shortestProgressPeriod = 10 * time.Millisecond

func defineCache(flags *pflag.FlagSet) action {
	common := declareClient(flags)
	prefix := flags.String("prefix", "", "hold only the keys that start with this")
	from := flags.Int64("rev", 0, "start empty, and watch from this revision, past or future")
	flags.String("progress", "", "ask for a progress notice at once, and then this often, such as 1s")
	return func(c *call) error {
		period, err := positive(flags, "progress")
		switch {
		case err != nil:
			return err
		case period > 0 && period < shortestProgressPeriod:
			return fmt.Errorf("--progress must be %v or more", shortestProgressPeriod)
		case flags.Changed("rev") && *from < 1:
			return errors.New("--rev must be 1 or more")
		}
		target, err := c.target(common, "cache", etcd.Product)
		if err != nil {
			return err
		}
		cache := c.Environment.Cache(target, *prefix)
		cache.From, cache.ProgressEvery = *from, period
		return c.launch(common, &background{name: target.Name, kind: "cache", program: cache})
	}
}

func defineCached(flags *pflag.FlagSet) action {
	diff := flags.Bool("diff", false, "read the store, print the keys that differ, and exit 1 if any do")
	return func(c *call) (err error) {
		name := "cache"
		if len(c.args) > 1 {
			return errUsage
		} else if len(c.args) == 1 {
			name = c.args[0]
		}
		var cache *workload.Cache
		if b := c.client(name); b != nil {
			cache, _ = b.program.(*workload.Cache)
		}
		if cache == nil {
			return fmt.Errorf("no cache is named %q; `sim cache` starts one, and `sim clients` lists them", name)
		}
		lines := cache.Lines()
		if *diff {
			lines, err = cache.Differences(c.Task)
		}
		for _, line := range lines {
			c.Printf("%s\n", line)
		}
		if *diff && len(lines) > 0 {
			return errSilent
		}
		return decline(err)
	}
}
