package console

import (
	"bytes"
	"strings"

	"raftarium/engine/internal/record"
	"raftarium/engine/internal/shell"
	"raftarium/engine/trace"
)

const (
	maxOutputBytes = 64 << 20
	overflowNotice = "\nsh: this run has printed 64 MiB; further output is dropped\n"
)

// screen gathers small writes into few events.
type screen struct {
	bus      *record.Bus
	onOutput func(text []byte)
	// onOverflow is called when the output reaches its limit.
	onOverflow func(cause string)
	stream     string
	pending    bytes.Buffer
	written    int
	// lastLine is the last line of output. It tells a pasted copy of a program's prompt from input.
	lastLine string
}

type streamWriter struct {
	screen *screen
	name   string
}

func (s *screen) streams(input shell.Input) shell.Streams {
	return shell.Streams{In: input, Out: streamWriter{s, "stdout"}, Err: streamWriter{s, "stderr"}}
}

func (w streamWriter) Write(text []byte) (int, error) {
	s, size := w.screen, len(text)
	if s.written > maxOutputBytes || size == 0 {
		return size, nil
	}
	s.written += size
	if s.written > maxOutputBytes {
		text = []byte(overflowNotice)
		s.onOverflow(strings.TrimSpace(overflowNotice))
	}
	s.onOutput(text)
	s.add(w.name, string(text))
	return size, nil
}

// echo shows what was typed. It is not output.
func (s *screen) echo(text string) { s.add("input", text) }

func (s *screen) add(stream, text string) {
	trimmed := strings.TrimSpace(text)
	s.lastLine = trimmed[strings.LastIndexByte(trimmed, '\n')+1:]
	if stream != s.stream {
		s.flush()
	}
	s.stream = stream
	if s.bus.Detailed {
		s.pending.WriteString(text)
	}
}

func (s *screen) flush() {
	if s.pending.Len() > 0 {
		s.bus.Emit(trace.Output{Stream: s.stream, Text: s.pending.String()})
		s.pending.Reset()
	}
}
