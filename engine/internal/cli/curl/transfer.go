package curl

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/sim"
)

const (
	maxRedirects = 50
	// A server spends about so many steps of work on each byte of JSON that it reads.
	bodySteps = 20
	// A request costs about so many steps of work besides its bytes.
	requestSteps = 100 * shell.ItemSteps
)

// transfer is one try at one URL, with any redirects.
type transfer struct {
	*invocation
	address  string
	body     *output
	began    time.Duration
	location *url.URL
	// request and response are the latest. The response's status is 0 until one has come, at answeredAfter.
	request       client.HTTPRequest
	response      client.HTTPResponse
	answeredAfter time.Duration
	redirects     int
	received      int
}

func (in *invocation) newTransfer(address, file string) *transfer {
	return &transfer{invocation: in, address: address, body: in.newOutput(file), began: in.Task.Now()}
}

func (t *transfer) elapsed() time.Duration { return t.Task.Now() - t.began }

func (t *transfer) deadline() time.Duration { return t.began + cmp.Or(t.maxTime, sim.Forever) }

func (t *transfer) trace(format string, args ...any) {
	if t.verbose {
		t.Errorf(format, args...)
	}
}

// run's error is a *failure or a refusal.
func (t *transfer) run() (err error) {
	t.Spend(requestSteps + len(t.address))
	if t.location, err = t.locate(t.address); err != nil {
		return err
	}
	for keepsBody := true; ; t.redirects++ {
		t.request = t.newRequest(t.location, keepsBody)
		if err := t.exchange(); err != nil || !t.isRedirected() {
			return cmp.Or(err, t.body.create())
		}
		if t.redirects == maxRedirects {
			return fail(statusRedirects, "Maximum (%d) redirects followed", maxRedirects)
		}
		next, err := t.location.Parse(t.response.Header.Get("Location"))
		if err != nil {
			return errBadURL
		}
		t.location = next
		keepsBody = keepsBody && t.response.Status == client.StatusTemporaryRedirect
	}
}

func (t *transfer) isRedirected() bool {
	return t.followsRedirects && t.response.Header.Get("Location") != ""
}

// exchange sends the request and writes out its response.
func (t *transfer) exchange() error {
	handler, err := t.connect()
	if err != nil {
		return err
	}
	t.traceHeader("> ", t.request.Method+" "+t.location.RequestURI()+" "+t.protocol(), t.request.Header)
	t.Spend(bodySteps * len(t.request.Body))
	r := receive(t.Task, handler, t.request)
	defer r.task.Kill()
	if !t.Task.AwaitUntil(t.deadline(), func() bool { return r.response.Status != 0 || r.task.Done() }) {
		return t.timeOut(false)
	}
	if r.response.Status == 0 {
		return unlessRefused(r.err, fail(statusEmptyReply, "Empty reply from server"))
	}
	t.response, t.answeredAfter = r.response, t.elapsed()
	if err := t.writeHeader(); err != nil {
		return err
	}
	var httpError error
	if status := t.response.Status; status >= client.StatusBadRequest && (t.failsOnError || t.failsWithBody) {
		httpError = fail(statusHTTPError, "The requested URL returned error: %d", status)
	}
	if t.headOnly || t.isRedirected() || httpError != nil && t.failsOnError {
		return httpError
	}
	return cmp.Or(t.writeBody(r), httpError)
}

func unlessRefused(err error, otherwise *failure) error {
	if refusal.Is(err) {
		return err
	}
	return otherwise
}

// receiver makes a request on a task of its own, so that the program can give up on it at any time.
type receiver struct {
	task     *sim.Task
	response client.HTTPResponse
	// parts are those of the body that have come and have not been written.
	parts []string
	err   error
}

func receive(program *sim.Task, handler client.HTTPHandler, request client.HTTPRequest) *receiver {
	r := &receiver{}
	r.task = program.Go(func(task *sim.Task) {
		response, err := handler(client.Caller{Task: task, Name: "curl"}, request)
		if err != nil {
			r.err = err
			return
		}
		r.response = response
		part := response.Body
		if response.Stream == nil {
			r.parts = []string{part}
			return
		}
		defer response.Stream.Close()
		for ; r.err == nil; part, r.err = response.Stream.Next() {
			r.parts = append(r.parts, part)
			program.Wake()
		}
	})
	r.task.OnDone(program.Wake)
	return r
}

func (t *transfer) writeBody(r *receiver) error {
	for {
		if !t.Task.AwaitUntil(t.deadline(), func() bool { return len(r.parts) > 0 || r.task.Done() }) {
			return t.timeOut(false)
		}
		if len(r.parts) == 0 {
			break
		}
		part := r.parts[0]
		r.parts = r.parts[1:]
		t.received += len(part)
		if err := t.body.write(part); err != nil {
			return err
		}
	}
	if r.err != nil && !errors.Is(r.err, io.EOF) {
		return unlessRefused(r.err, fail(statusPartial, "transfer closed with outstanding read data remaining"))
	}
	t.trace("* Connection #0 to host %s left intact\n", t.location.Hostname())
	return nil
}

func (t *transfer) usesHTTP2() bool { return t.location.Scheme == "https" && !t.avoidsHTTP2 }

func (t *transfer) protocol() string {
	if t.usesHTTP2() {
		return "HTTP/2"
	}
	return "HTTP/1.1"
}

// headerLines are a header as it is on the wire, with the empty line that ends it.
func (t *transfer) headerLines(first string, header client.HTTPHeader) []string {
	lines := []string{first + "\r\n"}
	for _, field := range header {
		if t.usesHTTP2() {
			field.Name = strings.ToLower(field.Name)
		}
		// HTTP/2 has no chunks.
		if field.Name != "transfer-encoding" {
			lines = append(lines, field.Name+": "+field.Value+"\r\n")
		}
	}
	return append(lines, "\r\n")
}

func (t *transfer) traceHeader(mark, first string, header client.HTTPHeader) {
	t.trace("%s%s", mark, strings.Join(t.headerLines(first, header), mark))
}

func (t *transfer) writeHeader() error {
	status := t.response.Status
	first := fmt.Sprintf("%s %d ", t.protocol(), status)
	if !t.usesHTTP2() {
		first += client.StatusText(status)
	}
	t.response.Header = t.response.WireHeader(t.Task.Date(sim.Epoch))
	t.traceHeader("< ", first, t.response.Header)
	text := strings.Join(t.headerLines(first, t.response.Header), "")
	if t.headerFile != "" {
		dump := t.newOutput(t.headerFile)
		if err := cmp.Or(dump.write(text), dump.flush()); err != nil {
			return err
		}
	}
	if t.includesHeader || t.headOnly {
		return t.body.write(text)
	}
	return nil
}

// finish follows the last try at a URL, and returns its exit status. Its error is a refusal.
func (t *transfer) finish(failed *failure) (int, error) {
	if t.body != t.stdout && t.body.flush() != nil && failed == nil {
		failed = errWriting
		t.report(failed)
	}
	outcome := cmp.Or(failed, &failure{})
	return outcome.status, t.printWriteOut(outcome)
}
