package render

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"text/template"
)

// Meter lets a function count work that its arguments and its result do not show. Past a limit its methods panic,
// which text/template turns into an error.
type Meter struct{ used *budget }

// meterError is a limit that a function has met. It has no site, since a function does not know its own.
type meterError struct{ error }

func stopIf(err error) {
	if err != nil {
		panic(meterError{err})
	}
}

// Spend counts the work of handling so many bytes.
func (m Meter) Spend(bytes int) { stopIf(m.used.spend(bytes)) }

// SpendItems counts the work of looking at so many items of a list.
func (m Meter) SpendItems(items int) { m.Spend(itemBytes * items) }

// Reserve checks the length of a string that is about to be made.
func (m Meter) Reserve(bytes int) {
	if bytes < 0 || bytes > maxBytes {
		stopIf(errTooLarge)
	}
}

// Nest checks how many levels a value has.
func (m Meter) Nest(levels int) {
	if levels > maxDepth {
		stopIf(fmt.Errorf("a value is nested over %d deep", maxDepth))
	}
}

// Weigh counts all that a value holds, as often as it holds it, with the indents that would set it out. Its own
// size says nothing of that, since its parts may be shared.
func (m Meter) Weigh(value any) { m.weigh(reflect.ValueOf(value), 0) }

func (m Meter) weigh(value reflect.Value, levels int) {
	m.Nest(levels)
	m.Spend(stepBytes + 2*levels)
	switch value.Kind() {
	case reflect.String:
		m.Spend(value.Len())
	case reflect.Interface, reflect.Pointer:
		m.weigh(value.Elem(), levels)
	case reflect.Slice:
		for i := range value.Len() {
			m.weigh(value.Index(i), levels+1)
		}
	case reflect.Struct:
		for i := range value.NumField() {
			m.weigh(value.Field(i), levels+1)
		}
	case reflect.Map:
		// The order decides which limit is met first, so it must not be the map's own.
		keys := value.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, key := range keys {
			m.Spend(key.Len())
			m.weigh(value.MapIndex(key), levels+1)
		}
	}
}

// executor makes consul-template's executeTemplate, which gives what a named template prints.
func (b *budget) executor(root *template.Template) any {
	return func(name string, data ...any) (string, error) {
		if len(data) > 1 {
			const format = "executeTemplate: wrong number of arguments, expected 1 or 2, but got %d"
			return "", fmt.Errorf(format, len(data)+1)
		}
		// The call may stand at the deepest place in the template.
		levels := 1 + b.deepestBlock + b.deepestPipeline
		defer func() { b.depth -= levels }()
		stopIf(b.enter(levels))
		var out boundedWriter
		err := root.ExecuteTemplate(&out, name, append(data, nil)[0])
		return out.text.String(), err
	}
}
