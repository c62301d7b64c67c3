//go:build unix

package bridge

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"raftarium/engine/scenario"
	"raftarium/engine/trace"
	"raftarium/server/internal/bridge/observe"
	"raftarium/server/internal/bridge/target"
	"raftarium/server/internal/realtest"
	"raftarium/server/wire"
)

func etcdClient(t *testing.T, servers ...*realtest.Server) *clientv3.Client {
	client := must(clientv3.New(clientv3.Config{Endpoints: realtest.Cluster(servers).URLs(), Logger: zap.NewNop()}))
	t.Cleanup(func() { _ = client.Close() })
	return client
}

// insist repeats a request through any election.
func insist[R any](t *testing.T, request func(context.Context) (R, error)) (response R) {
	t.Helper()
	realtest.Eventually(t, func() (err error) {
		ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
		defer cancel()
		response, err = request(ctx)
		return err
	})
	return response
}

func put(t *testing.T, client *clientv3.Client, key, value string) (revision int64) {
	t.Helper()
	return insist(t, func(ctx context.Context) (*clientv3.PutResponse, error) { return client.Put(ctx, key, value) }).Header.Revision
}

// keepWriting runs two writers until the function that it returns is called.
func keepWriting(t *testing.T, client *clientv3.Client, compact bool) (stop func()) {
	writing, cancel := context.WithCancel(t.Context())
	var writers sync.WaitGroup
	for writer := range 2 {
		writers.Go(func() {
			for i := 1; writing.Err() == nil; i++ {
				if done, err := client.Put(writing, fmt.Sprint("w", writer, i%50), fmt.Sprint(i)); err == nil && compact && i%200 == 0 {
					_, _ = client.Compact(writing, done.Header.Revision) // the other writer may have got further
				}
				time.Sleep(2 * time.Millisecond)
			}
		})
	}
	return func() { cancel(); writers.Wait() }
}

func onBothEtcds(t *testing.T, test func(*testing.T, realtest.Cluster, *reader)) {
	for _, program := range []string{realtest.Etcd34, realtest.Etcd37} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			cluster := realtest.StartEtcd(t, program, 3)
			page := serveBridge(t, target.Settings{Etcd: cluster.URLs()}, Options{}).open()
			page.awaitKey(cluster, "none", "")
			test(t, cluster, page)
		})
	}
}

func TestEtcdIsFollowedThroughAnElectionARestartAndAnAlarm(t *testing.T) {
	t.Parallel()
	onBothEtcds(t, func(t *testing.T, cluster realtest.Cluster, page *reader) {
		client := etcdClient(t, cluster...)
		put(t, client, "a", "1")
		page.awaitKey(cluster, "a", "1")
		v := page.await("a leader", func(v *view) bool { return v.leader(cluster) != nil })
		old := v.leader(cluster)
		term := latest[trace.Role](v, old.Name).Term
		if log := latest[trace.Log](v, old.Name); log.Applied == 0 || log.Commit < log.Applied || log.Terms != nil {
			t.Errorf("the leader's log is %+v", log)
		}

		old.Kill()
		page.await("the election", func(v *view) bool {
			next := v.leader(cluster)
			return next != nil && latest[trace.Role](v, next.Name).Term > term && latest[trace.Member](v, old.Name).Status == "unreachable" &&
				strings.Contains(latest[trace.Health](v, old.Name).Why, "connection refused")
		})

		for _, server := range cluster {
			server.Kill()
		}
		page.awaitProblem("connection refused")
		var restarts sync.WaitGroup
		for _, server := range cluster {
			restarts.Go(server.Restart)
		}
		restarts.Wait()
		put(t, client, "b", "2")
		page.awaitKey(cluster, "b", "2")
		insist(t, func(ctx context.Context) (*clientv3.DeleteResponse, error) { return client.Delete(ctx, "a") })
		page.awaitKey(cluster, "a", "")

		insist(t, func(ctx context.Context) (*pb.AlarmResponse, error) {
			alarm := &pb.AlarmRequest{Action: pb.AlarmRequest_ACTIVATE, Alarm: pb.AlarmType_NOSPACE, MemberID: 1}
			return pb.NewMaintenanceClient(client.ActiveConnection()).Alarm(ctx, alarm)
		})
		v = page.await("the alarm", func(v *view) bool {
			return slices.Equal(latest[trace.Health](v, "m1").Alarms, []string{"NOSPACE"}) && v.targets[0].Problem == ""
		})
		if finding := latest[trace.Finding](v, ""); finding.ID != 0 {
			t.Errorf("a healthy cluster raised %+v", finding)
		}
	})
}

func TestWritesCompactionAndLagAreNotDivergence(t *testing.T) {
	t.Parallel()
	onBothEtcds(t, func(t *testing.T, cluster realtest.Cluster, page *reader) {
		leader := page.await("a leader", func(v *view) bool { return v.leader(cluster) != nil }).leader(cluster)
		client, laggard := etcdClient(t, leader), cluster[(slices.Index(cluster, leader)+1)%3]
		stop := keepWriting(t, client, true)
		defer stop()
		verdicts := map[string]int{}
		for round := 0; round < 40 || verdicts["holds"] == 0; round++ {
			if round%10 == 5 {
				laggard.Signal(syscall.SIGSTOP)
				time.Sleep(300 * time.Millisecond)
				laggard.Signal(syscall.SIGCONT)
			}
			found := page.diagnose("")
			verdicts[found.Verdict]++
			if found.Verdict == "broken" || round > 100 {
				t.Fatalf("round %d: %+v", round, found)
			}
		}
		stop()

		// At rest on the revision of a compaction, etcd must be asked for its hash in another way.
		laggard.Signal(syscall.SIGSTOP)
		put(t, client, "missed", "yes")
		revision := put(t, client, "last", "yes")
		insist(t, func(ctx context.Context) (*clientv3.CompactResponse, error) { return client.Compact(ctx, revision) })
		laggard.Signal(syscall.SIGCONT)
		page.awaitKey(cluster, "missed", "yes")
		page.awaitKey(cluster, "last", "yes")
		realtest.Eventually(t, func() error {
			if found := page.diagnose("etcd"); found.Verdict != "holds" {
				return fmt.Errorf("at the revision of a compaction: %+v", found)
			}
			return nil
		})
		if v := page.await("the end", func(*view) bool { return true }); latest[trace.Finding](v, "").ID != 0 {
			t.Errorf("a healthy cluster raised %+v", latest[trace.Finding](v, ""))
		}
	})
}

func TestAWatchRecoversFromACompactionPastIt(t *testing.T) {
	t.Parallel()
	cluster := realtest.StartEtcd(t, realtest.Etcd37, 3, "--snapshot-count", "5", "--snapshot-catchup-entries", "1")
	page := serveBridge(t, target.Settings{Etcd: cluster.URLs()}, Options{}).open()
	leader := page.await("a leader", func(v *view) bool { return v.leader(cluster) != nil }).leader(cluster)
	client, laggard := etcdClient(t, leader), cluster[(slices.Index(cluster, leader)+1)%3]
	put(t, client, "gone", "soon")
	page.awaitKey(cluster, "gone", "soon")

	// It misses more appends than the leader sends ahead, so it gets a snapshot of the compacted store.
	laggard.Signal(syscall.SIGSTOP)
	insist(t, func(ctx context.Context) (*clientv3.DeleteResponse, error) { return client.Delete(ctx, "gone") })
	var revision int64
	for i := range 700 {
		revision = put(t, client, "count", fmt.Sprint(i+1))
	}
	insist(t, func(ctx context.Context) (*clientv3.CompactResponse, error) {
		return client.Compact(ctx, revision, clientv3.WithCompactPhysical())
	})
	for i := range 200 {
		put(t, client, "after", fmt.Sprint(i+1))
	}
	laggard.Signal(syscall.SIGCONT)
	page.awaitKey(cluster, "gone", "")
	page.awaitKey(cluster, "count", "700")
	page.await("its keys loaded afresh", func(v *view) bool { return latest[trace.Keys](v, laggard.Name).Store.Revision >= revision })
}

func TestEtcd18667IsFoundUnasked(t *testing.T) {
	t.Parallel()
	cluster := realtest.StartEtcd(t, realtest.Etcd34, 3)
	bridge := serveBridge(t, target.Settings{Etcd: cluster.URLs()}, Options{})
	page, client := bridge.open(), etcdClient(t, cluster[0])
	var revision int64
	for i := 1; i <= 20; i++ {
		revision = put(t, client, fmt.Sprint("k", i), fmt.Sprint("v", i))
	}
	must(client.Compact(t.Context(), revision))
	_, err := client.Txn(t.Context()).If(clientv3.Compare(clientv3.Value("k1"), "=", "v1")).
		Then(clientv3.OpPut("k2", "foo"), clientv3.OpGet("k1", clientv3.WithRev(10))).Commit()
	if err == nil {
		t.Fatal("the transaction did not fail")
	}
	const split = "m1 holds k2 = v2 while m2 and m3 hold k2 = foo"
	v := page.await("the diagnosis", func(v *view) bool { return latest[trace.Diagnosis](v, "").Verdict == "broken" })
	finding, found := latest[trace.Finding](v, ""), latest[trace.Diagnosis](v, "")
	if !strings.HasSuffix(finding.Text, split) || !slices.Equal(finding.Members, []string{"m1"}) || len(found.Keys) != 1 || found.Keys[0].Key != "k2" {
		t.Errorf("found %+v and %+v", finding, found)
	}

	if hashes := metric(t, hashesMetric, cluster...); hashes != 0 {
		t.Errorf("%v hashes were taken unasked", hashes)
	}

	// A later write has a different revision on each side, and must not hide the cause.
	put(t, client, "a", "after")
	page.awaitKey(cluster, "a", "after")
	if found := page.diagnose(""); !strings.Contains(found.Text, split) || found.Finding != finding.ID {
		t.Errorf("after another write: %+v", found)
	}
	bridge.open().await("the finding on a later page", func(v *view) bool { return latest[trace.Finding](v, "").ID == finding.ID })

	cluster[0].Kill()
	page.awaitProblem("connection refused")
	if found := page.diagnose(""); found.Verdict != "undecided" {
		t.Errorf("without the odd member: %+v", found)
	}
}

func TestEtcd18667IsFoundUnderSteadyWrites(t *testing.T) {
	t.Parallel()
	cluster := realtest.StartEtcd(t, realtest.Etcd34, 3)
	page, client := serveBridge(t, target.Settings{Etcd: cluster.URLs()}, Options{}).open(), etcdClient(t, cluster[0])
	put(t, client, "k2", "v2")
	defer keepWriting(t, client, false)()
	if _, err := client.Txn(t.Context()).Then(clientv3.OpPut("k2", "foo"), clientv3.OpGet("k1", clientv3.WithRev(1<<40))).Commit(); err == nil {
		t.Fatal("the transaction did not fail")
	}
	page.awaitKey(cluster[1:], "k2", "foo")
	page.awaitKey(cluster[:1], "k2", "v2")
	realtest.Eventually(t, func() error {
		if found := page.diagnose(""); !strings.Contains(found.Text, "m1 holds k2 = v2 while m2 and m3 hold k2 = foo") {
			return fmt.Errorf("found %+v", found)
		}
		return nil
	})
}

func TestADivergenceIsStillReportedWhenRevisionsMeetAgain(t *testing.T) {
	t.Parallel()
	cluster := realtest.StartEtcd(t, realtest.Etcd34, 2)
	page := serveBridge(t, target.Settings{Etcd: cluster.URLs()}, Options{}).open()
	// Each member in turn misses a write.
	for i, server := range cluster {
		client := etcdClient(t, server)
		put(t, client, "ready", "yes")
		if _, err := client.Txn(t.Context()).Then(clientv3.OpPut("not-on-"+server.Name, "x"), clientv3.OpGet("a", clientv3.WithRev(1000))).Commit(); err == nil {
			t.Fatal("the transaction did not fail")
		}
		page.await("the keys that differ", func(v *view) bool {
			found := latest[trace.Diagnosis](v, "")
			return found.Verdict == "broken" && len(found.Keys) > i
		})
	}
	if hashes := metric(t, hashesMetric, cluster...); hashes != 0 {
		t.Errorf("%v hashes were taken unasked", hashes)
	}
}

func TestHashesFindADivergenceThatRevisionsHide(t *testing.T) {
	t.Parallel()
	cluster := realtest.StartEtcd(t, realtest.Etcd34, 2)
	// Each member in turn misses a write, so both end at one revision.
	for _, server := range cluster {
		client := etcdClient(t, server)
		put(t, client, "ready", "yes")
		if _, err := client.Txn(t.Context()).Then(clientv3.OpPut("not-on-"+server.Name, "x"), clientv3.OpGet("a", clientv3.WithRev(1000))).Commit(); err == nil {
			t.Fatal("the transaction did not fail")
		}
	}
	page := serveBridge(t, target.Settings{Etcd: cluster.URLs()}, Options{Options: observe.Options{CheckEvery: time.Second}}).open()
	v := page.await("the diagnosis", func(v *view) bool { return latest[trace.Diagnosis](v, "").Verdict == "broken" })
	if found := latest[trace.Diagnosis](v, ""); !strings.Contains(found.Text, "m1 holds no not-on-m1 while m2 holds not-on-m1 = x") {
		t.Errorf("found %+v", found)
	}
}

func TestAdvertisedAddressesAreDialledOnlyWithDiscover(t *testing.T) {
	t.Parallel()
	cluster := realtest.StartEtcd(t, realtest.Etcd37, 3)
	put(t, etcdClient(t, cluster...), "a", "1")
	one := target.Settings{Etcd: cluster.URLs()[:1]}
	cautious := serveBridge(t, one, Options{})
	page := cautious.open()
	page.awaitKey(cluster[:1], "a", "1")
	serveBridge(t, one, Options{Options: observe.Options{Discover: true}}).open().awaitKey(cluster, "a", "1")

	if found := page.diagnose(""); found.Verdict != "undecided" {
		t.Errorf("with one member: %+v", found)
	}
	page.await("m2 as unknown", func(v *view) bool {
		return latest[trace.Member](v, "m2").Status == "unknown" && strings.Contains(latest[trace.Health](v, "m2").Why, "--discover") &&
			v.keys["m2"] == nil && latest[trace.Log](v, "m2").Member == ""
	})
	if known := cautious.options.Targets.AllEtcd(); len(known) != 1 {
		t.Errorf("it may dial %v", known)
	}
}

func TestALargeStoreIsCutShortAndSaysSo(t *testing.T) {
	t.Parallel()
	const keys, batch = 100_000, 5000
	cluster := realtest.StartEtcd(t, realtest.Etcd37, 1, "--max-txn-ops", fmt.Sprint(batch))
	client := etcdClient(t, cluster...)
	for first := 0; first < keys; first += batch {
		var puts []clientv3.Op
		for i := range batch {
			puts = append(puts, clientv3.OpPut(fmt.Sprintf("key/%06d", first+i), "value"))
		}
		must(client.Txn(t.Context()).Then(puts...).Commit())
	}
	put(t, client, "key/000000", strings.Repeat("x", 1<<20))
	page := serveBridge(t, target.Settings{Etcd: cluster.URLs()}, Options{}).open()
	page.await("what was left out", func(v *view) bool {
		return len(v.keys["m1"]) == 500 && latest[trace.Coverage](v, "m1").LeftOut == keys-500 && strings.Contains(v.keys["m1"]["key/000000"], "(1048576 bytes")
	})
	if size := len(page.received.String()); size > 100<<10 {
		t.Errorf("the page was sent %d bytes", size)
	}
	put(t, client, "late", "1")
	page.awaitKey(cluster, "late", "1")
	must(client.Delete(t.Context(), "key/09", clientv3.WithPrefix()))
	page.await("the count to follow", func(v *view) bool { return latest[trace.Coverage](v, "m1").LeftOut == keys-10_500 })

	answer, _ := page.ask(wire.Request{Op: "clone", Text: "key/01"})
	if strings.Count(answer.Scenario, "etcdctl put key/01") != maxCloneKeys || !strings.Contains(strings.Join(answer.Notes, " "), "Of the 10000 keys") {
		t.Errorf("the clone is %.300s, with the error %q and the notes %q", answer.Scenario, answer.Error, answer.Notes)
	}
	play(t, answer.Scenario)
	if !must(scenario.Parse("clone.t", []byte(answer.Scenario))).HoldsRealData() {
		t.Errorf("the clone has no mark: %.300s", answer.Scenario)
	}
	answer, _ = page.ask(wire.Request{Op: "clone", Text: "nothing/"})
	if !slices.Contains(answer.Notes, `No keys are copied from etcd: none was found under the prefix "nothing/".`) {
		t.Errorf("a clone of no keys has the notes %q", answer.Notes)
	}
}

func TestEtcdRefusalsAreNamedWithoutThePassword(t *testing.T) {
	t.Parallel()
	const password = "a-secret-password"
	cluster := realtest.StartEtcd(t, realtest.Etcd37, 1, "--bcrypt-cost", "4")
	client := etcdClient(t, cluster...)
	put(t, client, "a", "1")
	must(client.UserAdd(t.Context(), "root", password))
	must(client.UserGrantRole(t.Context(), "root", "root"))
	must(client.AuthEnable(t.Context()))
	for user, cause := range map[string]string{"": "wants a user and a password", "root:" + password + "-not": "password is wrong", "root:" + password: ""} {
		bridge := serveBridge(t, target.Settings{Etcd: cluster.URLs(), User: user}, Options{})
		page := bridge.open()
		page.awaitProblem(cause)
		if cause == "" {
			page.awaitKey(cluster, "a", "1")
		}
		realtest.Eventually(t, func() error {
			if log := bridge.log.String(); !strings.Contains(log, cause) {
				return fmt.Errorf("the log is %q", log)
			}
			return nil
		})
		if strings.Contains(page.received.String()+bridge.log.String(), password) {
			t.Errorf("the password got out as %q", user)
		}
	}
}

func TestEachPageHasATerminalThatWritesOnlyIfAllowed(t *testing.T) {
	t.Parallel()
	cluster := realtest.StartEtcd(t, realtest.Etcd37, 1)
	settings := target.Settings{Etcd: cluster.URLs()}
	printed := func(page *reader, text string) {
		t.Helper()
		page.await(text, func(v *view) bool { return strings.Contains(v.terminal, text) && !v.last.Busy })
	}
	readOnly := serveBridge(t, settings, Options{})
	page, other := readOnly.open(), readOnly.open()
	page.send(wire.Request{Op: "submit", Text: "etcdctl put refused 1"})
	printed(page, "--allow-writes")

	writer := serveBridge(t, settings, Options{AllowWrites: true}).open()
	writer.send(wire.Request{Op: "type", Text: "etcdctl put a"})
	writer.await("the wait for input", func(v *view) bool { return v.last.Waiting })
	writer.send(wire.Request{Op: "type", Text: "typed"})
	writer.send(wire.Request{Op: "endInput"})
	printed(writer, "OK")
	other.awaitKey(cluster, "a", `"typed\n"`)
	other.await("nothing of the others' terminals", func(v *view) bool { return len(v.keys["m1"]) == 1 && v.terminal == "" })

	page.send(wire.Request{Op: "submit", Text: "etcdctl watch a --rev=1"})
	page.await("the watch", func(v *view) bool { return strings.Contains(v.terminal, "typed") && v.last.Busy })
	page.send(wire.Request{Op: "interrupt"})
	printed(page, "typed")
}

func TestALearnerIsShownAndCloned(t *testing.T) {
	t.Parallel()
	cluster := realtest.StartEtcd(t, realtest.Etcd37, 1)
	page, client := serveBridge(t, target.Settings{Etcd: cluster.URLs()}, Options{}).open(), etcdClient(t, cluster...)
	id := must(client.MemberAddAsLearner(t.Context(), []string{"http://" + realtest.FreeAddress(t)})).Member.ID
	name := fmt.Sprintf("%x", id)
	page.await("the learner", func(v *view) bool {
		return slices.Equal(latest[trace.Peers](v, "m1").Learners, []string{name}) && strings.Contains(latest[trace.Health](v, name).Why, "has not started")
	})
	answer, _ := page.ask(wire.Request{Op: "clone"})
	if members := output(t, play(t, answer.Scenario), "etcdctl member list"); !strings.Contains(members, name) {
		t.Errorf("the clone %+v has\n%s", answer, members)
	}
	must(client.MemberRemove(t.Context(), id))
	page.await("its removal", func(v *view) bool { return slices.Equal(latest[trace.Cluster](v, "").Members, []string{"m1"}) })
}

func TestAMistakenAddressIsNamed(t *testing.T) {
	t.Parallel()
	server := realtest.StartEtcd(t, realtest.Etcd37, 1)[0]
	peer := insist(t, func(ctx context.Context) (*clientv3.MemberListResponse, error) {
		return etcdClient(t, server).MemberList(ctx)
	}).Members[0].PeerURLs
	secure := httptest.NewUnstartedServer(nil)
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	t.Cleanup(secure.Close)
	for cause, settings := range map[string]target.Settings{
		"does not use TLS":       {Etcd: []string{strings.Replace(server.URL, "http", "https", 1)}},
		"expects TLS":            {Etcd: []string{secure.Listener.Addr().String()}},
		"not a peer port":        {Etcd: peer},
		"but not as Consul does": {Consul: []string{server.URL}},
	} {
		serveBridge(t, settings, Options{}).open().awaitProblem(cause)
	}
}
