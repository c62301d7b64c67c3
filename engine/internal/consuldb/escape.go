package consuldb

import (
	"encoding/hex"
	"slices"
	"strings"
	"unicode/utf8"
)

// A key is any bytes, and JSON holds only UTF-8. So in a log entry or a snapshot file, a key that is not UTF-8 is
// this mark and then its bytes in hexadecimal. So is a key that itself begins with the mark.
const escapeMark = "\uFFFD"

func escapeKey(key string) string {
	if utf8.ValidString(key) && !strings.HasPrefix(key, escapeMark) {
		return key
	}
	return escapeMark + hex.EncodeToString([]byte(key))
}

func unescapeKey(key string) string {
	if digits, isEscaped := strings.CutPrefix(key, escapeMark); isEscaped {
		if raw, err := hex.DecodeString(digits); err == nil {
			return string(raw)
		}
	}
	return key
}

// Escaped returns a copy of the command that loses nothing in JSON.
func (c Command) Escaped() Command { return c.withKeys(escapeKey) }

// Unescaped is the opposite of Escaped.
func (c Command) Unescaped() Command { return c.withKeys(unescapeKey) }

func (c Command) withKeys(convert func(string) string) Command {
	c.Key, c.Txn = c.Key.withKey(convert), slices.Clone(c.Txn)
	for i := range c.Txn {
		c.Txn[i].KV = c.Txn[i].KV.withKey(convert)
	}
	if c.Restore != nil {
		c.Restore = new(c.Restore.withKeys(convert))
	}
	return c
}

// withKey allocates nothing for a key that stays as it is.
func (op *KeyOp) withKey(convert func(string) string) *KeyOp {
	if op == nil || convert(op.Key) == op.Key {
		return op
	}
	converted := *op
	converted.Key = convert(op.Key)
	return &converted
}

func (b Backup) withKeys(convert func(string) string) Backup {
	b.Pairs, b.Tombstones = slices.Clone(b.Pairs), slices.Clone(b.Tombstones)
	for i := range b.Pairs {
		b.Pairs[i].Key = convert(b.Pairs[i].Key)
	}
	for i := range b.Tombstones {
		b.Tombstones[i].Key = convert(b.Tombstones[i].Key)
	}
	return b
}
