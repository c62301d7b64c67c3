package scenarios_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"raftarium/engine/release"
	"raftarium/scenarios"
)

var finalRelease = regexp.MustCompile(`^(\d+\.\d+)\.(\d+)$`)

// edges lists the releases on both sides of every change in the known bugs, and the usual one of each series. So
// an incident meets its first and last release in each series, and every set of other bugs that comes with it.
func edges() (versions []string) {
	for _, history := range release.Histories() {
		versions = append(versions, history.Defaults...)
		for _, span := range history.Spans {
			if strings.Count(span.From, ".") == 1 {
				span.From += ".0"
			}
			versions = append(versions, span.From)
			if parts := finalRelease.FindStringSubmatch(span.From); parts != nil && parts[2] != "0" {
				patch, _ := strconv.Atoi(parts[2])
				versions = append(versions, fmt.Sprintf("%s.%d", parts[1], patch-1))
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(versions)))
}

func TestEachIncidentBreaksItsCheckOnTheReleasesThatHaveItsBug(t *testing.T) {
	for _, entry := range scenarios.Catalogue() {
		shown, found := release.BugOf(entry.Name, string(entry.Content))
		if !found {
			continue
		}
		t.Run(entry.Name, func(t *testing.T) {
			t.Parallel()
			check := regexp.MustCompile(`^broken: [a-z-]+: `).FindString(play(t, entry.Path, entry.Content, 1))
			played := 0
			for _, version := range edges() {
				known, err := release.Parse(version)
				if err != nil {
					t.Fatal(err)
				}
				if !slices.ContainsFunc(known.Bugs, func(b release.Bug) bool { return b.Name == shown.Name }) {
					continue
				}
				played++
				moved, err := release.Move(entry.Name, string(entry.Content), version)
				if err != nil {
					t.Error(err)
					continue
				}
				introduction, _, _ := strings.Cut(moved.Source, "\n## ")
				if !strings.Contains(introduction, " --version "+version) || strings.Contains(introduction, "sim bug on") {
					t.Errorf("on %s, the bug does not come from the release alone:\n%s", version, introduction)
				}
				if verdict := play(t, moved.Path, []byte(moved.Source), 1); check == "" || !strings.Contains(verdict, check) {
					t.Errorf("on %s the checks say %q, and not %q", version, verdict, check)
				}
			}
			if played == 0 {
				t.Errorf("no modelled release has %s", shown.Name)
			}
		})
	}
}

func TestAnIncidentThatSwitchesABugOnSaysWhichItShows(t *testing.T) {
	for _, entry := range scenarios.Catalogue() {
		source := string(entry.Content)
		_, found := release.BugOf(entry.Name, source)
		needsOne := strings.Contains(source, "<!-- bug:") || entry.IsIncident() && strings.Contains(source, "sim bug on")
		if needsOne && !found {
			t.Errorf("%s needs the name of a switch, or a mark <!-- bug: SWITCH -->", entry.Name)
		}
		if found && !entry.IsIncident() {
			t.Errorf("%s has a bug mark, which only an incident has, and not its twin", entry.Name)
		}
	}
}
