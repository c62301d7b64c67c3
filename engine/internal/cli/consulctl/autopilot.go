package consulctl

import (
	"errors"
	"flag"
	"strconv"
	"strings"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consuldb"
)

func (in *invocation) readAutopilot(query client.Query) (config consuldb.AutopilotConfig, err error) {
	err = in.ask("Error querying Autopilot configuration", func(consul client.Consul) (err error) {
		config, err = client.Ask(consul, client.AutopilotConfigRequest{Query: query})
		return err
	})
	return config, err
}

func getAutopilot(in *invocation, _ []string) error {
	c, err := in.readAutopilot(in.query)
	if err != nil {
		return err
	}
	in.Printf("CleanupDeadServers = %v\n", c.CleanupDeadServers)
	in.Printf("LastContactThreshold = %v\n", c.LastContactThreshold)
	in.Printf("MaxTrailingLogs = %v\n", c.MaxTrailingLogs)
	in.Printf("MinQuorum = %v\n", c.MinQuorum)
	in.Printf("ServerStabilizationTime = %v\n", c.ServerStabilizationTime)
	in.Printf("RedundancyZoneTag = %q\n", c.RedundancyZoneTag)
	in.Printf("DisableUpgradeMigration = %v\n", c.DisableUpgradeMigration)
	in.Printf("UpgradeVersionTag = %q\n", c.UpgradeVersionTag)
	return nil
}

// setting makes a flag's function, which queues a change to one field of a configuration that is yet to be read.
func setting[Value any](changes *[]func(), field *Value, parse func(string) (Value, error)) func(string) error {
	return func(text string) error {
		value, err := parse(text)
		*changes = append(*changes, func() { *field = value })
		return err
	}
}

func parseCount[Count uint | uint64](text string) (Count, error) {
	count, err := strconv.ParseUint(text, 0, 64)
	return Count(count), err
}

// parseDuration has the errors of the Go release that built Consul, which put no quotes in them.
func parseDuration(text string) (time.Duration, error) {
	duration, err := time.ParseDuration(text)
	if err != nil {
		return 0, errors.New(strings.ReplaceAll(err.Error(), `"`, ""))
	}
	return duration, nil
}

func defineSetAutopilot(flags *flag.FlagSet) action {
	var c consuldb.AutopilotConfig
	var changes []func()
	asIs := func(text string) (string, error) { return text, nil }
	const enterprise = "is only stored; Consul Enterprise acts on it"
	flags.BoolFunc("cleanup-dead-servers", "remove failed servers from the Raft configuration",
		setting(&changes, &c.CleanupDeadServers, strconv.ParseBool))
	flags.Func("max-trailing-logs", "how many entries a healthy server may be behind",
		setting(&changes, &c.MaxTrailingLogs, parseCount))
	flags.Func("min-quorum", "the fewest servers that the removal of failed ones may leave",
		setting(&changes, &c.MinQuorum, parseCount))
	flags.Func("last-contact-threshold", "how long ago a healthy server may have heard from the leader",
		setting(&changes, &c.LastContactThreshold, parseDuration))
	flags.Func("server-stabilization-time", "how long a new server must be healthy before it may vote",
		setting(&changes, &c.ServerStabilizationTime, parseDuration))
	flags.Func("redundancy-zone-tag", enterprise, setting(&changes, &c.RedundancyZoneTag, asIs))
	flags.BoolFunc("disable-upgrade-migration", enterprise,
		setting(&changes, &c.DisableUpgradeMigration, strconv.ParseBool))
	flags.Func("upgrade-version-tag", enterprise, setting(&changes, &c.UpgradeVersionTag, asIs))
	return func(in *invocation, _ []string) (err error) {
		query := client.Query{Datacenter: in.query.Datacenter}
		c, err = in.readAutopilot(query)
		if err != nil {
			return err
		}
		for _, change := range changes {
			change()
		}
		request := client.SetAutopilotRequest{Query: query, Change: consuldb.AutopilotChange{Config: c, CAS: true}}
		var isSet bool
		err = in.ask("Error setting Autopilot configuration", func(consul client.Consul) (err error) {
			isSet, err = client.Ask(consul, request)
			return err
		})
		switch {
		case err != nil:
			return err
		case !isSet:
			in.Printf("Configuration could not be atomically updated, please try again\n")
			return exitStatus(1)
		default:
			in.Printf("Configuration updated!\n")
			return nil
		}
	}
}
