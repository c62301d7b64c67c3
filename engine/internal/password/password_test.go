package password

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestStandInsAreThoseNotInUse(t *testing.T) {
	var r Registry
	r.Note(Given{"password2", Shown})
	r.Note(Given{"toor", Shown})
	typed := []string{"a", "toor", "password", "a", "", "b"}
	want := []string{"password", "toor", "password3", "password", "", "password4"}
	chosen := r.StandIns(typed)
	for i, text := range typed {
		if chosen[text] != want[i] {
			t.Errorf("%q is saved as %q, not %q", text, chosen[text], want[i])
		}
	}
}

func TestStandInsAreAlikeInAllThatARunCanTell(t *testing.T) {
	full := strings.Repeat("x", SignificantBytes)
	fullStandIn := significant(FirstStandIn + strings.Repeat("-", SignificantBytes))
	texts := rapid.SampledFrom([]string{
		"", "a", "b", "password", "password2", full, full + "1", full + "2", "y" + full, fullStandIn, fullStandIn + "-2",
	})
	rapid.Check(t, func(t *rapid.T) {
		shown, typed := rapid.SliceOf(texts).Draw(t, "shown"), rapid.SliceOf(texts).Draw(t, "typed")
		var live, replay Registry
		for _, text := range shown {
			live.Note(Given{text, Shown})
		}
		chosen := live.StandIns(typed)
		given, saved := slices.Concat(shown, typed), slices.Clone(shown)
		for _, text := range typed {
			saved = append(saved, chosen[text])
		}
		for i, text := range given {
			if live.Hash(Given{text, Secret}) != replay.Hash(Saved(saved[i])) ||
				slices.Index(given, text) != slices.Index(saved, saved[i]) ||
				(len(text) > SignificantBytes) != (len(saved[i]) > SignificantBytes) {
				t.Fatalf("%q is saved as %q", given, saved)
			}
		}
	})
}
