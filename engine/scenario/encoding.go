package scenario

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strings"
	"unicode/utf16"
)

// encoding is the byte order of a file in UTF-16. The zero value is UTF-8.
type encoding struct {
	order interface {
		binary.ByteOrder
		binary.AppendByteOrder
	}
}

var errNotText = errors.New("this is binary data, or text in neither UTF-8 nor UTF-16; save the file as UTF-8")

// encodingOf goes by the byte-order mark, or else by the zero bytes that ASCII has in UTF-16.
func encodingOf(content []byte) encoding {
	first, _, _ := bytes.Cut(content[min(2, len(content)):], []byte("\n"))
	switch {
	case bytes.HasPrefix(content, []byte("\xff\xfe")):
		return encoding{binary.LittleEndian}
	case bytes.HasPrefix(content, []byte("\xfe\xff")):
		return encoding{binary.BigEndian}
	case len(content) < 2 || content[0] != 0 && content[1] != 0 && (content[0] == '\n' || content[1] == '\n' || !bytes.Contains(first, []byte{0})):
		return encoding{}
	}
	var zeros [2]int
	for at, b := range content {
		if b == 0 {
			zeros[at%2]++
		}
	}
	switch {
	case zeros[1] > 2*zeros[0] && zeros[1] > len(content)/16:
		return encoding{binary.LittleEndian}
	case zeros[0] > 2*zeros[1] && zeros[0] > len(content)/16:
		return encoding{binary.BigEndian}
	}
	return encoding{}
}

// decode refuses what encode would not give back.
func (e encoding) decode(content []byte) (string, error) {
	var text string
	if e.order == nil {
		text = string(content)
	} else {
		units := make([]uint16, len(content)/2)
		for i := range units {
			units[i] = e.order.Uint16(content[2*i:])
		}
		if text = string(utf16.Decode(units)); !bytes.Equal(e.encode(text), content) {
			return "", errors.New("this looks like UTF-16, but is cut short or damaged")
		}
	}
	// Later lines may be a command's binary output.
	if first, _, _ := strings.Cut(text, "\n"); strings.Contains(first, "\x00") {
		return "", errNotText
	}
	return text, nil
}

func (e encoding) encode(text string) []byte {
	if e.order == nil {
		return []byte(text)
	}
	content := make([]byte, 0, 2*len(text))
	for _, unit := range utf16.Encode([]rune(text)) {
		content = e.order.AppendUint16(content, unit)
	}
	return content
}
