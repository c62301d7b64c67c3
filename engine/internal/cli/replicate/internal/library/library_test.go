package library_test

import (
	"strings"
	"testing"

	"raftarium/engine/internal/cli/replicate/internal/library"
	"raftarium/engine/internal/cli/replicate/internal/render"
	"raftarium/engine/internal/refusal"
)

// What the functions give is held against the real program by engine/testdata/consul/template-functions.t.

func run(text string) (string, error) {
	return render.Render(text, render.Options{Functions: library.Functions})
}

// large sets $s to half a MiB of one letter.
const large = `{{ $s := "a" }}{{ range 19 }}{{ $s = print $s $s }}{{ end }}`

var runaways = map[string]string{
	large + `{{ replaceAll "a" $s $s }}`:                                                      "over 1 MiB",
	large + `{{ split "" $s | join $s }}`:                                                     "over 1 MiB",
	large + `{{ regexReplaceAll "a" $s $s }}`:                                                 "over 1 MiB",
	large + `{{ regexReplaceAll "a+" (replaceAll "aa" "$0" $s) $s }}`:                         "64 MiB",
	large + `{{ regexMatch "a{1000}b" $s }}`:                                                  "64 MiB",
	large + `{{ replaceAll "a" "[" $s | parseJSON }}`:                                         "nested over 100",
	large + `{{ $l := replaceAll "aaaa" "1," $s | printf "[%s1]" | parseJSON }}` + search:     "64 MiB",
	`{{ indent 9999999999 "a" }}`:                                                             "over 1 MiB",
	`{{ loop -9000000000000000000 9000000000000000000 }}`:                                     "64 MiB",
	`{{ define "a" }}{{ executeTemplate "a" }}{{ end }}{{ executeTemplate "a" }}`:             "nested over 100",
	`{{ range $i := loop 99 }}{{ scratch.Get "m" | scratch.MapSet "m" (print $i) }}{{ end }}`: "64 MiB",
	`{{ range 999 }}{{ scratch.Get "m" | scratch.MapSet "m" "a" }}{{ end }}`:                  "nested over 100",
	`{{ plugin "a" }}`: "does not model plugins",
}

const search = `{{ containsAll $l (loop 100000) }}`

func TestATemplateThatWouldRunAwayIsRefused(t *testing.T) {
	for text, want := range runaways {
		if _, err := run(text); !refusal.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %.200v, want a refusal with %q", text, err, want)
		}
	}
}

func TestNoMapComesToHoldItself(t *testing.T) {
	const storeItself = `{{ scratch.Get "m" | scratch.MapSet "m" "self" }}`
	got, err := run(`{{ scratch.MapSet "m" "a" 1 }}` + storeItself + `{{ scratch.Get "m" }}`)
	if want := "map[a:1 self:map[a:1]]"; got != want {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
}

// An error runs the template a second time, which must not find what the first left on the scratch pad.
func TestTheScratchPadIsEmptyForEachExecution(t *testing.T) {
	_, err := run(`{{ if not (scratch.Key "a") }}{{ scratch.Set "a" 1 }}{{ parseInt "x" }}{{ end }}`)
	if err == nil || !strings.Contains(err.Error(), `at <parseInt "x">`) {
		t.Errorf("got %v", err)
	}
}

// A result does not depend on addresses or on the order of a map.
func FuzzFunctions(f *testing.F) {
	f.Add(`{{ scratch.Set "s" scratch }}{{ printf "%d %#v" scratch (scratch.Get "s") }} {{ loop 2 }}`)
	f.Add("{{ parseJSON `{\"a/b\": [1], \"c\": {}}` | explodeMap | toYAML | indent 2 | split \"\\n\" | join \",\" }}")
	f.Add(`{{ "ab" | regexReplaceAll "(a)" "$1$1" | base64Encode }} {{ 1 | add 2.5 | maximum 1 | divide 0 }}`)
	f.Fuzz(func(t *testing.T, text string) {
		first, _ := run(text)
		if second, _ := run(text); first != second {
			t.Errorf("got %q, and then %q", first, second)
		}
	})
}
