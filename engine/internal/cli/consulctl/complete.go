package consulctl

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"raftarium/engine/internal/shell"
)

// Names are what completion knows of the run.
type Names struct {
	Servers, Datacenters []string
	// Keys takes a datacenter or an agent as the user gave it, or "" for the default.
	Keys func(place string) []string
}

// Complete is consul's shell.Completer.
func (n Names) Complete(p shell.Partial) []string {
	var next []string
	args := p.Args[1:]
	for _, c := range commands() {
		words := strings.Fields(c.name)
		shared := min(len(words), len(args))
		switch {
		case !slices.Equal(words[:shared], args[:shared]):
		case shared < len(words):
			next = append(next, words[shared])
		default:
			return n.completeCommand(p, c, args[shared:])
		}
	}
	return next
}

func (n Names) completeCommand(p shell.Partial, c command, args []string) []string {
	flags := new(invocation).commonFlags(c)
	c.define(flags)
	values := func(name, _ string, given map[string]string) []string {
		switch name {
		case "-http-addr", "-address", "-node", "NAME", "ADDRESS":
			return n.Servers
		case "-datacenter":
			return n.Datacenters
		case "-type":
			return slices.Sorted(maps.Keys(watchParameters))
		case "-state":
			return checkStates
		case "-passingonly":
			return []string{"true", "false"}
		case "KEY", "PREFIX", "-key", "-prefix":
			return n.Keys(cmp.Or(given["-datacenter"], given["-http-addr"], p.Getenv("CONSUL_HTTP_ADDR")))
		}
		return nil
	}
	return shell.Usage{Arguments: c.arguments, Flags: shell.GoFlags(flags), FlagsFirst: true, Values: values}.Complete(p, args)
}
