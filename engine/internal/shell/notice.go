package shell

import (
	"fmt"
	"slices"

	"raftarium/engine/trace"
)

// Assume says beside the output what had to be assumed for the command to run.
func (p *Process) Assume(format string, args ...any) {
	p.runner.shell.OnNotice(trace.Notice{Kind: "assumed", Text: fmt.Sprintf(format, args...)})
}

// Hint says beside the output why the command has failed. It is said once for a command line, and only if
// the program's errors go to the terminal: a loop that polls with its errors thrown away expects them.
func (p *Process) Hint(format string, args ...any) {
	p.hint(trace.Notice{Kind: "hint", Text: fmt.Sprintf(format, args...)})
}

// HintAtAddress is Hint for a failure to connect or to listen, which a cluster of the command's own might mend.
// OnNotice is left to tell whether the command would have made one.
func (p *Process) HintAtAddress(format string, args ...any) {
	p.hint(trace.Notice{Kind: "hint", Text: fmt.Sprintf(format, args...), WantsOwnCluster: true})
}

func (p *Process) hint(notice trace.Notice) {
	line := p.runner.top()
	if p.Err == line.terminal.Err && !slices.Contains(line.hints, notice.Text) {
		line.hints = append(line.hints, notice.Text)
		p.runner.shell.OnNotice(notice)
	}
}
