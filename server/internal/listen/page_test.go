//nolint:staticcheck // See page.go.
package listen

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"nhooyr.io/websocket"

	"raftarium/engine"
	"raftarium/engine/external"
	"raftarium/engine/scenario"
	"raftarium/scenarios"
	"raftarium/server/internal/live"
	"raftarium/server/internal/loopback/loopbacktest"
	"raftarium/server/wire/up"
)

// controlled is a run behind its control port.
type controlled struct {
	*Control
	t    *testing.T
	url  string
	stop func() live.Saved
}

func serveControl(t *testing.T) *controlled {
	return serveControlAfter(t, "set-up.sh", []byte("sim cluster etcd"))
}

func serveControlAfter(t *testing.T, name string, content []byte) *controlled {
	t.Parallel()
	setUp, err := scenario.Parse(name, content)
	if err != nil {
		t.Fatal(err)
	}
	run := engine.New(engine.Options{})
	if result, err := setUp.PlayCopied(run); err != nil || result.Diff() != "" {
		t.Fatal(err, result.Diff())
	}
	running := live.Start(run, live.Options{})
	files := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Access-Control-Allow-Origin", "*") })
	c := &controlled{Control: NewControl(running, files), t: t, stop: sync.OnceValue(running.Stop)}
	server := httptest.NewServer(c.Control)
	c.url = server.URL
	t.Cleanup(func() {
		c.stop()
		server.Close()
		run.Close()
	})
	return c
}

func (c *controlled) hello() string { return fmt.Sprintf(`{"op":"hello","text":%q}`, c.token) }

func (c *controlled) put(value string) {
	body := fmt.Sprintf(`{"key":"YQ==","value":%q}`, value)
	call := c.run.Call(external.Request{Client: "app", Member: "m1", Method: "POST", Target: "/v3/kv/put", Body: body})
	defer call.Close()
	if answer, err := call.Next(c.t.Context()); err != nil || answer.Status != http.StatusOK {
		c.t.Fatalf("a put got %+v, %v", answer, err)
	}
}

// testPage makes the run again from what the socket brings, as the real page does.
type testPage struct {
	t       *testing.T
	conn    *websocket.Conn
	run     *engine.Run
	batches int
}

func (c *controlled) dial(first string) *testPage {
	options := &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {c.url}}}
	conn, _, err := websocket.Dial(c.t.Context(), c.url+up.Path, options) //nolint:bodyclose // The library owns it.
	if err != nil {
		c.t.Fatal(err)
	}
	conn.SetReadLimit(-1)
	p := &testPage{t: c.t, conn: conn, run: engine.New(engine.Options{})}
	c.t.Cleanup(func() {
		_ = conn.CloseNow()
		p.run.Close()
	})
	if first != "" {
		p.send(first)
	}
	return p
}

// send ignores a failure, since the server may hang up first.
func (p *testPage) send(message string) {
	_ = p.conn.Write(p.t.Context(), websocket.MessageText, []byte(message))
}

func (p *testPage) read() (batch up.Batch, isOpen bool) {
	_, message, err := p.conn.Read(p.t.Context())
	if err == nil && json.Unmarshal(message, &batch) != nil {
		p.t.Fatalf("the server sent %q", message)
	}
	return batch, err == nil
}

func (p *testPage) advance(microseconds int64) {
	until := time.Duration(microseconds) * time.Microsecond
	for p.run.Terminal().Advance(until, false); p.run.Now() < until; {
		p.run.Terminal().Advance(until, false)
	}
}

// followUntil holds each digest against that of its own run.
func (p *testPage) followUntil(isDone func(up.Batch) bool) up.Batch {
	for {
		batch, isOpen := p.read()
		if !isOpen {
			p.t.Fatal("the socket has closed")
		}
		p.batches++
		if err := p.run.FollowPrograms(batch.Lines, false); err != nil {
			p.t.Fatal(err)
		}
		for i, command := range batch.SetUp {
			p.run.Terminal().Submit(command)
			p.run.Terminal().AddCopiedOutput(batch.Copied[i])
		}
		for _, input := range batch.Inputs {
			p.advance(input.T)
			p.run.Terminal().Type(input.Request.Text)
		}
		p.advance(batch.Now)
		if batch.Digest != "" && batch.Digest != p.run.Digest() {
			p.t.Fatalf("the digests differ at %d µs", batch.Now)
		}
		if isDone(batch) {
			return batch
		}
	}
}

func hasEnded(batch up.Batch) bool { return batch.End != "" }

func TestOnlyTheRunsOwnPageMayConnect(t *testing.T) {
	c := serveControl(t)
	loopbacktest.ExpectOnlyOwnPage(t, c.url, up.Path)
	for _, path := range []string{execPath, "/up"} {
		loopbacktest.FromOwnPage(c.url, path, http.StatusForbidden).Expect(t, c.url)
	}
}

func TestAPageWithoutTheTokenLearnsNothing(t *testing.T) {
	c := serveControl(t)
	for first, want := range map[string]string{
		`{"op":"hello"}`:                               up.BadToken,
		`{"op":"hello","text":"other"}`:                up.BadToken,
		strings.Replace(c.hello(), "hello", "type", 1): up.BadToken,
		"not JSON": up.BadToken,
		c.hello() + strings.Repeat(" ", maxHelloBytes): "",
	} {
		page := c.dial(first)
		batch, _ := page.read()
		if _, isOpen := page.read(); isOpen || fmt.Sprint(batch) != fmt.Sprint(up.Batch{End: want}) {
			t.Errorf("%.40q got %+v, and is open: %v", first, batch, isOpen)
		}
	}
}

func TestABadRequestEndsAPage(t *testing.T) {
	c := serveControl(t)
	for _, request := range []string{
		"[", `{"op":"hello"}`, `{"op":"hangUp"}`, `{"op":"type","terminal":99}`, `{"op":"submit","terminal":2}`,
	} {
		page := c.dial(c.hello())
		page.send(request)
		if last := page.followUntil(hasEnded); last.End != up.BadRequest {
			t.Errorf("%s ended with %q", request, last.End)
		}
		page.read()
	}
}

func TestPagesAreBounded(t *testing.T) {
	c := serveControl(t)
	for range maxPages {
		c.dial(c.hello()).read()
	}
	extra := c.dial(c.hello())
	if batch, _ := extra.read(); batch.End != up.Crowded {
		t.Errorf("one page too many got %+v", batch)
	}
	extra.read()
	for len(c.strangers) > 0 {
		time.Sleep(time.Millisecond)
	}
	for range maxStrangers {
		c.dial("")
	}
	loopbacktest.FromOwnPage(c.url, up.Path, http.StatusServiceUnavailable).Expect(t, c.url)
}

func TestEveryPageMakesTheSameRun(t *testing.T) {
	c := serveControl(t)
	early := c.dial(c.hello())
	// A command that reads the keyboard must not stop the programs' clock.
	early.send(`{"op":"type","text":"read word; etcdctl put typed $word"}`)
	early.followUntil(func(up.Batch) bool { return early.run.Terminal().State().Reading })
	for range 10 {
		c.put(strings.Repeat("A", 40<<10))
	}
	early.send(`{"op":"type","text":"yes"}`)
	early.followUntil(func(up.Batch) bool { return !early.run.Terminal().State().Busy })
	var output strings.Builder
	runURL := c.url + "/#" + tokenPrefix + string(c.token)
	if _, err := Exec(t.Context(), runURL, "etcdctl get typed", &output, io.Discard); err != nil || output.String() != "typed\nyes\n" {
		t.Errorf("the real run has %q, %v", output.String(), err)
	}

	saved := c.stop()
	late := c.dial(c.hello())
	for _, page := range []*testPage{early, late} {
		if last := page.followUntil(hasEnded); last.End != up.Stopped || page.run.Digest() != saved.Digest {
			t.Errorf("a page ended with %q, and the digest %s for %s", last.End, page.run.Digest(), saved.Digest)
		}
	}
	if late.batches < 5 {
		t.Errorf("400 KiB came in only %d batches", late.batches)
	}
}

func TestAPageBindsTheIDsThatTheSetUpDid(t *testing.T) {
	const theirs = "694d5765fc71500b"
	c := serveControlAfter(t, "runbook.t", []byte("$ etcdctl lease grant 600\nlease "+theirs+" granted with TTL(600s)\n"+
		"$ etcdctl put a 1 --lease "+theirs+"\nOK\n"))
	page := c.dial(c.hello())
	page.send(`{"op":"type","text":"etcdctl lease revoke ` + theirs + `"}`)
	page.followUntil(func(up.Batch) bool { return len(page.run.Terminal().Commands()) == 3 })
	if last := page.run.Terminal().Commands()[2]; !strings.HasSuffix(last.Output, " revoked\n") {
		t.Errorf("the page shows %q", last.Output)
	}
}

func TestAPageMakesTheSameRunAfterEveryStory(t *testing.T) {
	for _, story := range scenarios.Catalogue() {
		t.Run(story.Name, func(t *testing.T) {
			c := serveControlAfter(t, story.Path, story.Content)
			page := c.dial(c.hello())
			page.send(`{"op":"type","text":"echo $?"}`)
			page.followUntil(func(batch up.Batch) bool { return len(batch.Inputs) > 0 })
			c.stop()
			page.followUntil(hasEnded)
		})
	}
}

func TestASavedRunHasWhatPagesTypedAtItsOwnTime(t *testing.T) {
	c := serveControl(t)
	page := c.dial(c.hello())
	for _, lines := range [][]string{{"etcdctl get a"}, {"read word; echo $word", "yes"}, {"etcdctl watch a"}} {
		for _, line := range lines {
			c.put("AAAA")
			page.send(fmt.Sprintf(`{"op":"type","text":%q}`, line))
			page.followUntil(func(batch up.Batch) bool { return len(batch.Inputs) > 0 })
		}
		c.put("BBBB")
	}
	saved := c.stop()
	replay := engine.New(engine.Options{})
	defer replay.Close()
	for _, exchange := range saved.Transcript {
		if result, err := replay.Execute(exchange.Command); err != nil || result.Output != exchange.Output {
			t.Fatalf("%s printed %q, not %q: %v", exchange.Command, result.Output, exchange.Output, err)
		}
	}
	if replay.Digest() != saved.Digest {
		t.Errorf("the replay has another digest:\n%s", scenario.Format(saved.Transcript))
	}
}

func TestAPageThatReadsNothingHoldsUpNobody(t *testing.T) {
	c := serveControl(t)
	slow, quick := c.dial(c.hello()), c.dial(c.hello())
	// This is more than the record holds, and than the system's buffers do.
	for range external.MaxRecordBytes>>20 + 1 {
		c.put(strings.Repeat("A", 1<<20))
	}
	for _, page := range []*testPage{quick, slow} {
		if last := page.followUntil(hasEnded); last.End != up.Full || last.Digest == "" {
			t.Errorf("a page ended with %q and the digest %q", last.End, last.Digest)
		}
	}
	c.put("AAAA")
}

func TestWhatPagesTypeIsBounded(t *testing.T) {
	c := serveControl(t)
	page := c.dial(c.hello())
	const size = 512 << 10
	for range live.MaxTypedBytes / size {
		page.send(`{"op":"type","text":"#` + strings.Repeat("x", size) + `"}`)
	}
	if last := page.followUntil(hasEnded); last.End != up.Full {
		t.Errorf("the page ended with %q", last.End)
	}
	c.put("AAAA")
}
