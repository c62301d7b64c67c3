package shell

import (
	"regexp"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	maxParserFrames = 2000
	bytesPerRead    = 32
)

// depthLimitedReader gives the parser a little text at a time, and stops it when its stack has grown deep.
type depthLimitedReader struct {
	parser *syntax.Parser
	text   *strings.Reader
	base   int // stack frames at the first read
	// Nothing can nest between these offsets. Counting frames costs far more than parsing, so it is not done there.
	flatStart, flatEnd int
	// wantedMore says that the text ran out in the middle of a command.
	wantedMore, ranOut bool
}

// plainHereDocumentPattern matches a first line that has only plain words and then opens a quoted here-document.
var plainHereDocumentPattern = regexp.MustCompile(`^[\w ./>=-]+<<'(\w)\w*'\n`)

func newDepthLimitedReader(text string) *depthLimitedReader {
	r := &depthLimitedReader{parser: syntax.NewParser(), text: strings.NewReader(text)}
	opening := plainHereDocumentPattern.FindStringSubmatch(text)
	if opening == nil {
		return r
	}
	// The document goes on at least until a line that begins as its last does. The parser passes over a NUL, which
	// could therefore hide such a line.
	r.flatStart = len(opening[0]) - len("\n")
	body, _, _ := strings.Cut(text[r.flatStart:], "\n"+opening[1])
	body, _, _ = strings.Cut(body, "\x00")
	r.flatEnd = r.flatStart + len(body)
	return r
}

func (r *depthLimitedReader) Read(buffer []byte) (int, error) {
	if r.text.Len() == 0 && !r.ranOut {
		r.ranOut, r.wantedMore = true, r.parser.Incomplete()
	}
	if at := int(r.text.Size()) - r.text.Len(); r.flatStart <= at && at < r.flatEnd {
		return r.text.Read(buffer[:min(len(buffer), r.flatEnd-at)])
	}
	if r.base == 0 {
		r.base = runtime.Callers(0, make([]uintptr, maxParserFrames))
	}
	if runtime.Callers(r.base+maxParserFrames, make([]uintptr, 1)) > 0 {
		return 0, errTooDeep
	}
	return r.text.Read(buffer[:min(len(buffer), bytesPerRead)])
}
