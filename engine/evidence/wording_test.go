package evidence

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"golang.org/x/text/encoding/unicode"

	"raftarium/scenarios"
)

var update = flag.Bool("update", false, "write each recording's summary.txt again")

func TestSummaries(t *testing.T) {
	eachRecording(t, func(t *testing.T, _ []file, report *Report) {
		path := filepath.Join("testdata", filepath.Base(t.Name()), "summary.txt")
		if *update {
			if err := os.WriteFile(path, []byte(summaryOf(report)), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile(path); err != nil || summaryOf(report) != string(want) { //nolint:gosec // The path is the test's own.
			t.Errorf("got\n%s\nwant\n%s%v", summaryOf(report), want, err)
		}
		for _, sentence := range report.Summary {
			if len(sentence.Events) == 0 && sentence.Topic != "overview" && sentence.Topic != "caveat" {
				t.Errorf("%q has no proof", sentence.Text)
			}
		}
	})
}

func TestEventsLeadToTheirLines(t *testing.T) {
	eachRecording(t, func(t *testing.T, files []file, _ *Report) {
		report := readWith(Options{Values: true}, files...)
		for _, e := range report.Events {
			line := strings.Split(files[e.Input].content, "\n")[e.Line-1]
			if e.Kind != Silent && e.Kind != Resumed && e.Text != printable(skipSpaces(line), MaxText) {
				t.Fatalf("line %d of %s is %q, and not %q", e.Line, files[e.Input].name, line, e.Text)
			}
			if e.Member+".log" != files[e.Input].name {
				t.Fatalf("%q is from %s", e.Says, files[e.Input].name)
			}
		}
	})
}

func TestStoriesAreInTheCatalogue(t *testing.T) {
	sources, _ := filepath.Glob("summary*.go")
	story := regexp.MustCompile(`"((drill|etcd|consul|cloudflare|split|partitioned)-[a-z0-9-]+|election|quorum|membership|snapshots|timeouts)"`)
	found := 0
	for _, source := range sources {
		code, _ := os.ReadFile(source) //nolint:gosec // The path is the test's own.
		for _, match := range story.FindAllSubmatch(code, -1) {
			found++
			if !slices.ContainsFunc(scenarios.Catalogue(), func(e scenarios.Entry) bool {
				return e.Name == string(match[1])
			}) {
				t.Errorf("%s points to %s, which is no story", source, match[1])
			}
		}
	}
	if found == 0 {
		t.Error("no story was found")
	}
}

const (
	idA, idB = "aaaaaaaaaaaaaaa1", "bbbbbbbbbbbbbbb2"
	uuidB    = "93a75849-d8ad-df78-0b5b-a45b17ae4c6e"
)

var epoch = time.Date(2026, time.December, 29, 18, 0, 0, 0, time.UTC)

func zapLine(at time.Duration, message, more string) string {
	return fmt.Sprintf(`{"level":"info","ts":%q,"caller":"etcdserver/server.go:1","msg":%q%s}`+"\n",
		epoch.Add(at).Format("2006-01-02T15:04:05.000Z"), message, optional(",%s", more))
}

func textLine(message string) string {
	return "2026-12-29 18:00:09.000000 W | etcdserver: " + message + "\n"
}

func consulLine(message string) string { return "2026-12-29T18:00:09.000Z [WARN]  " + message + "\n" }

var (
	etcdOpening = zapLine(0, "published local member to cluster through raft",
		`"local-member-id":"`+idA+`","local-member-attributes":"{Name:a ClientURLs:[]}"`)
	consulOpening = "==> Starting Consul agent...\n         Node name: 'a'\n" +
		consulLine(`agent.server: Adding LAN server: server="b (Addr: tcp/10.0.0.2:8300) (DC: dc1)"`) +
		consulLine(`agent.server.raft: pipelining replication: peer="{Voter `+uuidB+` 10.0.0.2:8300}"`)
)

// These lines are hard to provoke, or come from releases that the recordings lack. Their wording is their source's.
func TestRareLines(t *testing.T) {
	for _, test := range []struct{ lines, want string }{
		{zapLine(1e9, "slow fdatasync", `"took":"2.51s","expected-duration":"1s"`), "a took 2.5 s to sync its log"},
		{
			`{"level":"warn","ts":1798567209.5,"caller":"wal/wal.go:8","msg":"slow fdatasync","took":1.25}` + "\n",
			"a took 1.2 s to sync its log",
		},
		{textLine("sync duration of 1.3s, expected less than 1s"), "a took 1.3 s to sync its log"},
		{
			zapLine(1e9, "alarm raised", `"alarm":"CORRUPT","from":"`+idB+`"`),
			"a logged the alarm CORRUPT, raised by bbbbbbbb",
		},
		{
			zapLine(1e9, "alarm disarmed", `"alarm":"NOSPACE","from":"`+idB+`"`),
			"a logged that the alarm NOSPACE was cleared",
		},
		{
			zapLine(1e9, "message exceeded backend quota; raising alarm", `"quota-size-bytes":9`),
			"a logged the alarm NOSPACE",
		},
		{zapLine(1e9, "saved snapshot", `"snapshot-index":10001`), "a saved a snapshot at entry 10001"},
		{
			zapLine(1e9, "forcing restart member", `"commit-index":7`),
			"a was given a new set of members by --force-new-cluster",
		},
		{
			zapLine(1e9, "prober found high clock drift", `"remote-peer-id":"`+idB+`","clock-drift":"3.2s"`),
			"a found that the clock of bbbbbbbb differs by 3.2 s",
		},
		{
			textLine("the clock difference against peer " + idB + " is too high [1m3s > 1s]"),
			"a found that the clock of bbbbbbbb differs by 63 s",
		},
		{zapLine(1e9, "request cluster ID mismatch", ""), "a logged a refused connection (cluster ID mismatch)"},
		{
			zapLine(1e9, "rejected connection on peer endpoint",
				`"error":"tls: x509: certificate has expired or is not yet valid: current time"`),
			"a logged a refused connection (certificate has expired or is not yet valid)",
		},
		{
			textLine(`rejected connection from "10.0.0.2:1" (error "remote error: tls: bad certificate", ServerName "")`), "a logged a refused connection (bad certificate)",
		},
		{
			textLine(`rejected connection from "10.0.0.2:1" (error "EOF", ServerName "")`),
			"a caught up, and began to serve",
		},
		{
			zapLine(1e9, idA+" switched to configuration voters=(12297829382473034401) learners=(13527612320720337842)",
				""), "a counts a as the voters",
		},
		{
			strings.Replace(zapLine(1e9, "tocommit(9) is out of range [lastIndex(0)]. Was the raft log corrupted, truncated, or lost?", ""), "info", "panic", 1) +
				"panic: tocommit(9) is out of range\n",
			"a crashed (Was the raft log corrupted, truncated, or lost?)",
		},
		{
			"panic: runtime error: index out of range [3]\n\ngoroutine 1 [running]:\nmain.main()\n\t/src/main.go:3 +0x1d\n", "a crashed (index out of range)",
		},
		{
			"2026-12-29 18:00:09.000000 C | etcdmain: write db: no space left on device\n",
			"a crashed (no space left on device)",
		},

		{
			consulLine("agent.server.raft: heartbeat timeout reached, starting election: last-leader-addr=10.0.0.2:8300 last-leader-id=" + uuidB), "a lost its leader, b",
		},
		{
			consulLine("agent.server.raft: election won: term=7 tally=2") +
				consulLine(`agent.server.raft: entering leader state: leader="Node at 10.0.0.1:8300 [Leader]"`),
			"a won term 7",
		},
		{
			consulLine("agent.server.raft: rejecting pre-vote request since we have a leader: from=10.0.0.2:8300 leader=10.0.0.3:8300"), "a refused b its pre-vote",
		},
		{
			consulLine(`agent.server.raft: failed to heartbeat to: peer=10.0.0.2:8300 backoff time=10ms error="dial tcp: i/o timeout"`), "a lost contact with b (i/o timeout)",
		},
		{
			consulLine("agent.server.raft: updating configuration: command=AddVoter server-id=" + uuidB +
				" server-addr=10.0.0.2:8300"), "a logged that b was added",
		},
		{
			consulLine("agent.server: found peers.json file, recovering Raft configuration..."),
			"a was given a new set of members by peers.json",
		},
		{consulLine("agent.server.raft: restored user snapshot: index=40"), "a restored a backup at entry 40"},
		{consulLine("agent: Caught: signal=hangup"), "a made contact with b"},
		{consulLine("agent.server.serf.lan: serf: EventMemberFailed: web-17 10.0.1.17"), "a made contact with b"},
	} {
		opening := etcdOpening
		if strings.Contains(test.lines, "agent") {
			opening = consulOpening
		}
		report := read(file{"log", opening + test.lines})
		if got := report.Events[len(report.Events)-1].Says; got != test.want || report.Lines.NotUnderstood > 0 {
			t.Errorf("%sgot %q, want %q, with %d not understood", test.lines, got, test.want,
				report.Lines.NotUnderstood)
		}
	}
}

func TestSlowLeaderGoesSilent(t *testing.T) {
	a := etcdOpening + zapLine(time.Second, idA+" became leader at term 2", "")
	for i := range 6 {
		a += zapLine(time.Duration(20+2*i)*time.Second, "slow fdatasync", `"took":"1.5s"`)
	}
	b := zapLine(time.Second, "raft.node: "+idB+" elected leader "+idA+" at term 2", "") +
		zapLine(42*time.Second, "peer became inactive (message send to peer failed)", `"peer-id":"`+idA+`"`) +
		zapLine(43400*time.Millisecond, idB+" became leader at term 3", "")
	want := "a led term 2 for 41 s. It went silent by 18:00:42, when bbbbbbbb lost contact with it, and bbbbbbbb won term 3 after 1.4 s. " +
		"Near the end of its lead, a logged 6 slow syncs. The log of a ends at 18:00:30, with no shutdown."
	if got := summaryOf(read(file{"a", a}, file{"b", b})); !strings.Contains(got, want) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	// With nobody to miss it, a member that logs nothing is only idle.
	idle := read(file{"a", a + zapLine(time.Hour, "saved snapshot", "")}, file{
		"b", zapLine(2*time.Hour, idB+" became follower at term 2", ""),
	})
	if silences := onlyCluster(t, idle).Silences; len(silences) > 0 {
		t.Errorf("an idle member is silent: %+v", silences)
	}
}

func TestWholeJournal(t *testing.T) {
	journal := "-- Logs begin at Tue 2026-12-29 17:00:00 UTC. --\n" +
		"Dec 29 20:00:00 h etcd[5]: " + etcdOpening +
		"Dec 29 20:00:01 h sshd[6]: Accepted publickey for root\n" +
		`Dec 29 20:00:01 h operator[7]: {"level":"fatal","ts":"2026-12-29T18:00:01Z","caller":"app/main.go:1","msg":"no"}` + "\n" +
		"Dec 29 20:00:02 h nomad[8]: 2026-12-29T18:00:02.000Z [INFO]  nomad.raft: entering candidate state: term=3\n" +
		"Dec 29 20:00:07 h systemd[1]: etcd.service: Main process exited, code=killed, status=9/KILL\n" +
		"Dec 29 20:00:07 h systemd[1]: etcd.service: Failed with result 'signal'.\n"
	report := read(file{"journal", journal})
	if got := summaryOf(report); !strings.Contains(got, "a crashed at 18:00:07 (killed by SIGKILL)") ||
		len(report.Clusters) != 1 {
		t.Error(got)
	}
	if got := report.Inputs[0].NotUnderstood; !slices.Equal(got, []int{3, 4, 5}) {
		t.Errorf("lines %v are not understood", got)
	}
}

func TestYearlessLogsPassNewYear(t *testing.T) {
	report := read(file{"journal", "Dec 31 23:59:58 h etcd[5]: peer " + idB + " became active\n" +
		"Jan  1 00:00:03 h etcd[5]: peer " + idB + " became inactive (message send to peer failed)\n"})
	if !report.NoYear || report.End-report.Start != 5*second || report.Events[1].Kind != PeerLost {
		t.Errorf("%+v", report)
	}
}

func TestSecretsAreLeftOut(t *testing.T) {
	const nested = `txn:<compare:<key:\"k\" value:\"SECRET\" > success:<request_txn:<success:<request_put:<key:\"k2\" value:\"a \\\" key:\\\"SECRET\" > > > > >`
	files := []file{
		{"json", etcdOpening +
			zapLine(1e9, "Running: ", `"args":["etcd","--discovery-password","SECRET"]`) +
			zapLine(1e9, "starting an etcd server",
				`"initial-cluster":"b=https://root:SEC/RET@10.0.0.2:2380","initial-cluster-token":"SECRET"`) +
			zapLine(1e9, "added member",
				`"added-peer-id":"`+idB+`","added-peer-peer-urls":["https://root:SECRET@10.0.0.2:2380/?t=SECRET"]`) +
			zapLine(1e9, "published local member to cluster through raft",
				`"local-member-attributes":"{Name:a ClientURLs:[http://u:SECRET@h:1]}"`) +
			zapLine(1e9, "apply request took too long",
				`"took":"1s","request":"`+nested+`","response":"SECRET","new-field":"SECRET"`) +
			zapLine(1e9, "apply request took too long",
				`"request":"authenticate:<name:\"root\" password:\"SECRET\" simple_token:\"SECRET"`) +
			zapLine(1e9, "failed to apply request",
				`"request":"`+nested+`","error":"bad SECRET: permission denied for SECRET"`) +
			zapLine(1e9, "peer became inactive (message send to peer failed)",
				`"peer-id":"`+idB+`","error":"Get https://u:SECRET@h: EOF"`) +
			strings.Replace(zapLine(1e9, "bad flag SECRET", `"error":"SECRET","stacktrace":"SECRET"`), "info", "fatal",
				1)},
		{"text", textLine("starting member "+idB+" in cluster 1") +
			textLine(`request "header:<ID:7 > authenticate:<name:root simple_token:SECRETabcdefghij>" `+
				`with result "size:27" took too long (1s) to execute`) +
			textLine(`request "ID:1 Method:\"PUT\" Path:\"/1/k\" Val:\"SECRET\" " with result "SECRET" took too long (1s) to execute`) +
			textLine(`failed to apply request "`+nested+`" with response "SECRET" took (1s) to execute, err is SECRET`) +
			textLine("added member "+idA+" [https://root:SECRET@10.0.0.1:2380] to cluster 1") +
			textLine("health check for peer "+idA+" could not connect: Get https://u:SECRET@h") +
			"not a line of a log, with a SECRET\npanic: SECRET\n"},
		{"consul", consulOpening +
			consulLine(`agent.http: Request error: method=PUT url=/v1/kv/k?token=SECRET from=10.0.0.9:1 error="No cluster leader "x" term=SECRET"`) +
			`{"@level":"error","@message":"Request error","@module":"agent.http","@timestamp":"2026-12-29T18:00:09Z","error":"No cluster leader","url":"/v1/acl/token/SECRET"}` + "\n"},
	}
	output := func(report *Report) string {
		text, err := json.Marshal([]any{report, report.Trace()})
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	secret := regexp.MustCompile(`.{0,80}(SECRET|SEC/|RET@).{0,20}`)
	for _, folder := range operations {
		files = append(files, load(t, folder)...)
	}
	private, open := read(files...), readWith(Options{Values: true}, files...)
	if leaks := secret.FindAllString(output(private), -1); leaks != nil {
		t.Errorf("secrets leak: %q", leaks)
	}
	if shown := strings.Count(output(open), "SECRET"); shown < 20 {
		t.Errorf("with values, only %d secrets are shown, so their lines are not all events", shown)
	}
	failure := private.Events[slices.IndexFunc(private.Events, func(e Event) bool { return e.Kind == ApplyFailed })]
	if !slices.Equal(failure.Keys, []string{"k2"}) || !strings.Contains(failure.Text, `key:\"k2\" value:\"…\"`) {
		t.Errorf("the keys are lost: %+v", failure)
	}
}

func TestNamesCannotSteerATerminal(t *testing.T) {
	report := read(file{"a\x1b]0;x\a\xff",
		strings.Replace(etcdOpening, "Name:a", `Name:a\u001b\u202e\u0007b`, 1) + "\x1b[2J\n"}, file{
		"\r\x9b", "",
	})
	if got := report.Clusters[0].Members[0].Name + report.Inputs[0].Name +
		report.Problems[0].Text; got != "a???ba?]0;x?? ? is empty." {
		t.Errorf("got %q", got)
	}
}

func TestBadInputIsNamedAndTheRestIsRead(t *testing.T) {
	files := load(t, incidents[0])
	packed := gzipped(files[0].content)
	for _, test := range []struct {
		content     io.Reader
		cause, text string
	}{
		{strings.NewReader(""), "empty", "bad is empty."},
		{strings.NewReader("Dear diary,\ntoday it rained.\n"), "foreign", "bad has no line of etcd's"},
		{
			strings.NewReader(`{"level":"info","ts":"2026-12-29T18:00:01Z","caller":"app/main.go:1","msg":"hello"}`),
			"foreign", "bad has no line",
		},
		{strings.NewReader("\x89PNG\x00\x00\x01"), "foreign", "bad is binary data"},
		{strings.NewReader(utf16(unicode.LittleEndian)(files[0].content)[2:]), "foreign", "UTF-16 with no byte order"},
		{strings.NewReader("\x28\xb5\x2f\xfd..."), "foreign", "bad is packed with zstd"},
		{strings.NewReader(gzipped(strings.Repeat("\x00", 257) + "ustar")), "foreign", "bad is a tar archive"},
		{strings.NewReader(strings.Repeat("\x00", 16) + "\xed\xda\x0c\xed"), "foreign", "bad is a bbolt database"},
		{
			strings.NewReader(packed[:len(packed)/2]), "damaged",
			"bad is a gzip file that is cut off, and was read up to line",
		},
		{strings.NewReader(packed[:20]), "damaged", "bad is a gzip file that is cut off"},
		{
			strings.NewReader(packed[:len(packed)-8] + "12345678"), "damaged",
			"bad is a damaged gzip file (gzip: invalid checksum)",
		},
		{
			strings.NewReader(files[0].content + strings.Repeat("x", MaxLine+9) + "\n"), "limit",
			"bad has 1 line over 256 KiB",
		},
		{
			strings.NewReader(strings.Repeat(gzipped(strings.Repeat("\x00", 8<<20)), 1000)), "limit",
			"bad unpacks to over 500 times its size",
		},
		{
			iotest.ErrReader(errors.New("the disk is gone")), "unreadable",
			"bad could not be read past line 0: the disk is gone.",
		},
	} {
		reader := NewReader(Options{})
		reader.Read("bad", test.content)
		for _, f := range files {
			reader.Read(f.name, strings.NewReader(f.content))
		}
		report := reader.Report()
		if len(report.Problems) != 1 || report.Problems[0].Cause != test.cause ||
			!strings.Contains(summaryOf(report), test.text) {
			t.Errorf("want %q, got %+v", test.text, report.Problems)
		}
		if got := outline(onlyCluster(t, report)); got != truthOf(t, incidents[0]) {
			t.Errorf("beside %q, got %s", test.text, got)
		}
	}
}

func TestNoInputGivesEmptyLists(t *testing.T) {
	report := read()
	if text, _ := json.Marshal(report); strings.Contains(string(text), "null") || len(report.Trace()) != 0 ||
		len(report.Summary) != 1 {
		t.Errorf("%s", text)
	}
}
