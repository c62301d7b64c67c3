package console

import (
	"io"
	"strings"
	"time"

	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

// ExternalInputs is the record of what real programs have done to the run.
type ExternalInputs interface {
	Passwords() []string
	// Saved returns a line for each input, in order of time. Commands are those of the first terminal.
	Saved(standIns map[string]string, commands []string) []TimedLine
}

// TimedLine is one input of a program's.
type TimedLine struct {
	At   time.Duration
	Text string
}

// RunForProgram runs a script beside the first terminal's command, with a copy of its variables. Only the
// program that asked gets the output.
func (c *Console) RunForProgram(task *sim.Task, text string, script *shell.Script, stdout, stderr io.Writer) int {
	t := c.First()
	t.emit(trace.Command{Text: text, Action: true, Host: t.shell.Host()})
	streams := shell.Streams{In: shell.TextInput(""), Out: stdout, Err: stderr}
	return t.shell.RunAside(task, script, streams, shell.Place{Command: text, Line: 1})
}

func (c *Console) savedInputs(chosen standIns) []TimedLine {
	if c.Inputs == nil {
		return nil
	}
	var commands []string
	for _, e := range c.history.entries {
		commands = append(commands, e.Command)
	}
	return c.Inputs.Saved(chosen, commands)
}

// takeInputs returns the command that replays the lines up to a time, if there are any, and the lines after it.
func takeInputs(lines []TimedLine, until time.Duration) (command string, rest []TimedLine) {
	var text strings.Builder
	for ; len(lines) > 0 && lines[0].At <= until; lines = lines[1:] {
		text.WriteString(lines[0].Text + "\n")
	}
	if text.Len() == 0 {
		return "", lines
	}
	return "sim inputs <<'EOF'\n" + text.String() + "EOF", lines
}
