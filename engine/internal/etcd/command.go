package etcd

import (
	"encoding/binary"
	"encoding/json"
	"time"
	"unsafe"

	"raftarium/engine/internal/auth"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/mvcc"
)

// command is the content of a log entry: exactly one of the fields after As.
type command struct {
	Request        uint64               `json:",omitempty"`
	As             auth.Identity        `json:",omitzero"`
	Op             *mvcc.Op             `json:",omitempty"`
	Compact        *int64               `json:",omitempty"`
	Publish        *publisher           `json:",omitempty"`
	ClusterVersion string               `json:",omitempty"`
	Grant          *client.Lease        `json:",omitempty"`
	Revoke         *int64               `json:",omitempty"`
	Member         *client.MemberChange `json:",omitempty"`
	Alarm          *client.Alarm        `json:",omitempty"`
	Disarm         bool                 `json:",omitempty"` // with Alarm
	ListAlarms     bool                 `json:",omitempty"`
	Auth           *auth.Request        `json:",omitempty"`
	Login          *login               `json:",omitempty"`
}

// publisher is a member announcing itself after a start.
type publisher struct {
	ID uint64
	// URL has commas between its client URLs.
	Name, URL string
	Started   time.Duration
}

// An entry is JSON, except that a plain put, which most are, has a form that is quicker to read: this
// mark, the request, the length of the key, the key and the value.
const (
	putMark   = 'p'
	putHeader = 1 + 8 + 4
)

func encode(c command) []byte {
	isPut := c.Op != nil && c.Op.Put != nil
	if isPut && c.As.Revision == 0 && *c.Op.Put == (mvcc.Put{Key: c.Op.Put.Key, Value: c.Op.Put.Value}) {
		key, value := c.Op.Put.Key, c.Op.Put.Value
		entry := append(make([]byte, 0, putHeader+len(key)+len(value)), putMark)
		entry = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(entry, c.Request), uint32(len(key)))
		return append(append(entry, key...), value...)
	}
	entry, err := json.Marshal(new(c))
	if err != nil {
		panic(err)
	}
	return entry
}

func (s *server) decode(entry []byte) *command { return s.cluster.commands.Decode(entry, decode) }

func decode(entry []byte) *command {
	if entry[0] == putMark {
		// Nothing modifies an entry, so the store keeps its bytes. A copy was a tenth of the heap under load.
		rest := mvcc.Bytes(unsafe.String(&entry[0], len(entry)))[putHeader:] //nolint:gosec // See above.
		keyBytes := binary.BigEndian.Uint32(entry[1+8:])
		put := &mvcc.Put{Key: rest[:keyBytes], Value: rest[keyBytes:]}
		return &command{Request: binary.BigEndian.Uint64(entry[1:]), Op: &mvcc.Op{Put: put}}
	}
	c := &command{}
	if err := json.Unmarshal(entry, c); err != nil {
		panic(err)
	}
	return c
}
