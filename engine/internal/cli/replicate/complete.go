package replicate

import (
	"strings"

	"raftarium/engine/internal/shell"
)

// Names are what completion knows of the run.
type Names struct{ Servers, Datacenters []string }

// CompleteReplicator is consul-replicate's shell.Completer.
func (n Names) CompleteReplicator(p shell.Partial) []string {
	return n.complete(p, newReplicator(newDaemon(p.Process, nil, nil), nil).daemon)
}

// CompleteTemplater is consul-template's shell.Completer.
func (n Names) CompleteTemplater(p shell.Partial) []string {
	return n.complete(p, newTemplater(newDaemon(p.Process, nil, nil)).daemon)
}

func (n Names) complete(p shell.Partial, d *daemon) []string {
	values := func(name, typed string, _ map[string]string) (words []string) {
		switch source, _, placed := strings.Cut(typed, "@"); {
		case name == "-consul-addr":
			return n.Servers
		case name == "-template" || name == "-config":
			return p.Paths(typed)
		case name == "-prefix" && placed:
			for _, datacenter := range n.Datacenters {
				words = append(words, source+"@"+datacenter)
			}
		}
		return words
	}
	return shell.Usage{Flags: shell.GoFlags(d.flags), FlagsFirst: true, Values: values}.Complete(p, p.Args[1:])
}
