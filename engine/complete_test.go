package engine_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"raftarium/engine"
)

func furnishedRun(t *testing.T) *engine.Run {
	run := newRun(t, engine.Options{Trace: true})
	execute(t, run,
		"sim cluster etcd main --members m1@east,m2@east,m3@west", "sim cluster etcd spare --members x1",
		"sim cluster consul dc1 --members s1", "sim cluster consul dc2 --members r1",
		"for k in apple 'a b' dir/a/1 dir/a/2 dir/b $'a\\nb'; do etcdctl put \"$k\" 1; done", "etcdctl --endpoints=x1 put other 1",
		"consul kv put here 1", "consul kv put -datacenter dc2 there 1", "echo >notes; etcdctl snapshot save /tmp/b.db; etcdutl snapshot restore /tmp/b.db --data-dir /data/deep")
	return run
}

func TestComplete(t *testing.T) {
	terminal := furnishedRun(t).Terminal()
	for line, want := range map[string]string{
		"etc":                                   "etcd|etcdctl|etcdutl",
		"nonsense":                              "",
		"etcd --initial-cluster-":               "--initial-cluster-state|--initial-cluster-token",
		"etcd --config-file n":                  "notes",
		"ssh m":                                 "m1|m2|m3",
		"ssh -n m2 sudo systemctl st":           "start|status|stop",
		"systemctl restart ":                    "etcd",
		"journalctl -u ":                        "etcd",
		"journalctl --f":                        "--follow",
		"openssl x":                             "x509",
		"openssl x509 -end":                     "-enddate",
		"kubeadm certs ":                        "check-expiration|renew",
		"kubeadm certs renew etcd-p":            "etcd-peer",
		"curl --fa":                             "--fail|--fail-with-body",
		"etcdctl me":                            "member",
		"etcdctl au":                            "auth",
		"etcdctl down":                          "",
		"./etcdctl -w json mem p":               "promote",
		"etcdctl member nonsense ":              "",
		"etcdutl ":                              "defrag|hashkv|snapshot|version",
		"etcdctl get --pr":                      "--prefix|--print-value-only",
		"etcdctl --max-re":                      "",
		"etcdctl --end":                         "--endpoints=",
		"etcdctl --endpoints=":                  "--endpoints=m1|--endpoints=m2|--endpoints=m3|--endpoints=x1",
		"etcdctl --endpoints m1,m":              "m1,m2|m1,m3",
		"etcdctl get a -w ":                     "fields|json|simple|table",
		"etcdctl get --order=D":                 "--order=DESCEND",
		"etcdctl get --limit ":                  "",
		"etcdctl get --prefix ":                 `a\ b|apple|dir/`,
		"etcdctl del d":                         "dir/a/|dir/b",
		"etcdctl watch 'a":                      "'a b'|'apple'",
		`etcdctl put a\ `:                       `a\ b`,
		"etcdctl put apple ":                    "",
		"etcdctl --endpoints=x1 get ":           "other",
		"ETCDCTL_ENDPOINTS=x1 etcdctl get ":     "other",
		"etcdctl snapshot status n":             "notes",
		"consul operator raft ":                 "list-peers|remove-peer",
		"consul kv get -d":                      "-datacenter=|-detailed",
		"consul kv put -ac":                     "-acquire",
		"consul ag":                             "agent",
		"consul agent -bootstrap-e":             "-bootstrap-expect=",
		"consul agent -retry-join ":             "r1|s1",
		"consul leave -d":                       "",
		"consul kv get -datacenter ":            "dc1|dc2",
		"consul members -http-addr=":            "-http-addr=r1|-http-addr=s1",
		"consul kv get ":                        "here",
		"consul kv get --datacenter dc2 ":       "there",
		"consul kv get here -":                  "",
		"consul kv put k @n":                    "@notes",
		"consul-replicate -prefix a@":           "a@dc1|a@dc2",
		"consul-template -dr":                   "-dry",
		"consul services r":                     "register",
		"consul catalog nodes -de":              "-detailed",
		"consul validate -config-format=":       "-config-format=hcl|-config-format=json",
		"sim cr":                                "crash",
		"sim crash m1 m":                        "m2|m3|main",
		"sim partition east w":                  "west",
		"sim elect m1 ":                         "",
		"sim signal ":                           "CONT|INT|KILL|STOP|TERM",
		"sim bug ":                              "list|off|on",
		"sim bug on etcd-186":                   "etcd-18667",
		"sim bug list ":                         "",
		"sim cluster ":                          "consul|etcd",
		"sim link m1 m2 --lo":                   "--loss=",
		"sim leader ":                           "dc1|dc2|main|spare",
		"sim at +1 int":                         "interrupt",
		"sim at +1 timeout x":                   "x1",
		"sim at +1 timeout 3 etcdctl get ap":    "apple",
		"cat /data/de":                          "/data/deep/",
		"etcdctl get a >n":                      "notes",
		"etcdctl 2>&1 get ap":                   "apple",
		"true;sim cr":                           "crash",
		"true | gr":                             "grep",
		"true && sudo timeout 3 sim cr":         "crash",
		`echo "$(sim lea`:                       "leader",
		"sim link $(sim leader) x":              "x1",
		"for i in 1 2; do sim cr":               "crash",
		"echo 'a; sim cr":                       "",
		"etcdctl get $ap":                       "",
		"true # sim cr":                         "",
		"cat <<EOF\nsim cr":                     "",
		"cat <<EOF\nit's\nEOF\nsim \\\n cr":     "crash",
		strings.Repeat("sudo ", 9999) + "etcdc": "",
	} {
		if got := strings.Join(terminal.Complete(line), "|"); got != want {
			t.Errorf("%.60q: got %q, want %q", line, got, want)
		}
	}
}

func TestEveryVerbThatTakesMembersCompletesThem(t *testing.T) {
	run := furnishedRun(t)
	for _, verb := range run.Terminal().Complete("sim ") {
		usage := execute(t, run, "sim "+verb+" --help")
		if strings.Contains(usage, "usage: sim "+verb+" MEMBER") && !slices.Contains(run.Terminal().Complete("sim "+verb+" "), "m1") {
			t.Errorf("sim %s does not offer m1", verb)
		}
	}
}

func TestACompletedKeyReadsBack(t *testing.T) {
	run := newRun(t, engine.Options{})
	execute(t, run, "cat >key <<'EOF'\nk 'a' \"b\" $HOME `c` \\ *?[x] {1,2} ~#!;|&<>() é\nEOF", `etcdctl put "$(cat key)" found`)
	for _, begun := range []string{"", "k", "'k", `"k`, `k\ `, `'k '"`} {
		words := run.Terminal().Complete("etcdctl get " + begun)
		if len(words) != 1 || !strings.HasPrefix(words[0], begun) {
			t.Fatalf("%s: got %q", begun, words)
		}
		if got := execute(t, run, "etcdctl get --print-value-only "+words[0]); got != "found\n" {
			t.Errorf("%s: got %q", words[0], got)
		}
	}
}

func TestManyCompletionsKeepTheirLast(t *testing.T) {
	run := newRun(t, engine.Options{})
	execute(t, run, "for i in {100..400}; do echo >a$i; done; echo >b")
	if words := run.Terminal().Complete("cat "); len(words) != 200 || words[199] != "b" {
		t.Errorf("got %q", words)
	}
}

func TestCompleteFollowsTheTerminal(t *testing.T) {
	run := newRun(t, engine.Options{})
	typeAndWait(run, "sim \\")
	if got := run.Terminal().Complete("cr"); !slices.Equal(got, []string{"crash"}) {
		t.Errorf("on a second line: got %q", got)
	}
	typeAndWait(run, "seed; etcdctl txn -i")
	if got := run.Terminal().Complete("etc"); got != nil {
		t.Errorf("in a command's input: got %q", got)
	}
}

func TestCompleteLeavesTheRunAlone(t *testing.T) {
	run, untouched := furnishedRun(t), furnishedRun(t)
	run.Drain()
	pieces := rapid.SampledFrom([]string{
		"etcdctl get ", "etcdctl member remove ", "consul kv get ", "consul-template ", "sim ", "sim at 1 ", "start ", "timeout ", "A=$RANDOM ",
		"-", "--", "--endpoints", "=", " ", ",", "@", "/", "'", `"`, `\`, "$(", "(", ")", "`", "<<", ">", ";", "\n", "#", "é", "\xff", "\x00",
	})
	rapid.Check(t, func(t *rapid.T) {
		line := strings.Join(rapid.SliceOf(pieces).Draw(t, "line"), "")
		for end := range len(line) + 1 {
			run.Terminal().Complete(line[:end])
		}
	})
	if events, _ := run.Drain(); len(events) > 0 {
		t.Errorf("it traced %s", events)
	}
	const more = "etcdctl put a $RANDOM; etcdctl get a -w json; consul kv get here; echo $A"
	if execute(t, run, more) != execute(t, untouched, more) || run.Digest() != untouched.Digest() {
		t.Error("the runs differ")
	}
}
