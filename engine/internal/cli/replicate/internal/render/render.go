// Package render executes Go templates, within limits. text/template has none, and its executor looks
// methods up by name, which stops the linker from dropping unused ones: a tenth of the engine's download.
// The parser is the library's, and a test holds the results to the library's.
package render

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"text/template/parse"

	"raftarium/engine/internal/refusal"
)

// Without these, a template could hang the run, fill its memory, or overflow the JavaScript stack.
const (
	maxActions     = 500
	maxParentheses = 200
	maxTurns       = 100_000
	maxBytes       = 1 << 20
	// All the text that its functions may be given and make.
	maxWorkBytes = 64 << 20
)

var (
	errTooLarge = refusal.Errorf("the result is over 1 MiB")
	errBreak    = errors.New("break")
	errContinue = errors.New("continue")
)

// Function is what a template may call. Values are nil, booleans, numbers, strings, structs of those,
// slices and map[string]any.
type Function func(args []any) (any, error)

type variable struct {
	name  string
	value any
}

type execution struct {
	tree        *parse.Tree
	functions   map[string]Function
	variables   []variable
	out         strings.Builder
	turns, work int
}

// Render parses and executes a template that has no data but what its functions give.
func Render(text string, functions map[string]Function) (string, error) {
	if strings.Count(text, "{{") > maxActions || strings.Count(text, "(") > maxParentheses {
		return "", refusal.Errorf("a template may have at most %d actions and %d parentheses", maxActions, maxParentheses)
	}
	e := &execution{functions: builtins(), variables: []variable{{name: "$"}}}
	maps.Copy(e.functions, functions)
	names := map[string]any{"and": true, "or": true}
	for name := range e.functions {
		names[name] = true
	}
	trees, err := parse.Parse("", text, "", "", names)
	switch {
	case err != nil:
		return "", fmt.Errorf("parse: %w", err)
	case len(trees) > 1:
		return "", refusal.Errorf("define and block are not supported by Raftarium")
	}
	e.tree = trees[""]
	if err := e.walk(nil, e.tree.Root); err != nil {
		return "", fmt.Errorf("execute: %w", err)
	}
	return e.out.String(), nil
}

func (e *execution) errorAt(node parse.Node, format string, args ...any) error {
	location, context := e.tree.ErrorContext(node)
	return fmt.Errorf(`template: %s: executing "" at <%s>: %w`, location, context, fmt.Errorf(format, args...))
}

func (e *execution) walk(dot any, list *parse.ListNode) error {
	if list == nil {
		return nil
	}
	for _, node := range list.Nodes {
		if err := e.act(dot, node); err != nil {
			return err
		}
	}
	return nil
}

func (e *execution) act(dot any, node parse.Node) error {
	switch n := node.(type) {
	case *parse.TextNode:
		return e.write(string(n.Text))
	case *parse.ActionNode:
		value, err := e.pipeline(dot, n.Pipe)
		if err != nil || len(n.Pipe.Decl) > 0 {
			return err
		}
		return e.write(printable(value))
	case *parse.IfNode:
		return e.branch(dot, &n.BranchNode)
	case *parse.WithNode:
		return e.branch(dot, &n.BranchNode)
	case *parse.RangeNode:
		return e.loop(dot, n)
	case *parse.BreakNode:
		return errBreak
	case *parse.ContinueNode:
		return errContinue
	default:
		return refusal.Errorf("the action template is not supported by Raftarium")
	}
}

func printable(value any) string {
	if value == nil {
		return "<no value>"
	}
	return fmt.Sprint(value)
}

func (e *execution) write(text string) error {
	if e.out.Len()+len(text) > maxBytes {
		return errTooLarge
	}
	e.out.WriteString(text)
	return nil
}

func (e *execution) forget(from int) { e.variables = e.variables[:from] }

func (e *execution) branch(dot any, n *parse.BranchNode) error {
	defer e.forget(len(e.variables))
	value, err := e.pipeline(dot, n.Pipe)
	switch {
	case err != nil:
		return err
	case !isTrue(value):
		return e.walk(dot, n.ElseList)
	case n.NodeType == parse.NodeWith:
		dot = value
	}
	return e.walk(dot, n.List)
}

func (e *execution) loop(dot any, n *parse.RangeNode) error {
	defer e.forget(len(e.variables))
	value, err := e.pipeline(dot, n.Pipe)
	if err != nil {
		return err
	}
	count, item, err := itemsOf(value, len(n.Pipe.Decl) > 1)
	if err != nil {
		return e.errorAt(n.Pipe, "%w", err)
	} else if count <= 0 {
		return e.walk(dot, n.ElseList)
	}
	for i, outer := 0, len(e.variables); i < count; i++ {
		if e.turns++; e.turns > maxTurns {
			return refusal.Mark(e.errorAt(n.Pipe, "its loops have turned %d times", maxTurns))
		}
		key, element := item(i)
		for at, declared := range n.Pipe.Decl {
			*e.lookUp(declared.Ident[0]) = []any{key, element}[at+2-len(n.Pipe.Decl)]
		}
		err := e.walk(element, n.List)
		if e.forget(outer); errors.Is(err, errBreak) {
			break
		} else if err != nil && !errors.Is(err, errContinue) {
			return err
		}
	}
	return nil
}

func itemsOf(value any, keyed bool) (count int, item func(int) (key, element any), err error) {
	switch v := reflect.ValueOf(value); {
	case value == nil:
		return 0, nil, nil
	case v.Kind() == reflect.Slice:
		return v.Len(), func(i int) (any, any) { return i, v.Index(i).Interface() }, nil
	case v.Kind() == reflect.Map:
		entries := value.(map[string]any)
		keys := slices.Sorted(maps.Keys(entries))
		return len(keys), func(i int) (any, any) { return keys[i], entries[keys[i]] }, nil
	}
	count, whole := wholeNumber(value)
	if !whole || keyed {
		return 0, nil, fmt.Errorf("range can't iterate over %v", value)
	}
	return count, func(i int) (any, any) { return nil, reflect.ValueOf(i).Convert(reflect.TypeOf(value)).Interface() }, nil
}

// lookUp is nil for a variable that has gone out of scope.
func (e *execution) lookUp(name string) *any {
	for i := len(e.variables) - 1; i >= 0; i-- {
		if e.variables[i].name == name {
			return &e.variables[i].value
		}
	}
	return nil
}
