// Package console is the terminal in front of the shell. It lets outside input in only at instants
// that a scenario file can name, so that any run can be saved and replayed exactly.
package console

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"raftarium/engine/internal/record"
	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

const maxPendingActions = 10_000

// Console runs one command at a time in the foreground, and actions beside it.
type Console struct {
	// IDs binds the IDs in copied text to the run's.
	IDs      *Binder
	copied   copiedCommand // of the foreground command
	loop     *sim.Loop
	shell    *shell.Shell
	bus      *record.Bus
	screen   *screen
	keyboard keyboard
	history  history
	current  *foreground
	next     *sim.Timer      // fires when the keyboard is next read
	clicked  []string        // actions from outside that are waiting for their millisecond
	actions  []time.Duration // when each scheduled action is due, soonest first
}

// foreground is the command that has the terminal.
type foreground struct {
	task   *sim.Task
	status int
	input  *terminalInput
}

// New makes an idle console. It calls onOutput for every write to the terminal.
func New(loop *sim.Loop, sh *shell.Shell, bus *record.Bus, onOutput func(text []byte)) *Console {
	c := &Console{IDs: &Binder{}, loop: loop, shell: sh, bus: bus}
	c.screen = &screen{bus: bus, onOutput: func(text []byte) {
		c.history.write(text)
		onOutput(text)
	}}
	c.screen.onOverflow = func(cause string) { c.history.report(shell.Failure{Place: sh.Place(), Cause: cause}) }
	sh.OnFailure = c.history.report
	return c
}

// Busy reports whether a command is running or about to.
func (c *Console) Busy() bool { return c.current != nil || c.next != nil }

// Waiting reports whether the foreground command is blocked on the keyboard. The clock must stand
// still while it is: a saved run supplies the same input at once, from a here-document.
func (c *Console) Waiting() bool { return c.current != nil && c.current.input.reader != nil }

// Unfinished returns the lines typed so far, if they are only the start of a command.
func (c *Console) Unfinished() string { return c.keyboard.draft.Text() }

// Queued returns the first few lines of what has been entered and not yet begun.
func (c *Console) Queued() string {
	const most = 5
	queued := slices.Clone(c.clicked)
	for _, l := range c.keyboard.lines[:min(len(c.keyboard.lines), 10*most)] {
		if first, _, _ := strings.Cut(l.text, "\n"); l.kind != unprompted && first != "" {
			queued = append(queued, first)
		}
	}
	return strings.Join(queued[:min(len(queued), most)], "\n")
}

// Flush emits the output gathered since the last call.
func (c *Console) Flush() { c.screen.flush() }

// Submit queues a whole command, whose standard input is empty.
func (c *Console) Submit(command string) {
	c.keyboard.lines = append(c.keyboard.lines, line{command, whole})
	c.dispatchInput()
}

// SubmitScripted is Submit for a command of a script. Once one of those exits, the rest are passed over.
func (c *Console) SubmitScripted(command string) {
	c.keyboard.lines = append(c.keyboard.lines, line{command, scripted})
	c.dispatchInput()
}

// Type takes what was typed or pasted before Enter.
func (c *Console) Type(text string) {
	c.keyboard.add(text)
	c.dispatchInput()
}

// Act runs a command now: in the foreground if that is free, else beside it.
func (c *Console) Act(command string) {
	script, problem := Parse(command)
	if !c.Busy() || problem != nil {
		c.Submit(command)
		return
	}
	at := sim.NextMillisecond(c.loop.Now())
	c.history.addAction(at, shell.Quote(command))
	c.clicked = append(c.clicked, command)
	c.loop.At(at, sim.PhaseAction, func() {
		c.clicked = c.clicked[1:]
		c.runAside(command, script, shell.Place{Command: command, Line: 1})
	})
}

// Interrupt is Ctrl-C. It also throws away what was typed ahead.
func (c *Console) Interrupt() {
	c.keyboard = keyboard{scriptExited: c.keyboard.scriptExited}
	command := c.current
	if command == nil {
		return
	}
	c.loop.At(sim.NextMillisecond(c.loop.Now()), sim.PhaseAction, func() {
		if !command.task.Done() {
			c.history.addAction(c.loop.Now(), "interrupt")
			c.interrupt()
		}
	})
	command.input.ended = true
	c.dispatchInput()
}

// RunningScripted reports whether a script's command is running, and gives a number that is its own.
func (c *Console) RunningScripted() (number int, running bool) {
	return len(c.history.entries), c.current != nil && c.keyboard.inScript
}

// AbortScript interrupts a script's running command, fails it for a cause, and passes over the rest.
func (c *Console) AbortScript(cause string) {
	running := &c.history.entries[len(c.history.entries)-1]
	running.Exited = true
	c.history.report(shell.Failure{Place: shell.Place{Command: running.Command, Line: 1}, Cause: cause})
	c.keyboard.scriptExited = true
	c.Interrupt()
}

// EndInput is Ctrl-D.
func (c *Console) EndInput() {
	if c.Busy() {
		c.keyboard.lines = append(c.keyboard.lines, line{kind: endOfInput})
		c.dispatchInput()
	}
}

// Schedule runs a script beside the foreground command at a time. A nil script interrupts it.
func (c *Console) Schedule(at time.Duration, text string, script *shell.Script) error {
	if len(c.actions) >= maxPendingActions {
		return fmt.Errorf("%d actions are already waiting", len(c.actions))
	}
	at = max(at, sim.NextMillisecond(c.loop.Now()))
	place, _ := slices.BinarySearch(c.actions, at+1)
	c.actions = slices.Insert(c.actions, place, at)
	scheduledAt := c.shell.Place()
	c.loop.At(at, sim.PhaseAction, func() {
		c.actions = c.actions[1:]
		if script == nil {
			c.interrupt()
		} else {
			c.runAside(text, script, scheduledAt)
		}
	})
	return nil
}

// NextAction is when the next scheduled action is due, or sim.Forever.
func (c *Console) NextAction() time.Duration {
	if len(c.actions) == 0 {
		return sim.Forever
	}
	return c.actions[0]
}

func (c *Console) interrupt() {
	switch {
	case c.current == nil:
		// A transcript saves idle time as a `sleep`. That sleep must end now, or the replay would interrupt it.
		c.history.idleUntil(c.loop.Now())
	case !c.current.task.Done():
		c.screen.echo("^C\n")
		c.current.task.Kill()
	}
}

func (c *Console) runAside(text string, script *shell.Script, scheduledAt shell.Place) {
	c.screen.flush()
	c.bus.Emit(trace.Command{Text: text, Action: true})
	c.loop.Go(func(task *sim.Task) {
		c.shell.RunAside(task, script, c.screen.streams(shell.TextInput("")), scheduledAt)
	})
}

// dispatchInput wakes the command that is reading the keyboard, or else schedules the next command.
func (c *Console) dispatchInput() {
	switch {
	case c.Waiting():
		c.current.input.reader.Resume()
		c.screen.flush()
	case !c.Busy() && len(c.keyboard.lines) > 0:
		c.next = c.loop.At(sim.WholeMillisecond(c.loop.Now()), sim.PhaseCommand, func() {
			c.next = nil
			if command, typed, ok := c.keyboard.takeCommand(); ok {
				c.start(c.adopt(command, typed), typed)
			}
		})
	}
}

func (c *Console) start(text string, typed bool) {
	script, problem := Parse(text)
	command := &foreground{status: shell.StatusInterrupted, input: &terminalInput{console: c}}
	var input shell.Input = command.input
	if !typed {
		input = shell.TextInput("")
	}
	c.current = command
	c.history.begin(c.loop.Now(), text)
	c.screen.flush()
	c.bus.Emit(trace.Command{Text: text})

	streams := c.screen.streams(input)
	streams.Err = io.MultiWriter(streams.Err, complaintWriter{c, len(c.history.entries) - 1})
	command.task = c.loop.Go(func(task *sim.Task) {
		if problem != nil {
			_, _ = fmt.Fprintf(streams.Err, "sh: %v\n", problem)
			c.history.report(shell.Failure{Place: shell.Place{Command: text, Line: problem.Line}, Cause: "sh: " + problem.Cause})
			command.status = shell.StatusUsage
			return
		}
		status, exited := c.shell.Run(task, script, streams)
		command.status = status
		if exited {
			c.history.entries[len(c.history.entries)-1].Exited = true
		}
		if exited && c.keyboard.inScript {
			c.keyboard.scriptExited = true
		}
	})
	command.task.OnDone(func() { c.loop.At(sim.WholeMillisecond(c.loop.Now()), sim.PhaseCommand, c.finish) })
}

func (c *Console) finish() {
	command := c.current
	c.current = nil
	c.shell.SetStatus(command.status)
	c.history.end(c.loop.Now(), command.status, command.input)
	c.bindIDs()
	c.screen.flush()
	c.bus.Emit(trace.Exit{Status: command.status})
	c.dispatchInput()
}
