// Package site serves the built page, or writes it to a folder for any file host.
package site

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strconv"
	"strings"
	"sync"
	"time"
)

// The system's table is not used: it differs between machines, and Windows may call a script text/plain.
var contentTypes = map[string]string{
	".css":  "text/css; charset=utf-8",
	".gz":   "application/gzip",
	".html": "text/html; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".json": "application/json",
	".md":   "text/markdown; charset=utf-8",
	".png":  "image/png",
	".svg":  "image/svg+xml",
	".txt":  "text/plain; charset=utf-8",
	".wasm": "application/wasm",
}

// publicHeaders let pages on other origins use the files.
var publicHeaders = [][2]string{
	{"Access-Control-Allow-Origin", "*"},
	{"Cross-Origin-Resource-Policy", "cross-origin"},
	{"X-Content-Type-Options", "nosniff"},
}

// hashed says whether a file's name changes whenever its content does.
func hashed(name string) bool { return strings.HasPrefix(name, "assets/") }

func cacheControl(name string) string {
	if hashed(name) {
		return "public, max-age=31536000, immutable"
	}
	return "no-cache"
}

// Handler serves files, which must not change afterwards. Any origin may read what it serves,
// so mount private routes beside it and not behind it.
func Handler(files fs.FS) http.Handler { return &handler{files: files} }

type handler struct {
	files fs.FS
	// loaded maps the name of a file that exists to a func() (*resource, error), which reads it once.
	loaded sync.Map
}

type resource struct {
	content []byte
	digest  string
	gzipped func() []byte
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	for _, pair := range publicHeaders {
		header.Set(pair[0], pair[1])
	}
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		header.Set("Allow", "GET, HEAD")
		http.Error(w, "only GET and HEAD are served", http.StatusMethodNotAllowed)
		return
	}
	name := strings.TrimPrefix(r.URL.Path, "/")
	if name == "" {
		name = "index.html"
	}
	file, err := h.load(name)
	if err != nil {
		header.Set("Cache-Control", "no-store") // the next version may have it
		http.NotFound(w, r)
		return
	}

	contentType, known := contentTypes[path.Ext(name)]
	if !known {
		contentType = "application/octet-stream"
	}
	header.Set("Content-Type", contentType)
	header.Set("Cache-Control", cacheControl(name))
	body, tag := file.content, file.digest
	// A .gz file is a recording that the page unpacks itself.
	if path.Ext(name) != ".gz" {
		header.Set("Vary", "Accept-Encoding")
		if acceptsGzip(r) && len(file.gzipped()) < len(body) {
			header.Set("Content-Encoding", "gzip")
			body, tag = file.gzipped(), tag+"-gzip"
		}
	}
	header.Set("ETag", strconv.Quote(tag))
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(body))
}

func (h *handler) load(name string) (*resource, error) {
	if info, err := fs.Stat(h.files, name); err != nil || info.IsDir() {
		return nil, fs.ErrNotExist
	}
	read, _ := h.loaded.LoadOrStore(name, sync.OnceValues(func() (*resource, error) {
		content, err := fs.ReadFile(h.files, name)
		return &resource{content, digest(content)[:32], sync.OnceValue(func() []byte { return compress(content) })}, err
	}))
	return read.(func() (*resource, error))()
}

func digest(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

func compress(content []byte) []byte {
	level := gzip.BestCompression
	if len(content) > 1<<20 {
		level = gzip.BestSpeed // the first reader waits for this
	}
	// The level is valid, and writing to memory cannot fail.
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, level)
	_, _ = writer.Write(content)
	_ = writer.Close()
	return packed.Bytes()
}

func acceptsGzip(r *http.Request) bool {
	for offer := range strings.SplitSeq(strings.ToLower(strings.Join(r.Header.Values("Accept-Encoding"), ",")), ",") {
		coding, weight, weighted := strings.Cut(strings.ReplaceAll(offer, " ", ""), ";q=")
		if coding == "gzip" {
			quality, _ := strconv.ParseFloat(weight, 64)
			return !weighted || quality > 0
		}
	}
	return false
}
