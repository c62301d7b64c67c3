package scenario

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"raftarium/engine/internal/console"
)

const (
	// unfilledMark is what etcd's issue template has in the place of a command's output.
	unfilledMark = "paste output here"
	// A block can be the output of the one before it across this many lines of prose.
	maxProseBeforeOutput = 3
	// The first lines of a block are enough to tell what it is.
	kindSample = 200
)

var (
	languageNames = map[string]string{
		"go": "Go", "golang": "Go", "python": "Python", "py": "Python", "java": "Java", "rust": "Rust", "c": "C",
		"cpp": "C++", "c++": "C++", "csharp": "C#", "js": "JavaScript", "javascript": "JavaScript",
		"ts": "TypeScript", "typescript": "TypeScript", "ruby": "Ruby", "elixir": "Elixir", "lua": "Lua", "php": "PHP",
	}
	settingsLanguages = []string{"yaml", "yml", "toml", "ini", "hcl", "dockerfile", "systemd", "conf", "properties"}
	goPattern         = regexp.MustCompile(`^\s*(?:package \w+$|func [\w(].*\{$|if err != nil|[\w, ]+ := )`)
	stackPattern      = regexp.MustCompile(`^(?:panic: |goroutine \d+ \[)`)
	manifestPattern   = regexp.MustCompile(`^(?:apiVersion:|services:|\[(?:Unit|Service)\]|FROM \S+$)`)

	wishPattern     = regexp.MustCompile(`(?i)\bexpect|\bshould\b`)
	logWordPattern  = regexp.MustCompile(`(?i)\blogs?\b|\bconfig`)
	settingsHeading = regexp.MustCompile(`(?i)^etcd configuration`)
)

// blockForm is how a block was marked off from the prose.
type blockForm int

const (
	inFence blockForm = iota
	unfenced
	inSentence
)

// block is a piece of a report that is not prose.
type block struct {
	fence
	form blockForm
	// skipped says why none of it runs, or is empty.
	skipped string
	// leavesOut is true if it has commands or a program that do not run here, so that the report's steps
	// have not all been taken.
	leavesOut bool
	notes     []string
	// commands are as the reporter wrote them. places are those of the scenario's commands that stand for them.
	commands []*command
	places   []int
	step     int
}

func (b *block) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(b.notes[max(len(b.notes)-1, 0):], text) {
		b.notes = append(b.notes, text)
	}
}

func (b *block) showsOutput() bool {
	return slices.ContainsFunc(b.commands, func(c *command) bool { return len(c.expected) > 0 })
}

// blockReader decides what each block of a report is, in their order.
type blockReader struct {
	scenario   *Scenario
	hasProgram func(name string) bool
	// defined has the functions, aliases and scripts that the report has made so far.
	defined map[string]bool
}

func (r *blockReader) readSection(part *section) {
	for _, b := range part.code {
		kind, isProgram := b.otherKind()
		if kind == "" && b.skipped == "" {
			r.readSession(b)
		}
		if len(part.blocks) > 0 && len(b.commands) == 0 && b.skipped == "" && !isProgram {
			if before := part.blocks[len(part.blocks)-1]; r.isOutputOf(before, b) {
				before.takeOutput(b)
				continue
			}
		}
		part.blocks = append(part.blocks, b)
		switch {
		case b.skipped != "":
		case len(b.commands) == 0:
			b.skipped, b.leavesOut = "it is "+cmp.Or(kind, b.textKind()), isProgram
		case wishPattern.MatchString(part.title):
			b.skipped = "it shows what the reporter expected, and not what happened"
		case settingsHeading.MatchString(part.title):
			b.skipped = "it gives the reporter's configuration, and is not one of the steps"
		}
	}
	for _, b := range part.blocks {
		if b.skipped == "" {
			r.chooseCommands(b)
		}
	}
}

// otherKind names a block that is plainly no session, even if it has lines that look like commands.
func (b *block) otherKind() (kind string, isProgram bool) {
	texts := b.texts()
	texts = texts[:min(len(texts), kindSample)]
	_, isSession := console.FindPrompt(texts)
	switch {
	case isSession && slices.ContainsFunc(texts, console.LooksPrompted):
		return "", false
	case languageNames[b.language] != "":
		return languageNames[b.language] + " code, and only shell commands run here", true
	case slices.ContainsFunc(texts, goPattern.MatchString):
		return "Go code, and only shell commands run here", true
	case b.language == "diff" || b.language == "patch":
		return "a patch", false
	case slices.Contains(settingsLanguages, b.language) || slices.ContainsFunc(texts, manifestPattern.MatchString):
		return "configuration", false
	}
	return "", false
}

// textKind names a block in which no command was found.
func (b *block) textKind() string {
	texts := b.texts()
	texts = texts[:min(len(texts), kindSample)]
	switch counts := surveyOf(texts); {
	case slices.ContainsFunc(texts, stackPattern.MatchString):
		return "a stack trace"
	case 2*counts.logs >= counts.text && counts.logs > 0:
		return "a log"
	case slices.ContainsFunc(texts, releasePatterns[0].MatchString):
		return "a program's version"
	case 2*counts.settings > counts.text:
		return "configuration or data"
	}
	return "text with no command that is known here"
}

// isOutputOf reports whether a block with no commands shows what the block before it printed.
func (r *blockReader) isOutputOf(before, b *block) bool {
	if len(before.commands) == 0 || before.showsOutput() || slices.Contains(settingsLanguages, b.language) {
		return false
	}
	between := slices.Clone(r.scenario.source[before.last+1 : b.first])
	between = slices.DeleteFunc(between, func(text string) bool { return tidy(text) == "" })
	prose := strings.Join(between, "\n")
	isOtherText := wishPattern.MatchString(prose) || logWordPattern.MatchString(prose)
	hasOutput := slices.ContainsFunc(b.texts(), func(text string) bool { return tidy(text) != "" && !isLogLine(text) })
	return len(between) <= maxProseBeforeOutput && !isOtherText && hasOutput
}

func (b *block) takeOutput(output *block) {
	last := b.commands[len(b.commands)-1]
	for _, l := range output.lines {
		last.expect(l)
	}
	last.reported.mayBeWholeBlock = true
	b.note("its output is taken from the block on line %d", output.first+1)
}

// skipBeforeOwnServer skips the clients of the sections before that in which the report founds a cluster.
// They would start the default cluster, which would take the ports of the report's own.
func skipBeforeOwnServer(sections []*section) {
	var earlier []*block
	for _, part := range sections {
		for _, b := range part.blocks {
			at := slices.IndexFunc(b.commands, func(c *command) bool { return isServer(c.text) })
			if b.skipped != "" || at < 0 {
				continue
			}
			if strings.Contains(b.commands[at].text, "existing") {
				return
			}
			for _, client := range earlier {
				client.skipped = fmt.Sprintf("it comes before the steps that start the report's own server, on line %d", b.first+1)
				client.leavesOut, client.notes = true, nil
			}
			return
		}
		for _, b := range part.blocks {
			usesCluster := func(c *command) bool { return console.RunsClusterProgram(c.text) }
			if b.skipped == "" && slices.ContainsFunc(b.commands, usesCluster) {
				earlier = append(earlier, b)
			}
		}
	}
}
