package engine

import (
	"fmt"
	"time"

	"raftarium/engine/internal/console"
	"raftarium/engine/internal/sim"
)

// eventsPerAdvance keeps one call short, so that its caller can look for Ctrl-C.
const eventsPerAdvance = 50_000

// Terminal drives a run as a person does: input comes at any moment, and time moves only when
// Advance is called. It is the run's first terminal, which is always open and runs a file's commands.
type Terminal struct{ run *Run }

// TerminalState says what a terminal is doing.
type TerminalState = console.State

// Terminal returns the run's first terminal.
func (r *Run) Terminal() Terminal { return Terminal{r} }

// State says what the terminal is doing.
func (t Terminal) State() TerminalState { return t.run.console.State(1) }

// Type enters a line, or several pasted ones. If any starts with "$ ", they are taken as a copied
// session: prompts are stripped and old output is passed over.
func (t Terminal) Type(text string) { t.run.console.First().Type(text) }

// Typed is a text to type, from a caller that saves its inputs and so must keep passwords out of them.
type Typed = console.Typed

// Typing says which lines of those texts were passwords, what to save in their place, and which have not been read.
type Typing = console.Typing

// Typing returns that for all terminals.
func (r *Run) Typing() Typing { return r.console.Typing() }

// Enter is Type for a Typed.
func (t Terminal) Enter(text Typed) { t.run.console.First().Enter(text) }

// Submit queues a whole command, with no standard input.
func (t Terminal) Submit(command string) { t.run.console.First().Submit(command) }

// SubmitScripted is Submit for a command of a script, which has the limits of Execute. Once one of
// those exits or passes a limit, the rest are passed over.
func (t Terminal) SubmitScripted(command string) { t.run.console.First().SubmitScripted(command) }

// Act runs a command at the next millisecond, even if another is running.
func (t Terminal) Act(command string) { t.run.console.Act(command) }

// Interrupt is Ctrl-C.
func (t Terminal) Interrupt() { t.run.console.First().Interrupt() }

// EndInput is Ctrl-D.
func (t Terminal) EndInput() { t.run.console.First().EndInput() }

// Advance moves the clock to until. It stops sooner when a terminal falls idle or the clock waits for
// input, and with toEvent after the first instant in which more than heartbeats happened. After
// much work it stops at the next whole millisecond, and is to be called again.
func (t Terminal) Advance(until time.Duration, toEvent bool) {
	r := t.run
	r.notable = false
	before := r.effort()
	for wasBusy := r.console.BusyTerminals(); !r.console.Waiting() && r.step(until); {
		r.guardScript()
		if toEvent && r.notable || wasBusy&^r.console.BusyTerminals() != 0 {
			until = r.Now()
		} else if r.effort()-before > eventsPerAdvance {
			until = min(until, sim.WholeMillisecond(r.Now()))
		}
	}
	if r.serving != nil {
		r.stayBounded()
	}
}

// Commands returns this terminal's commands that have ended, without those that Transcript adds for a replay.
func (t Terminal) Commands() []Exchange { return t.run.console.Commands() }

// Transcript moves the clock to a whole millisecond, and returns commands that replay the run up to
// there with the same digest. A command that is still running here is ended in the replay.
// A password that was typed at a prompt has a stand-in there.
func (t Terminal) Transcript() []Exchange {
	t.Advance(sim.WholeMillisecond(t.run.Now()), false)
	for t.run.console.JustStarted() && !t.run.console.Waiting() && t.run.Err() == nil {
		t.Advance(sim.NextMillisecond(t.run.Now()), false)
	}
	return t.run.console.Transcript()
}

// MaxTerminals is how many terminals a run can have, with the first.
const MaxTerminals = console.MaxTerminals

// ExtraTerminal is a terminal beside the first, with a shell of its own on the same machines. It opens at
// its first input. Each input lands on the next millisecond, and the clock never waits for it.
type ExtraTerminal struct {
	run    *Run
	number int
}

// ExtraTerminal returns the terminal with a number from 2 to MaxTerminals, whether or not it is open.
func (r *Run) ExtraTerminal(number int) (ExtraTerminal, error) {
	if number < 2 || number > MaxTerminals {
		return ExtraTerminal{}, fmt.Errorf("an extra terminal has a number from 2 to %d, not %d", MaxTerminals, number)
	}
	return ExtraTerminal{r, number}, nil
}

// State says what the terminal is doing.
func (t ExtraTerminal) State() TerminalState { return t.run.console.State(t.number) }

// Type is as Terminal.Type.
func (t ExtraTerminal) Type(text string) { t.Enter(Typed{Text: text}) }

// Enter is as Terminal.Enter.
func (t ExtraTerminal) Enter(text Typed) { t.run.console.TypeIn(t.number, text) }

// Interrupt is Ctrl-C.
func (t ExtraTerminal) Interrupt() { t.run.console.Press(t.number, console.KeyInterrupt) }

// EndInput is Ctrl-D.
func (t ExtraTerminal) EndInput() { t.run.console.Press(t.number, console.KeyEndInput) }

// Close ends the terminal's command and jobs, and forgets its variables.
func (t ExtraTerminal) Close() { t.run.console.Press(t.number, console.KeyClose) }
