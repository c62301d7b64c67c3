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
	if needsQuotes(s) {
		return strconv.Quote(s)
	}
	return s
}

// DisplayBound is Display for a prefix or the end of a range, where empty text means that there is none.
func DisplayBound(s string) string {
	if s == "" {
		return ""
	}
	return Display(s)
}

func needsQuotes(s string) bool {
	if isWord(s) {
		return false
	}
	unprintable := func(r rune) bool { return !strconv.IsPrint(r) }
	return s == "" || s[0] == '"' || s != strings.TrimSpace(s) || !utf8.ValidString(s) ||
		strings.ContainsFunc(s, unprintable)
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
	return Display(startOf(s)) + summaryOf(s)
}

// EffectValue is how a trace.Effect has a value. It is DisplayValue, except that the start of a long value
// is quoted only if the whole would be, so that a finding begins the value as Display does.
func EffectValue(s string) string {
	switch {
	case len(s) <= wholeValueBytes:
		return Display(s)
	case needsQuotes(s):
		return strconv.Quote(startOf(s)) + summaryOf(s)
	default:
		return startOf(s) + summaryOf(s)
	}
}

// startOf cuts a long text between two characters.
func startOf(long string) string {
	end := clippedValueBytes
	for end > clippedValueBytes-utf8.UTFMax && !utf8.RuneStart(long[end]) {
		end--
	}
	return long[:end]
}

func summaryOf(long string) string {
	return fmt.Sprintf("… (%d bytes, %08x)", len(long), crc32.ChecksumIEEE([]byte(long)))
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
