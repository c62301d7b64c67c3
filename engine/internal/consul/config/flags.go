package config

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"strconv"
	"strings"
)

var errHelp = errors.New("help was asked for")

// usageError is a command line that cannot be read.
type usageError struct{ cause error }

func (u usageError) Error() string { return "error parsing flags: " + u.cause.Error() }

// commandLine is what the flags say.
type commandLine struct {
	dev              bool
	paths, fragments []string
	format           string
	// lists come before the files, which add to them. The other settings come after the files, and so prevail.
	lists, others settings
}

// keyFlags are the flags that stand for a key. Those with no help are not listed, since they do nothing here.
var keyFlags = []struct{ name, key, help string }{
	{"advertise", "advertise_addr", "the address that other agents use (default: -bind)"},
	{"advertise-wan", "advertise_addr_wan", "the address that other datacenters use (default: -advertise)"},
	{"allow-write-http-from", "http_config.allow_write_http_from", ""},
	{"alt-domain", "alt_domain", ""},
	{"bind", "bind_addr", "the address of the server and gossip ports (default: 0.0.0.0)"},
	{"bootstrap", "bootstrap", "let this server elect itself"},
	{"bootstrap-expect", "bootstrap_expect", "form a cluster once this many servers have met"},
	{"check_output_max_size", "check_output_max_size", ""},
	{"client", "client_addr", "the addresses of the HTTP, DNS and gRPC ports (default: 127.0.0.1)"},
	{"data-dir", "data_dir", "the folder for the agent's state"},
	{"datacenter", "datacenter", "the agent's datacenter (default: dc1)"},
	{"default-query-time", "default_query_time", ""},
	{"disable-host-node-id", "disable_host_node_id", ""},
	{"disable-keyring-file", "disable_keyring_file", ""},
	{"dns-port", "ports.dns", "the DNS port, which is bound but not served (default: 8600)"},
	{"domain", "domain", ""},
	{"enable-local-script-checks", "enable_local_script_checks", ""},
	{"enable-script-checks", "enable_script_checks", ""},
	{"encrypt", "encrypt", "the gossip key, which all agents must share"},
	{"grpc-port", "ports.grpc", ""},
	{"http-port", "ports.http", "the HTTP port (default: 8500)"},
	{"https-port", "ports.https", ""},
	{"join", "start_join", "an agent to join; the start fails if none answers"},
	{"join-wan", "start_join_wan", "a server of another datacenter to join"},
	{"log-file", "log_file", ""},
	{"log-json", "log_json", ""},
	{"log-level", "log_level", "trace, debug, info, warn or err (default: info)"},
	{"log-rotate-bytes", "log_rotate_bytes", ""},
	{"log-rotate-duration", "log_rotate_duration", ""},
	{"log-rotate-max-files", "log_rotate_max_files", ""},
	{"max-query-time", "max_query_time", ""},
	{"node", "node_name", "the node's name (default: the host name)"},
	{"node-id", "node_id", "the node's UUID (default: one that is kept in the data folder)"},
	{"node-meta", "node_meta", "KEY:VALUE, to describe the node in the catalog"},
	{"non-voting-server", "non_voting_server", ""},
	{"pid-file", "pid_file", "a file for the process ID"},
	{"protocol", "protocol", ""},
	{"raft-protocol", "raft_protocol", ""},
	{"recursor", "recursors", ""},
	{"rejoin", "rejoin_after_leave", "join the last known members, even after a leave"},
	{"retry-interval", "retry_interval", "the time between attempts to join (default: 30s)"},
	{"retry-interval-wan", "retry_interval_wan", "the same, for -retry-join-wan"},
	{"retry-join", "retry_join", "an agent to join, until that succeeds"},
	{"retry-join-wan", "retry_join_wan", "a server of another datacenter to join, until that succeeds"},
	{"retry-max", "retry_max", "exit after this many attempts to join (default: never)"},
	{"retry-max-wan", "retry_max_wan", "the same, for -retry-join-wan"},
	{"segment", "segment", ""},
	{"serf-lan-bind", "serf_lan", "the address of the LAN gossip port (default: -bind)"},
	{"serf-lan-port", "ports.serf_lan", "the LAN gossip port (default: 8301)"},
	{"serf-wan-bind", "serf_wan", "the address of the WAN gossip port (default: -bind)"},
	{"serf-wan-port", "ports.serf_wan", "the WAN gossip port (default: 8302)"},
	{"server", "server", "run a server, and not a client"},
	{"server-port", "ports.server", "the port for Raft and forwarded requests (default: 8300)"},
	{"syslog", "enable_syslog", ""},
	{"ui", "ui", ""},
	{"ui-content-path", "ui_content_path", ""},
	{"ui-dir", "ui_dir", ""},
}

func (c *commandLine) flagSet() *flag.FlagSet {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	appendTo := func(list *[]string) func(string) error {
		return func(value string) error {
			*list = append(*list, value)
			return nil
		}
	}
	flags.BoolFunc("dev", "run one server that keeps nothing", func(value string) (err error) {
		c.dev, err = strconv.ParseBool(value)
		return err
	})
	flags.Func("config-file", "a .json or .hcl file of settings", appendTo(&c.paths))
	flags.Func("config-dir", "a folder of such files, which are read in the order of their names", appendTo(&c.paths))
	flags.StringVar(&c.format, "config-format", "", "json or hcl, whatever the files are called")
	flags.Func("hcl", "settings in HCL, which prevail over all others", appendTo(&c.fragments))
	for _, f := range keyFlags {
		kind := agentShape.at(f.key).kind
		set := func(value string) error { return c.set(f.key, kind, value) }
		if kind == booleanKind {
			flags.BoolFunc(f.name, f.help, set)
		} else {
			flags.Func(f.name, f.help, set)
		}
	}
	return flags
}

func (c *commandLine) set(key string, of kind, value string) (err error) {
	switch of {
	case booleanKind:
		c.others[key], err = strconv.ParseBool(value)
	case integerKind:
		c.others[key], err = strconv.Atoi(value)
	case listKind:
		c.lists.merge(settings{key: []any{value}})
	case dictionaryKind:
		name, content, _ := strings.Cut(value, ":")
		c.others.merge(settings{key: map[string]any{name: content}})
	default:
		c.others[key] = value
	}
	return err
}

func parseFlags(args []string) (commandLine, error) {
	line := commandLine{lists: settings{}, others: settings{}}
	flags := line.flagSet()
	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		return line, errHelp
	case err != nil:
		return line, usageError{err}
	case flags.NArg() > 0:
		return line, fmt.Errorf("config: Unknown extra arguments: %v", flags.Args())
	}
	return line, nil
}

// Flags declares the flags of `consul agent`, for completion. Those that do nothing here have no usage.
func Flags() *flag.FlagSet {
	return (&commandLine{lists: settings{}, others: settings{}}).flagSet()
}

func describeFlags() string {
	var text strings.Builder
	Flags().VisitAll(func(f *flag.Flag) {
		if f.Usage != "" {
			fmt.Fprintf(&text, "  -%-20s%s\n", f.Name, f.Usage)
		}
	})
	return text.String()
}
