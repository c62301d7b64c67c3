package differential

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/sim"
)

// TestTheGatewayAnswersAsRealEtcdDoes draws the same requests as the test of the typed API. But here they go to
// both servers as the same bytes, and the answers are compared as bytes.
func TestTheGatewayAnswersAsRealEtcdDoes(t *testing.T) {
	binary := buildEtcd(t)
	for done, seed := 0, *firstSeed; done < *operations; done, seed = done+sequenceLength, seed+1 {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			both := &twins{reference: startEtcd(t, binary), generator: newGenerator(seed), tokens: map[string]string{}}
			both.outcomes = map[string]int{}
			withHTTP(t, seed, func(handler client.HTTPHandler, caller client.Caller) {
				both.engine, both.caller = handler, caller
				both.run(min(sequenceLength, *operations-done))
			})
			if both.difference != nil {
				t.Fatalf("%v\nreplay with -seed %d -operations %d", both.difference, seed, sequenceLength)
			}
			for _, outcome := range slices.Sorted(maps.Keys(both.outcomes)) {
				t.Logf("%5d %s", both.outcomes[outcome], outcome)
			}
		})
	}
}

// withHTTP runs body as a client of one member's HTTP API, which it finds as curl does.
func withHTTP(t *testing.T, seed uint64, body func(client.HTTPHandler, client.Caller)) {
	t.Helper()
	withCluster(t, seed, func(c simulatedCluster, task *sim.Task) {
		local, address := c.world.Machines.Local, client.ParseEndpoint(c.chosen.Address).Address
		for ; ; task.Sleep(time.Second) {
			if bound, err := local.Connect(address); err == nil {
				if handler, err := bound.(client.HTTPPort).AcceptHTTP(local, address.Host, nil); err == nil {
					body(handler, client.Caller{Task: task, Name: "test"})
					return
				}
			}
		}
	})
}

// twins is an HTTP transport that sends each request to both servers, and gives real etcd's answer.
type twins struct {
	*generator
	reference gateway
	engine    client.HTTPHandler
	caller    client.Caller
	// tokens has the engine's token for each of real etcd's.
	tokens     map[string]string
	sent       int
	outcomes   map[string]int
	difference error
}

// post is one HTTP request.
type post struct{ method, path, token, body string }

// run stops at the first difference, since the stores may differ from there on.
func (w *twins) run(count int) {
	both, tokens := gateway{url: w.reference.url, http: &http.Client{Transport: w}}, map[string]string{}
	for w.sent < count && w.difference == nil {
		if w.written == "" && w.oneIn(12) {
			w.digress(tokens[pick(w.generator, users...)])
		}
		r := w.next()
		w.observe(r, r.askOf(both, tokens))
	}
}

// RoundTrip spells a request afresh, and may first send a spoilt copy of it.
func (w *twins) RoundTrip(request *http.Request) (*http.Response, error) {
	var message object
	decoder := json.NewDecoder(request.Body)
	decoder.UseNumber()
	if err := decoder.Decode(&message); err != nil {
		return nil, err
	}
	p := post{method: "POST", path: w.spellPath(request.URL.Path), token: request.Header.Get("Authorization")}
	if create, isWatch := message["create_request"].(object); isWatch {
		w.varyWatch(create)
	} else if w.oneIn(8) {
		spoilt := p
		spoilt.body = w.spoil(request.URL.Path, message)
		w.ask("malformed", spoilt)
	}
	p.body = w.spell(message)
	return w.send(strings.TrimPrefix(request.URL.Path, "/v3/"), p)
}

// ask sends a request, and returns the first message of the answer, if it is JSON.
func (w *twins) ask(kind string, p post) (message object) {
	if response, err := w.send(kind, p); err == nil {
		defer response.Body.Close()
		_ = json.NewDecoder(response.Body).Decode(&message) // Its text has been compared, whatever it is.
	}
	return message
}

func (w *twins) send(kind string, p post) (*http.Response, error) {
	if w.difference != nil {
		return nil, w.difference
	}
	w.sent++
	request, err := http.NewRequest(p.method, w.reference.url+p.path, strings.NewReader(p.body))
	if err != nil {
		return nil, w.fail(p, err)
	}
	own := client.HTTPRequest{Method: p.method, Path: request.URL.Path, Query: request.URL.Query(), Body: p.body}
	if p.token != "" {
		scheme := sometimes(w.generator, 3, "Bearer ")
		request.Header.Set("Authorization", scheme+p.token)
		own.Header.Add("Authorization", scheme+cmp.Or(w.tokens[p.token], p.token))
	}
	want, err := w.reference.http.Do(request)
	if err != nil {
		return nil, w.fail(p, err)
	}
	got, err := w.engine(w.caller, own)
	if err != nil {
		return nil, w.fail(p, errors.Join(err, want.Body.Close()))
	}
	body := &comparedBody{twins: w, post: p, want: want, reader: bufio.NewReader(want.Body), got: got}
	w.outcomes[fmt.Sprint(kind, " ", want.StatusCode)]++
	// The status is compared along with the first line, which says more when they differ.
	if err := body.compareNext(); err != nil {
		return nil, errors.Join(err, body.Close())
	}
	return &http.Response{StatusCode: want.StatusCode, Status: want.Status, Body: body}, nil
}

func (w *twins) fail(p post, err error) error {
	w.difference = fmt.Errorf("request %d: %s %s, token %q\n%.2000s\n%w", w.sent, p.method, p.path, p.token, p.body, err)
	return w.difference
}

// comparedBody is real etcd's body. Each line of a stream is compared as it is read.
type comparedBody struct {
	*twins
	post   post
	want   *http.Response
	reader *bufio.Reader
	got    client.HTTPResponse
	unread bytes.Buffer
}

func (b *comparedBody) Read(into []byte) (int, error) {
	if b.unread.Len() == 0 && b.got.Stream != nil {
		var err error
		if b.got.Body, err = b.got.Stream.Next(); err != nil && !errors.Is(err, io.EOF) {
			return 0, b.fail(b.post, err)
		}
		if err := b.compareNext(); err != nil {
			return 0, err
		}
	}
	return b.unread.Read(into)
}

func (b *comparedBody) Close() error {
	if b.got.Stream != nil {
		b.got.Stream.Close()
	}
	return b.want.Body.Close()
}

var tokenPattern = regexp.MustCompile(`"token": *"([^"]*)"`)

// compareNext compares the latest part of the engine's body with the next line of etcd's stream, or all of its body.
func (b *comparedBody) compareNext() error {
	delimiter := byte(0)
	if b.got.Stream != nil {
		delimiter = '\n'
	}
	text, err := b.reader.ReadString(delimiter)
	if err != nil && !errors.Is(err, io.EOF) {
		return b.fail(b.post, err)
	}
	b.unread.WriteString(text)
	const format = "%d %s\n%s"
	gotType := b.got.WireHeader(sim.Epoch).Get("Content-Type")
	got := fmt.Sprintf(format, b.got.Status, gotType, masked(b.post.path, b.got.Body))
	want := fmt.Sprintf(format, b.want.StatusCode, b.want.Header.Get("Content-Type"), masked(b.post.path, tidied(text)))
	if difference := differText(got, want); difference != "" {
		return b.fail(b.post, errors.New(difference))
	}
	if token := tokenPattern.FindStringSubmatch(text); token != nil {
		b.tokens[token[1]] = tokenPattern.FindStringSubmatch(b.got.Body)[1]
	}
	return nil
}

// tidied takes out the spaces that protojson varies from one build to the next.
func tidied(text string) string {
	var compact bytes.Buffer
	if json.Compact(&compact, []byte(text)) != nil {
		return text
	}
	if strings.HasSuffix(text, "\n") {
		compact.WriteByte('\n')
	}
	return strings.ReplaceAll(compact.String(), "proto:\u00a0", "proto: ")
}

var (
	identityPattern  = regexp.MustCompile(`("(?:cluster_id|member_id|raft_term|token)"):"[^"]+"`)
	timeLeftPattern  = regexp.MustCompile(`("TTL"):"\d+"`)
	statusPattern    = regexp.MustCompile(`("(?:dbSize|dbSizeInUse|leader|raftIndex|raftTerm|raftAppliedIndex)"):"\d+"`)
	membersPattern   = regexp.MustCompile(`("members"):\[.+\]`)
	unorderedPattern = regexp.MustCompile(`"(?:keys|leases)":\[([^\]]*)\]`)
)

// masked hides what differs between any two clusters, or with the clock, and sorts what etcd gives in no fixed order.
func masked(path, text string) string {
	const mask = "$1:*"
	text = identityPattern.ReplaceAllString(text, mask)
	switch {
	case strings.HasSuffix(path, "/timetolive"):
		text = timeLeftPattern.ReplaceAllString(text, mask)
	case strings.HasSuffix(path, "/maintenance/status"):
		text = statusPattern.ReplaceAllString(text, mask)
	case strings.HasSuffix(path, "/member/list"):
		text = membersPattern.ReplaceAllString(text, mask)
	}
	if list := unorderedPattern.FindStringSubmatch(text); list != nil {
		items := slices.Sorted(strings.SplitSeq(list[1], ","))
		text = strings.Replace(text, "["+list[1]+"]", "["+strings.Join(items, ",")+"]", 1)
	}
	return text
}
