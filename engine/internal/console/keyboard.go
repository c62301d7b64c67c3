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
	// source is the text that it is a line of, and number its place there. A line from a file has none.
	source *typedText
	number int
	// isHidden marks a line that only a password prompt may read.
	isHidden bool
	// isSecret is set once a password prompt has read it, unless it is from a saved run.
	isSecret bool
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

func splitLines(text string) []string {
	return strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\ufeff")), "\n")
}

// add queues a text's lines. A password such as "P@ssw0rd$" looks like a prompt, so if isCommand is set, the text is
// a session only if that holds for what follows one of its prompts.
func (k *keyboard) add(source *typedText, at time.Duration, isCommand func(string) bool) {
	lines := source.lines
	prompt, session := FindPrompt(lines)
	// With no output to show that it is a session, "# " before a program stays a comment.
	session = session && slices.ContainsFunc(lines, isText)
	if session && (len(source.Hidden) > 0 || isCommand != nil && !hasCommand(lines, prompt, isCommand)) {
		prompt, session = Prompt{}, false
	}
	if session {
		k.prompt = prompt
		// No password prompt reads a line of a session.
		source.read = len(lines)
	} else if len(lines) > 1 && !k.draft.Open() {
		prompt.Indent = CommonIndent(lines)
	}
	source.margin = prompt.Indent
	reader := SessionReader{Prompt: prompt}
	first := len(k.lines)
	for number, text := range lines {
		text = CutMargin(text, prompt.Indent)
		if !session {
			k.lines = append(k.lines, line{text: text, kind: typed, at: at, source: source, number: number})
		} else if command, ok := reader.CutAny(text); ok {
			reader.Saw(command)
			k.lines = append(k.lines, line{text: command, kind: prompted, at: at})
		} else {
			k.lines = append(k.lines, line{text: text, kind: unprompted, at: at})
		}
	}
	for _, number := range source.Hidden {
		if number >= 0 && number < len(lines) {
			k.lines[first+number].isHidden = true
		}
	}
}

func hasCommand(lines []string, prompt Prompt, isCommand func(string) bool) bool {
	reader := SessionReader{Prompt: prompt}
	return slices.ContainsFunc(lines, func(text string) bool {
		command, found := reader.CutAny(CutMargin(text, prompt.Indent))
		return found && isCommand(command)
	})
}

// take removes the next line, which thereby counts as read.
func (k *keyboard) take() line {
	next := k.lines[0]
	k.lines = k.lines[1:]
	if next.source != nil {
		next.source.read = next.number + 1
	}
	return next
}

// queued returns the first lines of the first few commands that are waiting.
func (k *keyboard) queued() (texts []string) {
	for _, l := range k.lines[:min(len(k.lines), 10*mostQueued)] {
		if first, _, _ := strings.Cut(l.text, "\n"); l.kind != unprompted && !l.isHidden && first != "" {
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
		k.take()
		switch {
		case next.kind == whole || next.kind == scripted && !k.scriptExited:
			k.inScript = next.kind == scripted
			return next.text, false, true
		case next.kind == scripted || next.isHidden:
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
