package console

import (
	"regexp"
	"strings"

	"raftarium/engine/internal/shell"
)

const (
	blank = `[ \t\x{a0}]`
	word  = `[^\s\x{a0}]`
	login = `[\w.-]+@[\w.-]+`
	// What bash and zsh show by default, after the name of a virtual environment if there is one.
	namedPrompt = `(?:\([^()]+\)` + blank + `+)?(?:` +
		login + `:(?:[~/][^$#%]*?)?` + blank + `?[$#%]|` + // Debian
		`\[` + login + `[^\]]*\]` + blank + `?[$#%]|` + // Red Hat
		login + `(?:` + blank + word + `+)?` + blank + `?[$#%]|` + // macOS
		`[\w.-]+:` + word + `+` + blank + `[\w.-]+\$|` + // older macOS
		`(?:ba|z)?sh-[\d.]+[$#]|(?:[~/]` + word + `*?` + blank + `?)?\$)`
)

var (
	// The plain prompt is first. Every session may use it.
	promptPatterns   = []*regexp.Regexp{promptPattern(`\$`), promptPattern(namedPrompt), promptPattern(`%`), promptPattern(`❯`)}
	zshSecondPattern = regexp.MustCompile(`^(?:(?:heredoc|d?quote|pipe|for|while|if|then|else|cmdand|cmdor|cmdsubst) ?)+>`)
)

func promptPattern(prompt string) *regexp.Regexp {
	return regexp.MustCompile(`^` + prompt + `(?:` + blank + `|$)`)
}

// Prompt is how a copied session marks its commands. The zero value is a plain "$ ".
type Prompt struct {
	// Indent stands before every line of the session.
	Indent string
	style  int
}

// FindPrompt reports whether lines are a session, and not a script. Only the first command can
// choose a prompt other than "$ ", so later output that looks like one stays output.
func FindPrompt(lines []string) (Prompt, bool) {
	styles := len(promptPatterns)
	for _, text := range lines {
		rest := strings.TrimLeft(text, blanks)
		if rest == "" || rest[0] == '#' {
			continue
		}
		for style, pattern := range promptPatterns[:styles] {
			if rest != "$" && pattern.MatchString(rest) {
				return Prompt{text[:len(text)-len(rest)], style}, true
			}
		}
		styles = 1
	}
	return Prompt{}, false
}

// IsPlain reports whether "$ " is the only prompt.
func (p Prompt) IsPlain() bool { return p.style == 0 }

// Cut strips the prompt from a line that has lost its indent.
func (p Prompt) Cut(text string) (command string, found bool) {
	for _, style := range []int{0, p.style} {
		if prompt := promptPatterns[style].FindString(text); prompt != "" {
			return text[len(prompt):], true
		}
	}
	return text, false
}

// CutContinuation strips what a terminal shows before a command's later lines.
func (p Prompt) CutContinuation(text string) (rest string, found bool) {
	marked := text
	if !p.IsPlain() {
		marked = zshSecondPattern.ReplaceAllString(text, ">")
	}
	if rest, found = strings.CutPrefix(marked, ">"+hardSpace); !found {
		rest, found = shell.CutContinuationPrompt(marked)
	}
	if !found {
		return text, false
	}
	return rest, true
}

// CutMargin strips as much of a margin as the line has. Either may have non-breaking spaces.
func CutMargin(text, margin string) string {
	for _, r := range PlainSpaces(margin) {
		rest, found := strings.CutPrefix(text, string(r))
		if !found && r == ' ' {
			rest, found = strings.CutPrefix(text, hardSpace)
		}
		if !found {
			break
		}
		text = rest
	}
	return text
}

// CommonIndent is the indent that all lines share, blank ones aside.
func CommonIndent(lines []string) string {
	common, first := "", true
	for _, text := range lines {
		switch rest := strings.TrimLeft(text, blanks); {
		case rest == "":
		case first:
			common, first = text[:len(text)-len(rest)], false
		default:
			common = text[:len(text)-len(CutMargin(text, common))]
		}
	}
	return common
}
