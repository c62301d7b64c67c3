// Package consulctl is the `consul` command, as of release 1.7.3: the same flags, output and exit
// statuses. Help texts are our own.
package consulctl

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/files"
	"raftarium/engine/internal/record"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/sim"
)

const (
	version = "1.7.3"
	// How long the real program takes to start and connect.
	startUp = 20 * time.Millisecond
)

// command is named by one to three words.
type command struct {
	name, arguments, summary string
	// define declares the command's own flags, and returns the action that reads them.
	define func(*flag.FlagSet) action
}

type action func(in *invocation, args []string) error

// exitStatus ends a command that has nothing to say.
type exitStatus int

func (exitStatus) Error() string { return "" }

// invocation is one run of the program.
type invocation struct {
	*shell.Process
	dial                      client.ConsulDialer
	bus                       *record.Bus
	address, token, tokenFile string
	query                     client.Query
	// usage is the help of the command being run.
	usage func() string
}

func commands() []command {
	return []command{
		{"catalog datacenters", "", "List the known datacenters.", plain(listDatacenters)},
		{"catalog nodes", "", "List the catalog's nodes.", defineCatalogNodes},
		{"catalog services", "", "List the catalog's services.", defineCatalogServices},
		{"force-leave", "NAME", "Mark a failed server as having left.", defineForceLeave},
		{"info", "", "Print the agent's figures.", plain(showInfo)},
		{"join", "ADDRESS...", "Tell the agent to join other servers.", defineJoin},
		{"keygen", "", "Print a new gossip key, which is no secret: the seed decides it.", plain(generateKey)},
		{"kv delete", "KEY", "Delete a key, or a prefix.", defineDelete},
		{"kv export", "[PREFIX]", "Print keys as JSON.", plain(export)},
		{"kv get", "[KEY]", "Read a key, or list a prefix.", defineGet},
		{"kv import", "JSON|@FILE|-", "Write the keys that export printed.", plain(importKeys)},
		{"kv put", "KEY [VALUE|@FILE|-]", "Write a key.", definePut},
		{"leave", "", "Take the agent out of its cluster, and stop it.", plain(leave)},
		{"lock", "PREFIX COMMAND...", "Run a command while holding a lock.", defineLock},
		{"maint", "", "Take a node or a service out of use, or list those that are.", defineMaint},
		{"members", "", "List the servers that the agent knows by gossip.", defineMembers},
		{"operator autopilot get-config", "", "Print autopilot's settings.", plain(getAutopilot)},
		{"operator autopilot set-config", "", "Change autopilot's settings.", defineSetAutopilot},
		{"operator raft list-peers", "", "Print the Raft configuration.", plain(listPeers)},
		{"operator raft remove-peer", "", "Remove a server from the Raft configuration.", defineRemovePeer},
		{"reload", "", "Have the agent read its configuration again.", plain(reload)},
		{"services deregister", "[FILE...]", "Remove services from the agent.", defineDeregister},
		{"services register", "[FILE...]", "Give the agent a service, or those in files.", defineRegister},
		{"snapshot inspect", "FILE", "Describe a snapshot.", plain(inspectSnapshot)},
		{"snapshot restore", "FILE", "Replace all keys with those of a snapshot.", plain(restoreSnapshot)},
		{"snapshot save", "FILE", "Save all keys to a file.", plain(saveSnapshot)},
		{"validate", "FILE...", "Check an agent's configuration files, or folders of them.", defineValidate},
		{"version", "", "Print the version.", plain(func(in *invocation, _ []string) error {
			in.Printf("Consul v%s\nProtocol 2 spoken by default, understands 2 to 3 (agent will automatically use protocol >2 when speaking to compatible agents)\n", version)
			return nil
		})},
		{"watch", "[COMMAND...]", "Print a view of the store, or run a command whenever it changes.", defineWatch},
	}
}

// absent says why a real command is not here, or is empty.
func absent(name string) string {
	switch name {
	case "agent":
		return "agents start only in a simulated run"
	case "acl":
		return "the only ACL is the token of `sim cluster consul --acl-token`"
	case "config", "connect", "debug", "event", "exec", "intention", "keyring",
		"login", "logout", "monitor", "rtt", "tls":
		return "Raftarium models only Consul's agents, keys, sessions, catalog and snapshots"
	default:
		return ""
	}
}

func plain(act action) func(*flag.FlagSet) action { return func(*flag.FlagSet) action { return act } }

// Program returns consul for a shell.
func Program(dial client.ConsulDialer, bus *record.Bus) shell.Program {
	const summary = "Consul's client: kv, lock, watch, members, operator, snapshot and more"
	return shell.Program{Summary: summary, Run: func(p *shell.Process) int {
		p.Task.Sleep(startUp)
		in := &invocation{Process: p, dial: dial, bus: bus}
		return in.conclude(in.run())
	}}
}

// conclude prints the error that a command has ended with, if any, and returns its exit status.
func (in *invocation) conclude(err error) int {
	status := exitStatus(1)
	if err == nil {
		return 0
	}
	in.ReportRefusal(err)
	if !errors.As(err, &status) {
		in.Errorf("%v\n", err)
	}
	return int(status)
}

func (in *invocation) run() error {
	words := in.Args[1:]
	if len(words) == 1 && slices.Contains([]string{"-v", "-version", "--version"}, words[0]) {
		words = []string{"version"}
	}
	// group is the longest run of words that some command starts with.
	group, rest := "", words
	for len(rest) > 0 {
		name := strings.TrimSpace(group + " " + rest[0])
		if why := absent(name); why != "" {
			return refusal.Errorf("`consul %s` is not supported: %s", name, why)
		}
		at := slices.IndexFunc(commands(), func(c command) bool { return strings.HasPrefix(c.name+" ", name+" ") })
		if at < 0 {
			break
		}
		group, rest = name, rest[1:]
		if commands()[at].name == name {
			return in.runCommand(commands()[at], rest)
		}
	}
	return in.listCommands(group, rest)
}

func (in *invocation) listCommands(group string, rest []string) error {
	asked := len(rest) > 0 && slices.Contains([]string{"-h", "-help", "--help", "help"}, rest[0])
	text := fmt.Sprintf("Usage: %s COMMAND [options] [args]\n\n", strings.TrimSpace("consul "+group))
	if len(rest) > 0 && !asked {
		unknown := fmt.Sprintf("%q is not a command of `%s`.\n", rest[0], strings.TrimSpace("consul "+group))
		in.Report(unknown)
		text = unknown + text
	}
	for _, c := range commands() {
		if name, ok := strings.CutPrefix(c.name, group); ok {
			text += fmt.Sprintf("    %-31s%s\n", strings.TrimSpace(name), c.summary)
		}
	}
	switch {
	case asked:
		in.Printf("%s", text)
		return nil
	case group == "":
		in.Errorf("%s", text)
		return exitStatus(shell.StatusNotFound)
	default:
		in.Errorf("%s", text)
		return exitStatus(1)
	}
}

func (in *invocation) commonFlags(c command) *flag.FlagSet {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	if c.name == "validate" || c.name == "keygen" {
		return flags // It talks to no agent.
	}
	flags.StringVar(&in.address, "http-addr", "", "the agent, by address or name (default: $CONSUL_HTTP_ADDR, or the first server)")
	flags.StringVar(&in.token, "token", "", "the ACL token (default: $CONSUL_HTTP_TOKEN)")
	flags.StringVar(&in.tokenFile, "token-file", "", "a file that holds the token (default: $CONSUL_HTTP_TOKEN_FILE)")
	if !slices.Contains([]string{"force-leave", "info", "join", "leave", "maint", "members", "reload"}, c.name) {
		flags.StringVar(&in.query.Datacenter, "datacenter", "", "forward the request to this datacenter")
		flags.BoolVar(&in.query.Stale, "stale", false, "let any server that has heard from a leader answer")
	}
	for _, name := range []string{"ca-file", "ca-path", "client-cert", "client-key", "tls-server-name"} {
		flags.Func(name, "not supported", func(string) error {
			err := refusal.Errorf("TLS is not modelled by Raftarium")
			in.ReportRefusal(err) // the flag package keeps only an error's text
			return err
		})
	}
	return flags
}

func (in *invocation) runCommand(c command, args []string) error {
	flags := in.commonFlags(c)
	act := c.define(flags)
	usage := func() string {
		text := fmt.Sprintf("Usage: %s\n\n  %s\n\n", strings.TrimSpace("consul "+c.name+" [options] "+c.arguments), c.summary)
		flags.VisitAll(func(f *flag.Flag) {
			if f.Usage != "not supported" {
				text += fmt.Sprintf("  -%-14s%s\n", f.Name, f.Usage)
			}
		})
		return text
	}
	in.usage = usage
	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		in.Printf("%s", usage())
		return nil
	case err != nil:
		if refusal.UnknownFlag(flags, args) {
			err = refusal.Mark(err)
		}
		if strings.HasPrefix(c.name, "operator autopilot") {
			return fmt.Errorf("%w\n%sFailed to parse args: %[1]w", err, usage())
		}
		return fmt.Errorf("%w\n%s", err, strings.TrimSuffix(usage(), "\n"))
	}
	return act(in, flags.Args())
}

// connect gives a task a connection. The program is its name in the trace.
func (in *invocation) connect(task *sim.Task, program string) (client.Consul, error) {
	address := client.WithConsulScheme(cmp.Or(in.address, in.Getenv("CONSUL_HTTP_ADDR")), in.Getenv("CONSUL_HTTP_SSL"))
	token := cmp.Or(in.token, in.Getenv("CONSUL_HTTP_TOKEN"))
	// As in Consul, a file that is not empty prevails over a token, however each was given.
	if file := cmp.Or(in.tokenFile, in.Getenv("CONSUL_HTTP_TOKEN_FILE")); file != "" {
		text, err := in.Files.Read(file)
		if err != nil {
			return nil, say("Error loading token file: %w", files.GoError("open", file, err))
		}
		token = cmp.Or(strings.TrimSpace(text), token)
	}
	return in.dial(task, program, address, token)
}

// ask connects and makes a request. An error from it gets the real program's words in front.
func (in *invocation) ask(failure string, request func(client.Consul) error) error {
	consul, err := in.connect(in.Task, "consul")
	if err != nil {
		failure = "Error connecting to Consul agent"
	} else {
		err = request(consul)
	}
	if err != nil {
		return say("%s: %w", failure, err)
	}
	return nil
}

// say is an error in the real program's words, which are whole sentences.
func say(format string, args ...any) error { return fmt.Errorf(format, args...) }

func atMost(count int, args []string) error {
	if len(args) > count {
		return say("Too many arguments (expected %d, got %d)", count, len(args))
	}
	return nil
}

// printColumns pads each column but the last to its widest cell, with two spaces between.
func (in *invocation) printColumns(rows [][]string) {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		_, _ = fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	_ = table.Flush() // a builder cannot fail
	in.Printf("%s", text.String())
}
