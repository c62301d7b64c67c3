// Package bug is the table of switches. Each brings back one historical fault as a small branch in
// the engine, and is named after its public report.
package bug

import (
	"fmt"
	"slices"
)

// Name identifies a switch.
type Name string

// DropUnwantedReads makes a member with no waiting client strip the reads from a transaction.
const DropUnwantedReads Name = "etcd-18667"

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
