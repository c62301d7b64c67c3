package httpapi_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"strings"
	"testing"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consul"
	"raftarium/engine/internal/consul/httpapi"
	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/record"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/rpcerr"
	"raftarium/engine/internal/sim"
)

// The differential test compares most answers with real Consul's. These are about what it cannot reach.

// parse reads "METHOD TARGET BODY". It returns false for a target that no server would pass on.
func parse(line string) (client.HTTPRequest, bool) {
	method, rest, _ := strings.Cut(line, " ")
	target, body, _ := strings.Cut(rest, " ")
	parsed, err := url.ParseRequestURI(target)
	if err != nil {
		return client.HTTPRequest{}, false
	}
	return client.HTTPRequest{Method: method, Path: parsed.Path, Query: parsed.Query(), RawQuery: parsed.RawQuery,
		Body: body}, true
}

// scripted is an agent that gives its replies in order, and notes what it was asked.
type scripted struct {
	replies  []any
	requests []client.ConsulRequest
	token    string
}

func (*scripted) Host() client.Host { return client.Host{Name: "s1", Cluster: "dc1"} }

func (s *scripted) Call(_ client.Caller, token string, request client.ConsulRequest) (any, error) {
	reply := s.replies[len(s.requests)]
	s.requests, s.token = append(s.requests, request), token
	if err, isError := reply.(error); isError {
		return nil, err
	}
	return reply, nil
}

func (s *scripted) serve(line string, header ...client.HTTPField) (client.HTTPResponse, error) {
	request, _ := parse(line)
	request.Header = header
	return httpapi.Handler(s, httpapi.Options{})(client.Caller{}, request)
}

func TestWhatIsNotModelledIsRefusedByNameBeforeAnyRequest(t *testing.T) {
	const register = "PUT /v1/agent/service/register "
	for line, name := range map[string]string{
		"GET /v1/acl/policies":                   "ACL",
		"GET /v1/connect/ca/roots":               "Connect",
		"GET /v1/health/connect/web":             "Connect",
		"POST /v1/query":                         "prepared queries",
		"PUT /v1/event/fire/deploy":              "events",
		"GET /v1/coordinate/nodes":               "coordinates",
		"GET /v1/agent/metrics":                  "telemetry",
		"GET /ui/":                               "web UI",
		"GET /v1/catalog/nodes?filter=Node==a":   "?filter",
		"GET /v1/health/service/web?near=_agent": "?near",
		"GET /v1/health/service/web?cached":      "?cached",

		register + `{"Name":"a","Kind":"connect-proxy"}`:                                "Connect",
		register + `{"Name":"a","connect":{"sidecar_service":{}}}`:                      "Connect",
		register + `{"Name":"a","connect":{"SIDECAR_SERVICE":{}}}`:                      "Connect",
		register + `{"Name":"a","Check":{"HTTP":"http://a/","Interval":"1s"}}`:          "HTTP checks",
		register + `{"Name":"a","Checks":[{"TTL":"1s"},{"TCP":"a:1","Interval":"1s"}]}`: "TCP checks",

		`PUT /v1/agent/check/register {"Name":"a","args":["true"],"Interval":"1s"}`: "script checks",
		`PUT /v1/agent/check/register {"Name":"a","AliasService":"web"}`:            "alias checks",
		`PUT /v1/catalog/register {"Service":{"Connect":{"Native":true}}}`:          "Connect",
		`PUT /v1/txn [{"Service":{"Service":{"Kind":"mesh-gateway"}}}]`:             "Connect",

		"PUT /v1/session/create " + strings.Repeat("[", 33):        "32 deep",
		"PUT /v1/session/create " + strings.Repeat(" ", 512<<10+1): "512 KiB",
	} {
		if _, err := new(scripted).serve(line); !refusal.Is(err) || !strings.Contains(err.Error(), name) {
			t.Errorf("%.100s: got %v", line, err)
		}
	}
}

func TestTheEmptyPartsThatAClientLibrarySendsAreNotRefused(t *testing.T) {
	agent := &scripted{replies: []any{client.NoContent{}}}
	const body = `{"Name":"a","Check":null,"Checks":null,` +
		`"Proxy":{"MeshGateway":{},"Expose":{}},"Connect":{"Native":false},` +
		`"Meta":{"note":"[[[[[[[[[[[[[[[[[\"[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[["}}`
	if response, err := agent.serve("PUT /v1/agent/service/register " + body); err != nil || response.Status != 200 {
		t.Errorf("got %+v, %v", response, err)
	}
}

func TestAnAnswerThatIsTooStaleIsAskedForAgainAtTheLeader(t *testing.T) {
	type nodes = client.Indexed[[]consuldb.Node]
	for target, want := range map[string]string{
		"max_stale=2s": "9 leader", "max_stale=4s": "7 stale", "stale": "7 stale",
	} {
		agent := &scripted{replies: []any{
			nodes{Meta: client.Meta{Index: 7, LastContact: 3 * time.Second}}, nodes{Meta: client.Meta{Index: 9}},
		}}
		response, _ := agent.serve("GET /v1/catalog/nodes?" + target)
		got := response.Header.Get("X-Consul-Index") + " " + response.Header.Get("X-Consul-Effective-Consistency")
		last := agent.requests[len(agent.requests)-1].(client.NodesRequest)
		if got != want || last.Stale != strings.HasSuffix(want, "stale") {
			t.Errorf("%s: got %s after %+v", target, got, agent.requests)
		}
	}
}

func TestTheRoutesOfMembershipMakeTheirRequests(t *testing.T) {
	for line, want := range map[string]client.ConsulRequest{
		"PUT /v1/agent/join/10.0.0.2:8302?wan=1":  client.JoinRequest{Address: "10.0.0.2:8302", WAN: true},
		"PUT /v1/agent/force-leave/s2?prune":      client.ForceLeaveRequest{Node: "s2", Prune: true},
		"PUT /v1/agent/leave":                     client.LeaveRequest{},
		"PUT /v1/agent/reload":                    client.ReloadRequest{},
		"DELETE /v1/operator/raft/peer?id=a&dc=b": client.RemovePeerRequest{Query: client.Query{Datacenter: "b"}, ID: "a"},
	} {
		agent := &scripted{replies: []any{client.NoContent{}}}
		response, err := agent.serve(line, client.HTTPField{Name: "x-consul-token", Value: "secret"})
		if err != nil || response.Status != 200 || response.Body != "" || agent.token != "secret" ||
			!reflect.DeepEqual(agent.requests[0], want) {
			t.Errorf("%s: got %+v, %v after %+v", line, response, err, agent)
		}
	}
}

// The differential test seldom draws these two. The texts are real Consul's.
func TestRareErrorsHaveConsulsWords(t *testing.T) {
	for line, want := range map[string]string{
		"PUT /v1/snapshot?dc=dc7 short": "No path to datacenter",
		`PUT /v1/txn [{"Service":{"Service":{"TaggedAddresses":1}}}]`: "Failed to parse body: json: cannot unmarshal " +
			"number into Go struct field AgentService.Service.Service.TaggedAddresses of type map[string]api.ServiceAddress",
	} {
		agent := &scripted{replies: []any{client.StatusError{Code: 500, Body: "rpc error making call: No path to datacenter"}}}
		if response, _ := agent.serve(line); response.Body != want {
			t.Errorf("%s: got %q", line, response.Body)
		}
	}
}

func TestAnAgentThatHangsUpGivesNoResponse(t *testing.T) {
	agent := &scripted{replies: []any{client.ErrAgentHungUp}}
	if _, err := agent.serve("PUT /v1/kv/a"); !errors.Is(err, rpcerr.ErrConnectionLost) {
		t.Errorf("got %v", err)
	}
}

func TestAnAnswerPastItsLimitIsRefused(t *testing.T) {
	pair := consuldb.Pair{Key: "k", Value: make([]byte, 512<<10)}
	var listing client.Listing
	var txn client.Indexed[consuldb.TxnResult]
	var instances client.Indexed[[]consuldb.Instance]
	instance := consuldb.Instance{Node: consuldb.Node{Address: strings.Repeat("a", 512<<10)}}
	for range 64 {
		instances.Value = append(instances.Value, instance)
		listing.Pairs = append(listing.Pairs, pair)
		txn.Value.Results = append(txn.Value.Results, consuldb.OpResult{KV: &pair})
	}
	for line, reply := range map[string]any{
		"GET /v1/kv/?recurse": listing, "PUT /v1/txn []": txn,
		"GET /v1/catalog/service/a": instances, "GET /v1/health/service/a": instances,
	} {
		if _, err := (&scripted{replies: []any{reply}}).serve(line); !refusal.Is(err) {
			t.Errorf("%s: got %v", line, err)
		}
	}
}

func TestTheHealthOfAServiceThatRepeatsTooManyChecksIsRefused(t *testing.T) {
	withServer(t, func(serve func(client.HTTPRequest) (client.HTTPResponse, error)) {
		register := func(format string, args ...any) {
			request, _ := parse(`PUT /v1/catalog/register {"Node":"n","Address":"a",` + fmt.Sprintf(format, args...) + "}")
			if response, err := serve(request); response.Status != 200 {
				t.Errorf("got %+v, %v", response, err)
			}
		}
		for i := range 317 {
			register(`"Check":{"Name":"c%d"},"Service":{"Service":"web","ID":"s%[1]d"}`, i)
		}
		request, _ := parse("GET /v1/health/service/web")
		if _, err := serve(request); !refusal.Is(err) || !strings.Contains(err.Error(), "100000 checks") {
			t.Errorf("got %v", err)
		}
	})
}

// fuzzSeeds has one in each paragraph. A tab continues a line.
const fuzzSeeds = `PUT /v1/kv/a/b?flags=1&cas=0 v
GET /v1/kv/a?keys&separator=/&index=99&wait=1s
GET /v1/kv/a/b?raw
DELETE /v1/kv/?recurse

PUT /v1/txn [{"KV":{"Verb":"set","Key":"a","Value":"eA=="}},{"Node":{"Verb":"set","Node":{"Node":"n"}}},
	{"Service":{"Verb":"cas","Node":"n","Service":{"Service":"s"}}},
	{"Check":{"Verb":"get","Check":{"Definition":null}}},null]

PUT /v1/session/create {"TTL":"10s","LockDelay":1e99,"Checks":[],"Behavior":"delete"}
GET /v1/session/list?index=99&wait=30s

PUT /v1/catalog/register {"Node":"n","Address":"a","Service":{"Service":"s"},"Checks":[{"Name":"c","ServiceID":"s"}]}
GET /v1/health/service/s?passing&tag=a
GET /v1/catalog/node/n
PUT /v1/catalog/deregister {"Node":"s1"}

PUT /v1/agent/service/register {"Name":"s","Check":{"TTL":"1s","DeregisterCriticalServiceAfter":9e18,"OutputMaxSize":1}}
PUT /v1/agent/check/fail/service:s?note=é
GET /v1/agent/health/service/name/s?format=text
GET /v1/agent/service/s

PUT /v1/agent/check/register {"Name":"c","TTL":1}
PUT /v1/agent/maintenance?enable=1&reason=%ff
GET /v1/agent/checks

PUT /v1/operator/autopilot/configuration?cas=1 {"LastContactThreshold":-1}
GET /v1/operator/autopilot/health

GET /v1/agent/self
GET /v1/agent/members?wan=1
PUT /v1/agent/join/
PUT /v1/agent/force-leave/s1?prune
PUT /v1/agent/leave
GET /

GET /v1/snapshot?stale
GET /v1//kv/%3Ca%3E?%22
GET /v1/agent/health/service/id/%0d%0aX:y
DELETE /v1/operator/raft/peer?id=

PUT /v1/snapshot SNAPSHOT{"Index":5,"Pairs":[{"Key":"a","Session":"00000000-0000-4000-8000-000000000000"}],
	"Sessions":[{"ID":"00000000-0000-4000-8000-000000000000","TTL":"1ms"},{"ID":"x","TTL":"1ms"}],"Checks":[{"Node":"n"}]}
GET /v1/kv/a?index=99&wait=20s
GET /v1/operator/autopilot/health`

// FuzzHandler sends a simulated server one request for each line.
func FuzzHandler(f *testing.F) {
	for lines := range strings.SplitSeq(fuzzSeeds, "\n\n") {
		f.Add(strings.ReplaceAll(lines, "\n\t", ""))
	}
	header, _, _ := strings.Cut(consuldb.Backup{}.File(), "{")
	f.Fuzz(func(t *testing.T, lines string) {
		withServer(t, func(serve func(client.HTTPRequest) (client.HTTPResponse, error)) {
			all := strings.Split(lines, "\n")
			for _, line := range all[:min(len(all), 8)] {
				if request, isValid := parse(line); isValid {
					request.Body = strings.Replace(request.Body, "SNAPSHOT", header, 1)
					response, err := serve(request)
					if fault := faultOf(response, err); fault != "" {
						t.Errorf("%q: %s in %+v, %v", line, fault, response, err)
					}
				}
			}
		})
	})
}

func faultOf(response client.HTTPResponse, err error) string {
	switch {
	case refusal.Is(err) || errors.Is(err, rpcerr.ErrConnectionLost):
		return ""
	case err != nil:
		return "an error of no known kind"
	case client.StatusText(response.Status) == "":
		return "an unknown status"
	case response.Header.Get("Content-Type") == client.JSON && !json.Valid([]byte(response.Body)):
		return "invalid JSON"
	}
	for _, field := range response.Header {
		if strings.ContainsAny(field.Value, "\r\n") {
			return "a header with a line break"
		}
	}
	return ""
}

// withServer runs body as a client of a datacenter of one server. Body must not call t.Fatal.
func withServer(t *testing.T, body func(serve func(client.HTTPRequest) (client.HTTPResponse, error))) {
	world := member.NewWorld(1, &record.Bus{Detailed: true})
	defer world.Loop.Close()
	release, err := consul.ParseRelease(consul.DefaultVersion)
	if err != nil {
		t.Fatal(err)
	}
	options := release.Options.(consul.Options)
	options.BootstrapExpect = 1
	release.Options = options
	fleet := consul.NewFleet(world)
	group, err := fleet.Found("dc1", []*member.Member{{Name: "s1", Release: release}})
	if err != nil {
		t.Fatal(err)
	}
	task := world.Loop.Go(func(task *sim.Task) {
		if !task.Poll(time.Minute, group.Settled) {
			t.Error("the server did not start")
			return
		}
		agent, _ := fleet.Directory(world.Machines.Local)("s1")
		body(func(request client.HTTPRequest) (client.HTTPResponse, error) {
			return httpapi.Handler(agent, httpapi.Options{})(client.Caller{Task: task, Name: "test"}, request)
		})
	})
	for !task.Done() {
		if !world.Loop.Step(2 * time.Hour) {
			t.Fatal("the client is stuck")
		}
	}
}
