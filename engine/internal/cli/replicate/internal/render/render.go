// Package render executes Go templates within limits. text/template has none of its own, so a template
// could hang the run, fill its memory, or overflow the JavaScript stack, which nothing can recover from.
package render

import (
	"errors"
	"fmt"
	"strings"
	"text/template"
	"text/template/parse"

	"raftarium/engine/internal/refusal"
)

const (
	// The parser recurses once for each nested action and each parenthesis.
	maxActions     = 500
	maxParentheses = 200
	// maxTurns bounds the turns of all loops together, and also the calls of named templates.
	maxTurns = 100_000
	// maxDepth bounds the open calls of named templates, together with the blocks that enclose them.
	maxDepth = 100
	// maxBytes bounds the output, and each string on the way to it.
	maxBytes = 1 << 20
	// maxWorkBytes bounds the sum of all values that functions take and return.
	maxWorkBytes = 64 << 20
)

var errTooLarge = refusal.Errorf("the result is over 1 MiB")

// Render parses and executes a template that has no data but what its functions give. After an error
// it calls the functions a second time, so they must be safe to repeat.
func Render(text string, functions template.FuncMap) (string, error) {
	if strings.Count(text, "{{") > maxActions || strings.Count(text, "(") > maxParentheses {
		return "", refusal.Errorf("a template may have at most %d actions and %d parentheses", maxActions, maxParentheses)
	}
	used := &budget{}
	guarded, err := parseTemplate(text, functions, used)
	if err != nil {
		return "", err
	}
	addGuards(guarded, used)
	rendered, err := execute(guarded)
	if err == nil {
		return rendered, nil
	}
	if limit, found := errors.AsType[*limitError](err); found {
		return "", refusal.Errorf("execute: %w", limit)
	}
	// The library's error quotes the failed action, guards and all. The template as it was written fails
	// at the same point, which is now known to be within the limits, and gives consul-template's own text.
	plain, err := parseTemplate(text, functions, &budget{})
	if err != nil {
		return "", err
	}
	return execute(plain)
}

// parseTemplate uses the name and the option that consul-template does.
func parseTemplate(text string, functions template.FuncMap, used *budget) (*template.Template, error) {
	parsed, err := template.New("").Option("missingkey=zero").Funcs(used.formatters()).Funcs(functions).Parse(text)
	if err == nil {
		return parsed, nil
	}
	err = fmt.Errorf("parse: %w", err)
	// The parser's errors have no types, so this one is told by parsing again without the check for it.
	lenient := parse.New("")
	lenient.Mode = parse.SkipFuncCheck
	if _, other := lenient.Parse(text, "", "", map[string]*parse.Tree{}); other == nil {
		err = UndefinedFunctionError{err}
	}
	return nil, err
}

// UndefinedFunctionError is that of a template whose only fault is to call a function that it was not given.
type UndefinedFunctionError struct{ error }

func execute(parsed *template.Template) (string, error) {
	var out boundedWriter
	if err := parsed.Execute(&out, nil); err != nil {
		return "", fmt.Errorf("execute: %w", err)
	}
	return out.text.String(), nil
}

// boundedWriter collects up to maxBytes.
type boundedWriter struct{ text strings.Builder }

func (w *boundedWriter) Write(more []byte) (int, error) {
	if w.text.Len()+len(more) > maxBytes {
		return 0, errTooLarge
	}
	return w.text.Write(more)
}
