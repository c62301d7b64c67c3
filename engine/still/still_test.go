package still_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"raftarium/engine/recording"
	"raftarium/engine/scenario"
	"raftarium/engine/still"
	"raftarium/scenarios"
)

var views = []string{"logs", "topology", "messages"}

func record(t *testing.T, name, content string) *recording.Recording {
	t.Helper()
	for _, entry := range scenarios.Catalogue() {
		if entry.Name == name {
			name, content = entry.Path, string(entry.Content)
		}
	}
	r, err := recording.Record(name, []byte(content))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// read draws a still, checks that it stands alone, and returns its text, a line for each element.
func read(t *testing.T, r *recording.Recording, options still.Options) string {
	t.Helper()
	svg, err := still.Draw(r, options)
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	for decoder := xml.NewDecoder(bytes.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return text.String()
		} else if err != nil {
			t.Fatalf("%s: %v", options.View, err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if !slices.Contains([]string{"svg", "title", "desc", "style", "g", "rect", "circle", "polyline", "text"}, token.Name.Local) {
				t.Fatalf("it has a <%s>", token.Name.Local)
			}
			for _, a := range token.Attr {
				if strings.Contains(a.Value, "NaN") || strings.Contains(a.Value, "Inf") || strings.HasPrefix(a.Value, "-") {
					t.Fatalf("%s: <%s> has %s=%q", options.View, token.Name.Local, a.Name.Local, a.Value)
				}
			}
		case xml.CharData:
			if line := strings.TrimSpace(string(token)); line != "" {
				text.WriteString(line + "\n")
			}
		}
	}
}

func TestEveryStepOfTheCatalogue(t *testing.T) {
	for _, entry := range scenarios.Catalogue() {
		t.Run(entry.Name, func(t *testing.T) {
			t.Parallel()
			r := record(t, entry.Name, "")
			for _, view := range views {
				for step := range r.Story.Steps {
					text := read(t, r, still.Options{View: view, Step: &step})
					if step > 0 && !strings.Contains(text, fmt.Sprintf("Step %d of %d", step, len(r.Story.Steps)-1)) {
						t.Errorf("%s at step %d has no heading", view, step)
					}
				}
				first, _ := still.Draw(r, still.Options{View: view})
				if again, _ := still.Draw(r, still.Options{View: view}); !bytes.Equal(first, again) {
					t.Errorf("%s differs from one drawing to the next", view)
				}
				if end := fmt.Sprintf(">%d.%03d s<", r.End/1e6, r.End/1e3%1e3); !bytes.Contains(first, []byte(end)) {
					t.Errorf("the last step of %s does not end at %s", view, end)
				}
			}
		})
	}
}

func TestWhatAStillSays(t *testing.T) {
	const (
		three  = "sim cluster etcd\nsim elect m1\nsleep 0.1\n"
		agents = "sim cluster consul --clients 2\nsim elect s1; sleep 3\n"
		lonely = "consul agent -data-dir /tmp/c -node web -bind 127.0.0.9 >/dev/null & sleep 1\n"
		holds  = three + "sim hold m1 m2 --type append\netcdctl put a 1\nsim release m1 m2; sleep 0.05\n"
	)
	for _, test := range []struct {
		name, content, view string
		step                int
		want, never         string // patterns
	}{
		{"etcd-18667", "", "logs", 2, `m1, entry 29, term 2: compact, applied`, `, differs|broken`},
		{"etcd-18667", "", "logs", 3, `(?s)agreement check is broken: after entry 30.*m1, entry 30, term 2: txn, differs`, `m[23], entry.*, differs`},
		{"etcd-18667", "", "topology", 3, `m1, term 2: follower, ✕ differs`, `m[23], term 2: [^.]*differs`},
		{"etcd-18667.fixed", "", "logs", 3, `m1, entry 30, term 2: txn, applied`, `, differs|broken`},
		{"etcd-13766", "", "logs", 4, `(?s)m3, entry \d+, term \d+: put k, skipped.*m3 skipped entry`, `m[12], entry.*, skipped`},
		{"etcd-13766.fixed", "", "logs", 4, `m3, entry \d+, term \d+: put k, applied`, `skipped|, differs`},
		{"consul-leave", "", "topology", 6, `s3, term \d+: [^.]*differs`, `s[12], term \d+: [^.]*differs`},
		{"a.sh", three + "sim bug on etcd-18667 m2\n", "topology", 3, `(?s)etcd 3.7.4, bug on.*Bug etcd-18667, which is off by default, is switched on for m2\.`, `bug off`},
		{"etcd-18055", "", "logs", 0, `(?s)etcd 3.7.4.*Bug etcd-18055`, `did not have`},
		{"a.sh", "sim cluster etcd --version 3.6\nsim bug off etcd-18667\n", "logs", 0, `(?s), bug off.*etcd-18667, which the release had, is switched off for m1, m2 and m3`, `bug on`},
		{"a.sh", "sim cluster etcd --version 3.6\n", "topology", 0, `etcd 3.6`, `[Bb]ug`},
		{"a.sh", "sim cluster consul --version 1.9.16\n", "topology", 0, `Consul 1.9.16 \(modelled as 1.7.3\)`, `\(model\)`},
		{"overwritten-entry", "", "logs", 4, `(?s)m1, entry 14, term 3: put x, stored.*m5, entry 14, term 4: no-op, stored`, `m4, entry 14`},
		{"overwritten-entry", "", "messages", 2, `(?s)m2 → m5: no\n.*m5 → m4: entry 14, lost`, `put x`},
		{"snapshots", "", "logs", 3, `\nsnapshot\n`, `m1, entry 21`},
		{"partitioned-leader", "", "topology", 2, `m1, m2 ↔ m3, m4, m5: cut`, `m3 and m4 are cut`},
		{"consul-8351", "", "topology", 3, `consul-replicate copies \S+ apps to \S+ apps: running`, `etcd`},
		{"log-replication", "", "messages", 1, `m1 → m2: entry 10, on its way`, `has 10`},
		{"split-vote", "", "messages", 2, `m2 → m5: vote\?\n`, `, on its way`},
		{"a.sh", three + "sim isolate m3; sleep 0.5\n", "messages", 3, `15 heartbeat messages \(5 lost\)`, ` → `},
		// Both steps end in the same instant.
		{"a.sh", three + "sim crash m1\n", "topology", 2, `m1, term 3: ★ leader`, `crashed`},
		{"a.sh", three + "sim crash m1\n", "topology", 3, `m1, term 3: ✕ crashed`, `★`},
		{"a.sh", three + "sleep 10\n", "messages", 3, `Left out in this step: 400 heartbeat messages`, ` → `},
		{"a.sh", holds, "messages", 4, `m1 → m2: entry \d+, held\n`, `m2 → m1: has`},
		{"a.sh", holds, "messages", 5, `m1 → m2: entry \d+, held for a time`, `put a`},
		{"a.sh", three + "for i in {1..900}; do etcdctl put a $i; done\n", "messages", 3, `\d{4} earlier messages(?s:.*)put a 900`, `put a 1\n`},
		{"a.sh", "sim cluster etcd --members 27\nsim isolate m9\n", "topology", 1, `26 of 27 voters in touch, quorum is 14`, `✕ 26`},
		{"a.sh", "sim cluster etcd --members 1\n", "topology", 0, `1 of 1 voters up`, `Step`},
		{"a.sh", "sim cluster etcd --members a@x,b@x,c@y\nsim partition x y\n", "topology", 1, `site x ↔ c: cut`, `a and b are cut`},
		{"a.sh", agents + "sim crash c2\n", "topology", 2, `(?s)c1, client agent: running.*c2, client agent: crashed`, `c\d, term`},
		{"a.sh", agents + "sim isolate c1; sim isolate s3\n", "topology", 2, `c1, client agent: cut off`, `c2, client agent: [^r]`},
		{"a.sh", agents + "consul leave -http-addr c1; sleep 1\n", "topology", 2, `c1, client agent: left`, `c2, client agent: [^r]`},
		{"a.sh", agents + "consul kv put -http-addr c2 a 1\n", "messages", 2, `(?s)\nc2\n.*consul → c2: put a 1.*c2 → s\d: put a`, `\nc1\n`},
		{"a.sh", "sim cluster consul --clients 100\nsleep 9; sim pause c99\n", "topology", 1, `(?s)\n89 more\nall running\n.*\nc99\npaused\n`, `\nc98\n`},
		{"a.sh", agents + "sim start --client --cluster dc1 c{3..40}; sleep 9\n", "messages", 2, `\d+ earlier messages`, `(\nc\d+){7}\n`},
		{"a.sh", lonely, "topology", 1, `(?s)dc1 · Consul \(model\): ✕ no server.*web, client agent: not joined`, `no cluster`},
		{"a.sh", lonely, "messages", 1, `\nweb\n`, `no cluster`},
		{"a.sh", lonely, "logs", 1, `a client agent has no log`, `applied`},
		{"a.sh", "echo\n", "logs", 1, `no cluster yet`, `applied`},
	} {
		text := read(t, record(t, test.name, test.content), still.Options{View: test.view, Step: &test.step})
		if !regexp.MustCompile(test.want).MatchString(text) || regexp.MustCompile(test.never).MatchString(text) {
			t.Errorf("%s, %s at %d: want %q and never %q in\n%.1500s", test.name, test.view, test.step, test.want, test.never, text)
		}
	}
}

func TestAnEntryThatDiffersStaysInViewAsTheLogGrows(t *testing.T) {
	story := record(t, "etcd-18667", "").Story.Source + "\n```console\n$ for i in {1..40}; do etcdctl put z 1; done\n```\n"
	text := read(t, record(t, "a.md", story), still.Options{View: "logs"})
	if !strings.Contains(text, "m1, entry 30, term 2: txn, differs") || !strings.Contains(text, "m1, entry 73") {
		t.Error(text)
	}
}

func TestATimeShowsNothingOfWhatFollows(t *testing.T) {
	r := record(t, "etcd-18667", "")
	for time, broken := range map[int64]bool{0: false, r.End / 2: false, r.End: true, 9 * r.End: true} {
		for _, view := range views {
			if text := read(t, r, still.Options{View: view, Time: &time}); strings.Contains(text, "is broken") != broken {
				t.Errorf("%s at %d: %s", view, time, text)
			}
		}
	}
}

func TestAStillOfRealDataSaysSo(t *testing.T) {
	r := record(t, "clone.t", "# "+scenario.RealMark+"\n$ etcdctl put a 1\nOK\n")
	if text := read(t, r, still.Options{View: "logs"}); !strings.Contains(text, scenario.RealMark) {
		t.Errorf("it says\n%s", text)
	}
}

func TestTextStaysText(t *testing.T) {
	const odd = "]]></text><script>&amp;\x01\x1b\xff\uffff\u202e"
	r := record(t, "a.md", "# A "+odd+"\n## B "+odd+"\n```sh\netcdctl put '<b>&\x02' $'\\xff\\e'\n```\n")
	for _, view := range views {
		if text := read(t, r, still.Options{View: view}); !strings.Contains(text, "A ]]></text><script>&amp;\ufffd") || view != "topology" && !strings.Contains(text, "<b>&") {
			t.Errorf("%s: %s", view, text)
		}
	}
}

func TestBadInputIsNamed(t *testing.T) {
	r := record(t, "a.sh", "sim seed 2\necho\necho\n")
	for want, options := range map[string]still.Options{
		`no view is named "x"`:                               {View: "x"},
		"no step 3; its steps are 0 (the introduction) to 2": {View: "logs", Step: new(3)},
		"no step -1":     {View: "logs", Step: new(-1)},
		"before the run": {View: "logs", Time: new(int64(-1))},
	} {
		if _, err := still.Draw(r, options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	r.Chunks[0] = []byte("{")
	if _, err := still.Draw(r, still.Options{View: "logs"}); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("got %v", err)
	}
}

func TestTheColoursAreThePages(t *testing.T) {
	css, err := os.ReadFile("../../ui/src/views/shared/base.css")
	svg, _ := still.Draw(record(t, "a.sh", "echo\n"), still.Options{View: "logs"})
	colours := regexp.MustCompile(`\.f-([\w-]+)\{fill:(#\w+)`).FindAllSubmatch(svg, -1)
	if err != nil || len(colours) == 0 {
		t.Fatal(err, string(svg))
	}
	for _, colour := range colours {
		if want := fmt.Appendf(nil, "--%s: %s;", colour[1], colour[2]); !bytes.Contains(css, want) {
			t.Errorf("base.css has no %s", want)
		}
	}
}
