package console

import (
	"slices"
	"strings"
	"time"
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
	// at is when a command may read it, if it was typed to one for which the clock does not wait.
	at time.Duration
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

func (k *keyboard) add(text string, at time.Duration) {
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
			k.lines = append(k.lines, line{text, typed, at})
		} else if command, ok := reader.CutAny(text); ok {
			reader.Saw(command)
			k.lines = append(k.lines, line{command, prompted, at})
		} else {
			k.lines = append(k.lines, line{text, unprompted, at})
		}
	}
}

// queued returns the first lines of the first few commands that are waiting.
func (k *keyboard) queued() (texts []string) {
	for _, l := range k.lines[:min(len(k.lines), 10*mostQueued)] {
		if first, _, _ := strings.Cut(l.text, "\n"); l.kind != unprompted && first != "" {
			texts = append(texts, first)
		}
	}
	return texts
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
