//nolint:staticcheck // The library's successor, coder/websocket, is a change of import.
package listen

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"nhooyr.io/websocket"

	"raftarium/server/internal/loopback"
	"raftarium/server/wire/up"
)

const (
	maxPages = 8
	// Strangers are sockets that have yet to give the token. They cannot take a page's place.
	maxStrangers  = 16
	maxHelloBytes = 1 << 10
	helloTimeout  = 5 * time.Second
	// A page that takes in nothing for this long loses its place.
	writeTimeout = 30 * time.Second
	batchEvery   = 50 * time.Millisecond
	// Once the run has stopped, pages have this long to take the rest of it.
	farewellTimeout = 2 * time.Second
)

// AwaitPages gives the pages of a run that has stopped a moment to hear the end of it. No more are let in.
func (c *Control) AwaitPages() {
	timeout := time.After(farewellTimeout)
	for range maxPages {
		select {
		case c.pages <- struct{}{}:
		case <-timeout:
			return
		}
	}
}

func (c *Control) servePage(w http.ResponseWriter, r *http.Request) {
	if !loopback.IsSameOrigin(r) {
		http.Error(w, "the run answers only to its own page", http.StatusForbidden)
		return
	}
	if !c.strangers.Take() {
		http.Error(w, "too many connections have yet to give the token", http.StatusServiceUnavailable)
		return
	}
	conn, isAdmitted := c.admit(w, r)
	c.strangers.Free()
	if !isAdmitted {
		return
	}
	defer c.pages.Free()
	defer func() { _ = conn.CloseNow() }() // It may be closed already.
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	go func() {
		defer cancel()
		c.takeRequests(ctx, conn)
	}()
	c.sendBatches(ctx, conn)
}

// admit sends nothing of the run until it has the token. If it succeeds, it has taken a page's slot.
func (c *Control) admit(w http.ResponseWriter, r *http.Request) (*websocket.Conn, bool) {
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return nil, false // Accept has answered.
	}
	conn.SetReadLimit(maxHelloBytes)
	ctx, cancel := context.WithTimeout(r.Context(), helloTimeout)
	defer cancel()
	var hello up.Request
	_, message, err := conn.Read(ctx)
	switch {
	case err != nil || json.Unmarshal(message, &hello) != nil || hello.Op != "hello" || !c.token.Matches(hello.Text):
		sendLast(ctx, conn, up.Batch{End: up.BadToken})
	case !c.pages.Take():
		sendLast(ctx, conn, up.Batch{End: up.Crowded})
	default:
		conn.SetReadLimit(maxCommandBytes)
		return conn, true
	}
	return nil, false
}

func (c *Control) takeRequests(ctx context.Context, conn *websocket.Conn) {
	for {
		_, message, err := conn.Read(ctx)
		if err != nil {
			return
		}
		var request up.Request
		if json.Unmarshal(message, &request) != nil || c.run.Give(ctx, request) != nil {
			sendLast(ctx, conn, up.Batch{End: up.BadRequest})
			return
		}
	}
}

func (c *Control) sendBatches(ctx context.Context, conn *websocket.Conn) {
	for follower := c.run.Follow(); ; {
		batch, err := follower.Next(ctx)
		if err == nil && batch.End != "" {
			sendLast(ctx, conn, batch)
			return
		}
		if err != nil || send(ctx, conn, batch) != nil {
			return
		}
		if batch.Digest == "" { // There is more of the past to send.
			continue
		}
		select {
		case <-time.After(batchEvery):
		case <-c.run.Done():
		}
	}
}

func send(ctx context.Context, conn *websocket.Conn, batch up.Batch) error {
	message, err := json.Marshal(batch)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	return conn.Write(ctx, websocket.MessageText, message)
}

// sendLast closes the socket in good order, so that the batch is not lost. Its failures mean that the page has left.
func sendLast(ctx context.Context, conn *websocket.Conn, batch up.Batch) {
	_ = send(ctx, conn, batch)
	_ = conn.Close(websocket.StatusNormalClosure, batch.End)
}
