// Package config reads the settings of `consul agent` 1.7.3 from its flags and files. It knows every real flag and
// key. Those that Config has are modelled, those that would change the outcome are refused, and the rest are
// checked and passed over.
package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/files"
	"raftarium/engine/internal/machine"
)

// Config is an agent's settings, with every default filled in. Each host in it is an IPv4 address.
type Config struct {
	// Dev is -dev, in which a server elects itself though Bootstrap is false.
	Dev, Server, Bootstrap bool
	// UI is true if the agent would serve the web UI.
	UI bool
	// BootstrapExpect is never 1, which is read as Bootstrap.
	BootstrapExpect int

	NodeName, Datacenter string
	// NodeID is as it was given, or empty. Consul checks it only after its banner.
	NodeID   string
	NodeMeta map[string]string
	// DataDir is as it was given. It is empty only in dev mode.
	DataDir string

	// Bind is the host of the server port, and BindLAN and BindWAN those of the gossip ports. Any may be 0.0.0.0.
	Bind, BindLAN, BindWAN string
	// Advertise and AdvertiseWAN are never 0.0.0.0.
	Advertise, AdvertiseWAN string
	// ClientHosts are -client, as the banner shows it.
	ClientHosts []string
	// These are where each of the client ports listens. A list is empty if its port is off.
	HTTPHosts, DNSHosts, GRPCHosts []string
	Ports                          Ports

	// These are names or addresses, each with or without a port.
	Join, JoinWAN           []string
	RetryJoin, RetryJoinWAN Retry
	Rejoin                  bool
	// EncryptKey is valid base64, or empty. Consul checks its length only after its banner.
	EncryptKey string

	// LogLevel is TRACE, DEBUG, INFO, WARN or ERROR.
	LogLevel string
	PIDFile  string

	LeaveOnTerminate, SkipLeaveOnInterrupt bool

	Autopilot                               consuldb.AutopilotConfig
	RaftMultiplier                          int
	RaftSnapshotThreshold, RaftTrailingLogs uint64
	SessionTTLMin                           time.Duration

	// ACLEnabled means that all but one token is denied. A server always has that MasterToken then, and a
	// client agent has it if it is given as its own.
	ACLEnabled  bool
	MasterToken string

	Services []client.ServiceDefinition
	Checks   []client.CheckDefinition

	// Warnings are the lines that Consul writes to standard error, with no prefix, before its banner.
	Warnings []string
}

// Ports has -1 for a port that is off. HTTPS always is.
type Ports struct{ Server, SerfLAN, SerfWAN, HTTP, HTTPS, GRPC, DNS int }

// Retry is -retry-join, or its twin for the WAN.
type Retry struct {
	Addresses []string
	Interval  time.Duration
	// MaxAttempts is 0 for no limit.
	MaxAttempts int
}

// Host is what a configuration needs of its machine. Consul 1.7.3 takes no setting from the environment.
type Host struct {
	Files files.FS
	Name  string
	// PrivateIP gives the machine's one address. It is called only if a setting depends on that.
	PrivateIP func() string
	// Spend, if set, counts the work of parsing, as shell.Process.Spend does.
	Spend func(steps int)
}

// HostOf describes a machine, as a process with a working directory sees it.
func HostOf(m *machine.Machine, disk files.FS) Host {
	return Host{Files: disk, Name: m.Hostname(), PrivateIP: m.ProvideIP}
}

// Load reads the arguments that follow `consul agent`, and the files that they name. An error is in Consul's words,
// or is a refusal. Failure says how the program ends on it.
func Load(args []string, host Host) (Config, error) {
	line, err := parseFlags(args)
	if err != nil {
		return Config{}, err
	}
	b, err := build(line, host)
	if err != nil {
		return Config{}, err
	}
	levels := []string{"TRACE", "DEBUG", "INFO", "WARN", "ERR", "ERROR"}
	if !slices.Contains(levels, b.LogLevel) {
		return Config{}, fmt.Errorf("Invalid log level: %s. Valid log levels are: %v", b.text("log_level"), levels)
	}
	if err := b.refuseUnmodelled(); err != nil {
		return Config{}, err
	}
	return b.Config, nil
}

// Validate is `consul validate`. It runs nothing, so it refuses only the settings that it cannot check.
func Validate(paths []string, format string, host Host) error {
	_, err := build(commandLine{paths: paths, format: format}, host)
	return err
}

// Services reads the services that some files define, as `consul services` does.
func Services(paths []string, host Host) ([]client.ServiceDefinition, error) {
	b, err := build(commandLine{paths: paths, dev: true}, host)
	if err != nil {
		return nil, err
	}
	return b.Services, b.refuseUnmodelledServices()
}

// Failure is all that `consul agent` prints for an error of Load, and its exit status. The text goes to standard
// error, unless the status is 0.
func Failure(err error) (text string, status int) {
	if _, isPanic := errors.AsType[Panic](err); isPanic {
		return err.Error() + "\n", 2
	}
	if errors.Is(err, errHelp) {
		return "Usage: consul agent [options]\n\n  Run a Consul agent until it is stopped.\n\n" + describeFlags(), 0
	}
	if cause, isUsage := errors.AsType[usageError](err); isUsage {
		return fmt.Sprintf("%v\nUsage:\n%s==> %v\n", cause.cause, describeFlags(), err), 1
	}
	return "==> " + err.Error() + "\n", 1
}

// Panic is a file over which Consul panics, and exits with 2.
type Panic string

func (p Panic) Error() string { return "panic: " + string(p) }

// listErrors lays out errors as Consul's library for several of them does.
func listErrors(causes []string) error {
	if len(causes) == 0 {
		return nil
	}
	heading := fmt.Sprintf("%d errors occurred", len(causes))
	if len(causes) == 1 {
		heading = "1 error occurred"
	}
	return fmt.Errorf("%s:\n\t* %s\n\n", heading, strings.Join(causes, "\n\t* "))
}
