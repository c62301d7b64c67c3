package shell

import (
	"io/fs"

	"mvdan.cc/sh/v3/syntax"
)

// The library matches a pattern in one call, which can take the product of two lengths. It is paid for first.

// maxPatternBytes is the library's limit.
const maxPatternBytes = 64 << 10

// payForMatches charges for each ${x#pattern} and its like in a word.
func (r *runner) payForMatches(word *syntax.Word) {
	if word == nil || len(word.Parts) == 1 && word.Lit() != "" {
		return
	}
	syntax.Walk(word, func(node syntax.Node) bool {
		if parameter, ok := node.(*syntax.ParamExp); ok && parameter.Param != nil {
			if pattern := patternOf(parameter); pattern != nil {
				r.spend(matchSteps(len(r.scope.variables[parameter.Param.Value].Str), r.longestExpansion(pattern.Parts)))
			}
		}
		_, runsByItself := node.(*syntax.CmdSubst)
		return !runsByItself
	})
}

func patternOf(parameter *syntax.ParamExp) *syntax.Word {
	switch {
	case parameter.Repl != nil:
		return parameter.Repl.Orig
	case parameter.Exp != nil && parameter.Exp.Op >= syntax.RemSmallSuffix:
		return parameter.Exp.Word
	default:
		return nil
	}
}

// longestExpansion is a bound on a pattern's length, found without running anything.
func (r *runner) longestExpansion(parts []syntax.WordPart) (bytes int) {
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			bytes += len(p.Value)
		case *syntax.SglQuoted:
			bytes += len(p.Value)
		case *syntax.DblQuoted:
			bytes += r.longestExpansion(p.Parts)
		case *syntax.ParamExp:
			if p.Param == nil || p.Exp != nil || p.Repl != nil || p.Excl {
				return maxPatternBytes
			}
			bytes += len(r.scope.variables[p.Param.Value].Str)
		default:
			return maxPatternBytes
		}
	}
	return min(bytes, maxPatternBytes)
}

// matchSteps counts no more of a pattern than the text could reach.
func matchSteps(textBytes, patternBytes int) int { return textBytes * min(patternBytes, 2*textBytes) }

// payForGlob charges for a pattern of any length to be held against each name.
func (r *runner) payForGlob(entries []fs.DirEntry) {
	for _, entry := range entries {
		r.spend(matchSteps(len(entry.Name()), maxPatternBytes))
	}
}
