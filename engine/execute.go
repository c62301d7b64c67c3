package engine

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"raftarium/engine/internal/console"
	"raftarium/engine/internal/shell"
)

// Execute gives up on a command after this much simulated time, or this many events.
const (
	commandLimit     = 6 * time.Hour
	maxCommandEvents = 20_000_000
	// The shell's work, in jobs and actions too, counts as events at this rate.
	shellStepsPerEvent = 100
	// Looking ahead visits every job, so Execute does not do it after each event.
	eventsBetweenLooks = 64
)

// ErrStuck is a command that was interrupted because it showed no sign of ending.
var ErrStuck = errors.New("the command was still running after 6 simulated hours; put `timeout SECONDS` before it")

// overworked is ErrStuck in other words.
type overworked string

func (overworked) Is(target error) bool { return target == ErrStuck }

func (o overworked) Error() string { return string(o) }

var errTooManyEvents = overworked(fmt.Sprintf(
	"the command was still running at the limit of %d simulated events; shorten it, or lighten what runs beside it", maxCommandEvents))

// undisturbedUntil is a time before which no command, job or action will do anything.
func (r *Run) undisturbedUntil() time.Duration {
	if r.operator.TrapsRunCommands() {
		return 0
	}
	return r.console.UndisturbedUntil()
}

// effort is the run's work so far, in events.
func (r *Run) effort() int64 { return r.steps + r.shell.Work()/shellStepsPerEvent }

// Exchange is a command, all that the terminal showed while it ran, and its exit status.
type Exchange = console.Exchange

// Failure is a reason why a script must not pass: a command was not understood or is not modelled, a
// limit tripped, `sim check` found damage, or the script exited with a status other than 0. Its Cause
// is empty if there is none. Its Command is an earlier one if a job or an action of that one failed.
type Failure = shell.Failure

// Execute runs a command to its end in the first terminal. Its only standard input is what
// `sim at TIME terminal 1 type` has scheduled. An error is ErrStuck, ErrFull or ErrEngineFault.
func (r *Run) Execute(command string) (result Exchange, err error) {
	return r.ExecuteCopied(command, "")
}

// awaitCommand runs the clock until a command that has been submitted has ended.
func (r *Run) awaitCommand(command string) (result Exchange, err error) {
	terminal := r.console.First()
	ahead := r.newForecast()
	limit := ahead.timeLimit
	for terminal.Busy() {
		switch {
		case r.console.Waiting() || !r.step(limit):
			if full := r.Err(); full != nil {
				return Exchange{Command: command}, full
			}
			limit, err = limit+time.Second, ErrStuck
		case err != nil:
			continue
		case r.effort() > ahead.eventLimit:
			err = errTooManyEvents
		case r.steps%eventsBetweenLooks != 0:
			continue
		case r.undisturbedUntil() > limit: // no need to live through the hours
			err = ErrStuck
		default:
			err = ahead.check()
			if err == nil {
				continue
			}
		}
		terminal.Interrupt()
	}
	return r.console.Last(), cmp.Or(r.world.Fault, err)
}
