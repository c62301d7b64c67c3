package scenario_test

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"raftarium/engine"
	"raftarium/engine/scenario"
)

// fenced lets a raw string hold code fences.
func fenced(text string) string { return strings.ReplaceAll(text, "'''", "```") }

func play(t rapid.TB, name, content string) *scenario.Result {
	t.Helper()
	result, _ := playWithDigest(t, name, content)
	return result
}

func playWithDigest(t rapid.TB, name, content string) (*scenario.Result, string) {
	t.Helper()
	play := func(s *scenario.Scenario, run *engine.Run) (*scenario.Result, error) { return s.Play(run) }
	return playAndRead(t, name, content, play, (*engine.Run).Digest)
}

// playAndRead plays a file on a new run, and reads something of the run before it is closed.
func playAndRead[Fact any](
	t rapid.TB, name, content string,
	play func(*scenario.Scenario, *engine.Run) (*scenario.Result, error), read func(*engine.Run) Fact,
) (*scenario.Result, Fact) {
	t.Helper()
	parsed, err := scenario.Parse(name, []byte(content))
	if err != nil {
		t.Fatal(err)
	}
	run := engine.New(engine.Options{})
	defer run.Close()
	result, err := play(parsed, run)
	if err != nil {
		t.Fatal(err)
	}
	return result, read(run)
}

func TestMalformedFilesNameTheLineAndTheCause(t *testing.T) {
	for _, test := range []struct{ name, content, want string }{
		{"a.t", "hello\n$ echo\n", `a.t:1: "hello" comes before any command`},
		{"a.t", "$ false\n[1]\nmore\n", `a.t:3: "more" follows an exit status`},
		{"a.t", "$ false\n[999]\n", "a.t:2: [999] is not an exit status"},
		{"a.t", "$ true\n$ echo 'open\nopen\n$ true\n", "a.t:2: syntax error: reached EOF without closing quote"},
		{"a.t", "$ true\n$ cat <<EOF\n> text\n", "a.t:2: syntax error: the here-document is never closed by a line that says EOF"},
		{"a.t", "$ for i in 1; do\n> echo\n> fi\n", "a.t:3: syntax error: `fi`"},
		{"a.sh", "echo\n\ncoproc cat\n", "a.sh:3: this shell does not support coproc"},
		{"a.sh", "echo \\", "a.sh:1: syntax error: the line ends in a backslash"},
		{"a.md", fenced("# T\n\n'''console\n$ echo\n"), "a.md:3: this code block is never closed"},
		{"a.md", fenced("# T\n\n'''console\n$ echo (\n'''\n"), "a.md:4: syntax error"},
		{"a.sh", "if true; then\n" + strings.Repeat(":\n", 600) + "fi", "a.sh:1: the command has not ended after 500 lines"},
		{"a.md", "# Only prose\n", "a.md: there are no commands in it"},
		{"a.t", "", "a.t: there are no commands in it"},
		{"a.t", "\xff\xfe$\x00 ", "a.t:1: its byte-order mark says UTF-16, but it is cut short"},
		{"a.t", "\xff\xfe$\x00 \x00\x00\xd8a\x00", "a.t:1: its byte-order mark says UTF-16, but it is cut short or damaged"},
		{"a.t", "$\xa0echo a\n$ true\n", "a.t:1: this line is not UTF-8"},
		{"a.t", "$ cat <<E\n> caf\xe9\n> E\n", "a.t:2: this line is not UTF-8"},
		{"a.t", "\x7fELF\x02\x00\x00\x00\x00", "a.t:1: this is binary data"},
		{"a.t", "$ true\n$ echo caf\xe9\n", "a.t:2: this line is not UTF-8"},
		{"a.t", "$ echo “a b”\n", "a.t:1: “ is a curly quote"},
		{"a.t", "\x1b[32muser@host\x1b[0m:~$ true\n", "a.t:1: here is a terminal's colour code"},
		{"a.t", "\x1b[32m$ true\x1b[0m\n$ true\n", "a.t:1: here is a terminal's colour code"},
		{"a.t", "$ printf ‘value(\"a\")’\n", "a.t:1: ‘ is a curly quote"},
		{"a.sh", "true # it's\netcdctl get a \\\n  —prefix\n", "a.sh:3: — is a long dash"},
		{"a.sh", "echo \"$(etcdctl get a --keys–only)\"\n", "a.sh:1: – is a long dash"},
		{"a.t", strings.Repeat("\n", 16<<20+1), "a.t: it is over the limit of 16 MiB"},
		{"a.md", "---\ntitle: a\n---\n\n<!-- Raftarium scenario, format 12 -->\n", "a.md:5: this file is in a newer format (12) than this release can read; upgrade"},
		{"a.t", "# Raftarium scenario, format 2\n$ true\n", "a.t:1: this file is in a newer format"},
	} {
		if _, err := scenario.Parse(test.name, []byte(test.content)); err == nil || !strings.HasPrefix(err.Error(), test.want) {
			t.Errorf("%.99q: got %v, want %s", test.content, err, test.want)
		}
	}
}

func TestComparison(t *testing.T) {
	for content, matches := range map[string]bool{
		"$ echo 'a  '; echo; echo\na\n":                       true,
		"$ echo a\na  \n\n\n# note\n\n$ true\n":               true,
		"$ echo; echo a\na\n":                                 false,
		"$ echo a\n":                                          false,
		"$ true\na\n":                                         false,
		"$ false\n":                                           false,
		"$ true\n[1]\n":                                       false,
		"$ echo a.b.c\na*b* (glob)\n":                         true,
		"$ echo a.b.c\na*b (glob)\n":                          false,
		"$ echo ab\na? (glob)\n":                              false,
		"$ echo aba\nab*ba (glob)\n":                          false,
		"$ echo ab\na*\n":                                     false,
		"$ echo '$ x'; echo '[1]'\n\\$ x\n\\[1]\n":            true,
		"$ echo '# a b'\n\\# a * (glob)\n":                    true,
		"$ echo ab\n\\a* (glob)\n":                            false,
		"$ echo '\\x66'\n\\x66\n":                             true,
		"\ufeff$ echo a\r\na\r\n":                             true,
		"$ echo a\ra\r":                                       true,
		"$ cat <<EOF  \n> a\n> EOF  \na  \n":                  true,
		"    $ echo a\n    a\n":                               true,
		"$ cat <<EOF\na\n\nb\nEOF\na\n\nb\n":                  true,
		"#!/bin/sh\nfalse\nfor i in 1\ndo echo $i\ndone\n":    true,
		"$ echo 'open\nsh: line 1: syntax error* (glob)\n[2]": true,
		"$ etcdctl txn -i\n\ncompares:\n\nsuccess requests (get, put, delete):\n\nfailure requests (get, put, delete):\n\nSUCCESS\n":        true,
		"$ etcdctl txn -i\ncompares:\n\nsuccess requests (get, put, del):\nput a 1\n\nfailure requests (get, put, del):\n\nSUCCESS\n\nOK\n": true,
	} {
		if diff := play(t, "a.t", content).Diff(); (diff == "") != matches {
			t.Errorf("%q: should match: %t; diff:\n%s", content, matches, diff)
		}
	}
}

func TestADiffShowsTheLineAndWhatChanged(t *testing.T) {
	got := play(t, "a.t", "$ true\n$ seq 3; false\n1\nx\n3\n").Diff()
	if want := "a.t:2: not as expected (- expected, + actual)\n  $ seq 3; false\n  1\n- x\n+ 2\n  3\n- [0]\n+ [1]\n"; got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestAPlainScriptWarnsOfErrorsAtTheirLinesAndStopsAtExit(t *testing.T) {
	result := play(t, "a.sh", "echo a; etcdctl get a --rev 9 | wc -l\n\nfor i in 1; do\n  echo $i\n  cat none\ndone\ncat none 2>/dev/null\n(exit 1)\nexit 0\njq\n")
	want := "a.sh:1: Error: etcdserver: mvcc: required revision is a future revision\n" +
		"a.sh:5: cat: none: No such file or directory\n" +
		"a.sh:10: the script had ended, so this command and those after it did not run\n"
	if got := result.Warnings(); result.Diff() != "" || got != want || !strings.HasSuffix(result.Transcript(), "$ exit 0\n") {
		t.Errorf("got %q", got)
	}
}

func TestStories(t *testing.T) {
	story := fenced("# Title #\n\nIntro.\n\n'''console\n$ echo a\n# not a heading\na\n'''\n\nFirst\n-----\n\n" +
		"'''sh\n# shown, not run\n'''\n\n1. Then:\n\n   ~~~~ console title\n   $ echo b\n   ~~~~\n\n> '''console\n> b\n> $ echo c\n> c\n> '''\n\n## Last\n")
	parsed, err := scenario.Parse("dir/a.md", []byte(story))
	if err != nil {
		t.Fatal(err)
	}
	want := []scenario.Step{
		{Prose: "Intro.", Commands: []string{"echo a"}},
		{Title: "First", Prose: fenced("'''sh\n# shown, not run\n'''\n\n1. Then:"), Commands: []string{"echo b", "echo c"}},
		{Title: "Last"},
	}
	if parsed.Title != "Title" || !reflect.DeepEqual(parsed.Steps, want) {
		t.Errorf("got %q, %q", parsed.Title, parsed.Steps)
	}
	if diff := play(t, "a.md", story).Diff(); diff != "" {
		t.Error(diff)
	}
	withoutConsole := fenced("'''bash\necho a\n'''\n'''text\necho no\n'''\n'''shell\n$ echo b\nb\n'''\n")
	if got := play(t, "a.md", withoutConsole).Transcript(); got != "$ echo a\na\n$ echo b\nb\n" {
		t.Errorf("got %q", got)
	}
}

func TestUpdateRewritesOnlyWhatDiffered(t *testing.T) {
	for _, test := range []struct{ name, before, after string }{
		{
			"a.t", "# why\n$ echo new; echo id 7\nold\nid * (glob)\nx* (glob)\n[3]\n\n# next\n$ echo same\nsame  \n$ echo '# x'; false",
			"# why\n$ echo new; echo id 7\nnew\nid * (glob)\n\n# next\n$ echo same\nsame  \n$ echo '# x'; false\n\\# x\n[1]",
		},
		{"a.t", "\ufeff$ echo a\r\nb\r\n", "\ufeff$ echo a\r\na\r\n"},
		{"a.md", fenced("Prose\n\n- '''console\n  $ echo a\n  '''\n\nMore\n"), fenced("Prose\n\n- '''console\n  $ echo a\n  a\n  '''\n\nMore\n")},
		{"a.sh", "echo a\n", "echo a\n"},
		{"a.md", "Run:\n\n    $ echo a\n    b\n\nThen:\n\n\t$ echo c", "Run:\n\n    $ echo a\n    a\n\nThen:\n\n\t$ echo c\n\tc"},
		{
			"a.t", "$ etcdctl txn -i\ncompares:\n\nsuccess requests (get, put, del):\ndel a\n\nfailure requests (get, put, del):\n\nFAILURE\n",
			"$ etcdctl txn -i <<'EOF'\n> \n> del a\n> \n> \n> EOF\ncompares:\nsuccess requests (get, put, del):\nfailure requests (get, put, del):\nSUCCESS\n\n0\n",
		},
	} {
		got := string(play(t, test.name, test.before).Updated())
		if got != test.after {
			t.Errorf("%q became\n%q, not\n%q", test.before, got, test.after)
		}
		if diff := play(t, test.name, got).Diff(); diff != "" {
			t.Errorf("after updating %q:\n%s", test.before, diff)
		}
	}
}

func TestAnyOutputReadsBackAsItself(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"$", ">", "#", " ", "\t", "\\", "[1]", "*", " (glob)", "```", "~~~", "a", "\n", "\r", "\u00a0", "\u3000", "\f", "me@host:~$", "%", "❯", "➜ ", "PS>", "ls"})
	rapid.Check(t, func(t *rapid.T) {
		output := strings.Join(rapid.SliceOf(pieces).Draw(t, "output"), "")
		printed := play(t, "a.sh", "printf %s '"+strings.NewReplacer("\n", `'$'\n''`, "\r", `'$'\r''`).Replace(output)+"'").Transcript()
		for name, content := range map[string]string{"a.t": printed, "a.md": "```console\n" + printed + "```\n"} {
			if diff := play(t, name, content).Diff(); diff != "" {
				t.Fatalf("%s\n%s", content, diff)
			}
		}
	})
}

func FuzzParseNeverPanics(f *testing.F) {
	f.Add("$ cat <<E\n> a\n> E\na\n[1]\n", false)
	f.Add(fenced("# T\n> '''console\n> $ etcdctl txn -i\n> compares:\n> '''\n"), true)
	f.Fuzz(func(t *testing.T, content string, markdown bool) {
		name := map[bool]string{true: "a.md", false: "a.t"}[markdown]
		if _, err := scenario.Parse(name, []byte(content)); err != nil && !strings.HasPrefix(err.Error(), name+":") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
