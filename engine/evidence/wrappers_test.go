package evidence

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

// logLine is a line with no ending, and when it was written, as its own time or that of the line before says.
type logLine struct {
	text, member string
	time         time.Time
}

func linesIn(f file) (lines []logLine) {
	var last int64
	for text := range strings.Lines(f.content) {
		var rec record
		text = strings.TrimSuffix(text, "\n")
		if rec.parse(text) && rec.time.known() {
			last = max(last, rec.time.micros)
		}
		host := strings.ReplaceAll(strings.TrimSuffix(f.name, ".log"), " ", "")
		lines = append(lines, logLine{text, host, time.UnixMicro(last).UTC()})
	}
	for i := len(lines) - 2; i >= 0; i-- {
		if lines[i].time.Unix() == 0 {
			lines[i].time = lines[i+1].time
		}
	}
	return lines
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

func journalLine(layout string) func(logLine) string {
	return func(l logLine) string {
		return l.time.Format(layout) + " host-" + l.member + " " + programOf(l) + "[812]: " + l.text
	}
}

func programOf(l logLine) string {
	if slices.Contains([]string{"s1", "s2", "s3", "ash", "birch", "cedar"}, l.member) ||
		strings.HasPrefix(l.member, "consul-") || strings.HasPrefix(l.member, "vm") {
		return consul
	}
	return etcd
}

// wrappings write a line as a collector would. One that is tagged says whose each line is.
var wrappings = []struct {
	name   string
	tagged bool
	wrap   func(logLine) string
}{
	{"journalctl", true, journalLine(time.Stamp)},
	{"journalctl short-precise", true, journalLine(time.StampMicro)},
	{"journalctl short-iso", true, journalLine("2006-01-02T15:04:05-0700")},
	{"journalctl short-iso-precise", true, journalLine("2006-01-02T15:04:05.000000-07:00")},
	{"journalctl short-full", true, journalLine("Mon 2006-01-02 15:04:05 MST")},
	{"journalctl short-unix", true, func(l logLine) string {
		return fmt.Sprintf("%d.%06d %s %s[9]: %s", l.time.Unix(), l.time.Nanosecond()/1000, l.member, programOf(l),
			l.text)
	}},
	{"journalctl short-monotonic", true, func(l logLine) string {
		return fmt.Sprintf("[  123.456789] %s %s[9]: %s", l.member, programOf(l), l.text)
	}},
	{"journalctl --no-hostname", false, func(l logLine) string {
		return l.time.Format(time.Stamp) + " " + programOf(l) + "[9]: " + l.text
	}},
	{"journalctl json", true, func(l logLine) string {
		return fmt.Sprintf(`{"__CURSOR":"s=1","MESSAGE":%s,"_HOSTNAME":%q,"_PID":"9","SYSLOG_IDENTIFIER":%q,"__REALTIME_TIMESTAMP":"%d"}`,
			quote(l.text), l.member, programOf(l), l.time.UnixMicro())
	}},
	{"journalctl json-pretty", true, func(l logLine) string {
		return fmt.Sprintf("{\n\t\"MESSAGE\" : %s,\n\t\"__REALTIME_TIMESTAMP\" : \"%d\",\n\t\"_HOSTNAME\" : %q\n}",
			quote(l.text), l.time.UnixMicro(), l.member)
	}},
	{"journalctl verbose", true, func(l logLine) string {
		return fmt.Sprintf("%s [s=1;i=2]\n    PRIORITY=6\n    MESSAGE=%s\n    _HOSTNAME=%s",
			l.time.Format("Mon 2006-01-02 15:04:05.000000 MST"), l.text, l.member)
	}},
	{"journalctl export", true, func(l logLine) string {
		return fmt.Sprintf("__CURSOR=s=1\n__REALTIME_TIMESTAMP=%d\n_HOSTNAME=%s\nMESSAGE=%s\n", l.time.UnixMicro(),
			l.member, l.text)
	}},
	{"rsyslog", true, func(l logLine) string {
		return "<30>" + strings.ReplaceAll(journalLine(time.Stamp)(l), "\t", "#011")
	}},
	{"RFC 5424", true, func(l logLine) string {
		return fmt.Sprintf("<30>1 %s %s %s 9 - - %s", l.time.Format(time.RFC3339Nano), l.member, programOf(l), l.text)
	}},
	{"docker logs -t", false, func(l logLine) string {
		return l.time.Format("2006-01-02T15:04:05.000000000Z ") + l.text
	}},
	{"kubectl logs --prefix", true, func(l logLine) string { return "[pod/" + l.member + "/main] " + l.text }},
	{"kubectl logs --prefix --timestamps", true, func(l logLine) string {
		return "[pod/" + l.member + "/main] " + l.time.Format(time.RFC3339Nano) + " " + l.text
	}},
	{"CRI", false, func(l logLine) string { return l.time.Format(time.RFC3339Nano) + " stderr F " + l.text }},
	{"CRI in pieces", false, func(l logLine) string {
		at, half := l.time.Format(time.RFC3339Nano), len(l.text)/2
		return at + " stderr P " + l.text[:half] + "\n" + at + " stdout F \n" + at + " stderr F " + l.text[half:]
	}},
	{"docker JSON in pieces", false, func(l logLine) string {
		const entry = `{"log":%s,"stream":"stderr","time":%q}`
		at, half := l.time.Format(time.RFC3339Nano), strings.LastIndex(l.text[:len(l.text)/2], " ")+1
		return fmt.Sprintf(entry+"\n"+entry, quote(l.text[:half]), at, quote(l.text[half:]+"\n"), at)
	}},
	{"compose in colour", true, func(l logLine) string { return "\x1b[36m" + l.member + "-1  |\x1b[0m " + l.text }},
	{"compose -t", true, func(l logLine) string {
		return l.member + "_1  | " + l.time.Format(time.RFC3339Nano) + " " + l.text
	}},
	{"goreman", true, func(l logLine) string { return l.time.Format("15:04:05 ") + l.member + " | " + l.text }},
	{"indented journalctl", true, func(l logLine) string { return "    " + journalLine(time.Stamp)(l) + " \t" }},
	{"CRLF", false, func(l logLine) string { return l.text + "\r" }},
}

func join(lines []logLine, wrap func(logLine) string) string {
	var text strings.Builder
	for _, l := range lines {
		text.WriteString(wrap(l) + "\n")
	}
	return text.String()
}

func bare(l logLine) string { return l.text }

func interleave(files []file) (lines []logLine) {
	for _, f := range files {
		lines = append(lines, linesIn(f)...)
	}
	slices.SortStableFunc(lines, func(a, b logLine) int { return a.time.Compare(b.time) })
	return lines
}

// story is all that a report tells, without where its lines were.
func story(report *Report) (lines []string) {
	for _, c := range report.Clusters {
		lines = append(lines, outline(c))
	}
	for _, e := range report.Events {
		lines = append(lines, e.Says)
	}
	slices.Sort(lines)
	for _, sentence := range report.Summary[min(1, len(report.Summary)):] { // The first tells the zone.
		lines = append(lines, sentence.Text)
	}
	return lines
}

func requireSameStory(t *testing.T, got, want *Report) {
	t.Helper()
	a, b := story(got), story(want)
	if slices.Equal(a, b) {
		return
	}
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	t.Errorf("the stories part at\n got %q\nwant %q", a[:min(2, len(a))], b[:min(2, len(b))])
}

func eachRecording(t *testing.T, test func(t *testing.T, files []file, want *Report)) {
	for _, folder := range slices.Concat(incidents, operations) {
		files := load(t, folder)
		t.Run(folder, func(t *testing.T) { test(t, files, read(files...)) })
	}
}

func TestWrappersChangeNothing(t *testing.T) {
	eachRecording(t, func(t *testing.T, files []file, want *Report) {
		for _, w := range wrappings {
			t.Run(w.name, func(t *testing.T) {
				var wrapped []file
				for i, f := range files {
					wrapped = append(wrapped, file{fmt.Sprint("input ", i), join(linesIn(f), w.wrap)})
				}
				requireSameStory(t, read(wrapped...), want)
				if w.tagged {
					requireSameStory(t, read(file{"all", join(interleave(files), w.wrap)}), want)
				}
			})
		}
	})
}

func gzipped(content string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write([]byte(content))
	_ = writer.Close()
	return packed.String()
}

func utf16(order unicode.Endianness) func(string) string {
	return func(content string) string {
		encoded, _ := unicode.UTF16(order,
			unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(content, "\n", "\r\n"))
		return encoded
	}
}

var encodings = map[string]func(string) string{
	"gzip":              gzipped,
	"gzip in two parts": func(c string) string { return gzipped(c[:len(c)/2]) + gzipped(c[len(c)/2:]) },
	"BOM":               func(c string) string { return "\ufeff" + c },
	"UTF-16 LE":         utf16(unicode.LittleEndian),
	"UTF-16 BE gzipped": func(c string) string { return gzipped(utf16(unicode.BigEndian)(c)) },
	"after zeros":       func(c string) string { return strings.Repeat("\x00", 3*MaxLine) + c },
	"CR":                func(c string) string { return strings.ReplaceAll(c, "\n", "\r") },
	"CR, and a last LF": func(c string) string { return strings.ReplaceAll(c, "\n", "\r") + "\n" },
	"zeros at the ends": func(c string) string { return strings.ReplaceAll(c, "\n", "\x00\n\x00") },
	"no-break spaces":   func(c string) string { return strings.ReplaceAll(c, " ", "\u00a0") },
	"zero-width spaces": func(c string) string { return strings.ReplaceAll(c, "-", "-\u200b") },
	"no last ending":    func(c string) string { return strings.TrimSuffix(c, "\n") },
}

func TestEncodingsChangeNothing(t *testing.T) {
	eachRecording(t, func(t *testing.T, files []file, want *Report) {
		for name, encode := range encodings {
			t.Run(name, func(t *testing.T) {
				var encoded []file
				for _, f := range files {
					encoded = append(encoded, file{f.name, encode(f.content)})
				}
				got := read(encoded...)
				if requireSameStory(t, got, want); !reflect.DeepEqual(got.Events, want.Events) {
					t.Error("the events' lines differ")
				}
			})
		}
	})
}

// An event may be lost to damage, but never in silence.
func TestADamagedLineIsCounted(t *testing.T) {
	const failure = `failed to apply request "put:<>" with response "" took (1s) to execute, err is no`
	whole := textLine(failure)
	for name, test := range map[string]struct {
		line   string
		events int
	}{
		"a zero":               {textLine(strings.Replace(failure, "apply", "ap\x00ply", 1)), 0},
		"a zero in its date":   {"20\x00" + whole[2:], 0},
		"curly quotes":         {textLine(strings.Replace(failure, `"put:<>"`, "“put:<>”", 1)), 0},
		"a crash":              {whole[:40] + "\x00\x00" + whole, 1},
		"a crash, and a block": {whole[:40] + strings.Repeat("\x00", 3*MaxLine) + whole, 1},
	} {
		report := read(file{"log", test.line + textLine("starting member "+idA+" in cluster 1")})
		if got := report.Inputs[0].NotUnderstood; !slices.Equal(got, []int{1}) || len(report.Events) != test.events+1 {
			t.Errorf("with %s, lines %v are not understood, and there are %d events", name, got, len(report.Events))
		}
	}
}

func TestPiecesMayBeCutAnywhere(t *testing.T) {
	files := load(t, incidents[0])
	files[1].content, files[2].content = gzipped(files[1].content), utf16(unicode.LittleEndian)(files[2].content)
	files = append(files, file{"binary", strings.Repeat("\x01\x02", 5000)}, file{"empty", ""})
	for _, size := range []int{1, 7, 4096, 1 << 20} {
		reader := NewReader(Options{})
		for _, f := range files {
			input := reader.Open(f.name)
			for piece := range slices.Chunk([]byte(f.content), size) {
				if n, err := input.Write(piece); n != len(piece) || err != nil {
					t.Fatalf("Write returned %d, %v", n, err)
				}
			}
			if err := input.Close(); err != nil {
				t.Fatal(err)
			}
		}
		got, want := reader.Report(), read(files...)
		got.Inputs[3].Bytes = want.Inputs[3].Bytes // Reading stops early, wherever the piece ends.
		if !reflect.DeepEqual(got, want) {
			t.Errorf("pieces of %d bytes give another report", size)
		}
	}
}

// Under systemd, etcd 3.4 writes its own lines to the journal with no time, level or package.
func TestJournalSuppliesTheTimeAndYear(t *testing.T) {
	files := load(t, "etcd-18667")
	var wrapped []file
	for _, f := range files {
		wrapped = append(wrapped, file{f.name, join(linesIn(f), func(l logLine) string {
			if _, rest, found := strings.Cut(l.text, " | "); found {
				_, l.text, _ = strings.Cut(rest, ": ")
			}
			return journalLine(time.StampMicro)(l)
		})})
	}
	got, want := read(wrapped...), read(files...)
	if requireSameStory(t, got, want); got.Start != want.Start || got.NoYear {
		t.Errorf("the logs start at %v, want %v", time.UnixMicro(got.Start), time.UnixMicro(want.Start))
	}
}

func TestWrapperSuppliesTheZone(t *testing.T) {
	files := load(t, "etcd-18667")
	want := read(files...)
	for i, f := range files {
		// Each machine has a zone of its own, which only the runtime's UTC gives away.
		files[i].content = join(linesIn(shifted(f, time.Duration(i)*150*time.Minute)), func(l logLine) string {
			return l.time.Add(-time.Duration(i)*150*time.Minute).Format(time.RFC3339Nano) + " stderr F " + l.text
		})
	}
	requireSameStory(t, read(files...), want)
}
