package console

import (
	"fmt"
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

// SavedInputs returns all that programs have done, in the lines that Transcript would have.
func (c *Console) SavedInputs() string {
	var text strings.Builder
	for _, line := range c.savedInputs(c.standIns()) {
		text.WriteString(line.Text + "\n")
	}
	return text.String()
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
	return inputsStart + text.String() + inputsEnd, lines
}

const inputsStart, inputsEnd = "sim inputs <<'EOF'\n", "EOF"

// abridge is a command as the trace shows it. The inputs of a program can be thousands of lines, which the trace has
// as requests anyway.
func abridge(command string) string {
	lines, isInputs := strings.CutPrefix(command, inputsStart)
	// Whatever follows the here-document is a command too, and must be seen.
	if !isInputs || !strings.HasSuffix(lines, "\n"+inputsEnd) || strings.Contains("\n"+lines, "\n"+inputsEnd+"\n") {
		return command
	}
	count := strings.Count(lines, "\n")
	if count == 1 {
		return "sim inputs # 1 input of a real program's, not shown"
	}
	return fmt.Sprintf("sim inputs # %d inputs of real programs, not shown", count)
}
