package external

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestQuotingIsGos(t *testing.T) {
	for _, text := range []string{"", `{"key":"a\b"}`, "~ \x7f", "a\n\xffé😀"} {
		if got, want := string(appendQuoted([]byte("a "), text)), "a "+strconv.QuoteToASCII(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestPackedLinesComeBackFromAnyPlace(t *testing.T) {
	var packed packedLines
	var lines []string
	for i := range 300 {
		lines = append(lines, fmt.Sprintln(i, strings.Repeat("x", i*i%2000)))
		if i == 100 {
			lines[i] = strings.Repeat("y", 3*blockBytes) + "\n"
		}
		packed.add(append(packed.spare(), lines[i]...))
	}
	packed.close()
	if len(packed.blocks) < 3 || packed.latestCount == 0 {
		t.Fatalf("there are %d blocks and %d other lines", len(packed.blocks), packed.latestCount)
	}
	for count := range len(lines) + 1 {
		if got := slices.Collect(packed.after(count)); !slices.Equal(got, lines[count:]) {
			t.Fatalf("%d lines come after %d of %d, or they differ", len(got), count, len(lines))
		}
	}
}
