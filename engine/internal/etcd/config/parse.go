package config

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/refusal"
)

// These end the program before it has a configuration. Any other error of Parse is a setting that etcd rejects,
// or a refusal.
type (
	// Usage is a command line that cannot be read. etcd exits with 2.
	Usage struct{ error }
	// Help is the text that --help asked for.
	Help string
	// Conflict is a variable whose flag was given too.
	Conflict string
	// Panic is a setting over which etcd panics.
	Panic struct{ error }
)

func (h Help) Error() string { return string(h) }

func (c Conflict) Error() string { return string(c) }

// ErrVersion is --version.
var ErrVersion = errors.New("the version was asked for")

// Sources says where a configuration came from.
type Sources struct {
	// Used has the names of variables. Unknown has the other ETCD_ variables, with their values.
	Used, Unknown  []string
	File           string
	DataDirOmitted bool
}

// Parse sets a configuration from a process's flags and variables, or from the file that they name.
func (c *Config) Parse(series string, process machine.Invocation) (sources Sources, err error) {
	args := process.Args[1:]
	if len(args) > 0 && (args[0] == "gateway" || args[0] == "grpc-proxy") {
		return sources, refusal.Errorf("`etcd %s` is not supported: Raftarium does not model proxies", args[0])
	}
	c.InitialClusterState = StateNew
	defaults := *c
	flags := newFlagSet(c, series)
	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		return sources, Help(flags.help())
	case err != nil:
		return sources, Usage{err}
	case flags.NArg() > 0:
		return sources, fmt.Errorf("%q is not a valid flag", flags.Arg(0))
	case flags.version:
		return sources, ErrVersion
	}
	if file := cmp.Or(flags.configFile, process.Env["ETCD_CONFIG_FILE"]); file != "" {
		*c = defaults
		flags = newFlagSet(c, series)
		err = flags.readFile(process.Files, file)
		sources.File = file
	} else {
		sources, err = flags.readEnvironment(process.Env)
		if flags.isSet("listen-client-urls") && !flags.isSet("advertise-client-urls") {
			c.AdvertiseClient = nil
		}
	}
	if err := cmp.Or(err, flags.notModelled, flags.validateLogger(), c.validate(), flags.validateTLSVersions()); err != nil {
		return sources, err
	}
	sources.DataDirOmitted = c.DataDir == ""
	c.complete(defaults)
	return sources, nil
}

// complete fills in what follows from the rest.
func (c *Config) complete(defaults Config) {
	c.Name = cmp.Or(c.Name, DefaultName)
	c.DataDir = cmp.Or(c.DataDir, c.Name+".etcd")
	c.Settings.SnapshotCount = cmp.Or(c.Settings.SnapshotCount, defaults.Settings.SnapshotCount)
	c.Settings.CatchUpEntries = cmp.Or(c.Settings.CatchUpEntries, defaults.Settings.CatchUpEntries)
	if c.ProgressNotifyInterval <= 0 {
		c.ProgressNotifyInterval = defaults.ProgressNotifyInterval
	}
	if c.InitialCluster == "" {
		// As in etcd, the default list follows the advertised URLs only if the member has been named.
		urls := c.AdvertisePeer
		if c.Name == DefaultName {
			urls = defaults.AdvertisePeer
		}
		c.InitialCluster = client.InitialCluster{c.Name: urls}.String()
	}
}

func (f *flagSet) isSet(name string) (set bool) {
	f.Visit(func(given *flag.Flag) { set = set || given.Name == name })
	return set
}

func variableOf(flagName string) string {
	return "ETCD_" + strings.ToUpper(strings.ReplaceAll(flagName, "-", "_"))
}

func (f *flagSet) readEnvironment(env map[string]string) (sources Sources, err error) {
	flagOf := map[string]string{}
	f.VisitAll(func(declared *flag.Flag) { flagOf[variableOf(declared.Name)] = declared.Name })
	for _, variable := range slices.Sorted(maps.Keys(env)) {
		name, value := flagOf[variable], env[variable]
		switch {
		case !strings.HasPrefix(variable, "ETCD_") || name == "version":
		case f.isSet(name):
			return sources, Conflict(variable)
		case name == "" || value == "":
			sources.Unknown = append(sources.Unknown, variable+"="+value)
		default:
			if bad := f.Set(name, value); bad != nil {
				err = fmt.Errorf("invalid value %q for %s: %w", value, variable, bad)
			} else {
				sources.Used = append(sources.Used, variable)
			}
		}
	}
	return sources, err
}

// Environment writes a configuration as the lines of a file of variables. It has what differs from the defaults.
func (c Config) Environment(series string, defaults Config) string {
	var text strings.Builder
	usual := newFlagSet(&defaults, series)
	written := map[string]bool{}
	newFlagSet(&c, series).VisitAll(func(declared *flag.Flag) {
		value, name := declared.Value.String(), strings.TrimPrefix(declared.Name, "experimental-")
		if value != usual.Lookup(declared.Name).Value.String() && !written[name] {
			written[name] = true
			fmt.Fprintf(&text, "%s=%s\n", variableOf(declared.Name), value)
		}
	})
	return text.String()
}
