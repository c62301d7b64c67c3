//go:build unix

package clienttest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/server/v3/etcdserver/api/v3election/v3electionpb"
	"go.etcd.io/etcd/server/v3/etcdserver/api/v3lock/v3lockpb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"raftarium/server/internal/realtest"
)

// A call that has had no answer for this long is taken to hang.
const hang = 700 * time.Millisecond

func fetch(ctx context.Context, method, url, body string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, method, "http://"+url, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	response, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return string(text), err
}

// begin starts a call, and fails the test unless it is still under way a little later.
func begin(t *testing.T, call func() error) <-chan error {
	t.Helper()
	ended := make(chan error, 1)
	go func() { ended <- call() }()
	expectHang(t, ended)
	return ended
}

func expectHang(t *testing.T, ended <-chan error) {
	t.Helper()
	select {
	case err := <-ended:
		t.Fatalf("the call did not hang: %v", err)
	case <-time.After(hang):
	}
}

func expectRefusal(t *testing.T, address string) {
	t.Helper()
	if connection, err := net.Dial("tcp", address); !errors.Is(err, syscall.ECONNREFUSED) {
		t.Fatalf("a crashed member's port gave %v, %v", connection, err)
	}
}

func TestACrashedMemberClosesItsConnectionsAndComesBackOnItsPort(t *testing.T) {
	t.Parallel()
	r := up(t, "sim cluster etcd; sim elect m1")
	watch, err := pb.NewWatchClient(dial(t, r.addresses["m2"])).Watch(patient(t))
	must(t, err)
	ended := begin(t, func() error { _, err := watch.Recv(); return err })
	r.exec("sim crash m2")
	if err := <-ended; status.Code(err) != codes.Unavailable {
		t.Errorf("the watch ended with %v", err)
	}
	expectRefusal(t, r.addresses["m2"])
	r.exec("sim start m2")
	_, err = r.client(clientv3.Config{}, "m2").Put(patient(t), "k", "v")
	must(t, err)
}

func TestAConsulAgentHangsWhilePausedAndHangsUpWhenItCrashes(t *testing.T) {
	t.Parallel()
	r := up(t, "sim cluster consul dc1 --members s1,s2,s3; sim elect s1; sim pause s2")
	get := func(path string) func() error {
		return func() error { _, err := fetch(patient(t), "GET", r.addresses["s2"]+path, ""); return err }
	}
	ended := begin(t, get("/v1/nothing"))
	r.exec("sim resume s2")
	must(t, <-ended)
	ended = begin(t, get("/v1/kv/k?index=1000"))
	r.exec("sim crash s2")
	if err := <-ended; !errors.Is(err, io.EOF) {
		t.Errorf("the blocking query ended with %v", err)
	}
	expectRefusal(t, r.addresses["s2"])
}

func TestAnAgentThatLeavesAnswersBeforeItsPortCloses(t *testing.T) {
	t.Parallel()
	r := up(t, "sim cluster consul dc1 --members s1,s2,s3; sim elect s1")
	_, err := fetch(patient(t), "PUT", r.addresses["s2"]+"/v1/agent/leave", "")
	must(t, err)
	r.exec("sleep 1")
	expectRefusal(t, r.addresses["s2"])
}

// The library leaves out a member that has not answered its handshake, so no call of a new client waits for one.
func TestANewClientAvoidsAPausedMember(t *testing.T) {
	t.Parallel()
	r := up(t, "sim cluster etcd; sim elect m1")
	r.exec("sim pause m3")
	client := r.client(clientv3.Config{}, "m1", "m2", "m3")
	for range 30 {
		_, err := client.Put(within(t, 10*time.Second), "k", "v")
		must(t, err)
	}
}

func TestAPausedMemberAnswersNoPing(t *testing.T) {
	t.Parallel()
	r := up(t, "sim cluster etcd; sim elect m1")
	// gRPC pings no more often than this.
	client := r.client(clientv3.Config{DialKeepAliveTime: 10 * time.Second, DialKeepAliveTimeout: time.Second}, "m3")
	watch, err := pb.NewWatchClient(client.ActiveConnection()).Watch(patient(t))
	must(t, err)
	r.exec("sim pause m3")
	if _, err := watch.Recv(); status.Code(err) != codes.Unavailable || !strings.Contains(err.Error(), "keepalive") {
		t.Errorf("the watch ended with %v", err)
	}
}

// The member is paused once it has told the waiter that the holder has gone, and before the waiter's next step.
func TestALockOutlastsAPauseBetweenItsSteps(t *testing.T) {
	t.Parallel()
	r := up(t, "sim cluster etcd; sim elect m1")
	request := &v3lockpb.LockRequest{Name: []byte("door")}
	_, err := v3lockpb.NewLockClient(dial(t, r.addresses["m1"])).Lock(patient(t), request)
	must(t, err)
	waiter := v3lockpb.NewLockClient(dial(t, r.addresses["m2"]))
	ended := begin(t, func() error { _, err := waiter.Lock(patient(t), request); return err })
	// Pauses a millisecond apart fall between every two of the steps.
	r.exec(`etcdctl del $(etcdctl get door --prefix --keys-only --sort-by=CREATE --limit=1) &
		for i in {1..100}; do sim pause m2; sleep 0.005; sim resume m2; sleep 0.001; done`)
	must(t, <-ended)
}

func TestAWriteHangsThroughAPauseAndThenEnds(t *testing.T) {
	t.Parallel()
	r := up(t, "sim cluster etcd --members m1")
	kv := pb.NewKVClient(dial(t, r.addresses["m1"]))
	put := func() error { _, err := kv.Put(patient(t), &pb.PutRequest{Key: []byte("k")}); return err }
	must(t, put())
	r.exec("sim pause m1")
	ended := begin(t, put)
	r.exec("sim resume m1")
	must(t, <-ended)
	r.exec("sim pause m1")
	ended = begin(t, put)
	r.exec("sim crash m1")
	if err := <-ended; status.Code(err) != codes.Unavailable {
		t.Errorf("the put ended with %v", err)
	}
}

// leaderStreams open each kind of stream, and return a function that blocks until it ends.
func leaderStreams(t *testing.T, address string) map[string]func() error {
	ctx, connection := clientv3.WithRequireLeader(patient(t)), dial(t, address)
	watch, err := pb.NewWatchClient(connection).Watch(ctx)
	must(t, err)
	renewals, err := pb.NewLeaseClient(connection).LeaseKeepAlive(ctx)
	must(t, err)
	leaders, err := v3electionpb.NewElectionClient(connection).Observe(ctx, &v3electionpb.LeaderRequest{Name: []byte("e")})
	must(t, err)
	return map[string]func() error{
		"Watch":          func() error { _, err := watch.Recv(); return err },
		"LeaseKeepAlive": func() error { _, err := renewals.Recv(); return err },
		"Observe":        func() error { _, err := leaders.Recv(); return err },
	}
}

func TestEveryStreamThatNeedsALeaderEndsWithoutOne(t *testing.T) {
	t.Parallel()
	r := up(t, "sim cluster etcd; sim elect m1")
	open := leaderStreams(t, r.addresses["m1"])
	patientWatch, err := pb.NewWatchClient(dial(t, r.addresses["m1"])).Watch(patient(t))
	must(t, err)
	unaffected := begin(t, func() error { _, err := patientWatch.Recv(); return err })
	r.exec("sim crash m2 m3")
	check := func(when string, streams map[string]func() error) {
		for name, wait := range streams {
			if err := wait(); !errors.Is(rpctypes.Error(err), rpctypes.ErrNoLeader) {
				t.Errorf("%s, opened %s, ended with %v", name, when, err)
			}
		}
	}
	check("with a leader", open)
	later := leaderStreams(t, r.addresses["m1"])
	later["RangeStream"] = func() error {
		request := &pb.RangeRequest{Key: []byte("k"), Serializable: true}
		chunks, err := pb.NewKVClient(dial(t, r.addresses["m1"])).RangeStream(clientv3.WithRequireLeader(patient(t)), request)
		must(t, err)
		_, err = chunks.Recv()
		return err
	}
	check("with none", later)
	expectHang(t, unaffected)
}

func TestASnapshotIsRefusedWithItsReason(t *testing.T) {
	t.Parallel()
	chunks, err := pb.NewMaintenanceClient(dial(t, up(t, "").addresses["m1"])).Snapshot(patient(t), &pb.SnapshotRequest{})
	must(t, err)
	if _, err := chunks.Recv(); status.Code(err) != codes.Unimplemented || !strings.Contains(err.Error(), "no bbolt file") {
		t.Errorf("the snapshot ended with %v", err)
	}
}

// The members' machines exist only in the run. Nothing here dials what it is told.
func TestNoAnswerNamesAMembersSimulatedAddress(t *testing.T) {
	t.Parallel()
	r := up(t, `etcd --name n1 --listen-client-urls http://10.0.0.7:2379 --advertise-client-urls http://10.0.0.7:2379 &>e.log &
		consul agent -server -bootstrap -node=a -bind=10.0.0.8 -client=10.0.0.8 -data-dir=a &>c.log & sleep 20`)
	for _, path := range []string{"/v3/cluster/member/list", "/v3beta/cluster/member/list"} {
		body, err := fetch(patient(t), "POST", r.addresses["n1"]+path, "{}")
		must(t, err)
		if want := fmt.Sprintf(`"clientURLs":["http://%s"]}]}`, r.addresses["n1"]); !strings.HasSuffix(body, want) {
			t.Errorf("%s gave %s", path, body)
		}
	}
	for _, path := range []string{
		"status/leader", "status/peers", "agent/members", "agent/self", "catalog/nodes", "health/service/consul",
		"operator/raft/configuration", "operator/autopilot/health",
	} {
		realtest.Eventually(t, func() error {
			body, err := fetch(patient(t), "GET", r.addresses["a"]+"/v1/"+path, "")
			if strings.Contains(body, "10.0.0.8") {
				t.Fatalf("%s gave %s", path, body)
			} else if !strings.Contains(body, `"127.1.0.`) {
				return fmt.Errorf("%s gave %q: %w", path, body, err)
			}
			return nil
		})
	}
}
