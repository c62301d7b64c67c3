package scenario

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"raftarium/engine/internal/console"
)

var (
	fencePattern     = regexp.MustCompile("^([ \t>]*)((?:[-*+]|\\d+[.)]) +)?(`{3,}|~{3,})[ \t]*([^`\\s]*)[^`]*$")
	headingPattern   = regexp.MustCompile(`^ {0,3}#{1,6}[ \t]+(.*?)(?:[ \t]+#+)?[ \t]*$`)
	settingPattern   = regexp.MustCompile(`^[\w-]+[ \t]*[:=]`)
	titlePattern     = regexp.MustCompile(`^title[ \t]*[:=][ \t]*["']?(.+?)["']?[ \t]*$`)
	underlinePattern = regexp.MustCompile(`^ {0,3}(=+|-{3,})[ \t]*$`)
)

// fence is a code block. Its first and last lines are the fences themselves.
type fence struct {
	language    string
	first, last int
	lines       []line
	runs        bool
}

func (s *Scenario) parseStory() (*Scenario, error) {
	fences, err := s.findFences()
	if err != nil {
		return nil, err
	}
	whole := *s
	story, err := whole.finish(whole.parseFences(fences))
	players, _ := s.findPlayers(fences) // Malformed tags do not stop the file from being read as one story.
	switch {
	case len(players) > 0 && errors.Is(err, ErrNoCommands):
		return s.firstPlayer(players, fences)
	case len(players) > 1 && err == nil:
		story.note(players[1].first, "this player goes on in the same run here; `raftarium run` gives each player a fresh one")
	}
	return story, err
}

// parseFences reads the console blocks as one transcript, and each other block that runs by itself.
func (s *Scenario) parseFences(fences []fence) error {
	s.chooseBlocks(fences)
	var transcript []line
	for _, f := range fences {
		if f.isConsole() {
			transcript = append(transcript, f.lines...)
		} else if f.runs {
			if err := s.parseSession(slices.Clone(f.lines)); err != nil {
				return err
			}
		}
	}
	if err := s.parseSession(transcript); err != nil {
		return s.explainScript(err)
	}
	slices.SortFunc(s.commands, func(a, b *command) int { return a.first - b.first })
	s.divide(fences)
	return s.explainScript(nil)
}

// frontMatter is the number of lines of YAML or TOML that open the file, with their markers.
func (s *Scenario) frontMatter() int {
	marker := strings.TrimSpace(s.source[0])
	if marker != "---" && marker != "+++" {
		return 0
	}
	end := 1 + slices.IndexFunc(s.source[1:], func(text string) bool { return strings.TrimRight(text, " \t") == marker })
	first := slices.IndexFunc(s.source[1:], func(text string) bool { return text != "" && text[0] != '#' })
	if end == 0 || !settingPattern.MatchString(s.source[first+1]) {
		return 0
	}
	return end + 1
}

// findFences also returns a block that is never closed, with its error.
func (s *Scenario) findFences() ([]fence, error) {
	var fences []fence
	for i := s.frontMatter(); i < len(s.source); i++ {
		opening := fencePattern.FindStringSubmatch(console.PlainSpaces(s.source[i]))
		if opening == nil {
			continue
		}
		margin, marker := opening[1]+strings.Repeat(" ", len(opening[2])), opening[3]
		f := fence{language: strings.ToLower(opening[4]), first: i}
		for i++; f.last == 0; i++ {
			if i == len(s.source) {
				f.last = i - 1
				return append(fences, f), s.errorAt(f.first, "this code block is never closed with %s", marker)
			}
			text := console.CutMargin(s.source[i], margin)
			if bare := strings.TrimSpace(text); strings.HasPrefix(bare, marker) && strings.Trim(bare, marker[:1]) == "" {
				f.last = i
			} else {
				f.lines = append(f.lines, line{text, margin, i})
			}
		}
		fences = append(fences, f)
		i = f.last
	}
	if len(fences) == 0 {
		return s.findIndentedSessions(), nil
	}
	return fences, nil
}

// findIndentedSessions finds Markdown's other kind of code block, where one opens with a prompt.
func (s *Scenario) findIndentedSessions() (blocks []fence) {
	for i := s.frontMatter(); i < len(s.source); i++ {
		prompt, found := console.FindPrompt(s.source[i : i+1])
		if !found || prompt.Root || len(prompt.Indent) < 4 && !strings.Contains(prompt.Indent, "\t") {
			continue
		}
		block := fence{language: "console", first: i}
		for ; i < len(s.source) && (strings.HasPrefix(s.source[i], prompt.Indent) || tidy(s.source[i]) == ""); i++ {
			block.last = i
			block.lines = append(block.lines, line{console.CutMargin(s.source[i], prompt.Indent), prompt.Indent, i})
		}
		blocks = append(blocks, block)
		i = block.last
	}
	return blocks
}

// divide cuts the story into steps at its headings. The blocks that run are left out of the prose.
func (s *Scenario) divide(fences []fence) {
	steps, commands := []Step{{}}, s.commands
	for _, text := range s.source[:s.frontMatter()] {
		if match := titlePattern.FindStringSubmatch(text); match != nil {
			s.Title = match[1]
		}
	}
	for i := s.frontMatter(); i < len(s.source); i++ {
		step := &steps[len(steps)-1]
		if len(fences) > 0 && fences[0].first == i {
			f := fences[0]
			if !f.runs {
				step.Prose += strings.Join(s.source[f.first:f.last+1], "\n") + "\n"
			}
			for ; len(commands) > 0 && commands[0].first <= f.last; commands = commands[1:] {
				step.Commands = append(step.Commands, commands[0].text)
			}
			fences, i = fences[1:], f.last
		} else if title, height := s.headingAt(i); height > 0 {
			steps = append(steps, Step{Title: title})
			i += height - 1
		} else {
			step.Prose += s.source[i] + "\n"
		}
	}
	for i := range steps {
		steps[i].Prose = strings.TrimSpace(steps[i].Prose)
	}
	// A heading that opens the file is the story's title, and what follows it the introduction.
	if len(steps) > 1 && steps[0].Prose == "" && len(steps[0].Commands) == 0 {
		s.Title, steps = steps[1].Title, steps[1:]
		steps[0].Title = ""
	}
	s.Steps = steps
}

// headingAt returns the heading that starts at a line, and how many lines it takes.
func (s *Scenario) headingAt(i int) (title string, height int) {
	if match := headingPattern.FindStringSubmatch(console.PlainSpaces(s.source[i])); match != nil {
		return match[1], 1
	}
	title = strings.TrimSpace(s.source[i])
	startsParagraph := i == 0 || strings.TrimSpace(s.source[i-1]) == ""
	if title != "" && startsParagraph && i+1 < len(s.source) && underlinePattern.MatchString(s.source[i+1]) {
		return title, 2
	}
	return "", 0
}
