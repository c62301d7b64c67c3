// Package recording plays a scenario once and keeps all that a player needs to show it with no
// engine. docs/architecture.md describes the format.
package recording

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"path"
	"strings"

	"raftarium/engine"
	"raftarium/engine/scenario"
	"raftarium/engine/trace"
)

// A recording is held in memory, here and in a player.
const (
	maxPackedBytes = 16 << 20
	// The page opens 256 MiB, which leaves room for the story.
	maxTraceBytes = 192 << 20
)

// Recording is a story and the whole trace of its run.
type Recording struct {
	Format int   `json:"format"`
	Story  Story `json:"story"`
	// End is the time of its last instant, in microseconds, and Digest the run's there.
	End        int64      `json:"end"`
	Digest     string     `json:"digest"`
	Mismatches []Mismatch `json:"mismatches,omitempty"`
	// Chunks are the trace. The first ends where the story's introduction does.
	Chunks []Chunk `json:"chunks"`
}

// Chunk is a stretch of trace in JSON, which opens with a keyframe.
type Chunk []byte

// MarshalJSON writes it as it is.
func (c Chunk) MarshalJSON() ([]byte, error) { return c, nil }

// Story is a parsed scenario.
type Story struct {
	// Name is its file's name without ".md".
	Name  string `json:"name"`
	Title string `json:"title"`
	// Path is its place in the catalogue, or the name of its file. Source is its text.
	Path   string      `json:"path"`
	Source string      `json:"source"`
	Steps  []StoryStep `json:"steps"`
}

// StoryStep is a scenario.Step.
type StoryStep struct {
	Title    string   `json:"title"`
	Prose    string   `json:"prose"`
	Commands []string `json:"commands,omitempty"`
}

// Mismatch is a scenario.Mismatch.
type Mismatch struct {
	Step int    `json:"step"`
	Line int    `json:"line"`
	Diff string `json:"diff"`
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
	story := Story{Name: strings.TrimSuffix(path.Base(file), ".md"), Title: parsed.Title, Path: file, Source: parsed.Source()}
	for _, step := range parsed.Steps {
		story.Steps = append(story.Steps, StoryStep(step))
	}
	return parsed, story, nil
}

// Record plays a file. Output that is not as the file expects is noted, and is no error.
func Record(file string, content []byte) (*Recording, error) {
	parsed, story, err := parse(file, content)
	if err != nil {
		return nil, err
	}
	t := taker{run: engine.New(engine.Options{Trace: true})}
	defer t.run.Close()
	for number, step := range story.Steps {
		for _, command := range step.Commands {
			if err := t.play(command); err != nil {
				return nil, fmt.Errorf("%s: %w", file, err)
			}
		}
		if number == 0 || number == len(story.Steps)-1 {
			t.run.Cut()
		}
	}
	if err := t.drain(); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	r := &Recording{Format: trace.Format, Story: story, End: t.run.Now().Microseconds(), Digest: t.run.Digest(), Chunks: t.chunks}
	for _, mismatch := range parsed.Mismatches(t.exchanges) {
		r.Mismatches = append(r.Mismatches, Mismatch(mismatch))
	}
	return r, nil
}

// JSON is the recording as a file.
func (r *Recording) JSON() []byte {
	text, _ := json.Marshal(r) // its chunks are the engine's own JSON
	return append(text, '\n')
}

type taker struct {
	run              *engine.Run
	exchanges        []engine.Exchange
	chunks           []Chunk
	packed, unpacked int
}

func (t *taker) play(command string) error {
	exchange, err := t.run.Execute(command)
	if t.exchanges = append(t.exchanges, exchange); err != nil {
		return err
	}
	return t.drain()
}

func (t *taker) drain() error {
	_, sealed := t.run.Drain()
	for _, chunk := range sealed {
		if t.packed += len(chunk); t.packed > maxPackedBytes {
			return fmt.Errorf("its trace is over the limit of %d MiB, compressed", maxPackedBytes>>20)
		}
		zip, err := gzip.NewReader(bytes.NewReader(chunk))
		if err != nil {
			return err
		}
		text, err := io.ReadAll(zip)
		if err != nil {
			return err
		}
		if t.unpacked += len(text); t.unpacked > maxTraceBytes {
			return fmt.Errorf("its trace is over the limit of %d MiB", maxTraceBytes>>20)
		}
		t.chunks = append(t.chunks, text)
	}
	return nil
}
