package record

import (
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	briefRunes = 60
	// A value is shown whole up to this many bytes.
	wholeValueBytes   = 1024
	clippedValueBytes = 256
)

// Display turns any bytes into text for the trace, and different bytes into different text.
func Display(s string) string {
	if isWord(s) {
		return s
	}
	unprintable := func(r rune) bool { return !strconv.IsPrint(r) }
	if s == "" || s[0] == '"' || s != strings.TrimSpace(s) || !utf8.ValidString(s) || strings.ContainsFunc(s, unprintable) {
		return strconv.Quote(s)
	}
	return s
}

// isWord holds for most keys and values, and is quick to tell.
func isWord(s string) bool {
	for i := range len(s) {
		if s[i] <= '"' || s[i] > '~' {
			return false
		}
	}
	return s != ""
}

// DisplayValue is how a simulated run's trace has a value.
func DisplayValue(s string) string { return Clipped(s, wholeValueBytes) }

// Clipped is Display, but of a text over most bytes it keeps the start, the length and a checksum, so that
// different ones still differ. Raw cannot undo it.
func Clipped(s string, most int) string {
	if len(s) <= most {
		return Display(s)
	}
	end := clippedValueBytes
	for end > clippedValueBytes-utf8.UTFMax && !utf8.RuneStart(s[end]) {
		end--
	}
	return fmt.Sprintf("%s… (%d bytes, %08x)", Display(s[:end]), len(s), crc32.ChecksumIEEE([]byte(s)))
}

// Raw undoes Display.
func Raw(display string) string {
	if !strings.HasPrefix(display, `"`) {
		return display
	}
	if raw, err := strconv.Unquote(display); err == nil {
		return raw
	}
	return display
}

// Brief shortens text that is to go in a label or a sentence.
func Brief(s string) string {
	if utf8.RuneCountInString(s) <= briefRunes {
		return s
	}
	return string([]rune(s)[:briefRunes-1]) + "…"
}

// Count writes "1 key" or "2 keys".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// List writes "a", "a and b" or "a, b and c".
func List(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// Seconds writes a time to the millisecond, as "1.250s".
func Seconds(t time.Duration) string {
	return fmt.Sprintf("%d.%03ds", t/time.Second, t%time.Second/time.Millisecond)
}
