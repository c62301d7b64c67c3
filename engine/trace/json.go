package trace

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Chunk is a stretch of trace in JSON. Its first event is a Keyframe.
type Chunk struct {
	Format int `json:"format"`
	// Edition is absent from the first release's chunks.
	Edition int               `json:"edition,omitempty"`
	Events  []json.RawMessage `json:"events"`
}

// Repeat says that an event happened Count times, Every so many microseconds.
type Repeat struct{ Count, Every int64 }

// Stamped is an event with the time at which it first happened.
type Stamped struct {
	T      int64
	Repeat Repeat
	// Event is nil if its type is one that this release does not know.
	Event Event
}

var typeNames, namedTypes = indexTypes()

func indexTypes() (map[reflect.Type]string, map[string]reflect.Type) {
	names, types := map[reflect.Type]string{}, map[string]reflect.Type{}
	for _, event := range Types() {
		t := reflect.TypeOf(event)
		name := strings.ToLower(t.Name()[:1]) + t.Name()[1:]
		names[t], names[reflect.PointerTo(t)] = name, name
		types[name] = t
	}
	return names, types
}

// TypeName is an event's "type" in JSON: its Go name with a lower-case initial.
func TypeName(event Event) string { return typeNames[reflect.TypeOf(event)] }

// Encoded is an event's JSON from its type onwards. It lacks only the time, so events that say the same
// are equal.
type Encoded string

// Encode takes an event or a pointer to one.
func Encode(event Event) Encoded {
	object, err := json.Marshal(event)
	if err != nil {
		panic(err) // An event holds only plain data.
	}
	fields, comma := object[len("{"):], ","
	if len(fields) == len("}") {
		comma = ""
	}
	return Encoded(`"type":"` + TypeName(event) + `"` + comma + string(fields))
}

// EncodeChunk writes a Chunk of the present format. Marshal would parse every event again.
func EncodeChunk(events []json.RawMessage) []byte {
	chunk := fmt.Appendf(nil, `{"format":%d,"edition":%d,"events":`, Format, Edition)
	return append(appendList(chunk, events), '}')
}

func appendList(to []byte, items []json.RawMessage) []byte {
	size := len("[]}")
	for _, item := range items {
		size += len(item) + len(",")
	}
	to = append(slices.Grow(to, size), '[')
	for i, item := range items {
		if i > 0 {
			to = append(to, ',')
		}
		to = append(to, item...)
	}
	return append(to, ']')
}

// EncodeKeyframe takes the state's events, each with its time.
func EncodeKeyframe(state []json.RawMessage) Encoded {
	return Encoded(append(appendList([]byte(`"type":"keyframe","state":`), state), '}'))
}

// At completes the JSON of an event that happened once.
func (e Encoded) At(t int64) json.RawMessage { return e.Repeated(t, Repeat{Count: 1}) }

// Repeated completes the JSON of an event that first happened at t.
func (e Encoded) Repeated(t int64, repeat Repeat) json.RawMessage {
	const usualOpeningBytes = 16
	object := append(make([]byte, 0, usualOpeningBytes+len(e)), `{"t":`...)
	object = append(strconv.AppendInt(object, t, 10), ',')
	if repeat.Count > 1 {
		object = fmt.Appendf(object, `"repeat":[%d,%d],`, repeat.Count, repeat.Every)
	}
	return append(object, e...)
}

// Decode reads one event. It is never a pointer.
func Decode(object []byte) (Stamped, error) {
	var head struct {
		T      int64    `json:"t"`
		Type   string   `json:"type"`
		Repeat [2]int64 `json:"repeat"`
	}
	if err := json.Unmarshal(object, &head); err != nil {
		return Stamped{}, err
	}
	stamped := Stamped{T: head.T, Repeat: Repeat{Count: max(head.Repeat[0], 1), Every: head.Repeat[1]}}
	t, known := namedTypes[head.Type]
	if !known {
		return stamped, nil
	}
	event := reflect.New(t)
	if err := json.Unmarshal(object, event.Interface()); err != nil {
		return Stamped{}, err
	}
	stamped.Event = event.Elem().Interface().(Event)
	return stamped, nil
}
