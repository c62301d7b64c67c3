package packed

import (
	"reflect"
	"strings"

	"raftarium/engine/trace"
)

// Layout is how a value lies in memory, and so how it is written. The page's reader is generated from it.
type Layout struct {
	Kind reflect.Kind
	// Fields are a struct's, and Element a slice's.
	Fields  []Field
	Element *Layout
	size    uintptr
}

// Field is one that JSON would show.
type Field struct {
	Layout
	Key      string
	Optional bool
	offset   uintptr
}

// LayoutOf panics for a type that no event could hold.
func LayoutOf(t reflect.Type) Layout {
	layout := Layout{Kind: t.Kind(), size: t.Size()}
	switch layout.Kind {
	case reflect.Struct:
		for field := range t.Fields() {
			if key, options, _ := strings.Cut(field.Tag.Get("json"), ","); key != "-" {
				layout.Fields = append(layout.Fields, Field{LayoutOf(field.Type), key, options == "omitempty", field.Offset})
			}
		}
	case reflect.Slice:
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
