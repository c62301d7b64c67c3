package client

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/pki"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/rpcerr"
	"raftarium/engine/internal/sim"
)

// onTask runs body as a client program. Body must not call t.Fatal.
func onTask(t *testing.T, body func(*sim.Task)) {
	t.Helper()
	loop := &sim.Loop{}
	defer loop.Close()
	for task := loop.Go(body); !task.Done(); {
		if !loop.Step(time.Hour) {
			t.Fatal("the client is stuck")
		}
	}
}

// fakeServer answers every request with its number as the revision. Once it has crashed, it is down.
type fakeServer struct {
	number int64
	// refusal is what Probe returns.
	refusal error
	// crashes is true if it dies under its next request.
	crashes bool
	// responses are those of its watch stream, which then ends with streamEnd.
	responses []WatchResponse
	streamEnd error
	created   []WatchCreate
	closed    bool
}

func (f *fakeServer) Host() Host {
	return Host{Name: fmt.Sprint("m", f.number), Address: fmt.Sprintf("127.0.0.%d:2379", f.number)}
}

func (f *fakeServer) RechecksLocks() bool     { return true }
func (f *fakeServer) Probe(EtcdRequest) error { return f.refusal }

func (f *fakeServer) Call(Caller, time.Duration, EtcdRequest) (any, error) {
	if f.crashes {
		f.refusal = rpcerr.ErrConnectionRefused
		return nil, rpcerr.ErrConnectionLost
	}
	return KVReply{Header: Header{Revision: f.number}}, f.refusal
}

func (f *fakeServer) Watch(Caller, WatchStreamRequest) (WatchStream, error) { return f, nil }

func (f *fakeServer) Send(request WatchRequest) { f.created = append(f.created, *request.Create) }
func (f *fakeServer) Close()                    { f.closed = true }

func (*fakeServer) Unserved() int { return 0 }

func (f *fakeServer) Receive() (WatchResponse, error) {
	if len(f.responses) == 0 {
		f.refusal = rpcerr.ErrConnectionRefused
		return WatchResponse{}, f.streamEnd
	}
	next := f.responses[0]
	f.responses = f.responses[1:]
	return next, nil
}

// fakeNetwork has a server at each address that a fake gives for itself.
type fakeNetwork []EtcdServer

func (n fakeNetwork) Named(name string) EtcdServer {
	return find(n, func(h Host) bool { return h.Name == name })
}

func (n fakeNetwork) At(_ *machine.Machine, address machine.Address, tls *pki.Client) EtcdServer {
	if server := find(n, func(h Host) bool { return h.Address == address.Resolved().String() }); server != nil && tls == nil {
		return server
	}
	return &fakeServer{}
}

func (fakeNetwork) DefaultEndpoint(*machine.Machine) string { return "m1" }

func dialFakes(task *sim.Task, fakes ...*fakeServer) Etcd {
	var servers fakeNetwork
	var names []string
	for i, fake := range fakes {
		fake.number = int64(i + 1)
		servers, names = append(servers, fake), append(names, fake.Host().Name)
	}
	etcd, _ := DialEtcd(Caller{Task: task}, servers, EtcdConfig{Endpoints: names}, nil)
	return etcd
}

var (
	read  = mvcc.Op{Range: &mvcc.Range{}}
	write = mvcc.Op{Put: &mvcc.Put{}}
)

func TestEndpointsAreNamesOrAddresses(t *testing.T) {
	known := fakeNetwork{&fakeServer{number: 1}, &fakeServer{number: 2}}
	for endpoint, want := range map[string]string{
		"m2":                     "m2 at 127.0.0.2:2379",
		"http://m2/":             "m2 at 127.0.0.2:2379",
		"http://localhost:2379/": "m1 at http://localhost:2379/",
		"m2:9999":                "m0 at m2:9999",
		"m3":                     "refused",
		"https://127.0.0.1:2379": "m0 at https://127.0.0.1:2379",
	} {
		got := "refused"
		etcd, err := DialEtcd(Caller{}, known, EtcdConfig{Endpoints: []string{endpoint}, From: &machine.Machine{}}, nil)
		if !refusal.Is(err) {
			name, _ := etcd.Place()
			got = name + " at " + strings.Join(etcd.Endpoints(), ",")
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", endpoint, got, want)
		}
	}
}

func TestARequestGoesToTheFirstServerThatWouldTakeIt(t *testing.T) {
	onTask(t, func(task *sim.Task) {
		down := &fakeServer{refusal: rpcerr.ErrConnectionRefused}
		learner := &fakeServer{refusal: rpcerr.ErrNotSupportedForLearner}
		header, _, err := dialFakes(task, down, learner, &fakeServer{}).Do(time.Minute, write)
		if header.Revision != 3 || err != nil {
			t.Errorf("server %d answered: %v", header.Revision, err)
		}
		_, _, err = dialFakes(task, down, learner).Do(time.Minute, write)
		if !errors.Is(err, rpcerr.ErrNotSupportedForLearner) {
			t.Errorf("with only a learner up: %v", err)
		}
	})
}

func TestOnlyARepeatableRequestIsSentAgain(t *testing.T) {
	onTask(t, func(task *sim.Task) {
		header, _, err := dialFakes(task, &fakeServer{crashes: true}, &fakeServer{}).Do(time.Minute, read)
		if header.Revision != 2 || err != nil {
			t.Errorf("server %d answered the read: %v", header.Revision, err)
		}
		_, _, err = dialFakes(task, &fakeServer{crashes: true}, &fakeServer{}).Do(time.Minute, write)
		if !errors.Is(err, rpcerr.ErrConnectionLost) {
			t.Errorf("the write: %v", err)
		}
	})
}

func TestRedialsBackOffUntilTheDeadline(t *testing.T) {
	onTask(t, func(task *sim.Task) {
		server := &fakeServer{refusal: rpcerr.ErrConnectionRefused}
		etcd := dialFakes(task, server)
		_, _, err := etcd.Do(2*time.Second, read)
		if !errors.Is(err, rpcerr.ErrDeadline) || task.Now() != 2*time.Second {
			t.Errorf("%v at %v", err, task.Now())
		}
		task.Go(func(other *sim.Task) {
			other.Sleep(3 * time.Second)
			server.refusal = nil
		})
		// It dials again after 1 s, 1.6 s and 2.56 s.
		if _, _, err := etcd.Do(time.Minute, read); err != nil || task.Now() != 7160*time.Millisecond {
			t.Errorf("%v at %v", err, task.Now())
		}
	})
}

func changeAt(revision int64) WatchResponse {
	change := mvcc.Change{KeyValue: mvcc.KeyValue{ModRevision: revision}}
	return WatchResponse{Header: Header{Revision: 99}, Changes: []mvcc.Change{change}}
}

func TestAWatchResumesAfterWhatItWasLastTold(t *testing.T) {
	created := WatchResponse{Header: Header{Revision: 10}, Created: true, TraceID: 7}
	progress := WatchResponse{Header: Header{Revision: 20}}
	for name, test := range map[string]struct {
		from      int64
		responses []WatchResponse
		want      int64
	}{
		"nothing":               {0, nil, 0},
		"created from now":      {0, []WatchResponse{created}, 11},
		"created from the past": {4, []WatchResponse{created}, 4},
		"a change":              {4, []WatchResponse{created, changeAt(6)}, 7},
		"progress":              {4, []WatchResponse{created, changeAt(6), progress}, 21},
	} {
		onTask(t, func(task *sim.Task) {
			first := &fakeServer{responses: test.responses, streamEnd: rpcerr.ErrConnectionLost}
			second := &fakeServer{responses: []WatchResponse{created, changeAt(30)}, streamEnd: rpcerr.ErrNoLeader}
			visits := 0
			err := dialFakes(task, first, second).Watch(Watch{Revision: test.from}, func(WatchResponse) bool {
				visits++
				return true
			})
			want := WatchCreate{Revision: test.want, Resumes: uint64(min(len(test.responses), 1) * 7)}
			if !slices.Equal(second.created, []WatchCreate{want}) || visits != max(len(test.responses), 1) {
				t.Errorf("%s: it resumed with %+v, and had %d responses", name, second.created, visits)
			}
			if !errors.Is(err, rpcerr.ErrNoLeader) || first.closed || !second.closed {
				t.Errorf("%s: it ended with %v; closed: %t, %t", name, err, first.closed, second.closed)
			}
		})
	}
}

func TestACompactionOrARefusalEndsAWatch(t *testing.T) {
	for want, responses := range map[error][]WatchResponse{
		rpcerr.ErrCompacted:         {{Created: true}, {Canceled: true, CompactRevision: 5}},
		rpcerr.ErrEmptyWatcherRange: {{Created: true, Canceled: true, Refusal: rpcerr.ErrEmptyWatcherRange}},
	} {
		onTask(t, func(task *sim.Task) {
			spare := &fakeServer{}
			etcd := dialFakes(task, &fakeServer{responses: responses}, spare)
			err := etcd.Watch(Watch{}, func(WatchResponse) bool { return false })
			if !errors.Is(err, want) || spare.created != nil {
				t.Errorf("got %v, want %v; it resumed with %v", err, want, spare.created)
			}
		})
	}
}

// renewer answers keep-alives with a TTL of 9 s until a time, and after that lets them run to their deadlines.
type renewer struct {
	Etcd
	task  *sim.Task
	until time.Duration
}

func (r renewer) KeepAlive(deadline time.Duration, _ int64) (Lease, error) {
	if r.task.Now() > r.until {
		r.task.Sleep(deadline - r.task.Now())
		return Lease{}, rpcerr.ErrDeadline
	}
	return Lease{TTL: 9}, nil
}

func TestALeaseIsGivenUpOneTTLAfterItsLastRenewal(t *testing.T) {
	onTask(t, func(task *sim.Task) {
		var times []time.Duration
		err := KeepAlive(task, renewer{task: task, until: 7 * time.Second}, 1, func(Lease) error {
			times = append(times, task.Now())
			return nil
		})
		if !errors.Is(err, ErrLeaseOver) || fmt.Sprint(times, task.Now()) != "[0s 3s 6s] 15s" {
			t.Errorf("it renewed at %v, and ended at %v with %v", times, task.Now(), err)
		}
	})
}
