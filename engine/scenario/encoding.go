package scenario

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	utf8Mark         = "\xef\xbb\xbf"
	littleEndianMark = "\xff\xfe"
	bigEndianMark    = "\xfe\xff"
)

const notUTF8 = `this line is not UTF-8; save the file as UTF-8, and write a raw byte in a command as $'\xff'`

var (
	errNotText = errors.New("this is binary data, or UTF-16 without a byte-order mark; save the file as UTF-8")
	errDamaged = errors.New("its byte-order mark says UTF-16, but it is cut short or damaged")
)

// decode reads a file as its byte-order mark says, or as UTF-8 if it has none. Bytes that are not UTF-8
// are kept, because a transcript may show binary output.
func decode(content []byte) (string, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil {
		return "", err
	}
	text := string(decoded)
	// The decoder replaces what it cannot read, and an update must not write that back.
	if !bytes.Equal(encodeLike(content, text), content) {
		return "", errDamaged
	}
	// No output comes before the first command, so a zero byte in the first line is not part of any.
	first, _, _ := strings.Cut(strings.TrimLeft(text, "\r\n"), "\n")
	if strings.Contains(first, "\x00") {
		return "", errNotText
	}
	return text, nil
}

// encodeLike writes text with the byte-order mark and the encoding that a file has.
func encodeLike(file []byte, text string) []byte {
	var utf16 encoding.Encoding
	switch {
	case bytes.HasPrefix(file, []byte(littleEndianMark)):
		utf16 = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(file, []byte(bigEndianMark)):
		utf16 = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(file, []byte(utf8Mark)):
		return []byte(utf8Mark + text)
	default:
		return []byte(text)
	}
	encoded, _ := utf16.NewEncoder().Bytes([]byte(utf8Mark + text)) // UTF-16 can hold any character.
	return encoded
}

// noteLegacyEncoding notes the first line that is not UTF-8 and is no command's output. Such a line shows
// that the file was saved in a legacy encoding, such as Windows-1252. The parts are one file's scenarios.
func noteLegacyEncoding(parts ...*Scenario) {
	page := parts[0]
	if utf8.ValidString(page.content) {
		return
	}
	isOutput := map[int]bool{}
	for _, part := range parts {
		for _, c := range part.commands {
			for _, index := range c.resultLines {
				isOutput[index] = true
			}
		}
	}
	for index, text := range page.source {
		if isOutput[index] || utf8.ValidString(text) {
			continue
		}
		page.note(index, "this line is not UTF-8, so some of its characters cannot be shown; save the file as UTF-8")
		for _, part := range parts {
			part.legacyLine = index + 1
		}
		return
	}
}

// lineInOtherEncoding returns a line, from 1, which shows that the file and a command's output are in
// different encodings, or else 0. To write the output into such a file would mix the two.
func (s *Scenario) lineInOtherEncoding(c *command, output string) int {
	if s.legacyLine > 0 && strings.ContainsFunc(output, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return s.legacyLine
	}
	at := slices.IndexFunc(c.expected, func(e expectation) bool { return !utf8.ValidString(e.source) })
	if at >= 0 && utf8.ValidString(output) {
		return c.expected[at].line + 1
	}
	return 0
}
