package protocol

import (
	"cmp"
	"time"

	"raftarium/engine"
)

// The playground opens with a cluster, so its first command can never shape one. To learn whether it would have,
// the same input goes to a bare run, which has no cluster, until that begins to make one.

// driveBare follows a request that the run itself has carried out.
func (h *Host) driveBare(request Request, response *Response) error {
	if request.Instead != "" && h.bare[request.Run] == nil {
		h.bare[request.Run] = engine.New(engine.Options{})
	}
	bare := h.bare[request.Run]
	if bare == nil {
		return nil
	}
	switch request.Op {
	case "type", "submit", "act", "interrupt", "endInput", "hangUp":
		request.Text = cmp.Or(request.Instead, request.Text)
		if err := drive(bare, request, &Response{}); err != nil {
			return err
		}
	case "advance", "save":
		catchUp(bare, h.runs[request.Run].Now())
	}
	if isBegun, isOwn := bare.FirstCluster(); isBegun {
		response.Displaced = isOwn
		h.closeBare(request.Run)
	}
	return nil
}

func catchUp(bare *engine.Run, until time.Duration) {
	terminal := bare.Terminal()
	for {
		terminal.Advance(until, false)
		if isBegun, _ := bare.FirstCluster(); isBegun || bare.Now() >= until || terminal.State().Waiting || bare.Err() != nil {
			return
		}
	}
}

func (h *Host) closeBare(id int) {
	if bare := h.bare[id]; bare != nil {
		bare.Close()
		delete(h.bare, id)
	}
}
