package engine_test

import (
	"regexp"
	"strings"
	"testing"

	"raftarium/engine"
)

// The scripts' common parts. In restoreAll, FILE stands for the backup.
const (
	peerURLs   = "m1=http://127.0.0.1:2380,m2=http://127.0.0.1:22380,m3=http://127.0.0.1:32380"
	restoreAll = "for m in m1 m2 m3; do etcdutl snapshot restore FILE --name $m --initial-cluster " + peerURLs + " --initial-cluster-token FILE; done;"
	aloneByID  = `sim stop s3; echo "[{\"id\":\"$(cat /data/s3/node-id)\",\"address\":\"s3\"}]" >/data/s3/raft/peers.json; sim start s3;`
	rebuildDC  = "sim wipe s1 s2 s3; sim start s1 s2 s3; sleep 60;"
	panicM3    = "etcdctl put a 1; sim elect m1; sim wipe m3; sim start m3; sleep 10;"
	replaceM3  = "etcdctl member remove $(etcdctl member list | grep m3 | cut -d, -f1); sleep 6;"
)

func restored(file string) string { return strings.ReplaceAll(restoreAll, "FILE", file) }

func restoreEtcd(file string) string {
	return "sim wipe m1 m2 m3;" + restored(file) + "sim start m1 m2 m3; sleep 8;"
}

// damage is a script, and a pattern for all that the checks say after it. A star matches within a line.
type damage struct{ name, script, want string }

func judgeDamage(t *testing.T, cases []damage) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			want := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(c.want), `\*`, ".*") + "\n$")
			for seed := range uint64(5) {
				run := newRun(t, engine.Options{Seed: &seed})
				output := execute(t, run, c.script)
				verdict, _ := run.Check()
				if !want.MatchString(verdict) || strings.Count(verdict, "repaired") != strings.Count(c.want, "repaired") {
					t.Fatalf("seed %d: the checks say\n%swant\n%s\nafter\n%s", seed, verdict, c.want, output)
				}
			}
		})
	}
}

func TestTwoClustersUnderOneSetOfNames(t *testing.T) {
	const (
		restoreM1 = "etcdctl put a 0; etcdctl snapshot save b; sim wipe m1; etcdutl snapshot restore b --name m1; sim start m1; sleep 10;"
		forceM1   = "etcdctl put a 0; sleep 1; sim stop m1; sim isolate m1; sim start m1 --force-new-cluster; sleep 10;"
		writeBoth = "etcdctl --endpoints m1 put a 1; etcdctl --endpoints m2 put a 2;"
		split     = "broken: split-brain: m1 is one cluster while m2 and m3 are another, and each takes writes of its own, in cluster etcd, at *s"
	)
	judgeDamage(t, []damage{
		{"one member restored", restoreM1 + writeBoth, split},
		{"and not yet written to", restoreM1, split},
		{"and then stopped", restoreM1 + writeBoth + "sim stop m1", split + "; repaired at *"},
		{"a forced new cluster", forceM1 + writeBoth, split},
		{
			"each member restored alone",
			"etcdctl snapshot save b; sim wipe etcd; for m in m1 m2 m3; do etcdutl snapshot restore b --name $m " +
				"--initial-advertise-peer-urls http://$m:2380; done; sim start etcd; sleep 10",
			"broken: split-brain: m1 is one cluster while m2 is another while m3 is another, *",
		},
		{
			"two histories that take turns",
			"etcdctl put a 0; etcdctl snapshot save b; sim stop m2 m3; sim wipe m1; etcdutl snapshot restore b --name m1; sim start m1; sleep 5;" +
				"etcdctl put a 1; sim stop m1; sim start m2 m3; sleep 10",
			"broken: durability: the acknowledged write `put a` * is lost: * leads and commits without it, *",
		},
		{"a mistaken restore, wiped before any write", restoreM1 + "sim wipe m1; etcdctl --endpoints m2 put a 2; sim elect m3; sleep 5", "ok"},
		{
			"a forced new cluster, whose old members then rejoin",
			forceM1 + "sim wipe m2 m3; sim heal; etcdctl put a 1; etcdctl member add m2 --peer-urls=http://127.0.0.1:22380;" +
				"sim start m2 --initial-cluster-state existing; sleep 10; sim elect m2; etcdctl put a 2",
			"ok",
		},
		{"a deposed leader that does not know it", "sim cluster etcd; sim elect m1; sim isolate m1; sim timeout m2 m3; sleep 3; etcdctl --endpoints m2 put a 1", "ok"},
	})
}

func TestConsulBesideALiveMajority(t *testing.T) {
	for name, fork := range map[string]string{"-bootstrap": "sim wipe s3; sim start s3 --bootstrap;", "peers.json": aloneByID} {
		run := newRun(t, engine.Options{})
		execute(t, run, "consul kv put a 0; sim elect s1; sim isolate s3;"+fork+"sleep 20; consul kv put -http-addr s3 a 1; consul kv put a 2")
		if verdict, _ := run.Check(); !strings.Contains(verdict, "broken: split-brain: s3 is one cluster while s1 and s2 are another") {
			t.Errorf("%s: the checks say %s", name, verdict)
		}
	}
}

func TestEtcdRestores(t *testing.T) {
	const (
		twoBackups = "etcdctl put a 1; etcdctl snapshot save old; etcdctl put b 1; etcdctl snapshot save new;"
		lostB      = "broken: durability: the acknowledged write `put b` * is lost: "
	)
	judgeDamage(t, []damage{
		{"the newest backup", twoBackups + restoreEtcd("new") + "etcdctl put c 1; etcdctl get b", "ok"},
		{"the same backup twice", twoBackups + restoreEtcd("new") + restoreEtcd("new"), "ok"},
		{"a backup of a restored cluster", twoBackups + restoreEtcd("new") + "etcdctl put c 1; etcdctl snapshot save last;" + restoreEtcd("last"), "ok"},
		{"an older backup", twoBackups + restoreEtcd("old"), lostB + "m1 founded the cluster again without it, *"},
		{"an older backup after the newest", twoBackups + restoreEtcd("new") + restoreEtcd("old"), lostB + "m1 founded the cluster again without it, *"},
		{
			"a forced new cluster, then wiped",
			"etcdctl put b 1; sleep 1; sim stop m1; sim wipe m2 m3; sim start m1 --force-new-cluster; sleep 5; sim wipe m1",
			lostB + "no disk holds it, *",
		},
		{
			"a founder that starts late, when there is no leader",
			twoBackups + "sim wipe etcd;" + restored("new") + "sim start m1 m2; sleep 8; etcdctl put c 1; sim crash m1 m2; sim start m3 m1 m2; sleep 8",
			"ok",
		},
		{
			"member by member, with a write to the old cluster",
			twoBackups + "for m in m1 m2 m3; do sim wipe $m; etcdutl snapshot restore new --name $m --initial-cluster " + peerURLs +
				" --initial-cluster-token new; sim start $m; sleep 8; [ $m = m1 ] && etcdctl --endpoints m2 put b 2; done",
			lostB + "*",
		},
		{
			"member by member, with none",
			twoBackups + "for m in m1 m2 m3; do sim wipe $m; etcdutl snapshot restore new --name $m --initial-cluster " + peerURLs +
				" --initial-cluster-token new; sim start $m; sleep 8; done; for i in {1..20}; do etcdctl put c $i; done",
			"ok",
		},
	})
}

func TestConsulRestores(t *testing.T) {
	const (
		saved   = "consul kv put a 1; consul snapshot save s;"
		restore = "consul snapshot restore s;"
		undone  = " is lost: a snapshot without it was restored, in cluster dc1, at *s"
		lost    = "broken: durability: the acknowledged write "
	)
	judgeDamage(t, []damage{
		{"a later value", saved + "consul kv put a 2;" + restore, lost + "`put a` (entry *)" + undone},
		{"a later key, written through a follower", saved + "sim elect s1; consul kv put -http-addr s2 b 1;" + restore, lost + "`put b` *" + undone},
		{"a later delete", saved + "consul kv delete a;" + restore, lost + "`del a` *" + undone},
		{"several", saved + "consul kv put b 1; consul kv put c 1;" + restore, lost + "`put b` *, and 1 later write went with it, *"},
		{
			"another datacenter's snapshot",
			saved + "sim cluster consul dc2 --members t1; consul kv put -http-addr t1 a 2; consul snapshot restore -http-addr t1 s",
			lost + "`put a` * in cluster dc2, *",
		},
		{"and then a newer one", saved + "consul kv put a 2; consul snapshot save t;" + restore + "consul snapshot restore t", lost + "*; repaired at *"},
		{"nothing since", saved + restore + restore + "sim crash dc1; sim start dc1; sleep 30", "ok"},
		{"nothing that lasted", saved + "consul kv put b 1; consul kv delete b;" + restore, "ok"},
		{"writes after it", saved + restore + "consul kv put a 2; sim crash s2; sim start s2; sleep 30", "ok"},
		{
			"a write that was never acknowledged",
			saved + "sim elect s1; sim trap s1 before-answer --for 3s; timeout 1 consul kv put a 2; sleep 9;" + restore,
			"ok",
		},
		{"after every disk was lost", saved + rebuildDC + restore + "consul kv put a 2", "ok"},
		{"with a later write on those disks", saved + "consul kv put b 1;" + rebuildDC + restore, lost + "`put b` * no disk holds it, *"},
		{"an older snapshot then", saved + "consul kv put b 1; consul snapshot save t;" + rebuildDC + restore, lost + "`put b` *" + undone},
		{"no restore then", saved + rebuildDC, lost + "`put a` * leads without it, and no snapshot has been restored, *"},
	})
}

func TestPanics(t *testing.T) {
	const (
		panicked = `broken: panic: m3 died of a panic, "tocommit(*) is out of range *", in cluster etcd, at *s`
		repaired = panicked + "; repaired at *"
	)
	judgeDamage(t, []damage{
		{"a wiped member", panicM3, panicked},
		{"at every start", panicM3 + "sim start m3; sleep 5; sim start m3; sleep 5", panicked},
		{"only removed", panicM3 + replaceM3, panicked},
		{"caught up under a new leader", panicM3 + "sim elect m2; sim start m3; sleep 5", repaired},
		{
			"replaced, and wiped later",
			panicM3 + replaceM3 + "etcdctl member add m4 --peer-urls=http://127.0.0.1:42380; sim start m4; sleep 9; sim wipe m3", repaired,
		},
		{"a crash is no panic", "etcdctl put a 1; sim crash m3; sleep 100", "ok"},
		{
			"a proper rebuild",
			"etcdctl put a 1; sim wipe m3; sleep 9;" + replaceM3 + "etcdctl member add m3 --peer-urls=http://127.0.0.1:32380; sim start m3; sleep 9", "ok",
		},
	})
}
