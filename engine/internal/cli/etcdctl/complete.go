package etcdctl

import (
	"cmp"
	"strings"

	"raftarium/engine/internal/shell"
)

// Names are what completion knows of the run. An endpoint is as the user gave it, and may be empty.
type Names struct {
	Members                       []string
	Keys, MemberIDs, Users, Roles func(endpoint string) []string
}

// Complete is the shell.Completer of etcdctl and etcdutl.
func (n Names) Complete(p shell.Partial) []string {
	top, flags := root(), new(invocation).globalFlags()
	if strings.HasSuffix(p.Args[0], utilityRoot().name) {
		top = utilityRoot()
	}
	chosen, path, args, err := resolve(top, flags, p.Args[1:])
	if err != nil || chosen.absent != "" {
		return nil
	}
	var children []string
	for _, child := range chosen.children {
		if child.absent == "" {
			children = append(children, child.name)
		}
	}
	if chosen.define != nil {
		own := newFlags()
		chosen.define(own)
		flags.AddFlagSet(own)
	}
	values := func(name, typed string, given map[string]string) []string {
		endpoint, _, _ := strings.Cut(cmp.Or(given["--endpoints"], p.Getenv("ETCDCTL_ENDPOINTS")), ",")
		switch {
		case name == "--endpoints" || name == "DESTINATION":
			return shell.CommaList(typed, n.Members)
		case name == "--name":
			return n.Members
		case name == "--data-dir":
			return p.Paths(typed)
		case name == "KEY" || name == "RANGE_END" || name == "--prefix" && chosen.name == "make-mirror":
			return n.Keys(endpoint)
		case name == "USER" || name == "--user":
			return n.Users(endpoint)
		case name == "ROLE":
			return n.Roles(endpoint)
		case name == "ACCESS":
			return []string{"read", "readwrite", "write"}
		case name == "ID" && !strings.Contains(path, "lease"):
			return n.MemberIDs(endpoint)
		}
		return nil
	}
	usage := shell.Usage{Arguments: cmp.Or(chosen.arguments, strings.Join(children, "|")), Flags: shell.LongFlags(flags), Values: values}
	return usage.Complete(p, args)
}
