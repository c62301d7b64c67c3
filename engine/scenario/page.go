package scenario

import (
	"cmp"
	"html"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	// Code spans and comments are matched so that a tag inside them is passed over.
	tagPattern = regexp.MustCompile("(?is)``[^\n]*?``|`[^`\n]*`|<!--.*?-->|\\{/\\*.*?\\*/\\}|" +
		`<pre\b[^>]*>(?:\s*<code\b[^>]*>)?(.*?)(?:</code>\s*)?</pre>|` +
		`<(/?)raftarium-player((?:\s(?:"[^"]*"|'[^']*'|[^>"'])*)?/?)>`)
	elsewherePattern   = regexp.MustCompile(`(?i)\s(scenario|src)\s*=`)
	markupPattern      = regexp.MustCompile(`</?(?:span|code|b|i|em|strong|kbd|samp)\b[^<>]*>`)
	playerFencePattern = regexp.MustCompile("(?i)(?:```|~~~)[ \t]*(?:\\{[ \t]*\\.)?raftarium(?:[ \t{}]|$)")
)

// ParsePage reads a file that may be a page of documentation. Each <raftarium-player> with a code block
// in it, and each fence marked raftarium, is a scenario of its own. A file with neither is one scenario,
// as for Parse.
func ParsePage(name string, content []byte) ([]*Scenario, error) {
	page, err := open(name, content)
	if err != nil {
		return nil, err
	}
	if page.looksLikeReport() {
		if err := page.parseReport(); err != nil {
			return nil, err
		}
		if !page.report.runs() {
			return nil, &NoCommandsError{Name: name, Notes: page.NotesText()}
		}
		return []*Scenario{page}, nil
	}
	strict := *page
	parts, err := strict.parsePage()
	if err == nil {
		return parts, nil
	}
	if _, err := page.orReport(nil, err); err != nil {
		return nil, err
	}
	return []*Scenario{page}, nil
}

func (s *Scenario) parsePage() ([]*Scenario, error) {
	var fences []fence
	var unclosed error
	if s.isMarkdown() {
		fences, unclosed = s.findFences()
	} else if !slices.Contains([]string{".html", ".htm"}, strings.ToLower(path.Ext(s.name))) {
		return one(s, s.parseText())
	}
	players, err := s.findPlayers(fences)
	if len(players) == 0 && err == nil {
		err = s.parseFences(fences)
		// An unclosed block is reported only if the page has something to run.
		if slices.ContainsFunc(fences, func(f fence) bool { return f.runs }) {
			err = cmp.Or(unclosed, err)
		}
		return one(s, err)
	}
	switch {
	case unclosed != nil:
		return nil, unclosed
	case err != nil:
		return nil, err
	}
	return s.parsePlayers(players, fences)
}

// firstPlayer returns a page's first player. Parse uses it when there is nothing to run outside the players.
func (s *Scenario) firstPlayer(players []*player, fences []fence) (*Scenario, error) {
	parts, err := s.parsePlayers(players, fences)
	if err != nil {
		return nil, err
	}
	for _, other := range parts[1:] {
		parts[0].note(other.commands[0].first, "skipped this player: each is a scenario of its own, and only the first is read here")
	}
	return parts[0], nil
}

func one(s *Scenario, err error) ([]*Scenario, error) {
	s, err = s.finish(err)
	if err != nil {
		return nil, err
	}
	return []*Scenario{s}, nil
}

// player is the code in one <raftarium-player>, or in one fence marked raftarium.
type player struct {
	first int
	lines []line
	// inline has the places of the lines that are HTML, by their index in the source.
	inline map[int]span
	// elsewhere says that a scenario or src attribute names what it plays, so its own code does not run.
	elsewhere bool
}

func (s *Scenario) parsePlayers(players []*player, fences []fence) ([]*Scenario, error) {
	var scenarios []*Scenario
	for _, p := range players {
		if p.elsewhere {
			continue
		}
		part := *s
		part.inline = p.inline
		if err := part.parseLines(p.lines); err != nil {
			return nil, err
		}
		if len(part.commands) > 0 {
			part.fillCopied()
			scenarios = append(scenarios, &part)
		}
	}
	if len(scenarios) == 0 {
		return one(s, nil)
	}
	noteLegacyEncoding(scenarios...)
	played := map[int]bool{}
	for _, p := range players {
		for _, l := range p.lines {
			played[l.index] = !p.elsewhere
		}
	}
	for _, f := range fences {
		if len(f.lines) > 0 && !played[f.lines[0].index] {
			scenarios[0].noteSkipped(f, "in a page with players, only their own blocks run")
		}
	}
	return scenarios, nil
}

func (s *Scenario) findPlayers(fences []fence) ([]*player, error) {
	// Tags are looked for in a copy without the front matter and the fences.
	prose := []byte(s.content)
	blank := func(first, last int) {
		for at := s.spans[first].start; at < s.spans[last].end; at++ {
			prose[at] = '\n'
		}
	}
	if height := s.frontMatter(); height > 0 {
		blank(0, height-1)
	}
	for _, f := range fences {
		blank(f.first, f.last)
	}
	var players []*player
	var current *player
	takeFences := func(until int, visible bool) {
		for ; len(fences) > 0 && s.spans[fences[0].first].start < until; fences = fences[1:] {
			switch f := fences[0]; {
			case !visible:
			case current != nil:
				current.lines = append(current.lines, f.lines...)
			case playerFencePattern.MatchString(s.source[f.first]):
				players = append(players, &player{first: f.first, lines: f.lines})
			}
		}
	}
	for _, match := range tagPattern.FindAllSubmatchIndex(prose, -1) {
		takeFences(match[0], true)
		takeFences(match[1], false)
		isBlock, isTag := match[2] >= 0, match[4] >= 0
		switch {
		case isBlock && current != nil:
			s.readInline(current, span{match[2], match[3]})
		case !isTag:
		case match[5] > match[4]:
			current = nil
		case current != nil:
			return nil, s.errorAt(current.first, "this <raftarium-player> is not closed before the next one")
		default:
			attributes := s.content[match[6]:match[7]]
			current = &player{first: s.lineAt(match[0]), inline: map[int]span{}, elsewhere: elsewherePattern.MatchString(attributes)}
			players = append(players, current)
			if strings.HasSuffix(attributes, "/") {
				current = nil
			}
		}
	}
	takeFences(len(prose), true)
	if current != nil {
		return nil, s.errorAt(current.first, "this <raftarium-player> is never closed with </raftarium-player>")
	}
	return players, nil
}

// readInline takes the text of a <pre>, whose first and last lines may share theirs with tags.
func (s *Scenario) readInline(p *player, block span) {
	for index := s.lineAt(block.start); index < len(s.spans) && s.spans[index].start < block.end; index++ {
		place := span{max(s.spans[index].start, block.start), min(s.spans[index].end, block.end)}
		text := html.UnescapeString(markupPattern.ReplaceAllString(s.content[place.start:place.end], ""))
		p.lines = append(p.lines, line{text: text, index: index})
		p.inline[index] = place
	}
}

func (s *Scenario) lineAt(offset int) int {
	index, _ := slices.BinarySearchFunc(s.spans, offset, func(place span, offset int) int { return place.end - offset })
	return index
}
