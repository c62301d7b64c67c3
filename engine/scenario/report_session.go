package scenario

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"raftarium/engine/internal/console"
)

var (
	colourPattern      = regexp.MustCompile(`\x1b\[[\d;?]*[A-Za-z]`)
	emphasisPattern    = regexp.MustCompile("^\\*\\*|\\*\\*$|^`+\\s*$")
	windowsNamePattern = regexp.MustCompile(`^(?:\.[/\\])?(etcd|etcdctl|etcdutl|consul)\.exe\b`)
	// elsewhereCommentPattern is how etcd's manual gives a command for another terminal.
	elsewhereCommentPattern = regexp.MustCompile(`(?i)^\s*# .{0,20}\b(?:terminal|window|shell)\b.{0,10}?: +(.+)`)
	// commentedGrantPattern is how it gives the output with a lease's ID, in a block that has no prompts.
	commentedGrantPattern = regexp.MustCompile(`^# +lease [\da-f]+ granted with TTL\(\d+s\)\s*$`)
	bareServerPattern     = regexp.MustCompile(`^(?:\S*/)?etcd(?: *&)?$`)
	// namedServerPattern is "etcd" as the subject of a message, such as "etcd failed to start".
	namedServerPattern = regexp.MustCompile(`^etcd +(?:[^-\\&>|2g]|2[^>]|g[^ra])`)
	assignmentPattern  = regexp.MustCompile(`^[A-Za-z_]\w*=\S*$`)
	functionPattern    = regexp.MustCompile(`^(?:function +([\w-]+)|([\w-]+) *\(\) *(?:\{|$))`)
	// definitionPattern finds the name of an alias, or of a script that the report writes.
	definitionPattern = regexp.MustCompile(`^alias +([\w-]+)=|^(?:cat\b.*>|tee) *(?:\S*/)?([\w.-]+\.sh)\b`)
	// scriptLinePattern is a command of one word, or any program with a flag.
	scriptLinePattern = regexp.MustCompile(`^(?:(?:exit|wait|jobs|ls)$|[a-z][\w.-]*(?: +[\w./-]+)* +--?[a-zA-Z])`)
	// toolPattern has the programs that reporters build and drive etcd with. They are known only so that
	// their lines are not taken for output.
	toolPattern = regexp.MustCompile(`^(?:go (?:run|build|test|install|get|version)\b|make(?: +[\w-]+)*$|git [a-z]|` +
		`(?:goreman|helm|podman|nerdctl|docker-compose|minikube|kind|k3s|wget|openssl|cfssl|nohup|brew|pip3?|python3?|` +
		`npm|benchmark|tc|strace|uname|df|du|vim?|nano|bash|sh|alias|source|service) +[-\w./'"])`)

	versionCommandPattern = regexp.MustCompile(`^(?:\w+=\S* +|sudo +)*(?:\S*/)?` +
		`(?:etcd|etcdctl|etcdutl|consul|go) +-{0,2}version(?: [\w ./]*)?\s*$`)
	placeholderPattern = regexp.MustCompile(`<[A-Za-z][\w .:-]*[\w.]>|(?:^|\s)(?:\.\.\.|…)(?:\s|$)`)
	wrappedPattern     = regexp.MustCompile(`\b(?:sudo|timeout \S+)(?: +-\w+| +\w+=\S*)* +(?:\S*/)?([a-z][\w.-]*)(?:\s|$)`)
	// dialoguePattern is a command that a person goes on typing into.
	dialoguePattern = regexp.MustCompile(`etcdctl\b.* watch\b[^<|]* (?:-i|--interactive)\b[^<]*$`)
)

// isCommand reports whether a line of a report with no prompt is a command, and not a command's output.
func isCommand(text string) bool {
	text = strings.TrimSpace(console.PlainSpaces(text))
	return console.LooksLikeCommand(text) && !namedServerPattern.MatchString(text) ||
		bareServerPattern.MatchString(text) || toolPattern.MatchString(text) || functionPattern.MatchString(text)
}

// readSession finds a block's commands and their output, with or without prompts.
func (r *blockReader) readSession(b *block) {
	session := &Scenario{name: r.scenario.name, source: r.scenario.source}
	lines := r.asTranscript(b)
	if r.scenario.report.blockLines > maxReportCommandLines {
		return
	}
	if err := session.parseTranscript(lines, console.Prompt{}); err != nil {
		b.skipped, b.leavesOut = "it cannot be read: "+err.Error(), true
		return
	}
	b.commands = session.commands
	for _, c := range b.commands {
		c.reported = &reported{written: c.text}
	}
}

// plainTexts returns a block's lines without colours, and without the marks that stand in for a fence.
func (b *block) plainTexts() []string {
	texts := b.texts()
	for i, text := range texts {
		texts[i] = colourPattern.ReplaceAllString(text, "")
		if b.form == unfenced {
			texts[i] = emphasisPattern.ReplaceAllString(texts[i], "")
		}
	}
	return texts
}

// transcriber marks each command of a block with "$ " and its later lines with "> ", as a transcript has them.
type transcriber struct {
	count    *commandLineCount
	marked   []line
	draft    console.Draft // the last command
	previous string        // its first line
	// elsewhere has the commands that comments among the last command's output give for another terminal.
	elsewhere []line
}

func (t *transcriber) add(index int, text string) {
	t.marked = append(t.marked, line{text: text, index: index})
}

func (t *transcriber) addCommand(index int, command string) {
	t.marked, t.elsewhere = append(t.marked, t.elsewhere...), nil
	t.draft = console.Draft{}
	t.count.addTo(&t.draft, command)
	t.previous = command
	t.add(index, "$ "+windowsNamePattern.ReplaceAllString(command, "$1"))
}

func (t *transcriber) addOutput(index int, text string) {
	if strings.HasPrefix(text, ">") {
		text = escape(text)
	}
	t.add(index, text)
}

func (r *blockReader) asTranscript(b *block) []line {
	texts := b.plainTexts()
	prompt, isSession := console.FindPrompt(texts)
	if !isSession {
		prompt.Indent = console.CommonIndent(texts)
	}
	isScript := strings.HasPrefix(strings.TrimSpace(texts[0]), "#!")
	reader := console.SessionReader{Prompt: prompt}
	t := transcriber{count: &r.scenario.report.blockLines}
	firstUnread := -1
	for i, l := range b.lines {
		text := console.CutMargin(texts[i], prompt.Indent)
		if rest, found := strings.CutPrefix(text, "^C"); found && console.LooksPrompted(rest) && len(t.marked) > 0 {
			t.add(l.index, "^C")
			text = rest
		}
		command, starts := reader.CutAny(text)
		if !starts && t.draft.Open() {
			rest, _ := prompt.CutContinuation(text)
			t.count.addTo(&t.draft, rest)
			t.add(l.index, "> "+rest)
			continue
		}
		if !starts {
			command, starts = r.unpromptedCommand(text, t.previous, isSession, isScript)
		}
		aside := elsewhereCommentPattern.FindStringSubmatch(text)
		switch {
		case starts && tidy(command) != "" && !isComment(tidy(command)):
			reader.Saw(command)
			r.noteDefinition(command)
			t.addCommand(l.index, command)
		case aside != nil && isCommand(aside[1]):
			t.elsewhere = append(t.elsewhere, line{text: "$ " + aside[1], index: l.index})
		case len(t.marked) > 0 && commentedGrantPattern.MatchString(text):
			t.addOutput(l.index, strings.TrimLeft(text, "# "))
		case starts || strings.HasPrefix(strings.TrimSpace(text), "#"):
		case len(t.marked) > 0:
			t.addOutput(l.index, text)
		case firstUnread < 0 && tidy(text) != "" && !isRemark(text):
			firstUnread = l.index
		}
	}
	if len(t.marked) > 0 && firstUnread >= 0 {
		b.note("what stands before its first command, from line %d, is not read", firstUnread+1)
	}
	return append(t.marked, t.elsewhere...)
}

// unpromptedCommand finds a command in a line that has none of the known prompts.
func (r *blockReader) unpromptedCommand(text, previous string, isSession, isScript bool) (command string, found bool) {
	bare := strings.TrimSpace(console.PlainSpaces(text))
	first, _, _ := strings.Cut(bare, " ")
	switch {
	case bare == "" || isComment(bare) || strings.HasPrefix(bare, "#!"):
		return "", false
	case isScript:
		return text, true
	case isSession && isCommand(bare):
		// Copying often misses a prompt. An indented line is more likely to be a program's help.
		return text, (previous == "" || console.RunsClusterProgram(bare)) && strings.HasPrefix(text, first)
	case isCommand(bare) || !isSession && (r.defined[first] || scriptLinePattern.MatchString(bare) && !isSentence(bare)):
		return text, true
	case assignmentPattern.MatchString(bare):
		return text, !isSession && !strings.Contains(previous, "member add")
	}
	return console.CutUnknownPrompt(bare)
}

func (r *blockReader) noteDefinition(command string) {
	for _, pattern := range []*regexp.Regexp{functionPattern, definitionPattern} {
		if match := pattern.FindStringSubmatch(command); match != nil {
			r.defined[match[1]+match[2]] = true
		}
	}
}

// usesCluster takes what the report has defined to be meant for the cluster too.
func (r *blockReader) usesCluster(c *command) bool {
	isDefined := func(name string) bool { return r.defined[name] }
	return console.RunsClusterProgram(c.text) || slices.ContainsFunc(c.programs, isDefined)
}

// chooseCommands leaves out the commands of a block that cannot run, and skips it if none is left.
func (r *blockReader) chooseCommands(b *block) {
	showsOutput := b.showsOutput()
	hasMark := slices.ContainsFunc(b.texts(), func(text string) bool { return strings.Contains(text, unfilledMark) })
	if hasMark && !slices.ContainsFunc(b.commands, hasOwnOutput) {
		b.skipped = "it is the template's, and was not filled in"
		return
	}
	var kept []*command
	var reasons, notes []string
	for _, c := range b.commands {
		why, matters := r.whyLeftOut(c)
		if why == "" {
			kept = append(kept, c)
			continue
		}
		b.leavesOut = b.leavesOut || matters
		notes = append(notes, fmt.Sprintf("line %d is skipped: %s", c.first+1, why))
		if len(reasons) < maxReasons && !slices.Contains(reasons, why) {
			reasons = append(reasons, why)
		}
	}
	usesCluster := slices.ContainsFunc(kept, r.usesCluster)
	switch {
	case len(kept) == 0 || !usesCluster && b.leavesOut:
		b.skipped = strings.Join(reasons, "; ")
	case !usesCluster && !slices.ContainsFunc(kept, func(c *command) bool { return !isServerSetting(c.text) }):
		b.skipped = "it is configuration"
	case !usesCluster && showsOutput && b.form == unfenced || !usesCluster && slices.ContainsFunc(kept, looksAtMachine):
		b.skipped = "it looks at the reporter's machine, and not at a cluster"
	default:
		b.commands, b.notes = kept, append(b.notes, notes...)
		b.chooseOutput(showsOutput)
	}
}

// A skipped block gives this many of its commands' reasons.
const maxReasons = 3

func hasOwnOutput(c *command) bool {
	return slices.ContainsFunc(c.expected, func(e expectation) bool { return !strings.Contains(e.text, unfilledMark) })
}

func isServerSetting(text string) bool {
	return strings.HasPrefix(text, "ETCD_") && assignmentPattern.MatchString(tidy(text))
}

func looksAtMachine(c *command) bool {
	return len(c.expected) > 0 && slices.ContainsFunc(c.programs, func(name string) bool {
		return slices.Contains([]string{"cat", "ls", "ps", "grep", "tail", "head", "env", "printenv", "hostname"}, name)
	})
}

// whyLeftOut gives the reason that a command does not run, or "". It matters if the command was one of the steps.
func (r *blockReader) whyLeftOut(c *command) (why string, matters bool) {
	script, problem := console.Parse(c.text)
	firstLine, _, _ := strings.Cut(c.text, "<<")
	placeholder := placeholderPattern.FindString(quotedPattern.ReplaceAllString(firstLine, ""))
	switch {
	case versionCommandPattern.MatchString(c.text):
		return "it only prints a version", false
	case !utf8.ValidString(c.text):
		return "it is not UTF-8", true
	case placeholder != "":
		return fmt.Sprintf("it has %.40s in the place of a value", strings.TrimSpace(placeholder)), true
	case problem != nil:
		return "the shell cannot read it (" + problem.Cause + ")", true
	case dialoguePattern.MatchString(c.text):
		return "it is a dialogue, which has to be typed in a terminal", true
	}
	c.programs = script.Programs()
	for _, match := range wrappedPattern.FindAllStringSubmatch(quotedPattern.ReplaceAllString(firstLine, ""), -1) {
		c.programs = append(c.programs, match[1])
	}
	for _, name := range c.programs {
		if name != "" && !r.hasProgram(name) && !r.defined[name] {
			return fmt.Sprintf("it needs %.40s, which the simulated shell lacks", name), true
		}
	}
	c.liftDialogue(script)
	return "", false
}
