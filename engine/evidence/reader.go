package evidence

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// MaxLine is the length in bytes of the longest line that is understood.
	MaxLine = 256 << 10
	// MaxText is the most bytes that an Event keeps of its line.
	MaxText = 600
	// Past its first freeUnpacked bytes, gzip may expand maxExpansion times. A log of one repeated line stays under
	// that.
	freeUnpacked = 64 << 20
	maxExpansion = 500
	// headBytes is how much of an input shows how its lines end. The first lines of etcd's are long.
	headBytes = 16 << 10
	// maxNotUnderstood is how many numbers of such lines an Input lists.
	maxNotUnderstood = 5
)

// Options say how to read.
type Options struct {
	// Values keeps each event's line as it is, with any value, password or token in it.
	Values bool `json:"values,omitempty"`
}

// Reader gathers the facts of any number of inputs, in any order. It is not safe for concurrent use.
type Reader struct {
	options  Options
	inputs   []*Input
	problems []Problem
	segments []*segment
	// overflow has one segment for each product, which takes the lines that come after maxSegments.
	overflow map[string]*segment
	// identities counts those that all the segments know.
	identities int
	facts      factStore
	gaps       gapStore
	names      map[string]string
	report     *Report
}

// NewReader returns a Reader that has read nothing.
func NewReader(options Options) *Reader {
	return &Reader{options: options, overflow: map[string]*segment{}, names: map[string]string{}}
}

// Read reads one input to its end. Whatever is wrong with it, even an error of content's, becomes a Problem.
// The name need not be a member's. It should be a path if there is one, so that rotated files are known for siblings.
func (r *Reader) Read(name string, content io.Reader) {
	in := newInputReader(r, name)
	counted := &countingReader{from: content}
	err := in.decode(counted)
	in.finish()
	in.Bytes = counted.bytes
	foreign, isForeign := errors.AsType[foreignError](err)
	switch {
	case counted.err != nil:
		in.problem("unreadable", "could not be read past line %d: %s", in.Lines.Read,
			printable(counted.err.Error(), MaxText))
	case isForeign:
		in.problem("foreign", "is %s", string(foreign))
	case errors.Is(err, errExpansion):
		in.problem("limit", "unpacks to over %d times its size, and was read up to line %d", maxExpansion,
			in.Lines.Read)
	case errors.Is(err, io.ErrUnexpectedEOF):
		in.problem("damaged", "is a gzip file that is cut off, and was read up to line %d", in.Lines.Read)
	case err != nil:
		in.problem("damaged", "is a damaged gzip file (%v), and was read up to line %d", err, in.Lines.Read)
	case in.Lines.Read == 0:
		in.problem("empty", "is empty")
	case !in.hasProduct:
		in.problem("foreign", "has no line of etcd's (3.4 or later) or Consul's (1.7 or later)")
	}
	if in.overlong > 0 {
		in.problem("limit", "has %s over %d KiB, which could not be understood", count(in.overlong, "line"),
			MaxLine>>10)
	}
}

// Open begins an input that comes in pieces, which may be cut anywhere. Each Write does the work for its piece before
// it returns, and never fails. Close must be called before Report.
func (r *Reader) Open(name string) io.WriteCloser {
	w := &pieceWriter{}
	w.resume, w.stop = iter.Pull(func(yield func(struct{}) bool) {
		r.Read(name, &pieceReader{writer: w, wait: yield})
	})
	w.resume()
	return w
}

// Name gives the name of the etcd member with an ID in hex, as its data has it. A name in the logs comes first.
func (r *Reader) Name(id, name string) { r.names[id] = printable(name, maxName) }

// Report ends the reading, and returns what the inputs prove. A later call returns the same.
func (r *Reader) Report() *Report {
	if r.report == nil {
		r.report = r.analyse()
	}
	return r.report
}

// pieceWriter runs Read as a coroutine, because gzip can only pull its input.
type pieceWriter struct {
	piece  []byte
	resume func() (struct{}, bool)
	stop   func()
}

func (w *pieceWriter) Write(piece []byte) (int, error) {
	w.piece = piece
	w.resume()
	w.piece = nil
	return len(piece), nil
}

func (w *pieceWriter) Close() error {
	w.stop()
	return nil
}

type pieceReader struct {
	writer *pieceWriter
	wait   func(struct{}) bool
	closed bool
}

func (r *pieceReader) Read(to []byte) (int, error) {
	for len(r.writer.piece) == 0 {
		if r.closed || !r.wait(struct{}{}) {
			r.closed = true
			return 0, io.EOF
		}
	}
	n := copy(to, r.writer.piece)
	r.writer.piece = r.writer.piece[n:]
	return n, nil
}

type countingReader struct {
	from  io.Reader
	bytes int64
	err   error
}

func (c *countingReader) Read(to []byte) (int, error) {
	n, err := c.from.Read(to)
	c.bytes += int64(n)
	if err != nil && !errors.Is(err, io.EOF) {
		c.err = err
	}
	return n, err
}

var errExpansion = errors.New("it unpacks too far")

// unpacker stops a gzip stream that expands as no log does.
type unpacker struct {
	from     io.Reader
	packed   *countingReader
	unpacked int64
}

func (u *unpacker) Read(to []byte) (int, error) {
	if u.unpacked > freeUnpacked+maxExpansion*u.packed.bytes {
		return 0, errExpansion
	}
	n, err := u.from.Read(to)
	u.unpacked += int64(n)
	return n, err
}

// foreignError says what an input is, if not a log.
type foreignError string

func (e foreignError) Error() string { return string(e) }

// decode undoes gzip and UTF-16, and reads the lines.
func (in *inputReader) decode(counted *countingReader) error {
	content := bufio.NewReaderSize(counted, headBytes)
	if startsWith(content, "\x1f\x8b") {
		unzipped, err := gzip.NewReader(content)
		if err != nil {
			return err
		}
		in.found("gzip")
		content = bufio.NewReaderSize(&unpacker{from: unzipped, packed: counted}, headBytes)
	}
	content = bufio.NewReaderSize(transform.NewReader(content, unicode.BOMOverride(transform.Nop)), headBytes)
	// Peek hands over an error only once, so it is kept for after the lines that came before it.
	head, err := content.Peek(headBytes)
	if what := describeBinary(head[:min(len(head), 512)]); what != "" {
		return foreignError(what)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return errors.Join(in.readLines(bytes.NewReader(head), lineEnding(head)), err)
	}
	return in.readLines(content, lineEnding(head))
}

// lineEnding is a carriage return for a file that has no line feed, or only one that an editor added at its end.
func lineEnding(head []byte) byte {
	head = bytes.TrimRight(head, "\r\n")
	if bytes.Contains(head, []byte("\r")) && !bytes.Contains(head, []byte("\n")) {
		return '\r'
	}
	return '\n'
}

func startsWith(content *bufio.Reader, magic string) bool {
	head, _ := content.Peek(len(magic)) // Both gzip and countingReader keep their error.
	return string(head) == magic
}

var binaryFormats = []struct {
	offset      int
	magic, what string
}{
	{0, "\x28\xb5\x2f\xfd", "packed with zstd: unpack it first"},
	{0, "\xfd7zXZ", "packed with xz: unpack it first"},
	{0, "BZh9", "packed with bzip2: unpack it first"},
	{0, "\x1f\x8b", "gzipped twice: unpack it first"},
	{0, "PK\x03\x04", "a zip archive: unpack it first"},
	{257, "ustar", "a tar archive, and not a log"},
	{0, "LPKSHHRH", "a binary journal: print it with journalctl --file"},
	{16, "\xed\xda\x0c\xed", "a bbolt database, and not a log"},
}

// describeBinary says what a file is, unless it starts as text. Rotation by truncating leaves zeros before a log's
// text.
func describeBinary(head []byte) string {
	for _, format := range binaryFormats {
		if len(head) > format.offset && bytes.HasPrefix(head[format.offset:], []byte(format.magic)) {
			return format.what
		}
	}
	first, _, _ := bytes.Cut(bytes.Trim(head, "\x00"), []byte("\n"))
	if slices.ContainsFunc(first, func(b byte) bool { return 0 < b && b < '\a' || b > '\r' && b < '\x1b' }) {
		return "binary data, and not a log"
	}
	if len(first) > 8 && first[1]|first[3]|first[5]|first[7] == 0 {
		return "binary data, or UTF-16 with no byte order mark: save a log as UTF-8"
	}
	return ""
}

func (in *inputReader) readLines(content io.Reader, ending byte) error {
	lines := bufio.NewReaderSize(content, MaxLine+len("\r\n"))
	overlong := false
	var start []byte // of a line with zeros in it, which filled the buffer
	for {
		line, err := lines.ReadSlice(ending)
		if errors.Is(err, bufio.ErrBufferFull) {
			// The line's first byte tells whether any text came before the zeros.
			if len(start) == 0 {
				start = []byte{line[0]}
			}
			zero := bytes.LastIndexByte(line, 0)
			start, overlong = append(start[:1], line[max(zero, 0):]...), zero < 0
			continue
		}
		if len(start) > 0 {
			line, start = append(start, line...), nil
		}
		in.unterminated = err != nil
		line = bytes.Trim(line, "\x00")
		if overlong {
			in.Lines.Read++
			in.overlong++
			in.notUnderstood(in.Lines.Read)
		} else if len(line) > 0 {
			in.Lines.Read++
			in.readPastZeros(string(line))
		}
		overlong = false
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// readPastZeros reads what follows the last zero in a line. A crash can leave zeros after a line that was never
// finished, and then the next line. Text before them is not understood.
func (in *inputReader) readPastZeros(line string) {
	line = strings.TrimRight(line, "\x00\r\n")
	if !strings.Contains(line, "\x00") {
		in.readLine(line)
		return
	}
	before := in.Lines.NotUnderstood
	in.readLine(line[strings.LastIndexByte(line, 0)+1:])
	if in.Lines.NotUnderstood == before {
		in.notUnderstood(in.Lines.Read)
	}
}

func (in *inputReader) problem(cause, format string, arguments ...any) {
	text := in.Name + " " + fmt.Sprintf(format, arguments...) + "."
	in.reader.problems = append(in.reader.problems, Problem{Input: in.index, Cause: cause, Text: text})
}
