// Package packed is the trace as it goes from the engine to the page: a twelfth the size of its JSON, and
// far quicker to write and to read. Nothing stores it, so it may change with any build.
package packed

import (
	"encoding/binary"
	"reflect"
	"slices"
	"time"

	"raftarium/engine/trace"
)

const (
	// A keyframe comes after this many bytes, or twice its own size if that is more.
	chunkBytes = 20 << 10
	// A buffer up to this size is kept for the next events.
	maxKeptBytes = 8 << 20
)

// Recorder is an engine.Recorder that writes one stream. A reader can begin at any keyframe in it.
type Recorder struct {
	writer
	stream   []byte
	size     int // since the last keyframe
	keyframe int // bytes
	weight   int
	inFlight []flying
}

// flying is a message that the next keyframe may have to carry.
type flying struct {
	sent    int64
	message trace.Message
}

// NewRecorder starts a trace with an empty keyframe.
func NewRecorder() *Recorder {
	r := &Recorder{writer: writer{types: map[reflect.Type]*eventType{}}}
	r.Cut(0, nil)
	return r
}

// Record adds an event.
func (r *Recorder) Record(at time.Duration, event trace.Event, idle bool) {
	now, before := at.Microseconds(), len(r.stream)
	r.stream = r.event(r.stream, now, event)
	r.size += len(r.stream) - before
	if !idle {
		r.weight += len(r.stream) - before
	}
	if message, ok := event.(*trace.Message); ok {
		if len(r.inFlight) == cap(r.inFlight) {
			r.forgetLanded(now)
			r.inFlight = slices.Grow(r.inFlight, len(r.inFlight)+1)
		}
		r.inFlight = append(r.inFlight, flying{now, *message})
	}
}

func (r *Recorder) forgetLanded(now int64) {
	r.inFlight = slices.DeleteFunc(r.inFlight, func(one flying) bool { return one.sent+one.message.Flight <= now })
}

// Full reports whether it is time to Cut.
func (r *Recorder) Full() bool { return r.size > max(chunkBytes, 2*r.keyframe) }

// Bytes is the size of the trace so far, without its idle events, which compress to almost nothing.
func (r *Recorder) Bytes() int { return r.weight }

// Cut adds a keyframe.
func (r *Recorder) Cut(at time.Duration, state []trace.Event) {
	now, before := at.Microseconds(), len(r.stream)
	r.reset()
	r.forgetLanded(now)
	out := binary.AppendUvarint(r.head(r.stream, 0, now), uint64(len(state)+len(r.inFlight)))
	for _, event := range state {
		out = r.event(out, now, event)
	}
	for i := range r.inFlight {
		out = r.event(out, r.inFlight[i].sent, &r.inFlight[i].message)
	}
	r.stream, r.size, r.keyframe = out, 0, len(out)-before
	r.weight += r.keyframe
}

// Drain returns the stream since the last call. Its memory is used again by the next Record or Cut.
func (r *Recorder) Drain() []byte {
	drained := r.stream
	r.stream = r.stream[:0]
	if cap(drained) > maxKeptBytes {
		r.stream = nil
	}
	return drained
}
