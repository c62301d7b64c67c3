package record

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"time"

	"raftarium/engine/trace"
)

// A chunk is cut at this size, or at twice its keyframe if that is more, so that keyframes stay a
// bounded share of the trace.
const chunkBytes = 400 << 10

// Recorder encodes events twice over: as a stream for a live reader, and as compressed chunks in
// which idle heartbeats are folded into runs.
type Recorder struct {
	now      func() time.Duration
	stream   []json.RawMessage
	sealed   [][]byte
	open     []*run
	latest   map[series]*run
	size     int // of the open chunk as streamed
	keyframe int // bytes
	inFlight []flying
}

// run is an event that happened count times, every so many microseconds.
type run struct {
	first, every, count int64
	body                []byte
}

// series names events that may fold together: one link's heartbeats, or one member's timer.
type series struct {
	from, to string
}

// flying is a message that the next keyframe may have to carry.
type flying struct {
	sent, lands int64
	body        []byte
}

// NewRecorder starts a trace with an empty keyframe.
func NewRecorder(now func() time.Duration) *Recorder {
	r := &Recorder{now: now}
	r.begin(nil)
	return r
}

// Record adds an event.
func (r *Recorder) Record(event trace.Event) {
	now, body := r.now().Microseconds(), encode(event)
	if message, ok := event.(trace.Message); ok {
		r.inFlight = append(r.inFlight, flying{now, now + message.Flight, body})
	}
	r.stream = append(r.stream, stamp(now, "", body))
	r.size += len(body)

	name, foldable := seriesOf(event)
	if foldable && r.latest[name].extend(now, body) {
		return
	}
	single := &run{first: now, count: 1, body: body}
	r.open = append(r.open, single)
	if foldable {
		r.latest[name] = single
	}
}

// Full reports whether it is time to Cut.
func (r *Recorder) Full() bool { return r.size > max(chunkBytes, 2*r.keyframe) }

// Cut seals the open chunk and begins the next with a keyframe of state.
func (r *Recorder) Cut(state []trace.Event) {
	r.sealed = append(r.sealed, r.pack())
	r.begin(state)
}

// Drain returns the events, and the chunks sealed, since the last call.
func (r *Recorder) Drain() (events []json.RawMessage, chunks [][]byte) {
	events, chunks = r.stream, r.sealed
	r.stream, r.sealed = nil, nil
	return events, chunks
}

func (r *Recorder) begin(state []trace.Event) {
	now := r.now().Microseconds()
	var parts [][]byte
	for _, event := range state {
		parts = append(parts, stamp(now, "", encode(event)))
	}
	var stillFlying []flying
	for _, message := range r.inFlight {
		if message.lands > now {
			stillFlying = append(stillFlying, message)
			parts = append(parts, stamp(message.sent, "", message.body))
		}
	}
	body := fmt.Appendf(nil, `"type":"keyframe","state":[%s]}`, bytes.Join(parts, []byte(",")))
	r.stream = append(r.stream, stamp(now, "", body))
	r.open, r.latest = []*run{{first: now, count: 1, body: body}}, map[series]*run{}
	r.size, r.keyframe, r.inFlight = 0, len(body), stillFlying
}

func (r *Recorder) pack() []byte {
	text := fmt.Appendf(nil, `{"format":%d,"events":[`, trace.Format)
	for i, item := range r.open {
		if i > 0 {
			text = append(text, ',')
		}
		repeat := ""
		if item.count > 1 {
			repeat = fmt.Sprintf(`"repeat":[%d,%d],`, item.count, item.every)
		}
		text = append(text, stamp(item.first, repeat, item.body)...)
	}
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	// Writing to memory cannot fail.
	_, _ = zip.Write(append(text, "]}"...))
	_ = zip.Close()
	return packed.Bytes()
}

// extend folds one more event into the run if it is the same event, one period on.
func (r *run) extend(now int64, body []byte) bool {
	if r == nil || now == r.first || !bytes.Equal(r.body, body) {
		return false
	}
	if r.count == 1 {
		r.every = now - r.first
	} else if now != r.first+r.count*r.every {
		return false
	}
	r.count++
	return true
}

func seriesOf(event trace.Event) (series, bool) {
	switch e := event.(type) {
	case trace.Timer:
		return series{from: e.Member}, true
	case trace.Message:
		return series{e.From, e.To}, e.Kind == "heartbeat"
	}
	return series{}, false
}

// Idle reports whether an event is part of the background of a quiet cluster.
func Idle(event trace.Event) bool {
	_, idle := seriesOf(event)
	return idle
}

// encode returns an event's JSON from its type onwards; stamp supplies the opening.
func encode(event trace.Event) []byte {
	fields, err := json.Marshal(event)
	if err != nil {
		panic(err)
	}
	name := reflect.TypeOf(event).Name()
	return fmt.Appendf(nil, `"type":"%s%s",%s`, strings.ToLower(name[:1]), name[1:], fields[1:])
}

func stamp(t int64, extra string, body []byte) []byte {
	return fmt.Appendf(nil, `{"t":%d,%s%s`, t, extra, body)
}
