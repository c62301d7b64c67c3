//nolint:gosec // The offsets come from reflection, and the page's tests hold the result against JSON.
package packed

import (
	"bytes"
	"encoding/binary"
	"math"
	"reflect"
	"slices"
	"unicode/utf8"
	"unsafe"

	"raftarium/engine/trace"
)

// NameSlots is how many recent strings can each be named by one byte. A new one follows its slot plus this.
const NameSlots = 128

// writer encodes events. It reads their memory directly, since reflection would take longer than the simulation.
type writer struct {
	kinds []*kind
	known []dynamicType
	names [NameSlots]string
	time  int64
}

// kind is a type of event, with what the last of them held.
type kind struct {
	Layout
	tag  byte
	seen bool
	last []held
}

type held struct {
	number  uint64
	text    string
	encoded []byte
}

// parts is how Go lays out an interface. Whether it holds an event or a pointer to one, data is the struct's address.
type parts struct{ of, data unsafe.Pointer }

type dynamicType struct {
	of unsafe.Pointer
	*kind
}

// reset forgets all that came before, so that a reader can begin here.
func (w *writer) reset() {
	w.names, w.time = [NameSlots]string{}, 0
	for _, k := range w.kinds {
		k.seen = false
	}
}

// kindOf searches a list in which the commonest drift to the front.
func (w *writer) kindOf(event trace.Event, of unsafe.Pointer) *kind {
	for place, known := range w.known {
		if known.of == of {
			if place > 6 {
				w.known[place-1], w.known[place] = known, w.known[place-1]
			}
			return known.kind
		}
	}
	t := reflect.Indirect(reflect.ValueOf(event)).Type()
	tag := byte(slices.Index(Types(), t))
	at := slices.IndexFunc(w.kinds, func(k *kind) bool { return k.tag == tag })
	if at < 0 {
		layout := LayoutOf(t)
		at, w.kinds = len(w.kinds), append(w.kinds, &kind{Layout: layout, tag: tag, last: make([]held, len(layout.Fields))})
	}
	w.known = append(w.known, dynamicType{of, w.kinds[at]})
	return w.kinds[at]
}

// head adds a tag, and the time since the event before.
func (w *writer) head(out []byte, tag byte, time int64) []byte {
	out, w.time = binary.AppendVarint(append(out, tag), time-w.time), time
	return out
}

// event adds its head, a mask, and the fields that differ from those of the last event of its type.
func (w *writer) event(out []byte, time int64, event trace.Event) []byte {
	inside := *(*parts)(unsafe.Pointer(&event))
	k := w.kindOf(event, inside.of)
	out = w.head(out, k.tag, time)
	mask, seen := len(out), k.seen
	for range k.MaskBytes() {
		out = append(out, 0)
	}
	for i := range k.Fields {
		field, last := &k.Fields[i], &k.last[i]
		switch at := unsafe.Add(inside.data, field.offset); field.Kind {
		case reflect.String:
			text := *(*string)(at)
			if seen && isSame(text, last.text) {
				continue
			}
			out, last.text = w.name(out, text), text
		case reflect.Slice, reflect.Struct, reflect.Float64:
			start := len(out)
			if out = field.value(out, at); seen && bytes.Equal(out[start:], last.encoded) {
				out = out[:start]
				continue
			}
			last.encoded = append(last.encoded[:0], out[start:]...)
		default:
			number := whole(field.Kind, at)
			if seen && number == last.number {
				continue
			}
			out, last.number = binary.AppendUvarint(out, number), number
		}
		out[mask+i/8] |= 1 << (i % 8)
	}
	k.seen = true
	return out
}

// isSame spares a call for the usual string, which is a constant or a member's name.
func isSame(a, b string) bool {
	return len(a) == len(b) && (unsafe.StringData(a) == unsafe.StringData(b) || a == b)
}

func (w *writer) name(out []byte, text string) []byte {
	slot := 0
	if n := len(text); n > 0 {
		slot = (n*41 + int(text[0])*11 + int(text[n/2])*2 + int(text[n-1])) % NameSlots
	}
	if isSame(text, w.names[slot]) {
		return append(out, byte(slot))
	}
	w.names[slot] = text
	return appendText(append(out, byte(slot+NameSlots)), text)
}

// value adds all of a value. Its strings are spelled out, so that equal bytes mean an equal value.
func (l *Layout) value(out []byte, at unsafe.Pointer) []byte {
	switch l.Kind {
	case reflect.String:
		return appendText(out, *(*string)(at))
	case reflect.Float64:
		return binary.LittleEndian.AppendUint64(out, math.Float64bits(*(*float64)(at)))
	case reflect.Struct:
		for i := range l.Fields {
			field := &l.Fields[i]
			out = field.value(out, unsafe.Add(at, field.offset))
		}
		return out
	case reflect.Slice:
		list := *(*[]struct{})(at) // for its address and length
		out = binary.AppendUvarint(out, uint64(len(list)))
		for i := range uintptr(len(list)) {
			out = l.Element.value(out, unsafe.Add(unsafe.Pointer(unsafe.SliceData(list)), i*l.Element.size))
		}
		return out
	default:
		return binary.AppendUvarint(out, whole(l.Kind, at))
	}
}

// whole reads a boolean or an integer. A signed one has its sign moved to the lowest bit.
func whole(kind reflect.Kind, at unsafe.Pointer) uint64 {
	var signed int64
	switch kind {
	case reflect.Uint64:
		return *(*uint64)(at)
	case reflect.Bool:
		return uint64(*(*byte)(at))
	case reflect.Uint32:
		return uint64(*(*uint32)(at))
	case reflect.Int:
		signed = int64(*(*int)(at))
	default:
		signed = *(*int64)(at)
	}
	return uint64(signed<<1 ^ signed>>63)
}

func appendText(out []byte, text string) []byte {
	if !utf8.ValidString(text) {
		text = string([]rune(text)) // one replacement a byte, as in JSON
	}
	return append(binary.AppendUvarint(out, uint64(len(text))), text...)
}
