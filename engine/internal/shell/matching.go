package shell

import (
	"io/fs"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// The library matches a pattern in one call, which can take the product of two lengths. So the pattern
// of ${x#pattern} or ${x/pattern/text} is expanded by us, and the match is paid for first.

const (
	stepsPerComparison = 4
	// The flat cost of a directory's entry covers this much of its name.
	shortName = 32
)

// reroutePattern puts a pattern inside a substitution, which the library hands back to us. Negated marks a prefix.
func reroutePattern(parameter *syntax.ParamExp) {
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

// paidPattern expands a rerouted pattern, and pays for holding it against so many bytes.
func (r *runner) paidPattern(detour *syntax.Stmt, textBytes int) (string, error) {
	word := detour.Cmd.(*syntax.CallExpr).Args[0]
	pattern, err := expand.Pattern(r.expansion(), word)
	if err != nil {
		return "", err
	}
	if !detour.Negated || strings.Contains(pattern, "*") {
		r.spend(stepsPerComparison * textBytes * min(len(pattern), 2*textBytes))
	}
	// On its way back it must not gain an anchor, or lose a final newline.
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

// isEmpty runs nothing, so it takes a substitution to have text.
func (r *runner) isEmpty(part syntax.WordPart) bool {
	switch p := part.(type) {
	case *syntax.SglQuoted:
		return p.Value == ""
	case *syntax.DblQuoted:
		return !slices.ContainsFunc(p.Parts, func(inner syntax.WordPart) bool { return !r.isEmpty(inner) })
	case *syntax.ParamExp:
		return p.Exp == nil && p.Param != nil && r.scope.variables[p.Param.Value].Str == ""
	default:
		return false
	}
}

// payForGlob charges for a pattern of any length to be held against each long name.
func (r *runner) payForGlob(entries []fs.DirEntry) {
	for _, entry := range entries {
		if excess := len(entry.Name()) - shortName; excess > 0 {
			r.spend(stepsPerComparison * excess * excess)
		}
	}
}
