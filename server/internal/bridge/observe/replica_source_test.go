package observe

import (
	"strings"
	"testing"
)

func TestTheNarrowestSourceIsTaken(t *testing.T) {
	for _, c := range []struct{ flags, want string }{
		{"dc1", "dc1"},
		{"dc3", ""},
		{"dc1 apps/@dc2", "dc2"},
		{"dc1 other@dc2", "dc1"},
		{"apps@dc1:copy", "dc1"},
		{"apps@dc1 dc3=dc2", "dc2"},
		{"dc2=dc1", ""},
		{"dc1 dc2 dc1", "dc1 dc2"},
	} {
		var sources []Source
		for text := range strings.FieldsSeq(c.flags) {
			source, err := ParseSource(text)
			if err != nil {
				t.Fatal(err)
			}
			sources = append(sources, source)
		}
		if got := strings.Join(namedSources(sources, "dc3", "apps"), " "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.flags, got, c.want)
		}
	}
	for _, text := range []string{"", "apps@", "@dc1", "dc1=", "apps/", "dc1=dc1", "127.0.0.1:8500", "dc1,dc2"} {
		if source, err := ParseSource(text); err == nil {
			t.Errorf("%q was read as %+v", text, source)
		}
	}
}
