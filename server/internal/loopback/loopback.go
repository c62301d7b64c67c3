// Package loopback keeps web sites away from a server that is meant for its own machine. The bridge and
// `raftarium up` are both such servers.
package loopback

import (
	"crypto/rand"
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
)

// IsHost reports whether a host can only mean this machine. It looks up no name.
func IsHost(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// IsAuthority is IsHost for a host that may have a port, as the Host of a request does. A web site whose name has
// been made to resolve to this machine sends that name.
func IsAuthority(authority string) bool { return IsHost((&url.URL{Host: authority}).Hostname()) }

// IsSameOrigin reports whether a request comes from a page that this server has served.
func IsSameOrigin(r *http.Request) bool { return r.Header.Get("Origin") == "http://"+r.Host }

// Isolate sets the fields that stop another site from framing a page, or from holding on to its window.
func Isolate(header http.Header) {
	header.Set("Content-Security-Policy", "frame-ancestors 'none'")
	header.Set("X-Frame-Options", "DENY")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
}

// Token is a secret that a server prints when it starts.
type Token string

// NewToken returns a token that nobody can guess.
func NewToken() Token { return Token(rand.Text()) }

// Matches takes as long wherever a text differs from the token.
func (t Token) Matches(text string) bool {
	return subtle.ConstantTimeCompare([]byte(text), []byte(t)) == 1
}
