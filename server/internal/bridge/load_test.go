//go:build unix

package bridge

import (
	"context"
	"io"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"google.golang.org/grpc"

	"raftarium/engine/trace"
	"raftarium/server/internal/bridge/target"
	"raftarium/server/internal/realtest"
	"raftarium/server/wire"
)

// metric adds up one of etcd's own counters over some members.
func metric(t *testing.T, name string, servers ...*realtest.Server) (sum float64) {
	t.Helper()
	for _, server := range servers {
		response, err := http.Get(server.URL + "/metrics")
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		found := regexp.MustCompile(`(?m)^` + name + ` (\S+)$`).FindSubmatch(must(io.ReadAll(response.Body)))
		if found == nil {
			t.Fatalf("%s has no metric %s", server.Name, name)
		}
		sum += must(strconv.ParseFloat(string(found[1]), 64))
	}
	return sum
}

const (
	hashesMetric  = "etcd_mvcc_hash_rev_duration_seconds_count"
	entriesMetric = "etcd_server_proposals_committed_total"
)

func TestWatchingAndReadingAddNoEntryAndTakeNoHash(t *testing.T) {
	t.Parallel()
	onBothEtcds(t, func(t *testing.T, cluster realtest.Cluster, page *reader) {
		client := etcdClient(t, cluster...)
		insist(t, func(ctx context.Context) (*pb.AlarmResponse, error) {
			alarm := &pb.AlarmRequest{Action: pb.AlarmRequest_ACTIVATE, Alarm: pb.AlarmType_NOSPACE, MemberID: 1 << 63}
			return pb.NewMaintenanceClient(client.ActiveConnection()).Alarm(ctx, alarm)
		})
		page.await("the alarm", func(v *view) bool { return len(latest[trace.Health](v, "m1").Alarms) == 1 })
		page.watchFor(time.Second)
		entries := metric(t, entriesMetric, cluster[0])

		page.expect("etcdctl alarm list", `^memberID:9223372036854775808 +alarm:NOSPACE\s*\[0\]$`)
		page.expect("etcdctl endpoint health --cluster", `Active Alarm\(s\): NOSPACE`)
		page.expect("etcdctl get a; etcdctl member list; etcdctl lease list; etcdctl endpoint status", `\[0\]$`)
		page.watchFor(4 * time.Second)
		if now, hashes := metric(t, entriesMetric, cluster[0]), metric(t, hashesMetric, cluster...); now != entries || hashes != 0 {
			t.Errorf("the log went from %v to %v, and %v hashes were taken", entries, now, hashes)
		}

		found := page.diagnose("")
		if hashes := metric(t, hashesMetric, cluster...); hashes != 3 || !strings.Contains(found.Cost, "3 members, one at a time") {
			t.Errorf("%v hashes were taken for %+v", hashes, found)
		}
	})
}

// slowMember passes requests on to a real member, and holds each hash open for long enough to meet another.
type slowMember struct {
	pb.UnimplementedMaintenanceServer
	pb.UnimplementedClusterServer
	member            *grpc.ClientConn
	hashing, overlaps *atomic.Int32
	// unapplied is taken off the applied index, as if the member's disk were slow.
	unapplied uint64
}

func (s slowMember) Status(ctx context.Context, request *pb.StatusRequest) (*pb.StatusResponse, error) {
	status, err := pb.NewMaintenanceClient(s.member).Status(ctx, request)
	if err == nil {
		status.RaftAppliedIndex -= s.unapplied
	}
	return status, err
}

func (s slowMember) MemberList(ctx context.Context, request *pb.MemberListRequest) (*pb.MemberListResponse, error) {
	return pb.NewClusterClient(s.member).MemberList(ctx, request)
}

func (s slowMember) HashKV(ctx context.Context, request *pb.HashKVRequest) (*pb.HashKVResponse, error) {
	if s.hashing.Add(1) > 1 {
		s.overlaps.Add(1)
	}
	defer s.hashing.Add(-1)
	time.Sleep(300 * time.Millisecond)
	return pb.NewMaintenanceClient(s.member).HashKV(ctx, request)
}

// front puts a slowMember before a member, and returns its address.
func front(t *testing.T, slow slowMember) string {
	listener, server := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")), grpc.NewServer()
	pb.RegisterMaintenanceServer(server, slow)
	pb.RegisterClusterServer(server, slow)
	go func() { _ = server.Serve(listener) }() // Stop ends it
	t.Cleanup(server.Stop)
	return listener.Addr().String()
}

func TestAMemberIsBehindOnlyByEntriesKnownToBeCommitted(t *testing.T) {
	t.Parallel()
	cluster := realtest.StartEtcd(t, realtest.Etcd37, 2)
	client := etcdClient(t, cluster...)
	put(t, client, "a", "1")
	laggard := front(t, slowMember{member: etcdClient(t, cluster[1]).ActiveConnection(), unapplied: 2})
	page := serveBridge(t, target.Settings{Etcd: []string{cluster[0].URL, laggard}}, Options{}).open()
	page.await("the lag", func(v *view) bool {
		return latest[trace.Health](v, "m2").Behind == 2 && latest[trace.Health](v, "m1").Behind == 0
	})
}

func TestMembersAreHashedOneAtATimeWhoeverAsks(t *testing.T) {
	t.Parallel()
	var hashing, overlaps atomic.Int32
	var addresses []string
	for _, member := range realtest.StartEtcd(t, realtest.Etcd37, 3) {
		addresses = append(addresses, front(t, slowMember{member: etcdClient(t, member).ActiveConnection(), hashing: &hashing, overlaps: &overlaps}))
	}
	bridge := serveBridge(t, target.Settings{Etcd: addresses}, Options{})
	page, leaver := bridge.open(), bridge.open()
	page.await("every member", func(v *view) bool {
		return latest[trace.Log](v, "m1").Applied*latest[trace.Log](v, "m2").Applied*latest[trace.Log](v, "m3").Applied > 0
	})
	leaver.send(wire.Request{Op: "diagnose"})
	page.await("a hash", func(*view) bool { return hashing.Load() > 0 })
	leaver.leave()
	if found := page.diagnose(""); found.Verdict != "holds" || overlaps.Load() > 0 {
		t.Errorf("%d hashes overlapped, and found %+v", overlaps.Load(), found)
	}
}

func TestALaterPageGetsAVerdictWithItsOwnTime(t *testing.T) {
	t.Parallel()
	cluster := realtest.StartEtcd(t, realtest.Etcd37, 2)
	bridge := serveBridge(t, target.Settings{Etcd: cluster.URLs()}, Options{})
	page := bridge.open()
	page.awaitKey(cluster, "none", "")
	before := time.Now().UnixMilli()
	found := page.diagnose("")
	if found.Verdict != "holds" || found.At < before || found.At > time.Now().UnixMilli() {
		t.Errorf("asked at %d, it found %+v", before, found)
	}
	cluster[0].Kill()
	cluster[1].Kill()
	page.awaitProblem("connection refused")
	later := bridge.open().await("the verdict", func(v *view) bool { return latest[trace.Diagnosis](v, "").Verdict != "" })
	if at := latest[trace.Diagnosis](later, "").At; at != found.At {
		t.Errorf("the verdict of %d is dated %d", found.At, at)
	}
}
