package shell

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

const (
	// maxDefinitions is how many functions a shell may have, and how many aliases.
	maxDefinitions = 1000
	// maxCallDepth keeps recursion within the JavaScript stack. A call counts as deep as the function's
	// syntax is nested, which is about ten levels for a short one.
	maxCallDepth = 500
)

var errCallDepth = fmt.Errorf("functions and scripts are nested too deeply: the limit is %d levels", maxCallDepth)

type function struct {
	body     *Script
	exported bool
}

// frame is one call of a function. It holds the variables that the function's locals hide.
type frame struct {
	hidden map[string]expand.Variable
	level  int
}

func (f *frame) clone() *frame {
	if f == nil {
		return nil
	}
	return &frame{maps.Clone(f.hidden), f.level}
}

// ownedName is the name under which a hidden variable's size is still counted.
func (f *frame) ownedName(name string) string { return name + " " + strconv.Itoa(f.level) }

func (s *scope) newFrame() *frame {
	s.frames++
	return &frame{hidden: map[string]expand.Variable{}, level: s.frames}
}

// hide unsets a variable until the frame ends.
func (s *scope) hide(f *frame, name string) {
	if _, done := f.hidden[name]; done {
		return
	}
	old := s.variables[name]
	if old.ReadOnly {
		panic(limitReached{fmt.Errorf("%s: readonly variable", name)})
	}
	f.hidden[name] = old
	if size, owned := s.owned[name]; owned {
		s.owned[f.ownedName(name)] = size
		delete(s.owned, name)
	}
	delete(s.variables, name)
	s.mark(name, func(variable *expand.Variable) { variable.Exported = old.Exported })
}

// endFrame brings back the variables that a frame has hidden.
func (s *scope) endFrame(f *frame) {
	s.frames--
	for name, old := range f.hidden {
		s.unset(name)
		if old.Declared() {
			s.variables[name] = old
		}
		if size, owned := s.owned[f.ownedName(name)]; owned {
			s.owned[name] = size
			delete(s.owned, f.ownedName(name))
		}
	}
}

// withEnv runs something in this shell with the assignments that came before its name.
func (r *runner) withEnv(env map[string]string, run func() int) int {
	assigned := r.scope.newFrame()
	defer r.scope.endFrame(assigned)
	for _, name := range slices.Sorted(maps.Keys(env)) {
		r.scope.hide(assigned, name)
		r.scope.assign(name, env[name])
		r.scope.export(name)
	}
	return run()
}

// text is the source that the positions of the running statements refer to.
func (r *runner) text() string {
	if r.borrowed != nil {
		return r.borrowed.text
	}
	return r.source
}

// measure sets a script's depth.
func (r *runner) measure(script *Script) {
	depth, nodes := 0, 0
	for _, statement := range script.statements {
		syntax.Walk(statement, func(node syntax.Node) bool {
			if node == nil {
				depth--
			} else {
				depth++
				nodes++
				script.depth = max(script.depth, depth)
			}
			return true
		})
	}
	r.count(entrySteps * nodes)
}

// borrow runs text that is not the command line's own.
func (r *runner) borrow(script *Script) int {
	inner := *r
	inner.borrowed, inner.depth = script, r.depth+script.depth+1
	if inner.depth > maxCallDepth {
		return r.abort(errCallDepth)
	}
	return inner.statements(script.statements)
}

// borrowToReturn is borrow for a function or a sourced file, which `return` ends.
func (r *runner) borrowToReturn(script *Script) int {
	inner := *r
	inner.canReturn = true
	defer func() { r.returning = false }()
	return inner.borrow(script)
}

func (r *runner) define(definition *syntax.FuncDecl) int {
	if definition.Name == nil {
		return r.abort(errors.New("a function needs a name"))
	}
	name := definition.Name.Value
	old, exists := r.scope.functions[name]
	if !exists && len(r.scope.functions) >= maxDefinitions {
		return r.abort(fmt.Errorf("there are %d functions, which is the limit", maxDefinitions))
	}
	body := &Script{text: r.text(), statements: []*syntax.Stmt{definition.Body}}
	r.measure(body)
	r.changeFunctions()[name] = function{body, old.exported}
	return 0
}

// changeFunctions gives the scope a table of its own, and returns that.
func (r *runner) changeFunctions() map[string]function {
	r.count(ItemSteps * len(r.scope.functions))
	table := map[string]function{}
	maps.Copy(table, r.scope.functions)
	r.scope.functions = table
	return table
}

func (r *runner) callFunction(called function, args []string, env map[string]string) int {
	return r.withEnv(env, func() int {
		s := r.scope
		callerArgs, callerFrame, loops := s.args, s.frame, r.loops
		s.setArgs(args)
		s.frame, r.loops = s.newFrame(), 0
		defer func() {
			s.endFrame(s.frame)
			s.args, s.frame, r.loops = callerArgs, callerFrame, loops
		}()
		return r.borrowToReturn(called.body)
	})
}

func leaveFunction(p *Process) int {
	status, ok := numberArgument(p, p.runner.scope.status)
	if !ok {
		return p.Refuse(StatusUsage, "expected a number")
	}
	if !p.runner.canReturn {
		return p.Fail(StatusUsage, "can only `return' from a function or sourced script")
	}
	p.runner.returning = true
	return status & 0xff
}

func shift(p *Process) int {
	count, ok := numberArgument(p, 1)
	if !ok || count < 0 {
		return p.Refuse(1, "expected a number of arguments")
	}
	scope := p.runner.scope
	if count > len(scope.args) {
		return 1
	}
	scope.args = scope.args[count:]
	return 0
}
