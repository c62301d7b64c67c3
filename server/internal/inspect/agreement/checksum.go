package agreement

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash"
)

// Checksums tell values apart without giving them away. Their secret is drawn for one run and never shown, so
// nobody can try guesses against one.
type Checksums struct {
	mac    hash.Hash
	buffer [sha256.Size]byte
}

// NewChecksums draws a new secret.
func NewChecksums() *Checksums { return &Checksums{mac: hmac.New(sha256.New, []byte(rand.Text()))} }

// Of covers the key too, so that a known value under one key says nothing about another's.
func (c *Checksums) Of(key, value []byte) uint64 {
	c.mac.Reset()
	c.mac.Write(binary.AppendUvarint(c.buffer[:0], uint64(len(key))))
	c.mac.Write(key)
	c.mac.Write(value)
	return binary.BigEndian.Uint64(c.mac.Sum(c.buffer[:0]))
}

const maxKeyBytes = 1024

// shorten keeps the start of a long key, and enough of a hash to tell it from any other. Keys are not secret.
func shorten(key []byte) []byte {
	if len(key) <= maxKeyBytes {
		return key
	}
	sum := sha256.Sum256(key)
	return fmt.Appendf(nil, "%s… (%d bytes, %x)", key[:maxKeyBytes], len(key), sum[:8])
}
