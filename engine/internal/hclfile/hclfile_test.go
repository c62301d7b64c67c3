package hclfile_test

import (
	"strings"
	"testing"

	"raftarium/engine/internal/hclfile"
	"raftarium/engine/internal/refusal"
)

func nested(open, inner, end string, levels int) string {
	return strings.Repeat(open, levels) + inner + strings.Repeat(end, levels)
}

func TestTheDeepestFilesAreReadAndOneMoreLevelIsRefused(t *testing.T) {
	for name, at := range map[string]func(extra int) string{
		"lists":  func(extra int) string { return "a = " + nested("[", "1", "]", 200+extra) },
		"blocks": func(extra int) string { return nested("a {", "", "}", 200+extra) },
		"JSON":   func(extra int) string { return nested(`{"a": `, "1", "}", 102+extra) }, // Its objects become labels.
		"labels": func(extra int) string { return strings.Repeat("a ", 100+extra) + nested("a {", "", "}", 200) },
	} {
		if document, err := hclfile.Decode(at(0)); document["a"] == nil {
			t.Errorf("%s at the limit: %v", name, err)
		}
		if _, err := hclfile.Decode(at(1)); !refusal.Is(err) {
			t.Errorf("%s past the limit: %v", name, err)
		}
	}
}

func TestALiteralOverWhichTheLibraryPanicsIsAnError(t *testing.T) {
	for _, text := range []string{"a = 99999999999999999999", "a = 1e999"} {
		if _, err := hclfile.Decode(text); err == nil {
			t.Errorf("%s is accepted", text)
		}
	}
}
