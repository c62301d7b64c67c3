package remote

import (
	"context"
	"strings"

	"raftarium/engine"
	"raftarium/engine/trace"
	"raftarium/server/internal/bridge/target"
)

const (
	maxOutputBytes = 1 << 20 // between the start of one command and of the next
	maxInputBytes  = 4 << 20 // between idle moments
	lineCost       = 64      // so that empty lines count too

	outputNotice = "\nsh: this command has printed 1 MiB; the rest is not shown\n"
	inputNotice  = "sh: too much has been typed ahead; this input was dropped\n"
)

// Update is what has happened in a terminal since the last one.
type Update struct {
	// Events are trace.Command, trace.Output and trace.Exit.
	Events []trace.Event
	State  engine.TerminalState
}

// Terminal is one person's shell. It sees none of this process's variables or files, and is safe
// for concurrent use.
type Terminal struct {
	session *session
	closed  chan struct{}

	// These belong to the driving goroutine.
	events         []trace.Event
	printed, typed int
}

// NewTerminal starts a shell. Deliver is called on the terminal's own goroutine, which waits for
// it, so it must not call the terminal.
func NewTerminal(targets *target.Targets, allowWrites bool, deliver func(Update)) *Terminal {
	t := &Terminal{closed: make(chan struct{})}
	t.session = newSession(context.Background(), targets, allowWrites, t.gather)
	go func() {
		defer close(t.closed)
		defer t.session.close()
		var last engine.TerminalState
		t.session.drive(func() bool {
			state := t.session.shell.State()
			if len(t.events) > 0 || state != last {
				deliver(Update{t.events, state})
			}
			t.events = nil
			last = state
			if state == (engine.TerminalState{}) {
				t.typed = 0
			}
			return true
		})
	}()
	return t
}

func (t *Terminal) gather(event trace.Event) {
	switch e := event.(type) {
	case trace.Command:
		t.printed = 0
	case trace.Output:
		room := maxOutputBytes - t.printed
		if room < 0 {
			return
		}
		t.printed += len(e.Text)
		if len(e.Text) > room {
			e.Text = strings.ToValidUTF8(e.Text[:room], "\uFFFD")
			t.events, event = append(t.events, e), trace.Output{Stream: "stderr", Text: outputNotice}
		}
	}
	t.events = append(t.events, event)
}

func (t *Terminal) enter(text string, enter func(string)) {
	t.session.post(func() {
		if cost := len(text) + lineCost*(1+strings.Count(text, "\n")); t.typed+cost > maxInputBytes {
			t.events = append(t.events, trace.Output{Stream: "stderr", Text: inputNotice})
		} else {
			t.typed += cost
			enter(text)
		}
	})
}

// Type enters a line, or several pasted ones.
func (t *Terminal) Type(text string) { t.enter(text, t.session.shell.Type) }

// Submit queues a whole command, with no standard input.
func (t *Terminal) Submit(command string) { t.enter(command, t.session.shell.Submit) }

// Interrupt is Ctrl-C.
func (t *Terminal) Interrupt() { t.session.post(t.session.shell.Interrupt) }

// EndInput is Ctrl-D.
func (t *Terminal) EndInput() { t.enter("", func(string) { t.session.shell.EndInput() }) }

// Close ends every job and connection. Nothing is delivered once it returns.
func (t *Terminal) Close() {
	t.session.end()
	<-t.closed
}
