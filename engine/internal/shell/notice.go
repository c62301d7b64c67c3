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
	line, text := p.runner.top(), fmt.Sprintf(format, args...)
	if p.Err == line.terminal.Err && !slices.Contains(line.hints, text) {
		line.hints = append(line.hints, text)
		p.runner.shell.OnNotice(trace.Notice{Kind: "hint", Text: text})
	}
}
