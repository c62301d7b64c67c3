package library

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"raftarium/engine/internal/cli/replicate/internal/render"
)

// Scratch is a template's variables. It keeps a copy of each value, so no map can come to hold itself.
type Scratch struct {
	meter  render.Meter
	values map[string]any
}

// Format keeps an address, which differs from run to run, out of the output.
func (s *Scratch) Format(out fmt.State, _ rune) { _, _ = io.WriteString(out, "scratch") }

// Key reports whether a name has been set.
func (s *Scratch) Key(name string) bool {
	_, isSet := s.values[name]
	return isSet
}

// Get is nil for a name that has not been set.
func (s *Scratch) Get(name string) any { return s.values[name] }

// Set prints nothing.
func (s *Scratch) Set(name string, value any) string {
	s.store(s.values, name, value, true)
	return ""
}

// SetX is Set, unless the name has been set.
func (s *Scratch) SetX(name string, value any) string {
	s.store(s.values, name, value, false)
	return ""
}

// MapSet sets a key of the map that a name holds.
func (s *Scratch) MapSet(name, key string, value any) (string, error) {
	return "", s.storeInMap(name, key, value, true)
}

// MapSetX is MapSet, unless the key has been set.
func (s *Scratch) MapSetX(name, key string, value any) (string, error) {
	return "", s.storeInMap(name, key, value, false)
}

// MapValues lists a map's values in the order of their keys.
func (s *Scratch) MapValues(name string) (values []any) {
	entries, _ := s.values[name].(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		s.meter.SpendItems(1 + len(key))
		values = append(values, entries[key])
	}
	return values
}

func (s *Scratch) storeInMap(name, key string, value any, overwrites bool) error {
	s.SetX(name, map[string]any{})
	entries, isMap := s.values[name].(map[string]any)
	if !isMap {
		return fmt.Errorf("%q is not a map", name)
	}
	s.store(entries, key, value, overwrites)
	return nil
}

func (s *Scratch) store(entries map[string]any, key string, value any, overwrites bool) {
	if _, isSet := entries[key]; overwrites || !isSet {
		s.meter.Spend(len(key))
		s.meter.Weigh(value)
		entries[key] = clone(value)
	}
}
