package jq

import (
	"maps"
	"reflect"
	"slices"
)

// keyOrder remembers the order of each object's keys, which jq keeps and gojq's Go maps do not. An object
// is known by its address. gojq never changes an object that a program has seen, so an entry stays true.
type keyOrder struct {
	// lasting is for the command line's arguments, and recent for what one input has led to.
	lasting, recent map[uintptr]orderedObject
}

type orderedObject struct {
	// object is held so that its address is not used again.
	object map[string]any
	keys   []string
}

func newKeyOrder() *keyOrder { return &keyOrder{recent: map[uintptr]orderedObject{}} }

func address(object map[string]any) uintptr { return reflect.ValueOf(object).Pointer() }

// forget frees the objects of the input that is done. The first call keeps what is known so far for good.
func (o *keyOrder) forget() {
	if o.lasting == nil {
		o.lasting = o.recent
	}
	o.recent = map[uintptr]orderedObject{}
}

func (o *keyOrder) set(object map[string]any, keys []string) {
	o.recent[address(object)] = orderedObject{object, keys}
}

func (o *keyOrder) setNames(object map[string]any, names []any) {
	var keys []string
	for _, name := range names {
		keys = append(keys, name.(string))
	}
	o.set(object, keys)
}

func (o *keyOrder) find(object map[string]any) ([]string, bool) {
	known, found := o.recent[address(object)]
	if !found {
		known, found = o.lasting[address(object)]
	}
	return known.keys, found
}

// keys returns an object's keys in their order, or sorted if that is not known.
func (o *keyOrder) keys(object map[string]any) []string {
	if keys, found := o.find(object); found {
		return keys
	}
	return slices.Sorted(maps.Keys(object))
}

// put sets a field, and returns the keys with its own at the end if it is new.
func put(object map[string]any, keys []string, key string, value any) []string {
	if _, exists := object[key]; !exists {
		keys = append(keys, key)
	}
	object[key] = value
	return keys
}

// inherit orders the objects that gojq has made from others, by adding, changing or deleting fields. Each
// takes the order of the objects at the same place in the sources, and any other key comes last.
func (o *keyOrder) inherit(result any, sources []any) {
	switch made := result.(type) {
	case []any:
		// Only an array that was changed in place holds new objects. Joining arrays makes none.
		if before, ok := onlyArray(sources); ok {
			for i := range min(len(made), len(before)) {
				o.inherit(made[i], before[i:i+1])
			}
		}
	case map[string]any:
		if _, known := o.find(made); !known {
			o.inheritFields(made, sources)
		}
	}
}

func onlyArray(sources []any) (array []any, ok bool) {
	if len(sources) == 1 {
		array, ok = sources[0].([]any)
	}
	return array, ok
}

func (o *keyOrder) inheritFields(made map[string]any, sources []any) {
	var keys []string
	earlier := map[string][]any{}
	for _, source := range append(slices.Clip(sources), made) {
		object, _ := source.(map[string]any)
		for _, key := range o.keys(object) {
			if _, kept := made[key]; !kept {
				continue
			}
			if earlier[key] == nil {
				keys = append(keys, key)
			}
			earlier[key] = append(earlier[key], object[key])
		}
	}
	o.set(made, keys)
	for _, key := range keys {
		// The last of them is the new value itself.
		if values := earlier[key]; len(values) > 1 {
			o.inherit(made[key], values[:len(values)-1])
		}
	}
}
