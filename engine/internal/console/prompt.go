package console

import (
	"regexp"
	"slices"
	"strings"

	"raftarium/engine/internal/shell"
)

const (
	blank = `[ \t\x{a0}]`
	word  = `[^\s\x{a0}]`
	login = `(?:[\w.-]+|I` + blank + `have` + blank + `no` + blank + `name!)@[\w.-]+`
	// What shells show by default, after the name of a virtual environment if there is one.
	namedPrompt = `(?:\([^()]+\)` + blank + `+)?(?:` +
		login + `:(?:[~/][^$#%]*?)?` + blank + `?[$#%]|` + // Debian
		`\[` + login + `[^\]]*\]` + blank + `?[$#%]|` + // Red Hat
		login + `(?:` + blank + word + `+)?` + blank + `?[$#%]|` + // macOS
		login + blank + `[~/][^>]*>|` + // fish
		`[\w.-]+:` + word + `+` + blank + `[\w.-]+\$|` + // older macOS
		`[\w.-]+:[~/]` + word + `*?` + blank + `?[$#]|` + // SUSE and Alpine
		`PS(?:` + blank + `[^>]*)?>|` + // PowerShell
		`[~/]` + word + `*?` + blank + `?#|` + // BusyBox
		`(?:ba|z)?sh-[\d.]+[$#]|(?:[~/]` + word + `*?` + blank + `?)?\$)`
	// Oh My Zsh shows the folder and its git state after the arrow.
	zshFolder = word + `+(?:` + blank + `git:\([^()]*\)(?:` + blank + `✗)?)?`
	// promptEnds holds a character of every prompt.
	promptEnds = "$#%>❯➜"
)

// Indexes into promptPatterns.
const (
	plainStyle = iota
	namedStyle
)

var (
	promptPatterns = []*regexp.Regexp{
		promptPattern(`\$`), promptPattern(namedPrompt), promptPattern(`%`), promptPattern(`❯`),
		regexp.MustCompile(`^[A-Z]:\\[^<>]*>` + blank + `?`), // cmd.exe
		promptPattern(`➜` + blank + blank + zshFolder), promptPattern(`➜`), promptPattern(`➜` + blank + zshFolder),
	}
	rootPattern = promptPattern(`#`)
	// secondPromptPattern is what zsh and PowerShell show where bash shows ">".
	secondPromptPattern = regexp.MustCompile(`^(?:(?:(?:heredoc|d?quote|pipe|for|while|if|then|else|cmdand|cmdor|cmdsubst) ?)+|>)>`)
	// windowsProgramPattern is a program's name as it is typed on Windows, such as .\etcdctl.exe.
	windowsProgramPattern = regexp.MustCompile(`^(?:\.\\([\w-]+)(?:\.exe)?|([\w-]+)\.exe)(` + blank + `|$)`)
)

func promptPattern(prompt string) *regexp.Regexp {
	return regexp.MustCompile(`^` + prompt + `(?:` + blank + `|$)`)
}

func cutStyle(style int, text string) (command string, found bool) {
	if !strings.ContainsAny(text, promptEnds) {
		return text, false
	}
	prompt := promptPatterns[style].FindString(text)
	if prompt == "" || style == plainStyle {
		return text[len(prompt):], prompt != ""
	}
	return windowsProgramPattern.ReplaceAllString(text[len(prompt):], "$1$2$3"), true
}

// evidentStyle finds a known prompt that is followed by a program, or a named one that stands alone.
func evidentStyle(text string) (style int, found bool) {
	for style := range promptPatterns {
		command, found := cutStyle(style, text)
		standsAlone := style == namedStyle && strings.Trim(command, blanks) == ""
		if found && (standsAlone || startsWithProgram(command)) {
			return style, true
		}
	}
	return 0, false
}

// LooksPrompted reports whether any session would read a line as a command, whatever its own prompt.
func LooksPrompted(text string) bool {
	_, found := evidentStyle(text)
	return found
}

// Prompt is how a copied session marks its commands. The zero value is a plain "$ ".
type Prompt struct {
	// Indent stands before every line of the session.
	Indent string
	// Root is true if "# " before a program is a prompt, and not a comment.
	Root bool
	// style is the pattern of the first command's prompt. It marks a command whatever follows it, as "$ " does.
	style int
}

// FindPrompt reports whether lines are a session, and not a script.
func FindPrompt(lines []string) (Prompt, bool) {
	prompt, found := findFirstPrompt(lines)
	first := slices.IndexFunc(lines, IsRootCommand)
	switch {
	case first < 0:
	case found:
		prompt.Root = prompt.hasRootOutput(lines)
	case !isScript(lines):
		return Prompt{Indent: indentOf(lines[first]), Root: true}, true
	}
	return prompt, found
}

func indentOf(text string) string { return text[:len(text)-len(strings.TrimLeft(text, blanks))] }

func findFirstPrompt(lines []string) (Prompt, bool) {
	isFirst, afterCommand := true, false
	for _, text := range lines {
		rest := strings.TrimLeft(text, blanks)
		if rest == "" || rest[0] == '#' {
			continue
		}
		if rest == "$" {
			isFirst = false
			continue
		}
		// In a script, a line that looks prompted is part of a here-document.
		if style, found := evidentStyle(rest); found && !afterCommand {
			return Prompt{Indent: indentOf(text), style: style}, true
		}
		for style := range promptPatterns {
			if _, found := cutStyle(style, rest); found && (isFirst || style == plainStyle) {
				return Prompt{Indent: indentOf(text), style: style}, true
			}
		}
		isFirst, afterCommand = false, afterCommand || LooksLikeCommand(rest)
	}
	return Prompt{}, false
}

// IsRootCommand reports whether a line is "# " and a program: a command of root's, or one that is commented out.
func IsRootCommand(text string) bool {
	text = strings.TrimLeft(text, blanks)
	if !strings.HasPrefix(text, "#") {
		return false
	}
	prompt := rootPattern.FindString(text)
	return prompt != "" && startsWithProgram(text[len(prompt):])
}

// isScript reports whether some line with no prompt is a command, so that "# " marks comments.
func isScript(lines []string) bool {
	continued := false
	for _, text := range lines {
		if strings.HasPrefix(text, "#!") || !continued && LooksLikeCommand(text) {
			return true
		}
		continued = strings.HasSuffix(strings.TrimRight(text, blanks), `\`)
	}
	return false
}

// hasRootOutput looks among other prompts for a command of root's with output of its own. Right below
// another command it proves nothing, as it could be a comment on that command's output.
func (p Prompt) hasRootOutput(lines []string) bool {
	isCommand := func(text string) bool {
		text = CutMargin(text, p.Indent)
		_, prompted := p.Cut(text)
		_, continues := p.CutContinuation(text)
		return prompted || continues || LooksPrompted(text)
	}
	for i, text := range lines[:len(lines)-1] {
		if !IsRootCommand(text) || i > 0 && isCommand(lines[i-1]) {
			continue
		}
		if next := strings.TrimLeft(lines[i+1], blanks); next != "" && next[0] != '#' && !isCommand(lines[i+1]) {
			return true
		}
	}
	return false
}

// IsPlain reports whether the first command has the prompt "$ ".
func (p Prompt) IsPlain() bool { return p.style == plainStyle }

// Cut strips the session's own prompt from a line that has lost its indent.
func (p Prompt) Cut(text string) (command string, found bool) {
	if p.Root && strings.HasPrefix(text, "#") && IsRootCommand(text) {
		return text[len(rootPattern.FindString(text)):], true
	}
	command, found = cutStyle(plainStyle, text)
	if found || p.IsPlain() {
		return command, found
	}
	command, found = cutStyle(p.style, text)
	if !found {
		return text, false
	}
	// The patterns with an arrow overlap, so the one that is followed by a program's name is chosen.
	if style, evident := evidentStyle(text); evident {
		return cutStyle(style, text)
	}
	return command, true
}

// CutContinuation strips what a terminal shows before a command's later lines.
func (p Prompt) CutContinuation(text string) (rest string, found bool) {
	marked := text
	if !p.IsPlain() {
		marked = secondPromptPattern.ReplaceAllString(text, ">")
	}
	rest, found = strings.CutPrefix(marked, ">"+hardSpace)
	if !found {
		rest, found = shell.CutContinuationPrompt(marked)
	}
	if !found {
		return text, false
	}
	return rest, true
}

// maxQuotingBytes bounds the text that a SessionReader searches for each line.
const maxQuotingBytes = 64 << 10

// SessionReader finds the commands of a session that may mix several prompts.
type SessionReader struct {
	Prompt
	// quoting holds the earlier commands that have a prompt inside them, which they may print.
	quoting strings.Builder
}

// CutAny is Cut, and also takes another known prompt before a program, unless an earlier command quoted that line.
func (r *SessionReader) CutAny(text string) (command string, found bool) {
	command, found = r.Cut(text)
	if found {
		return command, true
	}
	style, found := evidentStyle(text)
	if !found || strings.Contains(r.quoting.String(), strings.TrimRight(text, blanks)) {
		return text, false
	}
	return cutStyle(style, text)
}

var innerPromptPattern = regexp.MustCompile(`[$#%❯➜](?:[\s'"]|$)|\S>`)

// Saw records a command, so that a prompt which it quotes and then prints is not taken for a new command.
func (r *SessionReader) Saw(command string) {
	if strings.HasPrefix(command, inputsStart) {
		return // It can be megabytes long, and prints nothing.
	}
	if r.quoting.Len() < maxQuotingBytes && innerPromptPattern.MatchString(command) {
		r.quoting.WriteString(command + "\n")
	}
}
