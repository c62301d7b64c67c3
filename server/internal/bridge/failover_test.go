//go:build unix

package bridge

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"raftarium/engine/trace"
	"raftarium/server/internal/bridge/target"
	"raftarium/server/internal/realtest"
	"raftarium/server/wire"
)

func TestTheTerminalFailsOverWithinItsEtcdCluster(t *testing.T) {
	t.Parallel()
	cluster, stranger := realtest.StartEtcd(t, realtest.Etcd37, 3), realtest.StartEtcd(t, realtest.Etcd37, 1)[0]
	settings := target.Settings{Etcd: []string{cluster[0].URL, stranger.URL, cluster[1].URL, cluster[2].URL}}
	bridge := serveBridge(t, settings, Options{AllowWrites: true})
	page, watcher := bridge.open(), bridge.open()
	put(t, etcdClient(t, cluster...), "a", "1")
	var names []string // the stranger's m1 may have taken the name first
	page.await("every member", func(v *view) bool {
		names = nil
		for name, keys := range v.keys {
			if keys["a"] == "1" && strings.HasPrefix(name, "m1") {
				names = append(names, name)
			}
		}
		return len(v.keys) == 4 && len(names) == 1
	})
	first := names[0]
	watcher.send(wire.Request{Op: "submit", Text: "etcdctl watch a --rev=1"})
	watcher.await("the watch", func(v *view) bool { return v.terminal == "PUT\na\n1\n" })

	cluster[0].Signal(syscall.SIGSTOP)
	page.expect("etcdctl get a --consistency=s", `^a\n1\n\[0\]`)
	cluster[0].Kill()
	put(t, etcdClient(t, cluster[1:]...), "elected", "yes")
	page.expect("etcdctl put a 2", `^OK\n\[0\]`)
	page.awaitKey(cluster[1:], "a", "2")
	watcher.await("the watch to carry on", func(v *view) bool { return strings.HasSuffix(v.terminal, "PUT\na\n2\n") })
	page.expect("etcdctl get a --command-timeout=300ms --endpoints="+first, `connection refused.*\[1\]`)
	page.expect("etcdctl get a --endpoints=m2,"+first, `^a\n2\n\[0\]`)

	// A bridge that starts after the death places the member by the address that it advertises.
	late := serveBridge(t, settings, Options{AllowWrites: true}).open()
	late.awaitKey(cluster[1:], "a", "2")
	late.expect("etcdctl put a 3", `^OK\n\[0\]`)
	if held := must(etcdClient(t, stranger).Get(t.Context(), "a")); held.Count > 0 {
		t.Errorf("the other cluster was written to: %v", held.Kvs)
	}
}

func TestTheTerminalFailsOverWithinItsDatacenter(t *testing.T) {
	t.Parallel()
	cluster := realtest.StartConsul(t, realtest.ConsulOptions{Servers: []int{3}})
	settings := target.Settings{Consul: cluster.URLs()}
	page := serveBridge(t, settings, Options{AllowWrites: true}).open()
	putConsul(t, cluster[0], "a", "1")
	page.awaitKey(cluster, "a", "1")
	cluster[0].Kill()
	putConsul(t, cluster[1], "elected", "yes")
	putConsul(t, cluster[2], "elected", "yes")
	page.expect("consul kv put a 2; consul kv get a", `^Success.*\n2\n\[0\]`)
	page.expect("consul kv get -http-addr=dc1-s1 a", `connection refused.*\[1\]`)
	page.expect("consul leave", `name the member that you mean.*\[1\]`)

	// An agent that has never answered may be in another datacenter, so only reads go elsewhere.
	late := serveBridge(t, settings, Options{AllowWrites: true}).open()
	late.awaitKey(cluster[1:], "a", "2")
	late.expect("consul kv get a", `has never answered, so this goes to .* in dc1\n2\n\[0\]`)
	late.expect("consul kv put a 3", `to change one, name its address.*\[1\]`)
}

func TestConsulReplicateInTheTerminalHasTheRealDate(t *testing.T) {
	t.Parallel()
	cluster := realtest.StartConsul(t, realtest.ConsulOptions{Servers: []int{1, 1}})
	putConsul(t, cluster[0], "apps/a", "1")
	page := serveBridge(t, target.Settings{Consul: cluster.URLs()[1:]}, Options{AllowWrites: true}).open()
	before := time.Now().Truncate(time.Second)
	output, _ := page.run("consul-replicate -prefix apps@dc1 -once -log-level info")
	stamp, _, _ := strings.Cut(output, " [")
	if dated, err := time.ParseInLocation("2006/01/02 15:04:05", stamp, time.Local); err != nil || dated.Before(before) || dated.After(time.Now()) {
		t.Errorf("at %v it printed %q", before, output)
	}
	page.await("its checkpoint", func(v *view) bool { return latest[trace.Lag](v, "").Source > 0 })
	if found := page.diagnose(""); found.Verdict != "holds" {
		t.Errorf("after its pass: %+v", found)
	}
}
