package site_test

import (
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"raftarium/server/internal/site"
)

func release(version string) fstest.MapFS {
	text := &fstest.MapFile{Data: []byte(strings.Repeat(version, 500))}
	return fstest.MapFS{
		"index.html": text, "embed.js": text, "assets/engine-" + version + ".wasm": text, "assets/story-" + version + ".json.gz": text,
	}
}

func request(handler http.Handler, method, path string, header ...string) *httptest.ResponseRecorder {
	r, w := httptest.NewRequest(method, path, nil), httptest.NewRecorder()
	for i := 0; i+1 < len(header); i += 2 {
		r.Header.Set(header[i], header[i+1])
	}
	handler.ServeHTTP(w, r)
	return w
}

func TestHeadersAndBodies(t *testing.T) {
	const forever = "public, max-age=31536000, immutable"
	handler := site.Handler(release("a"))
	for _, test := range []struct{ path, accept, contentType, cache, encoding string }{
		{"/", "", "text/html; charset=utf-8", "no-cache", ""},
		{"/index.html?x=1", "br, GZIP;q=0.5", "text/html; charset=utf-8", "no-cache", "gzip"},
		{"/embed.js", "gzip; q=0, br", "text/javascript; charset=utf-8", "no-cache", ""},
		{"/assets/engine-a.wasm", "gzip", "application/wasm", forever, "gzip"},
		{"/assets/story-a.json.gz", "gzip", "application/gzip", forever, ""},
	} {
		response := request(handler, "GET", test.path, "Accept-Encoding", test.accept)
		for name, want := range map[string]string{
			"Content-Type": test.contentType, "Cache-Control": test.cache, "Content-Encoding": test.encoding,
			"Access-Control-Allow-Origin": "*", "Cross-Origin-Resource-Policy": "cross-origin", "X-Content-Type-Options": "nosniff",
		} {
			if got := response.Header().Get(name); got != want {
				t.Errorf("%s: %s is %q, want %q", test.path, name, got, want)
			}
		}
		var body io.Reader = response.Body
		if test.encoding == "gzip" {
			body, _ = gzip.NewReader(body)
		}
		if got, err := io.ReadAll(body); err != nil || string(got) != strings.Repeat("a", 500) {
			t.Errorf("%s: got %q, %v", test.path, got, err)
		}
	}
}

func TestATagHoldsForOneVersionAndEncoding(t *testing.T) {
	old := site.Handler(release("a"))
	tag := request(old, "GET", "/embed.js").Header().Get("ETag")
	same := request(old, "GET", "/embed.js", "If-None-Match", tag).Code
	packed := request(old, "GET", "/embed.js", "If-None-Match", tag, "Accept-Encoding", "gzip").Code
	upgraded := request(site.Handler(release("b")), "GET", "/embed.js", "If-None-Match", tag).Code
	if same != 304 || packed != 200 || upgraded != 200 {
		t.Errorf("same file %d, other encoding %d, next version %d", same, packed, upgraded)
	}
}

func TestOnlyFilesAreServed(t *testing.T) {
	handler := site.Handler(release("a"))
	for _, path := range []string{"/assets", "/assets/", "/assets/engine-b.wasm", "/index.html/", "/../index.html", "/."} {
		if response := request(handler, "GET", path); response.Code != 404 || response.Header().Get("Cache-Control") != "no-store" {
			t.Errorf("%s: %d %v", path, response.Code, response.Header())
		}
	}
	if code := request(handler, "POST", "/").Code; code != 405 {
		t.Errorf("POST: %d", code)
	}
}

// folder is a directory that a site is written to.
type folder struct {
	*testing.T
	dir string
}

func (f folder) write(version string, force bool) []string {
	f.Helper()
	kept, err := site.Write(release(version), f.dir, force)
	if err != nil {
		f.Fatal(err)
	}
	return kept
}

func (f folder) edit(name string) {
	if err := os.WriteFile(filepath.Join(f.dir, name), []byte("mine"), 0o600); err != nil {
		f.Fatal(err)
	}
}

func (f folder) expect(name, start string) {
	f.Helper()
	if got, err := os.ReadFile(filepath.Clean(filepath.Join(f.dir, name))); err != nil || !strings.HasPrefix(string(got), start) {
		f.Errorf("%s: got %.40q, %v; want %q", name, got, err, start)
	}
}

func TestAnUpgradeKeepsOlderAssetsAndOtherFiles(t *testing.T) {
	f := folder{t, filepath.Join(t.TempDir(), "docs", "raftarium")}
	f.write("a", false)
	f.edit("notes.txt")
	f.write("b", false)
	f.expect("index.html", "bbb")
	f.expect("assets/engine-a.wasm", "aaa")
	f.expect("assets/engine-b.wasm", "bbb")
	f.expect("notes.txt", "mine")
	f.expect(".nojekyll", "")
	f.expect("_headers", "/assets/*\n  Cache-Control: public, max-age=31536000, immutable\n  Access-Control-Allow-Origin: *\n")
}

func TestAPageThatIsNotOursStopsTheWholeWrite(t *testing.T) {
	for _, editedOurs := range []bool{false, true} {
		f := folder{t, t.TempDir()}
		if editedOurs {
			f.write("a", false)
		}
		f.edit("index.html")
		_, err := site.Write(release("b"), f.dir, false)
		if conflict, ok := errors.AsType[*site.ConflictError](err); !ok || len(conflict.Paths) != 1 {
			t.Fatalf("got %v", err)
		}
		f.expect("index.html", "mine")
		if _, err := os.Stat(filepath.Join(f.dir, "assets", "engine-b.wasm")); err == nil {
			t.Error("it wrote part of the site")
		}
		f.write("b", true)
		f.expect("index.html", "bbb")
	}
}

func TestTheUsersHeadersSurviveForce(t *testing.T) {
	f := folder{t, t.TempDir()}
	f.edit("_headers")
	if kept := f.write("a", true); len(kept) != 1 {
		t.Errorf("kept %q", kept)
	}
	f.expect("_headers", "mine")
}

func TestEntryFilesWaitForTheirAssets(t *testing.T) {
	f := folder{t, t.TempDir()}
	// Reading through a dangling link finds nothing, and writing through it fails.
	if err := os.Symlink("nowhere", filepath.Join(f.dir, "assets")); err != nil {
		t.Skip(err)
	}
	if _, err := site.Write(release("a"), f.dir, false); err == nil {
		t.Fatal("it wrote assets through a dangling link")
	}
	if _, err := os.Stat(filepath.Join(f.dir, "index.html")); err == nil {
		t.Error("it published a page whose assets are missing")
	}
}
