package shell

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"

	"raftarium/engine/internal/files"
	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/sim"
)

const (
	shellPID         = 100
	maxVariables     = 10_000
	maxVariableBytes = 64 << 20
)

var errVariableBytes = fmt.Errorf("variables would hold more than the limit of %d MiB in all", maxVariableBytes>>20)

// scope is a shell's variables, machine and working directory. It implements expand.WriteEnviron.
type scope struct {
	variables map[string]expand.Variable
	// owned is the size of each variable set here and not inherited. held sums it over all live scopes.
	owned   map[string]int
	held    *int
	status  int
	options options
	lastJob int // the process ID behind $!
	loop    *sim.Loop
	random  *sim.Stream
	machine *machine.Machine
	// files is the machine's disk, from the working directory.
	files files.FS
	// outer is the scope that a login returns to, and depth counts those.
	outer *scope
	depth int
}

func newScope(loop *sim.Loop, random *sim.Stream, host *machine.Machine, held *int) *scope {
	s := &scope{
		variables: map[string]expand.Variable{}, held: held, loop: loop, random: random, machine: host, files: host.Home(),
	}
	s.assign("HOME", files.Home)
	s.assign("PWD", files.Home)
	return s
}

func (s *scope) clone() *scope {
	clone := *s
	clone.variables, clone.owned = maps.Clone(s.variables), nil
	return &clone
}

func text(value string) expand.Variable {
	return expand.Variable{Set: true, Kind: expand.String, Str: value}
}

func (s *scope) Get(name string) expand.Variable {
	// Left unanswered, ~name would be looked up on the real machine.
	if user, ok := strings.CutPrefix(name, "HOME "); ok {
		return text("~" + user)
	}
	switch name {
	case "?":
		return text(strconv.Itoa(s.status))
	case "$":
		return text(strconv.Itoa(shellPID))
	case "RANDOM":
		return text(strconv.Itoa(s.random.Below(1 << 15)))
	case "SECONDS":
		return text(strconv.Itoa(int(s.loop.Now().Seconds())))
	case "#":
		return text("0")
	case "0":
		return text("sh")
	case "!":
		if s.lastJob != 0 {
			return text(strconv.Itoa(s.lastJob))
		}
	}
	return s.variables[name]
}

func (s *scope) Each(visit func(string, expand.Variable) bool) {
	for _, name := range slices.Sorted(maps.Keys(s.variables)) {
		if !visit(name, s.variables[name]) {
			return
		}
	}
}

func (s *scope) Set(name string, variable expand.Variable) error {
	if variable.Kind != expand.String {
		return errors.New("this shell does not support arrays")
	}
	s.assign(name, variable.Str)
	return nil
}

// release stops counting a cloned scope's variables against the limit on their size.
func (s *scope) release() {
	for _, size := range s.owned {
		*s.held -= size
	}
	s.owned = nil
}

func (s *scope) unset(name string) {
	*s.held -= s.owned[name]
	delete(s.owned, name)
	delete(s.variables, name)
}

// assign sets a variable. Past the limit on their size, it ends the command line.
func (s *scope) assign(name, value string) {
	size := len(name) + len(value)
	if _, exists := s.variables[name]; !exists && len(s.variables) >= maxVariables {
		panic(limitReached{fmt.Errorf("there are %d variables, which is the limit", maxVariables)})
	}
	if *s.held-s.owned[name]+size > maxVariableBytes {
		panic(limitReached{errVariableBytes})
	}
	if s.owned == nil {
		s.owned = map[string]int{}
	}
	*s.held += size - s.owned[name]
	s.owned[name] = size
	variable := text(value)
	variable.Exported = s.variables[name].Exported
	s.variables[name] = variable
}

func (s *scope) export(name string) {
	variable := s.variables[name]
	variable.Exported = true
	s.variables[name] = variable
}
