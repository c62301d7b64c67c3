package shell

import (
	"errors"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Arithmetic evaluates a variable's text as an expression, and so on without end. The library
// bounds that far too deep for the JavaScript stack, so all arithmetic is routed through here.
const (
	maxOperandBytes     = 100
	maxInnerExpressions = 16
)

var errOperand = errors.New("an operand of the arithmetic is nested too deeply, or is not an expression")

// interceptExpansions wraps each $((...)) and pattern in a command substitution. That is the only expansion
// for which the library calls back, so it lets the shell apply its limits to the other two.
func interceptExpansions(file *syntax.File) {
	wrap := func(expression syntax.ArithmExpr) *syntax.CmdSubst {
		return &syntax.CmdSubst{TempFile: true, Stmts: []*syntax.Stmt{{Cmd: &syntax.ArithmCmd{X: expression}}}}
	}
	inParts := func(parts []syntax.WordPart) {
		for i, part := range parts {
			if arithmetic, ok := part.(*syntax.ArithmExp); ok {
				parts[i] = wrap(arithmetic.X)
			}
		}
	}
	for node := range syntax.Preorder(file) {
		switch n := node.(type) {
		case *syntax.Word:
			inParts(n.Parts)
		case *syntax.DblQuoted:
			inParts(n.Parts)
		case *syntax.ParamExp:
			interceptPattern(n)
			if word, _ := n.Index.(*syntax.Word); n.Index != nil && (word == nil || word.Lit() != "@" && word.Lit() != "*") {
				n.Index = &syntax.Word{Parts: []syntax.WordPart{wrap(n.Index)}}
			}
			if n.Slice == nil {
				continue
			}
			for _, bound := range []*syntax.ArithmExpr{&n.Slice.Offset, &n.Slice.Length} {
				if *bound != nil {
					*bound = &syntax.Word{Parts: []syntax.WordPart{wrap(*bound)}}
				}
			}
		}
	}
}

// expandIntercepted expands the arithmetic or the pattern that interceptExpansions wrapped. A pattern is
// about to be matched against a text of textBytes.
func (r *runner) expandIntercepted(wrapped *syntax.Stmt, textBytes int) (string, error) {
	arithmetic, ok := wrapped.Cmd.(*syntax.ArithmCmd)
	if !ok {
		return r.expandPattern(wrapped, textBytes)
	}
	value, err := r.evaluate(arithmetic.X)
	return strconv.Itoa(value), err
}

// operands is a scope that checks each value that arithmetic reads against the limits.
type operands struct {
	*scope
	inner int
	err   error
}

func (o *operands) Get(name string) expand.Variable { return text(o.vet(o.scope.Get(name).String())) }

func (o *operands) vet(operand string) string {
	if _, err := strconv.Atoi(operand); err == nil || operand == "" {
		return operand
	}
	o.inner++
	if o.inner > maxInnerExpressions || len(operand) > maxOperandBytes || strings.ContainsAny(operand, "$`") {
		o.err = errOperand
		return "0"
	}
	return operand
}

// expanded copies an expression with each $x or $(command) in it replaced by its vetted text.
func (o *operands) expanded(r *runner, expression syntax.ArithmExpr) syntax.ArithmExpr {
	switch e := expression.(type) {
	case *syntax.BinaryArithm:
		return &syntax.BinaryArithm{Op: e.Op, X: o.expanded(r, e.X), Y: o.expanded(r, e.Y)}
	case *syntax.UnaryArithm:
		return &syntax.UnaryArithm{Op: e.Op, Post: e.Post, X: o.expanded(r, e.X)}
	case *syntax.ParenArithm:
		return &syntax.ParenArithm{X: o.expanded(r, e.X)}
	case *syntax.Word:
		if syntax.ValidName(e.Lit()) {
			return e
		}
		operand, err := expand.Literal(r.expansion(), e)
		if err != nil {
			o.err = err
		}
		return &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: o.vet(operand)}}}
	default:
		return expression
	}
}

func (r *runner) evaluate(expression syntax.ArithmExpr) (int, error) {
	if expression == nil {
		return 0, nil
	}
	vetted := &operands{scope: r.scope}
	value, err := expand.Arithm(&expand.Config{Env: vetted}, vetted.expanded(r, expression))
	if vetted.err != nil {
		return 0, vetted.err
	}
	return value, err
}
