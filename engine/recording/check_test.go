package recording

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"raftarium/engine"
	"raftarium/scenarios"
)

// stored records a file, and reads the recording back from JSON.
func stored(t *testing.T, file, source string) *Recording {
	t.Helper()
	recorded, err := Record(file, []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	read, err := Read(recorded.JSON())
	if err != nil {
		t.Fatal(err)
	}
	return read
}

// checkBothWays holds a stored trace's verdict against that of the same story, run with no trace at all.
func checkBothWays(t *testing.T, r *Recording) Verdict {
	t.Helper()
	run := engine.New(engine.Options{})
	defer run.Close()
	for _, step := range r.Story.Steps {
		for _, command := range step.Commands {
			if _, err := run.Execute(command); err != nil {
				t.Fatal(err)
			}
		}
	}
	var live Verdict
	live.Text, live.OK = run.Check()
	live.Findings = run.Findings()
	got, err := r.Check()
	if err != nil || !reflect.DeepEqual(got, live) {
		t.Errorf("the stored trace gives %+v, %v\nthe run gives %+v", got, err, live)
	}
	if r.Digest != run.Digest() {
		t.Error("recording the run changed its digest")
	}
	return got
}

func TestAStoredIncidentHasTheFindingsOfItsRun(t *testing.T) {
	for _, entry := range scenarios.Catalogue() {
		if !strings.HasPrefix(entry.Path, "incidents/") {
			continue
		}
		t.Run(entry.Name, func(t *testing.T) {
			t.Parallel()
			verdict := checkBothWays(t, stored(t, entry.Path, string(entry.Content)))
			if verdict.OK && bytes.Contains(entry.Content, []byte("\nbroken: ")) {
				t.Errorf("its verdict is %s", verdict.Text)
			}
		})
	}
}

const (
	// loseTheLastWrite puts A and then B under K, in a cluster of one that crashes and loses the second.
	loseTheLastWrite = "sim cluster etcd --members 1 --version 3.5.4; etcdctl put \"$K\" \"$A\"; sleep 1; " +
		"sim disk m1 --latency 50ms; etcdctl put \"$K\" \"$B\"; sim crash m1; sim start m1; sleep 3; "
	// The values are alike in length and in all that the trace shows of them.
	longValues = `A=abc; for i in {1..10}; do A="$A $A"; done; B="${A}2"; A="${A}1"; `
)

func TestAStoredTraceKeepsWhatTellsKeysAndValuesApart(t *testing.T) {
	for name, test := range map[string]struct{ script, want string }{
		"long values": {longValues + "K=k; " + loseTheLastWrite + `etcdctl get "$K"`, "saw k = abc abc "},
		"bytes that are not text": {
			`K=$'\xff'; A=$'\xfd'; B=$'\xfe'; ` + loseTheLastWrite + `etcdctl get "$K"`, `saw "\xff" = "\xfd" after`,
		},
		"a range of such keys": {
			`etcdctl put $'\xfe' 1; etcdctl put $'\xff' 1; etcdctl watch $'\xfe' $'\xff' & sleep 1; ` +
				`etcdctl put $'\xff' 2; etcdctl del $'\xfe' $'\xff'; etcdctl get $'\xfe'; etcdctl get $'\xff'; sleep 1`, "ok\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			if verdict := checkBothWays(
				t,
				stored(t, "a.sh", test.script+"\n"),
			); !strings.Contains(
				verdict.Text,
				test.want,
			) {
				t.Errorf("its verdict is %s", verdict.Text)
			}
		})
	}
}

func TestATimerOfTheChecksFiresAmongFoldedHeartbeats(t *testing.T) {
	r := stored(t, "a.sh", "sim cluster consul --version 0.5.0 --bootstrap-expect 3; consul kv put a 1; "+
		"for s in s1 s2 s3; do sim signal INT $s; done; sim start s1 s2 s3; sleep 100\n")
	if !bytes.Contains(r.JSON(), []byte(`"repeat":`)) {
		t.Error("nothing is folded")
	}
	if verdict := checkBothWays(t, r); !strings.HasPrefix(verdict.Text, "broken: availability") {
		t.Errorf("its verdict is %s", verdict.Text)
	}
}

func TestTheChecksReadTheTraceAndNotItsFindings(t *testing.T) {
	text := stored(t, "a.sh", "etcdctl put a 1; sleep 1\n").JSON()
	lastOfM3 := regexp.MustCompile(`(?s)^(.*"type":"applied","member":"m3".*?"fingerprint":")\d+`)
	r, err := Read(lastOfM3.ReplaceAll(text, []byte("${1}7")))
	if err != nil {
		t.Fatal(err)
	}
	if verdict, err := r.Check(); err != nil || !strings.HasPrefix(verdict.Text, "broken: agreement") {
		t.Errorf("got %+v, %v", verdict, err)
	}
}

func TestACompressedRecordingCanBeChecked(t *testing.T) {
	long, err := recordWithin("a.sh", []byte("sim load --rate 100 --duration 2s --wait\n"), 512<<10)
	if err != nil || long.Format != compressedFormat {
		t.Fatal("it is not compressed: ", err)
	}
	r, err := Read(long.JSON())
	if err != nil {
		t.Fatal(err)
	}
	checkBothWays(t, r)
}

func TestARecordingOfTheFirstReleaseCannotBeChecked(t *testing.T) {
	zipped, err := os.ReadFile("../../ui/src/testing/format-1.json.gz")
	if err != nil {
		t.Fatal(err)
	}
	reader, err := gzip.NewReader(bytes.NewReader(zipped))
	if err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(reader)
	if err != nil {
		t.Fatal(err)
	}
	r, err := Read(text)
	if err != nil {
		t.Fatal(err)
	}
	if verdict, err := r.Check(); !errors.Is(err, ErrUncheckable) || verdict.OK {
		t.Errorf("got %+v, %v", verdict, err)
	}
}

func TestADamagedTraceIsRefusedWithItsCause(t *testing.T) {
	whole := stored(t, "a.md", "```console\n$ etcdctl put a 1\nOK\n```\n## Next\n```console\n$ sleep 1\n```\n")
	withEvent := func(event string) []Chunk {
		return append(whole.Chunks[:2:2], Chunk(`{"format":1,"edition":2,"events":[`+event+`]}`))
	}
	const applied = `{"t":9000000,"type":"applied","term":2,`
	for want, chunks := range map[string][]Chunk{
		"it has no trace":                 nil,
		"does not begin where the run":    whole.Chunks[1:],
		"cut short, after 1 of its 2":     whole.Chunks[:1],
		"its trace is damaged: json":      withEvent(`{"t":"soon"}`),
		"its time is out of order":        withEvent(`{"t":1,"type":"exit"}`),
		"applied event of time 9000000":   withEvent(applied + `"member":"nobody","index":1}`),
		"there is no entry 1000000000000": withEvent(applied + `"member":"m1","index":1000000000000}`),
		"only heartbeats and timers":      withEvent(applied + `"member":"m1","index":1,"repeat":[2,1]}`),
		"its end is damaged":              withEvent(`{"t":9000000,"type":"exit"}`),
		"is in format 7":                  {Chunk(`{"format":7}`)},
	} {
		r := *whole
		r.Chunks = chunks
		if verdict, err := r.Check(); err == nil || !strings.Contains(err.Error(), want) || verdict.OK {
			t.Errorf("got %+v, %v; want %q", verdict, err, want)
		}
	}
	for text, want := range map[string]string{"[": "not a Raftarium", "{}": "not a Raftarium", `{"format":3}`: "upgrade"} {
		if _, err := Read([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", text, err)
		}
	}
}
