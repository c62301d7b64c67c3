package jq

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"raftarium/engine/internal/shell"
)

// inputs is the files, or standard input, as one stream. It reads a line only when a value needs it, so
// that jq keeps up with a watch.
type inputs struct {
	*meter
	raw, slurp bool
	waiting    []string
	current    shell.Input
	decoder    *decoder
	unread     string
	held       int // bytes read since the last value
	ended      bool

	// name and line say where the stream is, for messages.
	name string
	line int
	// unreadable is true once a file could not be opened.
	unreadable bool
}

func (in *inputs) readLine() string {
	for {
		if line := in.current.ReadLine(in.process.Task); line != "" {
			in.held += len(line)
			in.process.Hold(in.held)
			in.process.Spend(shell.ItemSteps + len(line))
			in.line += strings.Count(line, "\n")
			return line
		}
		if len(in.waiting) == 0 {
			in.current = shell.TextInput("") // A terminal would wait for more after its Ctrl-D.
			return ""
		}
		var err error
		in.name, in.line, in.waiting = in.waiting[0], 0, in.waiting[1:]
		in.current, err = in.process.Open(in.name)
		if err != nil {
			in.unreadable = true
			in.process.Fail(0, "error: Could not open file %s: %v", in.name, err)
		}
		if in.name == "-" {
			in.name = "<stdin>"
		}
	}
}

func (in *inputs) Read(buffer []byte) (int, error) {
	if in.unread == "" {
		in.unread = in.readLine()
	}
	if in.unread == "" {
		return 0, io.EOF
	}
	n := copy(buffer, in.unread)
	in.unread = in.unread[n:]
	return n, nil
}

// Next gives the next input, or the error that ends them. It makes inputs a gojq.Iter.
func (in *inputs) Next() (any, bool) {
	if in.ended {
		return nil, false
	}
	in.held = 0
	value, err := in.read()
	in.ended = err != nil || in.slurp
	if errors.Is(err, io.EOF) {
		return nil, false
	}
	if err != nil {
		return fmt.Errorf("%w at line %d", err, max(in.line, 1)), true
	}
	in.reserve(in.weigh(value))
	return value, true
}

func (in *inputs) read() (any, error) {
	switch {
	case in.raw && in.slurp:
		all, err := io.ReadAll(in)
		return string(all), err
	case in.raw:
		line := in.readLine()
		if line == "" {
			return nil, io.EOF
		}
		return strings.TrimSuffix(line, "\n"), nil
	case !in.slurp:
		return in.decoder.next()
	}
	for all := []any{}; ; {
		value, err := in.decoder.value(0)
		if errors.Is(err, io.EOF) {
			return all, nil
		}
		if err != nil {
			return nil, err
		}
		all = append(all, value)
	}
}
