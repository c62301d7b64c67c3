package scenario_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"raftarium/engine"
	"raftarium/engine/internal/sim"
	"raftarium/engine/scenario"
)

// playCopied plays a file as `raftarium run` does, and returns its notices too.
func playCopied(t *testing.T, name, content string) (*scenario.Result, []string) {
	t.Helper()
	return playAndRead(t, name, content, (*scenario.Scenario).PlayCopied, (*engine.Run).Notices)
}

const leaseSession = `$ etcdctl lease grant 60
lease 02695410dcc0ca06 granted with TTL(60s)
$ etcdctl put --lease=2695410dcc0ca06 a 1
OK
$ etcdctl get a -w fields | grep Lease
"Lease" : 173762492030306822
$ etcdctl lease revoke 02695410dcc0ca06
lease 02695410dcc0ca06 revoked
$ etcdctl get a
`

// The members are in the order of these IDs, which is not that of ours, and one ID is short.
const memberSession = `$ sleep 6; etcdctl member list
a11111111111111, started, m3, http://127.0.0.1:32380, http://127.0.0.1:32379, false
b222222222222222, started, m1, http://127.0.0.1:2380, http://127.0.0.1:2379, false
c333333333333333, started, m2, http://127.0.0.1:22380, http://127.0.0.1:22379, false
$ sim elect m1; etcdctl member remove a11111111111111
Member  a11111111111111 removed from cluster d444444444444444
$ etcdctl member list | cut -d, -f3 | sort
 m1
 m2
$ etcdctl move-leader c333333333333333
Leadership transferred from b222222222222222 to c333333333333333
`

func TestCopiedIDsStandForOurs(t *testing.T) {
	lockKey := base64.StdEncoding.EncodeToString([]byte("door/32695410dcc0ca06"))
	for name, test := range map[string]struct {
		content string
		kinds   string // of the IDs that are bound, in order
	}{
		"a lease, padded or not, and in decimal": {leaseSession, "lease"},
		"members in another order":               {memberSession, "member member member cluster"},
		"learnt in decimal": {`$ etcdctl lease grant 60 -w json
{"cluster_id":1111111111111111111,"member_id":2222222222222222222,"revision":1,"raft_term":*,"ID":173762492030306822,"TTL":60,"Error":""} (glob)
$ etcdctl lease revoke 2695410dcc0ca06
lease 02695410dcc0ca06 revoked
`, "cluster member lease"},
		"a lock's key": {`$ etcdctl lock door & sleep 1
door/32695410dcc0ca06
$ etcdctl get door/ --prefix -w json | grep -o '"key":"[^"]*"'
"key":"` + lockKey + `"
$ etcdctl del door/32695410dcc0ca06
1
`, "lease"},
		"a lease that is gone when its command ends": {"$ etcdctl lock door printenv ETCD_LOCK_KEY\ndoor/32695410dcc0ca06\n", "lease"},
		"two leases, listed in another order": {`$ etcdctl lease grant 60; etcdctl lease grant 60
lease 7777777777777777 granted with TTL(60s)
lease 6666666666666666 granted with TTL(60s)
$ etcdctl lease list
found 2 leases
6666666666666666
7777777777777777
`, "lease lease"},
		"a table whose column is narrower": {`$ sim cluster etcd --members m1
$ etcdctl member list -w table
┌─────────────────┬─────────┬──────┬───────────────────────┬───────────────────────┬────────────┐
│       ID        │ STATUS  │ NAME │      PEER ADDRS       │     CLIENT ADDRS      │ IS LEARNER │
├─────────────────┼─────────┼──────┼───────────────────────┼───────────────────────┼────────────┤
│ a11111111111111 │ started │   m1 │ http://127.0.0.1:2380 │ http://127.0.0.1:2379 │      false │
└─────────────────┴─────────┴──────┴───────────────────────┴───────────────────────┴────────────┘
`, "member"},
		"the table of endpoint status": {`$ sim elect m1; etcdctl endpoint status -w table | grep 2379
│ 127.0.0.1:2379 │ b222222222222222 │ * (glob)
$ etcdctl member list | grep -c b222222222222222
1
`, "member"},
		"members in JSON": {`$ etcdctl member list -w json | grep -o '"members".*'
"members":[` + jsonMember("1111111111111111111", "m3", "3238") + "," + jsonMember("2222222222222222222", "m1", "238") + "," +
			jsonMember("3333333333333333333", "m2", "2238") + "]}\n", "member member member"},
	} {
		result, notices := playCopied(t, "a.t", test.content)
		var kinds []string
		for _, notice := range notices {
			kinds = append(kinds, strings.Fields(notice)[0])
		}
		if diff := result.Diff(); diff != "" || strings.Join(kinds, " ") != test.kinds {
			t.Errorf("%s: the notices are %q, and the diff is\n%s", name, notices, diff)
		}
		if play(t, "a.t", test.content).Diff() == "" {
			t.Errorf("%s: Play takes IDs that are not ours, so it cannot hold ours to etcd's", name)
		}
		if replay := play(t, "a.t", result.Transcript()); replay.Diff() != "" {
			t.Errorf("%s: its transcript does not replay:\n%s", name, replay.Diff())
		}
	}
}

func jsonMember(id, name, port string) string {
	client := strings.TrimSuffix(port, "8") + "79"
	return `{"ID":` + id + `,"name":"` + name + `","peerURLs":["http://127.0.0.1:` + port + `0"],` +
		`"clientURLs":["http://127.0.0.1:` + client + `"]}`
}

func TestWhatIsNeverBound(t *testing.T) {
	const grant = "$ etcdctl lease grant 60\nlease 32695410dcc0ca06 granted with TTL(60s)\n"
	ids := strings.Fields(play(t, "a.sh", "etcdctl member list | cut -d, -f1").Transcript())
	first, second := ids[len(ids)-3], ids[len(ids)-2]
	for name, test := range map[string]struct {
		content, diff string
		bound         int
	}{
		"an ID that was never printed": {grant + "$ etcdctl put a 1 --lease 32695410dcc0ca07\nOK\n", "requested lease not found", 1},
		"a line that differs otherwise": {
			strings.Replace(grant, "(60s)", "(30s)", 1) + "$ etcdctl put a 1 --lease 32695410dcc0ca06\nOK\n", "requested lease not found", 0,
		},
		"one of theirs to two of ours": {grant + grant, "- lease 32695410dcc0ca06", 1},
		"two of theirs to one of ours": {grant + "$ etcdctl lease list\nfound 1 leases\n32695410dcc0ca07\n", "- 32695410dcc0ca07", 1},
		"a number that is no ID":       {"$ echo 1234567890abcdef\nfedcba0987654321\n", "- fedcba", 0},
		"another of our own members":   {"$ etcdctl member list | cut -d, -f1 | head -1\n" + second + "\n", "+ " + first, 0},
		"an ID that came out the same": {
			strings.Repeat("$ etcdctl member list | cut -d, -f1 | head -1\n"+first+"\n", 2) + "$ echo " + first + "\nabcdefabcdefabcd\n", "- abcdef", 0,
		},
	} {
		result, notices := playCopied(t, "a.t", test.content)
		if diff := result.Diff(); !strings.Contains(diff, test.diff) || len(notices) != test.bound {
			t.Errorf("%s: the notices are %q, and the diff is\n%s", name, notices, diff)
		}
	}
}

func TestAnUpdateKeepsTheFilesOwnIDs(t *testing.T) {
	stale := strings.Replace(leaseSession, "ca06 revoked", "ca06 removed", 1)
	result, _ := playCopied(t, "a.t", stale)
	updated := string(result.Updated())
	if again, _ := playCopied(t, "a.t", updated); again.Diff() != "" || !strings.Contains(updated, "2695410dcc0ca06 revoked") {
		t.Errorf("it became\n%s", updated)
	}
}

func TestAPastedSessionBindsAndItsSavedRunReplays(t *testing.T) {
	run := engine.New(engine.Options{})
	defer run.Close()
	terminal := run.Terminal()
	for _, text := range []string{
		strings.ReplaceAll(leaseSession, "$ ", "me@host:~$ "),
		"$ etcdctl lease grant 90\nlease 694d77aa9e38260f granted with TTL(90s)",
		"etcdctl txn", "", "put b 2 --lease=694d77aa9e38260f", "", "",
		"etcdctl lease timetolive --keys 694d77aa9e38260f",
	} {
		terminal.Type(text)
		for terminal.State().Busy && !terminal.State().Waiting {
			terminal.Advance(sim.Forever, false)
		}
	}
	saved := scenario.Format(terminal.Transcript())
	if strings.Contains(saved, "Error") || !strings.Contains(saved, "attached keys([b])") || len(run.Notices()) != 2 {
		t.Errorf("the notices are %q, and the run is\n%s", run.Notices(), saved)
	}
	if replay, digest := playWithDigest(t, "a.t", saved); replay.Diff() != "" || digest != run.Digest() {
		t.Errorf("the saved run does not replay:\n%s", replay.Diff())
	}
}

func TestAStoryThatIsSubmittedStepByStepBindsAsAPlayedOneDoes(t *testing.T) {
	story, err := scenario.Parse("a.md", []byte(fenced("# T\n'''console\n$ true\n"+strings.Replace(leaseSession, "$ etcdctl put", "'''\n## Next\n'''console\n$ etcdctl put", 1)+"'''\n")))
	if err != nil {
		t.Fatal(err)
	}
	stepped, played := engine.New(engine.Options{}), engine.New(engine.Options{})
	defer stepped.Close()
	defer played.Close()
	terminal := stepped.Terminal()
	for _, step := range story.Steps {
		for i, command := range step.Commands {
			terminal.Submit(command)
			if i < len(step.Copied) {
				terminal.AddCopiedOutput(step.Copied[i])
			}
		}
		for terminal.State().Busy {
			terminal.Advance(sim.Forever, false)
		}
	}
	if _, err := story.PlayCopied(played); err != nil {
		t.Fatal(err)
	}
	result := story.Compare(terminal.Commands())
	if result.Diff() != "" || !strings.Contains(result.Transcript(), "revoked") || stepped.Digest() != played.Digest() {
		t.Errorf("it ran\n%s\nwith the diff\n%s", result.Transcript(), result.Diff())
	}
}

func TestAMembersIDIsBoundThoughTheRestOfItsLineDiffers(t *testing.T) {
	for name, session := range map[string]string{
		"a row of endpoint status": "$ sim elect m1; etcdctl endpoint status --endpoints=127.0.0.1:22379\n" +
			"127.0.0.1:22379, a11111111111111, 3.5.0, 45 MB, false, false, 4, 16726, 16726,\n" +
			"$ etcdctl move-leader a11111111111111 >/dev/null; sim leader\nm2\n",
		"an old member list": "$ sim elect m1; etcdctl member list\n" +
			"a11111111111111: name=two peerURLs=http://127.0.0.1:22380 clientURLs=http://127.0.0.1:22379\n" +
			"$ etcdctl move-leader a11111111111111 >/dev/null; sim leader\nm2\n",
		"an old member add": "$ sleep 6; etcdctl member add m4 --learner --peer-urls=http://127.0.0.1:42380 | head -1\n" +
			"added member a11111111111111 to cluster\n" +
			"$ etcdctl member remove a11111111111111 >/dev/null; etcdctl member list | wc -l\n3\n",
	} {
		result, notices := playCopied(t, "a.t", session)
		if mismatches := result.Mismatches(); len(mismatches) != 1 || len(notices) != 1 {
			t.Errorf("%s: only the first command should differ, but got %+v, with %q", name, mismatches, notices)
		}
	}
}
