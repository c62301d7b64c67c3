package console

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/sim"
)

// commandInput is a foreground command's standard input. It is the lines that `sim at` has scheduled, if
// there are any at the first read. Otherwise it is the keyboard for a typed command, and empty for any other.
type commandInput struct {
	keys   *typedInput
	typed  bool
	source shell.Input
}

func (in *commandInput) KeepClockRunning() { in.keys.clockRuns() }

func (in *commandInput) ReadLine(task *sim.Task) string {
	if in.source == nil {
		in.source = in.choose()
	}
	return in.source.ReadLine(task)
}

// ReadHidden is ReadLine for a password.
func (in *commandInput) ReadHidden(task *sim.Task) (line string, isSecret bool) {
	screen := &in.keys.terminal.screen
	screen.hidesInput = true
	defer func() { screen.hidesInput = false }()
	line = in.ReadLine(task)
	read := in.keys.read
	return line, line != "" && len(read) > 0 && read[len(read)-1].isSecret
}

func (in *commandInput) WouldWait() bool {
	return in.typed && !in.keys.ended && len(in.keys.terminal.keyboard.lines) == 0
}

func (in *commandInput) choose() shell.Input {
	t := in.keys.terminal
	switch c := t.console; {
	case t.isFirst() && len(c.scheduledLines) > 0:
		lines := c.scheduledLines
		c.scheduledLines = nil
		slices.SortStableFunc(lines, func(a, b line) int { return cmp.Compare(a.at, b.at) })
		return &scheduledInput{t, lines}
	case in.typed:
		return in.keys
	default:
		return shell.TextInput("")
	}
}

// awaitLine blocks until a line may be read. A live run and its replay both wait here, and so agree.
func (t *Terminal) awaitLine(task *sim.Task, l line) {
	if l.at > task.Now() {
		task.SleepUntil(l.at, sim.PhaseLine)
		t.console.lastInput = task.Now()
	}
}

// awaitEnd blocks until the end of the input takes effect.
func (t *Terminal) awaitEnd(task *sim.Task) {
	shell.EndTypedInput(task)
	t.console.lastInput = task.Now()
}

// scheduledInput gives each line at its time. Like a keyboard, it does not end until it is told to.
type scheduledInput struct {
	terminal *Terminal
	lines    []line
}

func (in *scheduledInput) ReadLine(task *sim.Task) string {
	task.Await(func() bool { return len(in.lines) > 0 })
	next := in.lines[0]
	in.terminal.awaitLine(task, next)
	if next.kind == endOfInput {
		in.terminal.awaitEnd(task)
		return ""
	}
	in.lines = in.lines[1:]
	in.terminal.screen.echo(next.text + "\n")
	return next.text + "\n"
}

// typedInput is the keyboard as one command's standard input.
type typedInput struct {
	terminal *Terminal
	reader   *sim.Task // while it is blocked
	// working is true if the program has said that it works while it waits for a line.
	working bool
	// timed is true once the clock has been left to run while the command waits. From then on, each line
	// has a time, and the input cannot be saved as a here-document.
	timed bool
	used  bool
	read  []line
	ended bool
	// endedAt is the time of the line that ended the input.
	endedAt time.Duration
}

func (in *typedInput) clockRuns() {
	in.working = true
	in.timed = in.timed || in.reader != nil
}

func (in *typedInput) ReadLine(task *sim.Task) string {
	t := in.terminal
	keys := &t.keyboard
	in.used = true
	// Another program of the command may begin or end a prompt while this one waits.
	isPassword := t.screen.hidesInput
	for {
		in.awaitKeys(task)
		if !in.ended && keys.lines[0].at > task.Now() {
			// Ctrl-C may empty the keyboard meanwhile.
			t.awaitLine(task, keys.lines[0])
			continue
		}
		// A pasted session never shows a password, so what follows a prompt for one is old output.
		if !in.ended && keys.lines[0].kind != typed && (keys.lines[0].kind != unprompted || t.screen.hidesInput) {
			in.ended = true
			in.endedAt = keys.lines[0].at
		}
		if in.ended {
			t.awaitEnd(task)
			return ""
		}
		if keys.lines[0].isHidden && !isPassword {
			keys.take()
			continue
		}
		// A pasted copy of the prompt just printed is not input, and nor are blank lines before it.
		next := max(slices.IndexFunc(keys.lines, func(l line) bool { return l.text != "" }), 0)
		copied := PlainSpaces(keys.lines[next].text)
		if strings.HasSuffix(copied, ":") && copied == t.screen.lastLine && t.screen.stream != "input" {
			for range next + 1 {
				keys.take()
			}
			continue
		}
		taken := keys.take()
		taken.text = PlainSpaces(taken.text)
		if t.isFirst() {
			taken.text = t.console.IDs.ToOurs(taken.text)
		}
		if isPassword {
			t.console.notePassword(&taken)
		}
		in.read = append(in.read, taken)
		if !isPassword {
			t.screen.echo(taken.text + "\n")
		}
		return taken.text + "\n"
	}
}

// awaitKeys blocks until a line has been entered, or the input has ended.
func (in *typedInput) awaitKeys(task *sim.Task) {
	t := in.terminal
	ready := func() bool { return in.ended || len(t.keyboard.lines) > 0 }
	if !ready() && (in.working || t.console.KeepsClockRunning || t.console.hasExtraTerminals()) {
		in.timed = true
	}
	in.reader = task
	defer func() { in.reader = nil }()
	task.Await(ready)
}

// text is all that was read, as it is saved.
func (in *typedInput) text(chosen standIns) string {
	var text strings.Builder
	for _, l := range in.read {
		text.WriteString(chosen.of(l) + "\n")
	}
	return text.String()
}

// actions schedule the same input again, for a command that ran from start to end.
func (in *typedInput) actions(start, end time.Duration, chosen standIns) (actions []action) {
	for _, l := range in.read {
		actions = append(actions, action{at: max(l.at, start), word: KeyType.spell(1, chosen.of(l))})
	}
	switch {
	case in.ended:
		actions = append(actions, action{at: max(in.endedAt, start), word: KeyEndInput.spell(1, "")})
	case len(actions) == 0:
		// With nothing scheduled the input would be empty, where it must block for as long as the command runs.
		actions = append(actions, action{at: sim.NextMillisecond(end), word: KeyEndInput.spell(1, "")})
	}
	return actions
}
