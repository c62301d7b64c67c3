package inspect_test

import (
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"

	"raftarium/server/internal/inspect"
	"raftarium/server/internal/site"
	"raftarium/server/wire/inspection"
)

func TestOnlyTheOwnPageWithTheTokenGetsTheDocument(t *testing.T) {
	const own, document = "127.0.0.1:9000", `{"private":true}`
	server := inspect.NewServer([]byte(document), site.Handler(fstest.MapFS{"index.html": {Data: []byte("page")}}))
	_, token, _ := strings.Cut(server.URL(&net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 9000}), "/#inspect=")
	for _, test := range []struct {
		path, host, origin, token string
		status                    int
	}{
		{inspection.Path, own, "", token, http.StatusOK},
		{inspection.Path, "localhost:1", "http://localhost:1", token, http.StatusOK},
		{inspection.Path, own, "", "", http.StatusForbidden},
		{inspection.Path, own, "", token + "x", http.StatusForbidden},
		{inspection.Path, own, "http://example.test", token, http.StatusForbidden},
		{inspection.Path, own, "null", token, http.StatusForbidden},
		{inspection.Path, "example.test", "", token, http.StatusForbidden},
		{"/inspect/other", own, "", token, http.StatusNotFound},
		{"/", "example.test", "", "", http.StatusForbidden},
		{"/", own, "", "", http.StatusOK},
	} {
		request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+test.host+test.path, nil)
		request.Header = http.Header{"Origin": {test.origin}, "Authorization": {"Bearer " + test.token}}
		response := httptest.NewRecorder()
		server.ServeHTTP(response, request)
		header, isGiven := response.Header(), response.Body.String() == document
		if response.Code != test.status || isGiven != (test.status == http.StatusOK && test.path != "/") {
			t.Errorf("%+v: status %d with %s", test, response.Code, response.Body)
		}
		isShared := header.Get("Access-Control-Allow-Origin") != "" || header.Get("Cache-Control") != "no-store"
		if isGiven && isShared || header.Get("X-Frame-Options") != "DENY" {
			t.Errorf("%+v: %v", test, header)
		}
	}
}
