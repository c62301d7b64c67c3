// Package bridge links the page to real clusters over a websocket. docs/bridge.md gives the
// security model, and package wire the messages.
package bridge

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"

	"raftarium/server/internal/bridge/board"
	"raftarium/server/internal/bridge/observe"
	"raftarium/server/internal/loopback"
	"raftarium/server/internal/slots"
	"raftarium/server/wire"
)

const (
	maxPages = 8
	// Strangers are sockets that have yet to give the token. They cannot take a page's place.
	maxStrangers = 16
)

// Options configure a bridge.
type Options struct {
	observe.Options
	AllowWrites bool
	// Log is told when a target fails, and when it recovers.
	Log io.Writer
}

// Bridge observes its targets once, however many pages are open.
type Bridge struct {
	options          Options
	token            loopback.Token
	board            *board.Board
	observer         *observe.Observer
	life             context.Context
	end              context.CancelFunc
	pages, strangers slots.Slots
}

// Start begins to observe. Close the bridge when done.
func Start(ctx context.Context, options Options) *Bridge {
	b := &Bridge{options: options, token: loopback.NewToken(), pages: make(slots.Slots, maxPages), strangers: make(slots.Slots, maxStrangers)}
	var logging sync.Mutex
	b.board = &board.Board{OnProblem: func(target wire.Target) {
		logging.Lock()
		defer logging.Unlock()
		news := "it answers again"
		if target.Problem != "" {
			news = strings.Map(printable, target.Problem)
		}
		_, _ = fmt.Fprintf(options.Log, "raftarium: %s at %s: %s\n", target.Product, target.Address, news) // the page is told too
	}}
	b.life, b.end = context.WithCancel(ctx)
	b.observer = observe.Start(b.life, options.Options, b.board)
	return b
}

// printable keeps a server's words from controlling the terminal.
func printable(r rune) rune {
	if r < ' ' || r >= 0x7f && r < 0xa0 {
		return ' '
	}
	return r
}

// Close stops observing, and ends every page's connection.
func (b *Bridge) Close() {
	b.end()
	b.observer.Wait()
}

// URL is the page's, with the token. Browsers send a fragment to no server.
func (b *Bridge) URL(address net.Addr) string {
	return fmt.Sprintf("http://%s/#bridge=%s", address, b.token)
}

// Handler serves the bridge beside the page's files. The files' handler, which lets any origin read,
// never sees a request for /bridge.
func (b *Bridge) Handler(files http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		loopback.Isolate(w.Header())
		switch {
		case !loopback.IsAuthority(r.Host):
			http.Error(w, "the bridge answers only to a loopback address or localhost", http.StatusForbidden)
		case !strings.HasPrefix(r.URL.Path+"/", "/bridge/"):
			files.ServeHTTP(w, r)
		case r.URL.Path != wire.Path:
			http.NotFound(w, r)
		case !loopback.IsSameOrigin(r):
			http.Error(w, "the bridge answers only to its own page", http.StatusForbidden)
		default:
			b.connect(w, r)
		}
	})
}
