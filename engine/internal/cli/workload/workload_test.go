package workload

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/rpcerr"
	"raftarium/engine/internal/sim"
)

// stubEtcd has only the methods that a load and a cache call.
type stubEtcd struct {
	client.Etcd
	do    func() (client.Header, mvcc.Result, error)
	watch func(client.Watch, func(client.WatchResponse) bool) error
}

func (s stubEtcd) Do(time.Duration, mvcc.Op) (client.Header, mvcc.Result, error) { return s.do() }

func (s stubEtcd) Watch(watch client.Watch, visit func(client.WatchResponse) bool) error {
	return s.watch(watch, visit)
}

func runForAMinute(program Program) {
	loop := &sim.Loop{}
	defer loop.Close()
	loop.Go(func(task *sim.Task) { _ = program.Run(task) })
	for running := true; running; {
		running = loop.Step(time.Minute)
	}
}

func TestALoadSkipsWhileItsClientIsBusyAndMovesOnFromAServerThatFails(t *testing.T) {
	var tried []string
	env := &Environment{Random: sim.NewRandom(1)}
	env.DialEtcd = func(task *sim.Task, _ string, config client.EtcdConfig) (client.Etcd, error) {
		endpoints := config.Endpoints
		return stubEtcd{do: func() (_ client.Header, _ mvcc.Result, err error) {
			tried = append(tried, endpoints[0])
			if endpoints[0] == "m1" {
				task.Sleep(2500 * time.Millisecond)
				err = rpcerr.ErrDeadline
			}
			return client.Header{}, mvcc.Result{}, err
		}}, nil
	}
	load := env.Load(LoadPlan{
		Target:   Target{Endpoints: []string{"m1", "m2"}},
		Interval: time.Second, Duration: 5 * time.Second, Clients: 1, Keys: 1, Mix: []Share{{Put, 1}},
	})
	runForAMinute(load)
	if got := fmt.Sprint(tried, " ", load.Summary()); got != "[m1 m2 m2] 2 answered, 1 failed, 2 skipped" {
		t.Error(got)
	}
}

func TestACacheListsAgainAfterACompactionAndWatchesFromThere(t *testing.T) {
	var watchedFrom []int64
	env := &Environment{}
	env.DialEtcd = func(task *sim.Task, _ string, _ client.EtcdConfig) (client.Etcd, error) {
		list := func() (client.Header, mvcc.Result, error) {
			kvs := []mvcc.KeyValue{{Key: "a", Value: "1"}, {Key: "b", Value: "2"}}
			return client.Header{Revision: int64(10 * (len(watchedFrom) + 1))}, mvcc.Result{KVs: kvs}, nil
		}
		watch := func(watch client.Watch, visit func(client.WatchResponse) bool) error {
			watchedFrom = append(watchedFrom, watch.Revision)
			if len(watchedFrom) > 1 {
				deletion := mvcc.Change{KeyValue: mvcc.KeyValue{Key: "a", ModRevision: 21}, Deleted: true}
				visit(client.WatchResponse{Changes: []mvcc.Change{deletion}})
				task.Sleep(sim.Forever)
			}
			return rpcerr.ErrCompacted
		}
		return stubEtcd{do: list, watch: watch}, nil
	}
	cache := env.Cache(Target{}, "")
	runForAMinute(cache)
	got := fmt.Sprint(watchedFrom, " ", strings.Join(cache.Lines(), ", "), "; ", cache.Summary())
	if got != "[11 21] b = 2; 1 key at revision 21, after 2 listings" {
		t.Error(got)
	}
}
