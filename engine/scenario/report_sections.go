package scenario

import (
	"regexp"
	"slices"
	"strings"

	"raftarium/engine/internal/console"
)

// Headings after this many are prose, since the page reads the whole report again for each step.
const maxSections = 100

var (
	// boilerplatePattern is what a template leaves in a report, and the tags that fold a section.
	boilerplatePattern = regexp.MustCompile(`(?im)</?(?:details|summary|p|br)\b[^<>]*>|^_?No response_?$|` +
		`^(?:# )?paste your configuration here$|^Details$`)
	// instructionPattern is what a template's heading tells the reporter.
	instructionPattern = regexp.MustCompile(` \(.*\)`)
	commentPattern     = regexp.MustCompile(`(?s)<!--.*?-->`)
	// A task list would be read as a question.
	taskPattern = regexp.MustCompile(`(?m)^(\s*(?:[-*+]|\d+[.)]) +)\[([ xX])\]`)

	listItemPattern = regexp.MustCompile(`^\s*(?:[-*+•]|\d+[.)]) +`)
	// toldStepPattern is a step that changes a cluster, and is told with no command.
	toldStepPattern = regexp.MustCompile("(?i)^(?:then |now )?(?:restart|reboot|stop|kill|shut ?down|power off|isolate|" +
		"partition|disconnect|wait|upgrade|downgrade)(?: [^`]{0,100}[^`:])?$")
	codeSpanPattern = regexp.MustCompile("`+(?:\\$ )?([^`]+)`+")
	asidePattern    = regexp.MustCompile(`^\s*(?:\(.*\))?[.,;:]?\s*$`)

	quotedPattern = regexp.MustCompile(`"[^"]*"|\s'[^']*'|\s#.*`)
	// sentencePattern has words that prose is full of, and that commands and their output rarely have.
	sentencePattern = regexp.MustCompile(`(?:^|\s)(?:[Tt]he|is|are|was|were|be|been|[Ii]ts?|[Tt]his|that|` +
		`[Ww]hen|[Bb]ut|[Aa]nd|` +
		`or|not|does|\w+n't|should|would|will|can|cannot|with|[Aa]fter|[Bb]efore|which|[Ww]e|I|[Yy]ou|[Mm]y|another|` +
		`returns|fails|hangs|crashes|shows|gives|prints|works)\s|^(?:Then|Now|Next|Finally|Run|Start|Try)\b|[?。：，]\s*$`)
	// outputPattern is how lines of etcdctl's and consul's output begin, some of which read as sentences.
	outputPattern = regexp.MustCompile(`^(?:OK$|PUT$|DELETE$|SUCCESS$|FAILURE$|compares:|(?:success|failure) requests|` +
		`Error\b|Failed\b|Success!|Member +[0-9a-f]+ |Finished|Snapshot saved|Leadership|Deprecated|Authentication|` +
		`(?:User|Role) \S+ (?:created|deleted|updated|is )|lease [0-9a-f]+ |\S+ is (?:un)?healthy|` +
		`ETCD_\w+="|[{|│┌├└]|\+-|\^C)`)
)

// section is a heading of a report, and what stands under it.
type section struct {
	title      string
	start, end int // its lines after the heading
	blocks     []*block
	// code has all its blocks, also those that are another's output.
	code []*block
}

// isSentence reports whether a line reads as prose.
func isSentence(text string) bool {
	text = strings.TrimSpace(console.PlainSpaces(text))
	return sentencePattern.MatchString(quotedPattern.ReplaceAllString(text, "")) &&
		!outputPattern.MatchString(text) && !isLogLine(text)
}

func hasText(text string) bool { return tidy(text) != "" }

func isLogLine(text string) bool { return logPattern.MatchString(text) }

// findSections cuts a report at its headings, and finds the blocks of each part. The first has no title.
func (s *Scenario) findSections() []*section {
	// As on GitHub, a block that is never closed goes on to the end.
	fences, _ := s.findFences()
	// Indented sessions are found below, with all the others that have no fence.
	isIndented := func(f fence) bool { return !fencePattern.MatchString(console.PlainSpaces(s.source[f.first])) }
	fences = slices.DeleteFunc(fences, isIndented)
	sections := []*section{{start: s.frontMatter()}}
	inComment := false
	for i := s.frontMatter(); i < len(s.source); i++ {
		part, limit, text := sections[len(sections)-1], len(s.source), s.source[i]
		if len(fences) > 0 {
			limit = fences[0].first
		}
		var found *block
		switch {
		case i == limit:
			found, fences = &block{fence: fences[0]}, fences[1:]
		case inComment || strings.HasPrefix(strings.TrimSpace(text), "<!--"):
			inComment = !strings.Contains(text, "-->")
		default:
			found = s.unfencedBlockAt(i, limit)
		}
		if found != nil {
			if !inComment && slices.ContainsFunc(found.texts(), hasText) {
				part.code = append(part.code, found)
			}
			i = found.last
		} else if title, height := s.reportHeadingAt(i); height > 0 && !inComment && len(sections) <= maxSections {
			part.end = i
			i += height - 1
			sections = append(sections, &section{title: title, start: i + 1})
		}
	}
	sections[len(sections)-1].end = len(s.source)
	return sections
}

func (s *Scenario) reportHeadingAt(i int) (title string, height int) {
	text := tidy(s.source[i])
	title, height = s.headingAt(i)
	if match := templateHeadingPattern.FindStringSubmatch(text); match != nil {
		return strings.TrimSpace(instructionPattern.ReplaceAllString(match[1], "")), max(height, 1)
	}
	if boilerplatePattern.MatchString(text) || strings.Contains(text, unfilledMark) {
		return "", 0
	}
	return title, height
}

// unfencedBlockAt finds a block that starts at a line of prose and ends before a limit, or returns nil.
func (s *Scenario) unfencedBlockAt(first, limit int) *block {
	text, last := s.source[first], first
	switch {
	case opensUnfencedSession(text):
		last = s.endOfSession(first, limit)
	case isLogLine(text) && !sentencePattern.MatchString(logPattern.FindString(text)):
		for last+1 < limit && isLogLine(s.source[last+1]) {
			last++
		}
	case strings.HasPrefix(text, "package main"):
		for i := first + 1; i < limit; i++ {
			if isTemplateHeading(s.source[i]) || strings.HasPrefix(s.source[i], "package main") {
				break
			}
			if tidy(s.source[i]) == "}" {
				last = i
			}
		}
	case listedCommand(text) != "":
		lines := []line{{text: "$ " + listedCommand(text), index: first}}
		return &block{fence: fence{first: first, last: first, lines: lines}, form: inSentence}
	case s.isToldStep(first, limit):
		told := &block{fence: fence{first: first, last: first, lines: []line{{text: text, index: first}}}, form: inSentence}
		told.skipped, told.leavesOut = "it is a step in words, and only commands run here", true
		return told
	default:
		return nil
	}
	found := &block{fence: fence{first: first, last: last}, form: unfenced}
	for i := first; i <= last; i++ {
		found.lines = append(found.lines, line{text: s.source[i], index: i})
	}
	return found
}

// isToldStep reports whether a line is such a step as "3. Restart the leader", and no fence follows to show how.
func (s *Scenario) isToldStep(index, limit int) bool {
	if !toldStepPattern.MatchString(listItemPattern.ReplaceAllString(strings.TrimSpace(s.source[index]), "")) {
		return false
	}
	return limit == len(s.source) || slices.ContainsFunc(s.source[index+1:limit], hasText)
}

// opensUnfencedSession reports whether a line among prose is a command.
func opensUnfencedSession(text string) bool {
	text = strings.TrimSpace(console.PlainSpaces(text))
	if strings.HasPrefix(text, "# ") {
		return console.IsRootCommand(text) && isCommandAmongProse(text[len("# "):])
	}
	if console.LooksPrompted(text) || strings.HasPrefix(text, "$ ") {
		return true
	}
	if command, found := console.CutUnknownPrompt(text); found && !isSentence(text) {
		text = command
	}
	return isCommandAmongProse(text)
}

func isCommandAmongProse(text string) bool {
	return isCommand(text) && strings.Contains(text, " ") && !isSentence(text) && !strings.HasSuffix(text, ":") ||
		strings.Contains(text, "/") && bareServerPattern.MatchString(text)
}

// endOfSession finds the last line of a session that has no fence: prose or a blank line ends it, unless
// more of a session follows that.
func (s *Scenario) endOfSession(first, limit int) (last int) {
	var draft console.Draft
	for i := first; i < limit && !isTemplateHeading(s.source[i]); i++ {
		text := strings.TrimSpace(console.PlainSpaces(s.source[i]))
		switch {
		case opensUnfencedSession(text) && (!draft.Open() || console.LooksPrompted(text)):
			draft = console.Draft{}
			command, _ := console.CutKnownPrompt(text)
			s.report.unfencedLines.addTo(&draft, command)
		case draft.Open():
			s.report.unfencedLines.addTo(&draft, strings.TrimPrefix(strings.TrimPrefix(text, ">"), " "))
		case text == "":
			continue
		case isSentence(text) && !isComment(text) || boilerplatePattern.MatchString(text) || strings.HasPrefix(text, "##"):
			return last
		case s.isToldStep(i, limit) && strings.Contains(text, " ") || listedCommand(text) != "":
			return last
		case last < i-1 && !outputPattern.MatchString(text) && !isTxnResult(s.source[last]):
			return last
		}
		last = i
	}
	return last
}

// isTxnResult is true of the line after which a transaction prints a blank one, and then more.
func isTxnResult(text string) bool { return tidy(text) == "SUCCESS" || tidy(text) == "FAILURE" }

// listedCommand returns the command in a line such as "2. Run `etcdctl put a 1`", or "". Code in the
// middle of a paragraph is only spoken of, and so is not taken.
func listedCommand(text string) string {
	text = strings.TrimSpace(console.PlainSpaces(text))
	item := listItemPattern.ReplaceAllString(text, "")
	isListed := item != text
	if isListed && opensUnfencedSession(item) {
		command, _ := console.CutKnownPrompt(item)
		return command
	}
	place := codeSpanPattern.FindStringSubmatchIndex(item)
	if place == nil {
		return ""
	}
	command := strings.TrimSpace(item[place[2]:place[3]])
	standsAlone := place[0] == 0 && asidePattern.MatchString(item[place[1]:])
	if (isListed || standsAlone) && isCommandAmongProse(command) && console.RunsClusterProgram(command) {
		return command
	}
	return ""
}

// proseOf is a section as Markdown, with its blocks as the reporter wrote them.
func (s *Scenario) proseOf(part *section) string {
	var prose strings.Builder
	done := part.start
	writeUpTo := func(end int) {
		text := commentPattern.ReplaceAllString(strings.Join(s.source[done:end], "\n"), "")
		text = taskPattern.ReplaceAllString(boilerplatePattern.ReplaceAllString(text, ""), "$1($2)")
		prose.WriteString(text + "\n")
	}
	for _, b := range part.code {
		if b.form == inSentence {
			continue
		}
		writeUpTo(b.first)
		// The tildes are more than any fence in the block is likely to have.
		prose.WriteString("\n~~~~~~~~\n" + strings.Join(b.texts(), "\n") + "\n~~~~~~~~\n")
		done = b.last + 1
	}
	writeUpTo(part.end)
	return strings.TrimSpace(prose.String())
}
