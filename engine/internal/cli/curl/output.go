package curl

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"raftarium/engine/internal/refusal"
)

// The C library holds back this much for a file or a pipe. For a terminal it holds back only part of a line.
const bufferBytes = 4096

var errWriting = fail(statusWriteError, "Failure writing output to destination")

// output is a stream of the C library's, which is why a watch shows nothing through a pipe without -N.
type output struct {
	in *invocation
	// to is nil until a file has been opened, which is not before there is something to write.
	to         io.Writer
	file       string
	isTerminal bool
	held       []byte
}

func (in *invocation) newStandardOutput() *output {
	return &output{in: in, to: in.Out, isTerminal: in.WritesToTerminal()}
}

func (in *invocation) newOutput(file string) *output {
	switch file {
	case "-", "/dev/stdout":
		return in.stdout
	case "/dev/stderr":
		return &output{in: in, to: in.Err, isTerminal: true}
	case "/dev/null":
		return &output{in: in, to: io.Discard}
	default:
		return &output{in: in, file: file}
	}
}

func (o *output) create() error {
	if o.to != nil {
		return nil
	}
	file, err := o.in.Files.Open(o.file, false)
	if err != nil {
		o.in.warn("Failed to open the file %s: %v", o.file, err)
		return errWriting
	}
	o.to = file
	return nil
}

func (o *output) write(text string) error {
	if err := o.create(); err != nil {
		return err
	}
	o.in.Spend(len(text))
	o.held = append(o.held, text...)
	switch {
	case o.in.unbuffered:
		return o.flush()
	case o.isTerminal:
		return o.release(bytes.LastIndexByte(o.held, '\n') + 1)
	default:
		return o.release(len(o.held) / bufferBytes * bufferBytes)
	}
}

func (o *output) flush() error { return o.release(len(o.held)) }

func (o *output) release(count int) error {
	if count == 0 {
		return nil
	}
	_, err := o.to.Write(o.held[:count])
	o.held = o.held[count:]
	if err != nil {
		return errWriting
	}
	return nil
}

var (
	writeOutPattern = regexp.MustCompile(`%%|%(?:header)?\{[^}]*\}|\\[nrt]`)
	escapes         = map[string]string{"%%": "%", `\n`: "\n", `\r`: "\r", `\t`: "\t"}
)

// printWriteOut prints the format of -w. Its error is a refusal.
func (t *transfer) printWriteOut(outcome *failure) (err error) {
	t.Spend(len(t.writeOut))
	variables := t.variables(outcome)
	text := writeOutPattern.ReplaceAllStringFunc(t.writeOut, func(mark string) string {
		kind, name, _ := strings.Cut(strings.TrimSuffix(mark, "}"), "{")
		value, isKnown := variables[name]
		switch {
		case escapes[mark] != "":
			return escapes[mark]
		case kind == "%header":
			value = t.response.Header.Get(name)
		case !isKnown:
			err = cmp.Or(err, refusal.Errorf("the --write-out variable '%s' is unknown, or is not modelled by Raftarium", name))
		}
		t.Spend(len(value))
		return value
	})
	if err == nil {
		_ = t.stdout.write(text) // The real program does not look at this error either.
	}
	return err
}

func (t *transfer) variables(outcome *failure) map[string]string {
	inSeconds := func(d time.Duration) string { return fmt.Sprintf("%.6f", d.Seconds()) }
	status := fmt.Sprintf("%03d", t.response.Status)
	variables := map[string]string{
		"http_code": status, "response_code": status, "http_version": "0",
		"exitcode": strconv.Itoa(outcome.status), "errormsg": outcome.message,
		"url": t.address, "url_effective": t.address, "method": t.request.Method,
		"content_type": t.response.Header.Get("Content-Type"), "num_redirects": strconv.Itoa(t.redirects),
		"size_download": strconv.Itoa(t.received), "size_upload": strconv.Itoa(len(t.request.Body)),
		"time_total": inSeconds(t.elapsed()), "time_starttransfer": inSeconds(t.answeredAfter),
		// A simulated connection takes no time to make.
		"time_namelookup": inSeconds(0), "time_connect": inSeconds(0), "time_appconnect": inSeconds(0),
	}
	if t.location != nil {
		variables["url_effective"] = t.location.String()
	}
	if t.response.Status != 0 {
		variables["http_version"] = strings.TrimPrefix(t.protocol(), "HTTP/")
	}
	return variables
}
