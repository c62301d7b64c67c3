package scenarios_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"raftarium/engine/scenario"
	"raftarium/scenarios"
)

var (
	markPattern = regexp.MustCompile(`(?m)^<!-- ([a-z]+)(?:: (.*))? -->\n?`)

	panels = []string{
		"logs", "keys", "entry", "member", "database", "messages", "clients", "events", "watchers", "leases", "locks",
		"replicator",
	}
	details = []string{"progress", "revisions", "hashes", "legend", "timers", "no-terms"}
)

type markedStory struct {
	scenarios.Entry
	steps []markedStep
}

func (s markedStory) isLesson() bool {
	return strings.HasPrefix(s.Path, "lessons/") && !strings.HasPrefix(s.Name, "drill-")
}

// markedStep is a step with its marks taken out of its prose. The introduction has the story's title.
type markedStep struct {
	// place names the step in a test's message.
	place        string
	title, prose string
	marks        map[string]string
	commands     []string
}

func (s markedStep) has(mark string) bool {
	_, found := s.marks[mark]
	return found
}

func (s markedStep) subject() []string {
	if !s.has("subject") {
		return nil
	}
	return strings.Split(s.marks["subject"], ", ")
}

func markedStories(t *testing.T) (stories []markedStory) {
	t.Helper()
	for _, entry := range scenarios.Catalogue() {
		parsed, err := scenario.Parse(entry.Path, entry.Content)
		if err != nil {
			t.Fatal(err)
		}
		story := markedStory{Entry: entry}
		for number, step := range parsed.Steps {
			marks := map[string]string{}
			for _, match := range markPattern.FindAllStringSubmatch(step.Prose, -1) {
				marks[match[1]] = match[2]
			}
			story.steps = append(story.steps, markedStep{
				place: fmt.Sprintf("%s, step %d", entry.Name, number), title: step.Title,
				prose: markPattern.ReplaceAllString(step.Prose, ""), marks: marks, commands: step.Commands,
			})
		}
		story.steps[0].title = parsed.Title
		stories = append(stories, story)
	}
	return stories
}

func TestEachStepSaysWhatItIsAbout(t *testing.T) {
	for _, story := range markedStories(t) {
		for _, step := range story.steps {
			// A drill's hints and goals have no picture of their own.
			if step.has("hint") || step.has("goal") {
				continue
			}
			if step.marks["subject"] == "" || step.marks["caption"] == "" {
				t.Errorf("%s needs a subject and a caption", step.place)
			}
			for _, name := range strings.Fields(step.marks["show"]) {
				if !slices.Contains(panels, name) && !slices.Contains(details, name) {
					t.Errorf("%s shows %q, which is no panel or detail", step.place, name)
				}
			}
			if shown := panelsOf(step); len(shown) > 2 {
				t.Errorf("%s needs the panels %v, and there is room for two", step.place, shown)
			}
		}
	}
}

// panelsOf lists the panels that a step names, and those that its subject brings on.
func panelsOf(step markedStep) []string {
	wanted := strings.Fields(step.marks["show"])
	for _, item := range step.subject() {
		switch kind, _, _ := strings.Cut(item, " "); kind {
		case "entry", "entries":
			wanted = append(wanted, "logs")
		case "key":
			wanted = append(wanted, "keys")
		case "lock", "session":
			wanted = append(wanted, "locks")
		}
	}
	return slices.DeleteFunc(slices.Clone(panels), func(panel string) bool { return !slices.Contains(wanted, panel) })
}

func TestAnIncidentAndItsTwinPairTheirStepsAndTheCauseHasAPartner(t *testing.T) {
	pairs, causes := map[string][]string{}, map[string][]string{}
	stories := markedStories(t)
	for _, story := range stories {
		for _, step := range story.steps {
			if step.has("pair") {
				pairs[story.Name] = append(pairs[story.Name], step.marks["pair"])
			}
			if step.has("cause") {
				causes[story.Name] = append(causes[story.Name], step.marks["pair"])
			}
		}
	}
	for _, story := range stories {
		name, isTwin := strings.CutSuffix(story.Name, ".fixed")
		if !isTwin {
			continue
		}
		distinct := slices.Compact(slices.Sorted(slices.Values(pairs[name])))
		if !slices.Equal(pairs[name], pairs[story.Name]) || len(distinct) != len(pairs[name]) {
			t.Errorf("%s has the pairs %v, and its twin %v", name, pairs[name], pairs[story.Name])
		}
		if len(causes[name]) != 1 || causes[name][0] == "" {
			t.Errorf("%s needs one step that is its cause and has a pair; it has %q", name, causes[name])
		}
	}
}
