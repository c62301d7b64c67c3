package console

import (
	"fmt"
	"io"
	"time"

	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

// Terminal runs one command at a time in the foreground, and actions beside it. Only the first is driven
// through these methods from outside the package. The others take their input from Console.Press.
type Terminal struct {
	console  *Console
	number   int
	shell    *shell.Shell
	screen   screen
	keyboard keyboard
	current  *foreground
	next     *sim.Timer // fires when the keyboard is next read
	closed   bool
}

// foreground is the command that has a terminal.
type foreground struct {
	task   *sim.Task
	status int
	keys   *typedInput
}

func (t *Terminal) isFirst() bool { return t.number == 1 }

// tag is the terminal's number as the trace gives it.
func (t *Terminal) tag() int {
	if t.isFirst() {
		return 0
	}
	return t.number
}

// Busy reports whether a command is running or about to.
func (t *Terminal) Busy() bool { return t.current != nil || t.next != nil }

// reading reports whether the foreground command is blocked on the keyboard.
func (t *Terminal) reading() bool { return t.current != nil && t.current.keys.reader != nil }

func (t *Terminal) asksForPassword() bool { return t.reading() && t.screen.hidesInput }

// Submit queues a whole command, which does not read the keyboard.
func (t *Terminal) Submit(command string) { t.enter(command, whole) }

// SubmitScripted is Submit for a command of a script. Once one of those exits, the rest are passed over.
func (t *Terminal) SubmitScripted(command string) { t.enter(command, scripted) }

// EndInput is Ctrl-D.
func (t *Terminal) EndInput() {
	if t.Busy() {
		t.enter("", endOfInput)
	}
}

// Type takes what was typed or pasted before Enter.
func (t *Terminal) Type(text string) { t.Enter(Typed{Text: text}) }

// Enter is Type for a caller that saves the text.
func (t *Terminal) Enter(given Typed) { t.queue(t.console.follow(given)) }

func (t *Terminal) queue(text *typedText) {
	var isCommand func(string) bool
	if t.asksForPassword() {
		isCommand = startsWithProgram
	} else if t.Busy() {
		isCommand = isText
	}
	t.keyboard.add(text, t.readableAt(), isCommand)
	t.dispatchInput()
}

func (t *Terminal) enter(text string, kind lineKind) {
	t.keyboard.lines = append(t.keyboard.lines, line{text: text, kind: kind, at: t.readableAt()})
	t.dispatchInput()
}

// readableAt is when the foreground command may read a line that is entered now. It is 0 for at once.
func (t *Terminal) readableAt() time.Duration {
	if t.isFirst() && t.current != nil && t.current.keys.timed {
		return sim.NextMillisecond(t.console.loop.Now())
	}
	return 0
}

// Interrupt is Ctrl-C in the first terminal. It also throws away what was typed ahead.
func (t *Terminal) Interrupt() {
	c, command := t.console, t.current
	t.keyboard = keyboard{scriptExited: t.keyboard.scriptExited}
	if command == nil {
		return
	}
	c.loop.At(sim.NextMillisecond(c.loop.Now()), sim.PhaseAction, func() {
		if !command.task.Done() {
			c.history.addAction(c.loop.Now(), "interrupt")
			t.killCommand()
		}
	})
	// The clock must not wait for the keyboard, or it would never reach the interrupt.
	if !command.keys.timed {
		command.keys.ended = true
		t.dispatchInput()
	}
}

func (t *Terminal) killCommand() {
	c := t.console
	switch {
	case t.current == nil && t.isFirst():
		// A transcript saves idle time as a `sleep`. That sleep must end now, or the replay would interrupt it.
		c.loop.At(c.loop.Now(), sim.PhaseCommand, func() {
			if t.current == nil {
				c.history.idleUntil(c.loop.Now())
			}
		})
	case t.current != nil && !t.current.task.Done():
		t.screen.echo("^C\n")
		t.current.task.Kill()
	}
}

// abandonCommand gives the first terminal back at once, and leaves the command to die a millisecond later.
// A saved run can thus end before anything that the command does as it exits.
func (t *Terminal) abandonCommand() {
	command := t.current
	if command == nil || command.task.Done() {
		t.killCommand()
		return
	}
	command.task.Pause()
	t.console.loop.After(time.Millisecond, func() { command.task.Terminate(false) })
	t.finish(command)
}

func (t *Terminal) runAside(text string, script *shell.Script, scheduledAt shell.Place) {
	t.emit(trace.Command{Text: text, Action: true, Terminal: t.tag(), Host: t.shell.Host()})
	t.console.loop.Go(func(task *sim.Task) {
		t.shell.RunAside(task, script, t.screen.streams(shell.TextInput("")), scheduledAt)
	})
}

// emit reports an event after the output that came before it.
func (t *Terminal) emit(event trace.Event) {
	t.screen.flush()
	t.console.bus.Emit(event)
}

// inTurn schedules the start or the end of a command.
func (t *Terminal) inTurn(do func()) *sim.Timer {
	phase := sim.PhaseCommand
	if !t.isFirst() {
		phase = sim.PhaseExtraCommand
	}
	return t.console.at(sim.WholeMillisecond(t.console.loop.Now()), phase, do)
}

// dispatchInput wakes the command that is reading the keyboard, or else schedules the next command.
func (t *Terminal) dispatchInput() {
	switch {
	case t.reading():
		t.current.keys.reader.Resume()
		t.screen.flush()
	case !t.Busy() && len(t.keyboard.lines) > 0:
		t.next = t.inTurn(func() {
			t.next = nil
			command, typed, ok := t.keyboard.takeCommand()
			if ok && t.isFirst() {
				command = t.console.adopt(command, typed)
			}
			if ok {
				t.start(command, typed)
			}
		})
	}
}

func (t *Terminal) start(text string, typed bool) {
	c := t.console
	script, problem := Parse(text)
	command := &foreground{status: shell.StatusInterrupted, keys: &typedInput{terminal: t}}
	t.current = command
	streams := t.screen.streams(&commandInput{keys: command.keys, typed: typed})
	if t.isFirst() {
		c.history.begin(c.loop.Now(), text)
		streams.Err = io.MultiWriter(streams.Err, complaintWriter{c, len(c.history.entries) - 1})
	}
	t.emit(trace.Command{Text: abridge(text), Terminal: t.tag(), Host: t.shell.Host()})

	command.task = c.loop.Go(func(task *sim.Task) {
		if problem != nil {
			_, _ = fmt.Fprintf(streams.Err, "sh: %v\n", problem)
			place := shell.Place{Command: text, Line: problem.Line}
			c.history.report(shell.Failure{Place: place, Cause: "sh: " + problem.Cause})
			command.status = shell.StatusUsage
			return
		}
		status, exited := t.shell.Run(task, script, streams)
		command.status = status
		if exited && t.isFirst() {
			c.history.entries[len(c.history.entries)-1].Exited = true
			t.keyboard.scriptExited = t.keyboard.scriptExited || t.keyboard.inScript
		}
	})
	command.task.OnDone(func() {
		t.inTurn(func() { t.finish(command) })
	})
}

func (t *Terminal) finish(command *foreground) {
	if t.closed || t.current != command {
		return
	}
	t.current = nil
	t.shell.SetStatus(command.status)
	if t.isFirst() {
		t.console.history.end(t.console.loop.Now(), command.status, command.keys)
		t.console.bindIDs()
	}
	t.emit(trace.Exit{Status: command.status, Terminal: t.tag(), Host: t.shell.Host()})
	t.dispatchInput()
}
