package scenario_test

import (
	"bytes"
	"encoding/binary"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"raftarium/engine"
	"raftarium/engine/scenario"
)

func inUTF16(order binary.AppendByteOrder, mark string) func(string) string {
	return func(text string) string {
		var content []byte
		for _, unit := range utf16.Encode([]rune(mark + text)) {
			content = order.AppendUint16(content, unit)
		}
		return string(content)
	}
}

func replacing(pattern, with string) func(string) string {
	return func(text string) string { return regexp.MustCompile("(?m)"+pattern).ReplaceAllString(text, with) }
}

var variations = map[string]func(string) string{
	"CRLF":               replacing("\n", "\r\n"),
	"CR":                 replacing("\n", "\r"),
	"mark":               func(text string) string { return "\ufeff" + text },
	"UTF-16LE":           inUTF16(binary.LittleEndian, "\ufeff"),
	"UTF-16BE":           inUTF16(binary.BigEndian, "\ufeff"),
	"no final newline":   strings.TrimSpace,
	"no trailing spaces": replacing(` +$`, ""),
	"blank lines":        replacing(`^(\$ |etcdctl )`, "\n\n$1"),
	"indented":           replacing(`^(.)`, "    $1"),
	"tabs":               replacing(`^(.)`, "\t$1"),
	"continuations":      replacing(`^(\$ )?etcdctl (put|get) `, "${1}etcdctl \\\n  $2 "),
	"hard spaces":        replacing(` `, "\u00a0"),
	"hard indent":        replacing(`^(.)`, "\u00a0 \u00a0 $1"),
	"Debian":             replacing(`^\$ `, "user@host:~$$ "),
	"Red Hat":            replacing(`^\$ `, "[root@host dir]# "),
	"venv":               replacing(`^\$ `, "(venv) user@host:~/my x$$ "),
	"macOS":              replacing(`^\$ `, "me@Mac-mini ~ % "),
	"bash":               replacing(`^\$ `, "bash-5.2$$ "),
	"percent":            replacing(`^\$ `, "% "),
	"arrow":              replacing(`^\$ `, "❯ "),
	"PowerShell":         replacing(`^\$ `, `PS C:\Users\me> `),
	"BusyBox":            replacing(`^\$ `, "/ # "),
	"Oh My Zsh":          replacing(`^\$ `, "➜  dir "),
	"session fences":     replacing("^```console", "```shell-session"),
	"bare fences":        replacing("^```console", "```"),
	"tildes":             replacing("^```", "~~~~"),
	"bash fences":        replacing("^```console", "```bash"),
}

func fixture(t testing.TB, file string) string {
	t.Helper()
	content, err := os.ReadFile(file) //nolint:gosec // The tests name it.
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// outcome is the digest of a file that must pass.
func outcome(t *testing.T, name, content string) string {
	t.Helper()
	result, digest := playWithDigest(t, name, content)
	if diff := result.Diff(); diff != "" {
		t.Fatal(diff)
	}
	if string(result.Updated()) != content {
		t.Error("an update changed a file that passes")
	}
	return digest
}

func TestEveryVariationGivesTheSameRun(t *testing.T) {
	for _, file := range []string{
		"testdata/format-1.t", "testdata/format-1.md", "testdata/format-1.sh",
		"../../scenarios/incidents/etcd-18667.md", "../../scenarios/lessons/revisions.md",
	} {
		content := fixture(t, file)
		want := outcome(t, file, content)
		for name, vary := range variations {
			t.Run(file+"/"+name, func(t *testing.T) {
				if got := outcome(t, file, vary(content)); got != want {
					t.Errorf("the digest is %s, not %s", got, want)
				}
			})
		}
	}
}

// paste returns what the terminal prints for a text.
func paste(text string) string {
	run := engine.New(engine.Options{})
	defer run.Close()
	terminal := run.Terminal()
	for terminal.Type(text); terminal.State().Busy && run.Now() < time.Minute; {
		terminal.Advance(run.Now()+time.Second, false)
	}
	var output string
	for _, exchange := range terminal.Transcript() {
		output += exchange.Output
	}
	return output
}

func TestEveryVariationPastesTheSame(t *testing.T) {
	for _, file := range []string{"testdata/format-1.t", "testdata/format-1.sh"} {
		content := fixture(t, file)
		want := paste(content)
		for name, vary := range variations {
			if got := paste(vary(content)); !strings.HasPrefix(name, "UTF-16") && (got != want || !strings.Contains(got, "SUCCESS")) {
				t.Errorf("%s, %s: got\n%s\nwant\n%s", file, name, got, want)
			}
		}
	}
	if got := paste("echo “a”"); !strings.Contains(got, "“ is a curly quote") {
		t.Errorf("got %q", got)
	}
}

func TestAnUpdateKeepsEveryVariation(t *testing.T) {
	const stale, fresh = "# 鍵\n$ echo 😀\nold\n$ echo b\nb\n", "# 鍵\n$ echo 😀\n😀\n$ echo b\nb\n"
	for name, vary := range variations {
		if got := string(play(t, "a.t", vary(stale)).Updated()); got != vary(fresh) {
			t.Errorf("%s: got %q", name, got)
		}
	}
	const echo = "me@a:~$ echo 'me@b:~$ ls'\n"
	got := string(play(t, "a.t", echo).Updated())
	outcome(t, "a.t", got)
	if got != echo+"\\me@b:~$ ls\n" {
		t.Errorf("got %q", got)
	}
}

func TestUTF16WithoutAMarkIsRefused(t *testing.T) {
	for _, order := range []binary.AppendByteOrder{binary.LittleEndian, binary.BigEndian} {
		for name, text := range map[string]string{
			"a.t":  "$ true\n",
			"b.t":  "\n\n$ true\n",
			"a.sh": "true\r\n",
			"a.md": "鍵\n\n```console\n$ true\n```\n",
		} {
			_, err := scenario.ParsePage(name, []byte(inUTF16(order, "")(text)))
			if err == nil || !strings.Contains(err.Error(), "UTF-16 without a byte-order mark; save the file as UTF-8") {
				t.Errorf("%s in %v: got %v", name, order, err)
			}
		}
	}
}

func TestALegacyEncodingIsNamed(t *testing.T) {
	const block = "```console\n$ echo a\na\n```\n"
	for _, test := range []struct{ name, content, want string }{
		{"a.t", "$ true\n# caf\xe9\n", "a.t:2: this line is not UTF-8"},
		{"a.md", "# Caf\xe9\n\n" + block, "a.md:1: this line is not UTF-8"},
		{"a.md", "<raftarium-player>\n\n" + block + "\n</raftarium-player>\n\xe9", "a.md:9: this line is not UTF-8"},
		{"a.t", "$ printf '\\xff\\n'\n\xff\n", ""},
	} {
		parts, err := scenario.ParsePage(test.name, []byte(test.content))
		if err != nil {
			t.Fatal(err)
		}
		if got, _, _ := strings.Cut(parts[0].NotesText(), ","); got != test.want {
			t.Errorf("%q: the note is %q", test.content, got)
		}
		outcome(t, test.name, test.content)
	}
}

func TestAnUpdateDoesNotMixEncodings(t *testing.T) {
	for content, line := range map[string]string{
		"$ echo $'caf\\xc3\\xa9'\ncaf\xe9\n":        "line 2",
		"# caf\xe9\n$ echo $'caf\\xc3\\xa9'\nold\n": "line 1",
		"$ true\n$\xa0echo a\na\n":                  "line 2",
	} {
		result := play(t, "a.t", content)
		if !strings.Contains(result.Diff(), line+" is not UTF-8") || string(result.Updated()) != content {
			t.Errorf("%q became %q, after\n%s", content, result.Updated(), result.Diff())
		}
	}
	if got := string(play(t, "a.t", "# caf\xe9\n$ echo a\nb\n").Updated()); got != "# caf\xe9\n$ echo a\na\n" {
		t.Errorf("got %q", got)
	}
}

func TestAnUpdateKeepsACommandThatColourCodesHide(t *testing.T) {
	const content = "$ true\n\x1b[32m$\x1b[0m echo a\na\n"
	result := play(t, "a.t", content)
	if !strings.Contains(result.Diff(), "line 2 has a terminal's colour code") || string(result.Updated()) != content {
		t.Errorf("it became %q, after\n%s", result.Updated(), result.Diff())
	}
}

func TestWhatOnlyLooksLikeAVariationIsData(t *testing.T) {
	for _, content := range []string{
		"$ echo 'me@a:~$ ls'; echo '% x'\nme@a:~$ ls\n% x\n",
		"% echo 'me@a:~$ ls'\nme@a:~$ ls\n%\n",
		"$ echo '“a”' \"—b\" $'\\'’' \\“ 1–5 \"$(echo \"‘\")\" # it’s\n“a” —b '’ “ 1–5 ‘\n",
		"$ cat <<E\n> “a” —b\n> E\n“a” —b\n",
		"$ printf %s 'a\u00a0b' | wc -c\n4\n",
		"$ printf\u00a0%s 'a\u00a0b' | wc -c\n3\n",
	} {
		outcome(t, "a.t", content)
	}
}

// These files are never regenerated: every release must open them as they are.
func TestFormat1FilesStillPass(t *testing.T) {
	want := outcome(t, "a.sh", fixture(t, "testdata/format-1.sh"))
	for _, file := range []string{"testdata/format-1.t", "testdata/format-1.md"} {
		if outcome(t, file, fixture(t, file)) != want {
			t.Errorf("%s is not the same run as the script", file)
		}
	}
}

func TestBinaryOutputSurvivesSaving(t *testing.T) {
	const script = `for k in $'\xff' $'\xfe' $'\e[2J\r' 鍵 שלום 👩‍👧 é; do printf "$k\0\n$k" | etcdctl put "$k"; done; etcdctl get '' --prefix`
	saved := "# Raftarium scenario, format 1\n" + play(t, "a.sh", script).Transcript()
	want := outcome(t, "a.sh", script)
	// The second is what a browser saves.
	for _, content := range []string{saved, string([]rune(saved))} {
		if outcome(t, "a.t", content) != want || !strings.Contains(content, "\x00") {
			t.Errorf("%q is another run", content)
		}
	}
}

// parrot prints the same for every command.
type parrot string

func (p parrot) Execute(command string) (engine.Exchange, error) {
	return engine.Exchange{Command: command, Output: string(p)}, nil
}

func FuzzFilesReadBack(f *testing.F) {
	for _, vary := range variations {
		f.Add(vary("$ cat <<E\n> a\n> E\nb\n$ true\n"), "me@a:~$ x\n% y\n", false)
		f.Add(vary("# T\n\n```console\n$ echo a\nb\n```\n"), "```\n[1]\n\xff", true)
	}
	f.Fuzz(func(t *testing.T, content, output string, markdown bool) {
		name := map[bool]string{true: "a.md", false: "a.t"}[markdown]
		_, _ = scenario.ParsePage(name, []byte(content))
		parsed, err := scenario.Parse(name, []byte(content))
		if err != nil {
			return
		}
		result, _ := parsed.Play(parrot(output))
		if result.Diff() == "" && !bytes.Equal(result.Updated(), []byte(content)) {
			t.Fatalf("a file that passes became %q", result.Updated())
		}
		result.Updated()
		saved := scenario.Format([]engine.Exchange{{Command: "true", Output: output}})
		parsed, err = scenario.Parse("a.t", []byte(saved))
		if err != nil {
			t.Fatal(err)
		}
		result, _ = parsed.Play(parrot(output))
		if result.Diff() != "" {
			t.Fatalf("%q does not read back:\n%s", saved, result.Diff())
		}
	})
}
