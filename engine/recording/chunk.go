package recording

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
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
	return io.ReadAll(reader)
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
