package remote

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"raftarium/engine/scenario"
)

// Plan is what a scenario's text asks of a real cluster.
type Plan struct {
	// Consul says that the scenario is for Consul, and not for etcd.
	Consul bool

	etcd       bool
	clusters   []wanted
	impossible []string
}

// wanted is a `sim cluster` command.
type wanted struct {
	name, version string
	members       []string
	settings      []string // other flags, which cannot be checked
}

func isHarmless(verb string) bool { return verb == "cluster" || verb == "seed" }

// NewPlan reads a scenario without running it. Its error names all that a real cluster cannot do.
func NewPlan(s *scenario.Scenario) (*Plan, error) {
	p := &Plan{}
	for _, step := range s.Steps {
		for _, command := range step.Commands {
			file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
			if err != nil {
				continue // the shell will not run it either
			}
			for node := range syntax.Preorder(file) {
				if call, ok := node.(*syntax.CallExpr); ok {
					p.read(each(call.Args, literal))
				}
			}
		}
	}
	slices.Sort(p.impossible)
	switch {
	case len(p.impossible) > 0:
		return nil, fmt.Errorf("a real cluster cannot do these: %s", strings.Join(slices.Compact(p.impossible), ", "))
	case p.etcd && p.Consul:
		return nil, errors.New("it uses both etcd and Consul, and --against names only one")
	case p.etcd && len(p.clusters) > 1:
		return nil, errors.New("it starts several etcd clusters, and --against names only one")
	}
	return p, nil
}

const computed = "$..."

// literal is a word's value, if that is known without running anything.
func literal(word *syntax.Word) string {
	text, err := expand.Literal(&expand.Config{NoUnset: true}, word)
	if err != nil {
		return computed
	}
	return text
}

func (p *Plan) read(words []string) {
	if len(words) == 0 {
		return
	}
	program, args := words[0], words[1:]
	switch program {
	case "timeout", "env", "time", "nohup":
		if at := slices.IndexFunc(args, func(w string) bool { return w == "sim" || w == "etcdctl" || strings.HasPrefix(w, "consul") }); at >= 0 {
			p.read(args[at:])
		}
	case "consul", "consul-replicate", "consul-template":
		p.Consul = true
	case "etcdctl":
		p.etcd = true
	case "sim":
		if len(args) == 0 || !isHarmless(args[0]) {
			p.impossible = append(p.impossible, strings.Join(words[:min(len(words), 2)], " "))
		} else if args[0] == "cluster" && !p.readCluster(args[1:]) {
			p.impossible = append(p.impossible, strings.Join(words, " "))
		}
	}
}

func (p *Plan) readCluster(args []string) (understood bool) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	var w wanted
	flags.StringVar(&w.version, "version", "", "")
	specs := flags.StringSlice("members", []string{"3"}, "")
	if flags.Parse(args) != nil || slices.Contains(args, computed) || len(*specs) == 0 || flags.Arg(0) != "etcd" && flags.Arg(0) != "consul" {
		return false
	}
	for _, arg := range args {
		if name, _, _ := strings.Cut(arg, "="); strings.HasPrefix(name, "--") && flags.Lookup(name[2:]) == nil {
			w.settings = append(w.settings, name)
		}
	}
	stem, earlier := "m", 0
	if flags.Arg(0) == "consul" {
		p.Consul, stem, w.name = true, "s", cmp.Or(flags.Arg(1), fmt.Sprint("dc", len(p.clusters)+1))
	} else {
		p.etcd = true
	}
	for _, other := range p.clusters {
		earlier += len(slices.DeleteFunc(slices.Clone(other.members), func(name string) bool { return !strings.HasPrefix(name, stem) }))
	}
	if count, err := strconv.ParseUint((*specs)[0], 10, 8); err == nil {
		w.members = numbered(stem, earlier, int(count))
	} else {
		w.members = each(*specs, func(spec string) string { return strings.Split(spec, "@")[0] })
	}
	p.clusters = append(p.clusters, w)
	return true
}

func numbered(stem string, after, count int) (names []string) {
	for i := range count {
		names = append(names, fmt.Sprint(stem, after+i+1))
	}
	return names
}
