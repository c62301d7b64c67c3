package config

import (
	"maps"
	"slices"
	"time"
)

// settings are values that have the shapes of their keys. A key inside a section has dots, as in ports.http.
// A value is a string, a bool, an int, a []any, a map[string]any, or settings for a record.
type settings map[string]any

// merge takes later settings. They add to a list or a dictionary, and replace any other value.
func (s settings) merge(later settings) {
	for key, value := range later {
		switch added := value.(type) {
		case []any:
			s[key] = append(valueOf[[]any](s, key), added...)
		case map[string]any:
			if !s.has(key) {
				s[key] = map[string]any{}
			}
			maps.Copy(valueOf[map[string]any](s, key), added)
		default:
			s[key] = value
		}
	}
}

// valueOf gives the zero value for a key that is not set.
func valueOf[T any](s settings, key string) T {
	value, _ := s[key].(T)
	return value
}

func elementsOf[T any](s settings, key string) (elements []T) {
	for _, value := range valueOf[[]any](s, key) {
		element, _ := value.(T) // A null is the zero value.
		elements = append(elements, element)
	}
	return elements
}

func entriesOf[T any](s settings, key string) map[string]T {
	given := valueOf[map[string]any](s, key)
	if len(given) == 0 {
		return nil
	}
	entries := map[string]T{}
	for name, value := range given {
		entries[name], _ = value.(T)
	}
	return entries
}

func (s settings) has(key string) bool { return s[key] != nil }

func (s settings) text(key string) string { return valueOf[string](s, key) }

func (s settings) isTrue(key string) bool { return valueOf[bool](s, key) }

func (s settings) integer(key string) int { return valueOf[int](s, key) }

// or is the value of a key, or else a default that depends on other settings.
func or[T any](s settings, key string, otherwise T) T {
	if s.has(key) {
		return valueOf[T](s, key)
	}
	return otherwise
}

// duration is 0 for a bad value, which checkDurations reports.
func (s settings) duration(key string) time.Duration {
	parsed, _ := time.ParseDuration(s.text(key))
	return parsed
}

func sortedKeys[M ~map[string]V, V any](m M) []string { return slices.Sorted(maps.Keys(m)) }
