package simctl

import (
	"slices"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/bug"
	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/transport"
	"raftarium/engine/internal/trap"
)

// Complete is sim's shell.Completer.
func (o *Operator) Complete(p shell.Partial) []string {
	if len(p.Args) == 1 {
		return append(verbNames(), "help")
	}
	v, err := lookup(p.Args[1])
	if err != nil {
		return nil
	}
	args := p.Args[2:]
	if v.name == "at" && len(args) > 0 {
		return completeScheduled(p, args[1:])
	}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	v.define(flags)
	values := func(name, typed string, _ map[string]string) []string {
		return slices.DeleteFunc(o.values(v, name, typed), func(word string) bool { return slices.Contains(args, word) })
	}
	return shell.Usage{Arguments: v.arguments, Flags: shell.LongFlags(flags), Values: values}.Complete(p, args)
}

func verbNames() (names []string) {
	for _, v := range verbs() {
		names = append(names, v.name)
	}
	return names
}

func completeScheduled(p shell.Partial, words []string) []string {
	if len(words) == 0 {
		return slices.Concat(verbNames(), p.Command(nil), []string{"interrupt", "terminal"})
	}
	if words[0] == "terminal" {
		return map[int][]string{2: {"type", "interrupt", "end-input", "close"}}[len(words)]
	}
	// If `sim` before them changes nothing, the words start with a verb.
	if commandText(words) == commandText(append([]string{"sim"}, words...)) {
		words = append([]string{"sim"}, words...)
	}
	return p.Command(words)
}

// values lists what a placeholder in a verb's usage, or one of its flags, stands for.
func (o *Operator) values(v verb, name, typed string) (words []string) {
	if clientSignal(v.name) != nil {
		return shell.CommaList(typed, append(o.namesOf("member", "site", "cluster"), o.clientNames()...))
	}
	switch name {
	case "MEMBER", "A", "B", "a,b", "c", "FROM", "TO", "--endpoints":
		return shell.CommaList(typed, o.namesOf("member", "site", "cluster"))
	case "--type":
		kinds, _ := transport.MessageTypes()
		return shell.CommaList(typed, kinds)
	case "--faults":
		return shell.CommaList(typed, chaosKinds())
	case "POINT":
		for _, place := range trap.Points() {
			words = append(words, string(place.Point))
		}
	case "--join":
		return shell.CommaList(typed, o.namesOf("member"))
	case "CLIENT":
		return o.clientNames()
	case "CLUSTER", "--cluster":
		return o.namesOf("cluster")
	}
	if v.name == "signal" { // its usage spells the signals out
		return []string{name}
	}
	if v.name == "bug" && name == "NAME" {
		for _, known := range bug.All() {
			words = append(words, string(known.Name))
		}
	}
	return words
}

func (o *Operator) namesOf(kinds ...string) (names []string) {
	for name, kind := range o.takenNames() {
		if name != "" && slices.Contains(kinds, kind) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
