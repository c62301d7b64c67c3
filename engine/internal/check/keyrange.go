package check

import "raftarium/engine/internal/record"

// keyRange is a key or a range of keys as etcd has it, in raw bytes. An empty end means the one key.
type keyRange struct{ start, end string }

// unbounded is the end of a range that has none.
const unbounded = "\x00"

// newKeyRange takes the trace's display text.
func newKeyRange(start, end string) keyRange { return keyRange{record.Raw(start), record.Raw(end)} }

// covers takes the trace's display text.
func (r keyRange) covers(shown string) bool {
	key := record.Raw(shown)
	if r.end == "" {
		return key == r.start
	}
	return key >= r.start && (r.end == unbounded || key < r.end)
}
