// Command record writes the catalogue's recordings into a folder, for the site's build to pick up.
package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"raftarium/engine/recording"
	"raftarium/scenarios"
)

// The page opens on the last series with the founding bug, so that the report's steps work as typed.
// It shows the sleep as idle time, so that heartbeats pass before any engine loads.
const playground = "sim cluster etcd --version 3.6.17\nsleep 60\n"

var mark = regexp.MustCompile(`(?m)^<!-- .* -->$`)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: record DIR")
	}
	if err := recordAll(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func recordAll(folder string) error {
	var index []recording.Story
	for _, entry := range scenarios.Catalogue() {
		story, err := record(folder, entry)
		if err != nil {
			return err
		}
		index = append(index, outline(story))
	}
	_, err := record(folder, scenarios.Entry{Name: "playground", Path: "playground", Content: []byte(playground)})
	return errors.Join(err, writeIncidents(folder), write(filepath.Join(folder, "catalogue.gz"), index))
}

// outline keeps what the gallery needs of a story: its introduction without the marks, its headings, and the commands
// that build or break its clusters, from which its card's picture is drawn. Every visit downloads the catalogue, and
// the other commands would add 3.7 KB gzip.
func outline(story recording.Story) recording.Story {
	story.Source = ""
	for i := range story.Steps {
		step := &story.Steps[i]
		step.Prose = strings.TrimSpace(mark.ReplaceAllString(step.Prose, ""))
		if i > 0 {
			step.Prose = ""
		}
		step.Commands = slices.DeleteFunc(step.Commands, func(command string) bool {
			return !strings.Contains(command, "sim ") && !strings.Contains(command, "consul leave")
		})
	}
	return story
}

// record puts the first chunk in a file of its own, which is all that a first picture needs.
func record(folder string, entry scenarios.Entry) (recording.Story, error) {
	r, err := recording.Record(entry.Path, entry.Content)
	if err != nil {
		return recording.Story{}, err
	}
	rest, base := r.Chunks[1:], filepath.Join(folder, entry.Name)
	r.Chunks = r.Chunks[:1]
	return r.Story, errors.Join(write(base+".first.gz", r), write(base+".rest.gz", rest))
}

// write compresses, because not every file host does.
func write(name string, value any) error {
	var packed bytes.Buffer
	zip, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression) // the level is valid
	if err := errors.Join(json.NewEncoder(zip).Encode(value), zip.Close()); err != nil {
		return err
	}
	return os.WriteFile(name, packed.Bytes(), 0o644) //nolint:gosec // It is a public file, where the build asked.
}
