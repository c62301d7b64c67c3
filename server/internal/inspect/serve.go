package inspect

import (
	"net"
	"net/http"
	"strings"

	"raftarium/server/internal/loopback"
	"raftarium/server/wire/inspection"
)

// Server gives a document to whoever has its token. The page's files hold nothing of it, so they need no token.
type Server struct {
	document []byte
	files    http.Handler
	token    loopback.Token
}

// NewServer takes a document's JSON.
func NewServer(document []byte, files http.Handler) *Server {
	return &Server{document, files, loopback.NewToken()}
}

// URL is the page's, with the token.
func (s *Server) URL(address net.Addr) string {
	return "http://" + address.String() + "/#" + inspection.TokenPrefix + string(s.token)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	loopback.Isolate(header)
	switch {
	case !loopback.IsAuthority(r.Host):
		http.Error(w, "inspect answers only to a loopback address or localhost", http.StatusForbidden)
	// The files' handler lets any origin read, so it never sees a request under /inspect.
	case !strings.HasPrefix(r.URL.Path+"/", "/inspect/"):
		s.files.ServeHTTP(w, r)
	// A browser sends no Origin with a GET from the page's own.
	case r.Header.Get("Origin") != "" && !loopback.IsSameOrigin(r):
		http.Error(w, "inspect answers only to its own page", http.StatusForbidden)
	case !s.token.Matches(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")):
		http.Error(w, "the token is not this server's", http.StatusForbidden)
	case r.URL.Path != inspection.Path || r.Method != http.MethodGet:
		http.NotFound(w, r)
	default:
		header.Set("Content-Type", "application/json")
		header.Set("Cache-Control", "no-store")
		header.Set("X-Content-Type-Options", "nosniff")
		_, _ = w.Write(s.document) // A page that has left needs no answer.
	}
}
