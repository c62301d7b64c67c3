package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestRunChecksAFolderOfDocumentation(t *testing.T) {
	inFolder(t, map[string]string{
		"prose.md":   "# Hello\n'''yaml\na: 1\n'''\n",
		"install.md": "'''sh\nnpm install\n'''\n",
		"empty.t":    "",
		// The second cluster has not heard of the first one's key.
		"two.md":   "'''raftarium\n$ etcdctl put a 1\nOK\n'''\n'''raftarium\n$ etcdctl get a\n'''\n",
		"wrong.md": "'''raftarium\n$ echo a\n'''\n'''raftarium\n$ echo b\n'''\n",
	})
	for _, test := range []struct {
		args           string
		status         int
		stdout, stderr string // patterns
	}{
		{"prose.md two.md install.md", 0, `^skip prose.md: no commands\nok two.md\nskip install.md: no commands\n$`, `^prose.md:2: skipped .* yaml.*\ninstall.md:1: skipped .* npm`},
		{"prose.md", 2, `^$`, `prose.md: there are no commands in it\nprose.md:2: skipped`},
		{"prose.md install.md", 2, `^(skip .*\n){2}$`, `no commands in any of the 2 files`},
		{"two.md empty.t", 2, `^ok two.md\n$`, `empty.t: there are no commands`},
		{"--digest two.md", 0, `^(# two.md, scenario . of 2\n\w{64}\n){2}$`, `^$`},
		{"prose.md wrong.md", 1, `(?s)wrong.md:2: not as.*wrong.md:5: not as.*FAIL wrong.md\n$`, `^prose.md:2: skipped`},
		{"--update wrong.md", 0, `^updated wrong.md\n$`, `^$`},
		{"wrong.md", 0, `^ok wrong.md\n$`, `^$`},
	} {
		status, stdout, stderr := raftarium(t, strings.Fields("run "+test.args)...)
		if status != test.status || !regexp.MustCompile(test.stdout).MatchString(stdout) || !regexp.MustCompile(test.stderr).MatchString(stderr) {
			t.Errorf("%s: status %d\nstdout: %s\nstderr: %s", test.args, status, stdout, stderr)
		}
	}
}

func TestRunFailsWhatItDidNotUnderstand(t *testing.T) {
	inFolder(t, map[string]string{
		"good.t":   "$ echo a\na\n",
		"other.t":  "$ echo a\na\nnode2> etcdctl get a\n",
		"perf.sh":  "etcdctl put a 1\netcdctl check perf\n",
		"stuck.sh": "true\nsleep infinity\n",
		"etcd.log": "2020-07-21 10:00:00.000000 I | etcdmain: etcd Version: 3.4.23\n",
	})
	for _, test := range []struct {
		args   string
		status int
		output string // a pattern
	}{
		{"perf.sh", 1, `^perf.sh:2: etcdctl: .* is not supported: .*\nFAIL perf.sh\n$`},
		{"--update perf.sh", 1, `FAIL perf.sh`},
		{"--digest perf.sh", 1, `FAIL perf.sh`},
		{"stuck.sh", 1, `^stuck.sh:2: the command was still running`},
		{"etcd.log", 2, `looks like a server's log`},
		{"--update other.t", 1, `line 3 looks like a command(.*\n)FAIL other.t: it was not updated`},
		{"*.t", 1, `(?s)^ok good.t\n.*FAIL other.t\n$`},
		{"*.none", 2, `\*.none is neither a file nor a name`},
	} {
		status, stdout, stderr := raftarium(t, strings.Fields("run "+test.args)...)
		if status != test.status || !regexp.MustCompile(test.output).MatchString(stdout+stderr) {
			t.Errorf("%s: status %d\nstdout: %s\nstderr: %s", test.args, status, stdout, stderr)
		}
	}
}

func TestRunSaysOKOnlyOfAReportThatRanWhole(t *testing.T) {
	const put = "### What happened?\n'''\n$ etcdctl put a 1\nOK\n'''\n"
	inFolder(t, map[string]string{
		"whole.md":   put,
		"log.md":     put + "### Relevant log output\n'''\n2025-03-01 10:00:00 I | ready\n'''\n",
		"docker.md":  put + "'''\ndocker restart etcd\n'''\n",
		"differs.md": put + "'''\n$ etcdctl del a\n0\n'''\n",
		"lease.t":    "$ etcdctl lease grant 9\nlease 32695410dcc0ca06 granted with TTL(9s)\n$ etcdctl put a 1 --lease 32695410dcc0ca06\nOK\n",
	})
	for _, test := range []struct {
		args   string
		status int
		output string // a pattern
	}{
		{"whole.md", 0, `1 block ran, 0 skipped, 0 differ\nok whole.md\n$`},
		{"log.md", 0, `log.md:7: skipped: it is a log\n.*1 skipped.*\nran log.md\n$`},
		{"docker.md", 1, `it needs docker.*\n.*\nINCOMPLETE docker.md\n$`},
		{"differs.md", 1, `- 0\n\+ 1\n2 blocks ran, 0 skipped, 1 differs\nFAIL differs.md\n$`},
		{"--update differs.md", 2, `is read as a bug report`},
		{"lease.t", 0, `^ok lease.t\nraftarium: lease 32695410dcc0ca06 in the text is \w+ here`},
	} {
		status, stdout, stderr := raftarium(t, strings.Fields("run "+test.args)...)
		if status != test.status || !regexp.MustCompile(test.output).MatchString(stdout+stderr) {
			t.Errorf("%s: status %d\nstdout: %s\nstderr: %s", test.args, status, stdout, stderr)
		}
	}
}

func TestATranscriptPrintedWithASeedReplays(t *testing.T) {
	for _, script := range []string{"echo $RANDOM\netcdctl endpoint health\n", "s=3; sim seed $s; echo $RANDOM\netcdctl endpoint health\n"} {
		original := writeFile(t, script)
		_, printed, _ := raftarium(t, "run", "--print", "--seed", "7", original)
		_, want, _ := raftarium(t, "run", "--digest", "--seed", "7", original)
		_, unseeded, _ := raftarium(t, "run", "--digest", original)
		if status, got, diff := raftarium(t, "run", "--digest", writeFile(t, printed)); status != 0 || got != want || got == unseeded {
			t.Errorf("%s does not replay:\n%s", printed, diff)
		}
	}
}

func TestAFileThatChangedIsNotReplaced(t *testing.T) {
	path := writeFile(t, "edited")
	err := replaceFile(path, []byte("updated"), []byte("original"))
	content, _ := os.ReadFile(filepath.Clean(path))
	if beside, _ := os.ReadDir(filepath.Dir(path)); err == nil || string(content) != "edited" || len(beside) != 1 {
		t.Errorf("got %v, and %q among %d files", err, content, len(beside))
	}
}

func TestRunSaysWhenAReleaseIsModelledAsAnother(t *testing.T) {
	status, stdout, stderr := raftarium(t, "run", writeFile(t, "$ sim cluster consul --version 1.9.16\n"))
	if status != 0 || !strings.HasPrefix(stdout, "ok ") || stderr != "raftarium: consul 1.9.16 is modelled as 1.7.3\n" {
		t.Errorf("got status %d, %q and %q", status, stdout, stderr)
	}
}
