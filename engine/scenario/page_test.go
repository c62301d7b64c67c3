package scenario_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"raftarium/engine"
	"raftarium/engine/scenario"
)

func wrapped(inside string) string { return "<raftarium-player>" + inside + "</raftarium-player>\n" }

func TestWhatRunsInAPage(t *testing.T) {
	const a, b = "\n\n'''console\n$ echo a\n'''\n\n", "\n'''sh\necho b\n'''\n"
	for _, test := range []struct{ name, content, want string }{
		{"a.md", "Prose.\n'''yaml\na: 1\n'''\n", "nothing"},
		{"a.md", "'''go\nfunc open(\n", "nothing"},
		{"a.md", "'''sh\nnpm install x\n'''\n'''bash\n$ brew install consul\nPoured.\n'''\n'''sh\ncase $1 in\n'''\n", "nothing"},
		{"a.md", "'''sh\nmake app\n'''\n'''sh\nexport A=1\n'''\n'''sh\nA=2 etcdctl get a | yq .\n'''\n", "[[export A=1 A=2 etcdctl get a | yq .]]"},
		{"a.md", "---\nexample: |\n  '''console\n  $ no\n---\n" + a, "[[echo a]]"},
		{"a.md", a + wrapped(b) + a + wrapped(a), "[[echo b] [echo a]]"},
		{"a.mdx", "<raftarium-player\n  views=\"a>b\"\n>" + a + "</raftarium-player>", "[[echo a]]"},
		{"a.md", a + "'''raftarium {views=logs}\necho c\n'''\n''' { .raftarium }\necho d\n'''\n", "[[echo c] [echo d]]"},
		{"a.html", wrapped("<pre><code class=x>$ echo &lt;a &amp;&amp; <b>true</b></code></pre>") + "<pre>$ no</pre>", "[[echo <a && true]]"},
		{"a.md", "Use `<raftarium-player>`.\n<!-- <raftarium-player> -->\n~~~html\n" + wrapped(b) + "~~~\n" + a, "[[echo a]]"},
		{"a.md", "<raftarium-player scenario=\"election\" />\n" + a, "nothing"},
		{"a.md", "\n<raftarium-player>" + a, "a.md:2: this <raftarium-player> is never closed"},
		{"a.md", "<raftarium-player>" + a + wrapped(a), "a.md:1: this <raftarium-player> is not closed before"},
		{"a.md", "# A\n\n" + wrapped("<pre>\n$ true\n$ echo (\n</pre>"), "a.md:5: syntax error"},
		{"a.md", "'''console\n$ true\n", "a.md:1: this code block is never closed"},
	} {
		parts, err := scenario.ParsePage(test.name, []byte(fenced(test.content)))
		var commands [][]string
		for _, part := range parts {
			commands = append(commands, part.Steps[0].Commands)
		}
		got := fmt.Sprint(commands)
		if errors.Is(err, scenario.ErrNoCommands) {
			got = "nothing"
		} else if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, test.want) {
			t.Errorf("%q: got %s, want %s", test.content, got, test.want)
		}
	}
}

func TestUpdatingAPageChangesOnlyItsOutput(t *testing.T) {
	page := func(outputs ...any) string {
		return fenced(fmt.Sprintf("\ufeff---\ntitle: x\n---\n'''console\n$ echo outside\nwrong\n'''\n"+
			"<raftarium-player><pre><code>$ echo '&lt;a&gt;'%s</code></pre></raftarium-player>"+wrapped("<pre>$ true%s</pre>")+
			"- item\n\n  '''raftarium\n  $ echo c%s\n  '''\n", outputs...))
	}
	before, after := page("", "\nx\ny", "\n  old"), page("\n&lt;a&gt;", "", "\n  c")
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for before, want := range map[string]string{before: after, after: after, crlf(before) + "bare\n": crlf(after) + "bare\n"} {
		parts, err := scenario.ParsePage("a.md", []byte(before))
		if err != nil {
			t.Fatal(err)
		}
		var results []*scenario.Result
		for _, part := range parts {
			run := engine.New(engine.Options{})
			result, _ := part.Play(run)
			run.Close()
			results = append(results, result)
		}
		if got := string(results[0].Updated(results[1:]...)); got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}

func TestFrontMatterIsNotPartOfAStory(t *testing.T) {
	for _, matter := range []string{"---\n# note\ntitle: \"Outage\"\n---\n", "+++\ntitle = 'Outage'\n+++\n", "---\nweight: 1\n---\n# Outage\n"} {
		story, err := scenario.Parse("a.md", []byte(fenced(matter+"Hello.\n'''sh\necho\n'''\n")))
		if err != nil || story.Title != "Outage" || len(story.Steps) != 1 || story.Steps[0].Prose != "Hello." {
			t.Errorf("%q: %+v, %v", matter, story, err)
		}
	}
}
