package scenarios_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// These many words fit beside the picture in a small window, and under it on a phone.
const (
	mostWordsInAStep        = 62
	mostWordsRoundAQuestion = 45
)

var (
	glossaryEntryPattern = regexp.MustCompile(`(?m)^## (.*)\n+(?:<!-- forms: (.*) -->)?`)
	boldPattern          = regexp.MustCompile(`\*\*(.+?)\*\*`)
	linkTargetPattern    = regexp.MustCompile(`\]\(\S+?\)`)
	optionsPattern       = regexp.MustCompile(`(?m)(^- \[[ x]\] .*\n)+`)
)

// term is an entry of the glossary, with a pattern that finds any of its forms as a whole word.
type term struct {
	name    string
	pattern *regexp.Regexp
}

func parseGlossary(markdown string) (terms []term) {
	for _, match := range glossaryEntryPattern.FindAllStringSubmatch(markdown, -1) {
		forms := []string{match[1]}
		if match[2] != "" {
			forms = append(forms, strings.Split(match[2], ", ")...)
		}
		terms = append(terms, term{match[1], regexp.MustCompile(`(?i)\b(` + strings.Join(forms, "|") + `)\b`)})
	}
	return terms
}

// lessonSteps are the steps of the whole course, in order.
func lessonSteps(t *testing.T) (steps []markedStep) {
	t.Helper()
	for _, story := range markedStories(t) {
		if story.isLesson() {
			steps = append(steps, story.steps...)
		}
	}
	return steps
}

// misusedTerms reads steps in order. A step defines a term by having its first use in the prose in bold.
// The step's title and caption may then use it too.
func misusedTerms(glossary []term, steps []markedStep) (problems []string) {
	untaught := slices.Clone(glossary)
	for _, step := range steps {
		prose := strings.Join(strings.Fields(linkTargetPattern.ReplaceAllString(step.prose, "]")), " ")
		for _, bold := range boldPattern.FindAllStringSubmatchIndex(prose, -1) {
			word := prose[bold[2]:bold[3]]
			at := slices.IndexFunc(untaught, func(t term) bool { return t.pattern.FindString(word) == word })
			if at < 0 {
				problems = append(problems, fmt.Sprintf("%s: %q is in bold, and is no new term", step.place, word))
				continue
			}
			if untaught[at].pattern.MatchString(prose[:bold[0]]) {
				problems = append(problems, fmt.Sprintf("%s: %q is used before it is in bold", step.place, word))
			}
			untaught = slices.Delete(untaught, at, at+1)
		}
		for _, term := range untaught {
			if word := term.pattern.FindString(step.title + "\n" + prose + "\n" + step.marks["caption"]); word != "" {
				problems = append(problems, fmt.Sprintf("%s: %q has not been taught", step.place, word))
			}
		}
	}
	return problems
}

func TestNoLessonUsesATermBeforeItIsTaught(t *testing.T) {
	markdown, err := os.ReadFile("glossary.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, problem := range misusedTerms(parseGlossary(string(markdown)), lessonSteps(t)) {
		t.Error(problem)
	}
}

func TestATermIsCaughtWhereverItComesTooEarly(t *testing.T) {
	glossary := parseGlossary("## step down\n<!-- forms: steps down -->\n\nTo stop leading.\n")
	definition := markedStep{title: "Step down", prose: "It **steps\ndown**."}
	for want, steps := range map[string][]markedStep{
		``:                                   {definition, {prose: "They step down."}},
		`: "Steps down" has not been taught`: {{title: "Steps down"}, definition},
		`: "step down" has not been taught`:  {{prose: "They step\ndown."}, definition},
		`: "steps down" has not been taught`: {{marks: map[string]string{"caption": "It steps down."}}, definition},
		`: "step down" is used before it is in bold`:    {{prose: "It steps down. To **step down** is to stop."}},
		`: "steps down" is in bold, and is no new term`: {definition, definition},
	} {
		if got := strings.Join(misusedTerms(glossary, steps), "\n"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestEachStepOfALessonIsShort(t *testing.T) {
	for _, step := range lessonSteps(t) {
		parts, limit := optionsPattern.Split(step.prose, -1), mostWordsInAStep
		if len(parts) > 1 {
			limit = mostWordsRoundAQuestion
		}
		for _, part := range parts {
			if words := len(strings.Fields(part)); words > limit {
				t.Errorf("%s has %d words in a row, and %d fit", step.place, words, limit)
			}
		}
	}
}
