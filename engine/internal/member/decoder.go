package member

// A Decoder forgets what it has read once that is this many entries, or this many bytes of them.
const (
	maxDecodedEntries = 256
	maxDecodedBytes   = 64 << 20
)

// Decoder reads the commands in entries. The members of a cluster share an entry's bytes, so it reads
// each once for all, and their stores share one copy of a value.
type Decoder[Command any] struct {
	recent map[*byte]*Command
	bytes  int
}

// Decode returns a command that is shared, and must not be modified. Read is called if it is new.
func (d *Decoder[Command]) Decode(entry []byte, read func([]byte) *Command) *Command {
	command := d.recent[&entry[0]]
	if command != nil {
		return command
	}
	command = read(entry)
	if d.recent == nil {
		d.recent = map[*byte]*Command{}
	} else if len(d.recent) >= maxDecodedEntries || d.bytes >= maxDecodedBytes {
		clear(d.recent)
		d.bytes = 0
	}
	d.recent[&entry[0]] = command
	d.bytes += len(entry)
	return command
}
