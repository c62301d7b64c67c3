package scenario

import (
	"fmt"
	"slices"

	"raftarium/engine/internal/console"
)

var (
	scriptLanguages = []string{"sh", "bash", "shell"}
	// A block in one of these runs if it opens with a prompt. The first is a bare fence.
	sessionLanguages = []string{"", "shell-session", "shellsession", "sh-session", "bash-session", "terminal", "zsh", "powershell", "pwsh", "ps1"}
)

// Note is something that a file's author should know about how it was read, such as a skipped block.
type Note struct {
	Line int // from 1
	Text string
}

func (s *Scenario) note(index int, format string, args ...any) {
	s.Notes = append(s.Notes, Note{index + 1, fmt.Sprintf(format, args...)})
}

func (f fence) isConsole() bool { return f.language == "console" }

func (f fence) texts() []string { return textsOf(f.lines) }

// opensWithPrompt passes over blank lines and comments.
func (f fence) opensWithPrompt() bool {
	texts := f.texts()
	first := slices.IndexFunc(texts, func(text string) bool {
		return tidy(text) != "" && (!isComment(tidy(console.CutMargin(text, console.CommonIndent([]string{text})))) || console.IsRootCommand(text))
	})
	if first < 0 {
		return false
	}
	if console.IsRootCommand(texts[first]) {
		_, found := console.FindPrompt(texts)
		return found
	}
	_, found := console.FindPrompt(texts[first : first+1])
	return found
}

// chooseBlocks decides which blocks of a story run, and notes why each of the others does not.
func (s *Scenario) chooseBlocks(fences []fence) {
	hasConsole := slices.ContainsFunc(fences, fence.isConsole)
	for i, f := range fences {
		why := f.whySkipped(hasConsole)
		fences[i].runs = why == ""
		if why != "" {
			s.noteSkipped(f, why)
		}
	}
}

func (s *Scenario) noteSkipped(f fence, why string) { s.note(f.first, "skipped this block: %s", why) }

// whySkipped gives the reason that a block is skipped, or "" if it runs.
func (f fence) whySkipped(storyHasConsole bool) string {
	isScript := slices.Contains(scriptLanguages, f.language)
	switch {
	case f.isConsole():
		return ""
	case isScript && storyHasConsole:
		return fmt.Sprintf("it is marked %s, and such blocks run only in a file with no console block", f.language)
	case !isScript && !slices.Contains(sessionLanguages, f.language):
		return fmt.Sprintf("it is marked %.20s; mark it console to run it", f.language)
	case !isScript && !f.opensWithPrompt():
		return "it does not open with a prompt; mark it sh if it is a script"
	default:
		return f.whyUnrelated()
	}
}

// whyUnrelated gives a reason to skip a block that runs none of the clusters' programs and needs something
// that the simulated shell lacks, as `npm install` does.
func (f fence) whyUnrelated() string {
	if slices.ContainsFunc(f.texts(), console.RunsClusterProgram) {
		return ""
	}
	trial := &Scenario{}
	if trial.parseSession(slices.Clone(f.lines)) != nil {
		return "it runs none of the clusters' programs, and the simulated shell cannot read it"
	}
	if name := lackedProgram(trial.commands); name != "" {
		return fmt.Sprintf("it runs none of the clusters' programs, and needs %.40s, which the simulated shell lacks", name)
	}
	return ""
}
