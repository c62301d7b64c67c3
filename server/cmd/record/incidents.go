package main

import (
	"encoding/json"
	"os"
	"path/filepath"

	"raftarium/engine/release"
	"raftarium/scenarios"
)

// incidents is what the gallery orders the incidents by. It is built into the gallery's own part of the page, so
// the first picture does not pay for it.
type incidents struct {
	Symptoms  []scenarios.Symptom `json:"symptoms"`
	Incidents []incident          `json:"incidents"`
	Histories []release.History   `json:"histories"`
}

type incident struct {
	Name    string `json:"name"`
	Symptom string `json:"symptom"`
	// Bug is empty if the incident belongs to no release.
	Bug string `json:"bug"`
}

func writeIncidents(folder string) error {
	index := incidents{Symptoms: scenarios.Symptoms(), Histories: release.Histories()}
	for _, entry := range scenarios.Catalogue() {
		if entry.IsIncident() {
			shown, _ := release.BugOf(entry.Name, string(entry.Content))
			index.Incidents = append(index.Incidents, incident{entry.Name, entry.Symptom(), shown.Name})
		}
	}
	text, _ := json.Marshal(index) // It holds only plain data.
	//nolint:gosec // It is a public file, where the build asked.
	return os.WriteFile(filepath.Join(folder, "incidents.json"), text, 0o644)
}
