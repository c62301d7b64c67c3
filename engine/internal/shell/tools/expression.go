package tools

import (
	"fmt"
	"regexp"
	"regexp/syntax"
)

// maxExpressionSize bounds a regular expression's bytes, and its states once repeats are spelled out.
const maxExpressionSize = 20_000

var errExpressionSize = fmt.Errorf("the regular expression is over the limit of %d bytes or states", maxExpressionSize)

// expression is a regular expression that knows what a match may cost.
type expression struct {
	*regexp.Regexp
	size int
}

func compileExpression(text string) (expression, error) {
	if len(text) > maxExpressionSize {
		return expression{}, errExpressionSize
	}
	tree, err := syntax.Parse(text, syntax.Perl)
	if err != nil {
		return expression{}, err
	}
	size := states(tree)
	if size > maxExpressionSize {
		return expression{}, errExpressionSize
	}
	compiled, err := regexp.Compile(text)
	return expression{compiled, size}, err
}

func states(tree *syntax.Regexp) int {
	size := 1
	if tree.Op == syntax.OpLiteral {
		size = len(tree.Rune)
	}
	for _, sub := range tree.Sub {
		size += states(sub) * max(tree.Min, tree.Max, 1)
	}
	return size
}

func (e expression) cost(line string) int { return len(line) * e.size }
