package engine_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"raftarium/engine"
)

func TestWatchersAndHoldersAreNeverMisledUnderRandomFaults(t *testing.T) {
	counted := regexp.MustCompile(`^(\d+), after (\d+) increment`)
	increments := 0
	rapid.Check(t, func(t *rapid.T) {
		_, do, _ := randomRun(t)
		members := strings.Fields("m1 m2 m3 m4 m5")[:rapid.SampledFrom([]int{3, 3, 5, 1}).Draw(t, "size")]
		some := func() string {
			return strings.Join(rapid.Permutation(members).Draw(t, "order")[:rapid.IntRange(1, len(members)).Draw(t, "endpoints")], ",")
		}
		do("sim cluster etcd --members %s --snapshot-count %d --snapshot-catchup-entries 2", strings.Join(members, ","), rapid.SampledFrom([]int{5, 10000}).Draw(t, "snapshots"))
		do("sim cluster etcd copy --members c1")
		do("sim load --rate 15 --keys 4 --mix put=2,del,cas; sim cache --prefix k --endpoints %s; sim cache all --endpoints %s", some(), some())
		for _, name := range []string{"ann", "bob", "cy"} {
			do("sim holder %s --fence --rounds 0 --ttl 2 --work 300ms --endpoints %s >/dev/null", name, some())
		}
		do("etcdctl make-mirror --endpoints %s --prefix k c1 >/dev/null 2>&1 &", some())

		clients := []string{"cache", "all", "ann", "bob", "cy"}
		const revision = `$(etcdctl --endpoints=%[1]s get x --consistency s -w fields | grep '"Revision"' | cut -d' ' -f3)`
		for range rapid.IntRange(5, 25).Draw(t, "steps") {
			via, who := some(), rapid.SampledFrom(clients).Draw(t, "client")
			do(rapid.SampledFrom([]string{
				"etcdctl --endpoints=%[1]s compact " + revision + " &",
				"r=" + revision + " && etcdctl --endpoints=%[1]s compact $r && timeout 5 etcdctl --endpoints=%[1]s watch k --prefix --rev=$r &",
				"timeout 9 etcdctl --endpoints=%[1]s watch k1 k3 --rev=$((RANDOM %% 90)) &",
				"timeout 9 etcdctl --endpoints=%[1]s lock --ttl 2 lock sleep 1 &",
				"etcdctl --endpoints=%[1]s del k --prefix &",
				"{ etcdctl --endpoints=%[1]s lease revoke $(etcdctl --endpoints=%[1]s lease list | tail -1); } >/dev/null 2>&1 &",
				"etcdctl --endpoints=%[1]s member remove $(etcdctl --endpoints=%[1]s member list | grep -e m5 -e m6 | head -1 | cut -d, -f1) &",
				"etcdctl --endpoints=%[1]s member add m6 --learner --peer-urls=http://127.0.0.9:2380 && sim start m6 &",
				"sim pause %[2]s", "sim resume %[2]s", "sim pause %[2]s; sim at +3 resume %[2]s",
			}).Draw(t, "action"), via, who)
			do("sleep %dms", rapid.SampledFrom([]int{3, 22, 45, 400, 1500, 3500}).Draw(t, "delay"))
			do("sim %s", randomFault(t, members))
		}

		do("sim heal; sim resume etcd %s; sim stop load; for m in %s; do sim start $m; done; sleep 10", strings.Join(clients, " "), strings.Join(members, " "))
		do("kill -9 $(jobs -p)")
		if got := do("sim check | grep -e 'broken: watch' -e 'broken: lock'"); got != "" {
			t.Fatal(got)
		}
		// What follows does not rely on the checks.
		counter := counted.FindStringSubmatch(do("sim counter"))
		if counter[1] != counter[2] {
			t.Fatalf("a fenced counter lost an update: %s", counter[0])
		}
		if counter[1] != "0" {
			increments++
		}
		// A client may be in a long wait to dial again, or know only a member that was removed.
		if got := do("sim stop ann bob cy; sleep 45; sim cached --diff"); got != "" && !strings.Contains(got, "cannot read the store") {
			t.Fatal(got)
		}
	})
	if increments == 0 {
		t.Error("no lock was ever held, so nothing was tested")
	}
}

func TestTheWatchAndLockChecksTrip(t *testing.T) {
	restore := "sim wipe etcd; etcdutl snapshot restore b.db --name m1 %s; sim start m1; sleep 8; etcdctl put new 1; sleep 1"
	backUp := "etcdctl snapshot save b.db; etcdctl watch '' --prefix %s & sleep 1; for i in 1 2 3; do etcdctl put k $i; done; "
	deleted := "etcdctl put k 1; etcdctl del k; etcdctl put j 1; etcdctl compact 3; "
	expired := "etcdctl lock l sleep 8 & sleep 1; etcdctl lock --ttl 2 l %s & sleep 1; kill -STOP $!; sleep 4; kill -CONT $!; wait"
	for name, test := range map[string]struct{ commands, want string }{
		"a gap": {
			"sim bug on etcd-18089; " + deleted + "timeout 1 etcdctl watch k --rev=3",
			"watch: etcdctl's watch of k on m1 passed over the delete of k at revision 3",
		},
		"a gap in a mirror": {
			"sim cluster etcd --version 3.4; sim cluster etcd --members c1; " + deleted + "timeout 1 etcdctl make-mirror --rev=3 c1",
			"watch: make-mirror's watch of * on m1 passed over",
		},
		"a gap in other keys": {"sim bug on etcd-18089; " + deleted + "timeout 1 etcdctl watch a k --rev=3", ""},
		"a repeat": {
			"sim cluster etcd --snapshot-count 3 --snapshot-catchup-entries 1; sim bug on etcd-15271; sim elect m1; sim cache --endpoints m3; sleep 1; " +
				"etcdctl put k 1; sleep 1; sim isolate m3; sim load --duration 1; sleep 1; sim heal; sleep 3",
			"watch: cache's watch of * on m3 was given revision 2 twice",
		},
		"a restore": {fmt.Sprintf(backUp+restore, "", ""), "is deaf to the put of new at revision 2"},
		"a restore that the watcher sleeps through": {
			fmt.Sprintf(backUp+"kill -STOP $!; "+restore+"; kill -CONT $!; sleep 1", "", ""), "is deaf to the put of new at revision 2",
		},
		"too small a bump":           {fmt.Sprintf(backUp+restore, "", "--bump-revision 1 --mark-compacted"), "is deaf to the put of new at revision 3"},
		"a large bump":               {fmt.Sprintf(backUp+restore, "", "--bump-revision 9 --mark-compacted"), ""},
		"a watch of the future":      {fmt.Sprintf(backUp+restore, "--rev=99", ""), ""},
		"a forced cluster":           {"sim cache; sim load --duration 1; sleep 2; sim crash etcd; sim start m1 --force-new-cluster; sleep 5; etcdctl put a 1; sleep 1", ""},
		"a dead lease":               {"sim bug on etcd-11456; " + fmt.Sprintf(expired, "true"), "lock: etcdctl was granted `l` at revision 5 on a dead lease: its key went at revision 4"},
		"a dead lease that is found": {fmt.Sprintf(expired, "true"), ""},
		"two live holders": {
			"sim holder ann --work 9; sleep 1; etcdctl del lock/ --prefix; sim holder bob; sleep 1",
			"lock: bob was granted `lock` while ann held it, and both leases live",
		},
		"a holder that outlives its lease": {"sim holder ann --ttl 2; sleep 0.5; sim pause ann; sim holder bob; sleep 5; sim resume ann; sleep 1", ""},
	} {
		t.Run(name, func(t *testing.T) {
			run := newRun(t, engine.Options{})
			if _, err := run.Execute(test.commands); err != nil {
				t.Fatal(err)
			}
			verdict, _ := run.Check()
			found := regexp.MustCompile(`(?m)^broken: (watch|lock): .*`).FindAllString(verdict, -1)
			if test.want == "" && len(found) > 0 || test.want != "" && (len(found) != 1 || !strings.Contains(found[0], test.want)) {
				t.Errorf("wanted %q, got\n%s", test.want, verdict)
			}
		})
	}
}

func TestAWatchStaysOnTheMemberThatItHasReached(t *testing.T) {
	got := execute(t, newRun(t, engine.Options{}),
		"sim elect m1; etcdctl --endpoints=m2,m3 watch k -w fields | grep MemberID >seen & sleep 1; sim crash m2; sleep 1; sim start m2; sleep 3",
		"etcdctl put k 1; etcdctl put k 2; sleep 1", "sort -u seen | wc -l")
	if !strings.HasSuffix(got, "1\n") {
		t.Errorf("answers came from %s members", got)
	}
}
