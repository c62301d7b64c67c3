package engine_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"raftarium/engine"
)

// Members come, go and fail at random. A watch must still see each write once, in order.
func TestAWatchMissesNothingWhileMembersChangeAndFail(t *testing.T) {
	acknowledged, watched := regexp.MustCompile(`(?m)^acknowledged (\S+)$`), regexp.MustCompile(`(?m)^w\d+$`)
	rapid.Check(t, func(t *rapid.T) {
		run, do, shown := randomRun(t)
		founders := []string{"m1", "m2", "m3"}
		do("sim cluster etcd --snapshot-count %d --snapshot-catchup-entries 2; sleep 6", rapid.SampledFrom([]int{10000, 5}).Draw(t, "snapshots"))
		do("export ETCDCTL_ENDPOINTS=m1,m2,m3; while true; do etcdctl lock mutex sleep 2; sleep 1; done >/dev/null 2>&1 &")
		do("etcdctl watch --prefix w >events 2>&1 & sleep 1")
		for step := range rapid.IntRange(5, 25).Draw(t, "steps") {
			do("etcdctl put w%d v >/dev/null && echo acknowledged w%[1]d &", step)
			newcomer := rapid.IntRange(4, 5).Draw(t, "newcomer")
			do(rapid.SampledFrom([]string{
				"etcdctl member add m%d --peer-urls=http://127.0.0.1:%[1]d2380 && sim start m%[1]d &",
				"etcdctl member add m%d --learner --peer-urls=http://127.0.0.1:%[1]d2380 && sim start m%[1]d &",
				"etcdctl member promote $(etcdctl member list | grep :%d2380 | cut -d, -f1) &",
				"etcdctl member remove $(etcdctl member list | grep :%d2380 | cut -d, -f1) && sim wipe m%[1]d &",
				"etcdctl put leased v --lease=$(etcdctl lease grant %d | cut -d' ' -f2) &",
			}).Draw(t, "operation"), newcomer)
			do("sleep %dms", rapid.SampledFrom([]int{22, 23, 46, 150, 2500, 6000}).Draw(t, "delay"))
			if rapid.Bool().Draw(t, "faulty") {
				do("sim %s", randomFault(t, founders))
			}
		}
		// The founders go first. A wiped member that nobody knew to be removed could vote with no memory.
		do("sim heal; sim resume m1 m2 m3; sim start m1 m2 m3; sleep 10; sim start m4; sim start m5; sleep 45")
		if verdict, ok := run.Check(); !ok {
			t.Fatal(verdict)
		}
		events := do("cat events")
		seen := watched.FindAllString(events, -1)
		stored := strings.Fields(do("etcdctl get --prefix w --keys-only --sort-by=MODIFY"))
		due := stored
		if strings.Contains(events, "watch was canceled (etcdserver: no leader)") { // as the real one is
			due = stored[:min(len(seen), len(stored))]
		}
		if !slices.Equal(seen, due) {
			t.Fatalf("the watch saw %v, and the store has %v", seen, stored)
		}
		for _, match := range acknowledged.FindAllStringSubmatch(shown.String(), -1) {
			if !slices.Contains(stored, match[1]) {
				t.Fatalf("the store lacks %s", match[1])
			}
		}
		if left := do("etcdctl get leased"); left != "" {
			t.Fatalf("a key outlived its lease: %s", left)
		}
	})
}

func TestClientsThatWaitForTheDefaultClusterKeepTheirOrder(t *testing.T) {
	for seed := range uint64(10) {
		run := newRun(t, engine.Options{Seed: &seed})
		got := execute(t, run, "for i in 1 2 3; do etcdctl put k $i >/dev/null & sleep 0.1; done; wait; etcdctl get k --print-value-only")
		if got != "3\n" {
			t.Errorf("seed %d: the last write is %q", seed, got)
		}
	}
}

func TestAStoppedFirstClientHoldsUpNoOther(t *testing.T) {
	const command = "etcdctl put a 1 & sleep 0.05; timeout 60 etcdctl put b 2 & sleep 0.05; kill -STOP %1; wait %2"
	if got := execute(t, newRun(t, engine.Options{}), command); got != "OK\n" {
		t.Errorf("got %q", got)
	}
}

func TestWaitGivesTheSignalThatEndedAJob(t *testing.T) {
	if got := execute(t, newRun(t, engine.Options{}), "sleep 9 & sim at +1 'kill %1'; wait %1; echo $?"); got != "143\n" {
		t.Errorf("got %q", got)
	}
}

func TestALargeClusterCanGainAMember(t *testing.T) {
	const command = "sim cluster etcd --members 27; sleep 6; etcdctl member add m28 --peer-urls=http://10.0.0.1:2380"
	if got := execute(t, newRun(t, engine.Options{}), command); !strings.Contains(got, "added to cluster") {
		t.Errorf("got %q", got)
	}
}
