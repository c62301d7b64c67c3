package engine_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"raftarium/engine"
)

// randomFault draws anything that Raft promises to survive, which leaves out a wiped disk.
func randomFault(t *rapid.T, members []string) string {
	order := rapid.Permutation(members).Draw(t, "members")
	a, b := order[0], order[len(order)-1]
	link := rapid.SampledFrom([]string{a + " " + b, a + " " + strings.Join(members, ","), strings.Join(members, ",") + " " + b}).Draw(t, "link")
	picked := rapid.SampledFrom([]string{"", "", " --type append", " --type MsgAppResp", " --type vote,vote-answer", " --type snapshot", " --type heartbeat"}).Draw(t, "type")
	limited := rapid.SampledFrom([]string{"", " --count 1", " --after 2", " --after 1 --count 3"}).Draw(t, "limit")
	return rapid.SampledFrom([]string{
		"crash " + a, "crash " + a, "start " + a, "start " + a, "stop " + a, "pause " + a, "resume " + a,
		"crash " + strings.Join(members, " "), "start " + strings.Join(members, " "),
		"isolate " + a, "partition " + strings.Join(order[:(len(order)+1)/2], ","), "heal",
		fmt.Sprintf("link %s %s --one-way", a, b), fmt.Sprintf("link %s %s --loss 0.4", a, b),
		fmt.Sprintf("link %s %s --latency 300ms", a, b), "timeout " + a, "elect " + a,
		"hold " + link + picked, "hold " + link + picked + limited, "drop " + link + picked + limited,
		"release " + link + picked, "release " + link + " --count 2",
	}).Draw(t, "fault")
}

// randomRun returns a run with a drawn seed, a way to give it commands, and all that they have printed.
func randomRun(t *rapid.T) (run *engine.Run, do func(string, ...any) string, shown *strings.Builder) {
	run = newRun(t, engine.Options{Seed: new(rapid.Uint64().Draw(t, "seed"))})
	shown = &strings.Builder{}
	return run, func(format string, args ...any) string {
		result, err := run.Execute(fmt.Sprintf(format, args...))
		if err != nil {
			t.Fatal(err)
		}
		t.Logf("$ %s\n%s", result.Command, result.Output)
		shown.WriteString(result.Output)
		return result.Output
	}, shown
}

func TestNoCheckBreaksUnderRandomFaults(t *testing.T) {
	acknowledged := regexp.MustCompile(`(?m)^acknowledged (\S+)$`)
	writes := 0
	rapid.Check(t, func(t *rapid.T) {
		run, do, shown := randomRun(t)
		members := strings.Fields("m1 m2 m3 m4 m5 m6 m7 m8 m9")[:rapid.SampledFrom([]int{3, 3, 5, 1, 2, 4, 9}).Draw(t, "size")]
		all := strings.Join(members, ",")
		do("sim cluster etcd --members %s --pre-vote=%t --check-quorum=%t --snapshot-count %d --snapshot-catchup-entries %d --max-entries-per-append %d", all,
			rapid.Bool().Draw(t, "pre-vote"), rapid.Bool().Draw(t, "check-quorum"),
			rapid.SampledFrom([]int{10000, 1, 7}).Draw(t, "snapshots"), rapid.IntRange(0, 3).Draw(t, "tail"), rapid.IntRange(0, 2).Draw(t, "entries per append"))

		for step := range rapid.IntRange(10, 50).Draw(t, "steps") {
			client := "etcdctl --endpoints=" + rapid.SampledFrom(members).Draw(t, "endpoint")
			do("for i in 1 2 3; do %s put k%d-$i v >/dev/null && echo acknowledged k%[2]d-$i; done &", client, step)
			revision := rapid.IntRange(1, 40).Draw(t, "revision")
			do(rapid.SampledFrom([]string{
				`printf '\nput t %[2]d\nget t --rev=%[2]d\n\n\n' | timeout 5 %[1]s txn &`, "%s compact %d &", "%s del t%d t --range &",
			}).Draw(t, "other"), client, revision)
			// A request is under way from 20 ms after its command starts, for about 4 ms.
			do("sleep %dms", rapid.SampledFrom([]int{21, 22, 23, 24, 46, 150, 1200, 2500}).Draw(t, "delay"))
			do("sim %s", randomFault(t, members))
		}

		do("sim heal; sim resume %s; sim start %[1]s; sleep 30; wait", all)
		if got := do("etcdctl put last 1; sleep 1"); got != "OK\n" {
			t.Fatalf("the healed cluster took no write: %s", got)
		}
		if verdict, ok := run.Check(); !ok {
			t.Fatal(verdict)
		}
		// What follows does not rely on the checks.
		if got := do("etcdctl --endpoints=%s endpoint hashkv | cut -d, -f2- | sort -u | wc -l", all); got != "1\n" {
			t.Fatalf("the members have %s different hashes", got)
		}
		if got := do("sim logs %s | grep -c PANIC", all); got != "0\n" {
			t.Fatal("a member panicked")
		}
		promised := acknowledged.FindAllStringSubmatch(shown.String(), -1)
		keys := "\n" + do("etcdctl get k --prefix --keys-only")
		for _, match := range promised {
			writes++
			if !strings.Contains(keys, "\n"+match[1]+"\n") {
				t.Fatalf("%s was acknowledged and is gone", match[1])
			}
		}
	})
	if writes == 0 {
		t.Error("no write was ever acknowledged, so nothing was tested")
	}
}

// Servers come and go here, so a cluster may rightly be stuck for a while. All else must hold.
func TestConsulStaysSafeAndReplicatesUnderRandomFaults(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		_, do, _ := randomRun(t)
		do("sim cluster consul dc1 --snapshot-count %d --snapshot-catchup-entries 2", rapid.SampledFrom([]int{5, 1000}).Draw(t, "snapshots"))
		do("sim start s4 s5 --cluster dc1; sim cluster consul dc2 --members t1")
		do("while true; do consul-replicate -consul-addr t1 -prefix k@dc1 -max-stale 0s; done 2>/dev/null &")
		members := strings.Fields("s1 s2 s3 s4 s5")
		for step := range rapid.IntRange(5, 30).Draw(t, "steps") {
			via := rapid.SampledFrom(members).Draw(t, "via")
			do("consul kv put -http-addr %s k%d %d >/dev/null 2>&1 &", via, step%7, step)
			do("sleep %s", rapid.SampledFrom([]string{"0.021", "0.023", "1", "6", "25"}).Draw(t, "delay"))
			do("%s", rapid.SampledFrom([]string{
				"sim " + randomFault(t, members), "sim " + randomFault(t, members), "consul leave -http-addr " + via + " &",
				"sim partition dc1 dc2", "consul kv delete -http-addr " + via + " k3 &", "sim start " + via,
			}).Draw(t, "fault"))
		}
		do("sim heal; sim resume dc1; sleep 30; sim start dc1; sleep 240")
		if got := do("consul kv put k-last 1; sleep 70; consul operator raft list-peers | grep -c true"); got != "Success! Data written to: k-last\n5\n" {
			t.Fatalf("the healed cluster is not whole: %s", got)
		}
		if got := do("sim check | grep -v -e '^ok' -e 'availability.*repaired'; sim logs dc1 | grep PANIC"); got != "" {
			t.Fatal(got)
		}
		if source, replica := do("consul kv get -recurse k"), do("consul kv get -http-addr t1 -recurse k"); source != replica {
			t.Fatal("the replica differs from its source")
		}
	})
}

// Raft assumes that disks keep what was synced. Each of these breaks that, or turns on a bug.
func TestEachCheckTrips(t *testing.T) {
	// m1 commits with m2 alone. m2 forgets, and helps m3 to lead without the entry.
	forgetfulVoter := "sim elect m1; sim isolate m3; etcdctl put a 1; etcdctl put b 2; sim crash m1; sim wipe m2; sim heal; sim start m2; sleep 10"
	for _, test := range []struct{ check, commands, want string }{
		{
			"agreement", `sim bug on etcd-18667; printf '\nput a 1\nget a --rev=9\n\n\n' | etcdctl txn; sleep 1`,
			"after entry 9, m1 holds no a while m2 and m3 hold a = 1",
		},
		{"durability", "etcdctl put a 1; sim wipe m1 m2 m3", "the acknowledged write `put a` (entry 9) is lost: no disk holds it"},
		{"durability", forgetfulVoter, "is lost: m3 leads and commits without it, and 1 later write went with it"},
		{
			"availability", "sim wipe m1 m2; sim crash m3; sim start m1 m2; sleep 31",
			"m1 and m2, 2 of the 3 machines, ran and were connected for 30s with no leader that could commit",
		},
		{
			"replica", "sim cluster consul etcd --members a; sim cluster consul --members b; consul kv put -http-addr b k 1; " +
				"consul-replicate -prefix k@dc1 & sleep 1; consul kv delete k; sleep 6",
			"etcd differs from dc1 in 1 key that no later pass will mend",
		},
		{
			// Only m1, which has diverged, takes the branch that writes. It then replays both entries as the others did.
			"durability", `sim cluster etcd --version 3.6; etcdctl put a 1; sleep 1; printf '\nput a 2\nget a --rev=99\n\n\n' | etcdctl txn; ` +
				`printf 'value("a") = "1"\n\nput x 1\n\n\n' | etcdctl txn; sim crash m1; sim start m1; sleep 3`,
			"`txn` (entry 11) is lost: every member has now applied that entry another way",
		},
		{"log", forgetfulVoter, "m1 committed entry 10 of term 3, then m3 committed a different one"},
		{
			// m1 wins term 4 with the vote of m2, which forgets it and votes for m3 in the same term.
			"election",
			"sim elect m3; sim crash m3; sim elect m1; sim crash m1; sim wipe m2; sim start m2 m3; sleep 10",
			"m1 and m3 each led term",
		},
	} {
		run := newRun(t, engine.Options{})
		result, _ := run.Execute(test.commands + "; sim check")
		line := regexp.MustCompile(`(?m)^broken: ` + test.check + `: .*, in cluster etcd, at \d+\.\d{3}s$`).FindString(result.Output)
		if result.Status != 1 || !strings.Contains(line, test.want) {
			t.Errorf("%s: wanted %q and status 1, got status %d and\n%s", test.check, test.want, result.Status, result.Output)
		}
	}
}

func TestASplitIsOneFindingUntilAnotherEntrySplitsTheMembersAgain(t *testing.T) {
	run := newRun(t, engine.Options{})
	split := `printf '\nput %s 1\nget a --rev=99\n\n\n' | etcdctl --endpoints=%s txn`
	findings := func(commands ...string) int {
		return strings.Count(execute(t, run, append(commands, "sleep 1; sim check")...), "broken: agreement")
	}
	if n := findings("sim cluster etcd --version 3.6", fmt.Sprintf(split, "a", "m1"), "for i in 1 2 3; do etcdctl put k $i; done"); n != 1 {
		t.Errorf("%d findings after one split and three plain writes", n)
	}
	if n := findings(fmt.Sprintf(split, "b", "m2")); n != 2 {
		t.Errorf("%d findings after a second split", n)
	}
}

func TestAClusterFoundedAgainOnEmptyDisksStartsANewHistory(t *testing.T) {
	got := execute(t, newRun(t, engine.Options{}), "etcdctl put old 1; sim wipe etcd; sim start etcd; sleep 3; etcdctl put new 2; sleep 1", "sim check")
	if strings.Count(got, "broken") != 1 || !strings.Contains(got, "`put old` (entry 9) is lost") {
		t.Error(got)
	}
}
