package scenarios

import (
	"regexp"
	"strings"
)

// Symptom is what the user of a cluster sees of an incident, whatever its cause.
type Symptom struct {
	// Name is what an incident's symptom mark says.
	Name string `json:"name"`
	// Title says it in the user's words.
	Title string `json:"title"`
}

// Symptoms lists them in the gallery's order.
func Symptoms() []Symptom {
	return []Symptom{
		{"disagreement", "Members disagree"},
		{"missing-data", "Data that I wrote is missing"},
		{"no-leader", "The cluster has no leader"},
		{"missed-event", "My watch missed an event"},
		{"old-event", "My watch got events from the past"},
		{"lost-lock", "A lock or a lease did not hold"},
		{"failing-member", "A member crashes or never catches up"},
	}
}

var mark = regexp.MustCompile(`(?m)^<!-- ([a-z]+): (.*) -->$`)

// IsIncident reports whether the story is an incident, and not a lesson or an incident's twin.
func (e Entry) IsIncident() bool {
	return strings.HasPrefix(e.Path, "incidents/") && !strings.HasSuffix(e.Name, ".fixed")
}

// Symptom returns the name in the story's symptom mark, or nothing.
func (e Entry) Symptom() string {
	return e.mark("symptom")
}

func (e Entry) mark(name string) string {
	for _, match := range mark.FindAllSubmatch(e.Content, -1) {
		if string(match[1]) == name {
			return string(match[2])
		}
	}
	return ""
}
