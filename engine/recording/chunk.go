package recording

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"raftarium/engine/internal/record"
	"raftarium/engine/trace"
)

// compressedFormat is that of a recording whose chunks are compressed. Any other has trace.Format.
const compressedFormat = 2

// Chunk is a stretch of trace, which opens with a keyframe. It is a JSON object, or in a long recording
// a JSON string that holds that object, gzipped and in base64.
type Chunk []byte

// MarshalJSON writes it as it is.
func (c Chunk) MarshalJSON() ([]byte, error) { return c, nil }

// UnmarshalJSON keeps it as it is.
func (c *Chunk) UnmarshalJSON(text []byte) error {
	*c = bytes.Clone(text)
	return nil
}

// Decode returns the chunk's events, with repeats still folded, and the trace.Edition that wrote them.
func (c Chunk) Decode() (events []trace.Stamped, edition int, err error) {
	var content trace.Chunk
	object, err := c.Open()
	if err == nil {
		err = json.Unmarshal(object, &content)
	}
	if err != nil {
		return nil, 0, fmt.Errorf("its trace is damaged: %w", err)
	}
	if content.Format != trace.Format {
		return nil, 0, fmt.Errorf("a chunk of its trace is in format %d, and not %d", content.Format, trace.Format)
	}
	events = make([]trace.Stamped, len(content.Events))
	for i, raw := range content.Events {
		events[i], err = trace.Decode(raw)
		if err != nil {
			return nil, 0, fmt.Errorf("its trace is damaged: %w", err)
		}
	}
	return events, content.Edition, nil
}

// Open returns the chunk's JSON object.
func (c Chunk) Open() ([]byte, error) {
	if !bytes.HasPrefix(c, []byte(`"`)) {
		return c, nil
	}
	var zipped []byte
	if err := json.Unmarshal(c, &zipped); err != nil {
		return nil, err
	}
	reader, err := gzip.NewReader(bytes.NewReader(zipped))
	if err != nil {
		return nil, err
	}
	object, err := io.ReadAll(io.LimitReader(reader, maxTraceBytes+1))
	if len(object) > maxTraceBytes {
		return nil, fmt.Errorf("a chunk is over %d MiB", maxTraceBytes>>20)
	}
	return object, err
}

// collector takes each chunk as soon as it is cut, so that a long command's trace is not held twice.
type collector struct {
	*record.Recorder
	chunks []Chunk
	// size is the bytes of the chunks. When it first passes plainBytes, they are all compressed.
	size, plainBytes int
	// zip is nil until then.
	zip *gzip.Writer
}

// Cut implements engine.Recorder.
func (c *collector) Cut(at time.Duration, state []trace.Event) {
	c.Recorder.Cut(at, state)
	_, sealed := c.Drain()
	for _, chunk := range sealed {
		c.add(chunk)
	}
	if c.zip != nil || c.size <= c.plainBytes {
		return
	}
	c.zip, _ = gzip.NewWriterLevel(nil, gzip.BestSpeed) // the level is valid
	plain := c.chunks
	c.chunks, c.size = nil, 0
	for _, chunk := range plain {
		c.add(chunk)
	}
}

func (c *collector) add(chunk Chunk) {
	if c.zip != nil {
		var zipped bytes.Buffer
		c.zip.Reset(&zipped)
		// Writing to memory cannot fail.
		_, _ = c.zip.Write(chunk)
		_ = c.zip.Close()
		chunk, _ = json.Marshal(zipped.Bytes())
	}
	c.chunks = append(c.chunks, chunk)
	c.size += len(chunk)
}
