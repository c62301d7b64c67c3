package protocol

import (
	"raftarium/engine"
	"raftarium/engine/quiz"
)

// Input is what the page gave a run at a time, in whole microseconds. A step is a story's commands.
type Input struct {
	T        int64    `json:"t"`
	Op       string   `json:"op" enum:"type,submit,act,interrupt,endInput,hangUp,step,program"`
	Terminal int      `json:"terminal,omitempty"`
	Text     string   `json:"text,omitempty"`
	Lines    string   `json:"lines,omitempty"`
	Hidden   []int    `json:"hidden,omitempty"`
	Commands []string `json:"commands,omitempty"`
	Copied   []string `json:"copied,omitempty"`
	Script   bool     `json:"script,omitempty"`
}

func askQuestions(request Request, response *Response) (err error) {
	response.Questions, err = quiz.Ask(func(run *engine.Run) error { return replay(run, request.Inputs, request.Until) })
	return err
}

func makeExercise(request Request, response *Response) error {
	seed, err := quiz.ParseSeed(request.Text)
	if err != nil {
		return err
	}
	response.Exercise, err = quiz.NewExercise(seed)
	return err
}

// replay does what the page's Run.replay does, without a round trip for each stretch of time.
func replay(run *engine.Run, inputs []Input, until int64) error {
	for _, input := range inputs {
		advanceTo(run, input.T)
		requests := []Request{{Op: input.Op, Text: input.Text, Terminal: input.Terminal, Hidden: input.Hidden}}
		if input.Op == "program" {
			requests[0].Text = input.Lines
		}
		if input.Op == "step" {
			requests = nil
			for _, command := range input.Commands {
				requests = append(requests, Request{Op: "submit", Text: command, Script: input.Script})
			}
			for i := range min(len(requests), len(input.Copied)) {
				requests[i].Copied = input.Copied[i]
			}
		}
		for _, request := range requests {
			if err := drive(run, request, &Response{}); err != nil {
				return err
			}
		}
		run.Terminal().Advance(run.Now(), false)
	}
	advanceTo(run, until)
	return nil
}

// advanceTo stops short if a command waits for input, or the run can go no further.
func advanceTo(run *engine.Run, microseconds int64) {
	for run.Now() < duration(microseconds) && !run.Terminal().State().Waiting && run.Err() == nil {
		run.Terminal().Advance(duration(microseconds), false)
	}
}
