package engine

import (
	"errors"
	"time"
)

// Execute gives up on a command after this much simulated time.
const commandLimit = 6 * time.Hour

// ErrStuck is a command that was interrupted because it showed no sign of ending.
var ErrStuck = errors.New("the command was still running after 6 simulated hours; put `timeout SECONDS` before it")

// Exchange is a command, all that the terminal showed while it ran, and its exit status.
type Exchange struct {
	Command string
	Output  string
	Status  int
	// Complaint is its first line on standard error, if any. ComplaintLine is the line of the
	// command, from 1, that was running then.
	Complaint     string
	ComplaintLine int
	// Exited says that `exit` ended it. The run goes on all the same.
	Exited bool
}

// Execute runs a command to its end, with no standard input. The only error is ErrStuck.
func (r *Run) Execute(command string) (result Exchange, err error) {
	r.console.Submit(command)
	for limit := r.Now() + commandLimit; r.console.Busy(); {
		if r.console.Waiting() || !r.step(limit) {
			r.console.Interrupt()
			limit, err = limit+time.Second, ErrStuck
		}
	}
	return Exchange(r.console.Last()), err
}
