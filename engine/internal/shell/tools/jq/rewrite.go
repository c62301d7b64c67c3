package jq

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/itchyny/gojq"
)

// maxProgramDepth keeps gojq's compiler, which recurses, within the JavaScript stack. Each stage of a pipe
// and each item of a list is a level.
const maxProgramDepth = 150

// rewriter changes a parsed program so that every value it makes passes through the meter, and every
// operation on an object keeps the order of its keys. gojq has no hook for either.
type rewriter struct {
	depth int
	err   error
}

// unmetered are the functions that cost the same whatever their input, or only pass values on.
var unmetered = []string{"empty", "error", "not", "select", "type", "has", "first", "last", "limit", "path", "values"}

// unsupported are the functions whose work the meter cannot see.
var unsupported = []string{"fromstream", "jn", "yn", "modulemeta", "input_line_number", "input_filename", "format"}

var arithmetic = map[gojq.Operator]string{
	gojq.OpAdd: "__plus", gojq.OpSub: "__minus", gojq.OpMul: "__times", gojq.OpDiv: "__divide",
}

var updates = map[gojq.Operator]gojq.Operator{
	gojq.OpUpdateAdd: gojq.OpAdd, gojq.OpUpdateSub: gojq.OpSub, gojq.OpUpdateMul: gojq.OpMul,
	gojq.OpUpdateDiv: gojq.OpDiv, gojq.OpUpdateMod: gojq.OpMod, gojq.OpUpdateAlt: gojq.OpAlt,
}

func call(name string, args ...*gojq.Query) *gojq.Query {
	return &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeFunc, Func: &gojq.Func{Name: name, Args: args}}}
}

func pipe(left, right *gojq.Query) *gojq.Query {
	return &gojq.Query{Left: &gojq.Query{Term: group(left)}, Op: gojq.OpPipe, Right: right}
}

func group(query *gojq.Query) *gojq.Term { return &gojq.Term{Type: gojq.TermTypeQuery, Query: query} }

func made(query *gojq.Query) *gojq.Query { return pipe(query, call("__made")) }

func read(query *gojq.Query) *gojq.Query { return pipe(query, call("__read")) }

// ownName keeps a program's names apart from those of gojq's insides and of the prelude.
func ownName(name string) string {
	if strings.HasPrefix(name, "_") {
		return " " + name
	}
	return name
}

// descend counts levels of nesting until the function that it returns is called.
func (r *rewriter) descend(levels int) (ascend func()) {
	r.depth += levels
	if r.depth > maxProgramDepth && r.err == nil {
		r.err = fmt.Errorf("the program is nested too deeply: the limit is %d levels", maxProgramDepth)
	}
	return func() { r.depth -= levels }
}

func (r *rewriter) each(queries ...**gojq.Query) {
	for _, query := range queries {
		*query = r.query(*query)
	}
}

func (r *rewriter) query(q *gojq.Query) *gojq.Query {
	defer r.descend(1)()
	if q == nil || r.err != nil {
		return q
	}
	for _, definition := range q.FuncDefs {
		definition.Name = ownName(definition.Name)
		for i, name := range definition.Args {
			definition.Args[i] = ownName(name)
		}
		r.each(&definition.Body)
	}
	if q.Term != nil {
		q.Term = r.term(q.Term)
		return q
	}
	r.patterns(q.Patterns...)
	r.each(&q.Left, &q.Right)
	rewritten := operation(q.Left, q.Op, q.Right)
	rewritten.FuncDefs, rewritten.Patterns = q.FuncDefs, append(rewritten.Patterns, q.Patterns...)
	return rewritten
}

func operation(left *gojq.Query, operator gojq.Operator, right *gojq.Query) *gojq.Query {
	if name, found := arithmetic[operator]; found {
		return made(call(name, left, right))
	}
	if inner, found := updates[operator]; found { // a += b is b as $x | a |= . + $x.
		const operand = "$ operand"
		identity := &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeIdentity}}
		bound := pipe(right, operation(left, gojq.OpModify, operation(identity, inner, call(operand))))
		bound.Patterns = []*gojq.Pattern{{Name: operand}}
		return bound
	}
	switch operator {
	case gojq.OpAssign, gojq.OpModify:
		return made(call("__keeping", &gojq.Query{Left: call("__target", left), Op: operator, Right: right}))
	case gojq.OpEq, gojq.OpNe, gojq.OpLt, gojq.OpLe, gojq.OpGt, gojq.OpGe:
		right = read(right) // A comparison costs no more than its smaller side.
	}
	return &gojq.Query{Left: left, Op: operator, Right: right}
}

func (r *rewriter) patterns(patterns ...*gojq.Pattern) {
	defer r.descend(1)()
	for _, pattern := range patterns {
		if pattern == nil || r.err != nil {
			continue
		}
		r.patterns(pattern.Array...)
		for _, field := range pattern.Object {
			r.text(field.KeyString)
			field.KeyQuery = r.key(field.KeyQuery)
			r.patterns(field.Val)
		}
	}
}

func (r *rewriter) key(q *gojq.Query) *gojq.Query {
	if q == nil {
		return nil
	}
	return pipe(r.query(q), call("__key"))
}

func (r *rewriter) index(index *gojq.Index) {
	r.text(index.Str)
	index.Start, index.End = r.key(index.Start), r.key(index.End)
}

// term rewrites a term and its suffixes, such as the [] and the .key of .kvs[].key.
func (r *rewriter) term(t *gojq.Term) *gojq.Term {
	suffixes := t.SuffixList
	defer r.descend(len(suffixes))()
	if r.err != nil {
		return t
	}
	t.SuffixList = nil
	if t.Type == gojq.TermTypeIndex {
		suffixes = append([]*gojq.Suffix{{Index: t.Index}}, suffixes...)
		t = &gojq.Term{Type: gojq.TermTypeIdentity}
	}
	t = r.primary(t)
	for i := 0; i < len(suffixes); i++ {
		suffix := suffixes[i]
		if suffix.Iter {
			each := call("__each")
			if i+1 < len(suffixes) && suffixes[i+1].Optional {
				i++
				each.Term.SuffixList = suffixes[i : i+1]
			}
			t = group(pipe(&gojq.Query{Term: t}, each))
			continue
		}
		if suffix.Index != nil {
			r.index(suffix.Index)
			if suffix.Index.Start != nil || suffix.Index.End != nil {
				t = group(pipe(&gojq.Query{Term: t}, call("__scanned")))
			}
		}
		t.SuffixList = append(t.SuffixList, suffix)
	}
	return t
}

func (r *rewriter) primary(t *gojq.Term) *gojq.Term {
	whole := &gojq.Query{Term: t}
	switch t.Type {
	case gojq.TermTypeRecurse:
		return call("__recurse").Term
	case gojq.TermTypeFunc:
		return group(r.function(whole))
	case gojq.TermTypeObject:
		defer r.descend(2)() // An object becomes two, which take three times the stack of other syntax.
		return group(made(r.object(t.Object)))
	case gojq.TermTypeArray:
		r.each(&t.Array.Query)
		return group(made(whole))
	case gojq.TermTypeString:
		r.text(t.Str)
		if t.Str.Queries != nil {
			return group(made(whole))
		}
	case gojq.TermTypeFormat:
		return group(formatted(t.Format))
	case gojq.TermTypeUnary:
		defer r.descend(1)()
		t.Unary.Term = r.term(t.Unary.Term)
	case gojq.TermTypeIf:
		defer r.descend(len(t.If.Elif))()
		r.each(&t.If.Cond, &t.If.Then, &t.If.Else)
		for _, branch := range t.If.Elif {
			r.each(&branch.Cond, &branch.Then)
		}
	case gojq.TermTypeTry:
		r.each(&t.Try.Body, &t.Try.Catch)
	case gojq.TermTypeReduce:
		r.patterns(t.Reduce.Patterns...)
		r.each(&t.Reduce.Query, &t.Reduce.Start, &t.Reduce.Update)
	case gojq.TermTypeForeach:
		r.patterns(t.Foreach.Patterns...)
		r.each(&t.Foreach.Query, &t.Foreach.Start, &t.Foreach.Update, &t.Foreach.Extract)
	case gojq.TermTypeLabel:
		r.each(&t.Label.Body)
	case gojq.TermTypeQuery:
		r.each(&t.Query)
	}
	return t
}

func (r *rewriter) function(whole *gojq.Query) *gojq.Query {
	f := whole.Term.Func
	if slices.Contains(unsupported, f.Name) {
		r.err = fmt.Errorf("%s is not supported", f.Name)
	}
	f.Name = ownName(f.Name)
	for i := range f.Args {
		r.each(&f.Args[i])
	}
	switch {
	case f.Name[0] == '$' || slices.Contains(unmetered, f.Name):
		return whole
	case f.Name == "length":
		return pipe(call("__scanned"), whole)
	}
	for i := range f.Args {
		f.Args[i] = made(f.Args[i])
	}
	return made(pipe(call("__read"), whole))
}

// object makes each field an object by itself, since a key may be known only when the program runs.
// __merge joins them in the order of their numbers.
func (r *rewriter) object(object *gojq.Object) *gojq.Query {
	literal := func(fields ...*gojq.ObjectKeyVal) *gojq.Query {
		return &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeObject, Object: &gojq.Object{KeyVals: fields}}}
	}
	var numbered []*gojq.ObjectKeyVal
	for i, field := range object.KeyVals {
		r.text(field.KeyString)
		r.each(&field.KeyQuery, &field.Val)
		numbered = append(numbered, &gojq.ObjectKeyVal{Key: strconv.Itoa(i), Val: literal(field)})
	}
	return pipe(literal(numbered...), call("__merge"))
}

// text rewrites the \(...) parts of a string, and applies the string's format to each.
func (r *rewriter) text(text *gojq.String) {
	if text == nil {
		return
	}
	defer r.descend(len(text.Queries))()
	for i, part := range text.Queries {
		if part.Term.Str == nil {
			text.Queries[i] = &gojq.Query{Term: group(pipe(r.query(part), formatted(text.Format)))}
		}
	}
	text.Format = ""
}

// formatted applies a format such as @base64. Where that first makes text of a value, the keys keep their order.
func formatted(format string) *gojq.Query {
	native := &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeFormat, Format: format}}
	switch format {
	case "", "@text":
		return made(call("__tostring"))
	case "@json":
		return made(call("__tojson"))
	case "@csv", "@tsv", "@sh":
		return made(pipe(call("__read"), native))
	default:
		return made(pipe(read(call("__tostring")), native))
	}
}
