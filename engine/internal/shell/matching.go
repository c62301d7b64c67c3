package shell

import (
	"io/fs"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// The library matches a pattern in one call, which can take the product of two lengths. So the pattern
// of ${x#pattern} or ${x/pattern/text} is expanded by us, and the match's work is counted first.

const (
	stepsPerComparison = 4
	// The flat cost of a directory's entry covers this much of its name.
	shortName = 32
)

// interceptPattern wraps a pattern in a command substitution, for which the library calls back. The
// statement's Negated field marks a pattern that matches a prefix.
func interceptPattern(parameter *syntax.ParamExp) {
	var pattern *syntax.Word
	isPrefix := false
	if parameter.Repl != nil {
		pattern = parameter.Repl.Orig
	} else if e := parameter.Exp; e != nil && e.Op >= syntax.RemSmallSuffix && e.Op <= syntax.RemLargePrefix {
		pattern, isPrefix = e.Word, e.Op >= syntax.RemSmallPrefix
	}
	if pattern != nil && len(pattern.Parts) > 0 {
		call := &syntax.CallExpr{Args: []*syntax.Word{{Parts: pattern.Parts}}}
		pattern.Parts = []syntax.WordPart{&syntax.CmdSubst{TempFile: true, Stmts: []*syntax.Stmt{{Cmd: call, Negated: isPrefix}}}}
	}
}

// expandPattern expands an intercepted pattern, and counts the work of matching it against textBytes.
func (r *runner) expandPattern(wrapped *syntax.Stmt, textBytes int) (string, error) {
	word := wrapped.Cmd.(*syntax.CallExpr).Args[0]
	pattern, err := expand.Pattern(r.expansion(), word)
	if err != nil {
		return "", err
	}
	if !wrapped.Negated || strings.Contains(pattern, "*") {
		r.spend(stepsPerComparison * textBytes * min(len(pattern), 2*textBytes))
	}
	// The library reads the result as a substitution's output. It would take a leading # or % for an
	// anchor, and drop a final newline.
	if strings.IndexAny(pattern, "#%") == 0 && r.startsQuoted(word) {
		pattern = `\` + pattern
	}
	if rest, found := strings.CutSuffix(pattern, "\n"); found {
		pattern = rest + "[\n]"
	}
	return pattern, nil
}

func (r *runner) startsQuoted(word *syntax.Word) bool {
	for _, part := range word.Parts {
		if r.isEmpty(part) {
			continue
		}
		switch first := part.(type) {
		case *syntax.Lit:
			return strings.HasPrefix(first.Value, `\`)
		case *syntax.SglQuoted, *syntax.DblQuoted:
			return true
		}
		break
	}
	return false
}

// isEmpty reports whether a part expands to nothing. It runs no command, so it assumes that a
// substitution has output.
func (r *runner) isEmpty(part syntax.WordPart) bool {
	switch p := part.(type) {
	case *syntax.SglQuoted:
		return p.Value == ""
	case *syntax.DblQuoted:
		return !slices.ContainsFunc(p.Parts, func(inner syntax.WordPart) bool { return !r.isEmpty(inner) })
	case *syntax.ParamExp:
		return p.Exp == nil && p.Param != nil && p.Param.Value != "RANDOM" && sizeOf(r.scope.Get(p.Param.Value)) == 0
	default:
		return false
	}
}

// spendOnGlob counts the work of matching a pattern of any length against each long name.
func (r *runner) spendOnGlob(entries []fs.DirEntry) {
	for _, entry := range entries {
		if excess := len(entry.Name()) - shortName; excess > 0 {
			r.spend(stepsPerComparison * excess * excess)
		}
	}
}
