// Package userfile reads files that the user names, which may be huge or endless.
package userfile

import (
	"fmt"
	"io"
	"os"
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
