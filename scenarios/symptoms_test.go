package scenarios_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"raftarium/scenarios"
)

func TestEachIncidentStatesOneSymptomInItsIntroduction(t *testing.T) {
	var names []string
	for _, symptom := range scenarios.Symptoms() {
		names = append(names, symptom.Name)
	}
	for _, story := range markedStories(t) {
		marks := strings.Count(string(story.Content), "<!-- symptom:")
		switch {
		case !story.IsIncident() && marks > 0:
			t.Errorf("%s has a symptom, which only an incident states, and not its twin", story.Name)
		case story.IsIncident() && (marks != 1 || !story.steps[0].has("symptom") || !slices.Contains(names, story.Symptom())):
			t.Errorf("%s needs one <!-- symptom: NAME --> in its introduction, with a NAME of %v", story.Name, names)
		}
	}
}

func TestTheManualListsEverySymptom(t *testing.T) {
	manual, err := os.ReadFile("../docs/scenarios.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, symptom := range scenarios.Symptoms() {
		if row := "| `" + symptom.Name + "` | " + symptom.Title + " |"; !strings.Contains(string(manual), row) {
			t.Errorf("docs/scenarios.md lacks the row %s", row)
		}
	}
}
