//nolint:staticcheck // See socket.go.
package bridge

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"

	"nhooyr.io/websocket"

	"raftarium/server/internal/bridge/target"
	"raftarium/server/wire"
)

// FuzzPageMessages sends each line as a message. The bridge has no targets, so it can dial nothing.
func FuzzPageMessages(f *testing.F) {
	f.Add(`{"op":"type","text":"read a; echo $a"}` + "\n" + `{"op":"type","text":"x"}` + "\n" + `{"op":"endInput"}`)
	f.Add(`{"op":"submit","text":"while true; do etcdctl get a; consul kv get a; done"}` + "\n" + `{"op":"interrupt"}`)
	f.Add(`{"op":"clone","id":1,"text":"a","cluster":"dc1"}` + "\n" + `{"op":"diagnose","id":-1}` + "\n" + `{"op":"hello"}`)
	f.Fuzz(func(t *testing.T, messages string) {
		const lastID, mostBatches = 987654321, 200
		s := serveBridge(t, target.Settings{}, Options{})
		conn := s.dial(s.hello())
		for message := range strings.SplitSeq(fmt.Sprintf("%s\n{\"op\":\"clone\",\"id\":%d}", messages, lastID), "\n") {
			_ = conn.Write(t.Context(), websocket.MessageText, []byte(message)) // the bridge may hang up first
		}
		for range mostBatches + strings.Count(messages, "\n") {
			_, message, err := conn.Read(t.Context())
			if err != nil {
				return
			}
			var batch wire.Batch
			if err := json.Unmarshal(message, &batch); err != nil || bytes.Contains(message, []byte("sh: internal error")) {
				t.Fatalf("%v: %s", err, message)
			}
			if len(batch.Answers) > 0 && batch.Answers[0].ID == lastID {
				return
			}
		}
		t.Fatal("the bridge neither answered nor hung up")
	})
}

func TestARefusalIsOneCloseFrame(t *testing.T) {
	s := serveBridge(t, target.Settings{}, Options{})
	host := strings.TrimPrefix(s.url, "http://")
	conn := must((&net.Dialer{}).DialContext(t.Context(), "tcp", host))
	defer conn.Close()
	must(fmt.Fprintf(conn, "GET %s HTTP/1.1\r\nHost: %s\r\nOrigin: %s\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"+
		"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n", wire.Path, host, s.url))
	reader := bufio.NewReader(conn)
	for header := ""; header != "\r\n"; {
		header = must(reader.ReadString('\n'))
	}
	// A hello with no token, and then the echo of code 4401 that a browser gives. Both have a mask of zeros.
	must(conn.Write([]byte("\x81\x82\x00\x00\x00\x00{}" + "\x88\x82\x00\x00\x00\x00\x11\x31")))
	if frames := must(io.ReadAll(reader)); len(frames) < 4 || len(frames) != 2+int(frames[1]) || string(frames[2:4]) != "\x11\x31" {
		t.Errorf("got %q", frames)
	}
}
