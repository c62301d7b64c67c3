// Package protocol is the conversation between the page and the engine. It has no JavaScript in it,
// so it is tested natively. The page's TypeScript types are generated from these.
package protocol

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"time"

	"raftarium/engine"
	"raftarium/engine/hunt"
	"raftarium/engine/quiz"
	"raftarium/engine/recording"
	"raftarium/engine/release"
	"raftarium/engine/scenario"
	"raftarium/engine/still"
	"raftarium/wasm/internal/packed"
)

// Request is one thing for the engine to do.
type Request struct {
	Op string `json:"op" enum:"new,close,type,submit,act,interrupt,endInput,hangUp,program,savePrograms,advance,cut,digest,save,complete,compare,judge,parse,move,record,still,switches,hunt,shrink,quiz,exercise"`
	// Run is the page's name for a run. Several can be open at once.
	Run int `json:"run,omitempty"`
	// Terminal is the number of the terminal that is typed in, completed for or hung up, if not the first.
	Terminal int `json:"terminal,omitempty"`
	// Untraced makes a new run that is not to be drawn.
	Untraced bool `json:"untraced,omitempty"`
	// Text is a command or typed input. For parse it is a file's content in base64, and for compare,
	// judge, move, record and still a file's text. For exercise it is the seed. For program it is the lines of
	// real programs' inputs, which have StandIns if they were saved.
	Text string `json:"text,omitempty"`
	// ID, Hidden and StandIns go with typed input, as in engine.Typed.
	ID       int   `json:"id,omitempty"`
	Hidden   []int `json:"hidden,omitempty"`
	StandIns bool  `json:"standIns,omitempty"`
	// Instead marks a submitted command as one that only puts a cluster on show. It is the command that a run with
	// no cluster would begin with. See Response.Displaced.
	Instead string `json:"instead,omitempty"`
	// Script marks a submitted command as a script's, which does not run once the script has exited.
	Script bool `json:"script,omitempty"`
	// Copied is the output that a submitted command's file shows, from which IDs are learnt.
	Copied string `json:"copied,omitempty"`
	// Name is the name of that file, and Step the one to judge or to draw.
	Name string `json:"name,omitempty"`
	Step int    `json:"step,omitempty"`
	// Version is the release that an incident, which Name names, is to be moved onto.
	Version string `json:"version,omitempty"`
	// Bugs are the switches on in a hunt, and Seed the one to try.
	Bugs []string `json:"bugs,omitempty"`
	Seed uint64   `json:"seed,omitempty"`
	// View is what a still shows.
	View string `json:"view,omitempty"`
	// Until, in microseconds, and ToEvent say how far to advance. A still is drawn at Until, or
	// without it at the end of Step.
	Until   int64 `json:"until,omitempty"`
	ToEvent bool  `json:"toEvent,omitempty"`
	// Inputs make the run that a quiz asks about, at the time Until.
	Inputs []Input `json:"inputs,omitempty"`
}

func (r Request) typed() engine.Typed {
	return engine.Typed{Text: r.Text, ID: r.ID, Hidden: r.Hidden, HasStandIns: r.StandIns}
}

// Response gives the state of the run after a request.
type Response struct {
	Error string `json:"error,omitempty"`
	// Limit says why the clock cannot be advanced any more.
	Limit      string `json:"limit,omitempty"`
	Now        int64  `json:"now"`
	Busy       bool   `json:"busy"`
	Waiting    bool   `json:"waiting"`
	Unfinished string `json:"unfinished"`
	Queued     string `json:"queued"`
	// Reading says that the first terminal's command wants a line, even if the clock is not Waiting for it.
	Reading bool `json:"reading,omitempty"`
	// Secret says that the line is a password.
	Secret bool `json:"secret,omitempty"`
	// Typing says how to store typed input without its passwords, once there has been some.
	Typing *engine.Typing `json:"typing,omitempty"`
	// Displaced says, once, that the run would have made a cluster of its own had it begun with Request.Instead.
	Displaced bool `json:"displaced,omitempty"`
	// Extras are the other terminals that are doing anything.
	Extras     []Extra              `json:"extras,omitempty"`
	Digest     string               `json:"digest,omitempty"`
	Scenario   string               `json:"scenario,omitempty"`
	Stories    []recording.Story    `json:"stories,omitempty"`
	Mismatches []recording.Mismatch `json:"mismatches,omitempty"`
	// Lines are the inputs of real programs, without their secrets.
	Lines string `json:"lines,omitempty"`
	// EndedAfter is how many commands ran, if a script has exited before its last.
	EndedAfter int `json:"endedAfter,omitempty"`
	// Outcome says what has come of a bug report so far.
	Outcome *scenario.ReportOutcome `json:"outcome,omitempty"`
	// Judgement says whether a goal is met, and if not, why.
	Judgement *recording.Judgement `json:"judgement,omitempty"`
	// Recording is a file's whole run in JSON, and Still a picture of it in SVG.
	Recording string   `json:"recording,omitempty"`
	Still     string   `json:"still,omitempty"`
	Find      *Find    `json:"find,omitempty"`
	Switches  []Switch `json:"switches,omitempty"`
	// Completions are the words that could finish the last one of a line.
	Completions []string `json:"completions,omitempty"`
	// Questions are a quiz's, the most interesting first.
	Questions []quiz.Question `json:"questions,omitempty"`
	Exercise  *quiz.Exercise  `json:"exercise,omitempty"`
}

// Host holds the runs that requests act on.
type Host struct {
	runs     map[int]*engine.Run
	traces   map[int]*packed.Recorder
	shrinker *hunt.Shrinker
	// bare holds, by a run's number, the same run without the cluster that was put on show in it.
	bare map[int]*engine.Run
	// file is the last that a run was held against. A page asks about the same one after each of its steps.
	file parsedFile
}

type parsedFile struct {
	name, text string
	scenario   *scenario.Scenario
}

// maxTraceBytes bounds the page's memory, which grows with the trace.
const maxTraceBytes = 150 << 20

// Handle answers a request, and returns the run's packed trace since the last one, which holds until
// the next call. It never panics: in WebAssembly that would end the engine.
func (h *Host) Handle(encoded []byte) (answer, trace []byte) {
	var request Request
	var response Response
	if err := json.Unmarshal(encoded, &request); err != nil {
		response.Error = "the request is not JSON: " + err.Error()
	} else if err := h.serve(request, &response); err != nil {
		response.Error = err.Error()
	}
	if run := h.runs[request.Run]; run != nil {
		state := run.Terminal().State()
		response.Now, response.Busy, response.Waiting, response.Unfinished = run.Now().Microseconds(), state.Busy, state.Waiting, state.Unfinished
		response.Queued, response.Reading = state.Queued, state.Reading
		response.Secret = state.Secret
		response.Extras = extrasOf(run)
		if typing := run.Typing(); typing.Latest > 0 {
			response.Typing = &typing
		}
	}
	if recorder := h.traces[request.Run]; recorder != nil {
		trace = recorder.Drain()
	}
	answer, _ = json.Marshal(response) // it holds only plain data
	return answer, trace
}

func (h *Host) serve(request Request, response *Response) (err error) {
	defer func() {
		if recovered := recover(); recovered != nil {
			err = fmt.Errorf("internal error: %v", recovered)
		}
	}()
	switch request.Op {
	case "new":
		h.open(request.Run, !request.Untraced)
		return nil
	case "close":
		h.close(request.Run)
		return nil
	case "hunt", "shrink":
		return h.hunt(request, response)
	case "quiz":
		return askQuestions(request, response)
	case "exercise":
		return makeExercise(request, response)
	case "switches":
		return listSwitches(response)
	case "record", "still":
		return export(request, response)
	case "move":
		moved, err := release.Move(request.Name, request.Text, request.Version)
		if err != nil {
			return err
		}
		return response.addStory(moved.Path, []byte(moved.Source))
	case "parse":
		content, err := base64.StdEncoding.DecodeString(request.Text)
		if err != nil {
			return err
		}
		return response.addStory(request.Name, content)
	}
	if h.runs[request.Run] == nil {
		return fmt.Errorf("%q needs a run; send \"new\" first", request.Op)
	}
	if request.Op == "compare" || request.Op == "judge" {
		return h.holdAgainst(request, response)
	}
	if err := drive(h.runs[request.Run], request, response); err != nil {
		return err
	}
	return h.driveBare(request, response)
}

func (h *Host) open(id int, traced bool) {
	h.close(id)
	if h.runs == nil {
		h.runs, h.traces = map[int]*engine.Run{}, map[int]*packed.Recorder{}
		h.bare = map[int]*engine.Run{}
	}
	options := engine.Options{TraceLimit: maxTraceBytes}
	if traced {
		h.traces[id] = packed.NewRecorder()
		options.Recorder = h.traces[id]
	}
	h.runs[id] = engine.New(options)
}

func (h *Host) close(id int) {
	h.closeBare(id)
	if run := h.runs[id]; run != nil {
		run.Close()
		delete(h.runs, id)
		delete(h.traces, id)
	}
}

func drive(run *engine.Run, request Request, response *Response) error {
	if request.Terminal != 0 {
		return driveExtra(run, request, response)
	}
	switch terminal := run.Terminal(); request.Op {
	case "type":
		terminal.Enter(request.typed())
	case "submit":
		if request.Script {
			terminal.SubmitScripted(request.Text)
		} else {
			terminal.Submit(request.Text)
		}
		terminal.AddCopiedOutput(request.Copied)
	case "act":
		terminal.Act(request.Text)
	case "interrupt":
		terminal.Interrupt()
	case "endInput":
		terminal.EndInput()
	case "program":
		return run.FollowPrograms(request.Text, request.StandIns)
	case "savePrograms":
		response.Lines, response.Digest = run.SavedPrograms(), run.Digest()
	case "advance":
		until := duration(request.Until)
		if err := run.Err(); err != nil && until > run.Now() {
			response.Limit = err.Error()
		}
		terminal.Advance(until, request.ToEvent)
		if err := run.Err(); errors.Is(err, engine.ErrEngineFault) {
			return err
		}
		// The page stores the digest with a run as its tab closes, when it cannot wait for another answer.
		response.Digest = run.Digest()
	case "complete":
		response.Completions = terminal.Complete(request.Text)
	case "cut":
		run.Cut()
	case "save":
		response.Scenario = scenario.Format(terminal.Transcript())
		response.Digest = run.Digest()
	case "digest":
		response.Digest = run.Digest()
	default:
		return fmt.Errorf("no request is named %q", request.Op)
	}
	return nil
}

func duration(microseconds int64) time.Duration {
	return time.Duration(min(microseconds, math.MaxInt64/1000)) * time.Microsecond
}

// holdAgainst sets a run against what a file expects.
func (h *Host) holdAgainst(request Request, response *Response) error {
	if h.file.scenario == nil || h.file.name != request.Name || h.file.text != request.Text {
		parsed, err := scenario.Parse(request.Name, []byte(request.Text))
		if err != nil {
			return err
		}
		h.file = parsedFile{request.Name, request.Text, parsed}
	}
	run, parsed := h.runs[request.Run], h.file.scenario
	if request.Op == "judge" {
		response.Judgement = new(recording.Judgement(parsed.Judge(run, request.Step)))
		return nil
	}
	result := parsed.Compare(run.Terminal().Commands())
	response.Mismatches, response.EndedAfter = recording.MismatchesOf(result), result.EndedAfter()
	response.Outcome = result.Outcome()
	return nil
}

// export plays a file on a run of its own.
func export(request Request, response *Response) error {
	recorded, err := recording.Record(request.Name, []byte(request.Text))
	if err != nil {
		return err
	}
	response.Mismatches = recorded.Mismatches
	if request.Op == "record" {
		response.Recording = string(recorded.JSON())
		return nil
	}
	options := still.Options{View: request.View, Step: &request.Step}
	if request.Until != 0 {
		options.Step, options.Time = nil, &request.Until
	}
	picture, err := still.Draw(recorded, options)
	response.Still = string(picture)
	return err
}

func (r *Response) addStory(file string, content []byte) error {
	story, err := recording.Describe(file, content)
	if err == nil {
		r.Stories = append(r.Stories, story)
	}
	return err
}
