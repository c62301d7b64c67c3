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

const statusKey = observe.DefaultStatusDir + "/0123"

func checkpointAt(index uint64) string {
	return fmt.Sprintf(`{"LastReplicated":%d,"Source":"apps","Destination":"apps"}`, index)
}

// verdicts are the diagnoses that stand, by cluster.
func (v *view) verdicts() map[string][]trace.Diagnosis {
	standing := map[string][]trace.Diagnosis{}
	for _, event := range v.events {
		if d, ok := event.(trace.Diagnosis); ok {
			standing[d.Cluster] = slices.DeleteFunc(standing[d.Cluster], func(old trace.Diagnosis) bool { return old.Replica == d.Replica })
			if !d.Withdrawn {
				standing[d.Cluster] = append(standing[d.Cluster], d)
			}
		}
	}
	return standing
}

// expectVerdict diagnoses every cluster. The one named must have one verdict, and dc1, the source, none.
func (r *reader) expectVerdict(cluster, verdict, text string) {
	r.t.Helper()
	_, then := r.ask(wire.Request{Op: "diagnose"})
	all := then.verdicts()
	if found := all[cluster]; len(found) != 1 || found[0].Verdict != verdict || !strings.Contains(found[0].Text, text) || len(all["dc1"]) > 0 {
		r.t.Errorf("wanted %s to be %s with %q, got %+v", cluster, verdict, text, all)
	}
}

func (r *reader) awaitClusters(count int) *reader {
	r.t.Helper()
	r.await(fmt.Sprint(count, " clusters"), func(v *view) bool { return len(v.targets) > 0 && len(v.targets[0].Clusters) == count })
	return r
}

func TestAReplicaHasNoVerdictUntilItsSourceIsCertain(t *testing.T) {
	t.Parallel()
	// dc1 is copied to dc2, and dc2 to dc3. The indexes of dc1 say nothing of dc3's checkpoint.
	cluster := realtest.StartConsul(t, realtest.ConsulOptions{Servers: []int{1, 1, 1}})
	putConsul(t, cluster[1], statusKey, checkpointAt(putConsul(t, cluster[0], "apps/a", "1")))
	putConsul(t, cluster[0], "apps/to-come", "2")
	for i := range 20 {
		putConsul(t, cluster[1], "other", fmt.Sprint(i))
	}
	putConsul(t, cluster[2], statusKey, checkpointAt(putConsul(t, cluster[1], "apps/a", "1")))
	putConsul(t, cluster[2], "apps/a", "1")
	open := func(sources ...string) *reader {
		var options Options
		for _, text := range sources {
			options.Sources = append(options.Sources, must(observe.ParseSource(text)))
		}
		return serveBridge(t, target.Settings{Consul: cluster.URLs()[2:]}, options).open().awaitClusters(3)
	}

	unnamed := open()
	unnamed.expectVerdict("dc3", "undecided", "any of dc1 and dc2 could be it; name it with --replicate-source")
	if v := unnamed.watchFor(0); latest[trace.Replicator](v, "").Route != "" || latest[trace.Finding](v, "").ID != 0 {
		t.Errorf("it guessed %+v and found %+v", latest[trace.Replicator](v, ""), latest[trace.Finding](v, ""))
	}
	open("dc9").expectVerdict("dc3", "undecided", "lists no such datacenter")
	open("dc1", "dc2").expectVerdict("dc3", "undecided", "names dc1 and dc2")

	named := open("dc1", "dc3=apps@dc2")
	named.expectVerdict("dc3", "holds", "dc3 has the 1 key of dc2")
	named.expectVerdict("dc2", "holds", "the checkpoint has yet to reach 1 key")
	putConsul(t, cluster[2], "apps/a", "edited")
	named.expectVerdict("dc3", "broken", "first apps/a")

	must(must(consul.NewClient(&consul.Config{Address: cluster[2].URL})).KV().Delete(statusKey, nil))
	named.await("the verdict to go with its checkpoint", func(v *view) bool {
		return len(v.verdicts()["dc3"]) == 0 && latest[trace.Finding](v, "").Repaired
	})
}

func TestAReplicaHasNoVerdictUnlessItsListingsAreWhole(t *testing.T) {
	t.Parallel()
	const master = "5f0c1a52-7c1e-4b5e-9d55-3f2a8f6b1c01"
	cluster := realtest.StartConsul(t, realtest.ConsulOptions{Servers: []int{1, 1}, Token: master})
	admin := must(consul.NewClient(&consul.Config{Address: cluster[0].URL, Token: master}))
	put := func(datacenter, key, value string) uint64 {
		must(admin.KV().Put(&consul.KVPair{Key: key, Value: []byte(value)}, &consul.WriteOptions{Datacenter: datacenter}))
		pair, _, err := admin.KV().Get(key, &consul.QueryOptions{Datacenter: datacenter})
		return must(pair, err).ModifyIndex
	}
	put("dc1", "apps/open", "1")
	put("dc2", "apps/open", "1")
	put("dc2", statusKey, checkpointAt(put("dc1", "apps/secret/lost", "2")))

	const base = `agent_prefix "" { policy = "read" }  operator = "read"  key_prefix "" { policy = "read" }` + "\n"
	for i, c := range []struct{ rules, verdict, text string }{
		{`acl = "read"`, "broken", "first apps/secret/lost"},
		{`acl = "read"  key_prefix "elsewhere/" { policy = "deny" }`, "broken", "first apps/secret/lost"},
		{`acl = "read"  key_prefix "apps/secret/" { policy = "deny" }`, "undecided", "do not let the token read every key"},
		{`acl = "read"  key "apps/secret/lost" { policy = "deny" }`, "undecided", "do not let the token read every key"},
		{`key_prefix "ap" { policy = "deny" }`, "undecided", "do not let the token read every key"},
		{`key_prefix "apps/secret/" { policy = "deny" }`, "undecided", `needs acl = "read"`},
	} {
		policy, _, err := admin.ACL().PolicyCreate(&consul.ACLPolicy{Name: fmt.Sprint("policy-", i), Rules: base + c.rules}, nil)
		role, _, err := admin.ACL().RoleCreate(&consul.ACLRole{Name: fmt.Sprint("role-", i), Policies: []*consul.ACLLink{{ID: must(policy, err).ID}}}, nil)
		token, _, err := admin.ACL().TokenCreate(&consul.ACLToken{Roles: []*consul.ACLLink{{ID: must(role, err).ID}}}, nil)
		secret := must(token, err).SecretID
		realtest.Eventually(t, func() error { // dc2 learns of the token a little later
			_, err := admin.Operator().RaftGetConfiguration(&consul.QueryOptions{Datacenter: "dc2", Token: secret})
			return err
		})
		bridge := serveBridge(t, target.Settings{Consul: cluster.URLs(), ConsulToken: secret}, Options{})
		page := bridge.open().awaitClusters(2)
		page.await("the replica", func(v *view) bool { return latest[trace.Lag](v, "").Source > 0 })
		page.expectVerdict("dc2", c.verdict, c.text)

		v := page.await("the keys", func(v *view) bool { return latest[trace.Coverage](v, "dc1-s1").Member != "" })
		if hidden := latest[trace.Coverage](v, "dc1-s1").Hidden; (hidden == "") != (i == 0) {
			t.Errorf("with %s, the store is said to hide %q", c.rules, hidden)
		}
		answer, _ := page.ask(wire.Request{Op: "clone", Cluster: "dc1", Text: "apps/"})
		if warned := strings.Contains(strings.Join(answer.Notes, " "), "Some keys may be missing"); warned != (c.verdict == "undecided") {
			t.Errorf("with %s, the clone is %+v", c.rules, answer)
		}
		bridge.Close()
	}
	page := serveBridge(t, target.Settings{Consul: cluster.URLs(), ConsulToken: master}, Options{}).open().awaitClusters(2)
	page.expectVerdict("dc2", "broken", "first apps/secret/lost")
}

func TestADeadDatacenterIsNoFaultOfTheOthersAgents(t *testing.T) {
	t.Parallel()
	cluster := realtest.StartConsul(t, realtest.ConsulOptions{Servers: []int{1, 1}})
	putConsul(t, cluster[1], statusKey, checkpointAt(putConsul(t, cluster[0], "apps/a", "1")))
	settings := target.Settings{Consul: cluster.URLs()[1:]}
	bridge := serveBridge(t, settings, Options{})
	page := bridge.open()
	page.await("the replica", func(v *view) bool { return latest[trace.Lag](v, "").Source > 0 })
	raftIndex := func() uint64 { return latest[trace.Log](page.watchFor(3*time.Second), "dc2-s1").Last }
	if before, after := raftIndex(), raftIndex(); after > before+1 { // the server notes its own coordinates now and then
		t.Errorf("watching took the log from %d to %d", before, after)
	}
	if found := latest[trace.Diagnosis](page.watchFor(0), ""); found.Verdict == "broken" {
		t.Errorf("it compared the replica unasked: %+v", found)
	}

	cluster[0].Kill()
	for _, page := range []*reader{page, serveBridge(t, settings, Options{}).open()} {
		v := page.await("the note", func(v *view) bool {
			return len(v.targets) > 0 && strings.HasPrefix(strings.Join(v.targets[0].Notes, ""), "dc1 cannot be read") &&
				latest[trace.Lag](v, "").Source == 0 && latest[trace.Health](v, "dc2-s1").State == "healthy"
		})
		if agent := v.targets[0]; agent.Problem != "" || !slices.Equal(agent.Clusters, []string{"dc2"}) {
			t.Errorf("the live agent is %+v", agent)
		}
		page.expectVerdict("dc2", "undecided", "dc1")
	}
	if log := bridge.log.String(); log != "" {
		t.Errorf("the bridge complained: %s", log)
	}
}

func TestUnrelatedDatacentersOfOneNameStayApart(t *testing.T) {
	t.Parallel()
	one := realtest.StartConsul(t, realtest.ConsulOptions{Servers: []int{2}})
	other := realtest.StartConsul(t, realtest.ConsulOptions{Servers: []int{1}})
	putConsul(t, one[0], "where", "one")
	putConsul(t, other[0], "where", "other")
	page := serveBridge(t, target.Settings{Consul: slices.Concat(one.URLs(), other.URLs())}, Options{}).open()
	page.await("each with its own servers and keys", func(v *view) bool {
		held := map[string]string{}
		for member, keys := range v.keys {
			held[latest[trace.Member](v, member).Cluster] += keys["where"] + " "
		}
		clusters := func(at int) string { return strings.Join(v.targets[at].Clusters, ",") }
		return len(held) == 2 && held[clusters(0)] == "one one " && clusters(1) == clusters(0) && held[clusters(2)] == "other "
	})
}
