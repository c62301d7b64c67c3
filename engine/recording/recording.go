// Package recording plays a scenario once and keeps all that a player needs to show it with no
// engine. docs/architecture.md describes the format.
package recording

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"

	"raftarium/engine"
	"raftarium/engine/internal/record"
	"raftarium/engine/scenario"
	"raftarium/engine/trace"
)

const (
	// A recording is held in memory, here and in a player. The page opens 256 MiB, which leaves room for the story.
	maxChunkBytes = 192 << 20
	// This much of an ordinary trace fits in that once it is compressed.
	maxTraceBytes = 1 << 30
)

// Recording is a story and the whole trace of its run.
type Recording struct {
	Format int   `json:"format"`
	Story  Story `json:"story"`
	// End is the time of its last instant, in microseconds, and Digest the run's there.
	End        int64      `json:"end"`
	Digest     string     `json:"digest"`
	Mismatches []Mismatch `json:"mismatches,omitempty"`
	// Outcome says what came of a bug report.
	Outcome *scenario.ReportOutcome `json:"outcome,omitempty"`
	// Goals says how each goal of a drill stands when the introduction has ended.
	Goals []Judgement `json:"goals,omitempty"`
	// Chunks are the trace. The first ends where the story's introduction does.
	Chunks []Chunk `json:"chunks"`
}

// Story is a parsed scenario.
type Story struct {
	// Name is its file's name without ".md".
	Name  string `json:"name"`
	Title string `json:"title"`
	// Path is its place in the catalogue, or the name of its file. Source is its text.
	Path   string      `json:"path"`
	Source string      `json:"source"`
	Steps  []StoryStep `json:"steps"`
	// Script says that it ends at `exit`.
	Script bool   `json:"script,omitempty"`
	Notes  []Note `json:"notes,omitempty"`
	// Report says that it was read as a bug report.
	Report bool `json:"report,omitempty"`
}

// RealMark is the sentence that marks a story as holding real data, or is empty if it has none.
func (s Story) RealMark() string {
	if strings.Contains(s.Source, scenario.RealMark) {
		return scenario.RealMark
	}
	return ""
}

// Note is a scenario.Note.
type Note struct {
	Line int    `json:"line"`
	Text string `json:"text"`
}

// StoryStep is a scenario.Step.
type StoryStep struct {
	Title    string   `json:"title"`
	Prose    string   `json:"prose"`
	Commands []string `json:"commands,omitempty"`
	Copied   []string `json:"copied,omitempty"`
}

// Mismatch is a scenario.Mismatch.
type Mismatch struct {
	Step int `json:"step"`
	// Command is absent from the first release's recordings.
	Command *int   `json:"command,omitempty"`
	Line    int    `json:"line"`
	Diff    string `json:"diff"`
	Cause   string `json:"cause,omitempty"`
}

// Judgement is a scenario.Judgement.
type Judgement struct {
	Step     int    `json:"step"`
	Met      bool   `json:"met"`
	Command  string `json:"command,omitempty"`
	Expected string `json:"expected,omitempty"`
	Printed  string `json:"printed,omitempty"`
}

// judgeStart judges a drill before any repair. It has a run of its own, since goals may change the cluster.
func judgeStart(drill *scenario.Scenario) (judgements []Judgement) {
	goals := drill.Goals()
	if len(goals) == 0 {
		return nil
	}
	run := engine.New(engine.Options{})
	defer run.Close()
	drill.Judge(run, 0) // This plays the introduction, whose mismatches the recording already has.
	for _, step := range goals {
		judgements = append(judgements, Judgement(drill.Judge(run, step)))
	}
	return judgements
}

// MismatchesOf lists what fails a scenario.
func MismatchesOf(result *scenario.Result) (list []Mismatch) {
	for _, found := range result.Mismatches() {
		list = append(
			list,
			Mismatch{Step: found.Step, Command: &found.Command, Line: found.Line, Diff: found.Diff, Cause: found.Cause},
		)
	}
	return list
}

// Describe parses a file without running it.
func Describe(file string, content []byte) (Story, error) {
	_, story, err := parse(file, content)
	return story, err
}

func parse(file string, content []byte) (*scenario.Scenario, Story, error) {
	parsed, err := scenario.Parse(file, content)
	if err != nil {
		return nil, Story{}, err
	}
	story := Story{
		Name:   strings.TrimSuffix(path.Base(file), ".md"),
		Title:  parsed.Title,
		Path:   file,
		Source: parsed.Source(),
	}
	story.Script, story.Report = parsed.IsScript(), parsed.IsReport()
	for _, note := range parsed.Notes {
		story.Notes = append(story.Notes, Note(note))
	}
	for _, step := range parsed.Steps {
		story.Steps = append(story.Steps, StoryStep(step))
	}
	return parsed, story, nil
}

// Record plays a file. Output that is not as the file expects is noted, and is no error.
func Record(file string, content []byte) (*Recording, error) {
	return recordWithin(file, content, maxChunkBytes)
}

// recordWithin compresses the chunks if they would take more than so many bytes.
func recordWithin(file string, content []byte, size int) (*Recording, error) {
	parsed, story, err := parse(file, content)
	if err != nil {
		return nil, err
	}
	collected := &collector{Recorder: record.NewRecorder(), plainBytes: size}
	run := engine.New(engine.Options{Recorder: collected, TraceLimit: maxTraceBytes})
	defer run.Close()
	r := &Recording{Format: trace.Format, Story: story}
	var exchanges []engine.Exchange
	exited := false
	for number, step := range story.Steps {
		for i, command := range step.Commands {
			if exited {
				// A player waits for every command that the story lists.
				r.Story.Steps[number].Commands = step.Commands[:i]
				break
			}
			copied := ""
			if i < len(step.Copied) {
				copied = step.Copied[i]
			}
			exchange, err := run.ExecuteCopied(command, copied)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", file, err)
			}
			exchanges = append(exchanges, exchange)
			exited = exchange.Exited && story.Script
		}
		if number == 0 || number == len(story.Steps)-1 {
			run.Cut()
		}
	}
	if collected.size > size {
		return nil, fmt.Errorf(
			"%s: its trace is over the limit of %d MiB for a recording, even when compressed",
			file,
			size>>20,
		)
	}
	if collected.zip != nil {
		r.Format = compressedFormat
	}
	r.Chunks = collected.chunks
	r.End, r.Digest = run.Now().Microseconds(), run.Digest()
	result := parsed.Compare(exchanges)
	r.Mismatches, r.Outcome = MismatchesOf(result), result.Outcome()
	r.Goals = judgeStart(parsed)
	return r, nil
}

// Read takes a recording's JSON. The chunks are not looked into until they are used.
func Read(content []byte) (*Recording, error) {
	var head struct{ Format int }
	if err := json.Unmarshal(content, &head); err != nil {
		return nil, fmt.Errorf("it is not a Raftarium recording: %w", err)
	}
	if head.Format > compressedFormat {
		return nil, fmt.Errorf("it is a recording in format %d, from a newer release of Raftarium; upgrade to open it",
			head.Format)
	}
	r := &Recording{}
	if err := json.Unmarshal(content, r); err != nil {
		return nil, fmt.Errorf("it is not a Raftarium recording: %w", err)
	}
	if r.Format < trace.Format || len(r.Story.Steps) == 0 {
		return nil, errors.New("it is not a Raftarium recording: it has no format or no story")
	}
	return r, nil
}

// JSON is the recording as a file.
func (r *Recording) JSON() []byte {
	text, _ := json.Marshal(r) // its chunks are the engine's own JSON
	return append(text, '\n')
}
