// Command typescript prints the trace's events and the protocols as TypeScript types. The
// page is type-checked against its output on every build, so the two sides cannot drift. With the
// argument "readers" it prints the code that reads the packed trace.
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"

	"raftarium/engine"
	"raftarium/engine/evidence"
	"raftarium/engine/quiz"
	"raftarium/engine/recording"
	"raftarium/engine/scenario"
	"raftarium/engine/trace"
	"raftarium/server/wire"
	"raftarium/server/wire/inspection"
	"raftarium/server/wire/up"
	"raftarium/wasm/internal/protocol"
)

func main() {
	text := generate
	if slices.Contains(os.Args, "readers") {
		text = readers
	}
	if _, err := os.Stdout.WriteString(text()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

type generator struct {
	declared map[reflect.Type]bool
	text     string
}

func generate() string {
	g := &generator{declared: map[reflect.Type]bool{}}
	var events []string
	for _, event := range trace.Types() {
		events = append(events, g.declare(reflect.TypeOf(event)))
	}
	g.declare(reflect.TypeFor[recording.Recording]())
	g.declare(reflect.TypeFor[protocol.Request]())
	g.declare(reflect.TypeFor[protocol.Response]())
	g.declare(reflect.TypeFor[wire.Request]())
	g.declare(reflect.TypeFor[wire.Batch]())
	g.declare(reflect.TypeFor[up.Batch]())
	g.declare(reflect.TypeFor[inspection.Document]())
	g.text += fmt.Sprintf("export const inspectionFormat = %d;\n", inspection.Format)
	g.text += fmt.Sprintf("export const inspectionPath = %q;\n", inspection.Path)
	g.text += fmt.Sprintf("export const inspectionTokenPrefix = %q;\n\n", inspection.TokenPrefix)
	g.text += fmt.Sprintf("export const upPath = %q;\n\n", up.Path)
	g.text += fmt.Sprintf("export const bridgePath = %q;\nexport const bridgeCloseBadToken = %d;\n\n", wire.Path, wire.CloseBadToken)
	g.text += fmt.Sprintf("export const traceEdition = %d;\n\n", trace.Edition)
	g.text += fmt.Sprintf("export const mostTerminals = %d;\n\n", engine.MaxTerminals)
	g.text += fmt.Sprintf("export const realMark = %q;\n\n", scenario.RealMark)
	return fmt.Sprintf("// Generated from the Go types. Do not edit.\n\nexport const traceFormat = %d;\n\n%sexport type TraceEvent =\n  | %s;\n",
		trace.Format, g.text, strings.Join(events, "\n  | "))
}

func typeName(event reflect.Type) string {
	return trace.TypeName(reflect.Zero(event).Interface().(trace.Event))
}

func (g *generator) declare(t reflect.Type) string {
	name, body := t.Name(), ""
	switch {
	case t.Implements(reflect.TypeFor[trace.Event]()):
		body = fmt.Sprintf("  t: number;\n  type: %q;\n", typeName(t))
		name += "Event"
	case t.PkgPath() == reflect.TypeFor[protocol.Request]().PkgPath():
		name = "Engine" + name // Request and Response are the browser's
	case t.PkgPath() == reflect.TypeFor[wire.Request]().PkgPath():
		name = "Bridge" + name
	case t.PkgPath() == reflect.TypeFor[up.Request]().PkgPath():
		name = "Up" + name
	case t.PkgPath() == reflect.TypeFor[quiz.Question]().PkgPath():
		name = "Quiz" + name
	case t.PkgPath() == reflect.TypeFor[evidence.Report]().PkgPath():
		name = "Evidence" + name
	case t.PkgPath() == reflect.TypeFor[inspection.Document]().PkgPath():
		name = "Inspection" + name
	}
	if g.declared[t] {
		return name
	}
	g.declared[t] = true
	for field := range t.Fields() {
		key, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if key == "-" || field.Tag.Get("page") == "-" {
			continue
		}
		if options == "omitempty" {
			key += "?"
		}
		kind := g.typeOf(field.Type)
		if values := field.Tag.Get("enum"); values != "" {
			kind = `"` + strings.ReplaceAll(values, ",", `" | "`) + `"`
		}
		body += fmt.Sprintf("  %s: %s;\n", key, kind)
	}
	g.text += fmt.Sprintf("export interface %s {\n%s}\n\n", name, body)
	return name
}

func (g *generator) typeOf(t reflect.Type) string {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[json.RawMessage]():
		return "TraceEvent"
	case t == reflect.TypeFor[recording.Chunk]():
		return "unknown"
	case kind == reflect.String || t == reflect.TypeFor[[]byte]():
		return "string"
	case kind == reflect.Bool:
		return "boolean"
	case kind == reflect.Slice:
		return g.typeOf(t.Elem()) + "[]"
	case kind == reflect.Pointer:
		return g.typeOf(t.Elem())
	case kind == reflect.Struct:
		return g.declare(t)
	case kind >= reflect.Int && kind <= reflect.Float64:
		return "number"
	default:
		panic("no TypeScript type for " + t.String())
	}
}
