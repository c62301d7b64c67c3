// Package bug is the table of switches. Each brings back one historical fault as a small branch in
// the engine, and is named after its public report.
package bug

import (
	"fmt"
	"slices"
	"strings"
)

// Name identifies a switch.
type Name string

// The switches. All says what each does.
const (
	DropUnwantedReads  Name = "etcd-18667"
	ForgetPeersOnLeave Name = "consul-750"
)

// Product is the one that has the bug.
func (n Name) Product() string {
	product, _, _ := strings.Cut(string(n), "-")
	return product
}

// Switch describes one fault.
type Switch struct {
	Name     Name
	Summary  string
	Versions string
}

// All lists every switch.
func All() []Switch {
	return []Switch{{
		Name:     DropUnwantedReads,
		Summary:  "a member with no waiting client drops a transaction's reads, so it never checks them",
		Versions: "etcd before 3.7.0-rc.0",
	}, {
		Name:     ForgetPeersOnLeave,
		Summary:  "a server that leaves blanks its own list of peers, so it can never campaign again",
		Versions: "Consul before 0.7",
	}}
}

// Lookup finds a switch by name.
func Lookup(name string) (Name, error) {
	if !slices.ContainsFunc(All(), func(s Switch) bool { return s.Name == Name(name) }) {
		return "", fmt.Errorf("no switch is named %q; `sim bug list` shows them", name)
	}
	return Name(name), nil
}

// Set holds the switches that are on.
type Set map[Name]bool

// Names lists the switches that are on, in the table's order.
func (s Set) Names() []string {
	var names []string
	for _, known := range All() {
		if s[known.Name] {
			names = append(names, string(known.Name))
		}
	}
	return names
}
