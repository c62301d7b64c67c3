// Package protocol is the conversation between the page and the engine. It has no JavaScript in it,
// so it is tested natively. The page's TypeScript types are generated from these.
package protocol

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"raftarium/engine"
	"raftarium/engine/scenario"
	"raftarium/scenarios"
)

// Request is one thing for the engine to do.
type Request struct {
	Op string `json:"op" enum:"new,type,submit,act,interrupt,endInput,advance,digest,save,parse,catalogue,complete"`
	// Text is a command, typed input, or for parse a file's content in base64.
	Text string `json:"text,omitempty"`
	// Name is the name of the file to parse.
	Name string `json:"name,omitempty"`
	// Until, in microseconds, and ToEvent say how far to advance.
	Until   int64 `json:"until,omitempty"`
	ToEvent bool  `json:"toEvent,omitempty"`
}

// Response gives the state of the run after a request, and the trace since the last one.
type Response struct {
	Error      string            `json:"error,omitempty"`
	Now        int64             `json:"now"`
	Busy       bool              `json:"busy"`
	Waiting    bool              `json:"waiting"`
	Unfinished string            `json:"unfinished"`
	Queued     string            `json:"queued"`
	Events     []json.RawMessage `json:"events,omitempty"`
	Chunks     [][]byte          `json:"chunks,omitempty"`
	Digest     string            `json:"digest,omitempty"`
	Scenario   string            `json:"scenario,omitempty"`
	Stories    []Story           `json:"stories,omitempty"`
	// Completions are the words that could finish the last one of a line.
	Completions []string `json:"completions,omitempty"`
}

// Story is a parsed scenario.
type Story struct {
	Name  string `json:"name"`
	Title string `json:"title"`
	// Path says where it is in the catalogue, or is the name of its file. Source is its text.
	Path   string      `json:"path"`
	Source string      `json:"source"`
	Steps  []StoryStep `json:"steps"`
}

// StoryStep is scenario.Step for the page.
type StoryStep struct {
	Title    string   `json:"title"`
	Prose    string   `json:"prose"`
	Commands []string `json:"commands,omitempty"`
}

// Host holds the run that requests act on.
type Host struct{ run *engine.Run }

// Handle answers a request. It never panics: in WebAssembly that would end the engine.
func (h *Host) Handle(encoded []byte) []byte {
	var response Response
	if err := h.serve(encoded, &response); err != nil {
		response.Error = err.Error()
	}
	if h.run != nil {
		state := h.run.Terminal().State()
		response.Now, response.Busy, response.Waiting, response.Unfinished = h.run.Now().Microseconds(), state.Busy, state.Waiting, state.Unfinished
		response.Queued = state.Queued
		response.Events, response.Chunks = h.run.Drain()
	}
	answer, _ := json.Marshal(response) // it holds only plain data
	return answer
}

func (h *Host) serve(encoded []byte, response *Response) (err error) {
	defer func() {
		if recovered := recover(); recovered != nil {
			err = fmt.Errorf("internal error: %v", recovered)
		}
	}()
	var request Request
	if err := json.Unmarshal(encoded, &request); err != nil {
		return fmt.Errorf("the request is not JSON: %w", err)
	}
	switch request.Op {
	case "new":
		if h.run != nil {
			h.run.Close()
		}
		h.run = engine.New(engine.Options{Trace: true})
		return nil
	case "catalogue":
		for _, entry := range scenarios.Catalogue() {
			err = errors.Join(err, response.addStory(entry))
		}
		return err
	case "parse":
		content, err := base64.StdEncoding.DecodeString(request.Text)
		if err != nil {
			return err
		}
		return response.addStory(scenarios.Entry{Name: request.Name, Path: request.Name, Content: content})
	}
	if h.run == nil {
		return fmt.Errorf("%q needs a run; send \"new\" first", request.Op)
	}
	return h.drive(request, response)
}

func (h *Host) drive(request Request, response *Response) error {
	switch terminal := h.run.Terminal(); request.Op {
	case "type":
		terminal.Type(request.Text)
	case "submit":
		terminal.Submit(request.Text)
	case "act":
		terminal.Act(request.Text)
	case "interrupt":
		terminal.Interrupt()
	case "endInput":
		terminal.EndInput()
	case "advance":
		terminal.Advance(time.Duration(request.Until)*time.Microsecond, request.ToEvent)
	case "save":
		response.Scenario = scenario.Format(terminal.Transcript())
		response.Digest = h.run.Digest()
	case "digest":
		response.Digest = h.run.Digest()
	default:
		return fmt.Errorf("no request is named %q", request.Op)
	}
	return nil
}

func (r *Response) addStory(entry scenarios.Entry) error {
	parsed, err := scenario.Parse(entry.Path, entry.Content)
	if err != nil {
		return err
	}
	story := Story{Name: entry.Name, Title: parsed.Title, Path: entry.Path, Source: string(entry.Content)}
	for _, step := range parsed.Steps {
		story.Steps = append(story.Steps, StoryStep(step))
	}
	r.Stories = append(r.Stories, story)
	return nil
}
