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
	tag       byte
	maskBytes int
	// current is a copy of the event that is being written. Its fields are found once and not for each event,
	// which takes a twentieth off the time of a loaded run.
	current reflect.Value
	fields  []eventField
	// seen is true if an event has been written since the last keyframe.
	seen bool
}

// eventField is one field of eventType.current.
type eventField struct {
	Layout
	value reflect.Value
	// At most one of these points to the field, if it is of one of the commonest kinds.
	text   *string
	number *uint64
	flag   *bool
	// The field's kind decides which of these has what it last held.
	lastText    string
	lastNumber  uint64
	lastFlag    bool
	lastEncoded []byte
}

func newEventType(event reflect.Type) *eventType {
	layout := LayoutOf(event)
	t := &eventType{tag: byte(slices.Index(Types(), event)), maskBytes: layout.MaskBytes()}
	t.current = reflect.New(event).Elem()
	for _, field := range layout.Fields {
		f := eventField{Layout: field.Layout, value: t.current.Field(field.index)}
		f.text, _ = f.value.Addr().Interface().(*string)
		f.number, _ = f.value.Addr().Interface().(*uint64)
		f.flag, _ = f.value.Addr().Interface().(*bool)
		t.fields = append(t.fields, f)
	}
	return t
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
		t = newEventType(event)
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
	content := reflect.Indirect(reflect.ValueOf(event))
	t := w.typeOf(content.Type())
	t.current.Set(content)
	out = w.head(out, t.tag, time)
	mask := len(out)
	for range t.maskBytes {
		out = append(out, 0)
	}
	for i := range t.fields {
		f := &t.fields[i]
		switch f.Kind {
		case reflect.String:
			if t.seen && *f.text == f.lastText {
				continue
			}
			f.lastText = *f.text
			out = w.name(out, f.lastText)
		case reflect.Uint64:
			if t.seen && *f.number == f.lastNumber {
				continue
			}
			f.lastNumber = *f.number
			out = binary.AppendUvarint(out, f.lastNumber)
		case reflect.Bool:
			if t.seen && *f.flag == f.lastFlag {
				continue
			}
			f.lastFlag = *f.flag
			out = f.append(out, f.value)
		case reflect.Slice, reflect.Pointer:
			// Most of these are nil, which is written as a single 0.
			if t.seen && f.lastEncoded[0] == 0 && f.value.IsNil() {
				continue
			}
			fallthrough
		case reflect.Struct, reflect.Float64:
			start := len(out)
			out = f.append(out, f.value)
			if t.seen && bytes.Equal(out[start:], f.lastEncoded) {
				out = out[:start]
				continue
			}
			f.lastEncoded = append(f.lastEncoded[:0], out[start:]...)
		default:
			number := unsigned(f.value)
			if t.seen && number == f.lastNumber {
				continue
			}
			f.lastNumber = number
			out = binary.AppendUvarint(out, number)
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

// append adds all of a value. Its strings are spelled out, so that equal bytes mean an equal value.
func (l *Layout) append(out []byte, value reflect.Value) []byte {
	switch l.Kind {
	case reflect.String:
		return appendText(out, value.String())
	case reflect.Float64:
		return binary.LittleEndian.AppendUint64(out, math.Float64bits(value.Float()))
	case reflect.Struct:
		for i := range l.Fields {
			field := &l.Fields[i]
			out = field.append(out, value.Field(field.index))
		}
		return out
	case reflect.Slice:
		length := value.Len()
		out = binary.AppendUvarint(out, uint64(length))
		for i := range length {
			out = l.Element.append(out, value.Index(i))
		}
		return out
	case reflect.Pointer:
		if value.IsNil() {
			return append(out, 0)
		}
		return l.Element.append(append(out, 1), value.Elem())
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
