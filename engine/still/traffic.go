package still

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"raftarium/engine/trace"
)

// Far more than a diagram has room for, so that a rule's catch still finds its message.
const mostHops = 4000

// clientLane starts the lane of a client. No member's name has a space.
const clientLane = "client "

// traffic is what was sent during a step.
type traffic struct {
	hops      []*hop
	forgotten int // hops, before those
	held      []*hop
	beats     []trace.Stamped
	lostBeats []trace.Stamped // some of those
	requests  map[uint64]trace.Request
}

// hop is a message, a client's request, or the answer to one.
type hop struct {
	way
	sent, lands int64
	label, tone string
	delivery    delivery
	caught      bool // by a rule
	message     trace.Message
	reply       uint64
}

type delivery int

const (
	delivered delivery = iota
	lost
	ignored // it arrived, to no effect
	held
)

func (t *traffic) add(h *hop) {
	t.hops = append(t.hops, h)
	if len(t.hops) == 2*mostHops {
		t.hops, t.forgotten = slices.Clone(t.hops[mostHops:]), t.forgotten+mostHops
	}
}

func (t *traffic) addMessage(at trace.Stamped, m trace.Message) {
	if m.Kind == "heartbeat" {
		t.beats = append(t.beats, at)
		if m.Lost {
			t.lostBeats = append(t.lostBeats, at)
		}
		return
	}
	h := &hop{way: way{m.From, m.To}, sent: at.T, lands: at.T + m.Flight, label: labelOf(m), tone: "accent", message: m}
	switch {
	case m.Refused:
		h.tone = "bad"
	case m.Kind == "commit" || m.Kind == "confirm":
		h.tone = "muted"
	case m.Answer:
		h.tone = "good"
	}
	if m.Lost {
		h.delivery = lost
	}
	t.add(h)
}

func (t *traffic) addCatch(now int64, e trace.Catch) {
	same := func(h *hop) bool {
		return h.way == way{e.From, e.To} && h.sent == e.Sent && h.message.Kind == e.Kind && h.message.Answer == e.Answer
	}
	var h *hop
	// Several can leave in one instant. A link keeps them in order, so the first that fits is the one.
	arriving := slices.IndexFunc(t.hops, func(h *hop) bool { return same(h) && h.lands == now && !h.caught && h.delivery == delivered })
	if arriving >= 0 && e.Action != "release" {
		h = t.hops[arriving]
	} else if at := slices.IndexFunc(t.held, same); at >= 0 {
		h = t.held[at]
		t.held = slices.Delete(t.held, at, at+1)
		// One from an earlier step belongs to this one too, now that its way ends.
		if !slices.Contains(t.hops, h) {
			at, _ = slices.BinarySearchFunc(t.hops, h.sent+1, func(other *hop, sent int64) int { return cmp.Compare(other.sent, sent) })
			t.hops = slices.Insert(t.hops, at, h)
		}
	} else {
		return
	}
	h.caught, h.lands = true, now
	switch e.Action {
	case "hold":
		h.delivery, t.held = held, append(t.held, h)
	case "drop":
		h.delivery = lost
	default:
		h.delivery = delivered
	}
}

func (t *traffic) addDrop(now int64, e trace.Drop) {
	for _, h := range slices.Backward(t.hops) {
		if h.way == (way{e.From, e.To}) && h.lands == now && h.delivery == delivered {
			h.delivery = ignored
			return
		}
	}
}

func (t *traffic) addRequest(now int64, e trace.Request) {
	if e.Kind != "wait" {
		t.requests[e.ID] = e
		t.add(&hop{way: way{clientLane + e.Client, e.Member}, sent: now, lands: now + e.Flight, label: cmp.Or(e.Text, e.Label), tone: "accent"})
	}
}

func (t *traffic) addReply(now int64, e trace.Reply) {
	request, known := t.requests[e.ID]
	if !known {
		return
	}
	if e.GaveUp {
		// An answer that was on its way is never heard.
		for _, h := range t.hops {
			if h.reply == e.ID {
				h.delivery = lost
			}
		}
		if e.Error == "" {
			return
		}
	}
	h := &hop{way: way{request.Member, clientLane + request.Client}, sent: now, lands: now + e.Flight, reply: e.ID}
	answer := cmp.Or(e.Error, e.Result, "ok")
	answer = strings.TrimPrefix(answer, "etcdserver: ")
	switch {
	case e.Unknown:
		h.label, h.tone = "? "+answer, "warn"
	case e.Error != "":
		h.label, h.tone = "✕ "+answer, "bad"
	default:
		h.label, h.tone = "✓ "+answer, "good"
	}
	t.add(h)
}

// countBetween counts the folded events after one time and up to another.
func countBetween(runs []trace.Stamped, from, until int64) (n int) {
	for _, run := range runs {
		upTo := func(time int64) int64 {
			if time < run.T {
				return 0
			}
			return min((time-run.T)/max(run.Repeat.Every, 1)+1, run.Repeat.Count)
		}
		n += int(upTo(until) - upTo(from))
	}
	return n
}

// labelOf uses the words of the page's diagram.
func labelOf(m trace.Message) string {
	question, answer := m.Kind, m.Kind
	switch m.Kind {
	case "append":
		question, answer = fmt.Sprint("entry ", m.Index), fmt.Sprint("has ", m.Index)
		if m.Count > 1 {
			question = fmt.Sprintf("entries %d–%d", m.Index-uint64(m.Count)+1, m.Index)
		}
	case "commit":
		question, answer = fmt.Sprint("commit ", m.Index), fmt.Sprint("has ", m.Index)
	case "snapshot":
		question, answer = fmt.Sprint("snapshot to ", m.Index), "installed"
	case "pre-vote":
		question, answer = "pre-vote?", "would"
	case "vote":
		question, answer = "vote?", "yes"
	case "read":
		question, answer = "read index?", fmt.Sprint("wait for ", m.Index)
	case "confirm":
		question, answer = "still leader?", "yes"
	case "transfer":
		question, answer = "take over", "yes"
	case "forward":
		question, answer = m.Why, "answer"
	}
	switch {
	case m.Refused:
		return "no"
	case m.Answer:
		return answer
	}
	return question
}
