package main

import (
	"fmt"
	"reflect"
	"strings"

	"raftarium/wasm/internal/packed"
)

// readers prints a function for each type of event that reads it from the packed trace.
func readers() string {
	text := "// Generated from the Go types. Do not edit.\n\n" +
		"import type { Fields } from \"../sources/fields\";\nimport type * as trace from \"./protocol\";\n\n" +
		fmt.Sprintf("export const nameSlots = %d;\n\n", packed.NameSlots) +
		"/** By tag, from 1. Each is given the last event of its type. */\n" +
		"export const readers: ((r: Fields, t: number, last: never) => trace.TraceEvent)[] = [\n"
	for _, t := range packed.Types()[1:] {
		layout := packed.LayoutOf(t)
		text += fmt.Sprintf("  (r, t, last: trace.%[1]sEvent): trace.%[1]sEvent => {\n    const mask = r.mask(%d);\n    return {\n      t,\n      type: %q,\n",
			t.Name(), layout.MaskBytes(), typeName(t))
		for i, field := range layout.Fields {
			read := readField(field)
			if field.Kind == reflect.String {
				read = strings.Replace(read, "r.text", "r.name", 1)
			}
			text += fmt.Sprintf("      %[1]s: mask & %d ? %s : last.%[1]s,\n", field.Key, 1<<i, read)
		}
		text += "    };\n  },\n"
	}
	return text + "];\n"
}

func readField(field packed.Field) string {
	switch read := readValue(field.Layout); {
	case field.Kind == reflect.Struct:
		return read + " as never" // an event held in another has no time or type
	case !field.Optional || field.Kind == reflect.Pointer:
		return read
	case field.Kind == reflect.Slice:
		return strings.Replace(read, "r.list", "r.listIfAny", 1)
	default:
		return read + " || undefined"
	}
}

func readValue(layout packed.Layout) string {
	switch layout.Kind {
	case reflect.Struct:
		var fields []string
		for _, field := range layout.Fields {
			fields = append(fields, field.Key+": "+readField(field))
		}
		return "({ " + strings.Join(fields, ", ") + " })"
	case reflect.Slice:
		return "r.list(() => " + readValue(*layout.Element) + ")"
	case reflect.Pointer:
		return "(r.byte() > 0 ? " + readValue(*layout.Element) + " : undefined)"
	case reflect.String:
		return "r.text()"
	case reflect.Bool:
		return "r.unsigned() > 0"
	case reflect.Float64:
		return "r.fraction()"
	case reflect.Int, reflect.Int64:
		return "r.signed()"
	default:
		return "r.unsigned()"
	}
}
