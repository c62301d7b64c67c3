package shell

import (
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

func errValueBytes(name string) error {
	return fmt.Errorf("%s: the value is over the limit of %d MiB", name, maxFileBytes>>20)
}

// scope is a shell's variables, machine and working directory. It implements expand.WriteEnviron.
type scope struct {
	variables map[string]expand.Variable
	// owned is the size of each variable set here and not inherited. held sums it over all live scopes.
	owned   map[string]int
	held    *int
	status  int
	options options
	pid     int // behind $$
	lastJob int // the process ID behind $!
	loop    *sim.Loop
	random  *sim.Stream
	machine *machine.Machine
	// files is the machine's disk, from the working directory.
	files files.FS
	// outer is the scope that a login returns to, and depth counts those.
	outer *scope
	depth int
	// original is the scope of the shell that this is a subshell of, or this scope itself.
	original *scope

	// name is $0, and args are $1 and the rest.
	name string
	args []string
	// frame is the function being run, if any.
	frame  *frame
	frames int // how many have begun and not ended
	// A subshell shares these two, so each is replaced and never changed.
	functions map[string]function
	aliases   map[string]string
	traps     traps
}

func newScope(loop *sim.Loop, random *sim.Stream, host *machine.Machine, held *int) *scope {
	s := &scope{
		variables: map[string]expand.Variable{}, held: held, loop: loop, random: random, machine: host, files: host.Home(),
		name: "sh", pid: shellPID,
	}
	s.original = s
	s.assign("HOME", files.Home)
	s.assign("PWD", files.Home)
	return s
}

func (s *scope) clone() *scope {
	clone := *s
	clone.variables, clone.owned = maps.Clone(s.variables), nil
	clone.frame, clone.traps = s.frame.clone(), traps{}
	return &clone
}

func text(value string) expand.Variable {
	return expand.Variable{Set: true, Kind: expand.String, Str: value}
}

func list(items []string) expand.Variable {
	return expand.Variable{Set: true, Kind: expand.Indexed, List: items}
}

// sizeOf is about how many bytes a value takes.
func sizeOf(variable expand.Variable) int {
	const itemBytes = 16
	size := len(variable.Str)
	for _, item := range variable.List {
		size += itemBytes + len(item)
	}
	return size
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
		return text(strconv.Itoa(s.pid))
	case "RANDOM":
		return text(strconv.Itoa(s.random.Below(1 << 15)))
	case "SECONDS":
		return text(strconv.Itoa(int(s.loop.Now().Seconds())))
	case "#":
		return text(strconv.Itoa(len(s.args)))
	case "@", "*":
		return list(s.args)
	case "0":
		return text(s.name)
	case "-":
		return text(s.options.letters())
	case "!":
		if s.lastJob != 0 {
			return text(strconv.Itoa(s.lastJob))
		}
	}
	if name != "" && '1' <= name[0] && name[0] <= '9' {
		if position, err := strconv.Atoi(name); err == nil && position <= len(s.args) {
			return text(s.args[position-1])
		}
	}
	variable, found := s.variables[name]
	switch {
	case !found && name == "HOSTNAME":
		return text(s.machine.Name)
	case !found && name == "BASH_SOURCE":
		return text(s.name)
	default:
		return variable
	}
}

func (s *scope) Each(visit func(string, expand.Variable) bool) {
	for _, name := range slices.Sorted(maps.Keys(s.variables)) {
		if !visit(name, s.variables[name]) {
			return
		}
	}
}

func (s *scope) Set(name string, variable expand.Variable) error {
	if variable.Kind == expand.String {
		s.assign(name, variable.Str)
	} else {
		s.store(name, variable)
	}
	return nil
}

// release stops counting a cloned scope's variables against the limit on their size, and ends its traps on signals.
func (s *scope) release() {
	for _, size := range s.owned {
		*s.held -= size
	}
	s.owned = nil
	s.traps.signals = nil
}

func (s *scope) unset(name string) {
	*s.held -= s.owned[name]
	delete(s.owned, name)
	delete(s.variables, name)
}

// assign sets a variable, or the first item of an array.
func (s *scope) assign(name, value string) {
	if old := s.variables[name]; old.Kind == expand.Indexed {
		s.store(name, withItem(old, 0, value))
	} else {
		s.store(name, text(value))
	}
}

// store gives a variable a new value. It ends the command line if that is read-only, or past a limit.
func (s *scope) store(name string, variable expand.Variable) {
	size := len(name) + sizeOf(variable)
	if s.variables[name].ReadOnly {
		panic(limitReached{fmt.Errorf("%s: readonly variable", name)})
	}
	if size-len(name) > maxFileBytes {
		panic(limitReached{errValueBytes(name)})
	}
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
	variable.Exported = s.variables[name].Exported || s.options.allexport
	s.variables[name] = variable
}

// mark changes a variable's attributes, whether or not it has a value.
func (s *scope) mark(name string, change func(*expand.Variable)) {
	if _, exists := s.variables[name]; !exists {
		s.store(name, expand.Variable{})
	}
	variable := s.variables[name]
	change(&variable)
	s.variables[name] = variable
}

func (s *scope) export(name string) {
	s.mark(name, func(variable *expand.Variable) { variable.Exported = true })
}

// setArgs sets $1 and the rest. Together they may hold as much as one variable.
func (s *scope) setArgs(args []string) {
	if sizeOf(list(args)) > maxFileBytes {
		panic(limitReached{errValueBytes("$@")})
	}
	s.args = args
}
