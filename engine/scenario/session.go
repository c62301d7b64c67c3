package scenario

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"raftarium/engine/internal/cli/etcdctl"
	"raftarium/engine/internal/console"
	"raftarium/engine/internal/shell"
)

// colourCode starts the escape sequences with which a terminal colours its prompt.
const colourCode = "\x1b["

var statusPattern = regexp.MustCompile(`^\[(\d+)\]$`)

func isComment(text string) bool { return text == "#" || strings.HasPrefix(text, "# ") }

// parseSession reads a transcript if any line has a prompt, and otherwise a plain script.
func (s *Scenario) parseSession(lines []line) error {
	known := len(s.commands)
	texts := textsOf(lines)
	var err error
	if prompt, found := console.FindPrompt(texts); found {
		err = s.parseTranscript(unindent(lines, prompt.Indent), prompt)
	} else {
		err = s.parseScript(unindent(lines, console.CommonIndent(texts)))
	}
	if err != nil {
		return err
	}
	for _, c := range s.commands[known:] {
		if !utf8.ValidString(c.text) {
			invalid := func(text string) bool { return !utf8.ValidString(text) }
			offset := slices.IndexFunc(strings.Split(c.text, "\n"), invalid)
			return s.errorAt(c.first+offset, "%s", notUTF8)
		}
		// A transcript may show a syntax error on purpose, by expecting its status.
		if script, problem := console.Parse(c.text); problem != nil && c.status == 0 {
			return s.errorAt(min(c.first+problem.Line-1, c.last), "%s", problem.Cause)
		} else if problem == nil {
			c.programs = script.Programs()
			c.liftDialogue(script)
		}
	}
	return nil
}

func textsOf(lines []line) []string {
	texts := make([]string, len(lines))
	for i, l := range lines {
		texts[i] = l.text
	}
	return texts
}

func unindent(lines []line, indent string) []line {
	for i, l := range lines {
		lines[i].text, lines[i].margin = console.CutMargin(l.text, indent), l.margin+indent
	}
	return lines
}

// shebangPattern finds the options of `set` in a first line such as "#!/bin/bash -e".
var shebangPattern = regexp.MustCompile(`^#!.*sh((?:\s+-(?:[eux]*o\s+pipefail|[eux]+))+)\s*$`)

func (s *Scenario) parseScript(lines []line) error {
	if len(lines) > 0 {
		lines[0].text = shebangPattern.ReplaceAllString(lines[0].text, "set$1")
	}
	for len(lines) > 0 {
		var draft console.Draft
		c := &command{first: lines[0].index}
		for more := true; more && len(lines) > 0; more = draft.Open() {
			draft.Add(lines[0].text)
			c.last, lines = lines[0].index, lines[1:]
		}
		if problem := draft.TooLong(); problem != nil {
			return s.errorAt(c.first, "%s", problem.Cause)
		}
		c.text = draft.Text()
		if !draft.Empty() {
			s.commands = append(s.commands, c)
		}
	}
	return nil
}

func (s *Scenario) parseTranscript(lines []line, prompt console.Prompt) error {
	var current *command
	var blanks []line // Blank lines are output only if more output follows them.
	ended := false    // The current command has had its exit status.
	reader := console.SessionReader{Prompt: prompt}
	var comment *line // The last comment, if it could be a command after root's prompt.
	for len(lines) > 0 {
		l := lines[0]
		lines = lines[1:]
		bare := tidy(l.text)
		status := statusPattern.FindStringSubmatch(bare)
		typed, prompted := reader.CutAny(l.text)
		switch {
		case bare == "":
			blanks = append(blanks, l)
			continue
		case !prompted && isComment(bare):
			if mayBeCommand(prompt, bare) {
				comment = &l
				s.noteComment(prompt, l)
			}
			continue
		case prompted && tidy(typed) == "" && !continues(prompt, lines):
			continue
		case prompted:
			l.text = typed
			current, lines = readCommand(l, lines, prompt)
			reader.Saw(current.text)
			s.commands = append(s.commands, current)
			blanks = nil
			comment = nil
			ended = false
			continue
		case (current == nil || ended) && strings.Contains(l.text, colourCode):
			return s.errorAt(l.index, "here is a terminal's colour code (ESC); copy the text without colours")
		case current == nil:
			return s.errorAt(l.index, "%q comes before any command; a command starts with \"$ \" and a comment with \"# \"", l.text)
		case ended:
			return s.errorAt(l.index, "%q follows an exit status, which must come last; a command starts with \"$ \"", l.text)
		}
		current.suspectComment = cmp.Or(current.suspectComment, comment)
		for _, blank := range blanks {
			current.expect(blank)
		}
		blanks = nil
		if status == nil {
			current.expect(l)
			continue
		}
		code, err := strconv.ParseUint(status[1], 10, 8)
		if err != nil {
			return s.errorAt(l.index, "%s is not an exit status from 0 to 255; for output, write \\%s", l.text, l.text)
		}
		current.status = int(code)
		current.resultLines = append(current.resultLines, l.index)
		ended = true
	}
	return nil
}

var lowerCaseCommentPattern = regexp.MustCompile(`^# [a-z]`)

// mayBeCommand reports whether a comment could be a command that root typed.
func mayBeCommand(prompt console.Prompt, comment string) bool {
	return console.IsRootCommand(comment) || prompt.Root && lowerCaseCommentPattern.MatchString(comment)
}

func (s *Scenario) noteComment(prompt console.Prompt, comment line) {
	if prompt.Root {
		s.note(comment.index, `skipped this line as a comment: it starts with no known program; write "$ " for "# " if it is a command`)
	}
}

func continues(prompt console.Prompt, rest []line) bool {
	if len(rest) == 0 {
		return false
	}
	_, marked := prompt.CutContinuation(rest[0].text)
	return marked
}

// readCommand takes the lines marked "> ". It takes unmarked ones too if they finish the command,
// as when a here-document is copied from a script.
func readCommand(start line, rest []line, prompt console.Prompt) (*command, []line) {
	c := &command{first: start.index, last: start.index, margin: start.margin, prompt: prompt, checked: true}
	var draft console.Draft
	draft.Add(start.text)
	unmarked := false
	for i, l := range rest {
		text, marked := prompt.CutContinuation(l.text)
		_, prompted := prompt.Cut(l.text)
		if l.index != c.first+i+1 || !marked && (!draft.Open() || prompted) {
			break
		}
		draft.Add(text)
		unmarked = unmarked || !marked
		if !unmarked || draft.Valid() {
			c.last = l.index
		}
	}
	lines := strings.Split(draft.Text(), "\n")
	c.text = strings.Join(lines[:c.last-c.first+1], "\n")
	return c, rest[c.last-c.first:]
}

func (c *command) expect(l line) {
	e := readExpectation(l.text)
	if c.looksPrompted(l.text) {
		e = readExpectation(strings.TrimPrefix(l.text, `\`))
		e.source = l.text
	}
	e.line = l.index
	c.expected = append(c.expected, e)
	c.resultLines = append(c.resultLines, l.index)
}

// looksPrompted reports whether output needs a backslash only because of its file's own prompt.
func (c *command) looksPrompted(output string) bool {
	if c.prompt.IsPlain() || isSyntax(tidy(output)) {
		return false
	}
	bare := strings.TrimLeft(output, `\`)
	_, prompted := c.prompt.Cut(bare)
	_, marked := c.prompt.CutContinuation(bare)
	return prompted || marked
}

// liftDialogue handles `etcdctl txn -i` as people copy it from a terminal, with their answers
// between its prompts. The answers become a here-document.
func (c *command) liftDialogue(script *shell.Script) {
	if script.Words() == nil {
		return
	}
	var input strings.Builder
	var output []expectation
	rest := c.expected
	for len(rest) > 0 && rest[0].text == "" {
		rest = rest[1:]
	}
	for _, prompt := range etcdctl.TxnPrompts() {
		if len(rest) == 0 || etcdctl.TxnPromptIn(rest[0].text) != prompt {
			return
		}
		output = append(output, readExpectation(prompt))
		for rest = rest[1:]; len(rest) > 0 && rest[0].text != ""; rest = rest[1:] {
			input.WriteString(console.PlainSpaces(rest[0].source) + "\n")
		}
		input.WriteString("\n")
		rest = rest[min(1, len(rest)):]
	}
	c.text = script.WithInput(input.String())
	c.expected = slices.Concat(output, rest)
	c.dialogue = true
}
