package engine

import (
	"time"

	"raftarium/engine/internal/sim"
)

// eventsPerAdvance keeps one call short, so that its caller can look for Ctrl-C.
const eventsPerAdvance = 50_000

// Terminal drives a run as a person does: input comes at any moment, and time moves only when
// Advance is called.
type Terminal struct{ run *Run }

// TerminalState says what the terminal is doing.
type TerminalState struct {
	// Busy holds while a command is running or queued.
	Busy bool
	// Waiting holds while that command is blocked on typed input. The clock stands still meanwhile.
	Waiting bool
	// Unfinished is what has been typed of a command that needs more lines.
	Unfinished string
	// Queued is the first few lines that have been entered and not yet begun.
	Queued string
}

// Terminal returns the run's terminal.
func (r *Run) Terminal() Terminal { return Terminal{r} }

// State says what the terminal is doing.
func (t Terminal) State() TerminalState {
	c := t.run.console
	return TerminalState{Busy: c.Busy(), Waiting: c.Waiting(), Unfinished: c.Unfinished(), Queued: c.Queued()}
}

// Type enters a line, or several pasted ones. If any starts with "$ ", they are taken as a copied
// session: prompts are stripped and old output is passed over.
func (t Terminal) Type(text string) { t.run.console.Type(text) }

// Submit queues a whole command, with no standard input.
func (t Terminal) Submit(command string) { t.run.console.Submit(command) }

// SubmitScripted is Submit for a command of a script, which has the limits of Execute. Once one of
// those exits or passes a limit, the rest are passed over.
func (t Terminal) SubmitScripted(command string) { t.run.console.SubmitScripted(command) }

// Act runs a command at the next millisecond, even if another is running.
func (t Terminal) Act(command string) { t.run.console.Act(command) }

// Interrupt is Ctrl-C.
func (t Terminal) Interrupt() { t.run.console.Interrupt() }

// EndInput is Ctrl-D.
func (t Terminal) EndInput() { t.run.console.EndInput() }

// Advance moves the clock to until. It stops sooner when the terminal falls idle or waits for
// input, and with toEvent after the first instant in which more than heartbeats happened. After
// much work it stops at the next whole millisecond, and is to be called again.
func (t Terminal) Advance(until time.Duration, toEvent bool) {
	r := t.run
	r.notable = false
	before := r.effort()
	for wasBusy := r.console.Busy(); !r.console.Waiting() && r.step(until); {
		r.guardScript()
		if toEvent && r.notable || wasBusy && !r.console.Busy() {
			until = r.Now()
		} else if r.effort()-before > eventsPerAdvance {
			until = min(until, sim.WholeMillisecond(r.Now()))
		}
	}
}

// Commands returns the commands that have ended, without those that Transcript adds for a replay.
func (t Terminal) Commands() []Exchange { return t.run.console.Commands() }

// Transcript moves the clock to a whole millisecond, and returns commands that replay the run up to
// there with the same digest. A command that is still running is interrupted in the replay.
func (t Terminal) Transcript() []Exchange {
	t.Advance(sim.WholeMillisecond(t.run.Now()), false)
	for t.run.console.JustStarted() && !t.run.console.Waiting() && t.run.Err() == nil {
		t.Advance(sim.NextMillisecond(t.run.Now()), false)
	}
	return t.run.console.Transcript()
}
