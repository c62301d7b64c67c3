package protocol

import (
	"errors"
	"strings"

	"raftarium/engine"
	"raftarium/engine/hunt"
)

// Find is the shortest scenario so far that breaks a check.
type Find struct {
	Check    string `json:"check"`
	Text     string `json:"text"`
	Scenario string `json:"scenario"`
	Commands int    `json:"commands"`
	// Breaking is the place of the command during which the check broke, from 0.
	Breaking int `json:"breaking"`
	// Done says that it can be made no shorter.
	Done bool `json:"done,omitempty"`
}

// Switch is a line of `sim bug list`.
type Switch struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
}

// hunt does one short run for each request, so that the page can draw progress and stop.
func (h *Host) hunt(request Request, response *Response) error {
	done := false
	switch {
	case request.Op == "hunt":
		hunter, err := hunt.New(request.Bugs...)
		if err != nil {
			return err
		}
		find := hunter.Try(request.Seed)
		h.shrinker = nil
		if find == nil {
			return nil
		}
		h.shrinker = hunt.Shrink(find)
	case h.shrinker == nil:
		return errors.New("there is no find to shrink")
	default:
		done = !h.shrinker.Step()
	}
	best := h.shrinker.Best()
	response.Find = &Find{
		Check:    best.Check,
		Text:     best.Text,
		Scenario: best.Transcript(),
		Commands: len(best.Commands),
		Done:     done,
	}
	for place, command := range best.Commands {
		if command.Start < best.At {
			response.Find.Breaking = place
		}
	}
	return nil
}

func listSwitches(response *Response) error {
	run := engine.New(engine.Options{})
	defer run.Close()
	listing, err := run.Execute("sim bug list")
	for line := range strings.Lines(listing.Output) {
		name, rest, _ := strings.Cut(line, " ")
		_, summary, _ := strings.Cut(rest, ": ")
		response.Switches = append(response.Switches, Switch{name, strings.TrimSpace(summary)})
	}
	return err
}
