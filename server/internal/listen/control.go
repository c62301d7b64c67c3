package listen

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"raftarium/server/internal/live"
	"raftarium/server/internal/loopback"
	"raftarium/server/internal/slots"
	"raftarium/server/wire/up"
)

const (
	execPath        = "/up/exec"
	maxCommandBytes = 1 << 20
	// The token is in the fragment of the run's URL, which a browser sends to nobody.
	tokenPrefix = "up="
)

// Control takes commands for a run and lets pages follow it, for whoever has its token.
type Control struct {
	run              *live.Run
	token            loopback.Token
	files            http.Handler
	pages, strangers slots.Slots
}

// NewControl makes a token that nobody can guess. The page's files hold nothing of the run, so they need no token.
func NewControl(run *live.Run, files http.Handler) *Control {
	return &Control{run, loopback.NewToken(), files, make(slots.Slots, maxPages), make(slots.Slots, maxStrangers)}
}

// URL is what RAFTARIUM_URL holds.
func (c *Control) URL(address net.Addr) string {
	return "http://" + address.String() + "/#" + tokenPrefix + string(c.token)
}

// execPart is one line of the answer to a command. The last has its status.
type execPart struct {
	Stdout []byte `json:"stdout,omitempty"`
	Stderr []byte `json:"stderr,omitempty"`
	Status *int   `json:"status,omitempty"`
}

func (c *Control) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	loopback.Isolate(w.Header())
	switch {
	case !loopback.IsAuthority(r.Host):
		http.Error(w, "the run answers only to a loopback address or localhost", http.StatusForbidden)
	case r.URL.Path == up.Path:
		c.servePage(w, r)
	case strings.HasPrefix(r.URL.Path+"/", "/up/"): // The files' handler lets any origin read, so it never sees these.
		c.serveCommand(w, r)
	default:
		c.files.ServeHTTP(w, r)
	}
}

func (c *Control) serveCommand(w http.ResponseWriter, r *http.Request) {
	if isFromBrowser(r) || !c.token.Matches(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")) {
		http.Error(w, "the token is not this run's", http.StatusForbidden)
		return
	}
	if r.URL.Path != execPath || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	command, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxCommandBytes))
	if err != nil {
		http.Error(w, fmt.Sprintf("a command may have at most %d MiB", maxCommandBytes>>20), http.StatusRequestEntityTooLarge)
		return
	}
	call := c.run.Exec(string(command))
	defer call.Close()
	for {
		event, err := call.Next(r.Context())
		part := execPart{Stdout: []byte(event.Body)}
		if event.IsLast {
			part.Status = &event.ExitStatus
		} else if event.IsStderr {
			part = execPart{Stderr: part.Stdout}
		}
		if err != nil || json.NewEncoder(w).Encode(part) != nil || event.IsLast {
			return
		}
		_ = http.NewResponseController(w).Flush() // A client that has left ends the context.
	}
}

// Exec runs a shell line in the run at a URL that Control gave, and returns its status.
func Exec(ctx context.Context, runURL, command string, stdout, stderr io.Writer) (int, error) {
	address, err := url.Parse(runURL)
	isOwn := err == nil && address.Scheme == "http" && loopback.IsAuthority(address.Host)
	if !isOwn || !strings.HasPrefix(address.Fragment, tokenPrefix) {
		return 0, errors.New("RAFTARIUM_URL is not one that `raftarium up` has printed")
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+address.Host+execPath, strings.NewReader(command))
	if err != nil {
		return 0, err
	}
	request.Header.Set("Authorization", "Bearer "+strings.TrimPrefix(address.Fragment, tokenPrefix))
	response, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Do(request)
	if err != nil {
		return 0, fmt.Errorf("no run answers at %s; is `raftarium up` still running?", address.Host)
	}
	defer func() { _ = response.Body.Close() }() // It was only read.
	if response.StatusCode != http.StatusOK {
		why, _ := io.ReadAll(io.LimitReader(response.Body, 200)) // Without it, the status still says enough.
		return 0, fmt.Errorf("%s refused the command: %s: %s", address.Host, response.Status, bytes.TrimSpace(why))
	}
	return copyOutput(response.Body, stdout, stderr)
}

func copyOutput(answer io.Reader, stdout, stderr io.Writer) (int, error) {
	for parts := json.NewDecoder(answer); ; {
		var part execPart
		if parts.Decode(&part) != nil {
			return 0, errors.New("the run stopped before the command had ended")
		}
		if part.Status != nil {
			return *part.Status, nil
		}
		_, outErr := stdout.Write(part.Stdout)
		_, errErr := stderr.Write(part.Stderr)
		if err := errors.Join(outErr, errErr); err != nil {
			return 0, err
		}
	}
}
