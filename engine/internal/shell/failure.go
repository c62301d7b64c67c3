package shell

import (
	"fmt"
	"strings"

	"raftarium/engine/internal/refusal"
)

// Place is a line of a command that was given to the shell.
type Place struct {
	Command string
	Line    int // from 1
}

// Failure is a reason why a script must not pass, whatever it does with the output and the status:
// something was refused, a check found damage, or the script gave up. The zero value is no failure.
type Failure struct {
	// Place is where it began. For a background job or an action, that can be an earlier command.
	Place
	Cause string
}

// Place is the last line that the foreground command has begun.
func (s *Shell) Place() Place {
	if s.foreground == nil {
		return Place{Line: 1}
	}
	return Place{s.foreground.source, max(s.foreground.latestLine, 1)}
}

// place is where the runner's failures are reported.
func (r *runner) place() Place {
	for t := r.thread; t != nil; t = t.parent {
		if t.scheduledAt != nil {
			return *t.scheduledAt
		}
	}
	return Place{r.source, r.line}
}

func (r *runner) report(cause string) {
	firstLine, _, _ := strings.Cut(cause, "\n")
	r.shell.OnFailure(Failure{r.place(), firstLine})
}

// refuse prints an error of the shell's own, and reports it as a failure.
func (r *runner) refuse(err error) {
	r.complain("%v", err)
	r.report("sh: " + err.Error())
}

// printError prints an error that is a failure only if it is a refusal.
func (r *runner) printError(err error) {
	if refusal.Is(err) {
		r.refuse(err)
	} else {
		r.complain("%v", err)
	}
}

// Report makes the script that ran this program fail. It prints nothing.
func (p *Process) Report(cause string) { p.runner.report(cause) }

// ReportRefusal reports an error if it is a refusal. It prints nothing.
func (p *Process) ReportRefusal(err error) {
	if refusal.Is(err) {
		p.Report(p.Args[0] + ": " + err.Error())
	}
}

// Refuse is Fail for what the program did not understand, does not model or has a limit on.
func (p *Process) Refuse(status int, format string, args ...any) int {
	p.Report(p.Args[0] + ": " + fmt.Sprintf(format, args...))
	return p.Fail(status, format, args...)
}
