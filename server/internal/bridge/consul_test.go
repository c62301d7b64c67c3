package bridge

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	consul "github.com/hashicorp/consul/api"

	"raftarium/engine/trace"
	"raftarium/server/internal/bridge/observe"
	"raftarium/server/internal/bridge/target"
	"raftarium/server/internal/realtest"
	"raftarium/server/wire"
)

// putConsul returns the key's index.
func putConsul(t *testing.T, server *realtest.Server, key, value string) uint64 {
	t.Helper()
	kv := must(consul.NewClient(&consul.Config{Address: server.URL})).KV()
	realtest.Eventually(t, func() error {
		_, err := kv.Put(&consul.KVPair{Key: key, Value: []byte(value)}, nil)
		return err
	})
	pair, _, err := kv.Get(key, nil)
	if err != nil {
		t.Fatal(err)
	}
	return pair.ModifyIndex
}

func TestConsulIsFollowedThroughAnElection(t *testing.T) {
	t.Parallel()
	cluster := realtest.StartConsul(t, realtest.ConsulOptions{Servers: []int{3}})
	page := serveBridge(t, target.Settings{Consul: cluster.URLs()}, Options{}).open()
	putConsul(t, cluster[0], "a", "1")
	page.awaitKey(cluster, "a", "1")
	putConsul(t, cluster[0], "a", "2")
	page.awaitKey(cluster, "a", "2")
	must(must(consul.NewClient(&consul.Config{Address: cluster[0].URL})).KV().Delete("a", nil))
	page.awaitKey(cluster, "a", "")
	old := page.await("a leader of three", func(v *view) bool {
		return v.leader(cluster) != nil && len(latest[trace.Peers](v, "dc1-s1").Voters) == 3 && latest[trace.Log](v, "dc1-s1").Applied > 0
	}).leader(cluster)

	old.Kill()
	next := page.await("the election", func(v *view) bool {
		return v.leader(cluster) != nil && latest[trace.Member](v, old.Name).Status == "unreachable"
	}).leader(cluster)
	putConsul(t, next, "b", "3")
	old.Restart()
	page.awaitKey(cluster, "b", "3")
}

func TestAReplicaIsHeldAgainstItsSource(t *testing.T) {
	t.Parallel()
	cluster := realtest.StartConsul(t, realtest.ConsulOptions{Servers: []int{1, 1}})
	source, replica := cluster[0], cluster[1]
	putConsul(t, source, "apps/private/x", "0")
	putConsul(t, source, "apps/a", "1")
	saved := putConsul(t, source, "apps/b", "2")
	newest := putConsul(t, source, "apps/to-come", "3")
	putConsul(t, replica, "copy/a", "1")
	putConsul(t, replica, observe.DefaultStatusDir+"/0123", fmt.Sprintf(`{"LastReplicated":%d,"Source":"apps","Destination":"copy"}`, saved))

	// Only the replica's agent is named, and it forwards to the source.
	options := Options{Options: observe.Options{CheckEvery: time.Hour, Excludes: []string{"apps/private"}}}
	page := serveBridge(t, target.Settings{Consul: []string{replica.URL}}, options).open()
	page.awaitKey(cluster[:1], "apps/a", "1")
	page.awaitKey(cluster[1:], "copy/a", "1")
	v := page.await("the diagnosis", func(v *view) bool {
		return latest[trace.Diagnosis](v, "").Verdict == "broken" && v.leader(cluster[:1]) != nil
	})
	if lag := latest[trace.Lag](v, ""); lag != (trace.Lag{Route: "apps@dc1>copy@dc2", Checkpoint: saved, Source: newest}) {
		t.Errorf("the lag is %+v", lag)
	}
	if found := latest[trace.Diagnosis](v, ""); len(found.Keys) != 1 || found.Keys[0].Key != "apps/b" || !found.Keys[0].Holdings[1].Absent {
		t.Errorf("found %+v", found)
	}
	if !slices.Equal(v.targets[0].Clusters, []string{"dc2", "dc1"}) {
		t.Errorf("the target is %+v", v.targets[0])
	}

	putConsul(t, replica, "copy/b", "2")
	if found := page.diagnose("dc2"); found.Verdict != "holds" {
		t.Errorf("once mended: %+v", found)
	}
	page.await("the repair", func(v *view) bool { return latest[trace.Finding](v, "").Repaired })

	answer, _ := page.ask(wire.Request{Op: "clone", Text: "apps/"})
	if got := output(t, play(t, answer.Scenario), "consul kv get -datacenter=dc1 apps/b; sim leader dc2"); got != "2\ndc2-s1\n" {
		t.Errorf("the clone %+v gives %q", answer, got)
	}
}

func TestConsulRefusalsAreNamedWithoutTheToken(t *testing.T) {
	t.Parallel()
	const token = "a-secret-token"
	cluster := realtest.StartConsul(t, realtest.ConsulOptions{Servers: []int{1}, Token: token})
	for given, cause := range map[string]string{"": "permission denied", token + "-not": "does not know this ACL token", token: ""} {
		bridge := serveBridge(t, target.Settings{Consul: cluster.URLs(), ConsulToken: given}, Options{})
		page := bridge.open()
		page.awaitProblem(cause)
		if cause == "" {
			page.awaitKey(cluster, "none", "")
		}
		if strings.Contains(page.received.String()+bridge.log.String(), token) {
			t.Errorf("the token got out as %q", given)
		}
	}
}

func TestALargeConsulStoreIsCutShortAndSaysSo(t *testing.T) {
	t.Parallel()
	const batches, batch = 40, 64
	cluster := realtest.StartConsul(t, realtest.ConsulOptions{Servers: []int{1}})
	kv := must(consul.NewClient(&consul.Config{Address: cluster[0].URL})).KV()
	for b := range batches {
		var sets consul.KVTxnOps
		for i := range batch {
			sets = append(sets, &consul.KVTxnOp{Verb: consul.KVSet, Key: fmt.Sprintf("key/%06d", b*batch+i), Value: []byte("value")})
		}
		if ok, _, _, err := kv.Txn(sets, nil); !ok {
			t.Fatal(err)
		}
	}
	page := serveBridge(t, target.Settings{Consul: cluster.URLs()}, Options{}).open()
	holds := func(shown, all int) {
		t.Helper()
		page.await(fmt.Sprint(shown, " keys of ", all), func(v *view) bool {
			return len(v.keys["dc1-s1"]) == shown && latest[trace.Coverage](v, "dc1-s1").LeftOut == int64(all-shown)
		})
	}
	holds(500, batches*batch)
	putConsul(t, cluster[0], "late", "1")
	page.awaitKey(cluster, "late", "1")
	holds(501, batches*batch+1)
	must(kv.DeleteTree("key/", nil))
	holds(1, 1)
}
