package record

import (
	"strings"
	"testing"
)

func TestDifferentBytesAreDisplayedDifferently(t *testing.T) {
	long := strings.Repeat("鍵", 40_000)
	values := []string{"", `""`, "\xff", "\xfe", `\xff`, `"\xff"`, "\ufffd", "\x00", "a", "a ", "\u00e9", "e\u0301", "\u202ea", long + "a", long + "b"}
	seen := map[string]bool{}
	for _, value := range values {
		shown := DisplayValue(value)
		if seen[shown] || len(shown) > 400 || Raw(Display(value)) != value {
			t.Errorf("%.20q is shown as %.400s", value, shown)
		}
		seen[shown] = true
	}
	if shown := DisplayValue(long); !strings.Contains(shown, "鍵… (120000 bytes, ") {
		t.Errorf("got %s", shown)
	}
}

func TestALongValueInAnEffectBeginsAsTheWholeWould(t *testing.T) {
	long := strings.Repeat("abc ", 1000) + "z"
	for _, value := range []string{long, long + "\n", "\xff" + long} {
		shown := EffectValue(value)
		if Brief(shown) != Brief(Display(value)) || len(shown) > 400 || shown == EffectValue(value[1:]+"y") {
			t.Errorf("%.20q is shown as %s", value, shown)
		}
	}
}
