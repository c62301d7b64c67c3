package etcdctl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/shell"
)

// command is a leaf with an action, a group of commands, or a real command that we lack.
type command struct {
	name, arguments, summary string
	// define declares the command's own flags, and returns the action that reads them.
	define   func(*pflag.FlagSet) action
	children []command
	absent   string // why it is not supported
}

type action func(in *invocation, args []string) error

// root lists every real command, so that abbreviations and suggestions come out as they really do.
func root() command {
	lacking := func(name, what string) command {
		return command{name: name, absent: "Raftarium does not model " + what}
	}
	return command{name: "etcdctl", summary: "A simple command line client for etcd3.", children: []command{
		{name: "get", arguments: "KEY [RANGE_END]", summary: "Read a key or a range of keys.", define: defineGet},
		{name: "put", arguments: "KEY [VALUE]", summary: "Write a key. With no VALUE, standard input is the value.", define: definePut},
		{name: "del", arguments: "KEY [RANGE_END]", summary: "Delete a key or a range of keys.", define: defineDelete},
		{name: "txn", summary: txnSummary, define: defineTxn},
		{name: "compaction", arguments: "REVISION", summary: "Forget the history before a revision.", define: defineCompaction},
		{name: "alarm", summary: "List or clear alarms.", children: []command{
			{name: "disarm", summary: "Clear every alarm.", define: defineAlarm("disarm")},
			{name: "list", summary: "List the alarms.", define: defineAlarm("list")},
		}},
		{name: "defrag", summary: "Give back the space that compaction has freed.", define: defineDefrag},
		{name: "endpoint", summary: "Ask each member about itself.", children: []command{
			{name: "health", summary: "Check that each endpoint can read and commit.", define: defineHealth},
			{name: "status", summary: "Print each endpoint's leader, term and indexes.", define: defineStatus},
			{name: "hashkv", summary: "Print a hash of each endpoint's history.", define: defineHashKV},
		}},
		{name: "move-leader", arguments: "ID", summary: "Hand the leadership to another member.", define: defineMoveLeader},
		{name: "watch", arguments: "KEY [RANGE_END] [-- COMMAND...]", summary: "Print changes as they happen, or from a past revision.", define: defineWatch},
		{name: "version", summary: "Print the client's version.", define: defineVersion("etcdctl")},
		{name: "lease", summary: "Keys that live only as long as someone renews them.", children: []command{
			{name: "grant", arguments: "TTL", summary: "Make a lease that lasts TTL seconds.", define: defineGrant},
			{name: "revoke", arguments: "ID", summary: "End a lease, and delete its keys.", define: defineRevoke},
			{name: "timetolive", arguments: "ID", summary: "Ask the leader how long a lease has left.", define: defineTimeToLive},
			{name: "list", summary: "List the leases.", define: defineLeaseList},
			{name: "keep-alive", arguments: "ID", summary: "Keep renewing a lease.", define: defineKeepAlive},
		}},
		{name: "member", summary: "List or change the cluster's members.", children: []command{
			{name: "add", arguments: "NAME", summary: "Announce a member, which must then be started.", define: defineMemberAdd},
			{name: "remove", arguments: "ID", summary: "Remove a member for good.", define: defineMemberChange("remove", "removed from")},
			{name: "update", arguments: "ID", summary: "Change a member's peer URLs.", define: defineMemberChange("update", "updated in")},
			{name: "list", summary: "List the members.", define: defineMemberList},
			{name: "promote", arguments: "ID", summary: "Give a learner a vote.", define: defineMemberChange("promote", "promoted in")},
		}},
		{name: "snapshot", summary: "Save, inspect or restore a backup.", children: append([]command{
			{name: "save", arguments: "FILE", summary: "Save one member's store to a file.", define: defineSnapshotSave},
		}, offlineCommands()...)},
		{name: "make-mirror", arguments: "DESTINATION", summary: "Copy keys to another cluster, and keep copying.", define: defineMirror},
		{name: "lock", arguments: "NAME [COMMAND...]", summary: "Hold a lock until ended, or while a command runs.", define: defineLock},
		{name: "elect", arguments: "NAME [PROPOSAL]", summary: "Stand in an election, or observe it.", define: defineElect},
		authCommand(),
		userCommand(),
		roleCommand(),
		lacking("check", "performance"),
		{name: "completion", absent: "this shell has no completion scripts"},
		lacking("downgrade", "downgrades"),
		{name: "options", summary: "List the flags that every command takes.", define: defineOptions},
	}}
}

// offlineCommands are etcdutl's. etcdctl had them too before 3.6, and runbooks still say so.
func offlineCommands() []command {
	return []command{
		{name: "restore", arguments: "FILE", summary: "Fill a new data folder from a backup.", define: defineSnapshotRestore},
		{name: "status", arguments: "FILE", summary: "Describe a backup.", define: defineSnapshotStatus},
	}
}

func utilityRoot() command {
	return command{name: "etcdutl", summary: "Work on etcd's files, with no cluster.", children: []command{
		{name: "snapshot", summary: "Inspect or restore a backup.", children: offlineCommands()},
		{name: "defrag", summary: "Give back the free space of a member that is down.", define: defineOfflineDefrag},
		{name: "hashkv", arguments: "FILE", summary: "Print a hash of the history in a backup or a database.", define: defineOfflineHashKV},
		{name: "version", summary: "Print the program's version.", define: defineVersion("etcdutl")},
		{name: "migrate", absent: "Raftarium does not model storage versions"},
	}}
}

// child finds a subcommand by its name, or by a prefix that only it has.
func (c command) child(typed string) (command, bool) {
	matches := slices.DeleteFunc(slices.Clone(c.children), func(child command) bool { return !strings.HasPrefix(child.name, typed) })
	if exact := slices.IndexFunc(matches, func(child command) bool { return child.name == typed }); exact >= 0 {
		return matches[exact], true
	}
	if len(matches) == 1 {
		return matches[0], true
	}
	return command{}, false
}

// resolve takes the command's words out of args, wherever they stand among the flags.
func resolve(top command, flags *pflag.FlagSet, args []string) (chosen command, path string, rest []string, err error) {
	chosen, path = top, top.name
	for chosen.children != nil {
		at := firstWord(flags, args)
		if at < 0 {
			break
		}
		typed, others := args[at], slices.Concat(args[:at], args[at+1:])
		if typed == "help" && path == top.name {
			args = slices.Concat(others, []string{"--help"})
			continue
		}
		child, ok := chosen.child(typed)
		if !ok && path == top.name {
			return chosen, path, nil, unknownCommand(top, typed)
		}
		if !ok {
			break
		}
		chosen, path, args = child, path+" "+child.name, others
	}
	return chosen, path, args, nil
}

// firstWord follows cobra: a flag that is not known to be a switch takes the next word as its value.
func firstWord(flags *pflag.FlagSet, args []string) int {
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		arg := args[i]
		if arg != "" && arg[0] != '-' {
			return i
		}
		name, long := strings.CutPrefix(arg, "--")
		flag := flags.Lookup(name)
		isSwitch := flag != nil && flag.NoOptDefVal != "" || name == "help" || name == "cluster" || arg == "-h"
		if (long || len(arg) == 2) && !strings.Contains(arg, "=") && !isSwitch {
			i++
		}
	}
	return -1
}

func unknownCommand(top command, typed string) error {
	var names []string
	for _, child := range top.children {
		names = append(names, child.name)
	}
	hint := ""
	if near := shell.Suggest(typed, names); len(near) > 0 {
		hint = "\n\nDid you mean this?\n\t" + strings.Join(near, "\n\t") + "\n"
	}
	return refuse(statusError, "unknown command %q for %q%s\nRun '%[2]s --help' for usage.", typed, top.name, hint)
}

func (c command) help(path string, own *pflag.FlagSet) string {
	return c.summary + "\n\n" + c.usage(path, own)
}

func (c command) usage(path string, own *pflag.FlagSet) string {
	var text strings.Builder
	if c.children == nil {
		fmt.Fprintf(&text, "Usage:\n  %s\n", strings.TrimSpace(path+" [flags] "+c.arguments))
	} else {
		fmt.Fprintf(&text, "Usage:\n  %s COMMAND\n\nCommands:\n", path)
	}
	for _, child := range c.children {
		if child.absent == "" {
			summary, _, _ := strings.Cut(child.summary, "\n")
			fmt.Fprintf(&text, "  %-12s %s\n", child.name, summary)
		}
	}
	if own.HasFlags() {
		fmt.Fprintf(&text, "\nFlags:\n%s", own.FlagUsages())
	}
	return text.String() + "\n`etcdctl options` lists the flags that every command takes.\n"
}

func defineOptions(*pflag.FlagSet) action {
	return func(in *invocation, _ []string) error {
		in.Printf("%s", in.release.flagsOf(new(invocation).globalFlags(), "").FlagUsages())
		return nil
	}
}

func defineVersion(program string) func(*pflag.FlagSet) action {
	return func(*pflag.FlagSet) action {
		return func(in *invocation, _ []string) error {
			in.Printf("%s version: %s\nAPI version: %s\n", program, in.release.version, in.release.series)
			return nil
		}
	}
}
