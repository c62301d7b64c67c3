package protocol

import (
	"fmt"

	"raftarium/engine"
)

// Extra is the state of a terminal beside the first.
type Extra struct {
	Terminal   int    `json:"terminal"`
	Busy       bool   `json:"busy"`
	Reading    bool   `json:"reading"`
	Secret     bool   `json:"secret,omitempty"`
	Unfinished string `json:"unfinished"`
	Queued     string `json:"queued"`
}

func extrasOf(run *engine.Run) (extras []Extra) {
	for number := 2; number <= engine.MaxTerminals; number++ {
		terminal, _ := run.ExtraTerminal(number) // the number is in range
		if state := terminal.State(); state != (engine.TerminalState{}) {
			extras = append(extras, Extra{number, state.Busy, state.Reading, state.Secret, state.Unfinished, state.Queued})
		}
	}
	return extras
}

func driveExtra(run *engine.Run, request Request, response *Response) error {
	terminal, err := run.ExtraTerminal(request.Terminal)
	if err != nil {
		return err
	}
	switch request.Op {
	case "type":
		terminal.Enter(request.typed())
	case "interrupt":
		terminal.Interrupt()
	case "endInput":
		terminal.EndInput()
	case "hangUp":
		terminal.Close()
	case "complete":
		response.Completions = terminal.Complete(request.Text)
	default:
		return fmt.Errorf("only the first terminal takes the request %q", request.Op)
	}
	return nil
}
