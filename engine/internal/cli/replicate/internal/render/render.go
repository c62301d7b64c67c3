// Package render executes Go templates within limits. text/template has none of its own, so a template
// could hang the run, fill its memory, or overflow the JavaScript stack, which nothing can recover from.
package render

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"text/template"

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

// Options are what a template is given besides its text. It has no data but what its functions give.
type Options struct {
	// Functions makes the functions of one execution. After an error there is a second execution, which must go
	// as the first did.
	Functions func(Meter) template.FuncMap
	// An empty delimiter is Go's.
	LeftDelimiter, RightDelimiter string
	// FailsOnMissingKey makes it an error to read what a map does not have.
	FailsOnMissingKey bool
}

// Render parses and executes a template.
func Render(text string, options Options) (string, error) {
	actions := strings.Count(text, cmp.Or(options.LeftDelimiter, "{{"))
	if actions > maxActions || strings.Count(text, "(") > maxParentheses {
		const format = "a template may have at most %d actions and %d parentheses"
		return "", refusal.Errorf(format, maxActions, maxParentheses)
	}
	used := &budget{}
	guarded, err := parseTemplate(text, options, used)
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
	if limit, found := errors.AsType[meterError](err); found {
		return "", refusal.Errorf("execute: %w", limit)
	}
	// The library's error quotes the failed action, guards and all. The template as it was written fails
	// at the same point, which is now known to be within the limits, and gives consul-template's own text.
	plain, err := parseTemplate(text, options, &budget{})
	if err != nil {
		return "", err
	}
	return execute(plain)
}

// parseTemplate uses the name and the option that consul-template does.
func parseTemplate(text string, options Options, used *budget) (*template.Template, error) {
	root := template.New("").Delims(options.LeftDelimiter, options.RightDelimiter).Option("missingkey=zero")
	if options.FailsOnMissingKey {
		root.Option("missingkey=error")
	}
	root.Funcs(used.formatters()).Funcs(template.FuncMap{"executeTemplate": used.executor(root)})
	if options.Functions != nil {
		root.Funcs(options.Functions(Meter{used}))
	}
	parsed, err := root.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("parse: %w", err)
	}
	return parsed, nil
}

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
