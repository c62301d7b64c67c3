package record

import (
	"bytes"
	"encoding/json"
	"time"

	"raftarium/engine/trace"
)

// A chunk is cut at this size, or at twice its keyframe if that is more, so that keyframes stay a
// bounded share of the trace.
const chunkBytes = 400 << 10

// A buffer up to this size is kept for the next events.
const maxKeptBytes = 8 << 20

// Recorder writes events twice over: as a stream, and as chunks in which idle
// heartbeats are folded into runs.
type Recorder struct {
	stream      text  // each event follows a comma
	ends        []int // of each event in it
	drained     []json.RawMessage
	sealed      [][]byte
	open, spare text
	runs        []run
	latest      map[series]int // in runs
	size        int            // of the open chunk as streamed
	keyframe    int            // bytes
	sealedBytes int
	inFlight    []flying
	// opening is `,{"t":…,` for the time openedAt, which many events in a row share.
	opening  text
	openedAt time.Duration
}

// body is where an event lies in the open chunk, from its type onwards.
type body struct{ start, end int }

// run is an event that happened count times, every so many microseconds.
type run struct {
	body
	first, every, count int64
}

// series names events that may fold together: one link's heartbeats, or one member's timer.
type series struct {
	from, to string
}

// flying is a message that the next keyframe may have to carry.
type flying struct {
	body
	sent, lands int64
}

// NewRecorder starts a trace with an empty keyframe.
func NewRecorder() *Recorder {
	r := &Recorder{opening: text{}.stamp(0), latest: map[series]int{}}
	r.begin(0, nil)
	return r
}

func (t text) stamp(microseconds int64) text { return append(t.signed(`,{"t":`, microseconds), ',') }

// Record adds an event.
func (r *Recorder) Record(at time.Duration, event trace.Event, _ bool) {
	if at != r.openedAt {
		r.opening, r.openedAt = r.opening[:0].stamp(at.Microseconds()), at
	}
	from := len(r.stream)
	r.stream = append(r.stream, r.opening...).event(event)
	now, content := r.openedAt.Microseconds(), r.stream[from+len(r.opening):]
	r.size, r.ends = r.size+len(content), append(r.ends, len(r.stream))

	name, foldable := seriesOf(event)
	place, folded := body{}, false
	if foldable {
		place, folded = r.fold(name, now, content)
	}
	if !folded {
		r.open = append(r.open, r.stream[from:]...)
		if place = (body{len(r.open) - len(content), len(r.open)}); foldable {
			r.latest[name], r.runs = len(r.runs), append(r.runs, run{body: place, first: now, count: 1})
		}
	}
	if message, ok := event.(*trace.Message); ok {
		r.inFlight = append(r.inFlight, flying{place, now, now + message.Flight})
	}
}

// fold adds an event to its series' latest run if it is the same event, one period on.
func (r *Recorder) fold(name series, now int64, content []byte) (body, bool) {
	at, known := r.latest[name]
	if !known {
		return body{}, false
	}
	last := &r.runs[at]
	if now == last.first || last.count > 1 && now != last.first+last.count*last.every || !bytes.Equal(r.open[last.start:last.end], content) {
		return body{}, false
	}
	if last.count++; last.count == 2 {
		last.every = now - last.first
	}
	return last.body, true
}

// Full reports whether it is time to Cut.
func (r *Recorder) Full() bool { return r.size > max(chunkBytes, 2*r.keyframe) }

// Bytes is the size of all chunks so far.
func (r *Recorder) Bytes() int { return r.sealedBytes + len(r.open) }

// Cut seals the open chunk and begins the next with a keyframe of state.
func (r *Recorder) Cut(at time.Duration, state []trace.Event) {
	r.sealed, r.sealedBytes = append(r.sealed, r.pack()), r.Bytes()
	r.begin(at.Microseconds(), state)
}

// Drain returns the events, and the chunks sealed, since the last call. The events' memory is used
// again by the next Record or Cut.
func (r *Recorder) Drain() (events []json.RawMessage, chunks [][]byte) {
	events, chunks = r.drained[:0], r.sealed
	start := 0
	for _, end := range r.ends {
		events, start = append(events, json.RawMessage(r.stream[start+len(","):end:end])), end
	}
	if r.stream, r.ends, r.drained, r.sealed = r.stream[:0], r.ends[:0], events, nil; cap(r.stream) > maxKeptBytes {
		r.stream, r.ends, r.drained = nil, nil, nil
	}
	return events, chunks
}

func (r *Recorder) begin(now int64, state []trace.Event) {
	next := r.spare[:0].stamp(now)
	start := len(next)
	next = append(next, `"type":"keyframe","state":[`...)
	item := func(t int64) {
		if next[len(next)-1] == '[' {
			next = append(next, text{}.stamp(t)[1:]...)
		} else {
			next = next.stamp(t)
		}
	}
	for _, event := range state {
		item(now)
		next = next.event(event)
	}
	stillFlying := r.inFlight[:0]
	for _, message := range r.inFlight {
		if message.lands > now {
			item(message.sent)
			next = append(next, r.open[message.start:message.end]...)
			message.body = body{len(next) - (message.end - message.start), len(next)}
			stillFlying = append(stillFlying, message)
		}
	}
	next = append(next, "]}"...)
	r.stream = append(r.stream, next...)
	r.ends, r.open, r.spare, r.runs = append(r.ends, len(r.stream)), next, r.open, r.runs[:0]
	r.size, r.keyframe, r.inFlight = 0, len(next)-start, stillFlying
	clear(r.latest)
}

func (r *Recorder) pack() []byte {
	chunk, copied := make(text, 0, len(r.open)+chunkBytes/100).number(`{"format":`, trace.Format), 1
	chunk = append(chunk, `,"events":[`...)
	for _, item := range r.runs {
		if item.count > 1 {
			chunk = append(chunk, r.open[copied:item.start]...).signed(`"repeat":[`, item.count).signed(",", item.every)
			chunk, copied = append(chunk, "],"...), item.start
		}
	}
	return append(append(chunk, r.open[copied:]...), "]}"...)
}

func seriesOf(event trace.Event) (series, bool) {
	switch e := event.(type) {
	case *trace.Timer:
		return series{from: e.Member}, true
	case *trace.Message:
		return series{e.From, e.To}, e.Kind == "heartbeat"
	}
	return series{}, false
}

// Idle reports whether an event is part of the background of a quiet cluster.
func Idle(event trace.Event) bool {
	_, idle := seriesOf(event)
	return idle
}
