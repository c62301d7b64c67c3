package listen

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"

	"raftarium/engine/external"
	"raftarium/server/internal/live"
	"raftarium/server/internal/loopback"
)

// MaxRequestBytes is the most that one request or message may have. Each product's own limit is lower by default.
const MaxRequestBytes = 16 << 20

// passedFields are those of a request's header that can change its answer. No other is recorded.
var passedFields = []string{
	"Accept", "Authorization", "Content-Type", leaderField, "Grpc-Metadata-Token", "Upgrade",
	"X-Consul-Namespace", "X-Consul-Token",
}

// door is one life of one member's port.
type door struct {
	ports           *Ports
	run             *live.Run
	member, cluster string
}

// isFromBrowser is true of a request that a web page has made. Only a person's own visit to the address passes.
func isFromBrowser(r *http.Request) bool {
	site := r.Header.Get("Sec-Fetch-Site")
	return !loopback.IsAuthority(r.Host) || r.Header.Get("Origin") != "" || site != "" && site != "none"
}

func (d *door) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if isFromBrowser(r) {
		http.Error(w, "raftarium: this port takes no request from a web page, or for another host's name", http.StatusForbidden)
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxRequestBytes))
	if _, isTooLarge := errors.AsType[*http.MaxBytesError](err); isTooLarge {
		http.Error(w, fmt.Sprintf("raftarium: a request may have at most %d MiB", MaxRequestBytes>>20), http.StatusRequestEntityTooLarge)
		return
	}
	local, _ := r.Context().Value(http.LocalAddrContextKey).(net.Addr) // The server always sets it.
	name, isOpen := d.ports.names.of(local)
	if err != nil || !isOpen || r.Method == external.MethodRPC {
		panic(http.ErrAbortHandler)
	}
	request := external.Request{Client: name, Member: d.member, Method: r.Method, Target: r.URL.RequestURI(), Body: string(body)}
	for _, field := range passedFields {
		if value := r.Header.Get(field); value != "" {
			request.Header.Add(field, value)
		}
	}
	translate := d.translateAddresses(&request)
	call := d.run.Call(request)
	defer call.Close()
	relay(w, r, call, translate)
}

// relay writes a call's answer as it arrives.
func relay(w http.ResponseWriter, r *http.Request, call *live.Call, translate func(body string) string) {
	for hasBegun := false; ; hasBegun = true {
		event, err := call.Next(r.Context())
		if err != nil && (hasBegun || isHangUp(err)) {
			panic(http.ErrAbortHandler)
		} else if err != nil {
			http.Error(w, "raftarium: "+err.Error(), http.StatusNotImplemented)
			return
		}
		for _, field := range event.Header {
			w.Header().Add(field.Name, field.Value)
		}
		if event.Status != 0 {
			w.WriteHeader(event.Status)
		}
		if _, err := io.WriteString(w, translate(event.Body)); err != nil || event.IsLast {
			return
		}
		_ = http.NewResponseController(w).Flush() // A client that has left ends the context.
	}
}
