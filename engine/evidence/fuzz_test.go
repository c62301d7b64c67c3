package evidence

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

// requireSound checks what the report's doc comments promise of any input.
func requireSound(t *testing.T, report *Report) {
	t.Helper()
	texts, indexes := []string{summaryOf(report)}, []int{}
	members := map[string]bool{"": true}
	for _, c := range report.Clusters {
		for _, m := range c.Members {
			if members[m.Name] {
				t.Fatalf("the name %q is empty or taken", m.Name)
			}
			members[m.Name] = true
		}
		for _, l := range c.Leaders {
			indexes = append(indexes, l.Event, l.EndEvent)
		}
		for _, s := range c.Silences {
			indexes = append(indexes, s.Event, max(s.Witness, 0))
		}
	}
	for _, sentence := range report.Summary {
		indexes = append(indexes, sentence.Events...)
	}
	if slices.ContainsFunc(indexes, func(i int) bool { return i < 0 || i >= len(report.Events) }) {
		t.Fatalf("an index is out of %d events: %v", len(report.Events), indexes)
	}
	for i, e := range report.Events {
		texts = append(texts, e.Text, e.Says)
		if !members[e.Member] || !members[e.Peer] || len(e.Text) > MaxText ||
			i > 0 && e.Time < report.Events[i-1].Time {
			t.Fatalf("%+v", e)
		}
	}
	texts[0] = strings.ReplaceAll(texts[0], "\n", "")
	if text := strings.Join(texts, ""); !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
		t.Fatalf("%q is not plain text", text)
	}
	if _, err := json.Marshal([]any{report, report.Trace()}); err != nil {
		t.Fatal(err)
	}
}

// FuzzLine starts from one line of each kind of event in the recordings, under each wrapper.
func FuzzLine(f *testing.F) {
	for _, folder := range slices.Concat(incidents, operations) {
		files := load(f, folder)
		seen := map[Kind]bool{}
		for _, e := range read(files...).Events {
			if !seen[e.Kind] {
				seen[e.Kind] = true
				line := linesIn(files[e.Input])[e.Line-1]
				f.Add(line.text)
				f.Add(wrappings[(len(seen)+len(folder))%len(wrappings)].wrap(line) + "\n")
			}
		}
	}
	f.Fuzz(func(t *testing.T, line string) {
		requireSound(t, read(file{"alone", line}))
		requireSound(t, read(file{"etcd", etcdOpening + line}, file{"consul", consulOpening + line}))
	})
}

// FuzzArrangement makes logs of the recordings' lines that tell events, in any order, so that the analysis meets
// histories that cannot be.
func FuzzArrangement(f *testing.F) {
	var lines []string
	for _, folder := range slices.Concat(incidents, operations) {
		files := load(f, folder)
		for _, e := range read(files...).Events {
			if e.Kind != SnapshotSaved {
				lines = append(lines, strings.Split(files[e.Input].content, "\n")[e.Line-1]+"\n")
			}
		}
	}
	f.Add([]byte{0, 0, 90, 0, 40, 30, 1, 7, 200})
	f.Add([]byte{5, 100, 50, 8, 20, 60, 2, 250, 99, 0, 30, 9})
	f.Fuzz(func(t *testing.T, plan []byte) {
		files := []file{{name: "a"}, {name: "b"}, {name: "c"}}
		for step := range slices.Chunk(plan[:min(len(plan), 60)/3*3], 3) {
			start := (int(step[0])/3<<8 | int(step[1])) % len(lines)
			files[step[0]%3].content += strings.Join(lines[start:min(start+int(step[2]), len(lines))], "")
		}
		requireSound(t, read(files...))
	})
}

// FuzzObject holds the quick reader of JSON to encoding/json, on the objects that both accept.
func FuzzObject(f *testing.F) {
	f.Add(`{"a":"b\"\u00e9", "n": 1.5, "list":["]", {"x":"}"}], "none":{}}`)
	f.Fuzz(func(t *testing.T, text string) {
		all, ok := fields(nil).appendObject(text)
		var want map[string]any
		if json.Unmarshal([]byte(text), &want) != nil || !utf8.ValidString(text) || strings.ContainsAny(text, "\r\n") {
			return
		}
		if !ok && strings.HasPrefix(text, "{") && len(all) < maxFields {
			t.Fatalf("%s is refused", text)
		}
		slices.Reverse(all) // Of two members with one key, encoding/json takes the last.
		for key, value := range want {
			if f, found := all.find(key); ok && found && f.quoted && f.text() != value &&
				!strings.Contains(text, `\u`) {
				t.Fatalf("%q is %q, want %q", key, f.text(), value)
			}
		}
	})
}

// FuzzValue checks that no value, whatever its bytes, changes what is shown of a request.
func FuzzValue(f *testing.F) {
	f.Add(`" key:"x`)
	f.Add(`\" with result "" took too long (1s) to execute`)
	shown := func(value string) (texts string) {
		request := `txn:<success:<request_put:<key:"k" value:` + strconv.Quote(value) + ` > > >`
		lines := textLine("request "+strconv.Quote(request)+` with result "" took too long (1s) to execute`) +
			zapLine(10e9, "failed to apply request", `"request":`+quote(request))
		for _, e := range read(file{"a", lines}).Events {
			texts += e.Text + e.Says + "\n"
		}
		return texts
	}
	f.Fuzz(func(t *testing.T, value string) {
		if got, want := shown(value), shown("v"); got != want && len(value) < MaxLine/16 {
			t.Fatalf("got\n%s\nwant\n%s", got, want)
		}
	})
}
