package board

import (
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"
	"unicode/utf8"
)

const maxShownBytes = 256

// Display turns any bytes into the trace's display text. Long ones are cut, and end with a checksum
// so that two which differ only in the rest still look different.
func Display(raw []byte) string {
	end := min(len(raw), maxShownBytes)
	for end < len(raw) && end > maxShownBytes-utf8.UTFMax && !utf8.RuneStart(raw[end]) {
		end--
	}
	text := string(raw[:end])
	unprintable := func(r rune) bool { return !strconv.IsPrint(r) }
	if text == "" || text[0] == '"' || text != strings.TrimSpace(text) || !utf8.ValidString(text) || strings.ContainsFunc(text, unprintable) {
		text = strconv.Quote(text)
	}
	if end < len(raw) {
		text += fmt.Sprintf("… (%d bytes, %08x)", len(raw), crc32.ChecksumIEEE(raw))
	}
	return text
}
