package shell

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/expand"
	glob "mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"

	"raftarium/engine/internal/shell/pattern"
)

// Spend makes the runner a pattern.Meter.
func (r *runner) Spend(steps int) { r.spend(steps) }

// matchesGlob reports whether a word, as a pattern such as m*, matches all of a text.
func (r *runner) matchesGlob(subject string, word *syntax.Word) (bool, error) {
	source, err := expand.Pattern(r.expansion(), word)
	if err != nil {
		return false, err
	}
	if !strings.ContainsAny(source, `*?[\`) {
		return subject == source, nil
	}
	if len(source) > pattern.MaxSize {
		return false, pattern.ErrSize
	}
	expression, err := glob.Regexp(source, glob.EntireString)
	if err != nil {
		return subject == source, nil //nolint:nilerr // As in bash, a pattern that is broken is plain text.
	}
	compiled, err := pattern.Compile(r, expression)
	return err == nil && compiled.Matches(subject), err
}

// choose carries out `case`.
func (r *runner) choose(c *syntax.CaseClause) (status int) {
	subject, err := expand.Literal(r.expansion(), c.Word)
	matched := false
	for _, item := range c.Items {
		for _, word := range item.Patterns {
			if !matched && err == nil {
				matched, err = r.matchesGlob(subject, word)
			}
		}
		if !matched {
			continue
		}
		status = r.statements(item.Stmts)
		if item.Op == syntax.Break || r.diverted() {
			break
		}
		matched = item.Op == syntax.Fallthrough
	}
	if err != nil {
		return r.abort(err)
	}
	return status
}

// test carries out [[ ]].
func (r *runner) test(c *syntax.TestClause) int {
	holds, err := r.holds(c.X)
	if err != nil {
		return r.abort(err)
	}
	return statusOf(holds)
}

// testTerm is one test of a chain that && and || join.
type testTerm struct {
	test             syntax.TestExpr
	negated, afterOr bool
}

// chain lists the terms from left to right. The library's tree cannot be followed as it is, because there
// a ! covers all that comes after it.
func chain(expression syntax.TestExpr, first testTerm) []testTerm {
	if not, ok := expression.(*syntax.UnaryTest); ok && not.Op == syntax.TsNot {
		first.negated = !first.negated
		return chain(not.X, first)
	}
	if pair, ok := expression.(*syntax.BinaryTest); ok && (pair.Op == syntax.AndTest || pair.Op == syntax.OrTest) {
		return append(chain(pair.X, first), chain(pair.Y, testTerm{afterOr: pair.Op == syntax.OrTest})...)
	}
	first.test = expression
	return []testTerm{first}
}

func (r *runner) holds(expression syntax.TestExpr) (bool, error) {
	soFar := true
	for _, term := range chain(expression, testTerm{}) {
		r.spend(ItemSteps)
		if term.afterOr && soFar {
			break
		}
		if term.afterOr || soFar {
			holds, err := r.termHolds(term.test)
			if err != nil {
				return false, err
			}
			soFar = holds != term.negated
		}
	}
	return soFar, nil
}

func (r *runner) termHolds(expression syntax.TestExpr) (bool, error) {
	switch e := expression.(type) {
	case *syntax.ParenTest:
		return r.holds(e.X)
	case *syntax.UnaryTest:
		operand, err := r.operand(e.X)
		if err != nil {
			return false, err
		}
		return r.testUnary(e.Op.String(), operand)
	case *syntax.BinaryTest:
		return r.compare(e)
	default:
		operand, err := r.operand(e)
		return operand != "", err
	}
}

func (r *runner) operand(expression syntax.TestExpr) (string, error) {
	word, ok := expression.(*syntax.Word)
	if !ok {
		return "", errOperator
	}
	return expand.Literal(r.expansion(), word)
}

var errOperator = errors.New("[[: an operator needs a word on each side")

// TestUnary is a test with one operand, such as -f FILE, for `test` and [[ ]].
func (p *Process) TestUnary(operator, operand string) (bool, error) {
	return p.runner.testUnary(operator, operand)
}

func (r *runner) testUnary(operator, operand string) (bool, error) {
	switch operator {
	case "-z", "-n":
		return (operand == "") == (operator == "-z"), nil
	case "-v":
		return r.scope.Get(operand).Set, nil
	case "-L", "-h", "-p", "-S", "-b": // There are no links or special files.
		return false, nil
	}
	r.spend(len(operand))
	info, err := r.scope.files.Stat(operand)
	exists := err == nil || operand == "/dev/null" || r.shell.isProgramPath(operand)
	switch operator {
	case "-e", "-a", "-r", "-w", "-x": // Files have no permissions.
		return exists, nil
	case "-f":
		return exists && !info.IsDirectory, nil
	case "-d":
		return info.IsDirectory, nil
	case "-s":
		return info.IsDirectory || info.Size > 0, nil
	default:
		return false, fmt.Errorf("%s: unary operator expected; there are -z -n -v -e -f -d -s -r -w -x -L", operator)
	}
}

func (r *runner) compare(e *syntax.BinaryTest) (bool, error) {
	left, err := r.operand(e.X)
	right, isWord := e.Y.(*syntax.Word)
	if err != nil || !isWord {
		return false, cmp.Or(err, errOperator)
	}
	switch e.Op {
	case syntax.TsMatch, syntax.TsMatchShort, syntax.TsNoMatch:
		matched, err := r.matchesGlob(left, right)
		return matched != (e.Op == syntax.TsNoMatch), err
	case syntax.TsReMatch:
		return r.matchesExpression(left, right)
	case syntax.TsBefore, syntax.TsAfter:
		other, err := r.operand(right)
		return left != other && (left < other) == (e.Op == syntax.TsBefore), err
	}
	a, aErr := r.evaluate(&syntax.Word{Parts: []syntax.WordPart{&syntax.SglQuoted{Value: left}}})
	b, bErr := r.evaluate(right)
	holds, known := map[syntax.BinTestOperator]bool{
		syntax.TsEql: a == b, syntax.TsNeq: a != b, syntax.TsLss: a < b,
		syntax.TsLeq: a <= b, syntax.TsGtr: a > b, syntax.TsGeq: a >= b,
	}[e.Op]
	if !known {
		return false, fmt.Errorf("[[: the operator %s is not supported", e.Op)
	}
	return holds, cmp.Or(aErr, bErr)
}

// matchesExpression carries out =~, and sets BASH_REMATCH. What is quoted in the expression is plain text.
func (r *runner) matchesExpression(subject string, word *syntax.Word) (bool, error) {
	var source strings.Builder
	for _, part := range word.Parts {
		piece, err := r.operand(&syntax.Word{Parts: []syntax.WordPart{part}})
		if err != nil {
			return false, err
		}
		switch p := part.(type) {
		case *syntax.Lit:
			piece = p.Value
		case *syntax.SglQuoted, *syntax.DblQuoted:
			piece = regexp.QuoteMeta(piece)
		}
		source.WriteString(piece[:min(len(piece), pattern.MaxSize+1)])
	}
	compiled, err := pattern.CompileLongest(r, "(?s)"+pattern.FromPOSIX(source.String(), true))
	if err != nil {
		return false, err
	}
	var groups []string
	for match := range compiled.All(subject) {
		for i := 0; i < len(match); i += 2 {
			groups = append(groups, subject[max(match[i], 0):max(match[i+1], 0)])
		}
		break
	}
	r.scope.store("BASH_REMATCH", list(groups))
	return groups != nil, nil
}
