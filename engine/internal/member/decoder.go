package member

const (
	maxDecodedKept  = 256
	maxDecodedBytes = 4096
)

// Decoder reads the commands in entries. The members of a cluster share an entry's bytes, so it reads
// each once for all.
type Decoder[Command any] struct{ recent map[*byte]*Command }

// Decode returns a command that is shared, and must not be modified. Read is called if it is new.
func (d *Decoder[Command]) Decode(entry []byte, read func([]byte) *Command) *Command {
	command := d.recent[&entry[0]]
	if command != nil {
		return command
	}
	command = read(entry)
	if d.recent == nil {
		d.recent = map[*byte]*Command{}
	} else if len(d.recent) >= maxDecodedKept {
		clear(d.recent)
	}
	if len(entry) <= maxDecodedBytes {
		d.recent[&entry[0]] = command
	}
	return command
}
