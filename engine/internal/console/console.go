// Package console is the terminals in front of the shell. It lets outside input in only at instants
// that a scenario file can name, so that any run can be saved and replayed exactly.
//
// A file's commands run in the first terminal, so what is typed there is saved as commands. What is
// typed in any other is saved as keys, which `sim at` presses again.
package console

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"raftarium/engine/internal/password"
	"raftarium/engine/internal/record"
	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/sim"
)

// MaxTerminals is the highest number that a terminal can have. The first is 1.
const MaxTerminals = 8

const (
	maxPendingActions = 10_000
	mostQueued        = 5
)

// Console is a run's terminals, with the actions that are scheduled for them and the history of them all.
type Console struct {
	// IDs binds the IDs in copied text to the run's. It learns only from the first terminal.
	IDs *Binder
	// Passwords chooses the stand-ins for what is typed at password prompts.
	Passwords *password.Registry
	// Inputs is nil if no real program can reach the run.
	Inputs ExternalInputs
	// KeepsClockRunning is true if the clock must not wait for the keyboard.
	KeepsClockRunning bool

	copied   copiedCommand // of the first terminal's foreground command
	loop     *sim.Loop
	bus      *record.Bus
	onOutput func(terminal int, text []byte)
	// terminals are the open ones. The first is always there, and comes first.
	terminals []*Terminal
	history   history
	printed   int             // bytes, in all terminals
	clicked   []string        // actions from outside that are waiting for their millisecond
	actions   []time.Duration // when each scheduled action is due, soonest first
	// pressed holds the terminal's number for each key from outside that is waiting for its millisecond.
	pressed []int
	// keyTimes are the instants for which a key has been scheduled.
	keyTimes map[time.Duration]bool
	// scheduledLines are for the next command of the first terminal that reads its input.
	scheduledLines []line
	// lastInput is the last instant in which something happened between its actions and its commands.
	lastInput time.Duration
	// secrets are the lines that people have typed at password prompts, in order.
	secrets []string
	// unsafeTexts are the texts with an ID that hold a password, or may not have been read to their end.
	unsafeTexts []*typedText
	latestID    int
}

// State says what a terminal is doing.
type State struct {
	// Busy holds while a command is running or queued.
	Busy bool
	// Reading holds while that command is blocked on typed input, and Waiting if the clock stands still for it.
	Reading, Waiting bool
	// Secret holds while it is a password that the command is Reading.
	Secret bool
	// Unfinished is what has been typed of a command that needs more lines.
	Unfinished string
	// Queued is the first few lines that have been entered and not yet begun.
	Queued string
}

// New makes a console with one idle terminal. It calls onOutput for every write to a terminal.
func New(loop *sim.Loop, sh *shell.Shell, bus *record.Bus, onOutput func(terminal int, text []byte)) *Console {
	c := &Console{IDs: &Binder{}, loop: loop, bus: bus, onOutput: onOutput, keyTimes: map[time.Duration]bool{}}
	c.Passwords = new(password.Registry)
	c.open(1, sh)
	sh.OnFailure = c.history.report
	return c
}

func (c *Console) open(number int, sh *shell.Shell) *Terminal {
	t := &Terminal{console: c, number: number, shell: sh}
	t.screen.terminal = t
	c.terminals = append(c.terminals, t)
	return t
}

// First is the terminal that runs a file's commands and the page's buttons.
func (c *Console) First() *Terminal { return c.terminals[0] }

// find returns nil if the terminal is not open.
func (c *Console) find(number int) *Terminal {
	for _, t := range c.terminals {
		if t.number == number {
			return t
		}
	}
	return nil
}

// State says what a terminal is doing. One that is not open is idle.
func (c *Console) State(number int) State {
	state := State{Busy: c.BusyTerminals()&(1<<number) != 0}
	t := c.find(number)
	if t == nil {
		return state
	}
	queued := t.keyboard.queued()
	if t.isFirst() {
		queued = slices.Concat(c.clicked, queued)
		state.Waiting = c.Waiting()
	}
	state.Reading = t.reading()
	state.Secret = t.asksForPassword()
	state.Unfinished = t.keyboard.draft.Text()
	state.Queued = strings.Join(queued[:min(len(queued), mostQueued)], "\n")
	return state
}

// BusyTerminals has the bit 1<<N set if terminal N is running a command, or has input to take.
func (c *Console) BusyTerminals() (set uint) {
	for _, t := range c.terminals {
		if t.Busy() {
			set |= 1 << t.number
		}
	}
	for _, number := range c.pressed {
		set |= 1 << number
	}
	return set
}

// Waiting reports whether the clock must stand still, because the first terminal's command is blocked
// on the keyboard and nothing else needs time. A saved run supplies the same input at once, from a
// here-document.
func (c *Console) Waiting() bool {
	t := c.First()
	return t.reading() && !t.current.keys.timed
}

// hasExtraTerminals counts a terminal that is about to open.
func (c *Console) hasExtraTerminals() bool { return len(c.terminals) > 1 || len(c.pressed) > 0 }

// Flush emits the output gathered since the last call.
func (c *Console) Flush() {
	for _, t := range c.terminals {
		t.screen.flush()
	}
}

// Complete is the shell's Complete in a terminal, which need not be open.
func (c *Console) Complete(number int, text string, completers map[string]shell.Completer) []string {
	t := c.find(number)
	if t == nil {
		unopened := c.First().shell.Open(number)
		defer unopened.Close()
		return unopened.Complete(text, completers)
	}
	if t.reading() {
		return nil
	}
	if begun := t.keyboard.draft.Text(); begun != "" {
		text = begun + "\n" + text
	}
	return t.shell.Complete(text, completers)
}

// Act runs a command now in the first terminal: in the foreground if that is free, else beside it.
func (c *Console) Act(command string) {
	t := c.First()
	script, problem := Parse(command)
	if !t.Busy() || problem != nil {
		t.Submit(command)
		return
	}
	at := sim.NextMillisecond(c.loop.Now())
	c.clicked = append(c.clicked, command)
	c.loop.At(at, sim.PhaseAction, func() {
		c.clicked = c.clicked[1:]
		c.history.addAction(at, shell.Quote(command))
		t.runAside(command, script, shell.Place{Command: command, Line: 1})
	})
}

// RunningScripted reports whether a script's command is running, and gives a number that is its own.
func (c *Console) RunningScripted() (number int, running bool) {
	t := c.First()
	return len(c.history.entries), t.current != nil && t.keyboard.inScript
}

// AbortScript interrupts a script's running command, fails it for a cause, and passes over the rest.
func (c *Console) AbortScript(cause string) {
	running := &c.history.entries[len(c.history.entries)-1]
	running.Exited = true
	c.history.report(shell.Failure{Place: shell.Place{Command: running.Command, Line: 1}, Cause: cause})
	c.First().keyboard.scriptExited = true
	c.First().Interrupt()
}

// Schedule runs a script beside a terminal's foreground command at a time. A nil script interrupts it.
// If the terminal has been closed by then, nothing happens.
func (c *Console) Schedule(number int, at time.Duration, text string, script *shell.Script) error {
	t := c.find(number)
	if t == nil {
		return nil
	}
	phase := sim.PhaseAction
	if !t.isFirst() {
		phase = sim.PhaseExtraCommand
	}
	scheduledAt := t.shell.Place()
	return c.schedule(at, phase, func() {
		switch {
		case t.closed:
		case script == nil:
			t.killCommand()
		default:
			t.runAside(text, script, scheduledAt)
		}
	})
}

func (c *Console) schedule(at time.Duration, phase sim.Phase, act func()) error {
	if len(c.actions) >= maxPendingActions {
		return fmt.Errorf("%d actions are already waiting", len(c.actions))
	}
	at = max(at, sim.NextMillisecond(c.loop.Now()))
	place, _ := slices.BinarySearch(c.actions, at+1)
	c.actions = slices.Insert(c.actions, place, at)
	c.at(at, phase, func() {
		c.actions = c.actions[1:]
		act()
	})
	return nil
}

// at is the loop's At, and keeps lastInput.
func (c *Console) at(at time.Duration, phase sim.Phase, fire func()) *sim.Timer {
	return c.loop.At(at, phase, func() {
		if phase != sim.PhaseAction && phase != sim.PhaseCommand {
			c.lastInput = c.loop.Now()
		}
		fire()
	})
}

// UndisturbedUntil is a time before which no command, job or action will do anything but sleep. The
// first terminal must be running a command.
func (c *Console) UndisturbedUntil() time.Duration {
	until := sim.Forever
	if len(c.actions) > 0 {
		until = c.actions[0]
	}
	for _, t := range c.terminals {
		if t.isFirst() || t.Busy() {
			until = min(until, t.shell.AsleepUntil())
		} else {
			until = min(until, t.shell.JobsAsleepUntil())
		}
	}
	return until
}
