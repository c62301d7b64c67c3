package render

import (
	"reflect"
	"strings"
	"text/template/parse"

	"raftarium/engine/internal/refusal"
)

func (e *execution) pipeline(dot any, pipe *parse.PipeNode) (value any, err error) {
	var piped []any
	for _, command := range pipe.Cmds {
		if value, err = e.command(dot, command.Args, piped); err != nil {
			return nil, err
		}
		piped = []any{value}
	}
	for _, declared := range pipe.Decl {
		if name := declared.Ident[0]; !pipe.IsAssign {
			e.variables = append(e.variables, variable{name, value})
		} else if known := e.lookUp(name); known != nil {
			*known = value
		} else {
			return nil, e.errorAt(declared, "undefined variable: %s", name)
		}
	}
	return value, nil
}

func (e *execution) command(dot any, words []parse.Node, piped []any) (any, error) {
	switch first := words[0].(type) {
	case *parse.IdentifierNode:
		return e.call(dot, first, words[1:], piped)
	case *parse.NilNode:
		return nil, e.errorAt(first, "nil is not a command")
	default:
		if len(words) > 1 || len(piped) > 0 {
			return nil, e.errorAt(first, "can't give argument to non-function %s", first)
		}
		return e.operand(dot, first)
	}
}

func (e *execution) call(dot any, name *parse.IdentifierNode, words []parse.Node, piped []any) (any, error) {
	var args []any
	decides := name.Ident == "and" || name.Ident == "or"
	for _, word := range words {
		value, err := e.operand(dot, word)
		if err != nil || decides && isTrue(value) == (name.Ident == "or") {
			return value, err
		}
		args = append(args, value)
	}
	if args = append(args, piped...); decides && len(args) == 0 {
		return nil, e.errorAt(name, "wrong number of args for %s: want at least 1 got 0", name)
	} else if decides {
		return args[len(args)-1], nil
	}
	result, err := e.functions[name.Ident](args)
	if text, isText := result.(string); isText && len(text) > maxBytes {
		err = errTooLarge
	}
	if err != nil {
		return nil, e.errorAt(name, "error calling %s: %w", name, err)
	}
	for _, value := range append(args, result) {
		e.work += weight(value)
	}
	if e.work > maxWorkBytes {
		return nil, refusal.Mark(e.errorAt(name, "its functions have handled %d MiB", maxWorkBytes>>20))
	}
	return result, nil
}

// weight is roughly the bytes of a value, or what it costs to pass one around.
func weight(value any) int {
	const least = 16
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.String:
		return least + v.Len()
	case reflect.Slice, reflect.Map:
		return least * (1 + v.Len())
	default:
		return least
	}
}

func (e *execution) operand(dot any, node parse.Node) (any, error) {
	switch n := node.(type) {
	case *parse.DotNode:
		return dot, nil
	case *parse.BoolNode:
		return n.True, nil
	case *parse.StringNode:
		return n.Text, nil
	case *parse.NumberNode:
		return e.number(n)
	case *parse.IdentifierNode:
		return e.call(dot, n, nil, nil)
	case *parse.PipeNode:
		return e.pipeline(dot, n)
	case *parse.FieldNode:
		return e.fields(n, dot, n.Ident)
	case *parse.VariableNode:
		if known := e.lookUp(n.Ident[0]); known != nil {
			return e.fields(n, *known, n.Ident[1:])
		}
		return nil, e.errorAt(n, "undefined variable: %s", n.Ident[0])
	case *parse.ChainNode:
		value, err := e.operand(dot, n.Node)
		if err != nil {
			return nil, err
		}
		return e.fields(n, value, n.Field)
	default:
		return nil, nil //nolint:nilnil // It is the word nil.
	}
}

// number types a constant as Go does one that stands alone.
func (e *execution) number(n *parse.NumberNode) (any, error) {
	hex := strings.HasPrefix(strings.ToLower(n.Text), "0x") && !strings.ContainsAny(n.Text, "pP")
	switch {
	case n.IsComplex:
	case n.IsFloat && !hex && n.Text[0] != '\'' && strings.ContainsAny(n.Text, ".eEpP"):
		return n.Float64, nil
	case n.IsInt:
		return int(n.Int64), nil
	}
	return nil, e.errorAt(n, "%s is out of range", n.Text)
}

func (e *execution) fields(node parse.Node, value any, names []string) (any, error) {
	if value == nil {
		return value, nil
	}
	for _, name := range names {
		switch v := reflect.ValueOf(value); {
		case value == nil:
			return nil, e.errorAt(node, "nil pointer evaluating interface {}.%s", name)
		case v.Kind() == reflect.Map:
			value = value.(map[string]any)[name]
		case v.Kind() == reflect.Struct && v.FieldByName(name).IsValid():
			value = v.FieldByName(name).Interface()
		default:
			return nil, e.errorAt(node, "can't evaluate field %s in type %T", name, value)
		}
	}
	return value, nil
}
