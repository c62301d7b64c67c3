package scenario_test

import (
	"fmt"
	"strings"
	"testing"

	"raftarium/engine/scenario"
)

func TestAScriptFailsAtTheLineThatWasNotUnderstood(t *testing.T) {
	for line, cause := range map[string]string{
		"yq .":                                        "yq: command not found",
		"echo $(yq . 2>/dev/null) || true":            "yq: command not found",
		"{ sleep 0.5; yq .; } &":                      "yq: command not found",
		"sim at +0.5 yq":                              "yq: command not found",
		"grep -z x":                                   "the option -z is not supported",
		"[ -k file ]":                                 "unary operator expected",
		"set -o noclobber":                            "the option noclobber is not supported",
		"etcdctl check perf >/dev/null 2>&1":          "does not model performance",
		"etcdctl --max-recv-bytes 1 get a | wc -l":    "--max-recv-bytes is not supported",
		"etcdctl frobnicate":                          `unknown command "frobnicate"`,
		"etcdctl member frobnicate":                   `unknown command "frobnicate"`,
		"etcdctl get a --frobnicate":                  "unknown flag",
		"ETCDCTL_API=2 etcdctl ls":                    "only the v3 API",
		"etcdctl --endpoints unix://a get a":          "neither HOST:PORT",
		"etcdctl --endpoints unix://a defrag":         "neither HOST:PORT",
		"etcdctl member add x --peer-urls unix://a:1": "Unix socket",
		"consul acl bootstrap":                        "is not supported",
		"consul kv frobnicate":                        "is not a command",
		"consul kv get -ca-file x a":                  "TLS is not modelled",
		"consul kv get -http-addr https://a:1 a":      "needs TLS",
		"consul-replicate -config x":                  "configuration files are not supported",
		"echo '{{ secret \"a\" }}' >t; consul-template -template t -dry -once": "secret is not supported",
		"sim explode":                               "no verb is named",
		"sim crash m9":                              "no member is named",
		"sim cluster etcd --version 2.3":            "is not modelled",
		"sim cluster etcd --members 28":             "1 to 27 members",
		"while true; do :; done":                    "stopped a loop",
		"seq 99999999999 | wc -l":                   "more than 1000000 numbers",
		"head -c 16000000 /dev/zero >f; cat f f >g": "File too large",
		"sleep infinity":                            "still running after 6 simulated hours",
		"etcdctl put a 1; sim wipe m1 m2 m3; sim check >/dev/null": "sim check: broken: durability",
		"exit 3":                             "exits here with status 3",
		"false; exit":                        "exits here with status 1",
		"set -e; etcdctl get a --rev 9":      "`set -e` ends the script here",
		"set -euo pipefail; false | cat":     "`set -e` ends the script here",
		"set -u; echo $nothing":              "nothing: unbound variable",
		"set -e; for i in 1; do false; done": "`set -e` ends the script here",
	} {
		diff := play(t, "a.sh", "#!/bin/bash\ntrue\n"+line+"\nsleep 1\n").Diff()
		if !strings.HasPrefix(diff, "a.sh:3: ") || !strings.Contains(diff, cause) || strings.Count(diff, "\n") != 1 {
			t.Errorf("%s: got %q, want %s", line, diff, cause)
		}
	}
}

func TestWhatTheRealSystemsWouldAlsoDoFailsNoScript(t *testing.T) {
	for _, script := range []string{
		"etcdctl get a --rev 9",
		"etcdctl put",
		"etcdctl get a --rev=; consul kv put -flags= a; kill $(jobs -p)",
		"etcdctl member",
		"consul kv get missing",
		"sim crash m2 m3; etcdctl put a 1; sim leader; sim elect m1; sim pause m2",
		"cat missing; echo a | grep b; (exit 1); false",
		"etcdctl put a 1; sim check; exit 0",
		"set -e; false || true; ! true; if false; then :; fi; while false; do :; done; false && true; false | cat; echo $(false; echo a)",
		"set -e; if true; then false && true; fi; set +e; false",
	} {
		if diff := play(t, "a.sh", script).Diff(); diff != "" {
			t.Errorf("%s: %s", script, diff)
		}
	}
}

func TestAFailureInsideACommandNamesItsOwnLine(t *testing.T) {
	result := play(t, "a.sh", "set -e\nfor i in 1; do\n  cat none || true\n  false\ndone\necho never\n")
	if got, want := result.Diff(), "a.sh:4: `set -e` ends the script here, as the command failed with status 1\n"; got != want {
		t.Errorf("got %q", got)
	}
	want := "a.sh:3: cat: none: No such file or directory\na.sh:6: the script had ended, so this command and those after it did not run\n"
	if got := result.Warnings(); got != want || strings.Contains(result.Transcript(), "never") {
		t.Errorf("got %q", got)
	}
}

func TestAShebangsOptionsAreObeyed(t *testing.T) {
	for shebang, fails := range map[string]bool{
		"#!/bin/bash -e":                      true,
		"#!/bin/sh -u -e":                     true,
		"#!/usr/bin/env -S bash -eo pipefail": true,
		"#!/bin/bash":                         false,
		"#!/bin/bash -l":                      false,
	} {
		diff := play(t, "a.sh", shebang+"\nfalse\necho after\n").Diff()
		if strings.HasPrefix(diff, "a.sh:2: `set -e` ends") != fails || (diff != "") != fails {
			t.Errorf("%s: got %q", shebang, diff)
		}
	}
}

func TestATranscriptMayExpectARefusal(t *testing.T) {
	result := play(t, "a.t", "$ yq\nsh: yq: command not found* (glob)\n[127]\n$ exit 3\n[3]\n$ yq 2>/dev/null; true\n")
	if diff, warnings := result.Diff(), result.Warnings(); diff != "" || !strings.HasPrefix(warnings, "a.t:6: its output does not show this: sh: yq:") {
		t.Errorf("got %q and %q", diff, warnings)
	}
}

func TestOutputThatAnExitLeftUncomparedIsNoPass(t *testing.T) {
	diff := play(t, "a.md", fenced("'''sh\nexit 0\n'''\n'''sh\n$ echo a\nWRONG\n'''\n")).Diff()
	if !strings.HasPrefix(diff, "a.md:5: the script had ended") {
		t.Errorf("got %q", diff)
	}
}

func TestAFileInWhichNothingCanRunIsNamedForWhatItIs(t *testing.T) {
	for content, kind := range map[string]string{
		`{"level":"info","ts":"2026-01-02T03:04:05Z","msg":"starting etcd server"}` + "\n":                         "a server's log",
		"2020-07-21 10:00:00.000000 I | etcdserver: published {Name:m1} to cluster (it's up)\n":                    "a server's log",
		"==> Starting Consul agent...\n  Version: 'v1.7.3'\n  Server: true\n    2020-07-21T10:00:00.0Z [INFO] a\n": "a server's log",
		"Jul 21 10:00:00 node1 etcd[812]: raft.node: 8e9e elected leader\n":                                        "a server's log",
		"consul  | 2020-07-21T10:00:00.000Z [INFO]  agent: started\n":                                              "a server's log",
		"time=\"2020-07-21T10:00:00Z\" level=info msg=hello\n":                                                     "a server's log",
		"{\n  \"server\": true\n}\n":                        "JSON",
		"name: m1\ndata-dir: /var/lib/etcd\n":               "a configuration file",
		"ETCD_NAME=m1\nETCD_DATA_DIR=/var/lib/etcd\n":       "a configuration file",
		"<!doctype html>\n<p>Hello</p>\n":                   "HTML",
		fenced("Steps:\n\n'''sh\netcdctl put a 1\n'''\n"):   "Markdown",
		"node1> etcdctl put a 1\nOK\n":                      "its prompt is not one that is known",
		"> etcdctl put a 1\nOK\n":                           "its prompt is not one that is known",
		"The cluster lost its leader\nand then came back\n": "prose",
		"The cluster didn't come back\n":                    "prose",
		"npm install\nnpm test\n":                           "a script for other programs",
	} {
		if _, err := scenario.Parse("a.txt", []byte(content)); err == nil || !strings.Contains(err.Error(), kind) {
			t.Errorf("%q: got %v, want %s", content, err, kind)
		}
	}
	for _, script := range []string{
		"etcdctl put started '2020-07-21 10:00:00'\n",
		"E=etcdctl\n\"$E\" put a 1\n",
		"cat >log <<'E'\n2020-07-21 10:00:00 a\n2020-07-21 10:00:01 b\n```\nE\n",
	} {
		if diff := play(t, "a.txt", script).Diff(); diff != "" {
			t.Errorf("%q: %s", script, diff)
		}
	}
}

func TestAStorySaysWhichBlocksItSkips(t *testing.T) {
	story, err := scenario.Parse("a.md", []byte(fenced(
		"'''\n$ echo 1\n'''\n'''yaml\na: 1\n'''\n'''console\n$ echo 2\n'''\n'''bash\necho no\n'''\n'''\netcdctl get a\n'''\n"+
			"'''shell-session\n# A comment.\nme@host:~$ echo 3\n'''\n'''\n$ npm test\n'''\n'''\n# echo 4\n4\n'''\n")))
	if err != nil {
		t.Fatal(err)
	}
	want := "a.md:4: skipped this block: it is marked yaml; mark it console to run it\n" +
		"a.md:10: skipped this block: it is marked bash, and such blocks run only in a file with no console block\n" +
		"a.md:13: skipped this block: it does not open with a prompt; mark it sh if it is a script\n" +
		"a.md:20: skipped this block: it runs none of the clusters' programs, and needs npm, which the simulated shell lacks\n"
	if got := story.NotesText(); got != want || fmt.Sprint(story.Steps[0].Commands) != "[echo 1 echo 2 echo 3 echo 4]" {
		t.Errorf("it runs %q, and says\n%s", story.Steps[0].Commands, got)
	}
}
