//nolint:staticcheck // See socket.go.
package bridge

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"nhooyr.io/websocket"

	"raftarium/engine/trace"
	"raftarium/server/internal/bridge/observe"
	"raftarium/server/internal/bridge/target"
	"raftarium/server/internal/realtest"
	"raftarium/server/internal/site"
	"raftarium/server/wire"
)

// served is a bridge behind a web server.
type served struct {
	*Bridge
	t   *testing.T
	url string
	log *transcript
}

type transcript struct {
	mutex sync.Mutex
	text  bytes.Buffer
}

func (l *transcript) Write(text []byte) (int, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.text.Write(text)
}

func (l *transcript) String() string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.text.String()
}

func serveBridge(t *testing.T, settings target.Settings, options Options) *served {
	t.Helper()
	s := &served{t: t, log: &transcript{}}
	options.Targets = must(settings.Resolve(func(string) string { return "" }))
	options.Log, options.StatusDir = s.log, observe.DefaultStatusDir
	s.Bridge = Start(t.Context(), options)
	server := httptest.NewServer(s.Handler(site.Handler(fstest.MapFS{"index.html": {Data: []byte("page")}})))
	t.Cleanup(func() { s.Close(); server.Close() })
	s.url = server.URL
	return s
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// dial opens a socket as the page would, and sends one message.
func (s *served) dial(first string) *websocket.Conn {
	s.t.Helper()
	conn, _, err := websocket.Dial(s.t.Context(), s.url+wire.Path, &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {s.url}}}) //nolint:bodyclose // The library does.
	if err == nil && first != "" {
		err = conn.Write(s.t.Context(), websocket.MessageText, []byte(first))
	}
	if err != nil {
		s.t.Fatal(err)
	}
	conn.SetReadLimit(-1)
	s.t.Cleanup(func() { _ = conn.CloseNow() })
	return conn
}

func (s *served) hello() string { return fmt.Sprintf(`{"op":"hello","text":%q}`, s.token) }

// reader folds the trace as the page does.
type reader struct {
	t        *testing.T
	conn     *websocket.Conn
	received transcript
	mutex    sync.Mutex
	view
}

type view struct {
	last     wire.Batch
	targets  []wire.Target
	answers  map[int]wire.Answer
	events   []trace.Event
	keys     map[string]map[string]string // by member
	terminal string
	fault    error
}

func (s *served) open() *reader {
	r := &reader{t: s.t, conn: s.dial(s.hello()), view: view{answers: map[int]wire.Answer{}, keys: map[string]map[string]string{}}}
	go func() {
		for {
			_, message, err := r.conn.Read(s.t.Context())
			_, _ = r.received.Write(message)
			r.mutex.Lock()
			if err == nil {
				err = r.fold(message)
			}
			r.fault = cmp.Or(r.fault, err)
			r.mutex.Unlock()
			if err != nil {
				return
			}
		}
	}()
	return r
}

func (v *view) fold(message []byte) error {
	var batch wire.Batch
	if err := json.Unmarshal(message, &batch); err != nil {
		return err
	}
	if batch.Targets != nil {
		v.targets = batch.Targets
	}
	for _, answer := range batch.Answers {
		v.answers[answer.ID] = answer
	}
	for _, raw := range batch.Events {
		stamped, err := trace.Decode(raw)
		if err != nil {
			return err
		}
		if stamped.T < v.last.Now || stamped.T > batch.Now {
			return fmt.Errorf("out of order: %s", raw)
		}
		if _, isKeyframe := stamped.Event.(trace.Keyframe); !isKeyframe {
			v.add(stamped.Event)
		}
	}
	v.last = batch
	return nil
}

func (v *view) add(event trace.Event) {
	v.events = append(v.events, event)
	change := func(member string, keys []trace.Key) {
		for _, key := range keys {
			v.keys[member][key.Key] = key.Value
			if key.Deleted {
				delete(v.keys[member], key.Key)
			}
		}
	}
	switch e := event.(type) {
	case trace.Keys:
		v.keys[e.Member] = map[string]string{}
		change(e.Member, e.Keys)
	case trace.Applied:
		change(e.Member, e.Changes)
	case trace.Output:
		v.terminal += e.Text
	case trace.Entry, trace.Message, trace.Timer, trace.Disk, trace.Progress, trace.Quorum:
		v.fault = fmt.Errorf("a real cluster does not show this: %+v", e)
	}
}

// latest returns the last event of a type about a member, or about anything if that is empty.
func latest[E trace.Event](v *view, member string) (found E) {
	for _, event := range v.events {
		if e, ok := event.(E); ok && (member == "" || reflect.ValueOf(e).FieldByName("Member").String() == member) {
			found = e
		}
	}
	return found
}

// leader is the running member of a cluster that says it leads.
func (v *view) leader(cluster realtest.Cluster) *realtest.Server {
	for _, server := range cluster {
		if latest[trace.Role](v, server.Name).Role == "leader" && latest[trace.Member](v, server.Name).Status == "running" {
			return server
		}
	}
	return nil
}

// await waits for something to be true of the view, and returns the view as it was then.
func (r *reader) await(what string, holds func(*view) bool) *view {
	r.t.Helper()
	var seen view
	realtest.Eventually(r.t, func() error {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		if r.fault != nil {
			r.t.Fatalf("waiting for %s: %v", what, r.fault)
		}
		seen = r.view
		if !holds(&r.view) {
			return fmt.Errorf("never saw %s; targets %+v; last events %.3000s", what, r.targets, fmt.Sprintf("%+v", r.events[max(len(r.events)-12, 0):]))
		}
		return nil
	})
	return &seen
}

// awaitKey waits until each server holds a value, or with "" no such key.
func (r *reader) awaitKey(servers realtest.Cluster, key, value string) {
	r.t.Helper()
	for _, server := range servers {
		r.await(fmt.Sprintf("%s = %q on %s", key, value, server.Name), func(v *view) bool {
			return v.keys[server.Name] != nil && v.keys[server.Name][key] == value
		})
	}
}

func (r *reader) awaitProblem(cause string) {
	r.t.Helper()
	r.await("the problem "+cause, func(v *view) bool { return len(v.targets) > 0 && strings.Contains(v.targets[0].Problem, cause) })
}

func (r *reader) send(request wire.Request) {
	r.t.Helper()
	if err := r.conn.Write(r.t.Context(), websocket.MessageText, must(json.Marshal(request))); err != nil {
		r.t.Fatal(err)
	}
}

func (r *reader) ask(request wire.Request) (answer wire.Answer, then *view) {
	r.t.Helper()
	r.await("a turn", func(v *view) bool { request.ID = len(v.answers) + 1; return true })
	r.send(request)
	then = r.await("an answer", func(v *view) bool { answer = v.answers[request.ID]; return answer.ID != 0 })
	return answer, then
}

func (r *reader) diagnose(cluster string) trace.Diagnosis {
	r.t.Helper()
	answer, then := r.ask(wire.Request{Op: "diagnose", Cluster: cluster})
	if answer.Error != "" {
		r.t.Fatal(answer.Error)
	}
	return latest[trace.Diagnosis](then, "")
}

// run gives the terminal a command, and returns what it printed and its status.
func (r *reader) run(command string) (output string, status int) {
	r.t.Helper()
	exits := func(v *view) (count int) {
		for _, event := range v.events {
			if _, ok := event.(trace.Exit); ok {
				count++
			}
		}
		return count
	}
	before := r.await("a turn", func(*view) bool { return true })
	r.send(wire.Request{Op: "submit", Text: command})
	after := r.await("the end of "+command, func(v *view) bool { return exits(v) > exits(before) })
	return strings.TrimPrefix(after.terminal, before.terminal), latest[trace.Exit](after, "").Status
}

// expect runs a command, whose output must match a pattern.
func (r *reader) expect(command, pattern string) {
	r.t.Helper()
	if output, status := r.run(command); !regexp.MustCompile("(?s)" + pattern).MatchString(fmt.Sprintf("%s[%d]", output, status)) {
		r.t.Errorf("%s: wanted %q, got %q and status %d", command, pattern, output, status)
	}
}

// watchFor lets the bridge poll for a while.
func (r *reader) watchFor(span time.Duration) *view {
	r.t.Helper()
	until := r.await("a turn", func(*view) bool { return true }).last.Now + span.Microseconds()
	return r.await("time to pass", func(v *view) bool { return v.last.Now >= until })
}

// leave drops the socket, as a reload does.
func (r *reader) leave() { _ = r.conn.CloseNow() }
