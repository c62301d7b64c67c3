package record

import (
	"encoding/json"
	"slices"
	"time"

	"raftarium/engine/trace"
)

// A chunk is cut at this size, or at twice its keyframe if that is more, so that keyframes stay a
// bounded share of the trace.
const chunkBytes = 400 << 10

// Recorder writes events in JSON twice over: as a stream, and as chunks in which idle heartbeats are
// folded into runs.
type Recorder struct {
	stream []json.RawMessage
	sealed [][]byte
	// open is the chunk that is being written. Its runs are folded into it when it is sealed.
	open []json.RawMessage
	runs []*run
	// latest is the newest run of each series.
	latest   map[series]*run
	inFlight []flight
	// unfoldedBytes is the size of the open chunk's events as they were streamed, without its keyframe.
	unfoldedBytes int
	keyframeBytes int
	totalBytes    int
}

// run is one event that has happened at even intervals.
type run struct {
	event trace.Encoded
	first int64
	trace.Repeat
	// position is the run's place in the open chunk.
	position int
}

// series names events that may fold together: one link's heartbeats, or one member's timer.
type series struct {
	from, to string
}

// flight is a message that the next keyframe may have to carry.
type flight struct {
	message json.RawMessage
	lands   int64
}

// NewRecorder starts a trace with an empty keyframe.
func NewRecorder() *Recorder {
	r := &Recorder{latest: map[series]*run{}}
	r.begin(0, nil)
	return r
}

// Record adds an event.
func (r *Recorder) Record(at time.Duration, event trace.Event, _ bool) {
	now, encoded := at.Microseconds(), trace.Encode(event)
	object := encoded.At(now)
	r.stream = append(r.stream, object)
	r.unfoldedBytes += len(encoded)
	if message, ok := event.(*trace.Message); ok {
		r.inFlight = append(r.inFlight, flight{object, now + message.Flight})
	}
	if name, foldable := seriesOf(event); foldable {
		if last := r.latest[name]; last != nil && last.extend(now, encoded) {
			return
		}
		started := &run{event: encoded, first: now, Repeat: trace.Repeat{Count: 1}, position: len(r.open)}
		r.latest[name] = started
		r.runs = append(r.runs, started)
	}
	r.open = append(r.open, object)
	r.totalBytes += len(object)
}

// extend counts an event if it is the run's own, one period on, and reports whether it was.
func (r *run) extend(now int64, event trace.Encoded) bool {
	if event != r.event || now == r.first {
		return false
	}
	if r.Count == 1 {
		r.Every = now - r.first
	}
	if now != r.first+r.Count*r.Every {
		return false
	}
	r.Count++
	return true
}

// Full reports whether it is time to Cut.
func (r *Recorder) Full() bool { return r.unfoldedBytes > max(chunkBytes, 2*r.keyframeBytes) }

// Bytes is the size of the events in all chunks so far.
func (r *Recorder) Bytes() int { return r.totalBytes }

// Cut seals the open chunk and begins the next with a keyframe of state.
func (r *Recorder) Cut(at time.Duration, state []trace.Event) {
	for _, run := range r.runs {
		r.open[run.position] = run.event.Repeated(run.first, run.Repeat)
	}
	r.sealed = append(r.sealed, trace.EncodeChunk(r.open))
	r.begin(at.Microseconds(), state)
}

// Drain returns the events, and the chunks sealed, since the last call.
func (r *Recorder) Drain() (events []json.RawMessage, chunks [][]byte) {
	events, chunks = r.stream, r.sealed
	r.stream, r.sealed = nil, nil
	return events, chunks
}

func (r *Recorder) begin(now int64, state []trace.Event) {
	var parts []json.RawMessage
	for _, event := range state {
		parts = append(parts, trace.Encode(event).At(now))
	}
	r.inFlight = slices.DeleteFunc(r.inFlight, func(f flight) bool { return f.lands <= now })
	for _, f := range r.inFlight {
		parts = append(parts, f.message)
	}
	keyframe := trace.EncodeKeyframe(parts).At(now)
	r.stream = append(r.stream, keyframe)
	r.open = append(r.open[:0], keyframe)
	r.runs = nil
	clear(r.latest)
	r.unfoldedBytes, r.keyframeBytes = 0, len(keyframe)
	r.totalBytes += len(keyframe)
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
	_, folds := seriesOf(event)
	_, reviews := event.(trace.Review)
	return folds || reviews
}
