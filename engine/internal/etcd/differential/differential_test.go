// Package differential sends the same random requests to the engine and to a real etcd, and
// compares the answers.
package differential

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"raftarium/engine/internal/auth"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/etcd"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/record"
	"raftarium/engine/internal/sim"
)

var (
	operations = flag.Int("operations", 4000, "how many requests to compare")
	firstSeed  = flag.Uint64("seed", 1, "the seed of the first sequence")
)

// Each sequence starts from an empty store, so that a failure can be replayed alone.
const sequenceLength = 2000

// server is the part of client.Etcd that is compared, and the Auth service.
type server interface {
	// WithToken returns the server as a client has it that sends a token, or with "" none.
	WithToken(token string) server
	LogIn(user, password string) (client.AuthenticateReply, error)
	Auth(request auth.Request) (client.AuthReply, error)
	Status(deadline time.Duration) (client.Status, error)
	Members(deadline time.Duration, serializable bool) (client.Members, error)
	Alarms(deadline time.Duration) (client.Alarms, error)
	Do(deadline time.Duration, op mvcc.Op) (client.Header, mvcc.Result, error)
	Compact(deadline time.Duration, revision int64, physical bool) (client.Header, error)
	HashKV(deadline time.Duration, revision int64) (client.HashKV, error)
	Watch(watch client.Watch, visit func(client.WatchResponse) bool) error
	Grant(deadline time.Duration, id, ttl int64) (client.Lease, error)
	Revoke(deadline time.Duration, id int64) (client.Header, error)
	TimeToLive(deadline time.Duration, id int64) (client.Lease, error)
	Leases(deadline time.Duration) (client.Header, []int64, error)
}

func TestTheEngineAnswersAsRealEtcdDoes(t *testing.T) {
	binary := buildEtcd(t)
	for done, seed := 0, *firstSeed; done < *operations; done, seed = done+sequenceLength, seed+1 {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			reference := startEtcd(t, binary)
			var failure error
			withEngine(t, seed, func(engine server) {
				failure = compare(t, seed, min(sequenceLength, *operations-done), engine, reference)
			})
			if failure != nil {
				t.Fatalf("%v\nreplay with -seed %d -operations %d", failure, seed, sequenceLength)
			}
		})
	}
}

// compare stops at the first difference, since the stores may differ from there on.
func compare(t *testing.T, seed uint64, count int, engine, reference server) error {
	requests, outcomes := newGenerator(seed), map[string]int{}
	engineTokens, referenceTokens := map[string]string{}, map[string]string{}
	for i := range count {
		r := requests.next()
		want := r.askOf(reference, referenceTokens)
		if difference := differ(r.askOf(engine, engineTokens), want); difference != "" {
			const format = "request %d, from %q, with keys and values in base64: %s %s\n%s"
			return fmt.Errorf(format, i+1, r.sender, r.kind, show(r.arguments), difference)
		}
		kind := r.kind
		if requests.accounts != nil && requests.accounts.enabled && r.sender != auth.Root && r.sender != "" {
			kind += " by a user"
		}
		requests.observe(r, want)
		outcomes[strings.TrimSpace(kind+" "+want.Error)]++
	}
	for _, outcome := range slices.Sorted(maps.Keys(outcomes)) {
		t.Logf("%5d %s", outcomes[outcome], outcome)
	}
	if requests.accounts != nil && count == sequenceLength {
		return checkReach(outcomes)
	}
	return nil
}

// differ shows where two answers part, if they do. As on the wire, an empty list is a missing one.
func differ(engine, reference answer) string {
	return differText(strings.ReplaceAll(show(engine), "[]", "null"), strings.ReplaceAll(show(reference), "[]", "null"))
}

func differText(got, want string) string {
	if got == want {
		return ""
	}
	at := 0
	for at < min(len(got), len(want)) && got[at] == want[at] {
		at++
	}
	const margin = 250
	around := func(text string) string { return text[max(at-margin, 0):min(at+margin, len(text))] }
	return fmt.Sprintf("the answers part at byte %d\nengine: %s\netcd:   %s", at, around(got), around(want))
}

func show(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// simulated is the engine. Its client has no password, so it passes on every error and never logs in by itself.
type simulated struct {
	client.Etcd
	login  *client.Login
	port   client.EtcdServer
	caller client.Caller
}

func (s simulated) WithToken(token string) server {
	s.login.Token = token
	return s
}

func (s simulated) LogIn(user, password string) (client.AuthenticateReply, error) {
	// The bare port refuses a connection until the member serves, where the client would wait.
	for s.port.Probe(client.AuthenticateRequest{}) != nil {
		s.caller.Task.Sleep(time.Second)
	}
	reply, err := s.port.Call(s.caller, sim.Forever, client.AuthenticateRequest{User: user, Password: password})
	if err != nil {
		return client.AuthenticateReply{}, err
	}
	return reply.(client.AuthenticateReply), nil
}

func (s simulated) Auth(request auth.Request) (client.AuthReply, error) {
	return client.Auth(s.Etcd, sim.Forever, request)
}

// withEngine runs body as a client of the typed API.
func withEngine(t *testing.T, seed uint64, body func(server)) {
	t.Helper()
	withCluster(t, seed, func(c simulatedCluster, task *sim.Task) {
		s := simulated{caller: client.Caller{Task: task, Name: "test"}, login: &client.Login{}, port: c.fleet.Named(c.chosen.Name)}
		var err error
		s.Etcd, err = client.DialEtcd(s.caller, c.fleet, client.EtcdConfig{Endpoints: []string{c.chosen.Name}, Login: s.login}, nil)
		if err != nil {
			t.Error(err)
			return
		}
		body(s)
	})
}

// simulatedCluster has three members. A test stays with the chosen one, as another could rightly give a stale
// answer to a serializable read.
type simulatedCluster struct {
	world  *member.World
	fleet  *etcd.Fleet
	chosen *member.Member
}

// withCluster runs body on a task, until it returns.
func withCluster(t *testing.T, seed uint64, body func(simulatedCluster, *sim.Task)) {
	t.Helper()
	release, err := etcd.ParseRelease("3.7")
	if err != nil {
		t.Fatal(err)
	}
	world := member.NewWorld(seed, &record.Bus{})
	defer world.Loop.Close()
	members := []*member.Member{{Name: "m1", Release: release}, {Name: "m2", Release: release}, {Name: "m3", Release: release}}
	fleet := etcd.NewFleet(world)
	if _, err := fleet.Found("etcd", members, etcd.Layout{}); err != nil {
		t.Fatal(err)
	}
	task := world.Loop.Go(func(task *sim.Task) { body(simulatedCluster{world, fleet, members[seed%3]}, task) })
	for !task.Done() {
		if !world.Loop.Step(10 * time.Minute) {
			t.Fatal("the engine never answered a request")
		}
	}
}
