package realtest_test

import (
	"context"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"raftarium/server/internal/realtest"
)

// These tests see four of the incidents on real programs. They speak gRPC with no client library, which would read
// the stream by itself and hide the order of its responses.

const (
	farFuture = 1_000_000
	// smallWindow is HTTP/2's initial window. Naming it keeps gRPC from growing it.
	smallWindow = 64 << 10
)

// onlyTheOldReleaseHas runs a trial on etcd 3.4.23, which must show the bug, and on 3.7.4, which must not.
func onlyTheOldReleaseHas(t *testing.T, trial func(t *testing.T, program string) (seen bool)) {
	t.Helper()
	for program, want := range map[string]bool{realtest.Etcd34: true, realtest.Etcd37: false} {
		t.Run(program, func(t *testing.T) {
			if seen := trial(t, program); seen != want {
				t.Errorf("the bug was seen: %v", seen)
			}
		})
	}
}

// peer is a connection to one real member.
type peer struct {
	t          *testing.T
	ctx        context.Context
	connection *grpc.ClientConn
}

func dial(t *testing.T, server *realtest.Server) peer {
	t.Helper()
	connection, err := grpc.NewClient(strings.TrimPrefix(server.URL, "http://"), grpc.WithNoProxy(),
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithStaticStreamWindowSize(smallWindow))
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(func() {
		cancel()
		_ = connection.Close() // The test is over.
	})
	return peer{t, ctx, connection}
}

// put tries again if an election gets in its way.
func (p peer) put(key, value string, times int) (revision int64) {
	request := &pb.PutRequest{Key: []byte(key), Value: []byte(value)}
	for times > 0 {
		response, err := pb.NewKVClient(p.connection).Put(p.ctx, request)
		if err == nil {
			revision = response.Header.Revision
			times--
		} else if p.ctx.Err() != nil {
			p.t.Error(err)
			break
		}
	}
	return revision
}

func (p peer) leads() bool {
	status, err := pb.NewMaintenanceClient(p.connection).Status(p.ctx, &pb.StatusRequest{})
	if err != nil {
		p.t.Fatal(err)
	}
	return status.Leader == status.Header.MemberId
}

type watchStream struct {
	t      *testing.T
	stream pb.Watch_WatchClient
}

func (p peer) openStream() watchStream {
	stream, err := pb.NewWatchClient(p.connection).Watch(p.ctx)
	if err != nil {
		p.t.Fatal(err)
	}
	return watchStream{p.t, stream}
}

func (s watchStream) send(request *pb.WatchRequest) {
	if err := s.stream.Send(request); err != nil {
		s.t.Fatal(err)
	}
}

func (s watchStream) create(id int64, key string, from int64) {
	create := &pb.WatchCreateRequest{WatchId: id, Key: []byte(key), StartRevision: from, ProgressNotify: true}
	s.send(&pb.WatchRequest{RequestUnion: &pb.WatchRequest_CreateRequest{CreateRequest: create}})
}

func (s watchStream) requestProgress() {
	request := &pb.WatchRequest_ProgressRequest{ProgressRequest: &pb.WatchProgressRequest{}}
	s.send(&pb.WatchRequest{RequestUnion: request})
}

func (s watchStream) receive() *pb.WatchResponse {
	response, err := s.stream.Recv()
	if err != nil {
		s.t.Fatal(err)
	}
	return response
}

// next passes over the answers to creations.
func (s watchStream) next() *pb.WatchResponse {
	for {
		if response := s.receive(); !response.Created {
			return response
		}
	}
}

func TestEtcd15220ProgressOvertakesChanges(t *testing.T) {
	onlyTheOldReleaseHas(t, func(t *testing.T, program string) bool {
		member := dial(t, realtest.StartEtcd(t, program, 1)[0])
		member.put("a", "", 3)
		// The member's pass over its unsynced watchers may fall between the two requests.
		for range 10 {
			s := member.openStream()
			s.create(1, "a", 2)
			s.requestProgress()
			if first := s.next(); len(first.Events) == 0 {
				return first.Header.Revision >= 4 && len(s.next().Events) >= 3
			}
		}
		return false
	})
}

func TestEtcd17529AStarvedWatcherIsNotToldOfACompaction(t *testing.T) {
	onlyTheOldReleaseHas(t, func(t *testing.T, program string) bool {
		member := dial(t, realtest.StartEtcd(t, program, 1)[0])
		member.put("quiet", "", 1)
		// A stream that is not read stands for the failpoint. One watcher fills the channel, and another starves.
		s := member.openStream()
		s.create(1, "busy", 0)
		s.receive()
		last := member.put("busy", strings.Repeat("x", 10_000), 200)
		if _, err := pb.NewKVClient(member.connection).Compact(member.ctx, &pb.CompactionRequest{Revision: last}); err != nil {
			t.Fatal(err)
		}
		s.create(2, "quiet", 2)
		time.Sleep(2 * time.Second) // Nothing shows that a pass has been made, and one comes every 100 ms.
		later := member.put("quiet", "", 1)
		for {
			if response := s.next(); response.WatchId == 2 {
				return response.CompactRevision == 0 && response.Events[0].Kv.ModRevision >= later-1
			}
		}
	})
}

// It waits for periodic notices, since 3.4.23 answers any request for one by etcd-15220.
func TestEtcd20221AFutureWatcherIsSentProgress(t *testing.T) {
	onlyTheOldReleaseHas(t, func(t *testing.T, program string) bool {
		flag := "--watch-progress-notify-interval"
		if program == realtest.Etcd34 {
			flag = "--experimental-watch-progress-notify-interval"
		}
		s := dial(t, realtest.StartEtcd(t, program, 1, flag, "100ms")[0]).openStream()
		s.create(1, "a", farFuture)
		s.create(2, "a", 0)
		for range 5 {
			if notice := s.next(); notice.WatchId == 1 {
				return notice.Header.Revision < farFuture
			}
		}
		return false
	})
}

func TestEtcd20221ASnapshotBringsAFutureWatcherBack(t *testing.T) {
	onlyTheOldReleaseHas(t, func(t *testing.T, program string) bool {
		cluster := realtest.StartEtcd(t, program, 3, "--snapshot-count", "100")
		behind, other := cluster[0], cluster[1]
		if dial(t, behind).leads() {
			behind, other = other, behind
		}
		writer, s := dial(t, other), dial(t, behind).openStream()
		s.create(1, "future", farFuture)
		s.create(2, "marker", 0)
		s.receive()
		s.receive()

		// A leader keeps 5,000 entries for a slow follower, and may have sent this one many that it has yet to read.
		behind.Signal(syscall.SIGSTOP)
		var writers sync.WaitGroup
		for range 50 {
			writers.Go(func() { writer.put("other", "", 220) })
		}
		writers.Wait()
		marked := writer.put("marker", "", 1)
		behind.Signal(syscall.SIGCONT)
		if caughtUp := s.next(); caughtUp.Header.Revision < marked {
			t.Fatalf("the first response was %v", caughtUp)
		}
		if !behind.HasLogged("restored mvcc store") {
			t.Fatal("the member caught up without a snapshot")
		}

		writer.put("future", "", 1)
		marked = writer.put("marker", "", 1)
		for {
			if response := s.next(); response.WatchId == 1 || response.Header.Revision >= marked {
				return response.WatchId == 1
			}
		}
	})
}

// No release has fixed this race, so the model has it with every switch off.
func TestANoticeThatWaitsInTheChannelReachesAWatcherCreatedSince(t *testing.T) {
	member := dial(t, realtest.StartEtcd(t, realtest.Etcd37, 1)[0])
	first := member.put("quiet", "", 1)
	s := member.openStream()
	s.create(1, "busy", 0)
	s.receive()
	member.put("busy", strings.Repeat("x", 10_000), 100)
	s.requestProgress()
	s.create(2, "quiet", first)
	var order []string
	for len(order) < 3 {
		switch response := s.receive(); {
		case response.Created:
			order = append(order, "created")
		case len(response.Events) == 0 && response.Header.Revision > first:
			order = append(order, "notice")
		case response.WatchId == 2:
			order = append(order, "change")
		}
		time.Sleep(10 * time.Millisecond) // A slow reader keeps the notice waiting until the watcher exists.
	}
	if got := strings.Join(order, " "); got != "created notice change" {
		t.Errorf("the order was %s", got)
	}
}
