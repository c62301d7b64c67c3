package client

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/pki"
	"raftarium/engine/internal/sim"
)

// HTTPHandler is a product's HTTP API. It blocks the caller until the response begins. An error means that no
// response came: it is rpcerr.ErrConnectionLost, or a refusal of what is not modelled.
type HTTPHandler func(caller Caller, request HTTPRequest) (HTTPResponse, error)

// HTTPPort is what a product binds at an address that speaks HTTP.
type HTTPPort interface {
	// AcceptHTTP makes the handshake with a client that has named a host. TLS is nil for a plain connection.
	// It takes no time, and its error is a ConnectError.
	AcceptHTTP(from *machine.Machine, host string, tls *pki.Client) (HTTPHandler, error)
}

// HTTPTarget is where a program wants to send a request.
type HTTPTarget struct {
	From *machine.Machine
	URL
	// The rest shape the default cluster, as the same fields of EtcdConfig do.
	Path    string
	TLS     TLSFiles
	Assumed func(text string)
}

// HTTPDialer finds the port at an address. Its error is a ConnectError, or a refusal.
type HTTPDialer func(task *sim.Task, target HTTPTarget) (HTTPPort, error)

// HTTPRequest is a whole request.
type HTTPRequest struct {
	Method string
	// Path has no escapes left in it.
	Path  string
	Query url.Values
	// RawQuery is the query as it was written, which a redirection keeps.
	RawQuery string
	Header   HTTPHeader
	Body     string
	// Message, if set, is the typed request of a gRPC call, and stands for the body. The answer has one too.
	Message any
}

// HTTPResponse is a response, or the start of one.
type HTTPResponse struct {
	Status int
	// Header has the fields that the product sets. WireHeader adds those that any server would.
	Header HTTPHeader
	Body   string
	// Message stands for the body of a success, if the request had one.
	Message any
	// Stream, if set, has the rest of the body. The caller must close it.
	Stream HTTPStream
}

// HTTPStream is a body that comes in parts. Only the caller that made the request may read it.
type HTTPStream interface {
	// Next blocks until the next part. Its error is io.EOF at the proper end, and otherwise as in HTTPHandler.
	Next() (string, error)
	Close()
}

// HTTPSender is a stream that also takes more of the request. Send does not block, and any task may call it.
type HTTPSender interface {
	Send(message string)
	// Unserved counts the messages that have been sent, and that the server has yet to take.
	Unserved() int
}

// ExternalPort is where a member, or a client agent, takes programs that are outside the run.
type ExternalPort struct {
	Member, Product, Cluster string
	// Address is the one that it has in the run, as HOST:PORT.
	Address string
	// PID tells one life of its process from the next. It is 0, and Accept is nil, while it is down.
	PID int
	// IsSilent is true while the process reads nothing from its connections, as when it is paused.
	IsSilent bool
	// Advertised has the hosts by which a Consul agent's peers know it, on the LAN and on the WAN.
	Advertised [2]string
	// Accept fails with ErrNotServing for as long as the process says nothing. With isRPC, the handler is for gRPC.
	Accept func(isRPC bool) (HTTPHandler, error)
}

// HTTPField is one line of a header.
type HTTPField struct{ Name, Value string }

// HTTPHeader is the fields of a request or a response, in order.
type HTTPHeader []HTTPField

// Get returns the value of the first field with a name, in any case, or "".
func (h HTTPHeader) Get(name string) string {
	for _, field := range h {
		if strings.EqualFold(field.Name, name) {
			return field.Value
		}
	}
	return ""
}

// Add appends a field.
func (h *HTTPHeader) Add(name, value string) { *h = append(*h, HTTPField{name, value}) }

// These are the types of content that the products serve.
const (
	PlainText = "text/plain; charset=utf-8"
	JSON      = "application/json"
)

// These are the statuses that the products give.
const (
	StatusOK                 = 200
	StatusMovedPermanently   = 301
	StatusTemporaryRedirect  = 307
	StatusBadRequest         = 400
	StatusUnauthorized       = 401
	StatusForbidden          = 403
	StatusNotFound           = 404
	StatusMethodNotAllowed   = 405
	StatusConflict           = 409
	StatusPreconditionFailed = 412
	StatusTooLarge           = 413
	StatusTooManyRequests    = 429
	StatusServerError        = 500
	StatusNotImplemented     = 501
	StatusServiceUnavailable = 503
	StatusGatewayTimeout     = 504
)

var statusTexts = map[int]string{
	StatusOK:                 "OK",
	StatusMovedPermanently:   "Moved Permanently",
	StatusTemporaryRedirect:  "Temporary Redirect",
	StatusBadRequest:         "Bad Request",
	StatusUnauthorized:       "Unauthorized",
	StatusForbidden:          "Forbidden",
	StatusNotFound:           "Not Found",
	StatusMethodNotAllowed:   "Method Not Allowed",
	StatusConflict:           "Conflict",
	StatusPreconditionFailed: "Precondition Failed",
	StatusTooLarge:           "Request Entity Too Large",
	StatusTooManyRequests:    "Too Many Requests",
	StatusServerError:        "Internal Server Error",
	StatusNotImplemented:     "Not Implemented",
	StatusServiceUnavailable: "Service Unavailable",
	StatusGatewayTimeout:     "Gateway Timeout",
}

// StatusText is the phrase that goes with a status.
func StatusText(status int) string { return statusTexts[status] }

// Respond makes a whole response. With no type of content, it is taken to be plain text.
func Respond(status int, contentType, body string) HTTPResponse {
	response := HTTPResponse{Status: status, Body: body}
	if contentType != "" {
		response.Header.Add("Content-Type", contentType)
	}
	return response
}

// RespondText makes a response of one line, as Go's http.Error does.
func RespondText(status int, line string) HTTPResponse {
	response := Respond(status, PlainText, line+"\n")
	response.Header.Add("X-Content-Type-Options", "nosniff")
	return response
}

// CleanPath drops dots and doubled slashes, as Go's server does before it looks for a route.
func CleanPath(text string) string {
	cleaned := path.Clean("/" + text)
	if strings.HasSuffix(text, "/") && cleaned != "/" {
		cleaned += "/"
	}
	return cleaned
}

var linkEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&#34;", "'", "&#39;")

// Redirect sends a request on to another path with the same query, as Go's server does.
func (r HTTPRequest) Redirect(status int, to string) HTTPResponse {
	response := HTTPResponse{Status: status}
	location := (&url.URL{Path: to, RawQuery: r.RawQuery}).String()
	response.Header.Add("Location", location)
	if r.Method == "GET" {
		response.Header.Add("Content-Type", "text/html; charset=utf-8")
		link := linkEscaper.Replace(location)
		response.Body = `<a href="` + link + `">` + StatusText(status) + "</a>.\n\n"
	}
	return response
}

// Go's server sends a longer body than this in chunks.
const longestUnchunkedBody = 2048

// WireHeader is the header as a server written in Go would send it on a date.
func (r HTTPResponse) WireHeader(date time.Time) HTTPHeader {
	header := slices.Clone(r.Header)
	slices.SortStableFunc(header, func(a, b HTTPField) int { return cmp.Compare(a.Name, b.Name) })
	header.Add("Date", date.UTC().Format("Mon, 02 Jan 2006 15:04:05 GMT"))
	hasLength := header.Get("Content-Length") != ""
	isChunked := r.Stream != nil || len(r.Body) > longestUnchunkedBody && !hasLength
	if !isChunked && !hasLength {
		header.Add("Content-Length", strconv.Itoa(len(r.Body)))
	}
	if r.Body != "" && header.Get("Content-Type") == "" {
		header.Add("Content-Type", PlainText)
	}
	if isChunked {
		header.Add("Transfer-Encoding", "chunked")
	}
	return header
}
