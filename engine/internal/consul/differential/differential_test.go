// Package differential sends the same random HTTP requests to the engine and to real Consul 1.7.3, and compares the
// statuses, headers and bodies. docs/http.md lists the requests that it leaves out.
package differential

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"raftarium/engine"
)

var (
	requests  = flag.Int("requests", 3000, "how many requests to compare")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first sequence")
)

const (
	// Each sequence starts from an empty store, so that a failure can be replayed alone.
	sequenceLength = 1000
	// The soonest that a timer of real Consul could change an answer is after a minute: a full sync, a leader's round
	// over its members, or the end of a lock delay. A sequence that is slower than this starts again on new servers.
	longestSequence = 50 * time.Second
	masterToken     = "secret"
)

// layout is what a sequence runs on.
type layout struct {
	// hasACLs denies every request that lacks the master token.
	hasACLs bool
	// hasClient sends the requests to a client agent, so that they and their answers are passed on.
	hasClient bool
}

func (l layout) tokenQuery() string {
	if l.hasACLs {
		return "?token=" + masterToken
	}
	return ""
}

func layoutOf(seed uint64) layout {
	return layout{hasACLs: seed%10 == 3, hasClient: seed%2 == 0}
}

// ownNode is the agent that is asked.
func (l layout) ownNode() string {
	if l.hasClient {
		return "c1"
	}
	return "s1"
}

func TestTheHTTPAPIAnswersAsRealConsulDoes(t *testing.T) {
	requireConsul(t)
	t.Parallel()
	for done, seed := 0, *firstSeed; done < *requests; done, seed = done+sequenceLength, seed+1 {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			for left := min(sequenceLength, *requests-done); left > 0; {
				both := startTwins(t, seed, layoutOf(seed))
				if err := both.run(left); err != nil && both.server.diesOfKnownPanic() {
					t.Log("real Consul panicked, so the sequence goes on with new servers and other requests")
					both.compared--
				} else if err != nil {
					t.Fatalf("%v\nreplay with -seed %d -requests %d", err, seed, sequenceLength)
				}
				left -= both.compared
				t.Logf("compared %d requests", both.compared)
				for _, outcome := range slices.Sorted(maps.Keys(both.outcomes)) {
					t.Logf("%5d %s", both.outcomes[outcome], outcome)
				}
			}
		})
	}
}

// TestADifferenceIsFound gives only the engine one request more, of kinds that show less and less.
func TestADifferenceIsFound(t *testing.T) {
	requireConsul(t)
	t.Parallel()
	both := startTwins(t, 1, layout{})
	put := func(key, value string) request { return request{method: "PUT", target: "/v1/kv/" + key, body: value} }
	for _, test := range []struct {
		extra []request
		read  string
		want  string
	}{
		{[]request{{method: "DELETE", target: "/v1/kv/a"}}, "a", `ours "404`},
		{[]request{put("b", "other")}, "b?raw", `other"`},
		// The value comes back as it was, and only its index has moved.
		{[]request{put("c", "other"), put("c", "same")}, "c", "cannot stand for"},
		// Only a tombstone is left, which shows in the header alone.
		{[]request{put("d/x", "v"), {method: "DELETE", target: "/v1/kv/d/x"}}, "d?keys", "cannot stand for"},
	} {
		both.ask(put(test.read[:1], "same"))
		read := request{method: "GET", target: "/v1/kv/" + test.read}
		if both.ask(read); both.difference != nil {
			t.Fatal(both.difference)
		}
		for _, r := range test.extra {
			if _, err := both.ours.send(r); err != nil {
				t.Fatal(err)
			}
		}
		if both.ask(read); both.difference == nil || !strings.Contains(both.difference.Error(), test.want) {
			t.Errorf("after %v, the difference is %v", test.extra, both.difference)
		}
		both.difference = nil
	}
}

// twins sends each request to both agents.
type twins struct {
	layout
	*correspondence
	seed   uint64
	theirs *realAgent
	ours   *simulatedAgent
	// server is the real one, which is not the agent that is asked if there is a client.
	server   *realAgent
	deadline time.Time
	// raftPort matches the port of the real server, which is 8300 in the simulation.
	raftPort   *regexp.Regexp
	compared   int
	outcomes   map[string]int
	difference error
}

func startTwins(t *testing.T, seed uint64, l layout) *twins {
	t.Helper()
	run := engine.New(engine.Options{Seed: &seed})
	t.Cleanup(run.Close)
	w := &twins{layout: l, correspondence: newCorrespondence(), seed: seed, outcomes: map[string]int{}}
	w.ours = &simulatedAgent{run, "http://127.0.0.1:8500"}
	if err := w.startAgents(t); err != nil {
		t.Fatal(err)
	}
	time.Sleep(secondSync)
	if w.markTime(); w.difference != nil {
		t.Fatal(w.difference)
	}
	w.start = w.indexes[0]
	return w
}

// startAgents gives the real agents the names, addresses and IDs of the simulated ones.
func (w *twins) startAgents(t *testing.T) error {
	command := "sim cluster consul dc1 --members s1"
	settings := map[string]any{"server": true, "bootstrap": true, "node_name": "s1"}
	if w.hasACLs {
		command += " --acl-token " + masterToken
		tokens := map[string]string{"master": masterToken, "agent": masterToken}
		settings["primary_datacenter"] = "dc1"
		settings["acl"] = map[string]any{"enabled": true, "default_policy": "deny", "tokens": tokens}
	}
	if w.hasClient {
		command += "; consul agent -node=c1 -bind=127.0.0.2 -client=127.0.0.2 -data-dir=c1 " +
			"-retry-join=127.0.0.1 >log 2>&1 & :"
	}
	output, err := w.ours.execute(command + "; sleep 5; curl -s localhost:8500/v1/catalog/nodes" + w.tokenQuery())
	if err != nil {
		return err
	}
	ids := idPattern.FindAllString(output, -1) // The client's comes first.
	settings["node_id"] = ids[len(ids)-1]
	w.theirs = startReal(t, "127.0.0.1", settings)
	w.server = w.theirs
	w.raftPort = regexp.MustCompile(fmt.Sprintf(`("Port": ?|"ServicePort": ?|"127\.0\.0\.1:)%d\b`, w.theirs.serverPort))
	w.deadline = w.theirs.syncedAt.Add(longestSequence)
	if w.hasClient {
		join := []string{fmt.Sprint("127.0.0.1:", w.theirs.lanPort)}
		w.theirs = startReal(t, "127.0.0.2", map[string]any{"node_name": "c1", "node_id": ids[0], "start_join": join})
		w.ours.url = "http://127.0.0.2:8500"
	}
	return nil
}

// run stops at the first difference, since the stores may differ from there on.
func (w *twins) run(count int) error {
	// A sequence that starts again has another count, and so other requests.
	g := newGenerator(w, uint64(sequenceLength-count))
	for w.compared < count && w.difference == nil && time.Now().Before(w.deadline) {
		g.step()
	}
	if verdict, ok := w.ours.run.Check(); !ok && w.difference == nil {
		return fmt.Errorf("a check broke: %s", verdict)
	}
	return w.difference
}

var routePattern = regexp.MustCompile(
	`^/v1/(kv|txn|agent/service/(\w*register|maintenance)?|agent/check/\w+|\w+/[\w-]+)`)

// ask compares the answers to a request, and returns the real one.
func (w *twins) ask(r request) response {
	if w.difference != nil {
		return response{}
	}
	w.compared++
	answer := w.send(r)
	w.outcomes[fmt.Sprint(routePattern.FindString(r.target), " ", r.method, " ", answer.status)]++
	if r.method == "PUT" || r.method == "DELETE" {
		w.markTime()
	}
	return answer
}

// markTime writes a key that stays as it is. That moves no table's index, and yet the answer has the index of its own
// log entry. With such a mark after each write, an index that is seen later can only be paired with one of the same
// write. The marks are not counted as requests.
func (w *twins) markTime() {
	w.send(request{method: "PUT", target: "/v1/txn" + w.tokenQuery(), body: `[{"KV":{"Verb":"set","Key":"~mark"}}]`})
}

func (w *twins) send(r request) response {
	if w.difference != nil {
		return response{}
	}
	forReal, forUs := w.forEach(r)
	theirs, err := w.theirs.send(forReal)
	var ours response
	if err == nil {
		theirs.body = w.raftPort.ReplaceAllString(theirs.body, "${1}8300")
		ours, err = w.ours.send(forUs)
	}
	if err == nil {
		err = w.compare(r, theirs, ours)
	}
	if err != nil {
		w.difference = fmt.Errorf("request %d: %s %s %s\n%.2000s\n%w", w.compared, r.method, forReal.target, r.header,
			forReal.body, err)
	}
	return theirs
}

// marked is a real index as a request must give it. One that has no pair becomes 1, which no row has.
func (w *twins) marked(index uint64) uint64 {
	if _, isKnown := w.find(index); isKnown {
		return indexMark + index
	}
	return 1
}

// decode ignores an answer that is not the JSON which the generator hoped for. It has been compared all the same.
func decode[T any](answer response) (value T) {
	_ = json.Unmarshal([]byte(answer.body), &value)
	return value
}
