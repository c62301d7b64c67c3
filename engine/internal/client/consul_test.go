package client

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"raftarium/engine/internal/rpcerr"
	"raftarium/engine/internal/sim"
)

// fakeAgent gives its answers in order. Each is an error, or the Meta of a listing.
type fakeAgent struct {
	answers []any
	asked   []string
}

func (*fakeAgent) Host() Host { return Host{Name: "s1", Address: "127.0.0.1:8500", Cluster: "dc1"} }

func (f *fakeAgent) Call(_ Caller, _ string, request ConsulRequest) (any, error) {
	if read, ok := request.(ReadRequest); ok {
		f.asked = append(f.asked, fmt.Sprintf("%d/%t", read.WaitIndex, read.Stale))
	}
	answer := f.answers[0]
	if len(f.answers) > 1 {
		f.answers = f.answers[1:]
	}
	if err, failed := answer.(error); failed {
		return nil, err
	}
	return Listing{Meta: answer.(Meta)}, nil
}

func dialAgent(agent *fakeAgent, address string) Consul {
	directory := func(text string) (ConsulAgent, string) {
		if text == "s1:1" {
			return nil, text
		}
		return agent, agent.Host().Address
	}
	consul, _ := DialConsul(Caller{}, directory, address, "")
	return consul
}

func TestErrorsHaveTheWordsOfConsulsClient(t *testing.T) {
	const get = "Get http://127.0.0.1:8500/v1/kv/a%20b: "
	for _, test := range []struct {
		address string
		answer  error
		want    string
	}{
		{"s1", ErrAgentHungUp, get + "EOF"},
		{"", ErrAgentDown, get + "dial tcp 127.0.0.1:8500: connect: connection refused"},
		{"s1:1", nil, "Get http://s1:1/v1/kv/a%20b: dial tcp s1:1: connect: connection refused"},
		{"localhost:8500", StatusError{Code: StatusForbidden, Body: "ACL not found"}, "Unexpected response code: 403"},
	} {
		_, _, err := dialAgent(&fakeAgent{answers: []any{test.answer}}, test.address).Get(Query{}, "/a b")
		if fmt.Sprint(err) != test.want {
			t.Errorf("got %q, want %q", err, test.want)
		}
	}
}

func TestABlockingQueryWaitsForAHigherIndex(t *testing.T) {
	onTask(t, func(task *sim.Task) {
		agent := &fakeAgent{answers: []any{
			Meta{Index: 5}, Meta{Index: 5}, Meta{Index: 9, LastContact: time.Minute}, Meta{Index: 3}, Meta{Index: 3},
		}}
		query := BlockingQuery{MaxStale: time.Second}
		for _, want := range []uint64{5, 3} {
			if _, meta, err := query.Next(task, dialAgent(agent, ""), nil); meta.Index != want || err != nil {
				t.Errorf("got index %d and %v, want %d", meta.Index, err, want)
			}
		}
		// A stale answer is asked for again from the leader, and a lower index starts the query afresh.
		if got := strings.Join(agent.asked, " "); got != "0/true 5/true 5/true 5/false 0/true" {
			t.Errorf("it asked %s", got)
		}
	})
}

func TestABlockingQueryBacksOffAndThenGivesUp(t *testing.T) {
	onTask(t, func(task *sim.Task) {
		var delays []time.Duration
		query := BlockingQuery{OnRetry: func(_ error, _ int, delay time.Duration) { delays = append(delays, delay) }}
		_, _, err := query.Next(task, dialAgent(&fakeAgent{answers: []any{ErrAgentDown}}, ""), nil)
		const want = "[250ms 500ms 1s 2s 4s 8s 16s 32s 1m0s 1m0s 1m0s 1m0s]"
		if !errors.Is(err, ErrAgentDown) || fmt.Sprint(delays) != want {
			t.Errorf("it waited %v, and ended with %v", delays, err)
		}
	})
}

func TestRequestsAreAbandonedAtTheDeadline(t *testing.T) {
	onTask(t, func(task *sim.Task) {
		finished := false
		err := WithDeadline(task, time.Second, func(child *sim.Task) error {
			child.Sleep(2 * time.Second)
			finished = true
			return nil
		})
		ended := task.Now()
		task.Sleep(time.Minute)
		if !errors.Is(err, rpcerr.ErrDeadline) || ended != time.Second || finished {
			t.Errorf("%v at %v; the requests finished: %t", err, ended, finished)
		}
	})
}
