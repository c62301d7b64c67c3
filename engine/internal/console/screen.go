package console

import (
	"bytes"
	"strings"

	"raftarium/engine/internal/shell"
	"raftarium/engine/trace"
)

const (
	maxOutputBytes = 64 << 20
	overflowNotice = "\nsh: this run has printed 64 MiB; further output is dropped\n"
)

// screen gathers one terminal's small writes into few events.
type screen struct {
	terminal *Terminal
	stream   string
	pending  bytes.Buffer
	// lastLine is the last line of output. It tells a pasted copy of a program's prompt from input.
	lastLine string
	// hidesInput is true while a program waits for a password.
	hidesInput bool
}

type streamWriter struct {
	screen *screen
	name   string
}

func (s *screen) streams(input shell.Input) shell.Streams {
	return shell.Streams{In: input, Out: streamWriter{s, "stdout"}, Err: streamWriter{s, "stderr"}}
}

func (w streamWriter) Write(text []byte) (int, error) {
	t, size := w.screen.terminal, len(text)
	c := t.console
	if c.printed > maxOutputBytes || size == 0 || t.closed {
		return size, nil
	}
	c.printed += size
	if c.printed > maxOutputBytes {
		text = []byte(overflowNotice)
		c.history.report(shell.Failure{Place: t.shell.Place(), Cause: strings.TrimSpace(overflowNotice)})
	}
	c.history.write(t.number, text)
	c.onOutput(t.number, text)
	w.screen.add(w.name, string(text))
	return size, nil
}

// echo shows what was typed. It is not output.
func (s *screen) echo(text string) {
	if !s.hidesInput {
		s.add("input", text)
	}
}

func (s *screen) add(stream, text string) {
	trimmed := strings.TrimSpace(text)
	s.lastLine = trimmed[strings.LastIndexByte(trimmed, '\n')+1:]
	if stream != s.stream {
		s.flush()
	}
	s.stream = stream
	if s.terminal.console.bus.Detailed {
		s.pending.WriteString(text)
	}
}

func (s *screen) flush() {
	if s.pending.Len() > 0 {
		t := s.terminal
		t.console.bus.Emit(trace.Output{Stream: s.stream, Text: s.pending.String(), Terminal: t.tag()})
		s.pending.Reset()
	}
}
