package main

import (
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
		{"prose.md two.md install.md", 0, `^skip prose.md: no commands\nok two.md\nskip install.md: no commands\n$`, `^$`},
		{"prose.md", 2, `^$`, `prose.md: there are no commands in it`},
		{"prose.md install.md", 2, `^(skip .*\n){2}$`, `no commands in any of the 2 files`},
		{"two.md empty.t", 2, `^ok two.md\n$`, `empty.t: there are no commands`},
		{"--digest two.md", 0, `^(# two.md, scenario . of 2\n\w{64}\n){2}$`, `^$`},
		{"prose.md wrong.md", 1, `(?s)wrong.md:2: not as.*wrong.md:5: not as.*FAIL wrong.md\n$`, `^$`},
		{"--update wrong.md", 0, `^updated wrong.md\n$`, `^$`},
		{"wrong.md", 0, `^ok wrong.md\n$`, `^$`},
	} {
		status, stdout, stderr := raftarium(t, strings.Fields("run "+test.args)...)
		if status != test.status || !regexp.MustCompile(test.stdout).MatchString(stdout) || !regexp.MustCompile(test.stderr).MatchString(stderr) {
			t.Errorf("%s: status %d\nstdout: %s\nstderr: %s", test.args, status, stdout, stderr)
		}
	}
}
