// Package userfile reads files that the user names, which may be huge or endless.
package userfile

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileBytes = 16 << 20

// Read is os.ReadFile with a limit.
func Read(name string) ([]byte, error) {
	file, err := os.Open(name) //nolint:gosec // The user names the file.
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	content, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if len(content) > maxFileBytes {
		return nil, fmt.Errorf("%s is over the limit of %d MiB", name, maxFileBytes>>20)
	}
	return content, err
}

// ReadText reads a text file as its byte-order mark says, or as UTF-8 if it has none. It returns UTF-8.
func ReadText(name string) ([]byte, error) {
	content, err := Read(name)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if bytes.Contains(text, []byte{0}) {
		return nil, fmt.Errorf("%s is binary data, or UTF-16 without a byte-order mark; save it as UTF-8", name)
	}
	return text, err
}
