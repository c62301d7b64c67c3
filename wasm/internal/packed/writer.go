package packed

import (
	"bytes"
	"encoding/binary"
	"math"
	"reflect"
	"slices"
	"unicode/utf8"

	"raftarium/engine/trace"
)

// NameSlots is how many recent strings can each be named by one byte. A new one follows its slot plus this.
const NameSlots = 128

// writer encodes events, each as its difference from the last of its type.
type writer struct {
	types map[reflect.Type]*eventType
	names [NameSlots]string
	time  int64
}

// eventType is a type of event, with what the last of them held.
type eventType struct {
	Layout
	tag byte
	// seen is true if one has been written since the last keyframe.
	seen bool
	last []lastValue
}

// lastValue is what a field last held. The field's kind decides which of the three is used.
type lastValue struct {
	number  uint64
	text    string
	encoded []byte
}

// reset forgets all that came before, so that a reader can begin here.
func (w *writer) reset() {
	w.names, w.time = [NameSlots]string{}, 0
	for _, t := range w.types {
		t.seen = false
	}
}

func (w *writer) typeOf(event reflect.Type) *eventType {
	t := w.types[event]
	if t == nil {
		t = &eventType{Layout: LayoutOf(event), tag: byte(slices.Index(Types(), event))}
		t.last = make([]lastValue, len(t.Fields))
		w.types[event] = t
	}
	return t
}

// head adds a tag, and the time since the event before.
func (w *writer) head(out []byte, tag byte, time int64) []byte {
	out = binary.AppendVarint(append(out, tag), time-w.time)
	w.time = time
	return out
}

// event adds its head, a mask, and the fields that differ from those of the last event of its type.
func (w *writer) event(out []byte, time int64, event trace.Event) []byte {
	fields := reflect.Indirect(reflect.ValueOf(event))
	t := w.typeOf(fields.Type())
	out = w.head(out, t.tag, time)
	mask := len(out)
	for range t.MaskBytes() {
		out = append(out, 0)
	}
	for i := range t.Fields {
		field, last := &t.Fields[i], &t.last[i]
		value := fields.Field(field.index)
		switch field.Kind {
		case reflect.String:
			text := value.String()
			if t.seen && text == last.text {
				continue
			}
			out = w.name(out, text)
			last.text = text
		case reflect.Slice, reflect.Pointer, reflect.Struct, reflect.Float64:
			start := len(out)
			out = field.value(out, value)
			if t.seen && bytes.Equal(out[start:], last.encoded) {
				out = out[:start]
				continue
			}
			last.encoded = append(last.encoded[:0], out[start:]...)
		default:
			number := unsigned(value)
			if t.seen && number == last.number {
				continue
			}
			out = binary.AppendUvarint(out, number)
			last.number = number
		}
		out[mask+i/8] |= 1 << (i % 8)
	}
	t.seen = true
	return out
}

// name adds a string, or only its slot if it was the last one there.
func (w *writer) name(out []byte, text string) []byte {
	slot := 0
	if n := len(text); n > 0 {
		slot = (n*41 + int(text[0])*11 + int(text[n/2])*2 + int(text[n-1])) % NameSlots
	}
	if text == w.names[slot] {
		return append(out, byte(slot))
	}
	w.names[slot] = text
	return appendText(append(out, byte(slot+NameSlots)), text)
}

// value adds all of a value. Its strings are spelled out, so that equal bytes mean an equal value.
func (l *Layout) value(out []byte, value reflect.Value) []byte {
	switch l.Kind {
	case reflect.String:
		return appendText(out, value.String())
	case reflect.Float64:
		return binary.LittleEndian.AppendUint64(out, math.Float64bits(value.Float()))
	case reflect.Struct:
		for i := range l.Fields {
			field := &l.Fields[i]
			out = field.value(out, value.Field(field.index))
		}
		return out
	case reflect.Slice:
		length := value.Len()
		out = binary.AppendUvarint(out, uint64(length))
		for i := range length {
			out = l.Element.value(out, value.Index(i))
		}
		return out
	case reflect.Pointer:
		if value.IsNil() {
			return append(out, 0)
		}
		return l.Element.value(append(out, 1), value.Elem())
	default:
		return binary.AppendUvarint(out, unsigned(value))
	}
}

// unsigned reads a boolean or an integer. A signed one has its sign moved to the lowest bit.
func unsigned(value reflect.Value) uint64 {
	switch value.Kind() {
	case reflect.Uint64, reflect.Uint32:
		return value.Uint()
	case reflect.Bool:
		if value.Bool() {
			return 1
		}
		return 0
	default:
		signed := value.Int()
		return uint64(signed<<1 ^ signed>>63)
	}
}

func appendText(out []byte, text string) []byte {
	if !utf8.ValidString(text) {
		text = string([]rune(text)) // one replacement a byte, as in JSON
	}
	return append(binary.AppendUvarint(out, uint64(len(text))), text...)
}
