package scenario_test

import (
	"fmt"
	"strings"
	"testing"

	"raftarium/engine"
	"raftarium/engine/scenario"
)

var prompts = []string{
	"$ ", "# ", "% ", "❯ ", "/ # ", "/opt/etcd # ", "/ $ ", "➜  etcd ", "➜  ~ ", "➜  app git:(main) ✗ ", "➜ ", "➜ app ", "root@n2:~# ", "node1:~ # ",
	`PS C:\Users\me> `, `PS C:\Program Files\etcd> `, "PS /home/me> ", "PS> ", `C:\etcd>`, "me@box ~/src> ", "I have no name!@etcd-0:/opt$ ",
}

func TestAnyTwoPromptsMix(t *testing.T) {
	for _, first := range prompts {
		for _, second := range prompts {
			content := first + "echo a\na\n" + second + "echo b\nb\n" + first + "echo c\nc\n"
			story, err := scenario.Parse("a.t", []byte(content))
			if err != nil || fmt.Sprint(story.Steps[0].Commands) != "[echo a echo b echo c]" {
				t.Fatalf("%q: %v, %+v", content, err, story)
			}
			if got := string(play(t, "a.t", strings.Replace(content, "\nb\n", "\nold\n", 1)).Updated()); got != content {
				t.Errorf("%q was updated to %q", content, got)
			}
			if got := paste(content); got != "a\nb\nc\n" {
				t.Errorf("%q, pasted, prints %q", content, got)
			}
		}
	}
}

func TestWhichLinesAreCommands(t *testing.T) {
	for content, want := range map[string]string{
		"# etcdctl put a 1\nOK\n# now read it back\n# etcdctl get a\na\n1\n":    "[etcdctl put a 1 etcdctl get a]",
		"# wait for the leader\n# sleep 5\n# test the write\n# sim check\nok\n": "[sleep 5 sim check]",
		"# etcdctl version\netcdctl version: 3.7.4\n":                           "[etcdctl version]",
		"# etcdctl put a 1\netcdctl get a\n":                                    "[etcdctl get a]",
		"#!/bin/sh\n# etcdctl put a 1\ntrue\n":                                  "[true]",
		"# etcdctl is the client\n$ echo a\na\n# sim crash m1\n$ echo b\nb\n":   "[echo a echo b]",
		"$ echo a\n# echo prints this\na\n":                                     "[echo a]",
		"$ echo a\na\n# sim crash m1\n# echo b\nb\n":                            "[echo a sim crash m1 echo b]",
		"PS C:\\etcd> .\\etcdctl.exe put a 1\nOK\nPS C:\\etcd>\n":               "[etcdctl put a 1]",
		"PS> for i in 1; do\n>> echo $i; done\n1\n":                             "[for i in 1; do\necho $i; done]",
		"$ cat <<E\nme@a:~$ ls\nE\nme@a:~$ ls\n":                                "[cat <<E\nme@a:~$ ls\nE]",
		"cat <<E\nme@a:~$ ls\nE\n":                                              "[cat <<E\nme@a:~$ ls\nE]",
	} {
		story, err := scenario.Parse("a.t", []byte(content))
		if err != nil || fmt.Sprint(story.Steps[0].Commands) != want {
			t.Errorf("%q: %v, %+v", content, err, story)
		}
	}
}

func TestATypedCommentNeverRuns(t *testing.T) {
	if got := paste("# echo a\n# echo b"); got != "" {
		t.Errorf("got %q", got)
	}
}

func TestAnUpdateLeavesWhatMayBeACommandAndTheDiffNamesIt(t *testing.T) {
	for content, line := range map[string]int{
		"$ echo a\na\nnode2> etcdctl get a\nb\n":       3,
		"$ echo a\na\nn2> A=3 etcdctl get a\n":         3,
		"$ echo a\na\nnode2: etcdctl get a\n":          3,
		"$ echo a\na\n~/etcd main ▶ consul kv get a\n": 3,
		"$ echo a\na\n[node2] etcdctl get a\n":         3,
		"$ echo a\na\nroot@n2:~# frobnicate\n":         3,
		"$ echo a\na\n  $ echo b\n  b\n":               3,
		"$ echo a\na\netcdctl get a\n":                 3,
		"$ true\n# etcdctl put a 1\nOK\n":              2,
		"# echo a\na\n# frobnicate now\nits output\n":  3,
	} {
		result := play(t, "a.t", content)
		if got := string(result.Updated()); got != content || !result.FailsAfterUpdate() || !strings.Contains(result.Diff(), fmt.Sprintf("a.t: line %d ", line)) {
			t.Errorf("%q became %q, with the diff\n%s", content, got, result.Diff())
		}
	}
}

// BenchmarkDiff reports how much longer ten times the lines take to compare and to update.
func BenchmarkDiff(b *testing.B) {
	cost := func(lines int) float64 {
		var expected, actual strings.Builder
		for i := range lines {
			fmt.Fprintf(&expected, "old %d * (glob)\n", i)
			fmt.Fprintf(&actual, "new %d\n", i)
		}
		story, err := scenario.Parse("a.t", []byte("$ true\n"+expected.String()))
		if err != nil {
			b.Fatal(err)
		}
		before := b.Elapsed()
		result := story.Compare([]engine.Exchange{{Command: "true", Output: actual.String()}})
		result.Diff()
		result.Updated()
		return float64(b.Elapsed() - before)
	}
	var small, large float64
	for range b.N {
		small += cost(10_000)
		large += cost(100_000)
	}
	b.ReportMetric(large/small, "x-for-10x")
}
