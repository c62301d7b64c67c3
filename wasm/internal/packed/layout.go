package packed

import (
	"reflect"
	"strings"

	"raftarium/engine/trace"
)

// Layout is how a value is written. The page's reader is generated from it.
type Layout struct {
	Kind reflect.Kind
	// Fields are a struct's, and Element a slice's or a pointer's.
	Fields  []Field
	Element *Layout
}

// Field is one that the page is sent.
type Field struct {
	Layout
	Key      string
	Optional bool
	// index is its place in the Go struct.
	index int
}

// LayoutOf panics for a type that no event could hold.
func LayoutOf(t reflect.Type) Layout {
	layout := Layout{Kind: t.Kind()}
	switch layout.Kind {
	case reflect.Struct:
		for field := range t.Fields() {
			key, options, _ := strings.Cut(field.Tag.Get("json"), ",")
			if field.Tag.Get("page") != "-" {
				layout.Fields = append(
					layout.Fields,
					Field{LayoutOf(field.Type), key, options == "omitempty", field.Index[0]},
				)
			}
		}
	case reflect.Slice, reflect.Pointer:
		layout.Element = new(LayoutOf(t.Elem()))
	case reflect.String, reflect.Bool, reflect.Int, reflect.Int64, reflect.Uint32, reflect.Uint64, reflect.Float64:
	default:
		panic("a trace cannot hold a " + t.String())
	}
	return layout
}

// Types are the events in the order of their tags. A keyframe's tag, 0, is followed by a count of events.
func Types() []reflect.Type {
	var types []reflect.Type
	for _, event := range trace.Types() {
		types = append(types, reflect.TypeOf(event))
	}
	return types
}

// MaskBytes is the size of the mask that says which of an event's fields follow.
func (l *Layout) MaskBytes() int { return (len(l.Fields) + 7) / 8 }
