// Package loopbacktest holds a test's server to the rules of package loopback.
package loopbacktest

import (
	"net/http"
	"strings"
	"testing"
)

// Handshake is a request for a websocket, and the status that it must get.
type Handshake struct {
	Path, Host, Origin string
	Status             int
}

// Expect sends a handshake to the test's own server. Only the page's files may be read by any origin, and nothing
// may be framed.
func (h Handshake) Expect(t *testing.T, serverURL string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, serverURL+h.Path, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Host = h.Host
	request.Header = http.Header{
		"Connection": {"Upgrade"}, "Upgrade": {"websocket"},
		"Sec-Websocket-Version": {"13"}, "Sec-Websocket-Key": {"AAAAAAAAAAAAAAAAAAAAAA=="},
	}
	if h.Origin != "" {
		request.Header.Set("Origin", h.Origin)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	header := response.Header
	isPublic := header.Get("Access-Control-Allow-Origin") != ""
	if response.StatusCode != h.Status || isPublic != (h.Status == http.StatusOK) {
		t.Errorf("%+v: status %d with %v", h, response.StatusCode, header)
	}
	if header.Get("Content-Security-Policy") != "frame-ancestors 'none'" || header.Get("X-Frame-Options") != "DENY" {
		t.Errorf("%+v may be framed: %v", h, header)
	}
}

// FromOwnPage is the handshake that the server's own page would send.
func FromOwnPage(serverURL, path string, status int) Handshake {
	return Handshake{path, strings.TrimPrefix(serverURL, "http://"), serverURL, status}
}

// ExpectOnlyOwnPage checks that no other page can open the socket at a path, and that no other host's name is served.
func ExpectOnlyOwnPage(t *testing.T, serverURL, path string) {
	t.Helper()
	own := strings.TrimPrefix(serverURL, "http://")
	for _, handshake := range []Handshake{
		FromOwnPage(serverURL, path, http.StatusSwitchingProtocols),
		{path, "localhost:9000", "http://localhost:9000", http.StatusSwitchingProtocols}, // a forwarded port
		{path, own, "", http.StatusForbidden},
		{path, own, "null", http.StatusForbidden},
		{path, own, "http://example.test", http.StatusForbidden},
		{path, own, "http://127.0.0.1:1", http.StatusForbidden},
		{path, "example.test", "http://example.test", http.StatusForbidden},
		{path, "localhost.example.test", "http://localhost.example.test", http.StatusForbidden},
		{"/", "example.test", "", http.StatusForbidden},
		{"/", own, "", http.StatusOK},
	} {
		handshake.Expect(t, serverURL)
	}
}
