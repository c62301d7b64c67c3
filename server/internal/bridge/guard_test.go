//nolint:staticcheck // See socket.go.
package bridge

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"nhooyr.io/websocket"

	"raftarium/engine/trace"
	"raftarium/server/internal/bridge/target"
	"raftarium/server/internal/loopback/loopbacktest"
	"raftarium/server/internal/realtest"
	"raftarium/server/wire"
)

// serveNothing bridges an address at which nothing listens.
func serveNothing(t *testing.T) *served {
	t.Parallel()
	return serveBridge(t, target.Settings{Etcd: []string{realtest.FreeAddress(t)}}, Options{})
}

func TestOnlyItsOwnPageMayConnect(t *testing.T) {
	s := serveNothing(t)
	loopbacktest.ExpectOnlyOwnPage(t, s.url, wire.Path)
	for _, path := range []string{"/bridge", "/bridge/other"} {
		loopbacktest.FromOwnPage(s.url, path, http.StatusNotFound).Expect(t, s.url)
	}
}

// closing reads to the end, and returns how many messages came and the close code.
func closing(t *testing.T, conn *websocket.Conn) (messages, code int) {
	for ; ; messages++ {
		if _, _, err := conn.Read(t.Context()); err != nil {
			return messages, int(websocket.CloseStatus(err))
		}
	}
}

func TestNothingIsSentWithoutTheToken(t *testing.T) {
	s := serveNothing(t)
	other := serveBridge(t, target.Settings{}, Options{})
	for first, want := range map[string]int{
		`{"op":"hello"}`: wire.CloseBadToken,
		other.hello():    wire.CloseBadToken,
		strings.Replace(s.hello(), "hello", "clone", 1): wire.CloseBadToken,
		"not JSON": wire.CloseBadToken,
		s.hello() + strings.Repeat(" ", maxHelloBytes): int(websocket.StatusMessageTooBig),
		"": -1, // silence is cut off
	} {
		if messages, code := closing(t, s.dial(first)); messages != 0 || code != want {
			t.Errorf("%.40q got %d messages and the code %d", first, messages, code)
		}
	}
}

func TestBadRequestsEndTheConnection(t *testing.T) {
	s := serveNothing(t)
	for request, want := range map[string]int{
		`{"op":"dial","text":"127.0.0.1:1"}`:   wire.CloseBadRequest,
		"[":                                    wire.CloseBadRequest,
		strings.Repeat(" ", maxRequestBytes+1): int(websocket.StatusMessageTooBig),
	} {
		conn := s.dial(s.hello())
		_ = conn.Write(t.Context(), websocket.MessageText, []byte(request)) // the bridge may hang up first
		if _, code := closing(t, conn); code != want {
			t.Errorf("%.40q got the code %d", request, code)
		}
	}
}

func TestConnectionsAreBounded(t *testing.T) {
	s := serveNothing(t)
	var pages []*reader
	for range maxPages {
		pages = append(pages, s.open())
		pages[len(pages)-1].awaitProblem("")
	}
	if messages, code := closing(t, s.dial(s.hello())); messages != 0 || code != closeTryLater {
		t.Errorf("one page too many got %d messages and the code %d", messages, code)
	}
	_ = pages[0].conn.CloseNow()
	realtest.Eventually(t, func() error {
		_, _, err := s.dial(s.hello()).Read(t.Context())
		return err
	})
	for range maxStrangers {
		s.dial("")
	}
	loopbacktest.FromOwnPage(s.url, wire.Path, http.StatusServiceUnavailable).Expect(t, s.url)
}

func TestAnUnreachableTargetIsNamed(t *testing.T) {
	s := serveNothing(t)
	page := s.open()
	page.awaitProblem("connection refused")
	realtest.Eventually(t, func() error {
		if log := s.log.String(); !strings.Contains(log, s.options.Targets.Etcd[0]+": connection refused") {
			return fmt.Errorf("the log is %q", log)
		}
		return nil
	})
	if answer, _ := page.ask(wire.Request{Op: "clone"}); answer.Error != "no cluster has answered yet" {
		t.Errorf("a clone got %+v", answer)
	}
}

func TestASlowPageIsDroppedAndHoldsUpNoOther(t *testing.T) {
	s := serveNothing(t)
	slow, quick := s.dial(s.hello()), s.open()
	if _, _, err := slow.Read(t.Context()); err != nil {
		t.Fatal(err)
	}
	// This is more than the bridge's queue and the system's buffers hold together.
	const posts = 12
	for i := range posts {
		why := fmt.Sprint(i, strings.Repeat("x", 2<<20))
		s.board.Announce("m1", trace.Health{Member: "m1", Why: why})
		s.board.Forget("m1")
		quick.await("each post", func(v *view) bool { return latest[trace.Health](v, "m1").Why == why })
	}
	if messages, _ := closing(t, slow); messages >= posts {
		t.Errorf("the slow page was kept %d messages", messages)
	}
}
