// Package still draws one moment of a recording as an SVG that needs nothing else to be shown.
// It reads only the trace. docs/exporting.md describes the pictures.
package still

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"raftarium/engine/recording"
)

const mostFindings = 3

var (
	views = map[string]struct {
		title string
		draw  func(*canvas, *scene)
	}{
		"logs":     {"Raft logs", drawLogs},
		"topology": {"Topology", drawTopology},
		"messages": {"Messages", drawMessages},
	}
	setUpPattern    = regexp.MustCompile(`^sim (cluster|seed|bug) `)
	clustersPattern = regexp.MustCompile(`(?m)^\s*<!--\s*clusters:(.*?)-->`)
)

// Options choose a picture.
type Options struct {
	// View is logs, topology or messages.
	View string
	// Step is the one whose end is drawn, and 0 the introduction. Without Step, Time is drawn, in
	// microseconds. With neither, the last step is.
	Step *int
	Time *int64
}

// Check says what is wrong with the options for a story, without the cost of running it.
func (o Options) Check(story recording.Story) error {
	if _, known := views[o.View]; !known {
		return fmt.Errorf("no view is named %q; there are logs, topology and messages", o.View)
	}
	if last := len(stepsOf(story)) - 1; o.Step != nil && (*o.Step < 0 || *o.Step > last) {
		return fmt.Errorf("%s has no step %d; its steps are 0 (the introduction) to %d", story.Path, *o.Step, last)
	}
	if o.Time != nil && *o.Time < 0 {
		return fmt.Errorf("the time %d is before the run begins", *o.Time)
	}
	return nil
}

// Draw returns the picture. The same recording and options give the same bytes.
func Draw(r *recording.Recording, o Options) ([]byte, error) {
	if err := o.Check(r.Story); err != nil {
		return nil, err
	}
	s, place, err := sceneFor(r, o)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.Story.Path, err)
	}
	view, title := views[o.View], strings.ReplaceAll(r.Story.Title, "`", "")
	c := &canvas{y: 32}
	c.text(margin, c.y, font{size: 17, bold: true}, title, inner-110)
	c.text(width-margin, c.y, font{size: 12, mono: true, colour: "muted", anchor: "end"}, clock(s.now), 110)
	c.text(margin, c.y+20, font{size: 12.5, colour: "muted"}, view.title+place, inner)
	c.y += 34
	drawFindings(c, s)
	switch {
	case len(s.datacenters()) == 0:
		c.note("There is no cluster yet.")
	case len(s.clusters) == 0 && o.View == "logs":
		c.note("There is no server yet, and a client agent has no log.")
	default:
		view.draw(c, s)
	}
	if mark := r.Story.RealMark(); mark != "" {
		c.note(mark)
	}
	return c.document(fmt.Sprintf("%s: %s%s, at %s", title, view.title, place, clock(s.now))), nil
}

// sceneFor also words the place in the story, for the heading.
func sceneFor(r *recording.Recording, o Options) (*scene, string, error) {
	s := newScene()
	if o.Step == nil && o.Time != nil {
		s.now = min(*o.Time, r.End)
		return s, "", s.fold(r.Chunks, extent{until: s.now, commands: -1})
	}
	steps := stepsOf(r.Story)
	number := len(steps) - 1
	if o.Step != nil {
		number = *o.Step
	}
	reach := extent{until: r.End}
	for _, step := range steps[:number+1] {
		reach.earlier, reach.commands = reach.commands, reach.commands+len(step.Commands)
		if match := clustersPattern.FindStringSubmatch(step.Prose); match != nil {
			s.chosen = strings.Fields(strings.ReplaceAll(match[1], ",", " "))
		}
	}
	place := " · Introduction"
	if number > 0 {
		place = fmt.Sprintf(" · Step %d of %d: %s", number, len(steps)-1, steps[number].Title)
	}
	s.stepwise = true
	return s, place, s.fold(r.Chunks, reach)
}

// stepsOf counts as the page does: in a file with no headings, each command after the set-up is a step.
func stepsOf(story recording.Story) []recording.StoryStep {
	steps := slices.Clone(story.Steps)
	for i := range steps {
		steps[i].Title = strings.ReplaceAll(steps[i].Title, "`", "")
	}
	if len(steps) != 1 {
		return steps
	}
	commands := steps[0].Commands
	first := slices.IndexFunc(commands, func(command string) bool { return !setUpPattern.MatchString(command) })
	if first < 0 {
		return steps
	}
	steps[0].Commands = commands[:first]
	for _, command := range commands[first:] {
		title, _, _ := strings.Cut(command, "\n")
		steps = append(steps, recording.StoryStep{Title: title, Commands: []string{command}})
	}
	return steps
}

func drawFindings(c *canvas, s *scene) {
	var sentences []string
	colour := "good"
	for _, finding := range s.findings {
		if !finding.Repaired {
			sentences, colour = append(sentences, fmt.Sprintf("✕ The %s check is broken: %s", finding.Check, finding.Text)), "bad"
		}
	}
	for _, finding := range s.findings {
		if finding.Repaired {
			sentences = append(sentences, fmt.Sprintf("✓ The %s check broke, and has been repaired: %s", finding.Check, finding.Text))
		}
	}
	if more := len(sentences) - mostFindings; more > 0 {
		sentences = append(sentences[:mostFindings], "And "+count(more, "more finding")+".")
	}
	style := font{size: 12.5, colour: colour}
	var lines []string
	for _, sentence := range sentences {
		lines = append(lines, style.wrap(sentence, inner-24)...)
		c.describe(sentence)
	}
	if len(lines) == 0 {
		return
	}
	height := float64(len(lines))*18 + 14
	c.rect(margin, c.y, inner, height, 7, paint{fill: colour + "-soft"})
	for i, line := range lines {
		c.text(margin+12, c.y+20+float64(i)*18, style, line, inner)
	}
	c.y += height + 10
}
