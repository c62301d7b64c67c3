package console

import (
	"slices"
	"strings"

	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/sim"
)

// keyboard holds the lines that have been entered and not yet read.
type keyboard struct {
	lines         []line
	draft         Draft // the start of a command that needs more
	draftPrompted bool
	prompt        Prompt // the prompt of the session that was pasted last
	// inScript is true if the command taken last is a script's.
	inScript     bool
	scriptExited bool
}

type line struct {
	text string
	kind lineKind
}

type lineKind int

const (
	// typed is an ordinary line: input for a command that is reading, or else a command.
	typed lineKind = iota
	// whole is a complete command from a button or a story.
	whole
	// scripted is a whole command of a script, which is not run once the script has exited.
	scripted
	// prompted is a pasted line that followed a prompt, so it starts a command.
	prompted
	// unprompted is a pasted line with no prompt, among lines with one. It is input for a command that is
	// reading, and otherwise old output, which is dropped.
	unprompted
	// endOfInput is Ctrl-D. It means nothing unless a command is reading.
	endOfInput
)

func (k *keyboard) add(text string) {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\ufeff")), "\n")
	prompt, session := FindPrompt(lines)
	// With no output to show that it is a session, "# " before a program stays a comment.
	session = session && slices.ContainsFunc(lines, isText)
	if session {
		k.prompt = prompt
	} else if len(lines) > 1 && !k.draft.Open() {
		prompt.Indent = CommonIndent(lines)
	}
	reader := SessionReader{Prompt: prompt}
	for _, text := range lines {
		text = CutMargin(text, prompt.Indent)
		if !session {
			k.lines = append(k.lines, line{text, typed})
		} else if command, ok := reader.CutAny(text); ok {
			reader.Saw(command)
			k.lines = append(k.lines, line{command, prompted})
		} else {
			k.lines = append(k.lines, line{text, unprompted})
		}
	}
}

// isText is false for a blank line and for one that starts with "#".
func isText(line string) bool {
	rest := strings.TrimLeft(line, blanks)
	return rest != "" && rest[0] != '#'
}

// takeCommand reads lines until they make a command, and says whether it may read the keyboard.
func (k *keyboard) takeCommand() (command string, interactive, ok bool) {
	k.inScript = false
	for len(k.lines) > 0 {
		next := k.lines[0]
		if next.kind == prompted && k.draft.Open() {
			return k.takeDraft(), false, true
		}
		k.lines = k.lines[1:]
		switch {
		case next.kind == whole || next.kind == scripted && !k.scriptExited:
			k.inScript = next.kind == scripted
			return next.text, false, true
		case next.kind == scripted:
			continue
		case next.kind == endOfInput || next.kind == unprompted && !k.draft.Open():
			continue
		case !k.draft.Open():
			k.draftPrompted = next.kind == prompted
		case k.draftPrompted:
			next.text, _ = k.prompt.CutContinuation(next.text)
		}
		k.draft.Add(next.text)
		if !k.draft.Open() {
			empty := k.draft.Empty()
			command := k.takeDraft()
			if !empty {
				return command, true, true
			}
		}
	}
	return "", false, false
}

func (k *keyboard) takeDraft() string {
	text := k.draft.Text()
	k.draft = Draft{}
	return text
}

// terminalInput is the keyboard as one command's standard input.
type terminalInput struct {
	console *Console
	reader  *sim.Task // while it is blocked
	ended   bool
	used    bool
	text    strings.Builder // all that was read
}

func (t *terminalInput) ReadLine(task *sim.Task) string {
	keys, screen := &t.console.keyboard, t.console.screen
	t.used, t.reader = true, task
	defer func() { t.reader = nil }()
	for {
		task.Await(func() bool { return t.ended || len(keys.lines) > 0 })
		t.ended = t.ended || keys.lines[0].kind != typed && keys.lines[0].kind != unprompted
		if t.ended {
			t.reader = nil
			shell.EndTypedInput(task)
			return ""
		}
		// A pasted copy of the prompt just printed is not input, and nor are blank lines before it.
		next := max(slices.IndexFunc(keys.lines, func(l line) bool { return l.text != "" }), 0)
		if copied := PlainSpaces(keys.lines[next].text); strings.HasSuffix(copied, ":") && copied == screen.lastLine && screen.stream != "input" {
			keys.lines = keys.lines[next+1:]
			continue
		}
		text := t.console.IDs.ToOurs(PlainSpaces(keys.lines[0].text)) + "\n"
		keys.lines = keys.lines[1:]
		screen.echo(text)
		t.text.WriteString(text)
		return text
	}
}
