package shell

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// asArray returns a copy of a variable as an array that lists its indexes. Text becomes the first item.
func asArray(variable expand.Variable) expand.Variable {
	array := list(slices.Clone(variable.List))
	if variable.Kind == expand.String && variable.Set {
		array.List = []string{variable.Str}
	}
	array.Indexes = slices.Clone(variable.Indexes)
	for i := len(array.Indexes); i < len(array.List); i++ {
		array.Indexes = append(array.Indexes, i)
	}
	return array
}

// nextIndex is one past the last index of an array from asArray.
func nextIndex(array expand.Variable) int {
	if len(array.Indexes) == 0 {
		return 0
	}
	return array.Indexes[len(array.Indexes)-1] + 1
}

// setItem changes an array from asArray.
func setItem(array *expand.Variable, index int, value string) {
	if at, found := slices.BinarySearch(array.Indexes, index); found {
		array.List[at] = value
	} else {
		array.Indexes, array.List = slices.Insert(array.Indexes, at, index), slices.Insert(array.List, at, value)
	}
}

func withItem(variable expand.Variable, index int, value string) expand.Variable {
	array := asArray(variable)
	setItem(&array, index, value)
	return array
}

// subscript works out an index. A negative one counts from the end.
func (r *runner) subscript(array expand.Variable, expression syntax.ArithmExpr) (int, error) {
	r.spend(len(array.List))
	index, err := r.evaluate(expression)
	if index < 0 {
		index += nextIndex(array)
	}
	if err == nil && (index < 0 || index >= 1<<62) {
		err = fmt.Errorf("%d: bad array subscript", index)
	}
	return index, err
}

// assigned is the value that an assignment gives its variable.
func (r *runner) assigned(assign *syntax.Assign) (expand.Variable, error) {
	name := assign.Name.Value
	if assign.Array != nil {
		return r.assignedArray(assign)
	}
	value, err := expand.AssignValue(r.expansion(), assign.Value)
	old := r.scope.variables[name]
	if err != nil {
		return old, err
	}
	if assign.Index == nil && old.Kind != expand.Indexed {
		if assign.Append {
			value = old.Str + value
			r.count(len(value) / 8)
		}
		if len(value) > maxFileBytes {
			err = errValueBytes(name)
		}
		return text(value), err
	}
	array := asArray(old)
	r.spend(entrySteps * len(array.List))
	index, err := r.subscript(array, assign.Index)
	if at, found := slices.BinarySearch(array.Indexes, index); found && assign.Append {
		value = array.List[at] + value
		r.count(len(value) / 8)
	}
	setItem(&array, index, value)
	return array, err
}

func (r *runner) assignedArray(assign *syntax.Assign) (expand.Variable, error) {
	array := list(nil)
	if assign.Append {
		array = asArray(r.scope.variables[assign.Name.Value])
		r.spend(entrySteps * len(array.List))
	}
	index, size := nextIndex(array), 0
	for _, element := range assign.Array.Elems {
		values := []string{""}
		var err error
		if element.Index == nil {
			values, err = r.fields([]*syntax.Word{element.Value})
		} else if index, err = r.subscript(array, element.Index); err == nil {
			values[0], err = expand.AssignValue(r.expansion(), element.Value)
		}
		size += sizeOf(list(values))
		if err == nil && size > maxFileBytes {
			err = errValueBytes(assign.Name.Value)
		}
		if err != nil {
			return array, err
		}
		for _, value := range values {
			r.spend(min(max(nextIndex(array)-index, 0), len(array.List))) // The items after it have to move.
			setItem(&array, index, value)
			index++
		}
	}
	return array, nil
}

// assignAll carries out a command that is only assignments.
func (r *runner) assignAll(assigns []*syntax.Assign) int {
	for _, assign := range assigns {
		value, err := r.assigned(assign)
		if err != nil {
			return r.abort(err)
		}
		r.scope.store(assign.Name.Value, value)
		r.traceAssignment(assign.Name.Value, value)
	}
	if r.substituted {
		return r.scope.status
	}
	return 0
}

func (r *runner) traceAssignment(name string, value expand.Variable) {
	if r.scope.options.xtrace {
		_, _ = fmt.Fprintf(r.Err, "+ %s=%s\n", name, spell(value, Quote))
	}
}

// environment works out the assignments before a command's name.
func (r *runner) environment(assigns []*syntax.Assign) (map[string]string, error) {
	env := map[string]string{}
	gathered := 0
	for _, assign := range assigns {
		value, err := r.assigned(assign)
		if err != nil {
			return nil, err
		}
		gathered += sizeOf(value)
		if gathered > maxVariableBytes {
			return nil, errVariableBytes
		}
		env[assign.Name.Value] = value.String()
	}
	return env, nil
}

var doubleQuoting = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`, "`", "\\`")

func doubleQuoted(text string) string { return `"` + doubleQuoting.Replace(text) + `"` }

// spell writes a value as it would be assigned.
func spell(variable expand.Variable, quote func(string) string) string {
	if variable.Kind != expand.Indexed {
		return quote(variable.Str)
	}
	array := asArray(variable)
	for i, item := range array.List {
		array.List[i] = fmt.Sprintf("[%d]=%s", array.Indexes[i], doubleQuoted(item))
	}
	return "(" + strings.Join(array.List, " ") + ")"
}

// declaration is a run of export, local, readonly, declare or typeset.
type declaration struct {
	*runner
	variant string
	// letters are its options. Each variant implies some, and +x is kept as n.
	letters string
	named   bool
	status  int
}

func (d *declaration) has(letter string) bool { return strings.Contains(d.letters, letter) }

func (r *runner) declare(c *syntax.DeclClause) int {
	d := &declaration{runner: r, variant: c.Variant.Value}
	d.letters = map[string]string{"export": "xg", "readonly": "rg"}[d.variant]
	if d.variant == "local" && r.scope.frame == nil {
		r.complain("local: can only be used in a function")
		return 1
	}
	for _, assign := range c.Args {
		if err := d.argument(assign); err != nil {
			return r.abort(err)
		}
		if d.status == StatusUsage {
			return d.status
		}
	}
	for name, variable := range r.scope.Each {
		if d.named {
			break
		}
		if (variable.Exported || !d.has("x")) && (variable.ReadOnly || !d.has("r")) {
			d.print(name)
		}
	}
	return d.status
}

func (d *declaration) argument(assign *syntax.Assign) error {
	if assign.Name != nil && assign.Naked {
		d.apply(assign.Name.Value, nil)
		return nil
	}
	if assign.Name != nil {
		value, err := d.assigned(assign)
		if err == nil {
			d.apply(assign.Name.Value, &value)
		}
		return err
	}
	// It is an option, or has to be expanded first, as in export $(cat file).
	words, err := d.fields([]*syntax.Word{assign.Value})
	for _, word := range words {
		switch name, value, assigns := strings.Cut(word, "="); {
		case strings.IndexAny(word, "-+") == 0:
			d.option(word)
		case assigns:
			d.apply(name, new(text(value)))
		default:
			d.apply(name, nil)
		}
	}
	return err
}

func (d *declaration) option(word string) {
	known := "agprx"
	if d.variant == "export" {
		known = "fnp"
	}
	switch {
	case word == "--":
	case word == "+x":
		d.letters += "n"
	case word[0] == '-' && strings.Trim(word[1:], known) == "":
		d.letters += word[1:]
	default:
		d.refuse(fmt.Errorf("%s: the option %s is not supported", d.variant, word))
		d.status = StatusUsage
	}
}

func (d *declaration) fail(format string, args ...any) {
	d.complain("%s: %s", d.variant, fmt.Sprintf(format, args...))
	d.status = max(d.status, 1)
}

func (d *declaration) apply(name string, value *expand.Variable) {
	d.named = true
	s := d.scope
	switch exported, isFunction := s.functions[name]; {
	case d.has("f") && isFunction:
		exported.exported = !d.has("n")
		d.changeFunctions()[name] = exported
		return
	case d.has("f"):
		d.fail("%s: not a function", name)
		return
	case !syntax.ValidName(name):
		d.fail("`%s': not a valid identifier", name)
		return
	case d.has("p") && !d.has("g"):
		d.print(name)
		return
	}
	if s.frame != nil && !d.has("g") {
		s.hide(s.frame, name)
	}
	if value != nil {
		s.store(name, *value)
	}
	if d.has("a") && s.variables[name].Kind != expand.Indexed {
		s.store(name, asArray(s.variables[name]))
	}
	s.mark(name, func(variable *expand.Variable) {
		variable.Exported = (variable.Exported || d.has("x")) && !d.has("n")
		variable.ReadOnly = variable.ReadOnly || d.has("r")
	})
}

func (d *declaration) print(name string) {
	variable, found := d.scope.variables[name]
	if !found {
		d.fail("%s: not found", name)
		return
	}
	d.spend(ItemSteps + sizeOf(variable))
	if variable.Set {
		name += "=" + spell(variable, doubleQuoted)
	}
	flags := variable.Flags()
	if flags == "" {
		flags = "-"
	}
	_, _ = fmt.Fprintf(d.Out, "declare -%s %s\n", flags, name)
}

var itemName = regexp.MustCompile(`^(\w+)\[(-?\d{1,18}|[A-Za-z_]\w*)\]$`)

func unset(p *Process) (status int) {
	var functions, variables bool
	names, ok := parseOptions(p, func(flags *pflag.FlagSet) {
		flags.BoolVarP(&functions, "functions", "f", false, "remove functions")
		flags.BoolVarP(&variables, "variables", "v", false, "remove only variables")
	})
	if !ok {
		return StatusUsage
	}
	r := p.runner
	for _, name := range names {
		variable, isVariable := r.scope.variables[name]
		_, isFunction := r.scope.functions[name]
		switch item := itemName.FindStringSubmatch(name); {
		case functions || isFunction && !isVariable && !variables:
			delete(r.changeFunctions(), name)
		case item != nil:
			array := asArray(r.scope.variables[item[1]])
			index, err := r.subscript(array, &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: item[2]}}})
			if err != nil {
				return r.abort(err)
			}
			if at, found := slices.BinarySearch(array.Indexes, index); found {
				array.Indexes, array.List = slices.Delete(array.Indexes, at, at+1), slices.Delete(array.List, at, at+1)
				r.scope.store(item[1], array)
			}
		case !validNames(p, []string{name}):
			return StatusUsage
		case variable.ReadOnly:
			status = p.Fail(1, "%s: cannot unset: readonly variable", name)
		default:
			r.scope.unset(name)
		}
	}
	return status
}
