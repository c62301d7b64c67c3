package scenario

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"raftarium/engine"
	"raftarium/engine/internal/console"
)

var (
	// logPattern is a time or a level near the start of a line, as servers, journalctl and docker write them.
	logPattern = regexp.MustCompile(`^.{0,80}?(?:\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d|` +
		`\b[A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d|\b[IWEF]\d{4} \d\d:\d\d:\d\d|"level":\s*"|\blevel=\w)`)
	htmlPattern = regexp.MustCompile(`(?i)^\s*<(?:!doctype|html|head|body|\?xml|svg)\b`)
	// configPattern is a line of YAML, TOML, HCL, an environment file or a systemd unit.
	configPattern = regexp.MustCompile(`^\s*(?:- )?(?:[\w.-]+(?::(?:\s|$)|\s*=|\s*\{\s*$)|\[[\w.-]+\]\s*$|\}\s*$|---)`)
)

// survey counts the kinds of line in a file that may not be a scenario at all.
type survey struct{ text, logs, settings, commands, prompted int }

func surveyOf(lines []string) (counts survey) {
	for _, text := range lines {
		if bare := strings.TrimSpace(text); bare == "" || bare[0] == '#' {
			continue
		}
		counts.text++
		switch {
		case console.LooksLikeCommand(text):
			counts.commands++
		case logPattern.MatchString(text):
			counts.logs++
		case console.MayBePrompted(text):
			counts.prompted++
		case configPattern.MatchString(text):
			counts.settings++
		}
	}
	return counts
}

// otherKind names a file that is plainly something else than a scenario, or is empty. It is asked
// before parsing, because such a file's first syntax error would not say what is wrong.
func (s *Scenario) otherKind() string {
	for _, text := range s.source {
		if console.LooksLikeCommand(text) || console.MayBePrompted(text) && !logPattern.MatchString(text) {
			break
		}
		if fencePattern.MatchString(text) {
			return "Markdown, which is read as a story if the file's name ends in .md"
		}
	}
	content := strings.TrimSpace(s.content)
	if htmlPattern.MatchString(content) {
		return "HTML or XML"
	}
	if strings.ContainsAny(content[:min(len(content), 1)], "{[") && strings.Contains(content, "\n ") && json.Valid([]byte(content)) {
		return "JSON"
	}
	// The first lines are enough to tell, and a log can be long.
	const sample = 1000
	if counts := surveyOf(s.source[:min(len(s.source), sample)]); counts.commands+counts.prompted == 0 && 2*counts.logs > counts.text {
		return serverLog
	}
	return ""
}

const serverLog = "a server's log"

func (s *Scenario) looksLike(kind string) error {
	return fmt.Errorf("%s: %w; it looks like %s", s.name, ErrNoCommands, kind)
}

// explainScript replaces the error of a script that has no command in it at all. It may be given nil.
func (s *Scenario) explainScript(parseError error) error {
	if parseError == nil && (len(s.commands) == 0 || s.runsSomething()) {
		return nil
	}
	counts := surveyOf(s.source)
	if _, isSession := console.FindPrompt(s.source); parseError != nil && (isSession || counts.commands > 0) {
		return parseError
	}
	switch {
	case counts.logs > 0:
		return s.looksLike(serverLog)
	case json.Valid([]byte(s.content)):
		return s.looksLike("JSON")
	case counts.prompted > 0:
		return s.errorAt(slices.IndexFunc(s.source, console.MayBePrompted),
			`nothing in it can run: it looks like a terminal session, but its prompt is not one that is known here; start each command with "$ "`)
	case 2*counts.settings > counts.text:
		return s.looksLike("a configuration file")
	case parseError != nil:
		return fmt.Errorf("%w; no line of it starts with a known program, so it may be prose or data", parseError)
	}
	for _, c := range s.commands {
		if len(c.programs) > 0 {
			return s.errorAt(c.first, "nothing in it can run: %.40s: command not found; it looks like prose, data or a script for other programs", c.programs[0])
		}
	}
	return s.looksLike("a configuration file")
}

// runsSomething reports whether any command expects a result, or calls a program that the shell has.
func (s *Scenario) runsSomething() bool {
	shell := engine.New(engine.Options{})
	defer shell.Close()
	return slices.ContainsFunc(s.commands, func(c *command) bool {
		return c.checked || slices.ContainsFunc(c.programs, func(name string) bool { return name == "" || shell.HasProgram(name) })
	})
}

// lackedProgram names the first program of the commands that the shell does not have, or is empty.
func lackedProgram(commands []*command) string {
	shell := engine.New(engine.Options{})
	defer shell.Close()
	for _, c := range commands {
		for _, name := range c.programs {
			if name != "" && !shell.HasProgram(name) {
				return name
			}
		}
	}
	return ""
}
