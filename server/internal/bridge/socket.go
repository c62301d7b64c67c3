//nolint:staticcheck // The library's successor, coder/websocket, is a change of import.
package bridge

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"nhooyr.io/websocket"

	"raftarium/server/wire"
)

const (
	maxHelloBytes   = 1 << 10
	maxRequestBytes = 256 << 10
	helloTimeout    = 5 * time.Second
	writeTimeout    = 10 * time.Second

	closeTryLater = int(websocket.StatusTryAgainLater)
)

// socket is all that the bridge uses of the websocket library.
type socket struct {
	conn *websocket.Conn
	line *closeOnce
}

var errNotRequest = errors.New("the message is not a request in JSON")

// accept answers the request itself if it fails.
func accept(w http.ResponseWriter, r *http.Request) (socket, error) {
	line := &closeOnce{ResponseWriter: w}
	conn, err := websocket.Accept(line, r, nil)
	if err == nil {
		conn.SetReadLimit(maxHelloBytes)
	}
	return socket{conn, line}, err
}

// trust lifts the limit that holds until the token has been given.
func (s socket) trust() { s.conn.SetReadLimit(maxRequestBytes) }

func (s socket) receive(ctx context.Context) (request wire.Request, err error) {
	_, message, err := s.conn.Read(ctx)
	if err == nil && json.Unmarshal(message, &request) != nil {
		err = errNotRequest
	}
	return request, err
}

func (s socket) send(ctx context.Context, batch wire.Batch) error {
	message, err := json.Marshal(batch)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	return s.conn.Write(ctx, websocket.MessageText, message)
}

// refuse closes the socket, and tells the page why if it is still there.
func (s socket) refuse(code int, reason string) {
	s.line.closing.Store(true)
	_ = s.conn.Close(websocket.StatusCode(code), reason)
}

func (s socket) drop() { _ = s.conn.CloseNow() }
