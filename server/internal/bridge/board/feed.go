package board

import (
	"encoding/json"
	"errors"
	"slices"
	"time"

	"raftarium/engine/trace"
	"raftarium/server/wire"
)

const (
	// A feed may fall this far behind, besides its keyframe.
	maxBacklogBytes = 8 << 20
	// A keyframe follows this many bytes of events, or twice the last keyframe if that is more.
	chunkBytes = 400 << 10
)

// ErrBehind ends a feed whose reader does not keep up.
var ErrBehind = errors.New("the page fell too far behind the cluster")

// Feed is one page's trace. Its clock starts when it opens.
type Feed struct {
	// Ready receives when there may be something to Take.
	Ready chan struct{}

	board *Board
	began time.Time
	// The board's mutex guards the rest.
	queue                        []json.RawMessage
	backlog, chunk, lastKeyframe int // bytes
	behind, targetsSent          bool
}

// Open starts a feed with all that is known. Close it when done.
func (b *Board) Open() *Feed {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	f := &Feed{Ready: make(chan struct{}, 1), board: b, began: time.Now()}
	// The page takes history from ordinary events alone, so the first keyframe is empty.
	f.queue = []json.RawMessage{keyframe(0, nil)}
	for _, body := range b.state() {
		f.queue = append(f.queue, body.At(0))
	}
	if b.feeds == nil {
		b.feeds = map[*Feed]bool{}
	}
	b.feeds[f] = true
	f.wake()
	return f
}

// Close stops the feed.
func (f *Feed) Close() {
	f.board.mutex.Lock()
	defer f.board.mutex.Unlock()
	delete(f.board.feeds, f)
}

// Add puts events in this feed alone, and wakes its reader even if there are none.
func (f *Feed) Add(events ...trace.Event) {
	for _, event := range events {
		body := trace.Encode(event)
		f.board.mutex.Lock()
		f.push(body)
		f.board.mutex.Unlock()
	}
	f.wake()
}

// Take returns what is new. The only error is ErrBehind.
func (f *Feed) Take() (wire.Batch, error) {
	f.board.mutex.Lock()
	defer f.board.mutex.Unlock()
	if f.behind {
		return wire.Batch{}, ErrBehind
	}
	batch := wire.Batch{Now: f.now(), Events: f.queue}
	if f.chunk > max(chunkBytes, 2*f.lastKeyframe) {
		frame := keyframe(batch.Now, f.board.state())
		batch.Events, f.chunk, f.lastKeyframe = append(batch.Events, frame), 0, len(frame)
	}
	if !f.targetsSent {
		batch.Targets = slices.Clone(f.board.targets)
	}
	f.queue, f.backlog, f.targetsSent = nil, 0, true
	return batch, nil
}

func (b *Board) broadcast(body trace.Encoded) {
	for feed := range b.feeds {
		feed.push(body)
	}
}

func (f *Feed) push(body trace.Encoded) {
	f.backlog, f.chunk = f.backlog+len(body), f.chunk+len(body)
	f.behind = f.backlog > maxBacklogBytes+f.lastKeyframe
	if f.behind {
		f.queue = nil
	} else {
		f.queue = append(f.queue, body.At(f.now()))
	}
	f.wake()
}

func (f *Feed) wake() {
	select {
	case f.Ready <- struct{}{}:
	default:
	}
}

func (f *Feed) now() int64 { return time.Since(f.began).Microseconds() }

func keyframe(t int64, state []trace.Encoded) json.RawMessage {
	parts := make([]json.RawMessage, len(state))
	for i, body := range state {
		parts[i] = body.At(t)
	}
	return trace.EncodeKeyframe(parts).At(t)
}
