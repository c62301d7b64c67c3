package library

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v2"
)

// parser gives the zero value for an empty text, which is what a key holds until its data has come.
func parser[Value any](name string, parse func(string) (Value, error)) func(string) (Value, error) {
	return func(text string) (zero Value, err error) {
		if text == "" {
			return zero, nil
		}
		value, err := parse(text)
		if err != nil {
			return zero, fmt.Errorf("%s: %w", name, err)
		}
		return value, nil
	}
}

var parseInt = parser("parseInt", func(text string) (int64, error) { return strconv.ParseInt(text, 10, 64) })

func parseBool(text string) (bool, error) { return strconv.ParseBool(text) }

func parseFloat(text string) (float64, error) { return strconv.ParseFloat(text, 64) }

func parseUint(text string) (uint64, error) { return strconv.ParseUint(text, 10, 64) }

func (f functions) parseJSON(text string) (value any, err error) {
	if text == "" {
		return map[string]any{}, nil
	}
	// The decoder is recursive, so the nesting is measured first.
	levels, isQuoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			isQuoted = !isQuoted
		case !isQuoted && (c == '[' || c == '{'):
			levels++
			f.meter.Nest(levels)
		case !isQuoted && (c == ']' || c == '}'):
			levels--
		}
	}
	f.meter.SpendItems(len(text))
	err = json.Unmarshal([]byte(text), &value)
	return value, err
}

func (f functions) encode(name string, value any, marshal func(any) ([]byte, error)) (string, error) {
	f.meter.Weigh(value)
	text, err := marshal(value)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return strings.TrimSpace(string(text)), nil
}

func (f functions) toJSON(value any) (string, error) { return f.encode("toJSON", value, json.Marshal) }

func (f functions) toJSONPretty(value map[string]any) (string, error) {
	return f.encode("toJSONPretty", value, func(v any) ([]byte, error) { return json.MarshalIndent(v, "", "  ") })
}

func (f functions) toYAML(value map[string]any) (string, error) {
	return f.encode("toYAML", value, yaml.Marshal)
}
